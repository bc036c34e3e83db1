// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorder.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include "base/files.h"
#include "base/log.h"
#include "capture/preload.h"
#include "record/loop.h"
#include "record/status.h"
#include "record/viewer/terminal.h"
#include "record/wind-down.h"

#define RESERVED_FILES 256
#define EXPECTED_FILES 4096
#define NICENESS       (-10)

static int exit_status(const struct recorder *rec)
{
	const struct writer *writer = &rec->writer;

	if (rec->exec_status)
		return rec->exec_status;
	if (rec->output.err || (viewer__is_live(&rec->viewer) && rec->viewer.failed))
		return EXIT_RECORDER_FAILED;
	if (writer->is_rescued || (writer->nr_wiped && rec->options->command))
		return EXIT_RECORDER_FAILED;
	return rec->viewer_quit ? 0 : rec->workload.status;
}

/* Half of the descriptors that the rings leave. The cache may have a quarter. */
static u64 max_open_binaries(void)
{
	u64 files = raise_file_limit(),
	    for_rings = RESERVED_FILES + (NR_RINGS + 1ULL) * possible_cpus();

	return files > 2 * for_rings ? (files - for_rings) / 2 : files / 4;
}

static int record(struct recorder *rec)
{
	struct recorder_options *options = rec->options;
	struct session_options session = {
		/* More than one drain can bring, so that the cap never breaks the order. */
		.max_queued = max(3 * capture__ring_bytes(&rec->capture), 64 * MiB),
		.max_open_files = max_open_binaries(),
		.site_count = options->site_count,
		.site_period = options->site_period,
		.command_pid = rec->workload.pid,
	};
	int status = EXIT_RECORDER_FAILED;

	collector__init(&rec->collector, &rec->capture, &rec->output, &session);
	if (!collector__start(&rec->collector)) {
		if (!options->command)
			recorder__commit(rec);
		if (!rec->output.err && !options->is_quiet)
			say_watching(&rec->capture, options->command ? &rec->workload : NULL);
		/* So that it comes before the command's output, or the screen. */
		log__flush(NSEC_PER_SEC / 10);
		log__hold(recorder__is_full_screen(rec));
		if (recorder__is_full_screen(rec))
			collector__show_rates(&rec->collector);
		if (options->command)
			relay__start(&rec->relay, rec->capture.skeleton);
		workload__release(&rec->workload);
		recorder__collect(rec);
		status = 0;
	}
	rec->relay.skeleton = NULL;
	rec->capture.block.letting_go = true;
	capture__close(&rec->capture);
	output__exit(&rec->output);
	collector__exit(&rec->collector);
	return status;
}

static int prepare_command(struct recorder *rec)
{
	struct recorder_options *options = rec->options;
	char *library __free = options->heap ? preload__find_library() : NULL;
	char *preload __free = library ? preload__for_command(library, options->command[0]) : NULL;
	enum workload_io io = WORKLOAD_KEEP_IO;
	int err;

	if (options->heap && !library)
		return -ENOENT;
	if (recorder__is_full_screen(rec))
		io = WORKLOAD_OFF_TERMINAL;
	else if (viewer__is_live(&rec->viewer) || !strcmp(options->output, "-") ||
		 !strcmp(options->viewer.events ?: "", "-"))
		io = WORKLOAD_STDOUT_TO_STDERR;
	err = aim__before_fork(&options->capture.aim, options->command, preload) ?:
		      workload__prepare(&rec->workload, options->command, io, preload);
	aim__after_fork(&options->capture.aim);
	if (err)
		return err;
	vec__push(&options->capture.target.pids.list, rec->workload.pid);
	options->capture.is_command = true;
	return 0;
}

static bool make_room(void *cache)
{
	return buildid_cache__give_way_now(cache);
}

