// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/wire.h"

#include "arch/arch.h"
#include "model/cgroup.h"
#include "record/assembly/wire-copies.h"

#define SECTION_ALIGN 8

struct wire_reader {
	struct snapshot *snapshot;
	struct thread *thread;
	bool is_first;
	u64 environment; /* where it begins */
	enum scope scope;
	VEC(struct map_change) stacks; /* until they are joined to their changes */
};

void sections__append(struct buffer *to, const void *sections, size_t size)
{
	buffer__add(to, sections, size);
	buffer__add(to, &(u64){ 0 }, -to->size % SECTION_ALIGN);
}

struct vma wire__vma(const struct mapping *mapping)
{
	return (struct vma){ mapping->start, mapping->end, mapping->offset, mapping->file,
			     mapping->flags };
}

struct page_fault wire__fault(const struct fault *fault, const struct arch *arch)
{
	return (struct page_fault){
		fault->tai, fault->address, fault->ip, fault->err, arch->describe_fault(fault->err),
		fault->seq, fault->cpu
	};
}

struct event wire__event(const struct sample *sample)
{
	const struct event_sample *from = (const void *)(sample + 1);
	struct event event = { sample->tai, sample->pid, sample->tid, sample->cpu, from->type };

	memcpy(event.comm, from->comm, COMM_LEN - 1);
	switch (event.type) {
	case EVENT_SIGNAL:
		event.signal = (typeof(event.signal)){ from->signal.signo, from->signal.code,
						       from->signal.address, from->signal.ip };
		break;
	case EVENT_MAP:
	case EVENT_UNMAP:
	case EVENT_PROTECT:
		event.change = (typeof(event.change)){ from->change.start, from->change.length,
						       from->change.prot, from->change.call };
		break;
	case EVENT_FORK:
	case EVENT_INHERIT_MISS:
		event.parent = (typeof(event.parent)){ from->fork.parent_pid,
						       from->fork.parent_tid };
		break;
	case EVENT_EXIT:
		event.exit = (typeof(event.exit)){ from->exit.wait_status,
						   from->exit.process_ended };
		break;
	case EVENT_OFF_CPU:
		event.off_cpu = (typeof(event.off_cpu)){ from->off_cpu.duration,
							 from->off_cpu.preempted,
							 from->off_cpu.from_cpu };
		break;
	case EVENT_TRACEPOINT:
		event.tracepoint.id = from->tracepoint.id;
		event.tracepoint.raw = cursor__of(from + 1, sample->size - sizeof(*from));
		break;
	case EVENT_LOST:
		event.lost = (typeof(event.lost)){ from->lost.crashes, from->lost.faults,
						   from->lost.other };
		break;
	default:
		break;
	}
	return event;
}

static u32 flag_if(u32 condition, u32 flag)
{
	return condition ? flag : 0;
}

static struct process process_of(const struct victim *victim)
{
	u32 flags = victim->flags;
	struct process process = {
		.start_time = victim->start_time,
		.since = victim->process_since,
		.pid = victim->pid,
		.ns_pid = victim->ns_pid,
		.local_pid = victim->local_pid,
		.parent_pid = victim->parent_pid,
		.uid = victim->uid,
		.nr_threads = victim->nr_threads,
		.nr_changes = victim->nr_changes,
		.flags = flag_if(flags & VICTIM_PROCESS_OLD, PROCESS_OLD) |
			 flag_if(flags & VICTIM_FORKED, PROCESS_IS_FORK) |
			 flag_if(flags & VICTIM_COMPAT, PROCESS_COMPAT) |
			 flag_if(flags & VICTIM_NO_CHANGES, PROCESS_CHANGES_MISSING) |
			 flag_if(victim->nr_changes > CHANGE_RING, PROCESS_CHANGES_DROPPED) |
			 flag_if(flags & VICTIM_MAPS_WALKED, PROCESS_MAPS_WALKED) |
			 flag_if(flags & VICTIM_MAPS_THINNED, PROCESS_MAPS_THINNED) |
			 flag_if(flags & VICTIM_MAPS_SKIPPED, PROCESS_MAPS_SKIPPED),
	};

