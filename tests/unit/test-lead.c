// SPDX-License-Identifier: GPL-2.0-only
#include "model/lead.h"
#include "render/scrub.h"
#include "unit.h"

TEST(a_lead_is_spelt_as_it_was_read)
{
	static const char *const words[] = {
		"guard:all",
		"guard:24",
		"front:17-24,align=8,rate=max,memory=9,others",
		"guard:0,rate=100",
		"watch:0x7f3c2a10",
		"watch:stack-0x118",
		"watch:exe+0x4060",
		"watch:libstdc++.so.6+0x20",
	};
	struct lead lead;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		assert_true(lead__parse(&lead, words[i]));
		assert_string_equal(lead__text(&lead).s, words[i]);
	}
	assert_string_equal(lead.base, "libstdc++.so.6");
	assert_int_equal(lead.offset, 0x20);
}

TEST(what_is_no_lead_is_refused)
{
	static const char *const words[] = {
		"",
		"guard:",
		"guard:24-17",
		"guard:-1",
		"guard:24,",
		"guard:all-3",
		"guard:8,align=3",
		"guard:8,align=32",
		"guard:8,rate=0",
		"guard:8,memory=0",
		"watch:exe",
		"watch:+0x10",
		"watch:a b+0x10",
		"watch:0x10,others",
		"segvmon.data",
		"guard:99999999999999999999",
	};
	struct lead lead;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (lead__parse(&lead, words[i]) || lead.kind)
			fail_msg("%s was taken", words[i]);
	}
}

/* Generated code has neither a function nor a module to go by. */
TEST(a_scrubbed_report_has_no_lead_and_no_guilty_address)
{
	struct report report = { .cause = { .kind = "buffer_overflow",
					    .lead = "watch:0x7f3c2a10",
					    .guilty = { true, "0x7f3c2b00" } } };

	report__scrub(&report);
	assert_null(report.cause.lead);
	assert_string_equal(report.cause.guilty.function, NO_KNOWN_CODE);
	report__exit(&report);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lead_is_spelt_as_it_was_read),
		cmocka_unit_test(what_is_no_lead_is_refused),
		cmocka_unit_test(a_scrubbed_report_has_no_lead_and_no_guilty_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
