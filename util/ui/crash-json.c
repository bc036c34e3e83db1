// SPDX-License-Identifier: GPL-2.0-only
#include "ui/crash-json.h"
#include "base/version.h"
#include "model/signals.h"
#include "ui/event-format.h"
#include "ui/json.h"

#define SCHEMA 1

static void put_identity(struct buffer *out, const struct incident *incident)
{
	const struct crash *crash = &incident->crash;
	const struct victim *victim = &crash->victim;
	u64 tai = incident__signal(incident)->tai;

	json__uint(out, "schema", SCHEMA);
	json__begin(out, "version", '{');
	json__string(out, "rev", version_rev);
	json__string(out, "date", version_date);
	json__end(out, '}');
	json__string(out, "host", crash->host.name);
	json__uint(out, "id", incident->id);
	json__uint(out, "tai", tai);
	json__string(out, "time", rfc3339_text(host__utc(&crash->host, tai)).s);
	json__uint(out, "cpu", incident__cpu(incident));
	json__begin(out, "process", '{');
	json__uint(out, "rootns_pid", victim->pid);
	json__uint(out, "ns_pid", victim->ns_pid);
	json__string(out, "comm", victim->process_comm);
	json__string(out, "exe", crash->exe);
	json__uint(out, "uid", victim->uid);
	json__string(out, "cgroup", crash->cgroup);
	json__end(out, '}');
	json__begin(out, "thread", '{');
	json__uint(out, "rootns_tid", victim->tid);
	json__uint(out, "ns_tid", victim->ns_tid);
	json__string(out, "comm", victim->comm);
	json__end(out, '}');
}

static void put_signals(struct buffer *out, const struct incident *incident)
{
	json__string(out, "signal", signal_text(incident__signal(incident)->signo).s);
	json__int(out, "si_code", incident__signal(incident)->code);
	json__string(out, "outcome", outcome__name(incident->outcome));
	json__begin(out, "signals", '[');
	for (size_t i = 0; i < incident->nr_signals; i++) {
		const struct signal *signal = &incident->signals[i]->signal;

		json__begin(out, NULL, '{');
		json__uint(out, "tai", signal->tai);
		json__string(out, "signal", signal_text(signal->signo).s);
		if (signal->flags & SIGNAL_AT_DEATH)
			json__null(out, "si_code");
		else
			json__int(out, "si_code", signal->code);
		json__hex(out, "rip", regs__ip(&signal->regs));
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
	const struct signal *signal = f->signal;

	json__begin(out, "registers", '{');
	for (int nr = 0; nr < NR_GENERAL_REGS; nr++)
		put_register(out, reg__name(general_reg(nr)), signal->regs.r[general_reg(nr)]);
	put_register(out, reg__name(RIP), signal->regs.r[RIP]);
	put_register(out, reg__name(RFLAGS), signal->regs.r[RFLAGS]);
	put_register(out, "trapno", f->is_trap ? signal->trapno : 0);
	put_register(out, "err", f->is_trap ? signal->err : 0);
	put_register(out, "cr2", f->is_page_fault ? signal->cr2 : 0);
	json__end(out, '}');
}

static void put_history(struct buffer *out, const struct incident *incident)
{
	json__begin(out, "page_faults", '[');
	for (size_t i = 0; i < incident->faults.nr; i++) {
		const struct fault *fault = &incident->signals[0]->faults.at[i];

		json__begin(out, NULL, '{');
		json__uint(out, "tai", fault->tai);
		json__uint(out, "cpu", fault->cpu);
		json__hex(out, "ip", fault->ip);
		json__hex(out, "cr2", fault->address);
		json__hex(out, "err", fault->err);
		json__string(out, "function", incident->faults.at[i].site.function);
		json__string(out, "mapping", incident->faults.at[i].mapping);
		json__end(out, '}');
	}
	json__end(out, ']');
	json__begin(out, "lbr", '[');
	vec__for_each(branch, &incident->branches) {
		json__begin(out, NULL, '{');
		json__hex(out, "from", branch->from.ip);
		json__hex(out, "to", branch->to.ip);
		json__string(out, "from_function", branch->from.function);
		json__string(out, "to_function", branch->to.function);
		json__end(out, '}');
	}
	json__end(out, ']');
	json__string(out, "lbr_status", incident->lbr_status);
}

static void put_frames(struct buffer *out, const struct stack *stack)
{
	static const char *const found_by[] = {
		[FOUND_BY_REGISTERS] = "registers",
		[FOUND_BY_CFI] = "cfi",
		[FOUND_BY_SIGNAL_FRAME] = "signal_frame",
		[FOUND_BY_RETURN_ADDRESS] = "return_address",
		[FOUND_BY_FRAME_POINTER] = "frame_pointer",
		[FOUND_BY_DEAD_FRAME] = "dead_frame",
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
		json__end(out, '}');
	}
	json__end(out, ']');
}

static void put_sentences(struct buffer *out, const char *key, const struct sentences *sentences)
{
	json__begin(out, key, '[');
	vec__for_each(sentence, &sentences->list)
		json__string(out, NULL, *sentence);
	json__end(out, ']');
}

static void put_cause(struct buffer *out, const struct cause *cause)
{
	const struct culprit *culprit = &cause->culprit;

	json__begin(out, "cause", '{');
	json__string(out, "kind", cause_kind__name(cause->kind));
	json__string(out, "summary", cause->summary);
	put_sentences(out, "evidence", &cause->evidence);
	json__string(out, "target", cause->target);
	if (culprit->call) {
		json__begin(out, "culprit", '{');
		json__string(out, "call", call__name(culprit->call));
		json__uint(out, "rootns_pid", culprit->pid);
		json__uint(out, "rootns_tid", culprit->tid);
		json__uint(out, "ns_tid", culprit->ns_tid);
		json__string(out, "comm", culprit->comm);
		json__uint(out, "tai", culprit->tai);
		put_frames(out, &culprit->stack);
		json__end(out, '}');
	} else {
		json__null(out, "culprit");
	}
	json__end(out, '}');
}

void incident__to_json(struct buffer *out, const struct incident *incident,
		       const struct formats *formats)
{
	const struct facts *f = &incident->facts;

	json__begin(out, NULL, '{');
	put_identity(out, incident);
	put_signals(out, incident);
	json__string(out, "address", f->has_address ? textf("0x%llx", f->address).s : NULL);
	json__string(out, "access", access__name(f->access));
	put_registers(out, f);
	put_history(out, incident);
	json__begin(out, "instruction", '{');
	if (f->code_len)
		json__bytes(out, "bytes", f->code, f->code_len);
	else
		json__null(out, "bytes");
	json__string(out, "text", f->insn.valid ? f->insn.text : NULL);
	json__end(out, '}');
	put_frames(out, &incident->stack);
	put_cause(out, &incident->cause);
	json__begin(out, "timeline", '[');
	vec__for_each(event, &incident->timeline)
		event__to_json(out, event, formats, NULL);
	json__end(out, ']');
	json__string(out, "signature", textf("%016llx", incident->signature).s);
	put_sentences(out, "gaps", &incident->gaps);
	json__end_line(out);
}
