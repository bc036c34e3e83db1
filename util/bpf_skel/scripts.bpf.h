/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Pushes the interpreted frames of threads: each invocation, and then those of its texts that
 * the process has not pushed yet. The header of each language finds and describes them.
 */
#ifndef SEGVMON_BPF_SKEL_SCRIPTS_BPF_H
#define SEGVMON_BPF_SKEL_SCRIPTS_BPF_H

#include "scratch.bpf.h"

/* Bytes in the ring: for a thread that crashed, for any other, and for all those together. */
#define CRASHED_SCRIPT_BUDGET (128 * 1024U)
#define OTHER_SCRIPT_BUDGET   (32 * 1024U)
#define PROCESS_SCRIPT_BUDGET (1024 * 1024U)

#define SECTION_OVERHEAD (PERF_OVERHEAD + sizeof(struct sample) + sizeof(struct section))
#define STEPS_PER_SCRIPT (8 * MAX_INVOCATIONS + CRASHED_SCRIPT_BUDGET / PIECE_BYTES)
#define NR_SEEN_TEXTS	 4096

/* The texts that dying processes have pushed lately. A collision costs a needless copy. */
u64 seen_texts[NR_SEEN_TEXTS];

/* Asks for as much of @text as the budget allows, unless that has been done before. */
__noinline int plan_text(struct script_walk *script, struct script_text *text)
{
	u64 key, size;

	if (!script || !text || !text->size || script->spent >= script->budget)
		return 0;
	key = (script->salt ^ text->address) * GOLDEN_RATIO;
	if (seen_texts[(key >> 32) % NR_SEEN_TEXTS] == key)
		return 0;
	size = script->budget - script->spent;
	if (size >= text->size) {
		size = text->size;
		seen_texts[(key >> 32) % NR_SEEN_TEXTS] = key;
	}
	script->spent += SECTION_OVERHEAD + size;
	return plan_range(&script->plan, text->address, text->address + size, size);
}

/* Settles up for the thread in hand, and takes the next that is due. False if none is. */
__noinline int begin_next_script(struct script_walk *script, struct thread_list *list,
				 struct outbox *out)
{
	struct task_struct *leader = bpf_get_current_task_btf()->group_leader, *task;
	struct process_state *process = storage_find(&processes, leader);
	u64 nr;

	if (!script || !list || !out)
		return false;
	if (process && script->spent)
		__sync_fetch_and_add(&process->script_bytes, script->spent);
	script->spent = script->depth = script->python.frame = 0;
	nr = script->next_due++;
	opaque(nr);
	if (nr >= MAX_DUE || nr >= list->nr_due ||
	    (script->budget == OTHER_SCRIPT_BUDGET &&
	     (!process || process->script_bytes >= PROCESS_SCRIPT_BUDGET)))
		return false;
	task = (void *)list->due[nr];
	if (script->budget == OTHER_SCRIPT_BUDGET)
		out->sample.tid = BPF_CORE_READ(task, pid);
	script->salt = (leader->start_time + (process ? process->since + process->nr_bundles : 0)) *
		       GOLDEN_RATIO;
	python_begin(&script->python, arch_thread_pointer(task));
	return true;
}

/* Writes the thread's next invocation as out->payload. Returns false if it has no more. */
__noinline int write_invocation(struct outbox *out, struct script_walk *script)
{
	struct invocation *invocation;

	if (!out || !script || !script->python.frame || script->depth >= MAX_INVOCATIONS ||
	    script->spent >= script->budget)
		return false;
	invocation = (void *)out->payload;
	*invocation = (struct invocation){ .depth = script->depth++ };
	if (!python_step(&script->python, invocation))
		return false;
	script->spent += SECTION_OVERHEAD + sizeof(*invocation);
	plan_begin(&script->plan);
	plan_text(script, &invocation->name);
	plan_text(script, &invocation->file);
	plan_text(script, &invocation->lines);
	return true;
}

struct script_loop {
	void *ctx;
	struct scratch *s;
};

static long script_step(u32 i, struct script_loop *loop)
{
	struct scratch *s = loop->s;
	int size = copy_next_piece(&s->out, &s->script.plan);
	u16 type = SECTION_MEMORY;

	if (!size)
		return 0;
	if (size > 0) {
		size += sizeof(struct memory_head);
	} else if (write_invocation(&s->out, &s->script)) {
		type = SECTION_INVOCATION;
		size = sizeof(struct invocation);
	} else {
		return stop_if(!begin_next_script(&s->script, &s->list, &s->out));
	}
	push_evidence(loop->ctx, &s->out, type, size);
	return 0;
}

/* For each thread that is due in s->roll, and with @budget for each. */
static __always_inline void push_due_scripts(void *ctx, struct scratch *s, u32 budget)
{
	struct script_loop loop = { ctx, s };

	if (!config.stack_size)
		return;
	s->out.section.scope = SCOPE_SCRIPT;
	s->script.plan.nr_ranges = s->script.next_due = s->script.spent = 0;
	s->script.python.frame = 0;
	s->script.budget = budget;
	bpf_loop(s->list.nr_due * STEPS_PER_SCRIPT, script_step, &loop, 0);
}

/* For the current thread, which had the id @tid before any exec. */
static __always_inline void push_crashed_script(void *ctx, struct scratch *s, u32 tid)
{
	s->out.sample.tid = tid;
	s->list.due[0] = bpf_get_current_task();
	s->list.nr_due = 1;
	push_due_scripts(ctx, s, CRASHED_SCRIPT_BUDGET);
}

/* The process lives on after a crash, and its next bundle will need the texts again. */
static __always_inline void forget_scripts(struct task_struct *task)
{
	struct process_state *process = storage_find(&processes, task->group_leader);

	if (!process)
		return;
	process->nr_bundles++;
	process->script_bytes = 0;
}

#endif
