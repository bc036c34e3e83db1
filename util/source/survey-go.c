// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds Go's list of goroutines, and the fault that began a panic.
 *
 * Go's handler makes a fault look like a call of runtime.sigpanic, and returns. The signal's frame
 * is overwritten by the time of the core, but the goroutine has notes of its last fault.
 */
#include <signal.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "code/image.h"
#include "code/unwind.h"
#include "runtimes/go/go.h"
#include "runtimes/go/layout.h"
#include "source/survey.h"

/* Each release has the notes at another offset in a g, within these bounds. */
#define NOTES_FIRST 160
#define NOTES_LAST  400

#define LIST_SEARCH (256 * KiB) /* of .bss, in which the linker puts small things first */

struct fault_notes {
	u32 signo[2]; /* it is one of these, by release, and the other is of some small field */
	u64 print_buffer[3]; /* nil */
	u64 code, address, ip;
};

static int signal_in(const struct fault_notes *notes)
{
	for (size_t i = 0; i < ARRAY_SIZE(notes->signo); i++) {
		u32 signo = notes->signo[i];

		if (signo == SIGSEGV || signo == SIGBUS || signo == SIGFPE)
			return (int)signo;
	}
	return 0;
}

/* A later fault that was recovered has left notes too, but of another place than @caller. */
static bool read_notes(const struct view *view, u64 g, const struct frame *caller,
		       struct fault_notes *notes)
{
	for (u64 at = g + NOTES_FIRST; at <= g + NOTES_LAST; at += WORD_SIZE) {
		if (memory__read(&view->space->memory, at, notes, sizeof(*notes)) !=
			    sizeof(*notes) ||
		    !signal_in(notes) || notes->print_buffer[0] || !notes->code ||
		    notes->code > SI_KERNEL)
			continue;
		/* After a call to nowhere, sigpanic takes the callee's place. */
		return notes->ip == caller->ip ||
		       (notes->ip == notes->address && view__follows_call(view, caller->ip));
	}
	return false;
}

static bool is_on_stack_of(const struct memory *memory, u64 g, u64 sp)
{
	return memory__word(memory, g + GO_G_STACK_LOW) <= sp &&
	       sp < memory__word(memory, g + GO_G_STACK_TOP);
}

/* The one of the thread's goroutines whose stack has @sp, or 0. */
static u64 goroutine_at(const struct snapshot *snapshot, u64 sp)
{
	const struct outside_view *outside = snapshot->host.arch->outside;
	const struct memory *memory = &snapshot->space.memory;
	const struct thread *thread = snapshot->threads.at;
	const u64 running[] = {
		thread->regs.value[outside->goroutine],
		memory__word(memory, thread->thread_pointer + outside->goroutine_slot),
	};

	for (size_t i = 0; i < ARRAY_SIZE(running); i++) {
		u64 m = memory__word(memory, running[i] + GO_G_MACHINE);

		for (u64 at = GO_M_SYSTEM; m && at <= GO_M_CURRENT_LAST; at += WORD_SIZE) {
			u64 g = memory__word(memory, m + at);

			if (memory__word(memory, g + GO_G_MACHINE) == m &&
			    is_on_stack_of(memory, g, sp))
				return g;
		}
	}
	return 0;
}

/* The innermost call of sigpanic, if the runtime has given up within it; or NULL. */
static const struct frame *find_sigpanic(const struct stack *stack)
{
	bool has_given_up = false;

	vec__for_each(frame, &stack->frames) {
		if (frame->function && go__begins_panic(frame->function))
			return has_given_up && frame < vec__last(&stack->frames) ? frame : NULL;
		has_given_up |= frame__is(frame, "runtime.fatalpanic") ||
				frame__is(frame, "runtime.fatalthrow");
	}
	return NULL;
}

/* Go's functions save no registers but the frame pointer, so the others are lost. */
static struct registers registers_at_fault(const struct view *view, const struct frame *sigpanic,
					   u64 ip)
{
	const struct arch *arch = view->snapshot->host.arch;
	const struct frame *caller = sigpanic + 1;
	struct registers regs = caller->regs;
	u64 record = arch->link == NO_REG ? caller->sp - 2 * WORD_SIZE : sigpanic->sp - WORD_SIZE;

	/* The flags are among them, and all ones reads as those of a fault. */
	for (int reg = 0; reg < MAX_REGS; reg++) {
		if (!registers__has(&regs, reg))
			regs.value[reg] = ~0ULL;
	}
	registers__set(&regs, arch->fp, memory__word(&view->space->memory, record));
	registers__set(&regs, arch->ip, ip);
	registers__set(&regs, arch->outside->syscall, ~0ULL);
	if (ip != caller->ip)
		registers__set(&regs, arch->sp, caller->sp - arch->call_push);
	return regs;
}

