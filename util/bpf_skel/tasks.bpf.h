/* SPDX-License-Identifier: GPL-2.0-only */
/* Which tasks are targets, and what is kept for each in task storage. */
#ifndef SEGVMON_TASKS_BPF_H
#define SEGVMON_TASKS_BPF_H

#include "calls.bpf.h"
#include "rings.bpf.h"

#define MAX_CGROUP_DEPTH 32
#define MAX_PIDNS_DEPTH	 32
#define MAX_OPEN	 3 /* handlers that a thread is followed into */

/* A thread gets this when it first needs it, which most never do. */
struct thread_state {
	u64 identity; /* kept here, because an exec gives the thread its leader's */
	u8 captured : 1; /* as one that seccomp has killed */
	u8 is_not_go : 1; /* so its last trap showed */
	u8 preempted;
	u16 off_cpu;
	u64 off_since; /* monotonic; 0 while it runs */
	u64 found_area; /* where the kernel chose to put the mmap in progress */
	u64 interrupted_sp; /* where it last left for its alternate stack */
	struct prior_signal prior;
	u32 raised, raise_call; /* the last signal that it sent to its own process */
};

/* Recent kernels allocate task storage with kmalloc_nolock(), which ends at 8 KiB. */
#define STORAGE_MAX 8000

