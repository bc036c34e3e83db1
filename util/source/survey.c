// SPDX-License-Identifier: GPL-2.0-only
#include "source/survey.h"

#include <linux/futex.h>
#include <stdio.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "base/text.h"
#include "model/limits.h"
#include "source/withhold.h"

#define MAX_ARGUMENTS	(4 * KiB)
#define MAX_ENVIRONMENT (8 * MiB)
#define SPARE_STACKS	MiB /* in all, beyond what today's binaries needed */
#define NEAR_THREAD	(4 * KiB) /* its pthread_t, from its thread pointer */
#define MAX_UNTOUCHED	(16 * MiB)
#define CRAWLED_STACK	KiB
#define CRAWLED_BLOCK	128
#define CRAWL_LEVELS	2

/* After an overflow, @sp is below it. */
static const struct vma *stack_at(const struct space *space, u64 sp)
{
	const struct vma *vma = space__vma_at(space, sp);

	return vma__allows(vma, MAPPING_WRITE) ? vma : space__vma_above(space, sp);
}

static void find_wait(struct thread *thread, const struct snapshot *snapshot)
{
	const u32 waiting = 1 << FUTEX_WAIT | 1 << FUTEX_WAIT_BITSET | 1 << FUTEX_LOCK_PI |
			    1 << FUTEX_LOCK_PI2 | 1 << FUTEX_WAIT_REQUEUE_PI;
	const struct memory *memory = &snapshot->space.memory;
	const struct arch *arch = snapshot->host.arch;
	struct futex_wait *wait = &thread->wait;
	u64 arguments[NR_SYSCALL_ARGUMENTS] = {}, command;
	char *name __free = NULL;

	thread->syscall = thread->state == STATE_RUNNING || !thread->regs.known ?
				  -1 :
				  arch->outside->find_syscall(&thread->regs, memory, arguments);
	if (!thread->state)
		thread->state = thread->syscall >= 0 ? STATE_SLEEPING : STATE_RUNNING;
	name = syscall__name(arch->audit_arch, thread->syscall);
	if (!name || strcmp(name, "futex") != 0)
		return;
	command = (u32)arguments[1] & FUTEX_CMD_MASK;
	if (command >= 32 || !(waiting >> command & 1))
		return;
	*wait = (struct futex_wait){ arguments[0], command, arguments[2],
				     arguments[3] ? WAIT_HAS_TIMEOUT : 0 };
	if (memory__read(memory, wait->address, wait->words, sizeof(wait->words)) ==
	    sizeof(wait->words))
		wait->flags |= WAIT_HAS_WORDS;
}

/* Who joins a thread waits for the tid in its pthread_t to be cleared. */
static void find_exit_futexes(struct snapshot *snapshot)
{
	struct hashmap by_tid = {};

	vec__for_each(thread, &snapshot->threads) {
		if (!hashmap__get(&by_tid, thread->ns_tid))
			hashmap__put(&by_tid, thread->ns_tid, thread);
	}
	vec__for_each(waiter, &snapshot->threads) {
		struct thread *joined = waiter->wait.address ?
						hashmap__get(&by_tid, waiter->wait.value) :
						NULL;

		if (joined &&
		    waiter->wait.address + NEAR_THREAD - joined->thread_pointer < 2 * NEAR_THREAD)
			joined->exit_futex = waiter->wait.address;
	}
	hashmap__exit(&by_tid, NULL);
}

/* Some rules search the memory that is at hand for a value, so the likely places must be. */
static void crawl(struct survey *survey, u64 address, u64 size, int levels)
{
	const struct space *space = &survey->snapshot->space;
	u64 word;

	for (u64 at = address & -WORD_SIZE;
	     at < address + size &&
	     dump__fetch(survey->dump, at, &word, sizeof(word)) == sizeof(word);
	     at += WORD_SIZE) {
		const struct vma *vma = levels ? space__vma_at(space, word) : NULL;

		if (vma && (vma->flags & (MAPPING_WRITE | MAPPING_STACK)) == MAPPING_WRITE)
			crawl(survey, max(word - 2 * WORD_SIZE, vma->start), CRAWLED_BLOCK,
			      levels - 1);
	}
}

static void keep_evidence_of(struct survey *survey, const struct delivery *delivery)
{
	const struct snapshot *snapshot = survey->snapshot;
	const struct arch *arch = snapshot->host.arch;

	dump__keep(survey->dump, delivery->sp, snapshot->host.stack_size);
	crawl(survey, delivery->sp - arch->red_zone, CRAWLED_STACK, CRAWL_LEVELS);
	register_list__for_each(reg, &arch->general) {
		if (vma__allows(space__vma_at(&snapshot->space, delivery->regs.value[*reg]),
				MAPPING_WRITE))
			crawl(survey, delivery->regs.value[*reg] - 2 * WORD_SIZE, CRAWLED_BLOCK,
			      CRAWL_LEVELS - 1);
	}
}

/*
 * A verdict goes by as much of the stack as a recording has, so that the signatures agree. There,
 * the pages that a large frame has never touched do not count.
 */
static void mark_deep_stack(struct survey *survey, const struct delivery *first)
{
	struct snapshot *snapshot = survey->snapshot;
	const struct vma *stack = stack_at(&snapshot->space, first->sp);
	u64 red_zone = snapshot->host.arch->red_zone, start, end;

	if (!stack)
		return;
	start = max(first->sp - red_zone, stack->start);
	end = start + snapshot->host.stack_size + red_zone;
	for (u64 page = round_up(start, BLANK_SIZE);
	     page < min(end, stack->end) && page - start < MAX_UNTOUCHED; page += BLANK_SIZE)
		end += dump__is_blank(survey->dump, page) ? BLANK_SIZE : 0;
	if (end < stack->end) {
		snapshot->context.deep_start = end;
		snapshot->context.deep_end = stack->end;
	}
}

