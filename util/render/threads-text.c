// SPDX-License-Identifier: GPL-2.0-only
/* The other threads, with those that have the same stack folded into one line. */
#include "render/report-text.h"

#include "base/hashmap.h"
#include "model/terms.h"
#include "render/stack-text.h"
#include "runtimes/frames.h"

#define MAX_GROUPS	12
#define MAX_NAME_COLUMN 28
#define OWN_FRAMES	3
#define MAX_LISTED_TIDS 64

/* What is most likely to bear on the crash comes first. */
enum rank { RANK_DEADLOCKED, RANK_IN_EXIT, RANK_AWAITED, RANK_BUSY, RANK_IDLE, RANK_NO_STACK };

struct group {
	const struct report_thread *first;
	const struct stack *stack;
	VEC(const struct report_thread *) members;
	bool names_differ;
	enum rank rank;
};

struct groups_of_threads {
	VEC(struct group) list;
	struct stack *stacks; /* one for each thread, with its interpreted frames */
};

static bool is_in_exit(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if ((frame__is(frame, "exit") || frame__is(frame, "__run_exit_handlers")) &&
		    !frame->inlined)
			return true;
	}
	return false;
}

static bool ends_in_script(const struct stack *stack)
{
	return stack->frames.nr && vec__last(&stack->frames)->language;
}

static u64 key_of(const struct report_thread *thread, const struct stack *stack, bool is_awaited)
{
	u64 key = hash_mix(hash_string(thread->state, thread->syscall), thread->waits_for);

	vec__for_each(frame, &stack->frames)
		key = frame->language ? hash_string(hash_mix(key, frame->line), frame->function) :
					hash_mix(key, frame->ip ?: frame->offset);
	/* Other lines name it, so it must be found. */
	return is_awaited ? hash_mix(key, thread->tid) : key;
}

static enum rank rank_of(const struct report_thread *thread, const struct stack *stack,
			 const struct report *report, bool is_awaited)
{
	vec__for_each(member, &report->deadlock) {
		if (*member == thread->ns_tid)
			return RANK_DEADLOCKED;
	}
	if (is_in_exit(stack))
		return RANK_IN_EXIT;
	if (is_awaited)
		return RANK_AWAITED;
	if (thread->lacks_stack)
		return RANK_NO_STACK;
	return thread->state == STATE_SLEEPING && !thread->waits_for ? RANK_IDLE : RANK_BUSY;
}

static int by_rank(const void *a, const void *b)
{
	const struct group *x = a, *y = b;

	if (x->rank != y->rank)
		return compare(x->rank, y->rank);
	return compare(x->members.nr, y->members.nr) ?: compare(x->first->tid, y->first->tid);
}

static void fold(struct groups_of_threads *groups, const struct report *report, bool whole)
{
	struct hashmap by_key = {}, holders = {};

	groups->stacks = xzalloc((report->threads.nr + 1) * sizeof(struct stack));
	for (size_t i = 1; i < report->threads.nr; i++)
		stack__merge(&groups->stacks[i], &report->threads.at[i].stack,
			     &report->threads.at[i].script, whole);
	vec__for_each(thread, &report->threads) {
		if (thread->waits_for && thread->wait_kind == WAITS_FOR_MUTEX)
			hashmap__put(&holders, thread->waits_for, thread);
	}
	for (size_t i = 1; i < report->threads.nr; i++) {
		const struct report_thread *thread = &report->threads.at[i];
		const struct stack *stack = &groups->stacks[i];
		bool is_awaited = hashmap__get(&holders, thread->ns_tid);
		u64 key = key_of(thread, stack, is_awaited);
		struct group *group;

		/* No name that a scrubbed report has may stay unseen. */
		if (whole && report->is_scrubbed)
			key = hash_string(key, thread->comm);
		if (!hashmap__get(&by_key, key)) {
			vec__push(&groups->list,
				  (struct group){
					  thread, stack,
					  .rank = rank_of(thread, stack, report, is_awaited) });
			hashmap__put(&by_key, key, (void *)groups->list.nr);
		}
		group = &groups->list.at[(size_t)hashmap__get(&by_key, key) - 1];
		group->names_differ |= strcmp(thread->comm ?: "", group->first->comm ?: "") != 0;
		vec__push(&group->members, thread);
	}
	vec__sort(&groups->list, by_rank);
	hashmap__exit(&by_key, NULL);
	hashmap__exit(&holders, NULL);
}

static struct text name_of(const struct report *report, const struct group *group)
{
	if (!group->first->ns_tid)
		return group->members.nr == 1 ? textf("goroutine %u", group->first->tid) :
						textf("%zu goroutines", group->members.nr);
	if (group->members.nr == 1)
		return report__thread_text(report, group->first);
	if (!group->first->comm || !strcmp(group->first->comm, report->process.comm ?: ""))
		return textf("%zu threads", group->members.nr);
	return textf("%zu x %s%s", group->members.nr, group->first->comm,
		     group->names_differ ? ", ..." : "");
}

static void describe_state(struct buffer *to, const struct report_thread *thread)
{
	const char *call = thread->syscall;

	if (thread->state == STATE_SLEEPING && call)
		buffer__puts(to, call);
	else
		buffer__printf(to, call ? "%s in %s" : "%s",
			       run_state_names[thread->state] ?: "unknown", call);
}

