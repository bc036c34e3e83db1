// SPDX-License-Identifier: GPL-2.0-only
/* For each row of CAUSES, a crash that it must explain, and a look-alike that it must not claim. */
#include <elf.h>
#include <linux/audit.h>
#include "arch/arm64/abi.h"
#include "base/files.h"
#include "causes.h"

#define DIVIDE	     "\xf7\xf9" /* idiv ecx */
#define ALIGNED_LOAD "\x0f\x28\x07" /* movaps xmm0, [rdi] */
#define UD2	     "\x0f\x0b"
#define X86_EXECVE   59
#define X86_GETPPID  110
#define SECCOMP_CODE 1

enum { TRAP_NR_INVALID_OPCODE = 6, TRAP_NR_SIMD = 19 };

struct example {
	const char *name;
	enum cause_id cause, look_alike;
	const char *says;
	void (*build)(struct synthetic *s);
};

static VEC(struct example) examples;

/* The crash that the body builds is @cause, whose summary @says that; and is not @look_alike. */
#define EXAMPLE(name, cause, look_alike, says)                                                   \
	static void name(struct synthetic *s);                                                   \
	static __attribute__((constructor)) void add_##name(void)                                \
	{                                                                                        \
		vec__push(&examples, (struct example){ #name, CAUSE_##cause, CAUSE_##look_alike, \
						       says, name });                            \
	}                                                                                        \
	static void name(struct synthetic *s)

static void start_trap(struct synthetic *s, const char *code, int signo, int si_code, u64 trap)
{
	start_read(s, code, 0, 0);
	s->signal->signo = signo;
	s->signal->code = si_code;
	s->signal->trap_details[X86_TRAP_NUMBER] = trap;
}

static void start_refused(struct synthetic *s, const char *code, u64 rdi)
{
	start_trap(s, code, SIGSEGV, SI_KERNEL, X86_TRAP_PROTECTION);
	REG(s, RDI) = rdi;
}

/* The signal comes as the thread is in a system call. */
static void start_in_call(struct synthetic *s, int signo, int si_code, u64 call)
{
	start_trap(s, LOAD, signo, si_code, X86_TRAP_PAGE_FAULT);
	REG(s, ORIG_RAX) = call;
}

static void start_jump(struct synthetic *s, u64 target)
{
	start_read(s, "", 0, target);
	REG(s, RIP) = target;
	s->signal->trap_details[X86_ERROR_CODE] |= X86_FAULT_EXEC;
}

static void start_bus_error(struct synthetic *s, u64 file_size)
{
	start_read(s, LOAD, UNMAPPED + PAGE, UNMAPPED + PAGE);
	s->signal->signo = SIGBUS;
	s->signal->code = BUS_ADRERR;
	synthetic__map(s, UNMAPPED, 2 * PAGE, MAPPING_READ | MAPPING_FILE);
	s->snapshot.space.vmas.at[1].file = (struct file_id){ .ino = 7, .size = file_size };
}

static struct module *add_library(struct synthetic *s, u64 start)
{
	struct module library = { { start, start + 2 * PAGE,
				    .file = { .ino = 7, .size = 2 * PAGE } },
				  "/no/such/plugin.so" };

	return vec__push(&s->snapshot.space.modules.list, library);
}

EXAMPLE(own_sigabrt, abort, trap, "Abort")
{
	start_in_call(s, SIGABRT, SI_TKILL, 0);
	s->signal->flags = SIGNAL_FROM_SELF;
	s->signal->send_call = CALL_TGKILL;
}

EXAMPLE(sigabrt_from_outside, sent, abort, "pid 55")
{
	start_in_call(s, SIGABRT, SI_USER, 0);
	s->signal->info[0] = 55;
}

EXAMPLE(cgroup_at_its_limit, out_of_memory, sent, "its limit of 64 MiB")
{
	start_in_call(s, SIGKILL, SI_KERNEL, 0);
	s->snapshot.process.flags |= PROCESS_OOM_KILLED;
	s->snapshot.context.memory_limit = 64 * MiB;
}

EXAMPLE(own_abort_while_the_oom_killer_chose_it, abort, out_of_memory, "Abort")
{
	own_sigabrt(s);
	s->snapshot.process.flags |= PROCESS_OOM_KILLED;
}

#define TCACHE	   (SYNTHETIC_DATA + 0x10)
#define BLOCK	   (SYNTHETIC_DATA + 0x2c0)
#define TCACHE_KEY 0x9b3c51e2d7a4f608ULL

