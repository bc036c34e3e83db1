// SPDX-License-Identifier: GPL-2.0-only
#include "render/threads-text.h"

#include "runtimes/frames.h"
#include "render/process-terms.h"
#include "render/stack-text.h"

#define MAX_GROUPS	12
#define MAX_NAME_COLUMN 28
#define OWN_FRAMES	3
#define MAX_LISTED_TIDS 64

/* What is most likely to bear on the crash comes first. */
enum rank { RANK_DEADLOCKED, RANK_IN_EXIT, RANK_AWAITED, RANK_BUSY, RANK_IDLE, RANK_NO_STACK };

struct group {
	const struct peer *first;
	const struct stack *stack;
	VEC(const struct peer *) members;
	bool names_differ;
	enum rank rank;
};

struct groups_of_threads {
	VEC(struct group) list;
	struct stack *stacks; /* one for each peer, with its interpreted frames */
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

static bool has_stack(const struct peer *peer)
{
	return peer->memory->regions.nr;
}

static bool ends_in_script(const struct stack *stack)
{
	return stack->frames.nr && vec__last(&stack->frames)->language;
}

static u64 key_of(const struct peer *peer, const struct stack *stack, bool is_awaited)
{
	u64 key = hash_mix(hash_mix(peer->state, peer->syscall), (size_t)peer->waits_for);

	vec__for_each(frame, &stack->frames)
		key = frame->language ? hash_string(hash_mix(key, frame->line), frame->function) :
					hash_mix(key, frame->ip);
	/* Other lines name it, so it must be found. */
	return is_awaited ? hash_mix(key, peer->tid) : key;
}

static enum rank rank_of(const struct peer *peer, const struct stack *stack,
			 const struct peers *peers, bool is_awaited)
{
	vec__for_each(member, &peers->deadlock) {
		if (*member == peer)
			return RANK_DEADLOCKED;
	}
	if (is_in_exit(stack))
		return RANK_IN_EXIT;
	if (is_awaited)
		return RANK_AWAITED;
	if (!has_stack(peer))
		return RANK_NO_STACK;
	return peer->state == STATE_SLEEPING && !peer->waits_for ? RANK_IDLE : RANK_BUSY;
}

static int by_rank(const void *a, const void *b)
{
	const struct group *x = a, *y = b;

	return compare(x->rank, y->rank)		     ?:
		       compare(x->members.nr, y->members.nr) ?:
							       compare(x->first->tid, y->first->tid);
}

static void fold(struct groups_of_threads *groups, const struct details *details, bool whole)
{
	const struct peers *peers = &details->analysis->peers;
	struct hashmap by_key = {}, holders = {};

	groups->stacks = xzalloc(peers->list.nr * sizeof(struct stack));
	for (size_t i = 1; i < peers->list.nr; i++)
		script__merge(scripts__of(&details->analysis->scripts, peers->list.at[i].tid),
			      &details->threads.at[i], whole, &groups->stacks[i]);
	vec__for_each(peer, &peers->list) {
		if (peer->wait_kind == WAITS_FOR_MUTEX)
			hashmap__put(&holders, peer->waits_for->tid, peer);
	}
	for (size_t i = 1; i < peers->list.nr; i++) {
		const struct peer *peer = &peers->list.at[i];
		const struct stack *stack = &groups->stacks[i];
		bool is_awaited = hashmap__get(&holders, peer->tid);
		u64 key = key_of(peer, stack, is_awaited);
		struct group *group;

		if (!hashmap__get(&by_key, key)) {
			vec__push(&groups->list, (struct group){ peer, stack,
								 .rank = rank_of(peer, stack, peers,
										 is_awaited) });
			hashmap__put(&by_key, key, (void *)groups->list.nr);
		}
		group = &groups->list.at[(size_t)hashmap__get(&by_key, key) - 1];
		group->names_differ |= strcmp(peer->comm, group->first->comm) != 0;
		vec__push(&group->members, peer);
	}
	vec__sort(&groups->list, by_rank);
	hashmap__exit(&by_key, NULL);
	hashmap__exit(&holders, NULL);
}

static struct text name_of(const struct group *group)
{
	if (group->members.nr == 1)
		return peer_text(group->first);
	if (!group->first->is_named)
		return textf("%zu threads", group->members.nr);
	return textf("%zu x %s%s", group->members.nr, group->first->comm,
		     group->names_differ ? ", ..." : "");
}

static void describe_state(struct buffer *to, const struct peer *peer,
			   const struct snapshot *snapshot)
{
	char *call __free = peer__syscall_name(peer, snapshot);

	if (peer->state == STATE_SLEEPING && call)
		buffer__puts(to, call);
	else
		buffer__printf(to, call ? "%s in %s" : "%s",
			       run_state__name(peer->state) ?: "unknown", call);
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

static void put_tids(struct page *page, size_t column, const struct group *group)
{
	struct buffer text __buffer = {};

	for (size_t i = 0; i < min(group->members.nr, MAX_LISTED_TIDS) && group->members.nr > 1;
	     i++)
		buffer__printf(&text, "%s ", peer_text(group->members.at[i]).s);
	if (group->members.nr > MAX_LISTED_TIDS)
		buffer__puts(&text, "... (--json)");
	put_remark(page, column, STYLE_FAINT, buffer__string(&text));
}

static void put_group(struct page *page, const struct group *group, const struct snapshot *snapshot,
		      size_t column)
{
	char *wait __free = describe_wait(group->first);
	struct buffer line __buffer = {};

	describe_state(&line, group->first, snapshot);
	if (!has_stack(group->first) && !ends_in_script(group->stack))
		buffer__puts(&line, " (no stack)");
	else if (!page->verbose)
		describe_stack(&line, group);
	page__tab(page, BODY_COLUMN);
	page__put(page, STYLE_PLAIN, "%s", name_of(group).s);
	page__tab(page, column);
	page__wrap(page, STYLE_PLAIN, buffer__string(&line));
	put_remark(page, column, group->rank == RANK_DEADLOCKED ? STYLE_STRONG : STYLE_FAINT, wait);
	if (is_in_exit(group->stack))
		put_remark(page, column, STYLE_STRONG,
			   "is inside exit(), which frees what others may still use");
	if (!page->verbose)
		return;
	put_tids(page, column, group);
	if (group->stack->frames.nr)
		stack__to_text(page, group->stack, NULL);
}

void threads__to_text(struct page *page, const struct details *details)
{
	struct groups_of_threads groups = {};
	size_t width = 0, nr, unshown = 0;

	fold(&groups, details, page->verbose);
	nr = page->verbose ? groups.list.nr : min(groups.list.nr, MAX_GROUPS);
	for (size_t i = 0; i < nr; i++)
		width = max(width, strlen(name_of(&groups.list.at[i]).s));
	if (nr)
		page__label(page, "Threads");
	for (size_t i = 0; i < groups.list.nr; i++) {
		if (i < nr)
			put_group(page, &groups.list.at[i], &details->analysis->snapshot,
				  BODY_COLUMN + min(width, MAX_NAME_COLUMN) + 2);
		else
			unshown += groups.list.at[i].members.nr;
		vec__exit(&groups.list.at[i].members);
	}
	if (unshown)
		put_remark(page, BODY_COLUMN, STYLE_FAINT,
			   textf("... %s (-v)",
				 count_text(unshown, "more thread", "more threads").s)
				   .s);
	vec__exit(&groups.list);
	for (size_t i = 0; i < details->analysis->peers.list.nr; i++)
		vec__exit(&groups.stacks[i].frames);
	free(groups.stacks);
}
