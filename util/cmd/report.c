// SPDX-License-Identifier: GPL-2.0-only
/* segvmon report: explains the crashes in recordings. */
#include <errno.h>
#include <subcmd/pager.h>
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/reading-options.h"
#include "read/browse.h"
#include "read/gate.h"
#include "render/groups.h"
#include "render/sites.h"
#include "render/summary.h"
#include "render/tui.h"

/* From this many crashes on, a table comes first. */
#define MANY_CRASHES 3
/* To list more, the input must be searched, and so cannot be taken as it comes. */
#define FAULTS_IN_RECORD 64

struct reporter {
	struct reading reading;
	bool json, stats, handled, list, tui, fail_on_crash, chose_scrub;
	struct groups groups;
	struct strings ignore;
	struct gate gate;
	struct page page;
};

static int judge(void *arg, struct crash *crash, u64 id)
{
	struct reporter *reporter = arg;

	if (reporter->fail_on_crash)
		gate__judge(&reporter->gate, &reporter->reading, crash, id);
	return 0;
}

static int add_to_group(void *arg, struct crash *crash, u64 id)
{
	struct reporter *reporter = arg;

	reading__add_to_group(&reporter->reading, &reporter->groups, crash, id);
	return reporter->reading.is_grouped ? judge(reporter, crash, id) : 0;
}

static int print_crash(void *arg, struct crash *crash, u64 id)
{
	struct reporter *reporter = arg;
	int err;

	judge(reporter, crash, id);
	if (reporter->list)
		list__put_crash(&reporter->page, &crash->head, id);
	else
		reading__render(&reporter->reading, crash,
				rendering_for(&reporter->page, reporter->json, id),
				&reporter->page.text);
	err = page__flush(&reporter->page);
	/* The status must not depend on how much of the output is read. */
	return err == -EPIPE && reporter->fail_on_crash ? 0 : err;
}

static void start_pager(const struct reporter *reporter)
{
	if (!reporter->json && !reporter->fail_on_crash && !reporter->reading.input.streaming)
		setup_pager();
}

static size_t count_records(const struct input *input)
{
	size_t count = 0;

	vec__for_each(entry, &input->entries)
		count += entry->type == RECORD_CRASH;
	return count;
}

static void collect_groups(struct reporter *reporter)
{
	reading__for_each_crash(&reporter->reading, DEPTH_CAUSE, add_to_group, reporter);
	groups__sort(&reporter->groups);
}

static void print_groups(struct reporter *reporter)
{
	collect_groups(reporter);
	start_pager(reporter);
	if (reporter->json)
		groups__to_json(&reporter->page.text, &reporter->groups);
	else
		groups__to_text(&reporter->page, &reporter->groups, false);
}

static int print_crashes(struct reporter *reporter)
{
	struct reading *reading = &reporter->reading;

	if (!reporter->json && !reading->only_crash &&
	    count_records(&reading->input) >= MANY_CRASHES)
		collect_groups(reporter);
	if (reporter->groups.total >= MANY_CRASHES)
		groups__to_text(&reporter->page, &reporter->groups, true);
	start_pager(reporter);
	return reading__for_each_crash(reading, DEPTH_RENDERING, print_crash, reporter);
}