/* The only block in a thread's cache has been taken for a list's node, and its link followed. */
static void start_on_link(struct synthetic *s, u64 second_word)
{
	u64 heap[96] = { [1] = 0x291, [18] = BLOCK - 32 };
	u64 *cached = &heap[(BLOCK - 32 - SYNTHETIC_DATA) / WORD_SIZE], *block = cached + 4;

	cached[-1] = block[-1] = block[3] = 0x21;
	cached[1] = TCACHE_KEY;
	block[0] = BLOCK / PAGE;
	block[1] = second_word;
	start_read(s, LOAD, block[0], block[0]);
	synthetic__memory(s, SYNTHETIC_DATA, heap, sizeof(heap));
	s->snapshot.heap.roots.tcaches[0] = TCACHE;
}

EXAMPLE(link_of_a_cached_block, freed, heap_corruption, "se after free")
{
	start_on_link(s, TCACHE_KEY);
}

EXAMPLE(link_left_in_a_block_in_use, wild, freed, "Wild pointer")
{
	start_on_link(s, ~TCACHE_KEY);
}

EXAMPLE(link_under_another_allocator, wild, freed, "Wild pointer")
{
	start_on_link(s, TCACHE_KEY);
	s->snapshot.heap.roots.tcaches[0] = 0;
}

/* It is in a function of libc, which needs no binary if a JIT's map names it. */
static void start_in_libc(struct synthetic *s, const char *function)
{
	start_read(s, LOAD, UNMAPPED + 8, UNMAPPED + 8);
	add_library(s, SYNTHETIC_CODE)->path = "/no/such/libc.so.6";
	vec__push(&s->snapshot.jit_symbols, (struct jit_symbol){ SYNTHETIC_CODE, PAGE, function });
}

EXAMPLE(fault_in_malloc, heap_corruption, freed, "this stack is innocent")
{
	start_in_libc(s, "malloc");
}

EXAMPLE(bad_pointer_to_free, wild, heap_corruption, "Wild pointer")
{
	start_in_libc(s, "free");
}

EXAMPLE(refused_call, seccomp, sent, "getppid")
{
	start_in_call(s, SIGSYS, SECCOMP_CODE, X86_GETPPID);
	s->signal->info[1] = (u64)AUDIT_ARCH_X86_64 << 32 | X86_GETPPID;
}

EXAMPLE(sigsys_from_outside, sent, seccomp, "SIGSYS")
{
	start_in_call(s, SIGSYS, SI_USER, X86_GETPPID);
	s->signal->info[0] = 55;
}

EXAMPLE(killed_inside_exec, failed_exec, unwritable_frame, "Failed exec")
{
	start_in_call(s, SIGSEGV, SI_KERNEL, X86_EXECVE);
}

EXAMPLE(killed_inside_another_call, unknown, failed_exec, "no instruction trapped")
{
	start_in_call(s, SIGSEGV, SI_KERNEL, X86_GETPPID);
}

EXAMPLE(alternate_stack_is_gone, unwritable_frame, null, "is not mapped")
{
	start_in_call(s, SIGSEGV, SI_KERNEL, ~0ULL);
	s->signal->altstack = UNMAPPED;
	s->signal->altstack_size = 4 * PAGE;
	s->signal->prior = (struct earlier_signal){ SYNTHETIC_TAI - 1, REG(s, RIP), REG(s, RSP),
						    SIGUSR1, SIGNAL_TO_ALTSTACK };
}

EXAMPLE(machine_check, memory_error, file_unbacked, "memory error")
{
	start_bus_error(s, 2 * PAGE);
	s->signal->code = BUS_MCEERR_AR;
}

EXAMPLE(address_is_not_the_operands, impossible, bad_index, "Impossible")
{
	start_read(s, LOAD, SYNTHETIC_DATA, UNMAPPED);
}

EXAMPLE(guard_region, wild, impossible, "guard region")
{
	start_read(s, LOAD, SYNTHETIC_DATA + PAGE, SYNTHETIC_DATA + PAGE);
	strcpy(s->snapshot.host.kernel, "6.13.0");
}

EXAMPLE(push_below_the_stack, stack_overflow, smashed_return, "used up")
{
	start_write(s, PUSH, 0, SYNTHETIC_STACK - 8);
	REG(s, RSP) = SYNTHETIC_STACK;
}