static void read_strings(struct survey *survey)
{
	struct process_context *context = &survey->snapshot->context;
	struct environment *environment = &survey->copies.environment;
	struct dump *dump = survey->dump;

	dump__copy(dump, dump->arguments, MAX_ARGUMENTS, &survey->arguments);
	context->arguments = cursor__of(survey->arguments.data, survey->arguments.size);
	context->arguments_size = survey->arguments.size ?
					  dump->arguments.end - dump->arguments.start :
					  0;
	environment->size = dump->environment.end - dump->environment.start;
	environment->has_size = dump__copy(dump, dump->environment, MAX_ENVIRONMENT,
					   &environment->text) &&
				dump->environment.end;
}

void survey__begin(struct survey *survey, struct symbols *symbols)
{
	struct snapshot *snapshot = survey->snapshot;
	struct memory *memory = &snapshot->space.memory;

	snapshot->host.flags |= HOST_NO_HISTORY;
	snapshot->host.stack_size = DEFAULT_STACK_SIZE;
	snapshot->process.flags |= PROCESS_CHANGES_MISSING;
	snprintf(snapshot->host.lbr_status, sizeof(snapshot->host.lbr_status),
		 "only a recording has branches");
	survey->dump->view = (struct view){ symbols, snapshot, &snapshot->space,
					    snapshot__tai(snapshot) };
	survey->dump->at_hand = *memory;
	*memory = (struct memory){ .fetch = dump__fetch, survey->dump };
	read_strings(survey);
	vec__for_each(thread, &snapshot->threads)
		find_wait(thread, snapshot);
	if (snapshot->nr_ended)
		survey__find_signals(survey);
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries)
			keep_evidence_of(survey, delivery);
	}
	survey__find_runtimes(survey);
	survey__find_goroutines(survey);
	if (snapshot->nr_ended) {
		if (survey__find_go_fault(survey))
			keep_evidence_of(survey, snapshot->threads.at->deliveries.at);
		mark_deep_stack(survey, snapshot->threads.at->deliveries.at);
	}
	snapshot__for_each_other(thread, snapshot) {
		if (dump__keep(survey->dump, thread->regs.value[snapshot->host.arch->sp], 1))
			thread->flags |= THREAD_HAS_STACK;
	}
	find_exit_futexes(snapshot);
	dump__list(survey->dump, memory);
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct range *)a)->start, ((const struct range *)b)->start);
}

/* A stack in the heap, as of a fiber, has no end that could be found. */
static struct range stack_from(const struct snapshot *snapshot, u64 sp)
{
	const struct vma *vma = stack_at(&snapshot->space, sp);
	u64 start = sp - min(sp, snapshot->host.arch->red_zone + DUMP_CHUNK);

	return (struct range){ start, !vma ? sp :
				      vma->flags & (MAPPING_HEAP | MAPPING_FILE) ?
					     sp + snapshot->host.stack_size :
					     vma->end };
}

/* Less is cut from a stack, where text lies beside return addresses. */
static void sort_into_kinds(struct survey *survey, const struct memory *kept)
{
	const struct snapshot *snapshot = survey->snapshot;
	struct copies *copies = &survey->copies;
	VEC(struct range) stacks = {};
	size_t next = 0;

	vec__for_each(thread, &snapshot->threads) {
		vec__push(&stacks,
			  stack_from(snapshot, thread->regs.value[snapshot->host.arch->sp]));
		vec__for_each(delivery, &thread->deliveries)
			vec__push(&stacks, stack_from(snapshot, delivery->sp));
	}
	vec__sort(&stacks, by_start);
	vec__for_each(region, &kept->regions) {
		bool is_stack;

		while (next < stacks.nr && stacks.at[next].end <= region->address)
			next++;
		is_stack = next < stacks.nr &&
			   stacks.at[next].start < region->address + region->size;
		vec__push(is_stack && copies->environment.has_size ? &copies->other_stacks.regions :
								     &copies->pointees.regions,
			  *region);
	}
	vec__exit(&stacks);
}

void survey__encode(struct survey *survey, struct buffer *to)
{
	struct snapshot *snapshot = survey->snapshot;
	struct memory kept __cleanup(memory__exit) = {};
	struct memory *memory = &snapshot->space.memory;
	u64 spare = min(SPARE_STACKS / snapshot->threads.nr, snapshot->host.stack_size);

	snapshot->context.nr_unkept = survey->dump->nr_refused;
	snapshot__for_each_other(thread, snapshot) {
		u64 sp = thread->regs.value[snapshot->host.arch->sp];

		dump__keep(survey->dump, sp, min(spare, stack_from(snapshot, sp).end - sp));
	}
	dump__list(survey->dump, &kept);
	sort_into_kinds(survey, &kept);
	memory__exit(memory);
	*memory = (struct memory){};
	memory__add_all(memory, &survey->messages);
	copies__add_pointees(&survey->copies, snapshot);
	memory__sort(memory);
	snapshot__withhold(snapshot, &survey->copies);
	copies__encode(&survey->copies, snapshot, to);
}

void survey__exit(struct survey *survey)
{
	buffer__exit(&survey->arguments);
	copies__exit(&survey->copies);
	memory__exit(&survey->messages);
}
