// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/identity/fingerprint.h"

#include <ctype.h>

#include "analysis/identity/frame-hash.h"
#include "analysis/identity/giving-up.h"
#include "runtimes/frames.h"

#define FINGERPRINT_FRAMES 3

struct text snapshot__uuid(const struct snapshot *snapshot)
{
	u64 halves[2] = { 1, 2 };

	for (size_t i = 0; i < ARRAY_SIZE(halves); i++) {
		halves[i] = hash_string(hash_mix(halves[i], snapshot->host.recording),
					snapshot->host.name);
		halves[i] = hash_mix(hash_mix(halves[i], snapshot->process.start_time),
				     snapshot->threads.at->tid);
		halves[i] = hash_mix(halves[i], snapshot__tai(snapshot));
	}
	/* Version 8 of RFC 9562, whose bits are its maker's own. */
	return textf("%08llx-%04llx-8%03llx-%04llx-%012llx", halves[0] >> 32,
		     halves[0] >> 16 & 0xffff, halves[0] % (1 << 12), halves[1] >> 50 | 0x8000,
		     halves[1] & 0xffffffffffff);
}

/* Where the brackets that open at @at close. */
static const char *skip_brackets(const char *at)
{
	int depth = 0;

	do {
		if (starts_with(at, "->"))
			at++;
		else
			depth += !!strchr("<[({", *at) - !!strchr(">])}", *at);
	} while (*++at && depth > 0);
	return at;
}

/* Rust puts a method's type and trait in brackets, and Go its receiver. Those are names too. */
static bool opens_detail(const char *name, const char *at)
{
	bool begins_part = at == name || at[-1] == ':';

	if (*at == '<')
		return !begins_part;
	return *at == '[' || *at == '{' || (*at == '(' && strstr(name, "::"));
}

/* Without the arguments of templates and the numbers of lambdas, which differ between builds. */
static u64 hash_name(const struct frame *frame)
{
	const char *name = frame__identity(frame), *at = name;
	struct buffer plain __buffer = {};

	if (!name)
		return hash_string(0, frame->module ? path__base(frame->module->path) : "");
	while (*at) {
		size_t length = starts_with(at, "operator") ?
					strnlen(at, sizeof("operator()") - 1) :
					1;

		if (opens_detail(name, at)) {
			at = skip_brackets(at);
		} else if (starts_with(at, "$_")) {
			at += strcspn(at, ":");
		} else if (*at == ':' && (!plain.size || plain.data[plain.size - 1] == ':')) {
			at++;
		} else {
			buffer__add(&plain, at, length);
			at += length;
		}
	}
	return hash_bytes(0, plain.data, plain.size);
}

/*
 * The first few of the program's own functions, each once, after the helper that it gave up by.
 * 0 if the first has no name, or if @is_cut and they are too few.
 */
static u64 hash_functions(const struct stack *stack, bool is_cut)
{
	const struct frame *own = stack__own_frame(stack);
	struct stack rest = stack__from_last_helper(stack);
	u64 names[FINGERPRINT_FRAMES];
	size_t nr = 0;

	if (!own || !own->function)
		return 0;
	vec__for_each(frame, &rest.frames) {
		u64 name = hash_name(frame);
		bool is_new = !frame__is_plumbing(frame) || frame->role == ROLE_GIVING_UP;

		for (size_t i = 0; i < nr; i++)
			is_new &= names[i] != name;
		if (is_new)
			names[nr++] = name;
		if (nr == FINGERPRINT_FRAMES)
			break;
	}
	return is_cut && nr < FINGERPRINT_FRAMES ? 0 : hash_bytes(0, names, nr * sizeof(*names));
}

/* The caller frees the frames. */
static struct stack without_supplements(const struct stack *whole)
{
	struct stack stack = { .end = whole->end };

	vec__for_each(frame, &whole->frames) {
		if (!frame->is_supplement)
			vec__push(&stack.frames, *frame);
	}
	return stack;
}

/* Where a JIT's runtime has failed by itself, its functions are all that tells its bugs apart. */
static void take_runtime_as_own(const struct interpreter *interpreter, struct stack *stack)
{
	if (!interpreter || !interpreter->compiles || stack__own_frame(stack))
		return;
	vec__for_each(frame, &stack->frames) {
		if (!frame->role && interpreter->owns(frame))
			frame->role = ROLE_LIBRARY;
	}
}

static u64 hash_native_names(const struct analysis *analysis, const struct stack *whole)
{
	struct stack steady = interpreter__steady_callees(analysis->scripts.interpreter, whole);
	struct stack stack = without_supplements(&steady);
	u64 hash;

	take_runtime_as_own(analysis->scripts.interpreter, &stack);
	hash = hash_functions(&stack, stack.end != STACK_OUTERMOST &&
					      snapshot__lost_evidence(&analysis->snapshot));
	vec__exit(&stack.frames);
	return hash;
}

