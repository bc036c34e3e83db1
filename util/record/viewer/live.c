// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/live.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include "base/clock.h"
#include "base/log.h"
#include "format/decode.h"
#include "format/format.h"
#include "read/reading.h"
#include "render/tui.h"

#define REDRAW_PERIOD  (NSEC_PER_SEC / 5)
#define KEEP_FILES_FOR NSEC_PER_SEC
#define MAX_GROUPS     10000

struct live {
	struct input input;
	struct analyzer analyzer;
	struct viewer_tally *shared;
	struct dashboard dashboard;
	u64 files_opened; /* monotonic; 0 while no binary is open */
	bool has_rates;
};

static volatile sig_atomic_t told_to_quit;

static void live__init(struct live *live, int pipe, struct viewer_tally *shared,
		       const struct viewer_options *options)
{
	*live = (struct live){ .shared = shared, .analyzer.retry_missing = true };
	live->analyzer.broker.paths = (struct search_paths){ options->symfs, options->cache,
							     .debuginfod = true };
	live->analyzer.wants_fingerprints = true;
	fcntl(pipe, F_SETFL, O_NONBLOCK);
	input__open_own(&live->input, pipe);
}

static void live__exit(struct live *live)
{
	groups__exit(&live->dashboard.groups);
	vec__exit(&live->dashboard.rates);
	analyzer__exit(&live->analyzer);
	input__close(&live->input);
}

/* A crash is explained. One that cannot be read is undecided, with a warning. */
static enum outcome examine(struct live *live, struct crash *crash)
{
	if (analyzer__analyze(&live->analyzer, crash, DEPTH_CAUSE))
		return fail(OUTCOME_UNDECIDED, "warning: a record could not be shown: %s",
			    crash->head.problem);
	return crash->head.outcome;
}

static void render(struct live *live, struct crash *crash, struct page *page, bool json, u64 id)
{
	struct rendering how = rendering_for(page, json, id);

	if (analyzer__render(&live->analyzer, crash, &how, &page->text))
		say("warning: crash %llu could not be shown: %s", id, crash->head.problem);
}

static void close_crash(struct live *live, const struct record *record, enum outcome outcome)
{
	live->shared->last_id += outcome__is_crash(outcome);
	live->dashboard.undecided += outcome == OUTCOME_UNDECIDED;
	viewer_tally__advance(live->shared, record->flags & RECORD_CERTAIN, outcome);
	live->files_opened = live->files_opened ?: monotonic_ns();
}

/* For when no record is waiting. An open binary keeps its file system busy. */
static void let_go_of_files(struct live *live)
{
	if (!live->files_opened || monotonic_ns() - live->files_opened < KEEP_FILES_FOR)
		return;
	analyzer__close_files(&live->analyzer);
	live->files_opened = 0;
}

/* Returns false if nobody reads our output any more. */
static bool await_record(struct live *live)
{
	struct pollfd fds[] = { { .fd = live->input.stream.fd, .events = POLLIN },
				{ .fd = STDOUT_FILENO } };

	let_go_of_files(live);
	poll(fds, ARRAY_SIZE(fds), live->files_opened ? (int)(KEEP_FILES_FOR / NSEC_PER_MSEC) : -1);
	return !fds[1].revents;
}

static int print_crash(struct live *live, const struct record *record, struct page *page, bool json)
{
	struct crash crash = { record };
	enum outcome outcome = examine(live, &crash);
	int err;

	if (outcome__is_crash(outcome))
		render(live, &crash, page, json, live->shared->last_id + 1);
	live->shared->mid_line = true;
	err = page__flush(page);
	live->shared->mid_line = false;
	if (!err)
		close_crash(live, record, outcome);
	return err;
}

int live__stream(int pipe, struct viewer_tally *shared, const struct viewer_options *options)
{
	struct record record;
	int found, err = 0;
	struct live live;
	struct page page;

	live__init(&live, pipe, shared, options);
	page__init_for_stdout(&page, false);
	/* What the last viewer left unfinished must not spoil the next line too. */
	if (shared->mid_line)
		buffer__putc(&page.text, '\n');
	while (!err && (found = input__next(&live.input, RECORD_BIT(RECORD_CRASH), &record))) {
		if (found > 0)
			err = print_crash(&live, &record, &page, options->kind == VIEWER_JSON);
		else if (!await_record(&live))
			err = -EPIPE;
	}
	page__exit(&page);
	live__exit(&live);
	return output_status(err);
}