static int prepare_output(struct recorder *rec)
{
	const struct recorder_options *options = rec->options;
	struct cache_options cache = {
		.path = options->cache_dir,
		.limit = options->cache_size,
		.recording = options->output,
		.max_waiting = min(max_open_binaries() / 2, EXPECTED_FILES),
	};
	int err;

	/* Once there are threads, each growth of the descriptor table waits for RCU: do it now. */
	close(fcntl(rec->signals, F_DUPFD_CLOEXEC, min(max_open_binaries(), EXPECTED_FILES - 1)));
	rec->output.cache = buildid_cache__new(&cache);
	if (!options->output)
		return 0;
	rec->output.writer = &rec->writer;
	err = writer__open(&rec->writer, options->output, &options->rotation,
			   (struct room_maker){ make_room, rec->output.cache });
	rec->writer.may_be_deleted = rotation__is_on(&options->rotation) && !options->command;
	return err;
}

static int start_viewers(struct recorder *rec)
{
	int err = viewer__share_tally(&rec->viewer) ?: publisher__start(&rec->publisher);

	if (err)
		return err;
	rec->viewer.tally->announcements.muted = publisher__shares_journal(&rec->publisher);
	return viewer__start(&rec->viewer);
}

/* The command comes first, so that it inherits nothing of what we open or change. */
static int prepare(struct recorder *rec)
{
	int err = rec->options->command ? prepare_command(rec) : 0;

	if (recorder__is_full_screen(rec))
		terminal__save(&rec->terminal);
	err = err ?: recorder__catch_signals(rec);
	err = err ?: prepare_output(rec);
	err = err ?: start_viewers(rec);
	/* The rings must be drained while the targets have every CPU busy. */
	setpriority(PRIO_PROCESS, 0, min(NICENESS, getpriority(PRIO_PROCESS, 0)));
	err = err ?: capture__open(&rec->capture, &rec->options->capture);
	if (err)
		return err;
	err = log__write_in_background();
	return err ? fail(err, "cannot start a thread: %s", strerror(-err)) : 0;
}

static void say_summary(const struct recorder *rec)
{
	/* As in `top | head`, which is to end as quietly as any other filter. */
	if (rec->viewer_quit && !recorder__is_full_screen(rec) && !rec->options->output)
		return;
	warn_of_descendants(&rec->workload, &rec->descendants, rec->options->follow);
	publisher__warn_of_losses(&rec->publisher);
	if (!rec->options->is_quiet)
		say_totals(&rec->output, rec->collector.losses);
}

int recorder__run(struct recorder_options *options)
{
	struct recorder rec = {
		.options = options,
		.workload = { .channel = -1, .spool = -1 },
		.relay.command = &rec.workload,
		.signals = -1,
		.output = { .viewer = &rec.viewer, .publisher = &rec.publisher.viewer },
	};
	int status = EXIT_RECORDER_FAILED;

	notifier__init(&rec.notifier);
	viewer__init(&rec.viewer, &options->viewer);
	publisher__init(&rec.publisher, &options->viewer);
	if (!prepare(&rec))
		status = record(&rec);
	workload__cancel(&rec.workload);
	capture__close(&rec.capture);
	if (!status && !rec.exec_status)
		recorder__await_output(&rec);
	if (rec.output.cache) {
		recorder__await_cache(&rec);
		recorder__await_viewer(&rec);
		recorder__await_publisher(&rec);
	}
	workload__show_spool(&rec.workload);
	if (!status && !rec.exec_status)
		say_summary(&rec);
	status = status ?: exit_status(&rec);
	if (rec.output.writer)
		writer__close(&rec.writer);
	buildid_cache__delete(rec.output.cache);
	recorder__await_stderr(&rec);
	block__exit(&rec.capture.block);
	viewer__exit(&rec.viewer);
	publisher__exit(&rec.publisher);
	notifier__exit(&rec.notifier);
	vec__exit(&rec.descendants.list);
	close_at(&rec.signals);
	relay__exit(&rec.relay);
	if (status == rec.workload.status)
		relay__follow_interrupt(&rec.relay);
	return status;
}
