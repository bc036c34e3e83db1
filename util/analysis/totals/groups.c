// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/totals/groups.h"

const char *group_key__name(enum group_key key)
{
	static const char *const names[NR_GROUP_KEYS] = { "signature", "comm", "cpu", "host",
							  "cause" };

	return names[key];
}

static void forget_example(struct group *group)
{
	free(group->comm);
	free(group->host);
	free(group->place);
	free(group->summary);
}

static void group__delete(void *value)
{
	struct group *group = value;

	forget_example(group);
	hashmap__exit(&group->programs, NULL);
	buffer__exit(&group->record);
	free(group->key);
	free(group);
}

void groups__exit(struct groups *groups)
{
	hashmap__exit(&groups->by_key, group__delete);
	vec__exit(&groups->list);
	groups->total = groups->running = 0;
}

static char *key_of(enum group_key by, const struct report_head *head)
{
	switch (by) {
	case GROUP_COMM:
		return xstrdup(head->process_comm);
	case GROUP_CPU:
		/* One machine's CPU 3 is not another's. */
		return head->cpu == CPU_UNKNOWN ? xasprintf("%s cpu?", head->host) :
						  xasprintf("%s cpu%u", head->host, head->cpu);
	case GROUP_HOST:
		return xstrdup(head->host);
	case GROUP_CAUSE:
		return xstrdup(cause__kind(head->cause));
	default:
		return xasprintf("%016llx", head->signature.value);
	}
}

static void set_example(struct group *group, const struct report_head *head, u64 id)
{
	forget_example(group);
	group->signature = head->signature.value;
	group->is_unsure = head->signature.is_unsure;
	group->cause = head->cause;
	group->cpu = head->cpu;
	group->first_id = id;
	group->first_is_running = head->outcome == OUTCOME_RUNNING;
	group->comm = xstrdup(head->process_comm);
	group->host = xstrdup(head->host);
	group->place = xstrdup(head->place);
	group->summary = xstrdup(head->summary);
	group->has_lost_evidence = head->has_lost_evidence;
}

struct group *groups__add(struct groups *groups, const struct report_head *head, u64 id)
{
	char *key __free = key_of(groups->by, head);
	struct group *group = hashmap__get(&groups->by_key, hash_string(0, key));
	u64 tai = head->tai, utc = tai - (u64)head->tai_offset * NSEC_PER_SEC;
	u64 program = hash_string(0, head->process_comm);
	bool is_nameless = groups->by == GROUP_SIGNATURE && head->signature.is_unsure;

	if (!group) {
		group = xclone(&(struct group){ .key = xstrdup(is_nameless ? "unknown" : key),
						.first_tai = ~0ULL,
						.first_utc = ~0ULL },
			       sizeof(*group));
		hashmap__put(&groups->by_key, hash_string(0, key), group);
		vec__push(&groups->list, group);
	}
	group->mixed |= group->count && group->signature != head->signature.value;
	if (!hashmap__get(&group->programs, program))
		hashmap__put(&group->programs, program, group);
	if (!group->count++ || (group->has_lost_evidence && !head->has_lost_evidence))
		set_example(group, head, id);
	group->first_tai = min(group->first_tai, tai);
	group->first_utc = min(group->first_utc, utc);
	group->last_tai = max(group->last_tai, tai);
	group->last_utc = max(group->last_utc, utc);
	groups->total++;
	groups->running += head->outcome == OUTCOME_RUNNING;
	return group;
}

struct text group__programs(const struct group *group)
{
	return group->programs.nr > 1 ? textf("%zu programs", group->programs.nr) :
					textf("%s", group->comm);
}

static int by_count(const void *a, const void *b)
{
	const struct group *x = *(struct group *const *)a, *y = *(struct group *const *)b;

	return compare(y->count, x->count) ?: compare(x->first_tai, y->first_tai);
}

void groups__sort(struct groups *groups)
{
	vec__sort(&groups->list, by_count);
}
