// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/identity/signature.h"

#include <ctype.h>

#include "analysis/identity/call-site.h"
#include "analysis/identity/frame-hash.h"
#include "analysis/identity/giving-up.h"
#include "base/text.h"
#include "runtimes/frames.h"

/* How many frames lie above the program's in an abort, and in one for an exception. */
#define ABORT_FRAMES	 3
#define TERMINATE_FRAMES 7

/* What stands for an abort in its signature. They read like sentences, but may never change. */
#define ABORT_WITH_MESSAGE "Abort: libc said \"%s\"."
#define ABORT_BY_EXCEPTION \
	"Abort: a C++ exception was not caught; the stack shows where it was thrown."
#define ABORT_OTHERWISE                                                                      \
	"Abort: the program gave up by itself, and libc has no message; look at the caller " \
	"of abort and at its stderr."

static bool has_own_frame(const struct stack *stack, const char *function)
{
	vec__for_each(frame, &stack->frames) {
		if (frame->own_name && frame__is(frame, function))
			return true;
	}
	return false;
}

static u64 hash_without_numbers(u64 hash, const char *text)
{
	for (; *text; text++)
		hash = isxdigit((u8)*text) ? hash : hash_mix(hash, (signed char)*text);
	return hash;
}

/* libc's message, less the numbers in it and the program's name before an assertion's. */
static u64 hash_abort_message(u64 hash, const struct facts *f)
{
	bool is_thrown = has_own_frame(f->stack, "std::terminate") &&
			 has_own_frame(f->stack, "__cxa_throw");
	char *text __free = f->abort_message ?
				    xasprintf(ABORT_WITH_MESSAGE, f->abort_message) :
				    xstrdup(is_thrown ? ABORT_BY_EXCEPTION : ABORT_OTHERWISE);

	return hash_without_numbers(hash, strstr(text, "Assertion") ?: text);
}

/* Linked statically and stripped, libc's frames cannot be told from the program's. */
static bool hides_its_libc(const struct stack *stack)
{
	return !frame__is_runtime(stack->frames.at) && !stack->frames.at->own_name;
}

/* The frames that stand for the thread in a signature. */
struct telling_part {
	struct stack stack;
	struct reach reach;
	size_t nr_hidden; /* of its first frames, which may be the runtime's */
};

/*
 * Many checks may fail through one die(), so its caller counts to the instruction too. @hidden
 * frames may be the runtime's. Helpers with no names can only be told by their code.
 */
static struct telling_part part_that_gave_up(const struct stack *stack, const struct view *view,
					     size_t hidden)
{
	struct stack steady = stack__steady_part(stack);
	struct telling_part part = { stack__from_last_helper(&steady),
				     { SIGNATURE_FRAMES + hidden, 2 },
				     hidden };
	struct stack with_guesses = stack__from_last_helper(stack);
	size_t nr_doomed = stack__count_doomed(&with_guesses, view, hidden ? ABORT_FRAMES : 0);

	if (nr_doomed >= part.reach.wanted)
		return (struct telling_part){ with_guesses, { nr_doomed + 2, nr_doomed + 1 } };
	return part;
}

static const char *thrown_type(const struct facts *f)
{
	const struct exception *exception = f->exception;
	bool is_cxx = exception->kind == EXCEPTION_UNCAUGHT || exception->kind == EXCEPTION_CURRENT;

	return is_cxx && !f->abort_message ? exception->type : NULL;
}

/* Go's own packages panic on behalf of their callers. */
static struct stack from_own_frame(const struct stack *stack)
{
	const struct frame *own = stack__own_frame(stack);
	struct stack rest = *stack;

	rest.frames.nr -= own ? own - stack->frames.at : 0;
	rest.frames.at += stack->frames.nr - rest.frames.nr;
	return rest;
}

static struct telling_part telling_part(const struct facts *f, enum cause_id cause)
{
	size_t hidden = 0;

	if (cause == CAUSE_abort && !f->abort_message && hides_its_libc(f->stack))
		hidden = thrown_type(f) ? TERMINATE_FRAMES : ABORT_FRAMES;
	if (cause == CAUSE_abort || cause == CAUSE_trap)
		return part_that_gave_up(f->stack, &f->view, hidden);
	if (cause == CAUSE_panic)
		return (struct telling_part){ from_own_frame(f->stack), { SIGNATURE_FRAMES, 1 } };
	return (struct telling_part){ stack__steady_part(f->stack), { SIGNATURE_FRAMES, 1 } };
}

/* Where a loop was when it was stopped is chance, but for its function. */
static u64 hash_loop(u64 hash, const struct stack *stack, const struct script *script)
{
	const struct script_frame *scripted = script__own_frame(script);

	if (scripted)
		return hash_mix(hash, hash_script_function(scripted));
	return frame__is_runtime(stack__place(stack)) ? hash : hash_stack(hash, stack, 0);
}

