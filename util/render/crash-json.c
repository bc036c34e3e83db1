// SPDX-License-Identifier: GPL-2.0-only
#include "render/crash-json.h"
#include "analysis/identity/fingerprint.h"
#include "base/version.h"
#include "model/signals.h"
#include "runtimes/frames.h"
#include "format/event-text.h"
#include "analysis/gap-text.h"
#include "base/json.h"
#include "render/process-json.h"
#include "model/terms.h"
#include "render/variables.h"

#define SCHEMA 1

static void put_package(struct buffer *out, const struct package *package)
{
	if (!package->name) {
		json__null(out, "package");
		return;
	}
	json__begin(out, "package", '{');
	json__string(out, "name", package->name);
	json__string(out, "version", package->version);
	json__end(out, '}');
}

static void put_identity(struct buffer *out, const struct account *account)
{
	const struct analysis *analysis = account->analysis;
	const struct snapshot *snapshot = &analysis->snapshot;
	const struct process *process = &snapshot->process;
	const struct thread *thread = analysis__thread(analysis);
	u64 tai = analysis__signal(analysis)->tai;

	json__uint(out, "schema", SCHEMA);
	json__begin(out, "version", '{');
	json__string(out, "rev", version_rev);
	json__string(out, "date", version_date);
	json__end(out, '}');
	json__string(out, "host", snapshot->host.name);
	json__uint(out, "id", account->id);
	json__uint(out, "tai", tai);
	json__string(out, "time", rfc3339_text(host__utc(&snapshot->host, tai)).s);
	json__uint(out, "cpu", analysis__cpu(analysis));
	json__begin(out, "process", '{');
	json__uint(out, "rootns_pid", process->pid);
	json__uint(out, "ns_pid", process->ns_pid);
	json__string(out, "comm", process->comm);
	json__string(out, "exe", process->exe);
	json__uint(out, "uid", process->uid);
	json__string(out, "cgroup", process->cgroup);
	context__to_json(out, snapshot);
	put_package(out, view__package(&analysis->facts.view));
	json__end(out, '}');
	json__begin(out, "thread", '{');
	json__uint(out, "rootns_tid", thread->tid);
	json__uint(out, "ns_tid", thread->ns_tid);
	json__string(out, "comm", thread->comm);
	json__end(out, '}');
}

static void put_si_code(struct buffer *out, const struct delivery *signal)
{
	if (signal->flags & SIGNAL_AT_DEATH)
		json__null(out, "si_code");
	else
		json__int(out, "si_code", signal->code);
}

static void put_signals(struct buffer *out, const struct analysis *analysis)
{
	json__string(out, "signal", signal_text(analysis__signal(analysis)->signo).s);
	put_si_code(out, analysis__signal(analysis));
	json__string(out, "outcome", outcome__name(analysis__outcome(analysis)));
	json__begin(out, "signals", '[');
	for (size_t i = 0; i < analysis->ending.lead.nr_signals; i++) {
		const struct delivery *signal = analysis->ending.lead.signals[i];

		json__begin(out, NULL, '{');
		json__uint(out, "tai", signal->tai);
		json__string(out, "signal", signal_text(signal->signo).s);
		put_si_code(out, signal);
		json__hex(out, "rip", signal->ip);
		json__end(out, '}');
	}
	json__end(out, ']');
}

/* At full width, as segvtrace has them. */
static void put_register(struct buffer *out, const char *name, u64 value)
{
	json__string(out, name, textf("0x%016llx", value).s);
}

static void put_registers(struct buffer *out, const struct facts *f)
{
	struct named_value details[NR_TRAP_DETAILS] = {};

	json__begin(out, "registers", '{');
	register_list__for_each(reg, &f->arch->shown) {
		const char *name = f->arch->register_names[*reg];

		if (registers__has(&f->signal->regs, *reg))
			put_register(out, name, f->signal->regs.value[*reg]);
		else
			json__null(out, name);
	}
	f->arch->list_trap_details(f->signal, details);
	for (int i = 0; i < NR_TRAP_DETAILS && details[i].name; i++)
		put_register(out, details[i].name, details[i].value);
	json__end(out, '}');
}

static void put_history(struct buffer *out, const struct details *details)
{
	json__begin(out, "page_faults", '[');
	vec__for_each(named, &details->faults) {
		const struct page_fault *fault = &named->fault;

		json__begin(out, NULL, '{');
		json__uint(out, "tai", fault->tai);
		json__uint(out, "cpu", fault->cpu);
		json__hex(out, "ip", fault->ip);
		json__hex(out, "cr2", fault->address);
		json__hex(out, "err", fault->code);
		json__string(out, "function", named->site.function);
		json__string(out, "mapping", named->mapping);
		json__end(out, '}');
	}
	json__end(out, ']');
	json__begin(out, "lbr", '[');
	vec__for_each(branch, &details->branches) {
		json__begin(out, NULL, '{');
		json__hex(out, "from", branch->from.ip);
		json__hex(out, "to", branch->to.ip);
		json__string(out, "from_function", branch->from.function);
		json__string(out, "to_function", branch->to.function);
		json__end(out, '}');
	}
	json__end(out, ']');
	json__string(out, "lbr_status", lbr_status(details));
}

