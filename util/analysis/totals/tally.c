// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/totals/tally.h"

static void site_total__delete(void *value)
{
	struct site_total *total = value;

	free((char *)total->site.module.path);
	free(total);
}

void tally__exit(struct tally *tally)
{
	hashmap__exit(&tally->sites, site_total__delete);
	vec__exit(&tally->undecided);
}

static u64 hash_of(const struct signal_site *site)
{
	return hash_mix(hash_mix(hash_mix(site->start_time, site->ip), site->pid), site->signo);
}

static struct site_total *total_of(struct tally *tally, const struct signal_site *site)
{
	struct site_total *total = hashmap__get(&tally->sites, hash_of(site));

	if (!total)
		hashmap__put(&tally->sites, hash_of(site), total = xzalloc(sizeof(*total)));
	return total;
}

static void add_site(struct site_total *total, struct handled_site site)
{
	if (total->site.count) {
		site.first_tai = min(site.first_tai, total->site.first_tai);
		site.last_tai = max(site.last_tai, total->site.last_tai);
	}
	if (total->site.module.path || !site.module.path)
		site.module = total->site.module;
	else
		site.module.path = xstrdup(site.module.path);
	site.count += total->site.count;
	total->site = site;
}

void tally__add(struct tally *tally, const struct metadata *metadata)
{
	counters__add(&tally->losses, &metadata->counters);
	vec__for_each(site, &metadata->sites) {
		struct site_total *total = total_of(tally, &site->key);

		add_site(total, *site);
		total->tai_offset = metadata->host.tai_offset;
	}
}

void tally__discount(struct tally *tally, const struct report_head *head)
{
	for (size_t i = 0; i < head->nr_unhandled; i++)
		total_of(tally, &head->unhandled[i])->unhandled++;
}

void tally__add_undecided(struct tally *tally, const struct report_head *head)
{
	struct handled_site site = { { head->start_time, head->ip, head->pid, head->signo },
				     1,
				     head->tai,
				     head->tai,
				     head->code };

	memcpy(site.comm, head->process_comm, COMM_LEN);
	vec__push(&tally->undecided, site);
}

const struct module *tally__module_of(const struct tally *tally, const struct signal_site *site)
{
	const struct site_total *total = hashmap__get(&tally->sites, hash_of(site));

	return total && total->site.module.path ? &total->site.module : NULL;
}

static int by_count(const void *a, const void *b)
{
	const struct site_total *x = *(const struct site_total *const *)a,
				*y = *(const struct site_total *const *)b;

	return compare(site_total__handled(y), site_total__handled(x)) ?:
		       compare(x->site.first_tai, y->site.first_tai);
}

static bool passes(const struct site_total *total, const struct filter *filter)
{
	const struct handled_site *site = &total->site;

	return filter__overlaps(filter, site->first_tai, site->last_tai, total->tai_offset) &&
	       !filter->causes && filter__has_signal(filter, site->key.signo) &&
	       filter__has_task(filter, site->key.pid, site->key.pid, site->comm);
}

struct site_totals tally__sites(const struct tally *tally, const struct filter *filter)
{
	struct site_totals found = {};
	const struct site_total *total;

	hashmap__for_each(total, &tally->sites) {
		if (!site_total__handled(total) || !passes(total, filter))
			continue;
		vec__push(&found.list, total);
		found.count += site_total__handled(total);
	}
	vec__sort(&found.list, by_count);
	return found;
}