/* The script's own, if the thread runs one; else the program's own. Or NULL. */
static const struct frame *first_telling_frame(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (frame->language && frame->role == ROLE_USER)
			return frame;
	}
	return stack__own_frame(stack);
}

static bool is_telling(const struct frame *frame, const struct frame *first)
{
	if (first->language)
		return frame->language && frame->role == first->role;
	return !frame__is_plumbing(frame);
}

/* "futex < next_job queue.c:14 < worker" */
static void describe_stack(struct buffer *to, const struct group *group)
{
	const struct frame *own = first_telling_frame(group->stack);
	int shown = 0;

	vec__for_each(frame, &group->stack->frames) {
		char *name __free = NULL;

		if (own && !is_telling(frame, own) && !frame__is(frame, "exit"))
			continue;
		if (shown++ == OWN_FRAMES)
			break;
		name = frame__label_within(frame, MAX_NAME_COLUMN);
		buffer__printf(to, " < %.60s", name);
		if (frame == own && frame->file && frame->line)
			buffer__printf(to, " %s:%u", path__base(frame->file), frame->line);
	}
}

static void put_remark(struct page *page, size_t column, enum style style, const char *remark)
{
	if (!*remark)
		return;
	page__tab(page, column);
	page__wrap(page, style, remark);
}

static void put_tids(struct page *page, const struct report *report, size_t column,
		     const struct group *group)
{
	struct buffer text __buffer = {};

	for (size_t i = 0; i < min(group->members.nr, MAX_LISTED_TIDS) && group->members.nr > 1;
	     i++)
		buffer__printf(&text, "%s ",
			       group->first->ns_tid ?
				       report__thread_text(report, group->members.at[i]).s :
				       textf("%u", group->members.at[i]->tid).s);
	if (group->members.nr > MAX_LISTED_TIDS)
		buffer__puts(&text, "... (--json)");
	put_remark(page, column, STYLE_FAINT, buffer__string(&text));
}

/* For the caller to free. */
static char *wait_of(const struct report *report, const struct report_thread *thread)
{
	const struct report_thread *awaited =
		thread->waits_for ? report__find_thread(report, thread->waits_for) : NULL;

	if (!awaited)
		return xstrdup("");
	return describe_wait(thread->wait_kind,
			     awaited == thread ? NULL : report__thread_text(report, awaited).s);
}

static void put_group(struct page *page, const struct group *group, const struct report *report,
		      size_t column)
{
	char *wait __free = wait_of(report, group->first);
	struct buffer line __buffer = {};

	describe_state(&line, group->first);
	if (group->first->lacks_stack && !ends_in_script(group->stack))
		buffer__puts(&line, " (no stack)");
	else if (!page->verbose)
		describe_stack(&line, group);
	page__tab(page, BODY_COLUMN);
	page__put(page, STYLE_PLAIN, "%s", name_of(report, group).s);
	page__tab(page, column);
	page__wrap(page, STYLE_PLAIN, buffer__string(&line));
	put_remark(page, column, group->rank == RANK_DEADLOCKED ? STYLE_STRONG : STYLE_FAINT, wait);
	if (is_in_exit(group->stack))
		put_remark(page, column, STYLE_STRONG,
			   "is inside exit(), which frees what others may still use");
	if ((!group->stack->frames.nr && group->members.nr == 1) ||
	    !page__begin_details(page, "Stack"))
		return;
	put_tids(page, report, column, group);
	if (group->stack->frames.nr)
		stack__to_text(page, group->stack, (struct stack_notes){});
	page__end_details(page);
}

static void put_all_but_first(struct page *page, const char *label, const struct report *report)
{
	struct groups_of_threads groups = {};
	size_t width = 0, nr, unshown = 0;

	fold(&groups, report, page->verbose);
	nr = page->verbose ? groups.list.nr : min(groups.list.nr, MAX_GROUPS);
	for (size_t i = 0; i < nr; i++)
		width = max(width, strlen(name_of(report, &groups.list.at[i]).s));
	if (nr)
		page__label(page, label);
	for (size_t i = 0; i < groups.list.nr; i++) {
		if (i < nr)
			put_group(page, &groups.list.at[i], report,
				  BODY_COLUMN + min(width, MAX_NAME_COLUMN) + 2);
		else
			unshown += groups.list.at[i].members.nr;
		vec__exit(&groups.list.at[i].members);
	}
	if (unshown)
		put_remark(page, BODY_COLUMN, STYLE_FAINT, textf("... %zu more (-v)", unshown).s);
	vec__exit(&groups.list);
	for (size_t i = 0; i < report->threads.nr; i++)
		vec__exit(&groups.stacks[i].frames);
	free(groups.stacks);
}

void report__put_threads(struct page *page, const struct report *report)
{
	put_all_but_first(page, "Threads", report);
}

/* As threads that have no id in any namespace. */
void report__put_goroutines(struct page *page, const struct report *report)
{
	struct report as_threads = {};

	vec__push(&as_threads.threads, (struct report_thread){});
	vec__for_each(goroutine, &report->goroutines)
		vec__push(&as_threads.threads,
			  (struct report_thread){ goroutine->id, .state = STATE_SLEEPING,
						  .syscall = goroutine->call ?: "runnable",
						  .stack = goroutine->stack });
	put_all_but_first(page, "Goroutines", &as_threads);
	vec__exit(&as_threads.threads);
}
