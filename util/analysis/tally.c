// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/tally.h"

static void site_total__delete(void *value)
{
	struct site_total *total = value;

	free((char *)total->module.path);
	free(total);
}

void tally__exit(struct tally *tally)
{
	hashmap__exit(&tally->sites, site_total__delete);
}

static struct site_total *total_of(struct tally *tally, const struct site_key *key)
{
	struct site_total *total = hashmap__get(&tally->sites, site_key__hash(key));

	if (!total)
		hashmap__put(&tally->sites, site_key__hash(key), total = xzalloc(sizeof(*total)));
	return total;
}

static struct site_total *add_site(struct tally *tally, struct cursor *from)
{
	struct site_total *total;
	struct handled_site site;

	if (!cursor__read(from, &site))
		return NULL;
	total = total_of(tally, &site.key);
	site.comm[COMM_LEN - 1] = '\0';
	if (total->site.count) {
		site.first_tai = min(site.first_tai, total->site.first_tai);
		site.last_tai = max(site.last_tai, total->site.last_tai);
	}
	site.count += total->site.count;
	total->site = site;
	return total;
}

static bool add_sites(struct tally *tally, struct cursor from)
{
	struct site_total *last = NULL;
	struct section section;
	struct cursor payload;
	struct module module;
	struct host host = {};

	while (section__next(&from, &section, &payload)) {
		if (section.type == SECTION_HOST) {
			host__decode(&host, &payload);
		} else if (section.type == SECTION_HANDLED && (last = add_site(tally, &payload))) {
			last->tai_offset = host.tai_offset;
		} else if (section.type == SECTION_MODULE && last && !last->module.path &&
			   module__decode(&module, &payload)) {
			last->module = (struct module){ module.info, xstrdup(module.path) };
		}
		if (payload.overrun)
			return false;
	}
	return !from.overrun;
}

bool tally__add(struct tally *tally, const struct record *record)
{
	struct cursor from = cursor__of(record->data, record->size);
	struct counters more;

	if (record->type == RECORD_HANDLED)
		return add_sites(tally, from);
	if (record->type != RECORD_COUNTERS)
		return true;
	cursor__read(&from, &more);
	counters__add(&tally->losses, &more);
	return !from.overrun;
}

void tally__discount(struct tally *tally, const struct incident *incident)
{
	const struct victim *victim = &incident->crash.victim;

	for (size_t i = 0; i < incident->nr_signals; i++) {
		const struct signal *signal = &incident->signals[i]->signal;
		struct site_key key = { victim->start_time, regs__ip(&signal->regs), victim->pid,
					signal->signo };

		if (signal->flags & SIGNAL_HAS_HANDLER)
			total_of(tally, &key)->fatal++;
	}
}

static int by_count(const void *a, const void *b)
{
	const struct site_total *x = *(const struct site_total *const *)a,
				*y = *(const struct site_total *const *)b;

	return compare(site_total__handled(y), site_total__handled(x)) ?:
		       compare(x->site.first_tai, y->site.first_tai);
}

struct site_totals tally__sites(const struct tally *tally, const struct filter *filter)
{
	struct site_totals found = {};
	const struct site_total *total;

	hashmap__for_each(total, &tally->sites) {
		const struct handled_site *site = &total->site;

		if (!site_total__handled(total) || filter->causes ||
		    !filter__has_signal(filter, site->key.signo) ||
		    !filter__has_task(filter, site->key.pid, site->key.pid, site->comm) ||
		    !(filter__has_time(filter, site->first_tai, total->tai_offset) ||
		      filter__has_time(filter, site->last_tai, total->tai_offset)))
			continue;
		vec__push(&found.list, total);
		found.count += site_total__handled(total);
	}
	vec__sort(&found.list, by_count);
	return found;
}