	memcpy(process.comm, victim->process_comm, COMM_LEN - 1);
	return process;
}

static struct signal_sender *add_sender(struct snapshot *snapshot, const struct sender_id *id)
{
	struct signal_sender *added = vec__push(
		&snapshot->senders, (struct signal_sender){ id->tai, id->pid, id->tid, id->ns_tid,
							    id->uid, id->signo, id->call });

	memcpy(added->comm, id->comm, COMM_LEN - 1);
	return added;
}

/* What any thread may have learnt about why the process ends. */
static void take_reasons(struct snapshot *snapshot, const struct victim *victim)
{
	struct process_context *context = &snapshot->context;

	if (victim->flags & VICTIM_OOM_KILLED) {
		snapshot->process.flags |= PROCESS_OOM_KILLED;
		context->memory_limit = victim->limit.bytes;
		context->limit_levels_up = victim->limit.levels_up;
	}
	if (victim->rlimit.resource)
		context->limit = victim->rlimit;
	context->symptom = context->symptom ?: victim->flags >> VICTIM_SYMPTOM_SHIFT;
	if (victim->stop.asker.tai)
		add_sender(snapshot, &victim->stop.asker);
	if (victim->stop.killer.tai)
		add_sender(snapshot, &victim->stop.killer);
}

static void read_victim(struct wire_reader *r, struct cursor *from)
{
	struct process *process = &r->snapshot->process;
	struct victim victim;

	cursor__read(from, &victim);
	if (r->is_first)
		*process = process_of(&victim);
	take_reasons(r->snapshot, &victim);
	r->environment = victim.environment;
	r->snapshot->context.nr_shed += victim.context_shed;
	process->nr_shed += victim.shed;
	process->wait_status = process->wait_status ?: victim.exit_status;
	process->flags |= flag_if(victim.flags & VICTIM_RUNS_SKIPPED, PROCESS_RUNS_SKIPPED);
	process->flags |= flag_if(victim.flags & VICTIM_UNDUMPABLE, PROCESS_UNDUMPABLE);
	*r->thread = (struct thread){
		victim.tid,
		victim.ns_tid,
		.flags = flag_if(victim.flags & VICTIM_THREAD_OLD, THREAD_OLD) |
			 flag_if(victim.flags & VICTIM_NO_HISTORY, THREAD_NO_HISTORY) |
			 flag_if(victim.flags & VICTIM_CERTAIN, THREAD_CRASHED) |
			 flag_if(victim.flags & VICTIM_ENDED_BY_OTHER, THREAD_ENDED_BY_OTHER) |
			 flag_if(victim.flags & VICTIM_EXECED, THREAD_EXECED) |
			 flag_if(victim.flags & VICTIM_THREAD_ALONE, THREAD_DIED_ALONE),
		.thread_pointer = victim.thread_pointer,
		.blocked = victim.blocked,
		.since = victim.thread_since,
		.exit_futex = victim.exit_futex,
		.goroutine = victim.goroutine,
	};
	memcpy(r->thread->comm, victim.comm, COMM_LEN - 1);
}

static void read_signal(struct wire_reader *r, struct cursor *from)
{
	struct delivery *delivery = vec__push(&r->thread->deliveries, (struct delivery){});
	struct signal signal;

	cursor__read(from, &signal);
	*delivery = (struct delivery){
		signal.tai,
		signal.signo,
		signal.code,
		signal.flags,
		signal.cpu,
		.info = { signal.info[0], signal.info[1] },
		.altstack = signal.altstack,
		.altstack_size = signal.altstack_size,
		.send_call = signal.send_call,
		.regs = registers__of(signal.regs.r, NR_REGS),
		.prior = { signal.prior.tai, signal.prior.ip, signal.prior.sp,
			   (int)signal.prior.signo, signal.prior.flags },
		.code_len = min(signal.code_len, CODE_BYTES),
		.nr_faults = signal.nr_faults,
	};
	memcpy(delivery->trap_details, signal.trap_details, sizeof(signal.trap_details));
	memcpy(delivery->code_bytes, signal.code_bytes, CODE_BYTES);
	arch__complete(r->snapshot->host.arch, delivery);
}

