// SPDX-License-Identifier: GPL-2.0-only
#include "random-records.h"
#include <elf.h>
#include "synthetic.h"

#define TEXT "0123456789abcdefghijklmnopqrstuvwxyz"

static void scramble(u64 *seed, void *object, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)object)[i] = next_random(seed);
}

#define random_item(seed, list)                                                      \
	({                                                                           \
		typeof((list)->at) added = vec__push(list, (typeof(*(list)->at)){}); \
		scramble(seed, added, sizeof(*added));                               \
		added;                                                               \
	})

#define clear(field)	  memset(&(field), 0, sizeof(field))
#define name(seed, array) random_name(seed, array, sizeof(array))
#define several(seed)	  for (u64 left = 1 + next_random(seed) % 3; left; left--)

/* Never empty. */
static const char *random_text(u64 *seed, size_t longest)
{
	return &TEXT[strlen(TEXT) - 1 - next_random(seed) % min(longest, strlen(TEXT))];
}

static void random_name(u64 *seed, char *name, size_t size)
{
	const char *text = random_text(seed, size - 1);

	memset(name, 0, size);
	memcpy(name, text, strlen(text) + 1);
}

static void random_region(u64 *seed, struct region *region)
{
	region->bytes = (const u8 *)random_text(seed, SIZE_MAX);
	region->size = strlen((const char *)region->bytes);
}

static void settle_registers(struct registers *regs)
{
	for (int reg = 0; reg < MAX_REGS; reg++)
		regs->value[reg] *= registers__has(regs, reg);
}

static void random_host(u64 *seed, struct host *host)
{
	scramble(seed, host, sizeof(*host));
	host->arch = arch__find(EM_X86_64);
	host->page_size = KiB << next_random(seed) % 11;
	name(seed, host->name);
	name(seed, host->kernel);
	name(seed, host->cpu);
	name(seed, host->version);
	name(seed, host->lbr_status);
}

static void settle_module(u64 *seed, struct module *module)
{
	struct build_id *id = &module->info.build_id;

	id->size %= BUILD_ID_MAX + 1;
	memset(id->bytes + id->size, 0, BUILD_ID_MAX - id->size);
	module->path = random_text(seed, SIZE_MAX);
}

static void random_space(u64 *seed, struct space *space)
{
	u64 address = 0;

	clear(*space);
	several(seed)
	{
		struct vma *vma = random_item(seed, &space->vmas);
		struct region *region = random_item(seed, &space->memory.regions);

		region->address = vma->start = address += next_random(seed);
		vma->end = address += KiB + next_random(seed);
		vma->flags &= ~MAPPING_SAME_PATH;
		vma->build_id = (struct build_id){};
		vma->path = xstrdup(random_text(seed, SIZE_MAX));
		random_region(seed, region);
		settle_module(seed, random_item(seed, &space->modules.list));
	}
}

static void random_delivery(u64 *seed, struct thread *thread)
{
	struct delivery *delivery = random_item(seed, &thread->deliveries);

	clear(delivery->faults);
	clear(delivery->branches);
	settle_registers(&delivery->regs);
	delivery->code_len %= CODE_BYTES + 1;
	memset(delivery->code_bytes + delivery->code_len, 0, CODE_BYTES - delivery->code_len);
	several(seed)
	{
		random_item(seed, &delivery->faults);
		random_item(seed, &delivery->branches);
	}
	clear(delivery->trap);
	clear(delivery->failed_frame);
	arch__complete(arch__find(EM_X86_64), delivery);
}

static void random_thread(u64 *seed, struct snapshot *snapshot)
{
	struct thread *thread = random_item(seed, &snapshot->threads);
	struct event event = { next_random(seed), snapshot->process.pid, thread->tid,
			       next_random(seed), EVENT_OFF_CPU };

	clear(thread->deliveries);
	clear(thread->events);
	clear(thread->state);
	clear(thread->syscall);
	clear(thread->regs);
	clear(thread->wait);
	snapshot->nr_ended++;
	name(seed, thread->comm);
	several(seed) random_delivery(seed, thread);
	name(seed, event.comm);
	scramble(seed, &event.off_cpu, sizeof(event.off_cpu));
	vec__push(&thread->events, event);
	event.type = EVENT_TRACEPOINT;
	clear(event.tracepoint.raw);
	event.tracepoint.raw = cursor__of(TEXT, sizeof(TEXT));
	vec__push(&thread->events, event);
}

