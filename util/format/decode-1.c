// SPDX-License-Identifier: GPL-2.0-only
/* Reads format 1. */
#include <elf.h>

#include "arch/arch.h"
#include "format/event-words.h"
#include "format/format-1.h"
#include "format/limits.h"
#include "format/versions.h"
#include "model/clock-steps.h"
#include "model/limits.h"

#define MAX_BRANCHES_1 32

/* From an array that need not end in NUL, into one that is zeroed. */
#define copy_name(to, from) memcpy(to, from, min(sizeof(to), sizeof(from)) - 1)

struct decoder {
	struct snapshot *snapshot;
	struct thread *thread; /* there is only one */
	struct signal_sender senders[V1_NR_SCOPES];
	VEC(struct map_change) stacks; /* until they are joined to their changes */
	struct clock_step steps[MAX_CLOCK_STEPS];
	size_t nr_steps;
	enum v1_scope scope;
	bool has_victim;
};

static bool next_section(struct cursor *from, struct v1_section *section, struct cursor *body)
{
	if (!from->left || !cursor__read(from, section))
		return false;
	*body = cursor__slice(from, section->size);
	cursor__take(from, min(-(size_t)section->size % sizeof(u64), from->left));
	return !from->overrun;
}

static struct file_id file_of(const struct v1_file *file)
{
	return (struct file_id){ file->ino, file->size, file->mtime, file->dev, file->fs_magic };
}

bool module__decode_1(struct module *module, struct cursor *from)
{
	struct v1_module old;

	cursor__read(from, &old);
	*module = (struct module){
		.info = { old.start, old.end, old.offset, old.loaded, old.removed,
			  file_of(&old.file), .owner = old.owner, .flags = old.flags },
		.path = cursor__string(from),
	};
	module->info.build_id.size = old.build_id_size;
	memcpy(module->info.build_id.bytes, old.build_id, sizeof(old.build_id));
	from->overrun |= old.build_id_size > sizeof(old.build_id);
	return !from->overrun;
}

static void read_host(struct host *host, struct cursor *from)
{
	struct v1_host old;

	cursor__read(from, &old);
	*host = (struct host){ arch__find(EM_X86_64), V1_PAGE_SIZE, old.recording, old.stepped_back,
			       old.tai_offset,	      old.flags,    old.stack_size };
	memcpy(host->cpu_features, old.cpu_features, sizeof(old.cpu_features));
	copy_name(host->name, old.name);
	copy_name(host->kernel, old.kernel);
	copy_name(host->cpu, old.cpu);
	copy_name(host->version, old.version);
	copy_name(host->lbr_status, old.lbr_status);
}

static void read_format(struct tracepoint_formats *formats, struct cursor *from)
{
	struct tracepoint_format format;

	cursor__read(from, &format.id);
	format.name = cursor__string(from);
	format.text = cursor__string(from);
	if (!from->overrun && formats->list.nr < MAX_CRASH_FORMATS)
		vec__push(&formats->list, format);
}

static void read_victim(struct decoder *d, struct cursor *from)
{
	static const u32 flags[][3] = {
		/* Its own, the process's and the thread's. */
		{ V1_THREAD_OLD, 0, THREAD_OLD },
		{ V1_PROCESS_OLD, PROCESS_OLD },
		{ V1_FORKED, PROCESS_IS_FORK },
		{ V1_NO_HISTORY, 0, THREAD_NO_HISTORY },
		{ V1_NO_CHANGES, PROCESS_CHANGES_MISSING },
		{ V1_MAPS_WALKED, PROCESS_MAPS_WALKED },
		{ V1_MAPS_THINNED, PROCESS_MAPS_THINNED },
		{ V1_COMPAT, PROCESS_COMPAT },
		{ V1_CERTAIN, 0, THREAD_CRASHED },
		{ V1_HUNG, 0, THREAD_ENDED_BY_OTHER },
	};
	struct process *process = &d->snapshot->process;
	struct thread *thread = d->thread;
	struct v1_victim old;

	d->has_victim = cursor__read(from, &old);
	process->start_time = old.start_time;
	process->since = old.process_since;
	process->pid = old.pid;
	process->ns_pid = old.ns_pid;
	process->local_pid = old.local_pid;
	process->parent_pid = old.parent_pid;
	process->uid = old.uid;
	process->nr_threads = old.nr_threads;
	process->nr_changes = old.nr_changes;
	process->nr_shed = old.shed;
	process->wait_status = old.exit_status;
	process->flags |= old.nr_changes > V1_CHANGE_RING ? PROCESS_CHANGES_DROPPED : 0;
	copy_name(process->comm, old.process_comm);

	thread->since = old.thread_since;
	thread->thread_pointer = old.thread_pointer;
	thread->blocked = old.blocked;
	thread->tid = old.tid;
	thread->ns_tid = old.ns_tid;
	copy_name(thread->comm, old.comm);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		process->flags |= old.flags & flags[i][0] ? flags[i][1] : 0;
		thread->flags |= old.flags & flags[i][0] ? flags[i][2] : 0;
	}
}