static void report_group(void *arg, const struct group *group, u64 nr_back __maybe_unused,
			 size_t width, struct buffer *to)
{
	struct record record = { RECORD_CRASH, FORMAT_VERSION, .data = group->record.data,
				 .size = group->record.size };
	struct crash crash = { &record };
	struct page page = { .width = width };
	struct live *live = arg;

	if (record.size && outcome__is_crash(examine(live, &crash)))
		render(live, &crash, &page, false, group->record_id);
	live->files_opened = live->files_opened ?: monotonic_ns();
	*to = page.text;
}

static void take_crash(struct live *live, const struct record *record)
{
	struct groups *groups = &live->dashboard.groups;
	struct crash crash = { record };
	enum outcome outcome = examine(live, &crash);
	u64 id = live->shared->last_id + 1;
	struct group *group;

	if (outcome__is_crash(outcome)) {
		group = groups__add(groups, &crash.head, id);
		if (!group->record.size || !report_head__is_abridged(&crash.head)) {
			group->record_id = id;
			group->record.size = 0;
			buffer__add(&group->record, record->data,
				    groups->list.nr <= MAX_GROUPS ? record->size : 0);
		}
	}
	close_crash(live, record, outcome);
}

static void take_record(struct live *live, const struct record *record)
{
	struct metadata metadata __cleanup(metadata__exit) = {};

	if (record->type == RECORD_CRASH) {
		take_crash(live, record);
		return;
	}
	metadata__decode(&metadata, record, &(const char *){ NULL });
	counters__add(&live->dashboard.losses, &metadata.counters);
	if (record->type != RECORD_RATES)
		return;
	live->has_rates = true;
	live->dashboard.rates.nr = 0;
	vec__for_each(rate, &metadata.rates)
		vec__push(&live->dashboard.rates, *rate);
}

/* Takes records for a while. Returns whether more are waiting. */
static bool take_records(struct live *live)
{
	const u32 types = RECORD_BIT(RECORD_CRASH) | RECORD_BIT(RECORD_COUNTERS) |
			  RECORD_BIT(RECORD_RATES);
	u64 until = monotonic_ns() + REDRAW_PERIOD;
	struct record record;
	int found;

	while ((found = input__next(&live->input, types, &record)) > 0) {
		take_record(live, &record);
		if (monotonic_ns() > until)
			return true;
	}
	live->dashboard.ended = !found;
	return false;
}

static void on_terminate(int signo __maybe_unused)
{
	told_to_quit = true;
}

static void catch_terminate(void)
{
	sigset_t none;

	sigaction(SIGTERM, &(struct sigaction){ .sa_handler = on_terminate }, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static void run_screen(struct live *live, struct tui *tui)
{
	u64 drawn = 0;

	while (!told_to_quit && tui__handle_keys(tui)) {
		bool more = !live->dashboard.ended && take_records(live);
		bool due = monotonic_ns() - drawn >= REDRAW_PERIOD / 4;
		struct pollfd fds[] = {
			{ .fd = STDIN_FILENO, .events = POLLIN },
			{ .fd = live->dashboard.ended ? -1 : live->input.stream.fd,
			  .events = POLLIN },
		};

		if (!more)
			let_go_of_files(live);
		if (due) {
			tui__draw(tui);
			drawn = monotonic_ns();
		}
		poll(fds, ARRAY_SIZE(fds),
		     more ? 0 : (int)((due ? NSEC_PER_SEC : REDRAW_PERIOD / 4) / NSEC_PER_MSEC));
		if (fds[0].revents & (POLLHUP | POLLERR))
			return;
	}
}

int live__full_screen(int pipe, struct viewer_tally *shared, const struct viewer_options *options)
{
	struct tui *tui = NULL;
	struct live live;
	int status = 0;

	live__init(&live, pipe, shared, options);
	live.dashboard.report = report_group;
	live.dashboard.arg = &live;
	catch_terminate();
	/* The first rates come once the recorder has started, and has said so. */
	while (!live.has_rates && !live.dashboard.ended && !told_to_quit &&
	       (take_records(&live) || live.has_rates || await_record(&live)))
		;
	if (live.has_rates && !(tui = tui__open(&live.dashboard)))
		status = fail(1, TUI_UNKNOWN_TERMINAL "use --stdio", getenv("TERM"));
	if (tui) {
		run_screen(&live, tui);
		tui__close(tui);
	}
	live__exit(&live);
	return status;
}
