/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A capture is a chain of programs, each of which ends by a tail call of the next. So the hooks
 * share them, and each stage has the whole of the stack and of the depth of calls to itself. They
 * push in order of worth, for when a ring fills on the way.
 *
 * A tail call cannot cross from one type of program to another, so the classic twin of a hook has
 * twins of the stages.
 */
#ifndef SEGVMON_STAGES_BPF_H
#define SEGVMON_STAGES_BPF_H

#include "crash.bpf.h"
#include "guards.bpf.h"

#define STAGE_BIT(stage) (1U << STAGE_##stage)
/* Of the whole process, and so only for the first of its threads that is captured. */
#define SHARED_STAGES \
	(STAGE_BIT(POINTEES) | STAGE_BIT(THREADS) | STAGE_BIT(OTHER_SCRIPTS) | STAGE_BIT(CONTEXT))

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, NR_STAGES);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(u32));
} stages SEC(".maps"), classic_stages SEC(".maps");

/* That of the current task's capture. Another task's may have been preempted on this CPU. */
static __always_inline struct scratch *scratch_of_capture(void)
{
	struct scratch *s = bpf_map_lookup_elem(&scratches, &(u32){ SCRATCH_DELIVER });

	if (s && s->captured == bpf_get_current_task())
		return s;
	return bpf_map_lookup_elem(&scratches, &(u32){ SCRATCH_LOCK });
}

static __always_inline struct scratch *claim_stages(u32 user, u32 wanted)
{
	struct scratch *s = scratch_claim(user);

	if (s) {
		s->captured = bpf_get_current_task();
		s->user = user;
		s->stages_left =
			wanted &
			~(config.stack_size ? 0 : STAGE_BIT(OWN_SCRIPT) | STAGE_BIT(OTHER_SCRIPTS));
		s->stage = NR_STAGES;
		s->is_delivery = s->keeps_contexts = false;
		s->list.nr_due = s->list.nr_done = 0;
		thread_list__add_due(&s->list, bpf_get_current_task());
	}
	return s;
}

/*
 * These two return whether they have readied stages, which run_stages() must then run. The current
 * thread is dying as @at and @info say, and @flags are victim flags.
 */
__noinline int begin_capture(u32 user, const struct prior_signal *at,
			     const struct siginfo_head *info, u32 flags)
{
	bool is_first = (flags & VICTIM_THREAD_ALONE) || mark_as_dying(bpf_get_current_task_btf());
	struct crash_sample *crash = bpf_map_lookup_elem(&crash_samples, &user);

	if (!crash ||
	    !claim_stages(user, ((1U << NR_STAGES) - 1) & ~(is_first ? 0 : SHARED_STAGES))) {
		count_lost_crash();
		return false;
	}
	crash->flags = flags | describe_death(crash, at, info);
	return true;
}

/* For a thread that is not captured, but may be going down with one that is. */
__noinline int begin_own_report(u32 user)
{
	struct scratch *s;

	if (!may_die_of_crash())
		return false;
	s = claim_stages(user, STAGE_BIT(THREADS) | STAGE_BIT(OTHER_SCRIPTS));
	if (s)
		begin_evidence(&s->out, bpf_get_current_task_btf(), SCOPE_OTHER_THREAD,
			       RING_CONTEXT);
	else
		count_loss(LOST_EVIDENCE, 1);
	return !!s;
}

/* After a thread's ending has been dealt with. It passes more hooks, which must find nothing. */
static __always_inline void forget_contexts(struct task_struct *task)
{
	struct handler_state *state = storage_find(&handlers, task);

	if (state)
		state->depth = 0;
}

/* NR_STAGES if none is left. */
__noinline u32 take_next_stage(void)
{
	struct scratch *s = scratch_of_capture();
	u32 stage = 0;

	if (!s)
		return NR_STAGES;
	while (stage < NR_STAGES && !(READ_ONCE(s->stages_left) >> stage & 1))
		stage++;
	s->stage = stage;
	return stage;
}

/* After the last stage; or after a tail call has failed, as when the recorder has just gone. */
__noinline int end_stages(void)
{
	struct scratch *s = scratch_of_capture();

	if (!s)
		return 0;
	if (s->stages_left & STAGE_BIT(SEND))
		count_loss(LOST_CRASH, 1);
	if (!s->keeps_contexts)
		forget_contexts(bpf_get_current_task_btf());
	if (s->is_delivery)
		__sync_fetch_and_add(&shared.deliveries, 1);
	s->captured = 0;
	scratch_release(&s);
	return 0;
}

static __always_inline void run_stages(void *ctx, void *programs)
{
	u32 stage = take_next_stage();

	if (stage < NR_STAGES)
		bpf_tail_call(ctx, programs, stage);
	end_stages();
}