static void read_wait(struct wire_reader *r, struct cursor *from)
{
	cursor__read(from, &vec__last(&r->thread->deliveries)->wait);
}

/* They come as their ring holds them. */
static void read_faults(struct wire_reader *r, struct cursor *from)
{
	struct delivery *delivery = vec__last(&r->thread->deliveries);
	size_t nr = min(from->left / sizeof(struct fault), FAULT_RING);
	size_t oldest = nr == FAULT_RING ? delivery->nr_faults : 0;
	struct fault ring[FAULT_RING] = {};

	cursor__copy(from, ring, nr * sizeof(*ring));
	for (size_t i = 0; i < nr; i++)
		vec__push(&delivery->faults,
			  wire__fault(&ring[(oldest + i) % FAULT_RING], r->snapshot->host.arch));
}

static void read_branches(struct wire_reader *r, struct cursor *from)
{
	struct delivery *delivery = vec__last(&r->thread->deliveries);
	struct branch branch;

	/* No branch comes from 0: what follows one that seems to is padding, or stale. */
	while (from->left && cursor__read(from, &branch) && branch.from)
		vec__push(&delivery->branches, (struct last_branch){ branch.from, branch.to });
}

/* A sender's sections follow its own. */
static struct space *space_of(struct wire_reader *r)
{
	return r->scope == SCOPE_VICTIM ? &r->snapshot->space :
					  &vec__last(&r->snapshot->senders)->space;
}

static void read_memory(struct wire_reader *r, struct cursor *from)
{
	struct memory_head head;

	if (cursor__read(from, &head))
		memory__add(&space_of(r)->memory, head.address, *from);
}

static void read_mapping(struct wire_reader *r, struct cursor *from)
{
	struct mapping mapping;
	struct vma vma;

	cursor__read(from, &mapping);
	vma = wire__vma(&mapping);
	if ((vma.flags & MAPPING_FILE) && !(vma.flags & MAPPING_SAME_PATH))
		vma.path = path__from_reversed(from, vma.flags & MAPPING_PATH_CUT);
	space__add_vma(space_of(r), vma);
}

static void read_build_id(struct wire_reader *r, struct cursor *from)
{
	struct seen_build_id seen;

	if (cursor__read(from, &seen) && space_of(r)->vmas.nr)
		vec__last(&space_of(r)->vmas)->build_id = build_id__of(seen.bytes, seen.size);
}

static void read_changes(struct wire_reader *r, struct cursor *from)
{
	struct change old;

	while (from->left && cursor__read(from, &old)) {
		struct map_change change = {
			old.tai,
			old.start,
			old.start + (u64)old.pages * r->snapshot->host.page_size,
			old.ip,
			.tid = old.tid,
			.ns_tid = old.ns_tid,
			.cpu = old.cpu,
			.call = old.call,
			.flags = flag_if(old.was_file, CHANGE_WAS_FILE) |
				 flag_if(old.was_written, CHANGE_WAS_WRITTEN) |
				 flag_if(old.spans, CHANGE_SPANS) |
				 flag_if(old.maybe, CHANGE_MAYBE) |
				 flag_if(r->scope == SCOPE_PARENT, CHANGE_INHERITED),
			.prot = old.prot,
			.old_prot = old.old_prot,
		};

		memcpy(change.comm, old.comm, COMM_LEN - 1);
		vec__push(&r->snapshot->changes, change);
	}
}

static void read_call_stack(struct wire_reader *r, struct cursor *from)
{
	struct map_change stack = {};
	struct call_stack head;

	cursor__copy(from, &head, offsetof(struct call_stack, bytes));
	stack.tai = head.tai;
	stack.pid = head.pid;
	stack.regs = registers__of(head.regs.r, NR_REGS);
	stack.stack = (struct region){ stack.regs.value[r->snapshot->host.arch->sp] &
					       -CALL_STACK_ALIGN,
				       from->at, from->left };
	/* BPF keeps the environment out of all else, but this copy is on a hot path. */
	stack.stack.size = min(stack.stack.size, r->environment - stack.stack.address);
	vec__push(&r->stacks, stack);
}

