// SPDX-License-Identifier: GPL-2.0-only
/* What needs faulty hardware, or what a virtual machine lacks: impossible faults and the LBR. */
#include <signal.h>
#include "base/files.h"
#include "causes.h"
#include "format/report-json.h"
#include "render/report-text.h"

#define ADD "\x48\x01\xc8" /* add rax, rcx */

/* Ends the test's use of @s. */
static void expect(struct synthetic *s, const char *kind, const char *words)
{
	const struct report_cause *said = &synthetic__analyze(s)->cause;
	struct buffer all __buffer = {};

	assert_string_equal(cause__kind(s->analysis.diagnosis.cause.id), kind);
	buffer__puts(&all, said->summary);
	vec__for_each(line, &said->evidence.list)
		buffer__puts(&all, *line);
	assert_contains(buffer__string(&all), words);
	synthetic__exit(s);
}

TEST(the_address_does_not_fit_the_operand)
{
	struct synthetic s;

	start_read(&s, LOAD, SYNTHETIC_DATA, UNMAPPED);
	expect(&s, "impossible_fault", "uses 0x7f0000000000");
	start_read(&s, LOAD, SYNTHETIC_DATA, 0);
	expect(&s, "impossible_fault", "Also true: Null pointer");
	start_read(&s, ADD, 0, UNMAPPED);
	expect(&s, "impossible_fault", "uses no memory");
}

TEST(the_access_does_not_fit_the_operand)
{
	struct synthetic s;

	start_read(&s, LOAD, UNMAPPED, UNMAPPED);
	s.signal->trap_details[X86_ERROR_CODE] |= X86_FAULT_WRITE;
	expect(&s, "impossible_fault", "only reads");
	start_read(&s, STORE, UNMAPPED, UNMAPPED);
	expect(&s, "impossible_fault", "only writes");
	start_read(&s, LOAD, 0, UNMAPPED);
	s.signal->trap_details[X86_ERROR_CODE] |= X86_FAULT_EXEC;
	expect(&s, "impossible_fault", "fetching code");
}

TEST(the_mapping_allows_the_access)
{
	struct synthetic s;

	start_read(&s, LOAD, SYNTHETIC_DATA, SYNTHETIC_DATA);
	expect(&s, "impossible_fault", "allows it");
	/* Another thread may have mapped it since. */
	start_read(&s, LOAD, SYNTHETIC_DATA, SYNTHETIC_DATA);
	s.snapshot.process.nr_threads = 2;
	synthetic__analyze(&s);
	assert_int_not_equal(s.analysis.diagnosis.cause.id, CAUSE_impossible);
	synthetic__exit(&s);
}

TEST(awkward_instructions_are_possible)
{
	const u64 end = SYNTHETIC_DATA + 16 * SYNTHETIC_PAGE;
	struct synthetic s;

	start_read(&s, LOAD, end - 4, end);
	expect(&s, "mapping_overrun", "first byte after");
	start_read(&s, "\xf3\xa4", UNMAPPED, UNMAPPED); /* rep movsb */
	s.signal->regs.value[RSI] = SYNTHETIC_DATA;
	s.signal->trap_details[X86_ERROR_CODE] |= X86_FAULT_WRITE;
	expect(&s, "wild_pointer", "write to");
	start_read(&s, "\x48\x0f\xa3\x07", SYNTHETIC_DATA, UNMAPPED); /* bt [rdi], rax */
	expect(&s, "wild_pointer", "read of");
	start_read(&s, "\xc4\xe2\x75\x90\x04\x97", SYNTHETIC_DATA, UNMAPPED); /* vpgatherdd */
	expect(&s, "wild_pointer", "read of");
	start_read(&s, "\x50", 0, SYNTHETIC_STACK - 8); /* push rax */
	s.signal->regs.value[RSP] = SYNTHETIC_STACK;
	s.signal->trap_details[X86_ERROR_CODE] |= X86_FAULT_WRITE;
	expect(&s, "stack_overflow", "used up");
}

TEST(hints_of_bad_hardware_are_noted)
{
	const u64 flipped = SYNTHETIC_DATA ^ 1ULL << 42;
	const struct page_fault faults[] = {
		{ SYNTHETIC_TAI - 9000, SYNTHETIC_DATA, SYNTHETIC_CODE, .cpu = 2 },
		{ SYNTHETIC_TAI - 1000, flipped, SYNTHETIC_CODE, .seq = 1, .cpu = 5 },
	};
	struct synthetic s;

	start_read(&s, LOAD, SYNTHETIC_DATA, flipped);
	expect(&s, "impossible_fault", "from the instruction's in bit 42 alone");
	start_read(&s, LOAD, flipped, flipped);
	s.signal->regs.value[RBX] = SYNTHETIC_DATA;
	expect(&s, "wild_pointer", "in bit 42 alone from 0x7f0000000000");
	start_read(&s, LOAD, SYNTHETIC_DATA, flipped);
	vec__push(&s.signal->faults, faults[0]);
	vec__push(&s.signal->faults, faults[1]);
	assert_int_equal(synthetic__analyze(&s)->cpu.value, 5);
	expect(&s, "impossible_fault", "from CPU 2 to CPU 5");
}

