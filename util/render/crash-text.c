// SPDX-License-Identifier: GPL-2.0-only
#include "render/crash-text.h"
#include <sys/wait.h>
#include "analysis/identity/fingerprint.h"
#include "model/signals.h"
#include "render/process-text.h"
#include "render/stack-text.h"
#include "model/terms.h"
#include "render/threads-text.h"
#include "render/timeline-text.h"

#define REGISTER_WIDTH 21
#define FEW_BRANCHES   8

static void describe_ending(struct buffer *to, const struct analysis *analysis)
{
	const struct delivery *signal = analysis__signal(analysis);
	int status = WEXITSTATUS(analysis->snapshot.process.wait_status);
	u32 flags = analysis__thread(analysis)->flags;

	if (analysis__outcome(analysis) == OUTCOME_KILLED)
		buffer__puts(to, flags & THREAD_DIED_ALONE ? "the thread alone killed by " :
							     "killed by ");
	else if (signal->flags & SIGNAL_BEGAN_PANIC)
		buffer__printf(to, "exited with %d in a panic after ", status);
	else if (flags & THREAD_EXECED)
		buffer__puts(to, "ran another program from its handler for ");
	else if (flags & THREAD_ENDED_BY_OTHER)
		buffer__printf(to, "exited with %d while in its handler for ", status);
	else
		buffer__printf(to, "exited with %d from its handler for ", status);
	buffer__puts(to, signal_text(signal->signo).s);
	if (!(signal->flags & SIGNAL_AT_DEATH))
		buffer__printf(to, " (%s)", si_code_text(signal->signo, signal->code).s);
}

static void put_heading(struct page *page, const struct account *account)
{
	const struct analysis *analysis = account->analysis;
	const struct process *process = &analysis->snapshot.process;
	const struct thread *thread = analysis__thread(analysis);
	struct buffer ending __buffer = {};

	page__put(page, STYLE_STRONG, "Crash %llu  %s[%u]", account->id, process->comm,
		  process->pid);
	if (thread->tid != process->pid)
		page__put(page, STYLE_STRONG, " thread %s[%u]", thread->comm, thread->tid);
	page__put(page, STYLE_PLAIN, "  %s  CPU %u",
		  date_text(host__utc(&analysis->snapshot.host, analysis__signal(analysis)->tai)).s,
		  analysis__cpu(analysis));
	describe_ending(&ending, analysis);
	if (page->column + 2 + ending.size > page__width(page))
		page__newline(page);
	page__put(page, STYLE_PLAIN, "  %s", buffer__string(&ending));
	page__newline(page);
}

static const char *culprit_label(enum call call)
{
	if (call__sends_signal(call))
		return "Sent from";
	if (call == CALL_FREE)
		return "Freed in";
	if (call == CALL_DONTFORK)
		return "Marked in";
	return call__unmaps(call) ? "Unmapped in" : "Protected in";
}

static void put_line(struct page *page, const char *name, const char *text)
{
	page__label(page, name);
	page__tab(page, BODY_COLUMN);
	page__wrap(page, STYLE_PLAIN, text);
}

static void put_sentences(struct page *page, const char *name, const struct strings *sentences)
{
	vec__for_each(sentence, &sentences->list)
		put_line(page, sentence == sentences->list.at ? name : "", *sentence);
}

static void put_source(struct page *page, const struct details *details)
{
	const struct frame *place = details__place(details);
	char *text __free = NULL;

	if (!details->source_line)
		return;
	text = xasprintf("%s:%u:  %s", path__base(place->file), place->line, details->source_line);
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	put_line(page, "Source", text);
}

static void put_later_signals(struct page *page, const struct analysis *analysis)
{
	for (size_t i = 1; i < analysis->ending.lead.nr_signals; i++) {
		const struct delivery *signal = analysis->ending.lead.signals[i];

		page__label(page, i == 1 ? "Followed by" : "");
		page__tab(page, BODY_COLUMN);
		page__put(page, STYLE_PLAIN, "%s", signal_text(signal->signo).s);
		if (!(signal->flags & SIGNAL_AT_DEATH))
			page__put(page, STYLE_PLAIN, " (%s)",
				  si_code_text(signal->signo, signal->code).s);
		page__put(page, STYLE_PLAIN, ", %s later",
			  duration_text(signal->tai - analysis__signal(analysis)->tai).s);
		page__newline(page);
	}
}

static void put_related(struct page *page, const struct related_signal *related)
{
	const struct delivery *signal = related->signal;
	struct text name = signal_text(signal->signo),
		    code = si_code_text(signal->signo, signal->code);
	char *text __free = NULL;

	if (related->role == RELATED_ROUTINE)
		text = xasprintf("%s (%s), which the process had survived at this place before:",
				 name.s, code.s);
	else if (related->role == RELATED_IN_HANDLER)
		text = xasprintf("the handler itself failed, with %s (%s):", name.s, code.s);
	else
		text = xasprintf("thread %s[%u] crashed too, with %s (%s):", related->thread->comm,
				 related->thread->tid, name.s, code.s);
	put_line(page, related->role == RELATED_ROUTINE ? "Handling" : "Then", text);
	stack__to_text(page, &related->stack, NULL);
}