/* The named functions that recur, in any order; 0 if none does. */
static u64 hash_recursion(const struct stack *whole)
{
	struct stack stack = without_supplements(whole);
	struct hashmap counts = {};
	u64 sum = 0;

	for (size_t i = 0; i < stack.frames.nr; i++) {
		const struct frame *frame = &stack.frames.at[i];
		u64 name = hash_name(frame);
		size_t count = (size_t)hashmap__get(&counts, name) + 1;

		if (!frame->function || frame__is_plumbing(frame) ||
		    (count == 1 && i >= CYCLE_SEARCH))
			continue;
		hashmap__put(&counts, name, (void *)count);
		sum += count == CYCLE_REPEATS ? name : 0;
	}
	hashmap__exit(&counts, NULL);
	vec__exit(&stack.frames);
	return sum;
}

/* Whoever ends a hang, and whichever thread takes the signal, it is the same hang. */
static u64 hash_deadlock(const struct analysis *analysis, const struct report *report)
{
	u64 sum = 0;

	vec__for_each(member, &report->deadlock)
		sum += hash_native_names(analysis, &report__find_thread(report, *member)->stack);
	return sum;
}

/* The native function that the script had called, as far as any reader can name it. */
static u64 hash_extension(const struct stack *stack)
{
	const struct frame *own = stack__own_frame(stack);
	const char *file;

	if (!own || !own->module)
		return 0;
	file = path__base(own->module->path);
	return hash_bytes(own->own_name ? hash_name(own) : 0, file, strcspn(file, ".-"));
}

/* The functions that recur; or else the first few outside its library, each once. 0 if unnamed. */
static u64 hash_script_names(const struct script *script, int nr_wanted, bool has_overflowed)
{
	const struct script_frame *first = script__own_frame(script);
	u64 cycle = 0, hash = first && first->is_anonymous ? first->size : 0;
	int used = 0;

	if (!first || !first->function)
		return 0;
	vec__for_each(frame, &script->frames) {
		u64 name = hash_script_function(frame);

		if (has_overflowed && script__begins_cycle(script, frame, CYCLE_REPEATS))
			cycle += name;
		if (frame->is_library == first->is_library && used < nr_wanted &&
		    script__begins_cycle(script, frame, 1)) {
			hash = hash_mix(hash, name);
			used++;
		}
	}
	return cycle ?: hash;
}

/* 0 if the native frames alone are to tell. */
static u64 hash_scripted(const struct analysis *analysis, bool has_overflowed)
{
	const struct script *script = analysis__script(analysis);
	struct stack callees = interpreter__steady_callees(script->interpreter, &analysis->stack);
	bool has_extension = stack__own_frame(&callees), may_lack_inlined;
	u64 hash;

	if (!script->frames.nr)
		return 0;
	/*
	 * What a runtime writes leaves out the calls that its JIT has inlined. So a caller counts
	 * only where it must: if the method that it called is a library's, such as that of an FFI.
	 */
	may_lack_inlined = script->interpreter->writer && script->interpreter->compiles;
	if (may_lack_inlined && has_extension && !has_overflowed && !script->frames.at->is_library)
		return 0;
	hash = hash_script_names(script, may_lack_inlined ? 1 : FINGERPRINT_FRAMES, has_overflowed);
	if (!hash || has_overflowed)
		return hash;
	if (!has_extension && script->interpreter->compiles && !may_lack_inlined)
		return hash_mix(hash, hash_native_names(analysis, &callees));
	return hash_mix(hash, hash_extension(&callees));
}

/* A watchdog is the same in every hang, so where the victim was must tell them apart. */
static u64 hash_place(const struct analysis *analysis, const struct report *report)
{
	enum cause_id cause = analysis->diagnosis.symptom.id;
	u64 hash = hash_scripted(analysis, cause == CAUSE_stack_overflow);

	if (hash && cause != CAUSE_out_of_memory && !(cause == CAUSE_hang && report->deadlock.nr))
		return hash;
	switch (cause) {
	case CAUSE_out_of_memory:
		return 1;
	case CAUSE_stack_overflow:
		return hash_recursion(&report->stack) ?:
							hash_native_names(analysis, &report->stack);
	case CAUSE_hang:
	case CAUSE_abort:
	case CAUSE_sent:
		hash = hash_deadlock(analysis, report);
		return hash ?: hash_native_names(analysis, &report->stack);
	default:
		return hash_native_names(analysis, &report->stack);
	}
}

/* Less the place before an assertion's text, and any number. */
static u64 hash_message(u64 hash, const char *message)
{
	for (const char *at = strstr(message, "Assertion") ?: message; *at; at++)
		hash = isdigit((u8)*at) ? hash : hash_mix(hash, (u8)*at);
	return hash;
}

u64 fingerprint__of(const struct analysis *analysis, const struct report *report)
{
	const struct process *process = &analysis->snapshot.process;
	enum cause_id cause = analysis->diagnosis.symptom.id;
	u64 hash = analysis->signature.is_unsure ? 0 : hash_place(analysis, report);

	if (!hash)
		return 0;
	hash = hash_string(hash, cause__signature_kind(cause));
	hash = hash_string(hash, process->exe ? path__base(process->exe) : process->comm);
	if (analysis->exception.kind == EXCEPTION_UNCAUGHT && analysis->exception.type)
		hash = hash_string(hash, analysis->exception.type);
	if (analysis->facts.abort_message && !analysis->message_is_from_stderr)
		hash = hash_message(hash, analysis->facts.abort_message);
	return hash;
}
