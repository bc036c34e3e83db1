// SPDX-License-Identifier: GPL-2.0-only
#include <sys/wait.h>

#include "analysis/chase/chase.h"
#include "analysis/identity/fingerprint.h"
#include "analysis/report/build.h"
#include "base/version.h"
#include "model/cgroup.h"
#include "model/signals.h"
#include "model/terms.h"

/* A program that rewrites its title pads it with NULs. */
#define MAX_EMPTY_AT_END 2

static const char *copy_if_any(struct report *report, const char *text)
{
	return *text ? report__keep(report, xstrdup(text)) : NULL;
}

static void add_who(struct report *report, const struct analysis *analysis)
{
	static const char *const sources[NR_SOURCES] = { "recording", "core", "snapshot" };
	const struct snapshot *snapshot = &analysis->snapshot;
	const struct process *process = &snapshot->process;
	const struct thread *thread = analysis__thread(analysis);
	const struct chain *lead = &analysis->ending.lead;

	*report = (struct report){
		REPORT_SCHEMA,
		{ version_rev, version_date },
		.source = (u32)snapshot->host.source < NR_SOURCES ? sources[snapshot->host.source] :
								    NULL,
		.host = *snapshot->host.name ? snapshot->host.name : NULL,
		.kernel = *snapshot->host.kernel ? snapshot->host.kernel : NULL,
		.arch = snapshot->host.arch->name,
		.process = { process->pid, process->ns_pid, process->uid, process->comm,
			     process->exe, process->cgroup },
		.thread = { thread->tid, thread->ns_tid, thread__name(thread) },
		.outcome = outcome__name(lead->outcome),
		.cpu = { analysis__cpu(analysis), analysis__cpu(analysis) != CPU_UNKNOWN },
		.tai = analysis__signal(analysis)->tai,
	};
	for (size_t i = 0; i < lead->nr_signals && !analysis__is_exit(analysis); i++)
		vec__push(&report->signals, report_signal__of(lead->signals[i]));
	if (report->signals.nr) {
		report->signo = report->signals.at->signo;
		report->code = report->signals.at->code;
	}
	report->utc = host__utc(&snapshot->host, report->tai);
}