static u64 hash_panic(u64 hash, const struct facts *f, const struct telling_part *part)
{
	u64 cycle = stack__has(f->stack, "runtime.newstack") ? hash_cycle(f->stack) : 0;

	if (!stack__own_frame(f->stack))
		hash = hash_without_numbers(hash, f->exception->message ?: "");
	return cycle ? hash_mix(hash, cycle) : hash_frames(hash, &part->stack, part->reach);
}

static u64 hash_abort(u64 hash, const struct facts *f)
{
	hash = hash_abort_message(hash, f);
	if (thrown_type(f) && !stack__tells_thrown_type(f->stack, &f->view))
		hash = hash_string(hash, thrown_type(f));
	return hash;
}

/* One watchdog ends many different hangs. */
static u64 hash_deadlock(u64 hash, const struct waits *waits)
{
	u64 sum = 0;

	vec__for_each(member, &waits->deadlock)
		sum += hash_stack(0, &member->stack, 1);
	return waits->deadlock.nr ? hash_mix(hash, sum) : hash;
}

/* Two programs' main() are not one function, but a library's bug is the same in any program. */
static bool is_of_program(const struct facts *f, const struct finding *cause)
{
	const struct frame *place = stack__place(f->stack);

	return cause->id == CAUSE_sent || cause->id == CAUSE_out_of_memory ||
	       frame__is_runtime(place) ||
	       (place->module && (place->module->info.flags & MODULE_EXE));
}

static const char *program_of(const struct snapshot *snapshot)
{
	return snapshot->process.exe ? path__base(snapshot->process.exe) : snapshot->process.comm;
}

static u64 hash_all(const struct facts *f, const struct finding *cause,
		    const struct telling_part *part, const struct stack *culprit_stack,
		    const struct script *script)
{
	u64 hash = hash_string(0, cause__signature_kind(cause->id)), cycle;
	struct stack sender = interpreter__steady_callees(script->interpreter, culprit_stack);

	if (is_of_program(f, cause))
		hash = hash_string(hash, program_of(f->snapshot));
	if (cause->id == CAUSE_sent || cause->id == CAUSE_abort)
		hash = hash_deadlock(hash, f->waits);
	switch (cause->id) {
	case CAUSE_hang:
		return f->waits->deadlock.nr ? hash_deadlock(hash, f->waits) :
					       hash_loop(hash, f->stack, script);
	case CAUSE_limit:
		if (f->signal->signo == SIGXFSZ)
			return hash_stack(hash_script(hash, script), f->stack, 1);
		return hash_loop(hash_mix(hash, SIGXCPU), f->stack, script);
	case CAUSE_panic:
		return hash_panic(hash, f, part);
	case CAUSE_out_of_memory:
		return hash;
	case CAUSE_sent:
		hash = cause->culprit.tid == f->thread->tid ? hash_script(hash, script) : hash;
		return hash_stack(hash_mix(hash, f->signal->signo), &sender, 1);
	case CAUSE_stack_overflow:
		hash = hash_script_cycle(hash, script);
		cycle = hash_cycle(f->stack);
		return cycle ? hash_mix(hash, cycle) : hash_stack(hash, f->stack, 0);
	case CAUSE_abort:
		return hash_frames(hash_abort(hash_script(hash, script), f), &part->stack,
				   part->reach);
	default:
		return hash_frames(hash_script(hash, script), &part->stack, part->reach);
	}
}

/* As telling_part(), from the stack alone: a crash may have no more in common with others. */
static struct telling_part plain_part(const struct view *view, const struct delivery *signal,
				      const struct stack *stack, const struct script *script)
{
	struct telling_part part = { stack__steady_part(stack), { SIGNATURE_FRAMES, 1 } };

	if (delivery__may_give_up(signal))
		part = part_that_gave_up(stack, view, hides_its_libc(stack) ? TERMINATE_FRAMES : 0);
	part.stack = interpreter__steady_callees(script->interpreter, &part.stack);
	return part;
}

static void list_prefixes(struct signature *signature, const struct facts *f,
			  const struct script *script)
{
	struct telling_part part = plain_part(&f->view, f->signal, f->stack, script);
	u64 hash = hash_script(hash_string(f->signal->signo, program_of(f->snapshot)), script);
	size_t nr = 0;

	vec__for_each(sender, &f->snapshot->senders) {
		if (sender->pid != f->snapshot->process.pid)
			hash = hash_string(hash, sender->comm);
	}
	signature->prefixes[0] = hash_mix(hash_mix(hash, f->snapshot->host.stack_size),
					  hash_frame(f->stack->frames.at, true));
	vec__for_each(frame, &part.stack.frames) {
		if (frame__is_runtime(frame) || nr == min(part.reach.wanted, MAX_PREFIXES - 1UL))
			continue;
		hash = hash_mix(hash, hash_frame(frame, nr < part.reach.exact));
		signature->prefixes[++nr] = hash;
	}
	signature->nr_prefixes = nr + 1;
	signature->first_telling = min(part.reach.exact + part.nr_hidden, nr);
}

