// SPDX-License-Identifier: GPL-2.0-only
/* V8's frames, from the recordings of stored/tiers.js. */
#include <fcntl.h>

#include "arch/arch.h"
#include "base/text.h"
#include "format/decode.h"
#include "runtimes/node/node.h"
#include "runtimes/node/positions.h"
#include "store/input.h"
#include "unit.h"

#define OWN_FRAMES "inlined:6 optimised:10 baseline:15 forEach:0 <anonymous>:23|<anonymous>:23 "

/* The frames outside node's library, if its memory is read as that of @version. */
static void expect_frames(const char *name, u32 version, const char *wanted)
{
	struct script script __cleanup(script__exit) = { &node_interpreter };
	struct snapshot snapshot __cleanup(snapshot__exit) = {};
	struct input input __cleanup(input__close);
	struct buffer text __buffer = {};
	struct record record;

	input__open_stream(
		&input,
		open(textf("%s/tests/unit/stored/%s.data", getenv("TOP"), name).s, O_RDONLY), name);
	assert_int_equal(input__next(&input, RECORD_BIT(RECORD_CRASH), &record), 1);
	assert_int_equal(snapshot__decode(&snapshot, &record, &(const char *){ NULL }), 0);
	node__read(&script, &(struct script_source){
				    &snapshot.space.memory, &snapshot.host.arch->pthread,
				    walk_roots__of(&snapshot, snapshot.threads.at), version,
				    &snapshot, &snapshot.space.memory, snapshot__tai(&snapshot) });
	vec__for_each(frame, &script.frames) {
		if (!starts_with(frame->file ?: "", "node:") && (frame->function || frame->line))
			buffer__printf(&text, "%s:%u%c", frame->function ?: "?", frame->line,
				       frame->ends_run ? '|' : ' ');
	}
	assert_string_equal(buffer__string(&text), wanted);
}

TEST(each_tier_has_its_lines)
{
	expect_frames("node-20", V8_VERSION(11, 3), OWN_FRAMES);
	expect_frames("node-26", V8_VERSION(14, 6), OWN_FRAMES);
}

TEST(the_layout_of_another_version_gives_no_name)
{
	for (size_t i = 1; i < NR_V8_LAYOUTS; i++) {
		expect_frames("node-20", v8_layouts[i].version, "");
		expect_frames("node-26", v8_layouts[i - 1].version, "");
	}
}

TEST(a_table_that_is_cut_gives_no_last_position)
{
	/* Characters 10 and 20, from bytes 0 and 4 of the code. */
	static const u8 bytes[] = { 2, 44, 8, 40 };
	struct cursor table = cursor__of(bytes, sizeof(bytes));

	assert_int_equal(v8_position__at(v8_layouts, table, false, 3).offset, 10);
	assert_int_equal(v8_position__at(v8_layouts, table, true, 4).offset, 20);
	assert_int_equal(v8_position__at(v8_layouts, table, false, 4).offset, -1);
}

TEST(bytecode_and_its_table_must_end_together)
{
	/* Bytecode 4 has one operand, and 0 makes the next wide. */
	const struct v8_layout layout = { .bytecode_sizes = "bbbbc"
							    "bbbbd"
							    "bbbbf" };
	static const u8 code[] = { 4, 9, 0, 4, 9, 9, 4, 9 }, sizes[] = { 16, 8, 8, 8 };
	struct cursor table = cursor__of(sizes, sizeof(sizes));

	assert_int_equal(v8_bytecode__at(&layout, cursor__of(code, 8), table, 32), 2);
	assert_int_equal(v8_bytecode__at(&layout, cursor__of(code, 8), table, 33), 6);
	assert_int_equal(v8_bytecode__at(&layout, cursor__of(code, 8), table, 16), -1);
	assert_int_equal(v8_bytecode__at(&layout, cursor__of(code, 6), table, 32), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_tier_has_its_lines),
		cmocka_unit_test(the_layout_of_another_version_gives_no_name),
		cmocka_unit_test(a_table_that_is_cut_gives_no_last_position),
		cmocka_unit_test(bytecode_and_its_table_must_end_together),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