static void describe_ending(struct buffer *to, const struct analysis *analysis)
{
	const struct delivery *signal = analysis__signal(analysis);
	int status = WEXITSTATUS(analysis->snapshot.process.wait_status);
	u32 flags = analysis__thread(analysis)->flags;

	if (analysis__outcome(analysis) == OUTCOME_RUNNING) {
		buffer__puts(to, "running");
		return;
	}
	if (analysis__is_exit(analysis)) {
		buffer__printf(to, "exited with %d", status);
		return;
	}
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

static void add_arguments(struct report *report, struct cursor arguments)
{
	const char *text = (const char *)arguments.at;
	size_t size = arguments.left, filled = size;

	while (filled && !text[filled - 1])
		filled--;
	if (size - filled > 1 + MAX_EMPTY_AT_END)
		size = filled;
	for (size_t at = 0; at < size; at += strnlen(text + at, size - at) + 1)
		vec__push(&report->process.arguments.list,
			  report__keep(report, xstrndup(text + at, size - at)));
}

static const char *last_words__source(const struct last_words *words)
{
	static const char *const names[] = {
		[STREAM_FILE] = "file",
		[STREAM_TERMINAL] = "terminal",
		[STREAM_PIPE] = "pipe",
		[STREAM_SOCKET] = "journal",
		[STREAM_CONTAINER_LOG] = "container_log",
	};

	return words->text && words->source < ARRAY_SIZE(names) ? names[words->source] : NULL;
}

static const char *last_words__caveat(const struct last_words *words)
{
	if (!words->text)
		return NULL;
	if (words->source == STREAM_SOCKET)
		return words->flags & WORDS_PARTIAL ?
			       "They may be partial: the journal was slow to answer." :
			       NULL;
	if (words->flags & WORDS_SHARED)
		return "They may be another process's: others have written there too.";
	if (words->flags & WORDS_PARTIAL)
		return "They may be partial, or another process's: only the last writes were still "
		       "there.";
	return "They may be another process's, if any other writes there.";
}

static void add_surroundings(struct report *report, const struct analysis *analysis)
{
	const struct snapshot *snapshot = &analysis->snapshot;
	const struct process_context *context = &snapshot->context;
	const struct package *package = view__package(&analysis->facts.view);
	struct report_process *process = &report->process;
	struct cgroup_names names;

	add_arguments(report, context->arguments);
	process->cwd = context->cwd;
	process->parent = (struct report_parent){ context->parent_pid,
						  context->parent_local_pid ?: context->parent_pid,
						  context->parent_pid, context->parent_comm };
	process->uptime = context->uptime;
	process->rss = context->rss;
	process->memory_limit = context->memory_limit;
	cgroup_names__init(&names, process->cgroup);
	process->unit = copy_if_any(report, names.unit);
	process->inner_unit = copy_if_any(report, names.inner_unit);
	process->container_id = copy_if_any(report, names.container_id);
	process->pod_uid = copy_if_any(report, names.pod_uid);
	process->pod = (struct report_pod){ *context->names.pod,
					    copy_if_any(report, context->names.pod),
					    copy_if_any(report, context->names.pod_namespace) };
	process->container_name = copy_if_any(report, context->names.container);
	process->hostname = copy_if_any(report, context->hostname);
	process->package = (struct report_package){ package->name, package->name,
						    package->version };
	report->crash_log = snapshot->last_words.log;
	report->last_words = snapshot->last_words.text;
	if (report->last_words)
		report->last_words_stream = snapshot->last_words.flags & WORDS_FROM_STDOUT ?
						    "stdout" :
						    "stderr";
	report->last_words_source = last_words__source(&snapshot->last_words);
	report->last_words_caveat = last_words__caveat(&snapshot->last_words);
}

static void add_fault(struct report *report, const struct analysis *analysis)
{
	const struct facts *f = &analysis->facts;
	struct named_value details[NR_TRAP_DETAILS] = {};
	struct buffer text = {};

	describe_ending(&text, analysis);
	report->ending = report__keep(report, buffer__take_string(&text));
	report->address = (struct optional){ f->address, f->has_address };
	report->access = access__name(f->access);
	for (size_t i = 0; i < f->code_len; i++)
		buffer__put_hex(&text, f->code[i], 2);
	report->instruction = (struct report_instruction){
		f->code_len ? report__keep(report, buffer__take_string(&text)) : NULL,
		f->insn.valid ? f->insn.text : NULL,
		f->is_trap && f->signal->trap.kind != TRAP_BREAKPOINT,
	};
	register_list__for_each(reg, &f->arch->shown)
		vec__push(&report->registers,
			  (struct report_register){ f->arch->register_names[*reg],
						    { f->signal->regs.value[*reg],
						      registers__has(&f->signal->regs, *reg) } });
	report->nr_own_registers = report->registers.nr;
	f->arch->list_trap_details(f->signal, details);
	for (int i = 0; i < NR_TRAP_DETAILS && details[i].name; i++)
		vec__push(&report->registers,
			  (struct report_register){
				  details[i].name,
				  { details[i].value,
				    f->signal->signo &&
					    !(f->signal->flags & SIGNAL_TRAP_INFERRED) } });
}

static void add_mappings(struct report *report, const struct space *space)
{
	vec__for_each(vma, &space->vmas)
		vec__push(&report->mappings.list,
			  report__printf(report, "%012llx-%012llx %s %08llx %s%s", vma->start,
					 vma->end, prot_text(vma->flags).s, vma->offset,
					 vma__name(vma),
					 vma->flags & MAPPING_DELETED ? " (deleted)" : ""));
}

void report__build(struct report *report, const struct analysis *analysis,
		   const struct report_options *options)
{
	add_who(report, analysis);
	if (options->extent < REPORT_VERDICT)
		return;
	report__add_verdict(report, analysis, &options->known);
	report__add_chase(report, analysis);
	if (options->extent < REPORT_STACKS)
		return;
	report__add_stacks(report, analysis, options->extent == REPORT_STACKS);
	report->fingerprint = options->known.fingerprint ?: fingerprint__of(analysis, report);
	if (options->extent < REPORT_WHOLE)
		return;
	report->uuid = copy_if_any(report, snapshot__uuid(&analysis->snapshot).s);
	add_surroundings(report, analysis);
	add_fault(report, analysis);
	report->lbr_status = analysis->snapshot.host.lbr_status;
	if (analysis__has_history(analysis))
		report__add_history(report, analysis, options);
	report__add_gaps(report, analysis, options->nr_faults);
	if (options->extent < REPORT_WITH_MAPPINGS)
		return;
	add_mappings(report, &analysis->snapshot.space);
	if (options->extent < REPORT_WITH_FIGURES)
		return;
	report__add_changes(report, analysis);
	report__add_heap_blocks(report, analysis);
	report__add_source_lines(report, analysis);
}
