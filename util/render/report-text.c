// SPDX-License-Identifier: GPL-2.0-only
#include "model/signals.h"
#include "render/chase-text.h"
#include "render/report-text.h"
#include "render/stack-text.h"
#include "runtimes/frames.h"

#define REGISTER_WIDTH 21
#define FEW_BRANCHES   8

void report__put_heading(struct page *page, const struct report *report)
{
	bool killed = !strcmp(report->outcome ?: "", "killed");
	struct text plain = textf(killed ? "killed by %s" : "exited from its handler for %s",
				  signal_text(report->signo).s);
	const char *ending = report->ending ?: plain.s;

	page__put(page, STYLE_STRONG, "%s %llu  %s[%u]",
		  report__is_running(report) ? "Snapshot" : "Crash", report->id,
		  report->process.comm ?: "?", report->process.pid);
	if (report->thread.tid != report->process.pid && report->thread.comm)
		page__put(page, STYLE_STRONG, " thread %s[%u]", report->thread.comm,
			  report->thread.tid);
	else if (report->thread.tid != report->process.pid)
		page__put(page, STYLE_STRONG, " thread %u", report->thread.tid);
	if (report->utc)
		page__put(page, STYLE_PLAIN, "  %s", date_text(report->utc).s);
	if (report->cpu.known)
		page__put(page, STYLE_PLAIN, "  CPU %llu", report->cpu.value);
	if (!page->markup && page->column + 2 + strlen(ending) > page__width(page))
		page__newline(page);
	page__put(page, STYLE_PLAIN, "  %s", ending);
	page__newline(page);
}

static void put_sentences(struct page *page, const char *label, const struct texts *sentences)
{
	vec__for_each(sentence, &sentences->list)
		page__put_part(page, sentence == sentences->list.at ? label : "", "%s", *sentence);
}

static void put_source(struct page *page, const struct report *report, const struct frame *place)
{
	char *line __free = xstrdup(report->source_line ?: "");

	tabs_to_spaces(line);
	if (report->source_line && place && place->file && !report__is_quoted(page, report))
		page__put_part(page, "Source", "%s:%u:  %s", path__base(place->file), place->line,
			       line);
}

/* "SIGSEGV (SEGV_MAPERR)" */
static struct text coded_text(const struct report_signal *signal)
{
	if (!signal->code.known)
		return signal_text(signal->signo);
	return textf("%s (%s)", signal_text(signal->signo).s,
		     si_code_text(signal->signo, (int)signal->code.value).s);
}

static void put_later_signals(struct page *page, const struct report *report)
{
	for (size_t i = 1; i < report->signals.nr; i++) {
		const struct report_signal *signal = &report->signals.at[i];

		page__put_part(
			page, i == 1 ? "Followed by" : "", "%s%s", coded_text(signal).s,
			report->cpu.known ?
				textf(", %s later", duration_text(signal->tai - report->tai).s).s :
				"");
	}
}

static void put_related(struct page *page, const struct report *report,
			const struct report_signal *related, const struct frame *headline)
{
	const struct report_thread *thread = report__find_thread(report, related->ns_tid);
	const char *role = related->role ?: "";

	if (!strcmp(role, "routine"))
		page__put_part(page, "Handling",
			       "%s, which the process had survived at this place before:",
			       coded_text(related).s);
	else if (!strcmp(role, "in_handler") || !thread)
		page__put_part(page, "Then",
			       "the handler itself failed, with %s:", coded_text(related).s);
	else
		page__put_part(page, "Then",
			       "thread %s[%u] crashed too, with %s:", thread->comm ?: "",
			       thread->tid, coded_text(related).s);
	stack__to_text(page, &related->stack, (struct stack_notes){ .headline = headline });
}

/* No instruction was at fault in these, so the registers say nothing. */
static bool is_without_signal(const struct report *report)
{
	return !report->signo || !strcmp(report->cause.kind, "hang");
}

void report__put_stacks(struct page *page, const struct report *report)
{
	const struct frame *headline = stack__headline(&report->stack, NULL);
	const struct report_culprit *culprit = &report->cause.culprit;

	report__put_guilty(page, report);
	page__label(page, is_without_signal(report) ? "Stack" : "Crashed in");
	stack__to_text(page, &report->stack,
		       (struct stack_notes){
			       &report->script,
			       report->instruction.is_at_fault ? report->instruction.text : NULL,
			       headline });
	put_source(page, report, headline);
	if (culprit->stack.frames.nr) {
		page__label(page, culprit->label ?: "Culprit");
		stack__to_text(page, &culprit->stack, (struct stack_notes){});
	}
	put_later_signals(page, report);
	vec__for_each(related, &report->related)
		put_related(page, report, related, headline);
}