/* This very program, as if it had been the victim's. */
static void add_own_module(struct synthetic *s, u64 inside)
{
	struct module module = { .path = "/proc/self/exe" };
	struct buffer maps __buffer = {};
	struct stat st;
	int fd __close = open_regular(module.path, &st);
	char *line;

	assert_true(build_id__read(fd, &module.info.build_id));
	assert_int_equal(read_file("/proc/self/maps", MiB, &maps), 0);
	for (line = (char *)buffer__string(&maps); inside >= module.info.end;
	     line = strchr(line, '\n') + 1) {
		module.info.start = strtoull(line, &line, 16);
		module.info.end = strtoull(line + 1, &line, 16);
		module.info.offset = strtoull(line + strlen(" r-xp"), &line, 16);
	}
	vec__push(&s->snapshot.space.modules.list, module);
}

TEST(code_that_differs_from_the_file_is_noted)
{
	struct synthetic s;

	start_read(&s, "\x48\x8b\x47\x01", SYNTHETIC_DATA, UNMAPPED);
	s.signal->regs.value[RIP] = (u64)next_random;
	add_own_module(&s, (u64)next_random);
	expect(&s, "impossible_fault", "differ from the file");
}

TEST(branches_are_named_newest_first)
{
	struct buffer json __buffer = {};
	struct page page = {};
	struct synthetic s;

	start_read(&s, LOAD, 0, 0);
	s.snapshot.host.flags = HOST_LBR;
	add_own_module(&s, (u64)next_random);
	vec__push(&s.signal->branches, (struct last_branch){ (u64)expect + 1, (u64)next_random });
	vec__push(&s.signal->branches, (struct last_branch){ 0x1111, (u64)expect });
	assert_int_equal(synthetic__analyze(&s)->branches.nr, 2);
	report__to_json(&json, &s.report, false);
	assert_contains(buffer__string(&json),
			"\"from_function\":\"expect\",\"to_function\":\"next_"
			"random\"},{\"from\":\"0x1111\"");
	assert_contains(buffer__string(&json), "\"lbr_status\":\"ok\"");
	report__to_text(&page, &s.report, false);
	assert_contains(buffer__string(&page.text), "Last branches expect -> next_random");
	page__exit(&page);

	/* They are stale once another program has taken the LBR. */
	s.snapshot.host.flags = 0;
	assert_int_equal(synthetic__analyze(&s)->branches.nr, 0);
	assert_string_equal(s.report.lbr_status, "none");
	synthetic__exit(&s);
}

TEST(missing_branches_get_a_reason)
{
	struct synthetic s;

	start_read(&s, LOAD, 0, 0);
	s.snapshot.host.flags = HOST_LBR;
	assert_contains(synthetic__analyze(&s)->lbr_status, "no snapshot");
	s.signal->flags = SIGNAL_BRANCHES_WIPED;
	assert_contains(synthetic__analyze(&s)->lbr_status, "context switch");
	s.signal->flags = 0;
	s.signal->code = SI_USER;
	assert_contains(synthetic__analyze(&s)->lbr_status, "sender's");
	synthetic__exit(&s);
}

TEST(a_memory_error_is_not_blamed_on_the_program)
{
	struct synthetic s;

	start_read(&s, LOAD, SYNTHETIC_DATA, SYNTHETIC_DATA);
	s.signal->signo = SIGBUS;
	s.signal->code = BUS_MCEERR_AR;
	expect(&s, "unknown", "hardware reported a memory error");
}

TEST(missing_evidence_gives_unknown)
{
	struct synthetic s;

	start_read(&s, LOAD, UNMAPPED, UNMAPPED);
	s.snapshot.process.flags = 0;
	s.snapshot.process.nr_shed = 3;
	s.thread->flags |= THREAD_NO_HISTORY;
	assert_contains(synthetic__analyze(&s)->gaps.list.at[0], "3 pieces");
	assert_contains(s.report.gaps.list.at[1], "history is missing");
	expect(&s, "unknown", "does not say why");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_address_does_not_fit_the_operand),
		cmocka_unit_test(the_access_does_not_fit_the_operand),
		cmocka_unit_test(the_mapping_allows_the_access),
		cmocka_unit_test(awkward_instructions_are_possible),
		cmocka_unit_test(hints_of_bad_hardware_are_noted),
		cmocka_unit_test(code_that_differs_from_the_file_is_noted),
		cmocka_unit_test(branches_are_named_newest_first),
		cmocka_unit_test(missing_branches_get_a_reason),
		cmocka_unit_test(a_memory_error_is_not_blamed_on_the_program),
		cmocka_unit_test(missing_evidence_gives_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