static bool is_cut_short(const struct telling_part *part, const struct stack *whole)
{
	size_t nr = 0;

	vec__for_each(frame, &part->stack.frames)
		nr += !frame__is_runtime(frame);
	return whole->end != STACK_OUTERMOST && nr < part->reach.wanted;
}

/* The evidence is the thread's stack, libc's message, the mappings and who sent a signal. */
static bool needs_lost_evidence(const struct facts *f, const struct finding *cause,
				const struct telling_part *part)
{
	const struct signal_sender *sender = cause->culprit.sender;

	if (cause->id == CAUSE_unknown)
		return true;
	if (cause->id == CAUSE_sent && !(f->signal->flags & SIGNAL_FROM_SELF))
		return !sender || !sender->space.memory.regions.nr;
	if (cause->id == CAUSE_abort && !f->abort_message && f->aborter != ABORTER_PROGRAM)
		return true;
	return cause->id != CAUSE_out_of_memory && is_cut_short(part, f->stack);
}

/* The context is the other threads, the exception and an interpreter's frames. */
static bool needs_lost_context(const struct facts *f, const struct finding *cause,
			       const struct scripts *scripts)
{
	const struct script *script = scripts__for_signature(scripts, f->thread);

	if (scripts->interpreter && !scripts->interpreter->writer &&
	    (!script->frames.nr || (script->is_cut && script->frames.nr < SIGNATURE_FRAMES)))
		return true;
	if (f->exception->kind == EXCEPTION_UNCAUGHT && !f->exception->type)
		return !stack__tells_thrown_type(f->stack, &f->view);
	return cause->id == CAUSE_sent && f->snapshot->process.nr_threads > 1 &&
	       !f->waits->deadlock.nr;
}

/* What a binary's own table says of a frame is then unknown, and so are the frames beyond it. */
static bool lacks_binary(const struct facts *f, const struct stack *stack, size_t nr_wanted)
{
	struct placed_image placed;

	vec__for_each(frame, &stack->frames) {
		if (!nr_wanted)
			break;
		if (frame->module && !(frame->module->info.flags & MODULE_VDSO) &&
		    !symbols__place(f->view.symbols, frame->module, &placed))
			return true;
		nr_wanted -= !frame__is_runtime(frame);
	}
	return false;
}

static bool needs_missing_binary(const struct facts *f, const struct finding *cause,
				 const struct telling_part *part, const struct stack *culprit_stack)
{
	vec__for_each(member, &f->waits->deadlock) {
		if (lacks_binary(f, &member->stack, SIGNATURE_FRAMES))
			return true;
	}
	if (cause->id == CAUSE_sent)
		return lacks_binary(f, culprit_stack, SIGNATURE_FRAMES);
	return cause->id != CAUSE_out_of_memory && lacks_binary(f, f->stack, part->reach.wanted);
}

/* These share no stack with others of their kind, so the recorder notes their signature. */
static void list_lone_prefix(struct signature *signature, const struct facts *f)
{
	bool is_abridged = f->snapshot->process.flags & PROCESS_ABRIDGED;
	bool has_place = f->exception->kind == EXCEPTION_GO || !f->exception->kind ||
			 stack__own_frame(f->stack);

	signature->is_unsure |= is_abridged || !has_place;
	signature->prefixes[0] = is_abridged ? f->snapshot->process.location : signature->value;
	signature->nr_prefixes = is_abridged || !signature->is_unsure;
}

void signature__init(struct signature *signature, const struct facts *f,
		     const struct finding *cause, const struct stack *culprit_stack,
		     const struct scripts *scripts)
{
	const struct script *script = scripts__for_signature(scripts, f->thread);
	struct telling_part part = telling_part(f, cause->id);

	part.stack = interpreter__steady_callees(script->interpreter, &part.stack);
	*signature = (struct signature){ hash_all(f, cause, &part, culprit_stack, script) };
	signature->is_unsure =
		needs_missing_binary(f, cause, &part, culprit_stack) ||
		(f->snapshot->context.bytes_cut && needs_lost_evidence(f, cause, &part)) ||
		(snapshot__lost_evidence(f->snapshot) && needs_lost_evidence(f, cause, &part)) ||
		(snapshot__lost_context(f->snapshot) && needs_lost_context(f, cause, scripts));
	if (cause->id == CAUSE_panic || cause->id == CAUSE_sanitizer || cause->id == CAUSE_hang)
		list_lone_prefix(signature, f);
	else
		list_prefixes(signature, f, script);
}

u64 site__of(const struct view *view, const struct delivery *signal, const struct stack *stack,
	     const struct script *script)
{
	u64 hash = hash_string(signal->signo, view->snapshot->process.exe),
	    cycle = hash_cycle(stack);
	struct telling_part part = plain_part(view, signal, stack, script);

	if (cycle && signal->trap.kind && magnitude(signal->trap.address - signal->sp) < NULL_REACH)
		return hash_mix(hash_script_cycle(hash, script), cycle);
	return hash_frames(hash_script(hash, script), &part.stack, part.reach);
}