static void read_signal(struct decoder *d, struct cursor *from)
{
	struct delivery *delivery = vec__push(&d->thread->deliveries, (struct delivery){});
	struct v1_signal old;

	cursor__read(from, &old);
	*delivery = (struct delivery){
		old.tai,
		old.signo,
		old.code,
		old.flags,
		old.cpu,
		.altstack = old.altstack,
		.altstack_size = old.altstack_size,
		.send_call = old.send_call,
		.regs = registers__of(old.regs, V1_NR_REGS),
		.prior = { old.prior_tai, old.prior_ip, old.prior_sp, old.prior_signo,
			   old.prior_flags },
		.code_len = min(old.code_len, sizeof(old.code_bytes)),
		.nr_faults = old.nr_faults,
	};
	memcpy(delivery->info, old.info, sizeof(old.info));
	memcpy(delivery->trap_details, old.trap_details, sizeof(old.trap_details));
	memcpy(delivery->code_bytes, old.code_bytes, sizeof(old.code_bytes));
}

/* The signal that a section of faults or branches belongs to. */
static struct delivery *signal_before(struct decoder *d, struct cursor *from)
{
	from->overrun |= !d->thread->deliveries.nr;
	return from->overrun ? NULL : vec__last(&d->thread->deliveries);
}

static void read_faults(struct decoder *d, struct cursor *from)
{
	size_t nr = min(from->left / sizeof(struct v1_fault), V1_FAULT_RING), oldest;
	struct delivery *delivery = signal_before(d, from);
	struct v1_fault ring[V1_FAULT_RING];

	if (!delivery)
		return;
	cursor__copy(from, ring, nr * sizeof(*ring));
	oldest = nr == V1_FAULT_RING ? delivery->nr_faults : 0;
	for (size_t i = 0; i < nr; i++) {
		const struct v1_fault *old = &ring[(oldest + i) % V1_FAULT_RING];

		vec__push(&delivery->faults,
			  (struct page_fault){ old->tai, old->address, old->ip, old->code,
					       .seq = old->seq, .cpu = old->cpu });
	}
}

static void read_branches(struct decoder *d, struct cursor *from)
{
	struct delivery *delivery = signal_before(d, from);
	struct v1_branch old;

	/* No branch comes from 0: what follows one that seems to is padding, or stale. */
	while (delivery && from->left && delivery->branches.nr < MAX_BRANCHES_1 &&
	       cursor__read(from, &old) && old.from)
		vec__push(&delivery->branches, (struct last_branch){ old.from, old.to });
}

static struct space *space_of(struct decoder *d)
{
	return d->scope == V1_OF_VICTIM ? &d->snapshot->space : &d->senders[d->scope].space;
}

static void read_memory(struct decoder *d, struct cursor *from)
{
	u64 address;

	if (cursor__read(from, &address))
		memory__add(&space_of(d)->memory, address, *from);
}

static void read_mapping(struct decoder *d, struct cursor *from)
{
	struct v1_mapping old;
	struct vma vma;

	from->overrun = !cursor__read(from, &old) || from->left > MAX_PATH_SIZE;
	vma = (struct vma){ old.start, old.end, old.offset, file_of(&old.file), old.flags };
	if (!from->overrun && (old.flags & MAPPING_FILE) && !(old.flags & MAPPING_SAME_PATH))
		vma.path = path__from_reversed(from, old.flags & MAPPING_PATH_CUT);
	space__add_vma(space_of(d), vma);
}

