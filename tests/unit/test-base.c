// SPDX-License-Identifier: GPL-2.0-only
/* Containers, parsers, and the escaping of untrusted text. */
#include <signal.h>
#include "base/json.h"
#include "base/parse.h"
#include "base/text.h"
#include "capture/rings.h"
#include "code/demangle.h"
#include "model/cgroup.h"
#include "unit.h"

static bool is_odd(void *value, void *arg __maybe_unused)
{
	return (size_t)value & 1;
}

TEST(hashmap_agrees_with_an_array)
{
	void *model[257] = {};
	struct hashmap map = {};
	u64 random = 7;

	for (size_t step = 1; step <= 100000; step++) {
		u64 key = next_random(&random) % ARRAY_SIZE(model);

		assert_ptr_equal(hashmap__get(&map, key << 40), model[key]);
		if (model[key])
			assert_ptr_equal(hashmap__remove(&map, key << 40), model[key]);
		else
			hashmap__put(&map, key << 40, (void *)step);
		model[key] = model[key] ? NULL : (void *)step;
		if (step % 5000)
			continue;
		hashmap__prune(&map, is_odd, NULL);
		for (size_t i = 0; i < ARRAY_SIZE(model); i++)
			model[i] = is_odd(model[i], NULL) ? NULL : model[i];
	}
	hashmap__exit(&map, NULL);
}

/* Signatures from one release must match the next one's. */
TEST(the_hash_never_changes)
{
	assert_int_equal(hash_string(0, "segvmon crash"), 0x4ffd18ada59f2133ULL);
}

TEST(sizes_and_durations)
{
	static const char *const four_mib[] = { "4M",	 "4m",	    "4MiB",	  "4 mb",
						"4096K", "4194304", "0.00390625G" };
	static const char *const bad[] = {
		"", "M", "-1", "4Q", "4M x", "1e3", "1.", "99999999999999999999", "17179869184G"
	};
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(four_mib); i++) {
		assert_true(parse_size(four_mib[i], &value));
		assert_int_equal(value, 4 * MiB);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_size(bad[i], &value));
	assert_true(parse_duration(".25", NSEC_PER_MSEC, &value));
	assert_int_equal(value, 250000);
	assert_false(parse_duration("25", 0, &value));
	assert_string_equal(size_text(64 * KiB).s, "64 KiB");
	assert_string_equal(duration_text(1234567).s, "1.2 ms");
}

TEST(numbers_are_written_as_printf_would)
{
	struct buffer out __buffer = {};
	u64 random = 3;

	for (int i = 0; i < 10000; i++) {
		u64 value = i ? next_random(&random) << 11 >> i % 64 : ~0ULL;

		out.size = 0;
		buffer__put_decimal(&out, value, i % 10);
		buffer__put_hex(&out, value, i % 17);
		assert_string_equal(buffer__string(&out),
				    textf("%0*llu%0*llx", i % 10, value, i % 17, value).s);
	}
}

TEST(dates)
{
	struct date date;

	assert_true(parse_date("2026-12-25T11:04:07.113+01:00", &date));
	assert_string_equal(rfc3339_text(date.first).s, "2026-12-25T10:04:07.113000000Z");
	assert_string_equal(rfc3339_text(date.last).s, "2026-12-25T10:04:07.113999999Z");
	assert_true(parse_date("2026-12-25 10:04", &date));
	assert_string_equal(date_text(date.first).s, "2026-12-25 10:04:00.000");
	assert_string_equal(rfc3339_text(date.last).s, "2026-12-25T10:04:59.999999999Z");
	assert_true(parse_date("20261225", &date));
	assert_string_equal(rfc3339_text(date.first).s, "2026-12-25T00:00:00.000000000Z");
	assert_string_equal(rfc3339_text(date.last).s, "2026-12-25T23:59:59.999999999Z");
	assert_false(parse_date("2026-13-25", &date));
	assert_false(parse_date("2026-02-30", &date));
}

TEST(times_as_journalctl_takes_them)
{
	static const char *const cases[][2] = {
		{ "5 mins ago", "2026-12-25 09:55:00.000" },
		{ "5 mins", "2026-12-25 09:55:00.000" },
		{ "1h30m", "2026-12-25 08:30:00.000" },
		{ "-1h 30min", "2026-12-25 08:30:00.000" },
		{ "1m", "2026-12-25 09:59:00.000" },
		{ "1M", "2026-11-24 23:30:00.000" },
		{ "+1d", "2026-12-26 10:00:00.000" },
		{ " now ", "2026-12-25 10:00:00.000" },
		{ "@1798192800", "2026-12-25 10:00:00.000" },
		{ "yesterday", "2026-12-24 00:00:00.000" },
		{ "09:15", "2026-12-25 09:15:00.000" },
		{ "Dec 24 09:15:02", "2026-12-24 09:15:02.000" },
		{ "2026-12-24 09:15:02 UTC", "2026-12-24 09:15:02.000" },
		{ "Thu 2026-12-24 09:15 +0100", "2026-12-24 08:15:00.000" },
	};
	static const char *const bad[] = { "5", "1h30", "5 minuets", "Mon 2026-12-24", "25:00" };
	u64 now = 1798192800 * NSEC_PER_SEC;
	struct date date;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(parse_time(cases[i][0], now, &date));
		assert_string_equal(date_text(date.first).s, cases[i][1]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_time(bad[i], now, &date));
}