/* In a pipe there is a line for each crash, and no other. */
static int list_crashes(struct reporter *reporter)
{
	if (isatty(STDOUT_FILENO))
		list__put_heading(&reporter->page);
	start_pager(reporter);
	return reading__for_each_crash(&reporter->reading, DEPTH_CAUSE, print_crash, reporter);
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

static void print_totals(struct reporter *reporter)
{
	struct reading *reading = &reporter->reading;
	struct site_totals sites = tally__sites(&reading->tally, &reading->filter);
	struct namer namer = analyzer__namer(&reading->analyzer);
	bool lists_sites = reporter->handled && !reporter->stats;
	struct page *page = &reporter->page;

	if (lists_sites && reporter->json)
		sites__to_json(&page->text, &sites, &reading->tally, namer);
	else if (lists_sites)
		sites__to_text(page, &sites, &reading->tally, namer);
	if (reporter->stats && reporter->json)
		tally__to_json(&page->text, &reading->tally, sites.count);
	else if (reporter->stats)
		tally__to_text(page, &reading->tally, sites.count);
	else if (reporter->json || reporter->list)
		warn_of_losses(&reading->tally);
	else
		tally__to_footer(page, &reading->tally, sites.count);
	vec__exit(&sites.list);
}

static int run(struct reporter *reporter)
{
	struct reading *reading = &reporter->reading;
	int err = 0;

	if (reporter->tui)
		return reading__browse(reading);
	if (reporter->stats) {
		reading__for_each_crash(reading,
					reporter->fail_on_crash ? DEPTH_CAUSE : DEPTH_OUTCOME,
					judge, reporter);
	} else if (reading->is_grouped) {
		print_groups(reporter);
	} else {
		err = reporter->list ? list_crashes(reporter) : print_crashes(reporter);
	}
	if (err)
		return output_status(err);
	if (reading->input.stream.failed && !reading->tally.crashes)
		return 1;
	if (reading__check_crash_found(reading))
		return 1;
	print_totals(reporter);
	err = page__flush(&reporter->page);
	if (output_status(err))
		return 1;
	return reporter->fail_on_crash ? gate__conclude(&reporter->gate, &reading->tally) : 0;
}

static void check_usage(const struct reporter *reporter)
{
	if (reporter->stats && reporter->reading.is_grouped)
		bad_usage("choose one of --stats and --group");
	if (reporter->list &&
	    (reporter->json || reporter->stats || reporter->reading.is_grouped || reporter->tui))
		bad_usage("--list cannot go with --json, --group, --stats or --tui");
	if (reporter->ignore.list.nr && !reporter->fail_on_crash)
		bad_usage("--ignore is for --fail-on-crash; give both");
	if (reporter->handled && reporter->reading.analyzer.scrub)
		bad_usage("--handled lists addresses, so it cannot go with --scrub");
	if (!reporter->tui)
		return;
	if (reporter->json || reporter->stats || reporter->reading.is_grouped ||
	    reporter->handled || reporter->fail_on_crash)
		bad_usage("--tui cannot go with --json, --group, --stats, --handled or "
			  "--fail-on-crash");
	if (!tui__has_terminal())
		bad_usage("--tui needs a terminal for its input and output; without it, the report "
			  "is text");
}

int cmd_report(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon report [<options>] [<file>...]", NULL };
	struct reporter reporter = {};
	struct reading *reading = &reporter.reading;
	const struct option own[] = {
		OPT_BOOLEAN(0, "json", &reporter.json, "print a line of JSON for each"),
		OPT_BOOLEAN(0, "list", &reporter.list, "print one line for each"),
		OPT_GROUPING(reading),
		OPT_BOOLEAN(0, "handled", &reporter.handled,
			    "also list the signals that were handled or undecided"),
		OPT_BOOLEAN(0, "stats", &reporter.stats, "print only the totals"),
		OPT_VALUE(0, "crash", &reading->only_crash, "n", "show only this crash",
			  parse_count_option),
		OPT_VALUE(0, "history", &reading->history, "n",
			  "list this many faults; over 64 needs --faults=all", parse_count_option),
		OPT_BOOLEAN(0, "tui", &reporter.tui, "browse the crashes on the full screen"),
		OPT_BOOLEAN_SET(0, "scrub", &reading->analyzer.scrub, &reporter.chose_scrub,
				SCRUB_HELP),
		OPT_BOOLEAN(0, "fail-on-crash", &reporter.fail_on_crash,
			    "exit with 2 if there is a crash that is not ignored"),
		OPT_LIST(0, "ignore", &reporter.ignore, "file",
			 "the signatures or fingerprints of known crashes; may be repeated",
			 parse_file_option),
		OPT_END(),
	};
	struct text group_option;
	bool may_stream;
	int status;

	reading__parse(reading, join_group_key(argc, argv, &group_option), argv, own, usage);
	check_usage(&reporter);
	reporter.groups.by = reading->group_by;
	/* That text goes into a job's log. */
	if (reporter.fail_on_crash && !reporter.json && !reporter.chose_scrub)
		reading->analyzer.scrub = reporter.gate.hides_values = true;
	reading->analyzer.wants_fingerprints = reporter.fail_on_crash ||
					       reporter.groups.by == GROUP_FINGERPRINT;
	page__init_for_stdout(&reporter.page, reading->verbose);
	may_stream = reading->history <= FAULTS_IN_RECORD && !reporter.tui;
	if (gate__load(&reporter.gate, &reporter.ignore))
		status = EXIT_USAGE;
	else
		status = reading__open(reading, may_stream) ? 1 : run(&reporter);
	gate__exit(&reporter.gate);
	strings__exit(&reporter.ignore);
	groups__exit(&reporter.groups);
	page__exit(&reporter.page);
	return reading__close(reading, status);
}