EXAMPLE(scan_below_a_stack_with_room, overrun, stack_overflow, "before the start")
{
	start_read(s, LOAD_BYTE, SYNTHETIC_STACK - 1, SYNTHETIC_STACK - 1);
	add_fault(s, SYNTHETIC_STACK + 2 * PAGE - 1, SYNTHETIC_CODE);
	add_fault(s, SYNTHETIC_STACK + PAGE - 1, SYNTHETIC_CODE);
	add_fault(s, SYNTHETIC_STACK - 1, SYNTHETIC_CODE);
}

EXAMPLE(return_to_text, smashed_return, noncanonical, "\"AAAAAAAA\"")
{
	start_refused(s, "\xc3", 0);
	synthetic__memory(s, REG(s, RSP), "AAAAAAAA", 8);
}

EXAMPLE(library_has_shrunk, overwritten, file_unbacked, "plugin.so")
{
	start_bus_error(s, 100);
	add_library(s, UNMAPPED);
}

EXAMPLE(library_is_as_it_was, file_unbacked, overwritten, "Likely file not backed")
{
	start_bus_error(s, 2 * PAGE);
	add_library(s, UNMAPPED);
}

EXAMPLE(call_into_unloaded_library, unloaded, unmapped, "plugin.so")
{
	start_jump(s, UNMAPPED + 16);
	add_library(s, UNMAPPED)->info.removed =
		add_change(s, CALL_MUNMAP, UNMAPPED, 2 * PAGE)->tai;
}

EXAMPLE(read_after_munmap, unmapped, unloaded, "Use after unmap")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	add_change(s, CALL_MUNMAP, UNMAPPED, PAGE);
}

EXAMPLE(stale_pointer_after_a_sweep_next_door, unmapped, bad_index, "Use after unmap")
{
	start_read(s, LOAD_FIELD, DATA_END + 16, DATA_END + 16 + 0x28);
	add_fault(s, DATA_END + 8, SYNTHETIC_CODE);
	add_change(s, CALL_MUNMAP, DATA_END, 16 * PAGE);
	for (u64 page = SYNTHETIC_DATA; page < DATA_END; page += PAGE)
		add_fault(s, page, SYNTHETIC_CODE + PAGE / 2);
	add_fault(s, DATA_END + 16 + 0x28, SYNTHETIC_CODE);
}

EXAMPLE(unmap_or_overrun, unmapped, protected, "Likely use after unmap")
{
	start_read(s, LOAD, DATA_END + 128, DATA_END + 128);
	add_fault(s, SYNTHETIC_DATA, SYNTHETIC_CODE);
	add_change(s, CALL_MUNMAP, DATA_END, 16 * PAGE);
	add_fault(s, DATA_END + 128, SYNTHETIC_CODE);
}

EXAMPLE(end_of_a_block_trimmed_off_the_heap, unmapped, protected, "Likely use after unmap")
{
	start_read(s, LOAD_BYTE_AT, UNMAPPED, UNMAPPED + 8 * PAGE);
	REG(s, RSI) = 8 * PAGE;
	synthetic__map(s, UNMAPPED, PAGE, RW | MAPPING_HEAP);
	add_fault(s, UNMAPPED + 8 * PAGE, SYNTHETIC_CODE);
	add_change(s, CALL_BRK, UNMAPPED + PAGE, 16 * PAGE);
	add_fault(s, UNMAPPED + 8 * PAGE, SYNTHETIC_CODE);
}

EXAMPLE(write_after_mprotect, protected, not_inherited, "from rw- to r--")
{
	start_write(s, STORE, UNMAPPED, UNMAPPED);
	refuse(s, UNMAPPED, PAGE, MAPPING_READ);
	add_change(s, CALL_MPROTECT, UNMAPPED, PAGE)->prot = MAPPING_READ;
}

EXAMPLE(never_writable, readonly, protected, "read-only")
{
	struct map_change *change;

	start_write(s, STORE, UNMAPPED, UNMAPPED);
	refuse(s, UNMAPPED, PAGE, MAPPING_READ);
	change = add_change(s, CALL_MPROTECT, UNMAPPED, PAGE);
	change->prot = change->old_prot = MAPPING_READ;
}

EXAMPLE(write_to_the_start_of_a_readonly_neighbour, readonly, overrun, "read-only")
{
	start_write(s, STORE, DATA_END, DATA_END);
	refuse(s, DATA_END, PAGE, MAPPING_READ);
	add_fault(s, DATA_END - PAGE, SYNTHETIC_CODE);
	add_fault(s, DATA_END, SYNTHETIC_CODE);
}

