// SPDX-License-Identifier: GPL-2.0-only
#include "read/snapshot-run.h"

#include <poll.h>
#include <signal.h>

#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "format/encode.h"
#include "read/reading.h"
#include "source/live.h"
#include "store/buildid-cache.h"
#include "store/writer.h"

#define CACHE_PATIENCE_MS (10 * 1000)

static bool make_no_room(void *arg __maybe_unused)
{
	return false;
}

/* The writer itself never waits for the reader of a pipe. */
static int await_reader(struct writer *writer)
{
	int err = 0;

	while (!err && backlog__size(&writer->backlog)) {
		poll(&(struct pollfd){ writer->fd, POLLOUT }, 1, -1);
		err = writer__flush(writer);
	}
	return err;
}

static int write_recording(struct writer *writer, const struct host *host,
			   const struct record *record)
{
	struct record header = { RECORD_HEADER, .first_tai = record->tai, .tai = record->tai };
	struct buffer data __buffer = {}, frame __buffer = {};
	int err;

	metadata__encode(&(struct metadata){ *host }, &data);
	header.data = data.data;
	header.size = data.size;
	codec__pack(&writer->codec, record, &frame);
	err = writer__set_header(writer, &header);
	err = err ?: writer__add(writer, &frame, record);
	/* Before the end too, since a reader that leaves after that is taken to have had it all. */
	err = err ?: await_reader(writer);
	err = err ?: writer__commit(writer);
	err = err ?: writer__finish(writer);
	return err ?: await_reader(writer);
}

/* For names after the program has been upgraded, or its container has gone. */
static void keep_binaries(const struct live_process *live, const struct snapshot_options *options)
{
	const struct modules *modules = &live->snapshot.space.modules;
	struct buildid_cache *cache = buildid_cache__new(&(struct cache_options){
		options->paths.cache, DEFAULT_CACHE_SIZE, options->output, modules->list.nr + 1 });
	struct pollfd done = { buildid_cache__event_fd(cache), POLLIN };

	vec__for_each(module, &modules->list) {
		struct stat st;
		int fd __close = live_process__open_module(live, module, &st);

		if (fd >= 0)
			buildid_cache__add(cache, &module->info,
					   (struct held_file){ fd, module->info.file }, false);
	}
	for (;;) {
		struct cache_progress before = buildid_cache__progress(cache);

		if (before.done == before.added)
			break;
		progress__count("keeping binary", before.done + 1, before.added);
		if (poll(&done, 1, progress__wait(done.fd, CACHE_PATIENCE_MS)) == 1 &&
		    read(done.fd, &(u64){ 0 }, sizeof(u64)) > 0)
			continue;
		if (buildid_cache__progress(cache).bytes == before.bytes) {
			say("warning: the cache in %s is stuck; names will need the original files",
			    options->paths.cache);
			break;
		}
	}
	buildid_cache__delete(cache);
}

static int print_report(struct analyzer *analyzer, const struct record *record,
			const struct snapshot_options *options)
{
	struct crash crash __cleanup(crash__exit) = { record };
	struct page page __cleanup(page__exit);
	struct rendering how;

	progress__update("writing the report");
	page__init_for_stdout(&page, options->verbose);
	how = rendering_for(&page, options->json, 1);
	if (analyzer__analyze(analyzer, &crash, DEPTH_CAUSE) ||
	    analyzer__render(analyzer, &crash, &how, &page.text))
		return fail(1, "cannot explain the snapshot: %s", crash.head.problem);
	return output_status(page__flush(&page));
}

static int take(struct analyzer *analyzer, struct writer *writer,
		const struct snapshot_options *options)
{
	struct buffer outline __buffer = {}, data __buffer = {};
	struct live_process live __cleanup(live_process__exit);
	struct record record;
	const char *why;

	if (live_process__take(&live, options->pid))
		return 1;
	progress__update("reading the process");
	analyzer->broker.paths.process = live.via;
	snapshot__encode(&live.snapshot, &outline);
	if (analyzer__collect(analyzer,
			      &(struct dump_request){ SOURCE_SNAPSHOT, 0, live.arguments,
						      live.environment },
			      live.memory, &outline, &data, &why))
		return fail(1, "cannot read process %u: %s", options->pid, why);
	if (live_process__has_gone(&live))
		say("warning: process %u has just ended or run exec, so the report may lack what "
		    "was not on its stacks",
		    options->pid);
	record = (struct record){ RECORD_CRASH,
				  FORMAT_VERSION,
				  RECORD_CERTAIN | RECORD_RARE,
				  0,
				  live.snapshot.taken,
				  live.snapshot.taken,
				  data.data,
				  data.size };
	if (writer && write_recording(writer, &live.snapshot.host, &record))
		return 1;
	if (writer)
		keep_binaries(&live, options);
	return writer && !strcmp(options->output, "-") ? 0 :
							 print_report(analyzer, &record, options);
}

int snapshot__run(const struct snapshot_options *options)
{
	struct analyzer analyzer __cleanup(analyzer__exit) = { { options->paths },
							       .scrub = options->scrub };
	struct writer writer;
	int status;

	signal(SIGPIPE, SIG_IGN);
	raise_file_limit();
	progress__start();
	if (options->output) {
		status = writer__open(&writer, options->output, &(struct rotation_rule){},
				      (struct room_maker){ make_no_room }) ?
				 1 :
				 take(&analyzer, &writer, options);
		writer__close(&writer);
	} else {
		status = take(&analyzer, NULL, options);
	}
	progress__stop();
	return status;
}
