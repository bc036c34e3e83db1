// SPDX-License-Identifier: GPL-2.0-only
#include "format/sections.h"

#include "arch/arch.h"
#include "format/event-words.h"

#define number(field) fields__number(fields, field)
#define name(array)   fields__name(fields, array, sizeof(array))

void fields__host(struct fields *fields, struct host *host)
{
	u64 machine = host->arch ? host->arch->machine : 0;

	number(machine);
	if (fields->from)
		host->arch = arch__find(machine);
	number(host->page_size);
	number(host->recording);
	number(host->stepped_back);
	fields__signed(fields, host->tai_offset);
	number(host->flags);
	number(host->stack_size);
	for (int i = 0; i < CPU_FEATURE_WORDS; i++)
		number(host->cpu_features[i]);
	name(host->name);
	name(host->kernel);
	name(host->cpu);
	name(host->version);
	name(host->lbr_status);
	number(host->code_bits);
	number(host->source);
}

void fields__process(struct fields *fields, struct process *process)
{
	number(process->pid);
	number(process->ns_pid);
	number(process->local_pid);
	number(process->parent_pid);
	number(process->uid);
	number(process->start_time);
	number(process->since);
	number(process->location);
	number(process->nr_threads);
	number(process->nr_changes);
	number(process->nr_shed);
	number(process->flags);
	fields__signed(fields, process->wait_status);
	name(process->comm);
	fields__string(fields, &process->exe);
	fields__owned_string(fields, &process->cgroup);
}

void fields__thread(struct fields *fields, struct thread *thread)
{
	number(thread->ns_tid);
	number(thread->flags);
	number(thread->since);
	number(thread->thread_pointer);
	number(thread->blocked);
	name(thread->comm);
	number(thread->exit_futex);
	number(thread->goroutine.sp);
	number(thread->goroutine.ip);
	fields__signed(fields, thread->goroutine.shift);
	number(thread->goroutine.panicker);
	number(thread->goroutine.panic);
	number(thread->goroutine.all);
}

static void wait_fields(struct fields *fields, struct futex_wait *wait)
{
	number(wait->address);
	number(wait->command);
	number(wait->value);
	number(wait->flags);
	for (int i = 0; i < WAIT_WORDS; i++)
		number(wait->words[i]);
}

void fields__delivery(struct fields *fields, struct delivery *delivery)
{
	size_t code_len;

	number(delivery->tai);
	fields__signed(fields, delivery->signo);
	fields__signed(fields, delivery->code);
	number(delivery->flags);
	number(delivery->cpu);
	for (size_t i = 0; i < ARRAY_SIZE(delivery->info); i++)
		number(delivery->info[i]);
	for (size_t i = 0; i < NR_TRAP_DETAILS; i++)
		number(delivery->trap_details[i]);
	number(delivery->altstack);
	number(delivery->altstack_size);
	number(delivery->send_call);
	number(delivery->nr_faults);
	number(delivery->prior.tai);
	number(delivery->prior.ip);
	number(delivery->prior.sp);
	fields__signed(fields, delivery->prior.signo);
	number(delivery->prior.flags);
	fields__registers(fields, &delivery->regs);
	code_len = fields__array(fields, delivery->code_bytes, delivery->code_len, CODE_BYTES);
	if (fields->from)
		delivery->code_len = code_len;
	wait_fields(fields, &delivery->wait);
}

void fields__fault(struct fields *fields, struct page_fault *fault)
{
	number(fault->tai);
	number(fault->address);
	number(fault->ip);
	number(fault->code);
	number(fault->seq);
	number(fault->cpu);
}

void fields__branch(struct fields *fields, struct last_branch *branch)
{
	number(branch->from);
	number(branch->to);
}