EXAMPLE(left_out_of_the_fork, not_inherited, unmapped, "MADV_DONTFORK")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	add_change(s, CALL_DONTFORK, UNMAPPED, PAGE)->flags |= CHANGE_INHERITED;
}

EXAMPLE(put_back_before_the_fork, wild, not_inherited, "nothing is mapped")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	add_change(s, CALL_DONTFORK, UNMAPPED, PAGE)->flags |= CHANGE_INHERITED;
	add_change(s, CALL_DOFORK, UNMAPPED, PAGE)->flags |= CHANGE_INHERITED;
}

EXAMPLE(field_of_map_failed, error_pointer, null, "rdi is -1")
{
	start_read(s, LOAD_FIELD, ~0ULL, 0x27);
}

EXAMPLE(byte_at_minus_one, error_pointer, null, "Likely error pointer")
{
	start_read(s, LOAD_BYTE, ~0ULL, ~0ULL);
}

EXAMPLE(byte_before_null, null, error_pointer, "rdi is null")
{
	start_read(s, "\x0f\xb6\x47\xff", 0, ~0ULL); /* movzx eax, byte [rdi-1] */
}

EXAMPLE(jump_to_zero, null_call, integer, "Null call")
{
	start_jump(s, 0);
}

EXAMPLE(jump_to_a_number, integer, null_call, "the number 1500")
{
	start_jump(s, 1500);
}

EXAMPLE(element_of_null, null, bad_index, "Null pointer")
{
	start_read(s, LOAD_INT_AT, 0, 20000000);
	REG(s, RSI) = 5000000;
}

EXAMPLE(null_or_first_element, null, truncated, "Likely null pointer")
{
	start_read(s, LOAD_BYTE_AT, 0, 1500);
	REG(s, RSI) = 1500;
}

EXAMPLE(field_passed_on, null, integer, "or else a small number")
{
	start_read(s, LOAD, 0x80, 0x80);
}

EXAMPLE(misaligned_number, integer, misaligned, "the number 1501")
{
	start_read(s, LOAD, 1501, 1501);
	add_library(s, SYNTHETIC_CODE);
}

static void start_fill(struct synthetic *s, u64 length)
{
	start_write(s, FILL, DATA_END, DATA_END);
	REG(s, RDX) = SYNTHETIC_DATA;
	REG(s, RCX) = length - (DATA_END - SYNTHETIC_DATA);
}

EXAMPLE(fill_of_negative_length, bad_length, bad_index, "-42")
{
	start_fill(s, -42);
}

EXAMPLE(fill_a_little_too_long, overrun, bad_length, "first byte after")
{
	start_fill(s, 17 * PAGE);
}

EXAMPLE(negative_index_into_a_hole, bad_index, unmapped, "an index of -40000")
{
	start_read(s, LOAD_INT_AT, SYNTHETIC_DATA, SYNTHETIC_DATA - 160000);
	REG(s, RSI) = -40000;
	add_change(s, CALL_MUNMAP, SYNTHETIC_DATA - MiB, MiB);
}

EXAMPLE(low_half_at_index_zero, truncated, error_pointer, "low 32 bits of 0x7f0012345670")
{
	start_read(s, LOAD_BYTE_AT, 0, 0x12345670);
	synthetic__map(s, SYNTHETIC_DATA + 0x12345000, PAGE, RW);
	REG(s, RSI) = 0x12345670;
	REG(s, RBX) = SYNTHETIC_DATA + 0x12345670;
}

EXAMPLE(low_half_of_nothing, wild, truncated, "Wild pointer")
{
	start_read(s, LOAD, 0x12345670, 0x12345670);
}

EXAMPLE(poison, noncanonical, misaligned, "poison")
{
	start_refused(s, LOAD, 0xdeadbeefdeadbeef);
}

EXAMPLE(misaligned_vector, misaligned, noncanonical, "16-byte alignment")
{
	start_refused(s, ALIGNED_LOAD, SYNTHETIC_DATA + 4);
}

EXAMPLE(ud2, trap, unsupported, "ud2")
{
	start_trap(s, UD2, SIGILL, ILL_ILLOPN, TRAP_NR_INVALID_OPCODE);
}

EXAMPLE(missing_feature, unsupported, trap, "Unsupported")
{
	start_trap(s, "\x62\xf1\x7d\x48\xef\xc0", SIGILL, ILL_ILLOPN, TRAP_NR_INVALID_OPCODE);
}