static void random_other_thread(u64 *seed, struct snapshot *snapshot)
{
	struct thread *thread = random_item(seed, &snapshot->threads);

	clear(thread->deliveries);
	clear(thread->events);
	clear(thread->blocked);
	clear(thread->since);
	clear(thread->goroutine);
	name(seed, thread->comm);
	settle_registers(&thread->regs);
}

static void random_format(u64 *seed, struct tracepoint_formats *formats)
{
	struct tracepoint_format *format = random_item(seed, &formats->list);

	format->name = random_text(seed, SIZE_MAX);
	format->text = random_text(seed, SIZE_MAX);
}

static void random_context(u64 *seed, struct snapshot *snapshot)
{
	scramble(seed, &snapshot->context, sizeof(snapshot->context));
	name(seed, snapshot->context.parent_comm);
	name(seed, snapshot->context.hostname);
	name(seed, snapshot->context.names.pod);
	name(seed, snapshot->context.names.pod_namespace);
	name(seed, snapshot->context.names.container);
	snapshot->context.cwd = xstrdup(random_text(seed, SIZE_MAX));
	clear(snapshot->context.arguments);
	snapshot->context.arguments = cursor__of(TEXT, sizeof(TEXT));
	scramble(seed, &snapshot->last_words, sizeof(snapshot->last_words));
	snapshot->last_words.text = random_text(seed, SIZE_MAX);
	snapshot->last_words.stack = random_text(seed, SIZE_MAX);
	snapshot->last_words.log = random_text(seed, SIZE_MAX);
	scramble(seed, &snapshot->heap.roots, sizeof(snapshot->heap.roots));
	several(seed)
	{
		struct logged_free *entry = random_item(seed, &snapshot->heap.frees);

		settle_registers(&entry->regs);
		random_region(seed, &entry->stack);
	}
}

static void random_call(u64 *seed, struct logged_free *call)
{
	call->address = call->check_word = call->flags = 0;
	settle_registers(&call->regs);
	random_region(seed, &call->stack);
}

static void random_chase(u64 *seed, struct chase_evidence *chase)
{
	scramble(seed, &chase->roots, sizeof(chase->roots));
	scramble(seed, &chase->watched, sizeof(chase->watched));
	chase->roots.stack_start |= 1;
	chase->watched.address |= 1;
	name(seed, chase->watched.comm);
	random_call(seed, &chase->watched.last);
	several(seed)
	{
		struct guarded_block *block = random_item(seed, &chase->blocks);

		random_call(seed, &block->allocated);
		random_call(seed, &block->freed);
	}
}

void random_crash(u64 *seed, struct snapshot *snapshot)
{
	*snapshot = (struct snapshot){};
	random_host(seed, &snapshot->host);
	scramble(seed, &snapshot->process, sizeof(snapshot->process));
	name(seed, snapshot->process.comm);
	snapshot->process.exe = random_text(seed, SIZE_MAX);
	snapshot->process.cgroup = xstrdup(random_text(seed, SIZE_MAX));
	random_space(seed, &snapshot->space);
	random_context(seed, snapshot);
	random_chase(seed, &snapshot->chase);
	several(seed)
	{
		struct map_change *change = random_item(seed, &snapshot->changes);
		struct signal_sender *sender = random_item(seed, &snapshot->senders);

		name(seed, change->comm);
		settle_registers(&change->regs);
		random_region(seed, &change->stack);
		name(seed, sender->comm);
		settle_registers(&sender->regs);
		random_space(seed, &sender->space);
		random_item(seed, &snapshot->jit_symbols)->name = random_text(seed, SIZE_MAX);
		random_item(seed, &snapshot->noted_symbols)->name = random_text(seed, SIZE_MAX);
		random_item(seed, &snapshot->invocations);
		random_thread(seed, snapshot);
		random_format(seed, &snapshot->formats);
	}
	several(seed) random_other_thread(seed, snapshot);
}

void random_metadata(u64 *seed, struct metadata *metadata)
{
	*metadata = (struct metadata){};
	random_host(seed, &metadata->host);
	scramble(seed, &metadata->counters, sizeof(metadata->counters));
	several(seed)
	{
		struct handled_site *site = random_item(seed, &metadata->sites);
		struct process_rate *rate = random_item(seed, &metadata->rates);

		name(seed, site->comm);
		settle_module(seed, &site->module);
		if (next_random(seed) % 2)
			clear(site->module);
		name(seed, rate->comm);
		random_format(seed, &metadata->formats);
	}
}