void fields__event(struct fields *fields, struct event *event)
{
	struct event_words words = event__to_words(event);

	number(event->type);
	number(event->tai);
	number(event->cpu);
	name(event->comm);
	for (int i = 0; i < EVENT_WORDS; i++)
		number(words.at[i]);
	fields__bytes(fields, &words.data);
	if (fields->from)
		event__from_words(event, &words);
}

static void file_fields(struct fields *fields, struct file_id *file)
{
	number(file->dev);
	number(file->ino);
	number(file->size);
	number(file->mtime);
	number(file->fs_magic);
}

void fields__vma(struct fields *fields, struct vma *vma)
{
	number(vma->start);
	number(vma->end);
	number(vma->flags);
	number(vma->offset);
	file_fields(fields, &vma->file);
	fields__owned_string(fields, &vma->path);
}

void fields__module(struct fields *fields, struct module *module)
{
	struct module_info *info = &module->info;
	size_t id_size;

	number(info->start);
	number(info->end);
	number(info->flags);
	number(info->offset);
	file_fields(fields, &info->file);
	number(info->owner);
	number(info->loaded);
	number(info->removed);
	id_size = fields__array(fields, info->build_id.bytes, info->build_id.size, BUILD_ID_MAX);
	fields__string(fields, &module->path);
	number(info->head_crc);
	if (fields->from) {
		info->build_id.size = id_size;
		module->path = module->path ?: "";
	}
}

static void bytes_of_region(struct fields *fields, struct region *region)
{
	struct cursor bytes = cursor__of(region->bytes, region->size);

	fields__bytes(fields, &bytes);
	if (fields->from)
		*region = (struct region){ region->address, bytes.at, bytes.left };
}

void fields__memory(struct fields *fields, struct region *region, u64 base)
{
	u64 distance = region->address - base;

	number(distance);
	if (fields->from)
		region->address = base + distance;
	bytes_of_region(fields, region);
}

void fields__change(struct fields *fields, struct map_change *change)
{
	number(change->tai);
	number(change->call);
	number(change->start);
	number(change->end);
	number(change->flags);
	number(change->prot);
	number(change->old_prot);
	number(change->pid);
	number(change->ns_tid);
	number(change->cpu);
	number(change->ip);
	name(change->comm);
	fields__registers(fields, &change->regs);
	number(change->stack.address);
	bytes_of_region(fields, &change->stack);
}

void fields__sender(struct fields *fields, struct signal_sender *sender)
{
	number(sender->tai);
	fields__signed(fields, sender->signo);
	number(sender->call);
	number(sender->pid);
	number(sender->ns_tid);
	number(sender->uid);
	name(sender->comm);
	fields__registers(fields, &sender->regs);
}

void fields__other_thread(struct fields *fields, struct thread *thread)
{
	number(thread->ns_tid);
	number(thread->state);
	fields__signed(fields, thread->syscall);
	number(thread->exit_futex);
	name(thread->comm);
	number(thread->thread_pointer);
	fields__registers(fields, &thread->regs);
	wait_fields(fields, &thread->wait);
	number(thread->flags);
	number(thread->goroutine.all);
}

void fields__context(struct fields *fields, struct process_context *context)
{
	number(context->uptime);
	number(context->rss);
	number(context->parent_pid);
	number(context->parent_local_pid);
	name(context->parent_comm);
	fields__owned_string(fields, &context->cwd);
	number(context->arguments_size);
	fields__bytes(fields, &context->arguments);
	number(context->nr_shed);
	number(context->memory_limit);
	number(context->limit_levels_up);
	number(context->deep_start);
	number(context->deep_end);
	number(context->bytes_cut);
	number(context->nr_unkept);
	number(context->limit.resource);
	number(context->limit.value);
	number(context->symptom);
	name(context->hostname);
	name(context->names.pod);
	name(context->names.pod_namespace);
	name(context->names.container);
}

void fields__taken(struct fields *fields, u64 *taken)
{
	number(*taken);
}

void fields__last_words(struct fields *fields, struct last_words *words)
{
	number(words->source);
	number(words->flags);
	fields__string(fields, &words->text);
	fields__string(fields, &words->stack);
	fields__string(fields, &words->log);
}