EXAMPLE(divisor_of_zero, zero_divisor, divide_overflow, "is 0")
{
	start_trap(s, DIVIDE, SIGFPE, FPE_INTDIV, X86_TRAP_DIVIDE);
	REG(s, RAX) = 7;
}

EXAMPLE(least_int_by_minus_one, divide_overflow, zero_divisor, "is -1")
{
	start_trap(s, DIVIDE, SIGFPE, FPE_INTDIV, X86_TRAP_DIVIDE);
	REG(s, RAX) = 0x80000000;
	REG(s, RDX) = REG(s, RCX) = 0xffffffff;
}

EXAMPLE(unmasked_division, float_exception, zero_divisor, "a division by zero")
{
	start_trap(s, "\xf2\x0f\x5e\xc1", SIGFPE, FPE_FLTDIV, TRAP_NR_SIMD); /* divsd */
}

EXAMPLE(sigfpe_from_outside, sent, float_exception, "SIGFPE")
{
	start_trap(s, "\xf2\x0f\x5e\xc1", SIGFPE, SI_USER, TRAP_NR_SIMD);
	s->signal->info[0] = 55;
}

EXAMPLE(past_the_files_end, file_truncated, memory_error, "only 100")
{
	start_bus_error(s, 100);
}

EXAMPLE(within_the_files_last_page, file_unbacked, file_truncated, "within its size")
{
	start_bus_error(s, PAGE + 1);
}

EXAMPLE(jump_into_data, nonexec, readonly, "Not executable")
{
	start_jump(s, SYNTHETIC_DATA);
	s->signal->code = SEGV_ACCERR;
}

EXAMPLE(off_the_end_of_the_code, wild, overrun, "fetch of code at")
{
	start_jump(s, SYNTHETIC_CODE + PAGE);
}

EXAMPLE(jump_into_nothing, wild, nonexec, "jump to")
{
	start_jump(s, UNMAPPED);
}

EXAMPLE(write_to_reserved_space, wild, readonly, "reserved")
{
	start_write(s, STORE, UNMAPPED, UNMAPPED);
	refuse(s, UNMAPPED, PAGE, 0);
}

EXAMPLE(mappings_were_lost, unknown, wild, "does not say why")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
	s->snapshot.process.flags = 0;
}

/* The rule for the unknown applies to everything, so it is enough that it loses. */
EXAMPLE(any_other_finding, wild, unknown, "Wild pointer")
{
	start_read(s, LOAD, UNMAPPED, UNMAPPED);
}

#define ARM64_LOAD   0xf9400000 /* ldr x0, [x0] */
#define ARM64_CHECK  0xd50323bf /* autiasp */
#define DATA_ABORT   (0x24ULL << 26)
#define FETCH_ABORT  (0x20ULL << 26)
#define FAILED_CHECK (0x1cULL << 26)
#define TAG_CODE     9
#define LETTERS	     0x7878787878787878ULL

static void start_on_arm64(struct synthetic *s, u32 insn, int signo, int code, u64 esr, u64 address)
{
	synthetic__init(s, (const char *)&insn, sizeof(insn), 0);
	s->snapshot.host.arch = arch__find(EM_AARCH64);
	s->snapshot.host.code_bits = 48;
	s->signal->regs = registers__of(
		(u64[ARM64_NR_REGS]){ address, [ARM64_SP] = REG(s, RSP),
				      [ARM64_PC] = SYNTHETIC_CODE, [ARM64_SYSCALL] = ~0ULL },
		ARM64_NR_REGS);
	s->signal->signo = signo;
	s->signal->code = code;
	s->signal->info[0] = s->signal->trap_details[ARM64_FAR] = address;
	s->signal->trap_details[ARM64_ESR] = esr;
}

/* The function loaded @saved from its frame, and then returned to @link. */
static void start_bad_return(struct synthetic *s, u64 saved, u64 link)
{
	start_on_arm64(s, 0, SIGSEGV, SEGV_MAPERR, FETCH_ABORT, link & ARM64_UNTAGGED);
	s->signal->code_len = 0;
	REG(s, ARM64_PC) = link & ARM64_UNTAGGED;
	REG(s, ARM64_LR) = link;
	synthetic__memory(s, REG(s, ARM64_SP) - WORD_SIZE, &saved, sizeof(saved));
}