#define DEFINE_STORAGE(name, value_type)                                        \
	_Static_assert(sizeof(value_type) <= STORAGE_MAX, #name " is too big"); \
	struct {                                                                \
		__uint(type, BPF_MAP_TYPE_TASK_STORAGE);                        \
		__uint(map_flags, BPF_F_NO_PREALLOC);                           \
		__type(key, int);                                               \
		__type(value, value_type);                                      \
	} name SEC(".maps")

DEFINE_STORAGE(threads, struct thread_state);
DEFINE_STORAGE(processes, struct process_state);

#define storage_find(map, task) bpf_task_storage_get(map, task, NULL, 0)
#define storage_create(map, task) \
	bpf_task_storage_get(map, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE)

__noinline int in_target_cgroup(u64 set_address)
{
	struct css_set *set = (void *)set_address;
	struct cgroup *cgroup = (void *)read_word(set, dfl_cgrp);

	for (int i = 0; cgroup && i < MAX_CGROUP_DEPTH; i++) {
		struct kernfs_node *node = (void *)read_word(cgroup, kn);

		if (read_word(node, id) == config.cgroup_id)
			return 1;
		/* A cgroup begins with its own css. */
		cgroup = (void *)read_word(cgroup, self.parent);
	}
	return 0;
}

/* Global functions take no kernel pointers: this turns one into a plain number. */
static __always_inline u64 address_of(const void *pointer)
{
	u64 address = 0;

	bpf_probe_read_kernel(&address, sizeof(address), &pointer);
	return address;
}

/* Tells most tasks that are no target, without the cost of a helper call. */
static __always_inline bool is_stranger(struct task_struct *task)
{
	return !task->bpf_storage && !task->group_leader->bpf_storage &&
	       config.target == TARGET_TASKS;
}

/* Ask this last: config and shared each lie on a page of their own, which is seldom at hand. */
static __always_inline bool is_of_interest(struct task_struct *task)
{
	return !is_stranger(task) && shared.enabled;
}

/* Whether a task can begin and cease to be a target. */
static __always_inline bool has_filter(void)
{
	return config.target == TARGET_USER || config.target == TARGET_CGROUP;
}

static __always_inline bool matches_filter(struct task_struct *task)
{
	if (config.target == TARGET_USER)
		return task->cred->uid.val == config.uid || task->cred->euid.val == config.uid;
	if (config.target == TARGET_CGROUP)
		return in_target_cgroup(read_word(task, cgroups));
	return true;
}

static __always_inline struct process_state *process_create(struct task_struct *leader,
							    enum loss loss)
{
	struct process_state *process = storage_create(&processes, leader);

	if (process)
		process->since = bpf_ktime_get_tai_ns();
	else
		count_loss(loss, 1);
	return process;
}

/* The state of @task's process, or NULL if it is no target or got no storage. */
static __always_inline struct process_state *process_get(struct task_struct *task)
{
	struct process_state *process;

	if (!matches_filter(task))
		return NULL;
	process = storage_find(&processes, task->group_leader);
	if (!process && config.target != TARGET_TASKS && !(task->flags & PF_KTHREAD))
		process = process_create(task->group_leader, LOST_STORAGE);
	return process && !(process->flags & PROCESS_IGNORED) ? process : NULL;
}

static __always_inline bool is_target_in(struct task_struct *task, struct task_struct *leader)
{
	struct process_state *process;

	if (!matches_filter(task) || (task->flags & PF_KTHREAD) || !task->pid)
		return false;
	process = storage_find(&processes, leader);
	return process ? !(process->flags & PROCESS_IGNORED) : config.target != TARGET_TASKS;
}

/* Like process_get(), but it allocates nothing, so it is safe in any context. */
static __always_inline bool is_target(struct task_struct *task)
{
	return is_target_in(task, task->group_leader);
}

/* A number that no other thread has had. */
static __always_inline u64 identity_of(struct task_struct *task)
{
	return task->start_time ^ (u64)task->pid << 42;
}

/* The state of @task, or NULL if it is no target or got no storage. One lookup, as a rule. */
static __always_inline struct thread_state *thread_get(struct task_struct *task)
{
	struct thread_state *thread;

	if (!matches_filter(task))
		return NULL;
	thread = storage_find(&threads, task);
	if (thread || !process_get(task))
		return thread;
	thread = storage_create(&threads, task);
	if (thread)
		thread->identity = identity_of(task);
	else
		count_loss(LOST_STORAGE, 1);
	return thread;
}

static __always_inline struct upid *upid_at(struct pid *pid, u64 level)
{
	return (void *)pid->numbers + level * bpf_core_type_size(struct upid);
}

/* @task's id in its innermost pid namespace. */
static __always_inline u32 ns_id(struct task_struct *task)
{
	struct pid *pid = read_pointer(task, thread_pid);

	return read_u32(upid_at(pid, read_u32(pid, level)), nr);
}

/* @to has HOSTNAME_LEN bytes. A task that is exiting may have no namespaces, and gets zeros. */
static __always_inline void copy_hostname(char *to, struct task_struct *task)
{
	struct uts_namespace *uts = read_pointer(read_pointer(task, nsproxy), uts_ns);

	bpf_probe_read_kernel(to, HOSTNAME_LEN, &uts->name.nodename);
}

__noinline u32 local_id(u64 pid_address)
{
	struct pid *pid = (void *)pid_address;
	u64 level = read_u32(pid, level);

	for (u32 i = 0; i < MAX_PIDNS_DEPTH; i++) {
		struct upid *upid = upid_at(pid, i);

		/* Or clang folds the two bounds into one that the verifier cannot follow. */
		opaque(level);
		if (i > level)
			break;
		if (read_u32(read_pointer(upid, ns), ns.inum) == config.pidns_inum)
			return read_u32(upid, nr);
	}
	return 0;
}

static __always_inline enum run_state run_state_of(struct task_struct *task)
{
	u32 state = read_u32(task, __state);

	if (read_u32(task, flags) & PF_EXITING)
		return STATE_EXITING;
	if (state & TASK_INTERRUPTIBLE)
		return STATE_SLEEPING;
	if (state & (TASK_STOPPED | TASK_TRACED))
		return STATE_STOPPED;
	return state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT | TASK_FROZEN) ?
		       STATE_UNINTERRUPTIBLE :
		       STATE_RUNNING;
}

/* Like user_regs(), for a task that the verifier takes for a number. */
static __always_inline struct pt_regs *regs_of(struct task_struct *task)
{
	struct task_struct *current = bpf_get_current_task_btf();
	u64 offset = address_of(user_regs(current)) - read_word(current, stack);

	return read_pointer(task, stack) + offset;
}

/* The id of @task's process in the recorder's pid namespace, or 0 if it has none there. */
static __always_inline u32 local_pid(struct task_struct *task)
{
	return local_id(read_word(read_pointer(task, group_leader), thread_pid));
}

#endif