static void put_branches(struct page *page, const struct details *details)
{
	size_t nr = page->verbose ? details->branches.nr : min(details->branches.nr, FEW_BRANCHES);

	for (size_t i = 0; i < nr; i++) {
		char *from __free = frame__label(&details->branches.at[i].from);
		char *to __free = frame__label(&details->branches.at[i].to);
		char *text __free = xasprintf("%s -> %s", from, to);

		page__label(page, i ? "" : "Last branches");
		page__tab(page, BODY_COLUMN);
		page__put_cut(page, STYLE_PLAIN, text, 0);
		page__newline(page);
	}
}

static void put_registers(struct page *page, const struct arch *arch, const struct registers *regs)
{
	size_t per_line = max(
		(page__width(page) + 1 - min(page__width(page), BODY_COLUMN)) / REGISTER_WIDTH, 1);

	page__label(page, "Registers");
	for (size_t nr = 0; nr < arch->shown.nr; nr++) {
		const char *name = arch->register_names[arch->shown.at[nr]];

		if (nr && nr % per_line == 0)
			page__newline(page);
		page__tab(page, BODY_COLUMN + nr % per_line * REGISTER_WIDTH);
		page__put(page, STYLE_FAINT, "%-3s", name);
		/* A long name is that of the flags, which need fewer digits. */
		if (registers__has(regs, arch->shown.at[nr]))
			page__put(page, STYLE_PLAIN, " %0*llx", strlen(name) > 3 ? 8 : 16,
				  regs->value[arch->shown.at[nr]]);
		else
			page__put(page, STYLE_FAINT, " withheld");
	}
	page__newline(page);
}

static void put_process(struct page *page, const struct account *account)
{
	const struct snapshot *snapshot = &account->analysis->snapshot;
	const struct package *package = view__package(&account->analysis->facts.view);
	struct buffer text __buffer = {};

	buffer__printf(&text, "%s, uid %u", snapshot->process.exe ?: "unknown",
		       snapshot->process.uid);
	if (snapshot->process.ns_pid != snapshot->process.pid)
		buffer__printf(&text, ", pid %u in its namespace", snapshot->process.ns_pid);
	if (snapshot->process.cgroup && strcmp(snapshot->process.cgroup, "/") != 0)
		buffer__printf(&text, ", cgroup %s", snapshot->process.cgroup);
	buffer__printf(&text, ", on %s (Linux %s)", snapshot->host.name, snapshot->host.kernel);
	put_line(page, "Program", buffer__string(&text));
	if (package->name) {
		char *line __free = xasprintf("%s %s", package->name, package->version ?: "");

		put_line(page, "Package", line);
	}
	put_line(page, "Signature",
		 textf("%s (%s)",
		       account->words.signature ? textf("%016llx", account->words.signature).s :
						  "unknown",
		       cause__kind(account->analysis->diagnosis.cause.id))
			 .s);
	if (account->fingerprint)
		put_line(page, "Fingerprint", textf("%016llx", account->fingerprint).s);
	if (page->verbose)
		put_line(page, "UUID", snapshot__uuid(snapshot).s);
}

static void put_mappings(struct page *page, const struct space *space)
{
	vec__for_each(vma, &space->vmas) {
		page__label(page, vma == space->vmas.at ? "Mappings" : "");
		page__tab(page, BODY_COLUMN);
		page__put(page, STYLE_PLAIN, "%012llx-%012llx %s %08llx %s%s", vma->start, vma->end,
			  prot_text(vma->flags).s, vma->offset, vma__name(vma),
			  vma->flags & MAPPING_DELETED ? " (deleted)" : "");
		page__newline(page);
	}
}

void account__to_text(struct page *page, const struct account *account, bool all_faults)
{
	const struct analysis *analysis = account->analysis;
	const struct culprit *culprit = &analysis->diagnosis.cause.culprit;
	const struct details *details = &account->details;
	const struct facts *f = &analysis->facts;
	bool is_at_fault = f->is_trap && f->insn.valid && f->signal->trap.kind != TRAP_BREAKPOINT;
	struct stack merged = {};

	put_heading(page, account);
	page__newline(page);
	page__tab(page, LABEL_COLUMN);
	page__wrap(page, STYLE_ALARM, account->words.summary);
	page__newline(page);

	page__label(page, "Crashed in");
	script__merge(analysis__script(analysis), &details->stack, page->verbose, &merged);
	stack__to_text(page, &merged, is_at_fault ? f->insn.text : NULL);
	vec__exit(&merged.frames);
	put_source(page, details);
	if (culprit->call) {
		page__label(page, culprit_label(culprit->call));
		stack__to_text(page, &details->culprit_stack, NULL);
	}
	put_later_signals(page, analysis);
	vec__for_each(related, &details->related)
		put_related(page, related);
	threads__to_text(page, details);
	command__to_text(page, &analysis->snapshot);
	last_words__to_text(page, &analysis->snapshot.last_words);
	page__newline(page);

	put_sentences(page, "Evidence", &account->words.evidence);
	timeline__to_text(page, account, all_faults);
	put_branches(page, details);
	put_registers(page, f->arch, &f->signal->regs);
	put_process(page, account);
	if (page->verbose)
		put_mappings(page, f->space);
	put_sentences(page, "Gaps", &account->gaps);
	page__newline(page);
}