EXAMPLE(wrong_tag, tag_mismatch, noncanonical, "tag 5")
{
	start_on_arm64(s, ARM64_LOAD, SIGSEGV, TAG_CODE, DATA_ABORT, 5ULL << 56 | SYNTHETIC_DATA);
}

EXAMPLE(tagged_null, null, tag_mismatch, "read of 0x0")
{
	start_on_arm64(s, ARM64_LOAD, SIGSEGV, SEGV_MAPERR, DATA_ABORT, 5ULL << 56);
}

EXAMPLE(check_that_traps, bad_signature, unsupported, "autiasp")
{
	start_on_arm64(s, ARM64_CHECK, SIGILL, ILL_ILLOPN, FAILED_CHECK, SYNTHETIC_CODE);
}

EXAMPLE(check_that_spoils_the_pointer, bad_signature, noncanonical, "xxxxxxxx")
{
	start_bad_return(s, LETTERS, 0x7820787878787878);
}

EXAMPLE(letters_that_look_spoilt, smashed_return, bad_signature, "xxxxxx x")
{
	start_bad_return(s, 0x7820787878787878, 0x7820787878787878);
}

#define AS_RULE(name, ...) rule_##name,
#define AS_NAME(name, ...) #name,
static rule_fn *const rules[] = { CAUSES(AS_RULE) };
static const char *const names[] = { CAUSES(AS_NAME) };

static bool example__holds(const struct example *example)
{
	struct finding unused = {};
	struct synthetic s;
	bool holds;

	example->build(&s);
	holds = diagnose(&s)->id == example->cause && strstr(s.report.cause.summary, example->says);
	if (!holds)
		print_error("%s: %s\n", example->name, s.report.cause.summary);
	if (example->look_alike != CAUSE_unknown &&
	    rules[example->look_alike](&s.analysis.facts, &unused) > SUPPORT_OUTWEIGHED) {
		print_error("%s: rule_%s() applies\n", example->name, names[example->look_alike]);
		holds = false;
	}
	synthetic__exit(&s);
	return holds;
}

/* Its one thread waits for a mutex that it holds itself. */
static void start_relocking(struct synthetic *s, bool has_ended, u32 flags)
{
	start_read(s, LOAD, 0, 0);
	s->signal->wait = (struct futex_wait){
		SYNTHETIC_DATA, 0, 2, WAIT_HAS_WORDS | flags, { 2, 0, 100, 1 }
	};
	if (has_ended)
		return;
	s->thread->state = STATE_SLEEPING;
	s->thread->regs = s->signal->regs;
	s->thread->wait = s->signal->wait;
	thread__exit(s->thread);
	s->snapshot.nr_ended = 0;
}

EXAMPLE(locks_twice, hang, sent, "Deadlock")
{
	start_relocking(s, false, 0);
}

EXAMPLE(locks_twice_with_a_timeout, none, hang, "No deadlock")
{
	start_relocking(s, false, WAIT_HAS_TIMEOUT);
}

EXAMPLE(has_crashed, null, none, "Null pointer")
{
	start_relocking(s, true, 0);
}

TEST(each_example_gets_its_cause_and_not_its_look_alike)
{
	size_t nr_wrong = 0;

	vec__for_each(example, &examples)
		nr_wrong += !example__holds(example);
	assert_int_equal(nr_wrong, 0);
}

TEST(each_cause_has_examples_for_and_against)
{
	bool wins[NR_CAUSES] = {}, loses[NR_CAUSES] = {};

	vec__for_each(example, &examples)
		wins[example->cause] = loses[example->look_alike] = true;
	for (int id = 0; id < NR_CAUSES; id++) {
		if (!wins[id] || !loses[id])
			fail_msg("no EXAMPLE has %s as its %s", names[id],
				 wins[id] ? "look-alike" : "cause");
	}
}

TEST(each_kind_is_in_the_manual)
{
	char *path __free = xasprintf("%s/Documentation/segvmon-causes.txt", getenv("TOP") ?: ".");
	struct buffer page __buffer = {};

	assert_int_equal(read_file(path, MiB, &page), 0);
	for (int id = 0; id < NR_CAUSES; id++) {
		char *entry __free = xasprintf("\n%s::", cause__kind(id));

		if (!strstr(buffer__string(&page), entry))
			fail_msg("%s has no entry for %s", path, cause__kind(id));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_example_gets_its_cause_and_not_its_look_alike),
		cmocka_unit_test(each_cause_has_examples_for_and_against),
		cmocka_unit_test(each_kind_is_in_the_manual),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
