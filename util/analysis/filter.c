// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/filter.h"
#include "base/parse.h"
#include "model/signals.h"

/* Any larger number is nanoseconds: as seconds, it would be centuries from now. */
#define MAX_SECONDS 10000000000ULL

void filter__exit(struct filter *filter)
{
	vec__exit(&filter->pids.list);
	vec__exit(&filter->tids.list);
	sentences__exit(&filter->comms);
}

static bool parse_bound(const char *text, struct time_bound *bound)
{
	text += strspn(text, " ");
	*bound = (struct time_bound){};
	if (!*text || (parse_number(text, &bound->ns) && bound->ns > MAX_SECONDS))
		return true;
	if (text[strspn(text, "0123456789.")] == '\0')
		return parse_duration(text, NSEC_PER_SEC, &bound->ns);
	bound->is_utc = true;
	return parse_date(text, &bound->ns);
}

bool filter__parse_time(struct filter *filter, const char *text)
{
	const char *comma = strchrnul(text, ',');
	char *start __free = xstrndup(text, comma - text);

	return *text && parse_bound(start, &filter->from) &&
	       parse_bound(comma + !!*comma, &filter->to) &&
	       (!filter->to.ns || filter->from.ns <= filter->to.ns);
}

static u64 tai_of(const struct time_bound *bound, s32 tai_offset)
{
	return bound->ns + (bound->is_utc ? (u64)tai_offset * NSEC_PER_SEC : 0);
}

bool filter__has_time(const struct filter *filter, u64 tai, s32 tai_offset)
{
	return tai >= tai_of(&filter->from, tai_offset) &&
	       (!filter->to.ns || tai <= tai_of(&filter->to, tai_offset));
}

bool filter__has_signal(const struct filter *filter, int signo)
{
	return !filter->signals || (filter->signals & signal_bit(signo));
}

static bool has_id(const struct pids *ids, u32 id)
{
	return !ids->list.nr || pids__has(ids, id);
}

static bool has_comm(const struct filter *filter, const char *comm)
{
	/* The kernel keeps only the start of a long name. */
	vec__for_each(name, &filter->comms.list) {
		if (comm && !strncmp(*name, comm, COMM_LEN - 1))
			return true;
	}
	return !filter->comms.list.nr;
}

bool filter__has_task(const struct filter *filter, u32 pid, u32 tid, const char *comm)
{
	return has_id(&filter->pids, pid) && has_id(&filter->tids, tid) && has_comm(filter, comm);
}

bool filter__has_victim(const struct filter *filter, const struct incident *incident)
{
	const struct victim *victim = &incident->crash.victim;
	const struct signal *signal = incident__signal(incident);

	return (has_id(&filter->pids, victim->pid) || has_id(&filter->pids, victim->local_pid)) &&
	       has_id(&filter->tids, victim->tid) &&
	       (has_comm(filter, victim->comm) || has_comm(filter, victim->process_comm)) &&
	       filter__has_signal(filter, signal->signo) &&
	       filter__has_time(filter, signal->tai, incident->crash.host.tai_offset);
}

bool filter__has_cause(const struct filter *filter, enum cause_kind kind)
{
	return !filter->causes || (filter->causes >> kind & 1);
}
