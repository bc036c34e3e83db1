// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/groups.h"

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
	buffer__exit(&group->bundle);
	free(group->key);
	free(group);
}

void groups__exit(struct groups *groups)
{
	hashmap__exit(&groups->by_key, group__delete);
	vec__exit(&groups->list);
	groups->total = 0;
}

static char *key_of(enum group_key by, const struct incident *incident)
{
	switch (by) {
	case GROUP_COMM:
		return xstrdup(incident->crash.victim.process_comm);
	case GROUP_CPU:
		/* One machine's CPU 3 is not another's. */
		return xasprintf("%s cpu%u", incident->crash.host.name, incident__cpu(incident));
	case GROUP_HOST:
		return xstrdup(incident->crash.host.name);
	case GROUP_CAUSE:
		return xstrdup(cause_kind__name(incident->cause.kind));
	default:
		return xasprintf("%016llx", incident->signature);
	}
}

static void set_example(struct group *group, const struct incident *incident)
{
	forget_example(group);
	group->signature = incident->signature;
	group->kind = incident->cause.kind;
	group->cpu = incident__cpu(incident);
	group->first_id = incident->id;
	group->comm = xstrdup(incident->crash.victim.process_comm);
	group->host = xstrdup(incident->crash.host.name);
	group->place = frame__label(incident__place(incident));
	group->summary = xstrdup(incident->cause.summary);
	group->is_brief = incident->crash.site.brief;
}

struct group *groups__add(struct groups *groups, const struct incident *incident)
{
	char *key __free = key_of(groups->by, incident);
	struct group *group = hashmap__get(&groups->by_key, hash_string(0, key));
	u64 tai = incident__signal(incident)->tai, utc = host__utc(&incident->crash.host, tai);

	if (!group) {
		group = xclone(&(struct group){ .key = xstrdup(key),
						.first_tai = ~0ULL,
						.first_utc = ~0ULL },
			       sizeof(*group));
		hashmap__put(&groups->by_key, hash_string(0, key), group);
		vec__push(&groups->list, group);
	}
	group->mixed |= group->count && group->signature != incident->signature;
	if (!group->count++ || (group->is_brief && !incident->crash.site.brief))
		set_example(group, incident);
	group->first_tai = min(group->first_tai, tai);
	group->first_utc = min(group->first_utc, utc);
	group->last_tai = max(group->last_tai, tai);
	group->last_utc = max(group->last_utc, utc);
	groups->total++;
	return group;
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
