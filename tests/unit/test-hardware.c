// SPDX-License-Identifier: GPL-2.0-only
/* What needs hardware that is faulty, or that a virtual machine lacks: impossible faults and the
 * LBR. */
#include <signal.h>
#include "base/files.h"
#include "ui/crash-json.h"
#include "ui/crash-text.h"
#include "unit.h"

#define LOAD	 "\x48\x8b\x07" /* mov rax, [rdi] */
#define STORE	 "\x48\x89\x07" /* mov [rdi], rax */
#define ADD	 "\x48\x01\xc8" /* add rax, rcx */
#define UNMAPPED 0x500000000000ULL

static void start(struct synthetic *s, const char *code, u64 rdi, u64 cr2)
{
	synthetic__init(s, code, strlen(code), cr2);
	s->signal.regs.r[RDI] = rdi;
}

/* Ends the test's use of @s. */
static void expect(struct synthetic *s, enum cause_kind kind, const char *words)
{
	const struct cause *cause = &synthetic__analyze(s)->cause;
	struct buffer all __buffer = {};

	assert_string_equal(cause_kind__name(cause->kind), cause_kind__name(kind));
	buffer__puts(&all, cause->summary);
	vec__for_each(line, &cause->evidence.list)
		buffer__puts(&all, *line);
	assert_contains(buffer__string(&all), words);
	synthetic__exit(s);
}

TEST(the_address_does_not_fit_the_operand)
{
	struct synthetic s;

	start(&s, LOAD, SYNTHETIC_DATA, UNMAPPED);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "uses 0x7f0000000000");
	start(&s, LOAD, SYNTHETIC_DATA, 0);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "Also true: Null pointer");
	start(&s, ADD, 0, UNMAPPED);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "uses no memory");
}

TEST(the_access_does_not_fit_the_operand)
{
	struct synthetic s;

	start(&s, LOAD, UNMAPPED, UNMAPPED);
	s.signal.err |= FAULT_WRITE;
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "only reads");
	start(&s, STORE, UNMAPPED, UNMAPPED);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "only writes");
	start(&s, LOAD, 0, UNMAPPED);
	s.signal.err |= FAULT_EXEC;
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "fetching code");
}

TEST(the_mapping_allows_the_access)
{
	struct synthetic s;

	start(&s, LOAD, SYNTHETIC_DATA, SYNTHETIC_DATA);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "allows it");
	/* Another thread may have mapped it since. */
	start(&s, LOAD, SYNTHETIC_DATA, SYNTHETIC_DATA);
	s.victim.nr_threads = 2;
	assert_int_not_equal(synthetic__analyze(&s)->cause.kind, CAUSE_IMPOSSIBLE_FAULT);
	synthetic__exit(&s);
}

TEST(awkward_instructions_are_possible)
{
	const u64 end = SYNTHETIC_DATA + 16 * PAGE_BYTES;
	struct synthetic s;

	start(&s, LOAD, end - 4, end);
	expect(&s, CAUSE_MAPPING_OVERRUN, "first byte after");
	start(&s, "\xf3\xa4", UNMAPPED, UNMAPPED); /* rep movsb */
	s.signal.regs.r[RSI] = SYNTHETIC_DATA;
	s.signal.err |= FAULT_WRITE;
	expect(&s, CAUSE_WILD_POINTER, "write to");
	start(&s, "\x48\x0f\xa3\x07", SYNTHETIC_DATA, UNMAPPED); /* bt [rdi], rax */
	expect(&s, CAUSE_WILD_POINTER, "read of");
	start(&s, "\xc4\xe2\x75\x90\x04\x97", SYNTHETIC_DATA, UNMAPPED); /* vpgatherdd */
	expect(&s, CAUSE_WILD_POINTER, "read of");
	start(&s, "\x50", 0, SYNTHETIC_STACK - 8); /* push rax */
	s.signal.regs.r[RSP] = SYNTHETIC_STACK;
	s.signal.err |= FAULT_WRITE;
	expect(&s, CAUSE_STACK_OVERFLOW, "used up");
}