static __always_inline void run_plan(void *ctx, struct scratch *s, struct crash_sample *crash)
{
	crash->flags |= choose_mappings() | judge_dumpable(bpf_get_current_task());
	crash->with_parent = describe_victim(&crash->victim, crash->flags);
	if ((crash->flags & (VICTIM_CERTAIN | VICTIM_OOM_KILLED)) == VICTIM_CERTAIN)
		describe_rlimit(&crash->victim.rlimit, crash->death.signo);
	plan_begin(&s->plan);
	add_signals(crash, &s->plan, &s->walk);
	if (crash->flags & VICTIM_MAPS_SKIPPED)
		find_landmarks(&s->used, &s->walk);
}

static __always_inline void run_evidence(void *ctx, struct scratch *s, struct crash_sample *crash)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct victim *victim = &crash->victim;
	struct outbox *out = &s->out;

	begin_evidence(out, task, SCOPE_VICTIM, RING_EVIDENCE);
	out->sample.tid = victim->tid;
	if (push_mappings(&(struct mapping_loop){ ctx, out, &s->walk, &s->path, &s->plan, &s->used,
						  victim->flags }))
		victim->flags |= VICTIM_MAPS_WALKED;
	bpf_loop(1 + MAX_HIERARCHIES, hierarchy_step, &(struct capture_loop){ ctx, s }, 0);
	push_planned_memory(ctx, out, &s->plan,
			    MAX_UNREADABLE_PAGES +
				    (MAX_OPEN + 1) * (config.stack_size / PIECE_BYTES));
	push_stack_top(out, &s->plan);
	push_history(ctx, out, crash->with_parent);
	take_rest_of_stack(&s->plan, &s->rest_of_stack);
	victim->shed = out->shed;
	begin_evidence(out, task, SCOPE_VICTIM, RING_CONTEXT);
	out->sample.tid = victim->tid;
}

static __always_inline void run_scripts(void *ctx, struct scratch *s, struct crash_sample *crash)
{
	push_due_scripts(
		ctx, s, s->stage == STAGE_OWN_SCRIPT ? CRASHED_SCRIPT_BUDGET : OTHER_SCRIPT_BUDGET);
}

static __always_inline void run_pointees(void *ctx, struct scratch *s, struct crash_sample *crash)
{
	push_pointees(ctx, &s->out, s->user, &crash->death);
	push_guarded(ctx, &s->out, s->user);
}

/* A thread that has crashed lists the others. One of those has only itself due. */
static __always_inline void run_threads(void *ctx, struct scratch *s, struct crash_sample *crash)
{
	if (!(s->stages_left & STAGE_BIT(SEND)) || !may_be_hang(crash->flags))
		s->list.holders.nr = 0;
	if (s->stages_left & STAGE_BIT(SEND))
		push_thread_list(ctx, s, crash->flags & VICTIM_THREAD_ALONE);
	push_due_threads(ctx, s);
}

static __always_inline void run_context(void *ctx, struct scratch *s, struct crash_sample *crash)
{
	push_context(ctx, s, crash->aborted ? crash->abort_sp : 0);
	if (symptom_of(crash->flags) == SYMPTOM_GO_EXIT && config.stack_size)
		crash->victim.goroutine.all = push_goroutines(ctx, s);
}

static __always_inline void run_send(void *ctx, struct scratch *s, struct crash_sample *crash)
{
	const u64 head = sizeof(crash->first) + sizeof(crash->victim);

	crash->victim.context_shed = s->out.shed;
	if (crash->flags & VICTIM_THREAD_ALONE)
		forget_scripts(bpf_get_current_task_btf());
	crash->first = (struct section){ .type = SECTION_VICTIM, .size = sizeof(crash->victim) };
	crash->sample = s->out.sample;
	crash->sample.tid = crash->victim.tid;
	if (push(ctx, &crash_rings, &crash->sample, SAMPLE_CRASH, head + crash->end,
		 head + sizeof(crash->sections)))
		count_lost_crash();
}

#define STAGE_PROGRAM(type, program, run, programs)                                              \
	SEC(type) int program(void *ctx)                                                         \
	{                                                                                        \
		struct scratch *s = scratch_of_capture();                                        \
		struct crash_sample *crash = s ? bpf_map_lookup_elem(&crash_samples, &s->user) : \
						 NULL;                                           \
                                                                                                 \
		if (crash) {                                                                     \
			run(ctx, s, crash);                                                      \
			s->stages_left &= s->stages_left - 1;                                    \
		}                                                                                \
		run_stages(ctx, &(programs));                                                    \
		return 1;                                                                        \
	}

#define DEFINE_STAGE(name)                                        \
	STAGE_PROGRAM("raw_tp", stage_##name, run_##name, stages) \
	STAGE_PROGRAM("tracepoint", classic_stage_##name, run_##name, classic_stages)

DEFINE_STAGE(plan)
DEFINE_STAGE(evidence)
DEFINE_STAGE(scripts)
DEFINE_STAGE(pointees)
DEFINE_STAGE(threads)
DEFINE_STAGE(context)
DEFINE_STAGE(send)

#endif