static void put_branches(struct page *page, const struct report *report)
{
	size_t nr = page->verbose ? report->branches.nr : min(report->branches.nr, FEW_BRANCHES);

	for (size_t i = 0; i < nr; i++) {
		char *from __free = frame__label(&report->branches.at[i].from);
		char *to __free = frame__label(&report->branches.at[i].to);
		char *text __free = xasprintf("%s -> %s", from, to);

		page__label(page, i ? "" : "Last branches");
		page__tab(page, BODY_COLUMN);
		page__put_cut(page, STYLE_PLAIN, text, 0);
		page__newline(page);
	}
}

static void put_registers(struct page *page, const struct report *report)
{
	size_t per_line = max(
		(page__width(page) + 1 - min(page__width(page), BODY_COLUMN)) / REGISTER_WIDTH, 1);
	size_t nr = min(report->registers.nr, report->nr_own_registers);

	for (size_t i = 0; i < nr; i++) {
		const struct report_register *reg = &report->registers.at[i];

		if (!i)
			page__label(page, "Registers");
		page__tab(page, BODY_COLUMN + i % per_line * REGISTER_WIDTH);
		page__put(page, STYLE_FAINT, "%-3s", reg->name);
		/* A long name is that of the flags, which need fewer digits. */
		if (reg->value.known)
			page__put(page, STYLE_PLAIN, " %0*llx", strlen(reg->name) > 3 ? 8 : 16,
				  reg->value.value);
		else
			page__put(page, STYLE_FAINT,
				  report__has_gap(report, "registers_lost") ? " lost" :
									      " withheld");
		if (i + 1 == nr || (i + 1) % per_line == 0)
			page__newline(page);
	}
}

static void put_program(struct page *page, const struct report *report)
{
	const struct report_process *process = &report->process;
	struct buffer text __buffer = {};

	buffer__printf(&text, "%s, uid %u", process->exe ?: "unknown", process->uid);
	if (process->ns_pid != process->pid)
		buffer__printf(&text, ", pid %u in its namespace", process->ns_pid);
	if (process->cgroup && strcmp(process->cgroup, "/") != 0)
		buffer__printf(&text, ", cgroup %s", process->cgroup);
	if (report->host)
		buffer__printf(&text, ", on %s", report->host);
	if (report->kernel)
		buffer__printf(&text, " (Linux %s)", report->kernel);
	page__put_part(page, "Program", "%s", buffer__string(&text));
	if (process->package.name)
		page__put_part(page, "Package", "%s %s", process->package.name,
			       process->package.version ?: "");
}

static void put_identity(struct page *page, const struct report *report)
{
	page__put_part(page, "Signature", "%s (%s)",
		       report->signature ? textf("%016llx", report->signature).s : "unknown",
		       report->cause.kind);
	if (report->fingerprint)
		page__put_part(page, "Fingerprint", "%016llx", report->fingerprint);
	if (page->verbose && report->uuid)
		page__put_part(page, "UUID", "%s", report->uuid);
}

static void put_mappings(struct page *page, const struct texts *mappings)
{
	vec__for_each(line, &mappings->list) {
		page__label(page, line == mappings->list.at ? "Mappings" : "");
		page__tab(page, BODY_COLUMN);
		page__put(page, STYLE_PLAIN, "%s", *line);
		page__newline(page);
	}
}

/* With -v, the sender of a scrubbed bundle sees every name in it. No sentence has these. */
static void put_what_is_left(struct page *page, const struct report *report)
{
	struct buffer gaps __buffer = {};

	if (page->verbose && report->cause.target)
		page__put_part(page, "Target", "%s", report->cause.target);
	vec__for_each(code, &report->gap_codes.list)
		buffer__printf(&gaps, "%s%s", gaps.size ? ", " : "", *code);
	if (gaps.size)
		page__put_part(page, "Gaps", "%s", buffer__string(&gaps));
	page__put_part(page, "Scrubbed",
		       "Memory, addresses, values, arguments and messages are left out.");
}

void report__put_process(struct page *page, const struct report *report)
{
	report__put_threads(page, report);
	report__put_goroutines(page, report);
	report__put_command(page, report);
	report__put_last_words(page, report);
	if (report->crash_log)
		page__put_part(page, "Crash log", "%s", report->crash_log);
}

void report__put_details(struct page *page, const struct report *report, bool all_faults)
{
	put_sentences(page, "Evidence", &report->cause.evidence);
	if (report->has_history)
		report__put_timeline(page, report, all_faults);
	put_branches(page, report);
	if (page->verbose || !is_without_signal(report))
		put_registers(page, report);
	put_program(page, report);
	put_identity(page, report);
	if (page->verbose)
		put_mappings(page, &report->mappings);
	put_sentences(page, "Gaps", &report->gaps);
	if (report->is_scrubbed)
		put_what_is_left(page, report);
	report__put_next(page, report);
}

void report__to_text(struct page *page, const struct report *report, bool all_faults)
{
	report__put_heading(page, report);
	page__newline(page);
	page__tab(page, LABEL_COLUMN);
	page__wrap(page, STYLE_ALARM, report->cause.summary ?: "?");
	page__newline(page);
	report__put_stacks(page, report);
	report__put_process(page, report);
	page__newline(page);
	report__put_details(page, report, all_faults);
	page__newline(page);
}
