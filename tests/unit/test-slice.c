// SPDX-License-Identifier: GPL-2.0-only
/* The slicer names the pointer that was null, in the functions of stored/sample.c. */
#include "arch/x86/regs.h"
#include "synthetic.h"
#include "unit.h"

#define SESSION (SYNTHETIC_DATA + 0x100)
#define NEXT	(SYNTHETIC_DATA + 0x200)

static struct synthetic s;

/* It dies reading the second word at null, @offset bytes into @function. */
static void begin(const char *function, u64 offset, u64 first_argument)
{
	synthetic__init(&s, "", 0, 8);
	s.signal->regs.value[RIP] = synthetic__in_sample(&s, function) + offset;
	s.signal->regs.value[RDI] = first_argument;
	synthetic__memory(&s, s.signal->regs.value[RSP], (u64[]){ 0, 0 }, 2 * WORD_SIZE);
}

static void expect(const char *expression)
{
	const struct report *report = synthetic__analyze(&s);

	assert_string_equal(report->cause.kind, "null_deref");
	assert_string_equal(report->cause.expression ?: "(none)", expression);
	synthetic__exit(&s);
}

TEST(an_argument)
{
	begin("of_argument", 0, 0);
	expect("user");
}

TEST(the_end_of_a_chain_of_fields)
{
	begin("of_field", 7, SESSION);
	synthetic__memory(&s, SESSION, &(u64){ NEXT }, WORD_SIZE);
	synthetic__memory(&s, NEXT, (u64[]){ 0, 0 }, 2 * WORD_SIZE);
	expect("session->next->user");
}

TEST(the_middle_of_that_chain)
{
	begin("of_field", 3, SESSION);
	synthetic__memory(&s, SESSION, &(u64){ 0 }, WORD_SIZE);
	expect("session->next");
}

TEST(the_code_alone_tells_the_chain)
{
	begin("of_field", 7, SESSION);
	expect("session->next->user");
}

TEST(a_global)
{
	begin("of_global", 7, 0);
	expect("current");
}

TEST(a_field_of_a_global)
{
	begin("of_global", 11, 0);
	expect("current->user");
}

TEST(an_element_by_its_index)
{
	begin("of_element", 5, SESSION);
	s.signal->regs.value[RSI] = 2;
	expect("session->guests[nr]");
}

TEST(the_result_of_a_call)
{
	begin("of_result", 9, 0);
	expect("find_user()");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_argument),
		cmocka_unit_test(the_end_of_a_chain_of_fields),
		cmocka_unit_test(the_middle_of_that_chain),
		cmocka_unit_test(the_code_alone_tells_the_chain),
		cmocka_unit_test(a_global),
		cmocka_unit_test(a_field_of_a_global),
		cmocka_unit_test(an_element_by_its_index),
		cmocka_unit_test(the_result_of_a_call),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
