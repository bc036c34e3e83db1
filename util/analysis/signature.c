// SPDX-License-Identifier: GPL-2.0-only
/*
 * A number that is the same for one bug wherever and however deep it strikes. It
 * uses nothing that depends on addresses, paths, the CPU or the debug files at hand.
 */
#include <ctype.h>
#include "analysis/incident.h"

#define SIGNATURE_FRAMES 3
#define CYCLE_REPEATS	 3
#define CYCLE_SEARCH	 64

/* Every abort passes through these, and they pick their code by CPU. */
static bool is_runtime(const struct frame *frame)
{
	static const char *const libraries[] = { "libc.so", "libc-",	 "libpthread", "libm.so",
						 "ld-",	    "libstdc++", "libc++",     "libgcc_s",
						 "libasan", "libubsan",	 "[vdso]" };
	static const char *const functions[] = {
		"__",	    "std::",	       "core::",    "rust_",	   "<std::",	  "<core::",
		"<alloc::", "malloc_printerr", "_int_free", "_int_malloc", "pthread_kill"
	};

	/* A bad jump has no code of its own: its caller is where the bug shows. */
	if (!frame->module)
		return !frame->function;
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		if (starts_with(path__base(frame->module->path), libraries[i]))
			return true;
	}
	/* The same, linked statically. */
	for (size_t i = 0; frame->own_name && i < ARRAY_SIZE(functions); i++) {
		if (starts_with(frame->function, functions[i]))
			return true;
	}
	return frame->own_name && (frame__is(frame, "raise") || frame__is(frame, "gsignal") ||
				   frame__is(frame, "abort"));
}

const struct frame *incident__place(const struct incident *incident)
{
	vec__for_each(frame, &incident->stack.frames) {
		if (!is_runtime(frame))
			return frame;
	}
	return incident->stack.frames.at;
}

static u64 hash_frame(const struct frame *frame, bool exact)
{
	if (!frame->module)
		return hash_string(0, frame->function);
	if (frame->own_name)
		return hash_mix(hash_string(0, frame->function),
				exact ? frame->function_offset : 0);
	if (frame->module->info.build_id.size)
		return hash_mix(hash_bytes(0, &frame->module->info.build_id,
					   sizeof(struct build_id)),
				frame__file_offset(frame));
	return hash_mix(hash_string(0, path__base(frame->module->path)), frame__file_offset(frame));
}

/* The first few functions outside the runtime, @nr_exact of them to the instruction. */
static u64 hash_stack(u64 hash, const struct stack *stack, int nr_exact)
{
	int used = 0;

	for (size_t i = 0; i < stack->frames.nr && used < SIGNATURE_FRAMES; i++) {
		u64 function;

		if (is_runtime(&stack->frames.at[i]))
			continue;
		hash = hash_mix(hash, hash_frame(&stack->frames.at[i], used++ < nr_exact));
		function = hash_frame(&stack->frames.at[i], false);
		/* Skip recursion; and what lies beyond deep recursion may not have been copied. */
		for (size_t outer = i + 1; outer < stack->frames.nr; outer++) {
			if (hash_frame(&stack->frames.at[outer], false) == function)
				return hash;
		}
	}
	if (!used && stack->frames.nr && stack->frames.at[0].module)
		hash = hash_mix(hash, hash_frame(stack->frames.at, true));
	return hash;
}

/* Where an overflow strikes is chance. What recurs is the bug; 0 if nothing does. */
static u64 hash_cycle(const struct stack *stack)
{
	size_t nr = stack->frames.nr;
	u64 *functions __free = xzalloc(nr * sizeof(u64));
	u64 sum = 0;

	for (size_t i = 0; i < nr; i++)
		functions[i] = is_runtime(&stack->frames.at[i]) ?
				       0 :
				       hash_frame(&stack->frames.at[i], false);
	for (size_t i = 0; i < min(nr, CYCLE_SEARCH); i++) {
		u64 function = functions[i];
		int repeats = 0;

		for (size_t j = i; function && j < nr; j++) {
			repeats += functions[j] == function;
			functions[j] = functions[j] == function ? 0 : functions[j];
		}
		sum += repeats >= CYCLE_REPEATS ? function : 0;
	}
	return sum;
}

/* libc's message, less the numbers in it and the program's name before an assertion's. */
static u64 hash_message(u64 hash, const char *summary)
{
	for (const char *at = strstr(summary, "Assertion") ?: summary; *at; at++)
		hash = isxdigit((u8)*at) ? hash : hash_mix(hash, *at);
	return hash;
}

u64 incident__signature(const struct incident *incident)
{
	const struct cause *cause = &incident->cause;
	const struct stack *stack = &incident->stack;
	const struct frame *place = incident__place(incident);
	enum cause_kind kind = cause->kind;
	u64 hash, cycle;

	/* What a bad pointer hits depends on the layout of the day. */
	if (kind == CAUSE_NONCANONICAL_POINTER || kind == CAUSE_TRUNCATED_POINTER ||
	    kind == CAUSE_MAPPING_OVERRUN || kind == CAUSE_WRITE_READONLY ||
	    kind == CAUSE_EXEC_NONEXEC || kind == CAUSE_NULL_DEREF || kind == CAUSE_NULL_CALL)
		kind = CAUSE_WILD_POINTER;
	hash = hash_string(0, cause_kind__name(kind));
	/* Two programs' main() are not one function. */
	if (is_runtime(place) || (place->module && (place->module->info.flags & MODULE_EXE)) ||
	    kind == CAUSE_SENT_BY_PROCESS)
		hash = hash_string(hash, incident->crash.exe ? path__base(incident->crash.exe) :
							       incident->crash.victim.process_comm);
	if (kind == CAUSE_SENT_BY_PROCESS)
		return hash_stack(hash_mix(hash, incident__signal(incident)->signo),
				  &cause->culprit.stack, 1);
	if (kind == CAUSE_STACK_OVERFLOW) {
		cycle = hash_cycle(stack);
		return cycle ? hash_mix(hash, cycle) : hash_stack(hash, stack, 0);
	}
	/* Many checks may fail through one die(). */
	if (kind == CAUSE_ABORT || kind == CAUSE_TRAP_INSTRUCTION)
		return hash_stack(kind == CAUSE_ABORT ? hash_message(hash, cause->summary) : hash,
				  stack, 2);
	return hash_stack(hash, stack, 1);
}
