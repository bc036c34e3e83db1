// SPDX-License-Identifier: GPL-2.0-only
/* segvmon report: explains the crashes in recordings. */
#include <subcmd/pager.h>
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/reading-options.h"
#include "ui/summary.h"

/* From this many crashes on, a table comes first. */
#define MANY_CRASHES 3
/* To list more, the input must be searched, and so cannot be taken as it comes. */
#define FAULTS_IN_BUNDLE 64

struct report {
	struct reading reading;
	bool json, stats, handled, grouped;
	struct groups groups;
	struct page page;
};

static int parse_group(const struct option *option, const char *value, int unset __maybe_unused)
{
	const char *names[NR_GROUP_KEYS + 1] = {};
	struct report *report = option->value;

	for (int key = 0; key < NR_GROUP_KEYS; key++)
		names[key] = group_key__name(key);
	report->grouped = true;
	report->groups.by = value ? choose(option, value, names) : GROUP_SIGNATURE;
	return 0;
}

static int add_to_group(void *groups, struct examination *crash, u64 id)
{
	groups__add(groups, &crash->digest, id);
	return 0;
}

static int print_crash(void *arg, struct examination *crash, u64 id)
{
	struct report *report = arg;

	reading__render(&report->reading, crash, rendering_for(&report->page, report->json, id),
			&report->page.text);
	return page__flush(&report->page);
}

static void start_pager(const struct report *report)
{
	if (!report->json && !report->reading.input.streaming)
		setup_pager();
}

static size_t count_bundles(const struct input *input)
{
	size_t count = 0;

	vec__for_each(entry, &input->entries)
		count += entry->type == RECORD_CRASH;
	return count;
}

static void collect_groups(struct report *report)
{
	progress__start(&report->reading.progress);
	reading__for_each_crash(&report->reading, DEPTH_CAUSE, add_to_group, &report->groups);
	groups__sort(&report->groups);
}

static int print_crashes(struct report *report)
{
	struct reading *reading = &report->reading;

	if (!report->json && !reading->only_crash && count_bundles(&reading->input) >= MANY_CRASHES)
		collect_groups(report);
	if (report->groups.total >= MANY_CRASHES)
		groups__to_text(&report->page, &report->groups, true);
	if (!isatty(STDOUT_FILENO))
		progress__start(&reading->progress);
	start_pager(report);
	return reading__for_each_crash(reading, DEPTH_RENDERING, print_crash, report);
}

/* Standard output has nothing but what was asked for. */
static void warn_of_losses(const struct tally *tally)
{
	const struct counters *losses = &tally->losses;
	struct buffer text __buffer = {};

	describe_losses(&text, losses, tally->undecided.nr);
	if (losses->lost_crashes || losses->lost_faults || losses->lost_other)
		say("warning: %s while recording", buffer__string(&text));
	else if (tally->undecided.nr)
		say("warning: %s", buffer__string(&text));
}

static void print_totals(struct report *report)
{
	struct reading *reading = &report->reading;
	struct site_totals sites = tally__sites(&reading->tally, &reading->filter);
	struct namer namer = examiner__namer(&reading->examiner);
	struct page *page = &report->page;

	if (report->handled && !report->stats)
		report->json ? sites__to_json(&page->text, &sites, &reading->tally, namer) :
			       sites__to_text(page, &sites, &reading->tally, namer);
	if (report->stats)
		report->json ? tally__to_json(&page->text, &reading->tally, sites.count) :
			       tally__to_text(page, &reading->tally, sites.count);
	else if (report->json)
		warn_of_losses(&reading->tally);
	else
		tally__to_footer(page, &reading->tally, sites.count);
	vec__exit(&sites.list);
}

static int run(struct report *report)
{
	struct reading *reading = &report->reading;
	int err = 0;

	if (report->stats) {
		progress__start(&reading->progress);
		reading__for_each_crash(reading, DEPTH_OUTCOME, NULL, NULL);
	} else if (report->grouped) {
		collect_groups(report);
		start_pager(report);
		report->json ? groups__to_json(&report->page.text, &report->groups) :
			       groups__to_text(&report->page, &report->groups, false);
	} else {
		err = print_crashes(report);
	}
	if (err)
		return output_status(err);
	if (reading->input.stream.failed && !reading->tally.crashes)
		return 1;
	if (reading__check_crash_found(reading))
		return 1;
	print_totals(report);
	return output_status(page__flush(&report->page));
}

int cmd_report(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon report [<options>]", NULL };
	struct report report = {};
	struct reading *reading = &report.reading;
	const struct option own[] = {
		OPT_BOOLEAN(0, "json", &report.json, "print a line of JSON for each"),
		{ .type = OPTION_CALLBACK,
		  .long_name = "group",
		  .value = &report,
		  .argh = "key",
		  .help = "count crashes by signature, comm, cpu, host or cause",
		  .callback = parse_group,
		  .flags = PARSE_OPT_OPTARG | PARSE_OPT_NONEG },
		OPT_BOOLEAN(0, "handled", &report.handled,
			    "also list the signals that were handled or undecided"),
		OPT_BOOLEAN(0, "stats", &report.stats, "print only the totals"),
		OPT_VALUE(0, "crash", &reading->only_crash, "n", "show only this crash",
			  parse_count_option),
		OPT_VALUE(0, "history", &reading->history, "n",
			  "list this many faults; over 64 needs --faults=all", parse_count_option),
		OPT_END(),
	};
	int status;

	reading__parse(reading, argc, argv, own, usage);
	if (report.stats && report.grouped)
		bad_usage("choose one of --stats and --group");
	page__init_for_stdout(&report.page, reading->verbose);
	status = reading__open(reading, reading->history <= FAULTS_IN_BUNDLE) ? run(&report) : 1;
	groups__exit(&report.groups);
	page__exit(&report.page);
	return reading__close(reading, status);
}