void fields__heap(struct fields *fields, struct heap_roots *roots)
{
	for (int i = 0; i < HEAP_THREADS; i++) {
		number(roots->tcaches[i]);
		number(roots->arenas[i]);
	}
	number(roots->log_flags);
	number(roots->last_freed);
	number(roots->sound_chunk);
	number(roots->damaged_word);
	number(roots->walk_flags);
	number(roots->earlier_chunk);
}

void fields__free(struct fields *fields, struct logged_free *entry)
{
	number(entry->address);
	number(entry->tai);
	number(entry->check_word);
	number(entry->ns_tid);
	number(entry->flags);
	fields__registers(fields, &entry->regs);
	number(entry->stack.address);
	bytes_of_region(fields, &entry->stack);
}

void fields__chase(struct fields *fields, struct chase_roots *roots)
{
	number(roots->heap_start);
	number(roots->stack_start);
	number(roots->flags);
	number(roots->pool_start);
	number(roots->pool_end);
	number(roots->complaint);
	number(roots->complaint_address);
}

static void call_fields(struct fields *fields, struct logged_free *call)
{
	number(call->tai);
	number(call->ns_tid);
	fields__registers(fields, &call->regs);
	number(call->stack.address);
	bytes_of_region(fields, &call->stack);
}

void fields__guarded(struct fields *fields, struct guarded_block *block)
{
	number(block->address);
	number(block->size);
	number(block->start);
	number(block->end);
	number(block->flags);
	call_fields(fields, &block->allocated);
	call_fields(fields, &block->freed);
}

void fields__watched(struct fields *fields, struct watched_word *word)
{
	number(word->address);
	number(word->may_have_missed);
	number(word->is_after);
	number(word->tid);
	name(word->comm);
	call_fields(fields, &word->last);
}

void fields__jit_symbol(struct fields *fields, struct jit_symbol *symbol)
{
	number(symbol->start);
	number(symbol->size);
	fields__string(fields, &symbol->name);
}

static void text_fields(struct fields *fields, struct script_text *text)
{
	number(text->address);
	number(text->size);
	number(text->width);
}

void fields__invocation(struct fields *fields, struct invocation *invocation)
{
	number(invocation->language);
	number(invocation->version);
	number(invocation->depth);
	number(invocation->flags);
	number(invocation->anchor);
	fields__signed(fields, invocation->position);
	number(invocation->first_line);
	text_fields(fields, &invocation->name);
	text_fields(fields, &invocation->file);
	text_fields(fields, &invocation->lines);
}

void fields__noted_symbol(struct fields *fields, struct noted_symbol *symbol)
{
	number(symbol->dev);
	number(symbol->ino);
	number(symbol->start);
	number(symbol->size);
	number(symbol->is_local);
	fields__string(fields, &symbol->name);
}

void fields__format(struct fields *fields, struct tracepoint_format *format)
{
	number(format->id);
	fields__string(fields, &format->name);
	fields__string(fields, &format->text);
}

void fields__counters(struct fields *fields, struct counters *counters)
{
	number(counters->lost_crashes);
	number(counters->lost_faults);
	number(counters->lost_other);
	number(counters->late);
}

void fields__handled_site(struct fields *fields, struct handled_site *site)
{
	bool has_module = site->module.path;

	number(site->key.pid);
	number(site->key.start_time);
	number(site->key.ip);
	fields__signed(fields, site->key.signo);
	fields__signed(fields, site->code);
	number(site->count);
	number(site->first_tai);
	number(site->last_tai);
	name(site->comm);
	number(has_module);
	if (has_module)
		fields__module(fields, &site->module);
}

void fields__rate(struct fields *fields, struct process_rate *rate)
{
	number(rate->pid);
	number(rate->faults);
	number(rate->handled);
	name(rate->comm);
}