/* That of cgroup v2 comes first. */
static void read_cgroup(struct wire_reader *r, struct cursor *from)
{
	char *path = path__from_reversed(from, false), **best = &r->snapshot->process.cgroup;

	if (*best && !cgroup__says_more(path, *best)) {
		free(path);
		return;
	}
	free(*best);
	*best = path;
}

static void read_sender(struct wire_reader *r, struct cursor *from)
{
	struct sender sender;

	cursor__read(from, &sender);
	add_sender(r->snapshot, &sender.id)->regs = registers__of(sender.regs.r, NR_REGS);
}

static const struct {
	void (*read)(struct wire_reader *r, struct cursor *from);
	bool of_each_thread;
} readers[] = {
	[SECTION_VICTIM] = { read_victim, true },   [SECTION_SIGNAL] = { read_signal, true },
	[SECTION_FAULTS] = { read_faults, true },   [SECTION_BRANCHES] = { read_branches, true },
	[SECTION_WAIT] = { read_wait, true },	    [SECTION_MEMORY] = { read_memory, true },
	[SECTION_MAPPING] = { read_mapping },	    [SECTION_CHANGES] = { read_changes },
	[SECTION_CALL_STACK] = { read_call_stack }, [SECTION_CGROUP] = { read_cgroup },
	[SECTION_SENDER] = { read_sender },	    [SECTION_BUILD_ID] = { read_build_id },
};

/* Whether what the section belongs to has come before it. */
static bool has_owner(const struct wire_reader *r, const struct section *section)
{
	if (section->type == SECTION_FAULTS || section->type == SECTION_BRANCHES ||
	    section->type == SECTION_WAIT)
		return r->thread->deliveries.nr;
	if (section->type == SECTION_MEMORY || section->type == SECTION_MAPPING)
		return section->scope == SCOPE_VICTIM || r->snapshot->senders.nr;
	return true;
}

/* A Go fault comes with its own page fault alone. The thread's ring may still have those before. */
static void restore_faults_before_panic(struct thread *thread)
{
	const struct delivery *end = thread__end(thread);
	struct delivery *first = thread->deliveries.at;

	if (!(first->flags & SIGNAL_BEGAN_PANIC) || first == end || first->faults.nr != 1)
		return;
	for (size_t own = 0; own < end->faults.nr; own++) {
		if (end->faults.at[own].tai != first->faults.at->tai)
			continue;
		first->faults.nr = 0;
		for (size_t i = 0; i <= own; i++)
			vec__push(&first->faults, end->faults.at[i]);
		return;
	}
}

static bool is_to_be_read(struct wire_reader *r, const struct section *section)
{
	if (section->type >= ARRAY_SIZE(readers) || !readers[section->type].read)
		return false;
	return (r->is_first || readers[section->type].of_each_thread) && has_owner(r, section);
}

bool wire__add_thread(struct snapshot *snapshot, struct copies *copies, struct cursor sections)
{
	struct wire_reader r = { snapshot, snapshot__add_ended(snapshot) };
	struct section section;
	bool sound = true;

	r.is_first = snapshot->threads.nr == 1;
	while (sound && sections.left && cursor__read(&sections, &section)) {
		struct cursor body = cursor__slice(&sections, section.size);

		cursor__take(&sections, -(size_t)section.size % SECTION_ALIGN);
		r.scope = section.scope;
		if (!copies__read(copies, snapshot, section.type, &body) &&
		    is_to_be_read(&r, &section))
			readers[section.type].read(&r, &body);
		sound = !body.overrun;
	}
	vec__for_each(stack, &r.stacks)
		snapshot__join_stack(snapshot, stack);
	vec__exit(&r.stacks);
	if (r.thread->deliveries.nr)
		restore_faults_before_panic(r.thread);
	return sound && !sections.overrun && r.thread->deliveries.nr;
}
