/* SPDX-License-Identifier: GPL-2.0-only */
/* Pushes the objects that hold the interpreted frames of threads. The reader decodes them. */
#ifndef SEGVMON_SCRIPTS_BPF_H
#define SEGVMON_SCRIPTS_BPF_H

#include "handlers.bpf.h"
#include "scratch.bpf.h"

/* Bytes in the ring: for a thread that crashed, for any other, and for all those together. */
#define CRASHED_SCRIPT_BUDGET (160 * 1024U)
#define OTHER_SCRIPT_BUDGET   (48 * 1024U)
#define PROCESS_SCRIPT_BUDGET (1024 * 1024U)

#define PIECE_OVERHEAD                                                    \
	(PERF_OVERHEAD + sizeof(struct sample) + sizeof(struct section) + \
	 sizeof(struct memory_head))
/* Interrupts are off meanwhile, so the threads that are due together share these. */
#define SCRIPT_STEPS	     (3 * MAX_OBJECT_STEPS / 2)
#define STEPS_PER_THREAD_DUE 4096
#define SHARED_MARGIN	     2048 /* for what an object leads to */
#define NR_SEEN_OBJECTS	     4096

/* The shared objects that dying processes have pushed lately. A collision costs a needless copy. */
u64 seen_objects[NR_SEEN_OBJECTS];

static __always_inline void plan_piece(struct script_walk *script, u64 start, u64 size)
{
	script->spent += PIECE_OVERHEAD + size;
	plan_bytes(&script->plan, start, size);
}

/* Asks for what the walk has found, unless that has been done before. Returns whether it did. */
__noinline int plan_object(struct script_walk *script)
{
	const volatile struct shape *shape;
	struct object_walk *found;
	u64 key, *seen, left, size;
	u32 flags;

	if (!script)
		return false;
	found = &script->objects;
	shape = shape_at(found, found->shape);
	flags = shape->flags;
	left = flags & SHAPE_IS_SOURCE ? script->source_left : script->budget - script->spent;
	size = found->size < left ? found->size : left;
	key = (script->salt ^ found->object) * GOLDEN_RATIO + found->shape;
	seen = &seen_objects[(key >> 32) % NR_SEEN_OBJECTS];
	if (flags & SHAPE_IS_SHARED) {
		if (*seen == key)
			return false;
		/* Another thread must try again for what this one has no budget for. */
		*seen = found->size + SHARED_MARGIN < left ? key : 0;
	}
	plan_begin(&script->plan);
	if (flags & SHAPE_IS_SOURCE) {
		script->scope = SCOPE_SOURCE + shape->unit / 2;
		script->source_left -= size;
		return !plan_bytes(&script->plan, found->start, size);
	}
	script->scope = SCOPE_SCRIPT;
	if (found->slot)
		plan_piece(script, found->slot, sizeof(u64));
	if (size)
		plan_piece(script, found->start, size);
	return true;
}

/* Takes one step of the walk of the thread in hand. Returns false after the last. */
__noinline int walk_objects(struct script_walk *script)
{
	int result;

	if (!script || script->spent >= script->budget)
		return false;
	result = object_walk__step(&script->objects);
	if (result != WALK_FOUND)
		return result != WALK_OVER;
	if (!script->has_frames && script->objects.nr_frames) {
		script->has_frames = true;
		object_walk__begin(&script->objects);
	} else if (!script->has_frames || plan_object(script)) {
		object_walk__enter(&script->objects);
	}
	return true;
}

__noinline int find_roots(struct walk_roots *roots, u64 task_address)
{
	struct task_struct *current = bpf_get_current_task_btf(), *task = (void *)task_address;
	struct handler_state *state = storage_find(&handlers, current);
	struct dentry *program = BPF_CORE_READ(current, mm, exe_file, f_path.dentry);
	const u64 *regs = (void *)regs_of(task);

	if (!roots)
		return 0;
	if (task == current && state && state->depth)
		regs = state->slots[slot_of(state, 0)].signal.regs.r;
	*roots = (struct walk_roots){ arch_thread_pointer(task),
				      word_at(regs + REG_SP),
				      word_at(regs + REG_FP),
				      word_at(regs + REG_IP),
				      task == current->group_leader ?
					      current->mm->end_data & -PIECE_BYTES :
					      0,
				      word_at(read_pointer(program, d_name.name)) };
	return 0;
}

static __always_inline u32 source_budget(const struct script_walk *script)
{
	return script->budget == OTHER_SCRIPT_BUDGET ? OTHER_SCRIPT_BUDGET : config.source_size;
}

/* Settles up for the thread in hand, and takes the next that is due. False if none is. */
__noinline int begin_next_script(struct script_walk *script, struct thread_list *list)
{
	struct task_struct *leader = bpf_get_current_task_btf()->group_leader;
	struct process_state *process = storage_find(&processes, leader);
	u64 nr;

	if (!script || !list)
		return false;
	if (process && script->spent)
		__sync_fetch_and_add(&process->script_bytes,
				     script->spent + source_budget(script) - script->source_left);
	script->spent = script->has_frames = 0;
	script->source_left = source_budget(script);
	nr = script->next_due++;
	opaque(nr);
	if (nr >= MAX_DUE || nr >= list->nr_due ||
	    (script->budget == OTHER_SCRIPT_BUDGET &&
	     (!process || process->script_bytes >= PROCESS_SCRIPT_BUDGET)))
		return false;
	find_roots(&script->objects.roots, list->due[nr]);
	script->salt = (leader->start_time + (process ? process->since + process->nr_records : 0)) *
		       GOLDEN_RATIO;
	object_walk__begin(&script->objects);
	return true;
}

static long script_step(u32 i, struct capture_loop *loop)
{
	struct scratch *s = loop->s;
	int size = copy_next_piece(&s->out, &s->script.plan);

	s->out.section.scope = s->script.scope;
	if (size > 0)
		push_evidence(loop->ctx, &s->out, SECTION_MEMORY,
			      sizeof(struct memory_head) + size);
	return stop_if(size < 0 && !walk_objects(&s->script) &&
		       !begin_next_script(&s->script, &s->list));
}

/* For each thread that is due in s->list, and with @budget for each. */
static __always_inline void push_due_scripts(void *ctx, struct scratch *s, u32 budget)
{
	s->script.plan.nr_ranges = s->script.next_due = s->script.spent = 0;
	s->script.objects.depth = 0;
	s->script.budget = budget;
	bpf_loop(SCRIPT_STEPS + s->list.nr_due * STEPS_PER_THREAD_DUE, script_step,
		 &(struct capture_loop){ ctx, s }, 0);
}

/* The process lives on after a crash, and its next record will need the objects again. */
static __always_inline void forget_scripts(struct task_struct *task)
{
	struct process_state *process = storage_find(&processes, task->group_leader);

	if (!process)
		return;
	process->nr_records++;
	process->script_bytes = 0;
}

#endif
