// SPDX-License-Identifier: GPL-2.0-only
#include "ui/crash-text.h"
#include <sys/wait.h>
#include "model/signals.h"

#define REGISTER_WIDTH 21
#define FEW_BRANCHES   8

static void label(struct page *page, const char *text)
{
	page__tab(page, LABEL_COLUMN);
	page__put(page, STYLE_STRONG, "%s", text);
}

static void put_heading(struct page *page, const struct incident *incident)
{
	const struct victim *victim = &incident->crash.victim;
	const struct signal *signal = incident__signal(incident);
	struct buffer ending __buffer = {};

	page__put(page, STYLE_STRONG, "Crash %llu  %s[%u]", incident->id, victim->process_comm,
		  victim->pid);
	if (victim->tid != victim->pid)
		page__put(page, STYLE_STRONG, " thread %s[%u]", victim->comm, victim->tid);
	page__put(page, STYLE_PLAIN, "  %s  CPU %u",
		  date_text(host__utc(&incident->crash.host, signal->tai)).s,
		  incident__cpu(incident));
	if (incident->outcome == OUTCOME_EXITED)
		buffer__printf(&ending, "exited with %d from its handler for ",
			       WEXITSTATUS(victim->exit_status));
	else
		buffer__puts(&ending, "killed by ");
	buffer__printf(&ending, "%s (%s)", signal_text(signal->signo).s,
		       si_code_text(signal->signo, signal->code).s);
	if (page->column + 2 + ending.size > page__width(page))
		page__newline(page);
	page__put(page, STYLE_PLAIN, "  %s", buffer__string(&ending));
	page__newline(page);
}

static const char *culprit_label(enum call call)
{
	if (call >= CALL_KILL)
		return "Sent from";
	if (call == CALL_DONTFORK)
		return "Marked in";
	return call__unmaps(call) ? "Unmapped in" : "Protected in";
}

static void put_line(struct page *page, const char *name, const char *text)
{
	label(page, name);
	page__tab(page, BODY_COLUMN);
	page__wrap(page, STYLE_PLAIN, text);
}

static void put_sentences(struct page *page, const char *name, const struct sentences *sentences)
{
	vec__for_each(sentence, &sentences->list)
		put_line(page, sentence == sentences->list.at ? name : "", *sentence);
}

static void put_source(struct page *page, const struct incident *incident)
{
	const struct frame *place = incident__place(incident);
	char *text __free = NULL;

	if (!incident->source_line)
		return;
	text = xasprintf("%s:%u:  %s", path__base(place->file), place->line, incident->source_line);
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	put_line(page, "Source", text);
}

static void put_later_signals(struct page *page, const struct incident *incident)
{
	for (size_t i = 1; i < incident->nr_signals; i++) {
		const struct signal *signal = &incident->signals[i]->signal;

		label(page, i == 1 ? "Followed by" : "");
		page__tab(page, BODY_COLUMN);
		page__put(page, STYLE_PLAIN, "%s", signal_text(signal->signo).s);
		if (!(signal->flags & SIGNAL_AT_DEATH))
			page__put(page, STYLE_PLAIN, " (%s)",
				  si_code_text(signal->signo, signal->code).s);
		page__put(page, STYLE_PLAIN, ", %s later",
			  duration_text(signal->tai - incident__signal(incident)->tai).s);
		page__newline(page);
	}
}

static void put_branches(struct page *page, const struct incident *incident)
{
	size_t nr = page->verbose ? incident->branches.nr :
				    min(incident->branches.nr, FEW_BRANCHES);

	for (size_t i = 0; i < nr; i++) {
		char *from __free = frame__label(&incident->branches.at[i].from);
		char *to __free = frame__label(&incident->branches.at[i].to);
		char *text __free = xasprintf("%s -> %s", from, to);

		label(page, i ? "" : "Last branches");
		page__tab(page, BODY_COLUMN);
		page__put_cut(page, STYLE_PLAIN, text, 0);
		page__newline(page);
	}
}

static void put_registers(struct page *page, const struct regs *regs)
{
	size_t per_line = max(
		(page__width(page) + 1 - min(page__width(page), BODY_COLUMN)) / REGISTER_WIDTH, 1);

	label(page, "Registers");
	for (size_t nr = 0; nr < NR_GENERAL_REGS + 2; nr++) {
		enum reg reg = nr < NR_GENERAL_REGS  ? general_reg((int)nr) :
			       nr == NR_GENERAL_REGS ? RIP :
						       RFLAGS;

		if (nr && nr % per_line == 0)
			page__newline(page);
		page__tab(page, BODY_COLUMN + nr % per_line * REGISTER_WIDTH);
		page__put(page, STYLE_FAINT, "%-3s", reg__name(reg));
		page__put(page, STYLE_PLAIN, " %0*llx", reg == RFLAGS ? 8 : 16, regs->r[reg]);
	}
	page__newline(page);
}

static void put_process(struct page *page, const struct incident *incident)
{
	const struct crash *crash = &incident->crash;
	struct buffer text __buffer = {};

	buffer__printf(&text, "%s, uid %u", crash->exe ?: "unknown", crash->victim.uid);
	if (crash->victim.ns_pid != crash->victim.pid)
		buffer__printf(&text, ", pid %u in its namespace", crash->victim.ns_pid);
	if (crash->cgroup && strcmp(crash->cgroup, "/") != 0)
		buffer__printf(&text, ", cgroup %s", crash->cgroup);
	buffer__printf(&text, ", on %s (Linux %s)", crash->host.name, crash->host.kernel);
	put_line(page, "Program", buffer__string(&text));
	put_line(page, "Signature",
		 textf("%016llx (%s)", incident->signature, cause_kind__name(incident->cause.kind))
			 .s);
}

static void put_mappings(struct page *page, const struct space *space)
{
	vec__for_each(vma, &space->vmas) {
		label(page, vma == space->vmas.at ? "Mappings" : "");
		page__tab(page, BODY_COLUMN);
		page__put(page, STYLE_PLAIN, "%012llx-%012llx %s %08llx %s%s", vma->map.start,
			  vma->map.end, prot_text(vma->map.flags).s, vma->map.offset,
			  vma__name(vma), vma->map.flags & MAPPING_DELETED ? " (deleted)" : "");
		page__newline(page);
	}
}

void incident__to_text(struct page *page, const struct incident *incident,
		       const struct formats *formats, bool all_faults)
{
	const struct cause *cause = &incident->cause;
	const struct facts *f = &incident->facts;

	put_heading(page, incident);
	page__newline(page);
	page__tab(page, LABEL_COLUMN);
	page__wrap(page, STYLE_ALARM, cause->summary);
	page__newline(page);
	label(page, "Crashed in");
	stack__to_text(page, &incident->stack,
		       f->is_trap && f->insn.valid && f->signal->trapno != TRAP_BREAKPOINT ?
			       f->insn.text :
			       NULL);
	put_source(page, incident);
	if (cause->culprit.call) {
		label(page, culprit_label(cause->culprit.call));
		stack__to_text(page, &cause->culprit.stack, NULL);
	}
	put_later_signals(page, incident);
	page__newline(page);
	put_sentences(page, "Evidence", &cause->evidence);
	timeline__to_text(page, incident, formats, all_faults);
	put_branches(page, incident);
	put_registers(page, &f->signal->regs);
	put_process(page, incident);
	if (page->verbose)
		put_mappings(page, f->space);
	put_sentences(page, "Gaps", &incident->gaps);
	page__newline(page);
}
