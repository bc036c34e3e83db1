// SPDX-License-Identifier: GPL-2.0-only
/* The unwinder, on stacks that are written out by hand for the functions of stored/frames.s. */
#include "arch/x86/regs.h"
#include "code/unwind.h"
#include "model/limits.h"
#include "model/terms.h"
#include "synthetic.h"
#include "unit.h"

#define SP	   (SYNTHETIC_STACK + SYNTHETIC_PAGE)
#define WORD(nr)   (SP + (nr)*WORD_SIZE)
#define INTO(name) (synthetic__in_sample(&s, #name) + 24)
#define STACK(...) synthetic__memory(&s, SP, (u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }))

static struct synthetic s;

static void begin(void)
{
	synthetic__init(&s, "", 0, 0);
}

static struct stack unwind_from(u64 ip, u64 fp)
{
	struct view view = { &s.symbols, &s.snapshot, &s.snapshot.space };
	struct registers regs = {};
	struct stack stack = {};

	registers__set(&regs, RIP, ip);
	registers__set(&regs, RSP, SP);
	registers__set(&regs, RBP, fp);
	memory__sort(&s.snapshot.space.memory);
	unwind(&view, &s.snapshot.space.memory, &regs, &stack);
	return stack;
}

/* @wanted has each caller, and how it was found. */
static void expect(u64 ip, u64 fp, const char *wanted, enum stack_end end)
{
	struct stack stack = unwind_from(ip, fp);
	struct buffer got __buffer = {};

	for (size_t i = 1; i < stack.frames.nr; i++)
		buffer__printf(&got, "%s%s:%s", i > 1 ? " " : "", stack.frames.at[i].function,
			       found_by_names[stack.frames.at[i].found_by]);
	assert_string_equal(buffer__string(&got), wanted);
	assert_int_equal(stack.end, end);
	vec__exit(&stack.frames);
	synthetic__exit(&s);
}

TEST(by_the_table_to_the_outermost_frame)
{
	begin();
	STACK(INTO(saves_rbp), 0, 0, 0, INTO(_start));
	expect(synthetic__in_sample(&s, "find_user"), 0, "saves_rbp:cfi _start:cfi",
	       STACK_OUTERMOST);
}

TEST(the_row_is_that_of_the_instruction)
{
	begin();
	STACK(0, INTO(_start));
	expect(synthetic__in_sample(&s, "saves_rbp") + 1, 0, "_start:cfi", STACK_OUTERMOST);
}

TEST(a_saved_register_finds_the_next_frame)
{
	begin();
	STACK(0, 0, WORD(6), INTO(based_on_rbp), INTO(no_table), 0, 0, INTO(_start));
	expect(INTO(saves_rbp), 1, "based_on_rbp:cfi _start:cfi", STACK_OUTERMOST);
}

TEST(by_the_frame_pointer_where_there_is_no_table)
{
	begin();
	STACK(INTO(chained_only), INTO(saves_rbp), 0, 0, INTO(_start));
	expect(synthetic__in_sample(&s, "find_user"), WORD(3),
	       "chained_only:cfi _start:frame_pointer", STACK_OUTERMOST);
}

TEST(a_pointer_to_code_that_follows_no_call_is_no_return_address)
{
	begin();
	STACK(INTO(no_table), synthetic__in_sample(&s, "based_on_rbp") + 4, 0, 0, INTO(_start));
	expect(synthetic__in_sample(&s, "find_user"), 0, "no_table:cfi _start:scan",
	       STACK_OUTERMOST);
}

TEST(through_a_signals_frame)
{
	u64 words[40] = {};

	begin();
	words[0] = synthetic__in_sample(&s, "trampoline");
	words[1 + 20] = WORD(39);
	words[1 + 21] = synthetic__in_sample(&s, "saves_rbp");
	words[39] = INTO(_start);
	synthetic__memory(&s, SP, words, sizeof(words));
	expect(synthetic__in_sample(&s, "find_user"), 0,
	       "<signal handler called>:cfi saves_rbp:signal_frame _start:cfi", STACK_OUTERMOST);
}

TEST(after_a_call_to_nowhere)
{
	begin();
	STACK(INTO(_start));
	expect(0, 0, "_start:return_address", STACK_OUTERMOST);
}

TEST(it_stops_where_the_copy_does)
{
	begin();
	STACK(INTO(saves_rbp), 0);
	expect(synthetic__in_sample(&s, "find_user"), 0, "saves_rbp:cfi", STACK_OUT_OF_MEMORY);
}

TEST(it_stops_at_a_smashed_return_address)
{
	begin();
	STACK(0, 0, 0, 0x4141414141414141, INTO(_start));
	expect(INTO(saves_rbp), 0, "", STACK_BAD_RETURN);
}

TEST(a_frame_that_leads_back_to_itself_is_no_loop)
{
	struct stack stack;

	begin();
	STACK(WORD(0), INTO(based_on_rbp));
	stack = unwind_from(INTO(based_on_rbp), WORD(0));
	assert_in_range(stack.frames.nr, 1, 2);
	assert_int_not_equal(stack.end, STACK_OUTERMOST);
	vec__exit(&stack.frames);
	synthetic__exit(&s);
}

TEST(a_recursion_is_cut_at_the_limit)
{
	u64 words[4 * (MAX_FRAMES + 8)];
	struct stack stack;

	begin();
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = INTO(saves_rbp);
	synthetic__memory(&s, SP, words, sizeof(words));
	stack = unwind_from(INTO(saves_rbp), 0);
	assert_int_equal(stack.frames.nr, MAX_FRAMES);
	assert_int_equal(stack.end, STACK_TOO_DEEP);
	vec__exit(&stack.frames);
	synthetic__exit(&s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(by_the_table_to_the_outermost_frame),
		cmocka_unit_test(the_row_is_that_of_the_instruction),
		cmocka_unit_test(a_saved_register_finds_the_next_frame),
		cmocka_unit_test(by_the_frame_pointer_where_there_is_no_table),
		cmocka_unit_test(a_pointer_to_code_that_follows_no_call_is_no_return_address),
		cmocka_unit_test(through_a_signals_frame),
		cmocka_unit_test(after_a_call_to_nowhere),
		cmocka_unit_test(it_stops_where_the_copy_does),
		cmocka_unit_test(it_stops_at_a_smashed_return_address),
		cmocka_unit_test(a_frame_that_leads_back_to_itself_is_no_loop),
		cmocka_unit_test(a_recursion_is_cut_at_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
