// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/totals/filter.h"
#include <ctype.h>
#include "base/parse.h"
#include "model/signals.h"

/* A number is seconds up to the year 2286, and nanoseconds from 2001 on. */
#define MAX_SECONDS	10000000000ULL
#define MIN_NANOSECONDS 1000000000000000000ULL

void filter__exit(struct filter *filter)
{
	vec__exit(&filter->pids.list);
	vec__exit(&filter->tids.list);
	vec__exit(&filter->ids.list);
	strings__exit(&filter->comms);
}

/* Such as 2026, 202612, 202612251004, or milliseconds since 1970: as TAI, all are in 1970. */
static bool is_misleading_number(const char *digits, u64 value)
{
	size_t length = strlen(digits);
	bool is_year_or_month = (length == 4 || length == 6) && !strncmp(digits, "20", 2);

	return is_year_or_month || (value > MAX_SECONDS && value < MIN_NANOSECONDS);
}

static bool parse_bound(const char *text, bool is_end, u64 now, struct time_bound *bound)
{
	struct date date;
	bool is_integer;
	u64 number;

	text += strspn(text, " ");
	if (!*text)
		return true;
	is_integer = parse_number(text, &number);
	if (text[strspn(text, "0123456789.")] ||
	    (is_integer && strlen(text) == COMPACT_DATE_DIGITS)) {
		if (!parse_time(text, now, &date))
			return false;
		*bound = (struct time_bound){ is_end ? max(date.last, 1) : date.first,
					      .is_utc = true };
		return true;
	}
	if (is_integer && is_misleading_number(text, number))
		return false;
	return parse_duration(text, is_integer && number > MAX_SECONDS ? 1 : NSEC_PER_SEC,
			      &bound->ns);
}

bool filter__parse_time(struct filter *filter, const char *text, u64 now)
{
	const char *comma = strchrnul(text, ',');
	char *start __free = xstrndup(text, comma - text);

	/* On its own, "yesterday" could mean that day, or from that day on. */
	if (!*comma && isalpha((u8)*text))
		return false;
	return *text && parse_bound(start, false, now, &filter->from) &&
	       parse_bound(comma + !!*comma, true, now, &filter->to) &&
	       (!filter->to.ns || filter->from.ns <= filter->to.ns);
}

bool filter__parse_since(struct filter *filter, const char *text, u64 now)
{
	struct date date;

	if (!parse_time(text, now, &date))
		return false;
	filter->from = (struct time_bound){ date.first, .is_utc = true };
	return true;
}

static u64 tai_of(const struct time_bound *bound, s32 tai_offset)
{
	return bound->ns + (bound->is_utc ? (u64)tai_offset * NSEC_PER_SEC : 0);
}

bool filter__overlaps(const struct filter *filter, u64 first, u64 last, s32 tai_offset)
{
	return last >= tai_of(&filter->from, tai_offset) &&
	       (!filter->to.ns || first <= tai_of(&filter->to, tai_offset));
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

bool filter__has_victim(const struct filter *filter, const struct report_head *head)
{
	return (has_id(&filter->pids, head->pid) || has_id(&filter->pids, head->local_pid)) &&
	       has_id(&filter->tids, head->tid) &&
	       (has_comm(filter, head->comm) || has_comm(filter, head->process_comm)) &&
	       filter__has_signal(filter, head->signo) &&
	       filter__overlaps(filter, head->tai, head->tai, head->tai_offset);
}

bool filter__has_cause(const struct filter *filter, enum cause_id cause)
{
	return !filter->causes || (filter->causes >> cause & 1);
}

bool filter__needs_verdict(const struct filter *filter)
{
	return filter->causes || filter->ids.list.nr;
}

bool filter__chooses_victims(const struct filter *filter)
{
	return filter->pids.list.nr || filter->tids.list.nr || filter->comms.list.nr ||
	       filter->signals || filter->from.ns || filter->to.ns;
}