TEST(escaping)
{
	const char *hostile = "\033[\"\\\xc2\x9b\xe2\x80\xae\xc0\x80\xed\xa0\x80é";
	struct buffer out __buffer = {};

	buffer__put_escaped(&out, hostile);
	assert_string_equal(buffer__string(&out),
			    "\\x1b[\"\\\\xc2\\x9b\\xe2\\x80\\xae\\xc0\\x80\\xed\\xa0\\x80é");
	out.size = 0;
	json__string(&out, NULL, hostile);
	assert_string_equal(
		buffer__string(&out),
		"\"\\u001b[\\\"\\\\\\u009b\\u202e\\ufffd\\ufffd\\ufffd\\ufffd\\ufffdé\"");
}

TEST(a_rust_module_is_no_suffix)
{
	char *name __free = demangle("_ZN55_$LT$r..cold..Tier$u20$as$u20$core..ops..drop..Drop$GT$"
				     "4drop17h8d2f0c6a51b7e394E.llvm.12");

	assert_string_equal(name, "<r::cold::Tier as core::ops::drop::Drop>::drop");
}

TEST(a_symbol_that_expands_for_ever_is_left_alone)
{
	struct buffer bomb __buffer = {};
	char *plain __free = demangle("_ZN2db5Table3getEi.isra.0.cold");
	char *name __free = NULL;

	assert_string_equal(plain, "db::Table::get");
	buffer__puts(&bomb, "_Z1fI1aIiiE");
	for (int i = 1; i < 36; i++)
		buffer__printf(&bomb, "S0_IS%c_S%c_E", i < 10 ? '0' + i : 'A' + i - 10,
			       i < 10 ? '0' + i : 'A' + i - 10);
	buffer__puts(&bomb, "Evv");
	name = demangle(buffer__string(&bomb));
	assert_string_equal(name, buffer__string(&bomb));
}

TEST(default_rings_suit_256_cpus)
{
	size_t sizes[NR_RINGS];

	rings__choose_sizes(&(struct ring_plan){}, 256, sizes);
	assert_int_equal(256 * (sizes[RING_CRASH] + sizes[RING_EVIDENCE] + sizes[RING_BULK] +
				sizes[RING_CONTEXT]),
			 256 * MiB);
	rings__choose_sizes(&(struct ring_plan){ .size = 100 * KiB }, 3, sizes);
	assert_int_equal(sizes[RING_BULK], 128 * KiB);
}

#define ID  "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD "1a2b3c4d-0000-1111-2222-333344445555"

TEST(a_cgroup_names_its_unit_container_and_pod)
{
	static const char *const rows[][4] = {
		{ NULL, "", "", "" },
		{ "/system.slice/redis.service", "redis.service", "", "" },
		{ "/user.slice/user@0.service/app.slice/x.scope", "user@0.service", "", "" },
		{ "/docker/" ID, "", ID, "" },
		{ "/docker/" ID "0", "", "", "" },
		{ "/system.slice/docker-" ID ".scope", "docker-" ID ".scope", ID, "" },
		{ "/machine.slice/libpod-conmon-" ID, "", "", "" },
		{ "/kubepods/burstable/pod" POD "/" ID, "", ID, POD },
		{ "/kubepods.slice/kubepods-pod1a2b3c4d_0000_1111_2222_333344445555.slice", "", "",
		  POD },
		{ "/tripod/pod" POD, "", "", "" },
	};
	struct cgroup_names names;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		cgroup_names__init(&names, rows[i][0]);
		assert_string_equal(names.unit, rows[i][1]);
		assert_string_equal(names.container_id, rows[i][2]);
		assert_string_equal(names.pod_uid, rows[i][3]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hashmap_agrees_with_an_array),
		cmocka_unit_test(the_hash_never_changes),
		cmocka_unit_test(sizes_and_durations),
		cmocka_unit_test(numbers_are_written_as_printf_would),
		cmocka_unit_test(dates),
		cmocka_unit_test(times_as_journalctl_takes_them),
		cmocka_unit_test(escaping),
		cmocka_unit_test(a_rust_module_is_no_suffix),
		cmocka_unit_test(a_symbol_that_expands_for_ever_is_left_alone),
		cmocka_unit_test(default_rings_suit_256_cpus),
		cmocka_unit_test(a_cgroup_names_its_unit_container_and_pod),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
