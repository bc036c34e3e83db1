// SPDX-License-Identifier: GPL-2.0-only
/* Crashes in which no instruction trapped. */
#include <signal.h>
#include "analysis/rules.h"
#include "model/signals.h"

#define MAX_MESSAGE 1020

static bool is_from_own_process(const struct facts *f)
{
	return f->signal->code <= 0 && (u32)f->signal->info[0] == f->crash->victim.ns_pid;
}

static enum scope find_sender(const struct facts *f)
{
	const struct victim *victim = &f->crash->victim;
	enum scope scope = is_from_own_process(f) ? SCOPE_SIBLING : SCOPE_OUTSIDER;
	const struct sender *sender = &f->crash->senders[scope];

	if (f->signal->flags & SIGNAL_FROM_SELF)
		return SCOPE_VICTIM;
	if (sender->signo != f->signal->signo || sender->tai > f->signal->tai)
		return NR_SCOPES;
	/* In a flood not every sender is kept, so check the id where it can be compared. */
	if (f->signal->code == SI_USER && victim->pid == victim->ns_pid &&
	    (u32)f->signal->info[0] != sender->pid)
		return NR_SCOPES;
	return scope;
}

/* glibc's message follows the size of its pages. For the caller to free. */
static char *abort_message(const struct facts *f)
{
	vec__for_each(region, &f->space->regions) {
		struct cursor from = cursor__of(region->bytes, region->size);
		u32 size, code;
		char *text;

		if (region->address % PAGE_BYTES || region->size == PAGE_BYTES ||
		    !cursor__read(&from, &size) || !size || size % PAGE_BYTES ||
		    size > 16 * PAGE_BYTES)
			continue;
		text = xstrndup((const char *)from.at, min(from.left, MAX_MESSAGE));
		for (size_t end = strlen(text); end && text[end - 1] == '\n';)
			text[--end] = '\0';
		if (strlen(text) > 3 && utf8__decode(text, &code))
			return text;
		free(text);
	}
	return NULL;
}

static bool has_frame(const struct facts *f, const char *function)
{
	vec__for_each(frame, &f->stack->frames) {
		if (frame__is(frame, function))
			return true;
	}
	return false;
}

bool rule_abort(const struct facts *f, struct cause *cause)
{
	bool halted = f->is_protection_fault && f->insn.kind == INSN_HALT &&
		      frame__is(f->stack->frames.at, "abort");
	bool raised = f->signal->signo == SIGABRT && f->signal->code <= 0 &&
		      (find_sender(f) == SCOPE_VICTIM ||
		       (find_sender(f) == NR_SCOPES && is_from_own_process(f)));
	char *message __free = NULL;

	if (!halted && !raised)
		return false;
	message = abort_message(f);
	if (halted)
		add_evidence(cause, "The init of a pid namespace ignores its own SIGABRT, so "
				    "abort() ended in hlt.");
	else
		add_evidence(cause, "The process sent SIGABRT to itself.");
	if (message)
		return conclude(cause, "Abort: libc said \"%s\".", message);
	if (has_frame(f, "std::terminate") && has_frame(f, "__cxa_throw"))
		return conclude(cause, "Abort: a C++ exception was not caught; the stack shows "
				       "where it was thrown.");
	return conclude(cause, "Abort: the program gave up by itself, and libc has no message; "
			       "look at the caller of abort and at its stderr.");
}

bool rule_sent(const struct facts *f, struct cause *cause)
{
	const struct victim *victim = &f->crash->victim;
	const struct signal *signal = f->signal;
	struct text name = signal_text(signal->signo);
	enum scope scope = find_sender(f);
	const struct sender *sender;

	if (f->is_trap || (signal->code > 0 && scope == NR_SCOPES) ||
	    (scope == NR_SCOPES && signal->code != SI_USER && signal->code != SI_TKILL &&
	     signal->code != SI_QUEUE))
		return false;
	if (scope == NR_SCOPES && signal->signo == SIGXFSZ)
		return false;
	if (scope == NR_SCOPES)
		return conclude(
			cause,
			"Sent: pid %u (uid %u) sent %s; the code that it interrupted is innocent.",
			(u32)signal->info[0], (u32)(signal->info[0] >> 32), name.s);
	if (scope == SCOPE_VICTIM) {
		cause->culprit = (struct culprit){ signal->send_call, victim->pid,  victim->tid,
						   victim->ns_tid,    victim->comm, signal->tai,
						   .scope = scope };
		return conclude(
			cause,
			"Sent: the thread sent %s to itself with %s; no memory access failed.",
			name.s, call__name(signal->send_call));
	}
	sender = &f->crash->senders[scope];
	cause->culprit = (struct culprit){ sender->call, sender->pid, sender->tid,   sender->ns_tid,
					   sender->comm, sender->tai, .scope = scope };
	add_evidence(cause, "It was sent %s before its delivery, by uid %u.",
		     duration_text(signal->tai - sender->tai).s, sender->uid);
	return conclude(
		cause, "Sent: %s %s[%u] sent %s with %s; the code that it interrupted is innocent.",
		scope == SCOPE_SIBLING ? "thread" : "process", sender->comm,
		scope == SCOPE_SIBLING ? sender->tid : sender->pid, name.s,
		call__name(sender->call));
}

bool rule_unwritable_frame(const struct facts *f, struct cause *cause)
{
	const struct signal *signal = f->signal;
	bool alternate = signal->prior.flags & SIGNAL_TO_ALTSTACK;
	u64 top = alternate ? signal->altstack + signal->altstack_size : f->sp - RED_ZONE;
	const struct vma *vma = space__vma_at(f->space, top - 1);
	const struct map_change *unmap = vma ? NULL : last_unmap_of(f, top - 1);
	const char *state = "has no room left";

	if (!signal__follows_failed_frame(signal))
		return false;
	/* The handler may have run and returned, just before a real fault at the same place. */
	if (signal->trapno == TRAP_PROTECTION && vma__allows(vma, MAPPING_WRITE) &&
	    top - vma->map.start > 16 * KiB && !alternate)
		return false;
	if (f->maps_known && !vma__allows(vma, MAPPING_WRITE))
		state = vma ? "is not writable" : "is not mapped";
	if (unmap && f->maps_known) {
		blame(unmap, cause);
		add_evidence(cause, "Thread %s[%u] unmapped that stack %s earlier.",
			     unmap->change.comm, unmap->change.tid,
			     duration_text(signal->tai - unmap->change.tai).s);
	}
	return conclude(cause,
			"Unwritable signal frame: the kernel could not deliver %s, because the %s "
			"at 0x%llx %s; the instruction is innocent.",
			signal_text((int)signal->prior.signo).s,
			alternate ? "alternate signal stack" : "stack",
			alternate ? signal->altstack : f->sp, state);
}