/* The address gives the pointer back, if that is all that the instruction adds up. */
static void recover_pointer(const struct view *view, struct delivery *fault)
{
	const struct arch *arch = view->snapshot->host.arch;
	u8 code[CODE_BYTES];
	size_t size = view__read_code(view, fault->regs.value[arch->ip], code, sizeof(code));
	struct insn insn;
	const struct operand *operand = insn.operands;

	arch->decode(&insn, code, size, &(struct insn_context){ &fault->regs });
	if (insn.nr_operands == 1 && operand->known && operand->base != NO_REG &&
	    operand->index == NO_REG && !registers__has(&fault->regs, operand->base) &&
	    fault->code != SI_KERNEL && fault->signo != SIGFPE)
		registers__set(&fault->regs, operand->base, fault->info[0] - operand->displacement);
}

static void add_fault(struct survey *survey, const struct frame *sigpanic,
		      const struct fault_notes *notes)
{
	const struct view *view = &survey->dump->view;
	struct delivery fault = {
		.signo = signal_in(notes),
		.code = (int)notes->code,
		.flags = SIGNAL_BEGAN_PANIC | SIGNAL_TRAP_INFERRED,
		.info = { notes->address },
		.regs = registers_at_fault(view, sigpanic, notes->ip),
	};

	recover_pointer(view, &fault);
	survey__add_first_signal(survey, fault);
}

bool survey__find_go_fault(struct survey *survey)
{
	const struct view *view = &survey->dump->view;
	const struct thread *thread = survey->snapshot->threads.at;
	const struct frame *sigpanic;
	struct fault_notes notes;
	struct stack stack = {};
	bool is_found;

	if (thread->deliveries.at->signo != SIGABRT)
		return false;
	unwind_delivery(view, thread->deliveries.at, &stack);
	sigpanic = find_sigpanic(&stack);
	is_found = sigpanic && read_notes(view, goroutine_at(view->snapshot, sigpanic->sp),
					  sigpanic + 1, &notes);
	if (is_found)
		add_fault(survey, sigpanic, &notes);
	vec__exit(&stack.frames);
	return is_found;
}

static bool is_main_goroutine(struct dump *dump, u64 slot)
{
	u64 g, words[GO_G_ID_LAST / WORD_SIZE + 1];

	return dump__peek(dump, slot, &g, sizeof(g)) == sizeof(g) &&
	       dump__peek(dump, g, words, sizeof(words)) == sizeof(words) &&
	       words[GO_G_SELF / WORD_SIZE] == g &&
	       (words[GO_G_ID_FIRST / WORD_SIZE] == GO_MAIN_ID ||
		words[GO_G_ID_LAST / WORD_SIZE] == GO_MAIN_ID);
}

/* The last page of a Go program's data, in which its .bss begins; or 0. */
static u64 find_bss(const struct view *view)
{
	const struct module *exe = modules__find_exe(&view->space->modules);
	struct placed_image placed;

	if (!symbols__place(view->symbols, exe, &placed) || !image__go_table(placed.image))
		return 0;
	vec__for_each_reverse(vma, &view->space->vmas) {
		if (vma__allows(vma, MAPPING_FILE | MAPPING_WRITE) &&
		    file_id__same_inode(&exe->info.file, &vma->file))
			return vma->end - view->snapshot->host.page_size;
	}
	return 0;
}

/* A stripped binary has no symbol for the slice, so it is known by its first entry. */
void survey__find_goroutines(struct survey *survey)
{
	u64 bss = find_bss(&survey->dump->view), *words __free = NULL;
	size_t nr;

	if (!bss || (survey->snapshot->process.flags & PROCESS_UNDUMPABLE))
		return;
	words = xzalloc(LIST_SEARCH);
	nr = dump__peek(survey->dump, bss, words, LIST_SEARCH) / WORD_SIZE;
	for (size_t i = 0; i + 2 < nr; i++) {
		u64 array = words[i], length = words[i + 1], room = words[i + 2];

		if (length && length <= room && room == (u32)room &&
		    is_main_goroutine(survey->dump, array)) {
			survey->snapshot->threads.at->goroutine.all = bss + i * WORD_SIZE;
			return;
		}
	}
}