static void read_changes(struct decoder *d, struct cursor *from)
{
	struct v1_change old;

	while (from->left && d->snapshot->changes.nr <= MAX_CRASH_CHANGES &&
	       cursor__read(from, &old)) {
		struct map_change change = {
			old.tai,
			old.start,
			old.start + old.pages * V1_PAGE_SIZE,
			old.ip,
			.tid = old.tid,
			.ns_tid = old.ns_tid,
			.cpu = old.cpu,
			.call = old.call_and_flags & 0xf,
			.flags = old.call_and_flags >> 4 |
				 (d->scope == V1_OF_PARENT ? CHANGE_INHERITED : 0),
			.prot = old.prots & 0xf,
			.old_prot = old.prots >> 4,
		};

		copy_name(change.comm, old.comm);
		vec__push(&d->snapshot->changes, change);
	}
}

static void read_call_stack(struct decoder *d, struct cursor *from)
{
	struct v1_call_stack old;
	struct map_change *stack;

	from->overrun = !cursor__read(from, &old) || d->stacks.nr == MAX_CRASH_CHANGES;
	stack = vec__push(&d->stacks,
			  (struct map_change){ .tai = old.tai,
					       .pid = old.pid,
					       .regs = registers__of(old.regs, V1_NR_REGS) });
	stack->stack = (struct region){ stack->regs.value[d->snapshot->host.arch->sp] &
						-V1_STACK_ALIGN,
					from->at, from->left };
}

static void read_cgroup(struct decoder *d, struct cursor *from)
{
	free(d->snapshot->process.cgroup);
	d->snapshot->process.cgroup = path__from_reversed(from, false);
}

static void read_sender(struct decoder *d, struct cursor *from)
{
	struct signal_sender *sender = &d->senders[d->scope];
	struct v1_sender old;

	cursor__read(from, &old);
	*sender = (struct signal_sender){ old.tai,
					  old.pid,
					  old.tid,
					  old.ns_tid,
					  old.uid,
					  old.signo,
					  old.call,
					  .regs = registers__of(old.regs, V1_NR_REGS),
					  .space = sender->space };
	copy_name(sender->comm, old.comm);
}

static void read_module(struct decoder *d, struct cursor *from)
{
	struct module module;

	if (module__decode_1(&module, from))
		vec__push(&space_of(d)->modules.list, module);
}

static void read_crash_host(struct decoder *d, struct cursor *from)
{
	read_host(&d->snapshot->host, from);
}

static void read_events(struct decoder *d, struct cursor *from)
{
	struct event_words words;
	struct v1_event old;

	while (from->left && d->thread->events.nr <= MAX_CRASH_EVENTS && cursor__read(from, &old)) {
		struct event event = { old.tai, old.pid, old.tid, old.cpu, old.type };

		copy_name(event.comm, old.comm);
		memcpy(words.at, old.words, sizeof(old.words));
		words.data = cursor__slice(from, old.size);
		cursor__take(from, -(size_t)old.size % sizeof(u64));
		event__from_words(&event, &words);
		vec__push(&d->thread->events, event);
	}
}

static void read_jit_symbols(struct decoder *d, struct cursor *from)
{
	while (from->left && d->snapshot->jit_symbols.nr <= MAX_JIT_SYMBOLS) {
		struct jit_symbol *symbol = vec__push(&d->snapshot->jit_symbols,
						      (struct jit_symbol){});

		cursor__read(from, &symbol->start);
		cursor__read(from, &symbol->size);
		symbol->name = cursor__string(from);
	}
}

static void read_clock_steps(struct decoder *d, struct cursor *from)
{
	for (d->nr_steps = 0; from->left && d->nr_steps < MAX_CLOCK_STEPS; d->nr_steps++) {
		cursor__read(from, &d->steps[d->nr_steps].before);
		cursor__read(from, &d->steps[d->nr_steps].after);
	}
}

static void read_exe(struct decoder *d, struct cursor *from)
{
	d->snapshot->process.exe = cursor__string(from);
}

static void read_site(struct decoder *d, struct cursor *from)
{
	struct v1_site old;

	cursor__read(from, &old);
	d->snapshot->process.location = old.id;
	d->snapshot->process.flags |= old.brief ? PROCESS_ABRIDGED : 0;
}