void stack__to_json(struct buffer *out, const struct stack *stack)
{
	static const char *const found_by[] = {
		[FOUND_BY_REGISTERS] = "registers",
		[FOUND_BY_CFI] = "cfi",
		[FOUND_BY_SIGNAL_FRAME] = "signal_frame",
		[FOUND_BY_RETURN_ADDRESS] = "return_address",
		[FOUND_BY_FRAME_POINTER] = "frame_pointer",
		[FOUND_BY_DEAD_FRAME] = "dead_frame",
		[FOUND_BY_SCAN] = "scan",
	};

	json__begin(out, "frames", '[');
	vec__for_each(frame, &stack->frames) {
		const struct module *module = frame->module;

		json__begin(out, NULL, '{');
		json__hex(out, "ip", frame->ip);
		json__string(out, "function", frame->function);
		json__string(out, "module", module ? module->path : NULL);
		json__string(out, "offset", module ? textf("0x%llx", frame->offset).s : NULL);
		json__string(out, "build_id",
			     module && module->info.build_id.size ?
				     build_id__text(&module->info.build_id).s :
				     NULL);
		json__string(out, "file", frame->file);
		if (frame->line)
			json__uint(out, "line", frame->line);
		else
			json__null(out, "line");
		json__bool(out, "inlined", frame->inlined);
		json__string(out, "found_by", found_by[frame->found_by]);
		json__string(out, "role", frame_role__name(frame__role(frame)));
		variables__to_json(out, frame->variables);
		json__end(out, '}');
	}
	json__end(out, ']');
}

static void put_sentences(struct buffer *out, const char *key, const struct strings *sentences)
{
	json__begin(out, key, '[');
	vec__for_each(sentence, &sentences->list)
		json__string(out, NULL, *sentence);
	json__end(out, ']');
}

static void put_cause(struct buffer *out, const struct account *account)
{
	const struct finding *cause = &account->analysis->diagnosis.cause;
	const struct culprit *culprit = &cause->culprit;

	json__begin(out, "cause", '{');
	json__string(out, "kind", cause__kind(cause->id));
	json__string(out, "summary", account->words.summary);
	put_sentences(out, "evidence", &account->words.evidence);
	json__string(out, "target", account->words.target);
	if (culprit->call) {
		json__begin(out, "culprit", '{');
		json__string(out, "call", call__name(culprit->call));
		json__uint(out, "rootns_pid", culprit->pid);
		if (culprit->tid)
			json__uint(out, "rootns_tid", culprit->tid);
		else
			json__null(out, "rootns_tid");
		json__uint(out, "ns_tid", culprit->ns_tid);
		json__string(out, "comm", culprit->comm);
		json__uint(out, "tai", culprit->tai);
		stack__to_json(out, &account->details.culprit_stack);
		json__end(out, '}');
	} else {
		json__null(out, "culprit");
	}
	json__string(out, "confidence", account->words.confidence);
	json__string(out, "expression", account->words.expression);
	json__end(out, '}');
}

static void put_related(struct buffer *out, const struct details *details)
{
	static const char *const roles[] = { [RELATED_ROUTINE] = "routine",
					     [RELATED_IN_HANDLER] = "in_handler",
					     [RELATED_OTHER_THREAD] = "other_thread" };

	json__begin(out, "related", '[');
	vec__for_each(related, &details->related) {
		json__begin(out, NULL, '{');
		json__string(out, "role", roles[related->role]);
		json__uint(out, "ns_tid", related->thread->ns_tid);
		json__uint(out, "tai", related->signal->tai);
		json__string(out, "signal", signal_text(related->signal->signo).s);
		put_si_code(out, related->signal);
		stack__to_json(out, &related->stack);
		json__end(out, '}');
	}
	json__end(out, ']');
}

void account__to_json(struct buffer *out, const struct account *account)
{
	const struct analysis *analysis = account->analysis;
	const struct details *details = &account->details;
	const struct facts *f = &analysis->facts;
	char *place __free = analysis__name_place(analysis);

	json__begin(out, NULL, '{');
	put_identity(out, account);
	put_signals(out, analysis);
	json__string(out, "address", f->has_address ? textf("0x%llx", f->address).s : NULL);
	json__string(out, "access", access__name(f->access));
	put_registers(out, f);
	put_history(out, details);
	json__begin(out, "instruction", '{');
	if (f->code_len)
		json__bytes(out, "bytes", f->code, f->code_len);
	else
		json__null(out, "bytes");
	json__string(out, "text", f->insn.valid ? f->insn.text : NULL);
	json__end(out, '}');
	stack__to_json(out, &details->stack);
	put_cause(out, account);
	json__begin(out, "timeline", '[');
	vec__for_each(event, &details->timeline)
		event__to_json(out, event, account->formats, NULL);
	json__end(out, ']');
	json__id(out, "signature", account->words.signature);
	put_sentences(out, "gaps", &account->gaps);
	json__begin(out, "gap_codes", '[');
	vec__for_each(gap, &details->gaps.list)
		json__string(out, NULL, gap_code__name(gap->code));
	json__end(out, ']');
	put_related(out, details);
	json__string(out, "arch", f->arch->name);
	json__string(out, "uuid", snapshot__uuid(&analysis->snapshot).s);
	json__id(out, "fingerprint", account->fingerprint);
	json__string(out, "function", place);
	whole_process__to_json(out, details);
	json__end_line(out);
}