TEST(hints_of_bad_hardware_are_noted)
{
	const u64 flipped = SYNTHETIC_DATA ^ 1ULL << 42;
	const struct fault faults[] = {
		{ SYNTHETIC_TAI - 9000, SYNTHETIC_DATA, SYNTHETIC_CODE, 0, .cpu = 2 },
		{ SYNTHETIC_TAI - 1000, flipped, SYNTHETIC_CODE, 1, .cpu = 5 },
	};
	struct synthetic s;

	start(&s, LOAD, SYNTHETIC_DATA, flipped);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "one bit (42) away from the instruction's");
	start(&s, LOAD, flipped, flipped);
	expect(&s, CAUSE_WILD_POINTER, "one bit (42) away from the valid 0x7f0000000000");
	start(&s, LOAD, SYNTHETIC_DATA, flipped);
	synthetic__add(&s, SECTION_FAULTS, faults, sizeof(faults));
	assert_int_equal(incident__cpu(synthetic__analyze(&s)), 5);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "from CPU 2 to CPU 5");
}

/* This very program, as if it had been the victim's. */
static void add_own_module(struct synthetic *s, u64 inside)
{
	struct module module = { .path = "/proc/self/exe" };
	struct buffer maps __buffer = {};
	struct buffer payload __buffer = {};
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
	module__encode_payload(&module, &payload);
	synthetic__add(s, SECTION_MODULE, payload.data, payload.size);
}

TEST(code_that_differs_from_the_file_is_noted)
{
	struct synthetic s;

	start(&s, "\x48\x8b\x47\x01", SYNTHETIC_DATA, UNMAPPED);
	s.signal.regs.r[RIP] = (u64)next_random;
	add_own_module(&s, (u64)next_random);
	expect(&s, CAUSE_IMPOSSIBLE_FAULT, "differ from the file");
}

TEST(branches_are_named_newest_first)
{
	const struct branch branches[4] = { { (u64)start + 1, (u64)next_random },
					    { 0x1111, (u64)start },
					    { 0, 0x2222 }, /* what follows this is stale */
					    { 0x3333, 0x4444 } };
	struct buffer json __buffer = {};
	struct page page = {};
	struct synthetic s;

	start(&s, LOAD, 0, 0);
	s.host.flags = HOST_LBR;
	add_own_module(&s, (u64)next_random);
	synthetic__add(&s, SECTION_BRANCHES, branches, sizeof(branches));
	assert_int_equal(synthetic__analyze(&s)->branches.nr, 2);
	incident__to_json(&json, &s.incident, &s.analyzer.formats);
	assert_contains(buffer__string(&json), "\"from_function\":\"start\",\"to_function\":\"next_"
					       "random\"},{\"from\":\"0x1111\"");
	assert_contains(buffer__string(&json), "\"lbr_status\":\"ok\"");
	incident__to_text(&page, &s.incident, &s.analyzer.formats, false);
	assert_contains(buffer__string(&page.text), "Last branches start -> next_random");
	page__exit(&page);

	/* They are stale once another program has taken the LBR. */
	s.host.flags = 0;
	assert_int_equal(synthetic__analyze(&s)->branches.nr, 0);
	assert_string_equal(s.incident.lbr_status, "none");
	synthetic__exit(&s);
}

TEST(missing_branches_get_a_reason)
{
	struct synthetic s;

	start(&s, LOAD, 0, 0);
	s.host.flags = HOST_LBR;
	assert_contains(synthetic__analyze(&s)->lbr_status, "no snapshot");
	s.signal.flags = SIGNAL_BRANCHES_WIPED;
	assert_contains(synthetic__analyze(&s)->lbr_status, "context switch");
	s.signal.flags = 0;
	s.signal.code = SI_USER;
	assert_contains(synthetic__analyze(&s)->lbr_status, "sender's");
	synthetic__exit(&s);
}

TEST(a_memory_error_is_not_blamed_on_the_program)
{
	struct synthetic s;

	start(&s, LOAD, SYNTHETIC_DATA, SYNTHETIC_DATA);
	s.signal.signo = SIGBUS;
	s.signal.code = BUS_MCEERR_AR;
	expect(&s, CAUSE_UNKNOWN, "hardware reported a memory error");
}

TEST(missing_evidence_gives_unknown)
{
	struct synthetic s;

	start(&s, LOAD, UNMAPPED, UNMAPPED);
	s.victim.flags = VICTIM_CERTAIN | VICTIM_NO_HISTORY;
	s.victim.shed = 3;
	assert_contains(synthetic__analyze(&s)->gaps.list.at[0], "3 pieces");
	assert_contains(s.incident.gaps.list.at[1], "history is missing");
	expect(&s, CAUSE_UNKNOWN, "does not say why");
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
