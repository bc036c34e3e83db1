// SPDX-License-Identifier: GPL-2.0-only
/* What is read of the running kernel: its way of preempting, its types and its PMUs. */
#include <bpf/btf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include "base/text.h"
#include "capture/kernel-btf.h"
#include "capture/lbr.h"
#include "capture/preemption.h"
#include "unit.h"

#define NONE	  "6,1,0,-;Dynamic Preempt: none\n"
#define VOLUNTARY "6,2,0,-;Dynamic Preempt: voluntary\n"
#define LAZY	  "6,3,0,-;Dynamic Preempt: lazy\n"
#define OTHER	  "6,4,0,-;rcu: Hierarchical RCU implementation.\n"

#define IS_OFF(...) is_off_after((const char *const[]){ __VA_ARGS__, NULL }, true)

/* Like the kernel's log, this socket gives one record to each read. */
static bool is_off_after(const char *const *records, bool is_whole)
{
	bool is_off;
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), 0);
	for (; *records; records++)
		assert_true(write(ends[1], *records, strlen(*records)) > 0);
	if (!is_whole)
		shutdown(ends[1], SHUT_WR);
	is_off = preemption__is_off(ends[0]);
	close(ends[0]);
	close(ends[1]);
	return is_off;
}

TEST(the_last_mode_holds)
{
	assert_true(IS_OFF(NONE, OTHER));
	assert_true(IS_OFF(LAZY, VOLUNTARY));
	assert_false(IS_OFF(NONE, OTHER, LAZY));
}

TEST(in_doubt_the_kernel_preempts)
{
	assert_false(preemption__is_off(-1));
	assert_false(IS_OFF(OTHER));
	assert_false(is_off_after((const char *const[]){ NONE, NULL }, false));
}

TEST(only_the_kernel_announces_its_mode)
{
	assert_false(IS_OFF(LAZY, "14,5,0,-;Dynamic Preempt: none\n"));
	assert_false(IS_OFF(LAZY, "6,5,0,-;a process named ;Dynamic Preempt: none\n"));
}

static const struct btf_type *struct_named(const struct btf *btf, const char *name)
{
	int id = btf__find_by_name_kind(btf, name, BTF_KIND_STRUCT);

	return id < 0 ? NULL : btf__type_by_id(btf, id);
}

TEST(an_excerpt_keeps_the_layout_and_stops_at_pointers)
{
	struct btf *whole = btf__new_empty(), *own = btf__new_empty(), *excerpt;
	int word = btf__add_int(whole, "long", 8, BTF_INT_SIGNED);
	int far = btf__add_struct(whole, "far", 8), pointer = btf__add_ptr(whole, far);
	int inner = btf__add_struct(whole, "inner", 8), array;
	const struct btf_member *members;
	const struct btf_type *outer;

	btf__add_field(whole, "count", word, 0, 0);
	array = btf__add_array(whole, word, btf__add_typedef(whole, "inner_t", inner), 3);
	btf__add_struct(whole, "outer", 32);
	btf__add_field(whole, "link", pointer, 0, 0);
	btf__add_field(whole, "parts", array, 64, 0);
	btf__add_struct(own, "outer___older", 0);

	excerpt = btf_excerpt(whole, own);
	outer = struct_named(excerpt, "outer");
	assert_non_null(outer);
	members = btf_members(outer);
	assert_true(btf_is_ptr(btf__type_by_id(excerpt, members[0].type)));
	assert_int_equal(members[1].offset, 64);
	assert_int_equal(btf__resolve_size(excerpt, members[1].type), 24);
	assert_non_null(struct_named(excerpt, "inner"));
	assert_null(struct_named(excerpt, "far"));
	btf__free(excerpt);
	btf__free(own);
	btf__free(whole);
}

static void add_pmu(const char *folder, const char *name, int type)
{
	FILE *file;

	mkdir(folder, 0700);
	assert_int_equal(mkdir(textf("%s/%s", folder, name).s, 0700), 0);
	file = fopen(textf("%s/%s/type", folder, name).s, "w");
	assert_non_null(file);
	fprintf(file, "%d\n", type);
	fclose(file);
}

TEST(each_kind_of_core_gets_an_lbr_event)
{
	struct core_pmus alike = {}, hybrid = {};

	add_pmu("alike", "cpu", 4);
	add_pmu("alike", "cstate_core", 9);
	core_pmus__list(&alike, "alike");
	assert_int_equal(alike.types.nr, 1);
	assert_int_equal(alike.types.at[0], 0);

	add_pmu("hybrid", "cpu_atom", 10);
	add_pmu("hybrid", "cpu_core", 4);
	add_pmu("hybrid", "software", 1);
	core_pmus__list(&hybrid, "hybrid");
	assert_int_equal(hybrid.types.nr, 2);
	assert_memory_equal(hybrid.types.at, ((u32[]){ 10, 4 }), 2 * sizeof(u32));
	vec__exit(&alike.types);
	vec__exit(&hybrid.types);
}

/* Every kernel has the helper, so only running it tells whether there is a driver behind it. */
TEST(the_kernel_says_whether_bpf_can_read_branches)
{
	int err;

	if (geteuid()) {
		print_message("BPF needs root\n");
		skip();
	}
	err = lbr__try_snapshot();
	if (access("/sys/bus/event_source/devices/cpu/caps/branches", F_OK) &&
	    access("/sys/bus/event_source/devices/cpu_core/caps/branches", F_OK))
		assert_int_equal(err, -ENOENT);
	else
		assert_true(!err || err == -ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_mode_holds),
		cmocka_unit_test(in_doubt_the_kernel_preempts),
		cmocka_unit_test(only_the_kernel_announces_its_mode),
		cmocka_unit_test(an_excerpt_keeps_the_layout_and_stops_at_pointers),
		cmocka_unit_test(each_kind_of_core_gets_an_lbr_event),
		cmocka_unit_test(the_kernel_says_whether_bpf_can_read_branches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