static void read_crash_format(struct decoder *d, struct cursor *from)
{
	read_format(&d->snapshot->formats, from);
}

/* Each marks its cursor as overrun if the section makes no sense. */
static void (*const readers[])(struct decoder *, struct cursor *) = {
	[V1_VICTIM] = read_victim,
	[V1_SIGNAL] = read_signal,
	[V1_FAULTS] = read_faults,
	[V1_BRANCHES] = read_branches,
	[V1_MEMORY] = read_memory,
	[V1_MAPPING] = read_mapping,
	[V1_CHANGES] = read_changes,
	[V1_CALL_STACK] = read_call_stack,
	[V1_CGROUP] = read_cgroup,
	[V1_SENDER] = read_sender,
	[V1_MODULE] = read_module,
	[V1_HOST] = read_crash_host,
	[V1_EVENTS] = read_events,
	[V1_JIT_SYMBOLS] = read_jit_symbols,
	[V1_CLOCK_STEPS] = read_clock_steps,
	[V1_EXE] = read_exe,
	[V1_SITE] = read_site,
	[V1_TRACEPOINT] = read_crash_format,
};

static const char *read_sections(struct decoder *d, struct cursor from)
{
	struct v1_section section;
	struct cursor body;

	while (next_section(&from, &section, &body)) {
		const char *limit;

		if (section.type >= ARRAY_SIZE(readers) || !readers[section.type] ||
		    section.scope >= V1_NR_SCOPES)
			continue;
		d->scope = section.scope;
		readers[section.type](d, &body);
		limit = snapshot__exceeded_limit(d->snapshot);
		if (limit || body.overrun)
			return limit ?: MALFORMED;
	}
	return from.overrun || !d->has_victim || !d->thread->deliveries.nr ? MALFORMED : NULL;
}

const char *snapshot__decode_1(struct snapshot *snapshot, struct cursor from)
{
	struct decoder d = { snapshot, snapshot__add_ended(snapshot) };
	const char *problem;

	snapshot->host = (struct host){ arch__find(EM_X86_64), V1_PAGE_SIZE };
	problem = read_sections(&d, from);
	for (int scope = 0; scope < V1_NR_SCOPES; scope++) {
		if (d.senders[scope].signo)
			vec__push(&snapshot->senders, d.senders[scope]);
		else
			space__exit(&d.senders[scope].space);
	}
	problem = problem ?: snapshot__exceeded_limit(snapshot);
	if (!problem) {
		vec__for_each(stack, &d.stacks)
			snapshot__join_stack(snapshot, stack);
		snapshot__undo_clock_steps(snapshot, d.steps, d.nr_steps);
		snapshot__settle_changes(snapshot);
	}
	vec__exit(&d.stacks);
	return problem;
}

static void read_handled(struct metadata *metadata, struct cursor *from)
{
	struct handled_site *site;
	struct v1_handled old;

	from->overrun = !cursor__read(from, &old) || metadata->sites.nr == MAX_HANDLED_SITES;
	site = vec__push(&metadata->sites,
			 (struct handled_site){ { old.start_time, old.ip, old.pid, old.signo },
						old.count,
						old.first_tai,
						old.last_tai,
						old.code });
	copy_name(site->comm, old.comm);
}

const char *metadata__decode_1(struct metadata *metadata, enum record_type type, struct cursor from)
{
	struct v1_section section;
	struct cursor body;
	u64 counts[4];

	if (type == RECORD_COUNTERS) {
		cursor__read(&from, &counts);
		metadata->counters = (struct counters){ counts[0], counts[1], counts[2],
							counts[3] };
		return from.overrun ? MALFORMED : NULL;
	}
	while (next_section(&from, &section, &body)) {
		if (section.type == V1_HOST)
			read_host(&metadata->host, &body);
		else if (section.type == V1_TRACEPOINT)
			read_format(&metadata->formats, &body);
		else if (section.type == V1_HANDLED)
			read_handled(metadata, &body);
		else if (section.type == V1_MODULE && metadata->sites.nr)
			module__decode_1(&vec__last(&metadata->sites)->module, &body);
		if (body.overrun)
			return MALFORMED;
	}
	return from.overrun ? MALFORMED : NULL;
}
