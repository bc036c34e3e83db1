// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/totals/groups.h"

const char *group_key__name(enum group_key key)
{
	static const char *const names[NR_GROUP_KEYS] = { "signature", "comm",	"cpu",
							  "host",      "cause", "fingerprint" };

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
	strings__exit(&group->programs);
	hashmap__exit(&group->program_set, NULL);
	vec__exit(&group->times);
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

static char *key_of(enum group_key by, const struct report_head *head, u64 fingerprint)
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
	case GROUP_FINGERPRINT:
		return fingerprint ? xasprintf("%016llx", fingerprint) : xstrdup("unknown");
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

static void add_program(struct group *group, const char *name)
{
	if (hashmap__get(&group->program_set, hash_string(0, name)))
		return;
	hashmap__put(&group->program_set, hash_string(0, name), group);
	strings__add(&group->programs, "%s", name);
}

struct group *groups__add_with_fingerprint(struct groups *groups, const struct report_head *head,
					   u64 id, u64 fingerprint)
{
	char *key __free = key_of(groups->by, head, fingerprint);
	struct group *group = hashmap__get(&groups->by_key, hash_string(0, key));
	u64 tai = head->tai, utc = tai - (u64)head->tai_offset * NSEC_PER_SEC;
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
	group->has_fingerprint = groups->by == GROUP_FINGERPRINT && fingerprint;
	add_program(group, head->process_comm);
	if (groups->keeps_times)
		vec__push(&group->times, utc);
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

struct group *groups__add(struct groups *groups, const struct report_head *head, u64 id)
{
	return groups__add_with_fingerprint(groups, head, id, 0);
}

struct text group__programs(const struct group *group)
{
	size_t nr = group->programs.list.nr;

	return nr > 1 ? textf("%zu programs", nr) : textf("%s", group->comm);
}

char *group__list_programs(const struct group *group)
{
	struct buffer text = {};

	vec__for_each(name, &group->programs.list)
		buffer__printf(&text, "%s%s", text.size ? ", " : "", *name);
	return buffer__take_string(&text);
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
