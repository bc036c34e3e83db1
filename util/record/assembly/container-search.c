// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/container-search.h"

#include <fcntl.h>

#include "base/clock.h"
#include "source/container.h"

#define FIRST_RETRY (25 * NSEC_PER_MSEC)
/* For the runtime to log what was still in the pipe. */
#define LOG_PATIENCE (750 * NSEC_PER_MSEC)
/* For the kubelet to link the log of a container that has crashed as it started. */
#define LINK_PATIENCE (3 * NSEC_PER_SEC)

static void add_query(struct container_search *search, struct stream *stream, u64 start, u64 crash)
{
	struct log_query *query = &search->request.queries[search->request.nr_queries];
	size_t size = min(stream->text.size, sizeof(query->last));

	if (!stream->is_written_pipe || (!size && !stream->init_fds))
		return;
	*query = (struct log_query){ stream->tail.end, stream->init_fds, start, crash, size };
	if (size)
		memcpy(query->last, stream->text.data + stream->text.size - size, size);
	search->logged[search->request.nr_queries++].stream = stream;
}

void container_search__init(struct container_search *search, struct snapshot *snapshot,
			    struct streams *streams, u64 start, u64 crash)
{
	*search = (struct container_search){ snapshot, .log = -1, .started = monotonic_ns() };
	if (!container__is_findable(snapshot->process.cgroup))
		return;
	search->due = search->started;
	add_query(search, &streams->error, start, crash);
	add_query(search, &streams->output, start, crash);
}

void container_search__recall(struct container_search *search, const struct containers *containers)
{
	const struct container *known =
		search->due ? containers__find(containers, search->snapshot->process.cgroup) : NULL;

	if (!known)
		return;
	search->snapshot->context.names = known->identity.names;
	search->log = fcntl(known->log, F_DUPFD_CLOEXEC, 0);
}

void container_search__exit(struct container_search *search)
{
	close_at(&search->log);
	for (size_t i = 0; i < ARRAY_SIZE(search->logged); i++)
		buffer__exit(&search->logged[i].words);
}

bool container_search__ask(struct container_search *search, int channel)
{
	search->asked = monotonic_ns();
	return errand__say(channel, LEND_FILE, (struct cursor){}, NULL, search->log) &&
	       errand__say(channel, FIND_CONTAINER,
			   cursor__of(&search->request, sizeof(search->request)),
			   search->snapshot->process.cgroup, -1);
}

static void take_words(struct logged_stream *logged, struct cursor *from)
{
	struct log_answer answer;
	struct cursor words;

	cursor__read(from, &answer);
	words = cursor__slice(from, answer.size);
	if (from->overrun || answer.match == LOG_UNRELATED || logged->answer.match == LOG_COMPLETE)
		return;
	logged->answer = answer;
	logged->words.size = 0;
	buffer__add(&logged->words, words.at, words.left);
}

/* For how long after the start another try could bring more. */
static u64 patience_of(const struct container_search *search)
{
	const struct container_names *names = &search->snapshot->context.names;

	if (*names->pod && !*names->container)
		return LINK_PATIENCE;
	for (u32 i = 0; search->log >= 0 && i < search->request.nr_queries; i++) {
		enum log_match match = search->logged[i].answer.match;

		if (match != LOG_COMPLETE)
			return match == LOG_UNCONFIRMED || !search->request.queries[i].streams ?
				       LOG_LAG :
				       LOG_PATIENCE;
		/* Then standard output will not be wanted. */
		if (search->logged[i].words.size)
			break;
	}
	return 0;
}

void container_search__take(struct container_search *search, struct message *reply)
{
	struct cursor from = reply ? cursor__of(reply->body.data, reply->body.size) :
				     (struct cursor){};
	struct container_names *names = &search->snapshot->context.names, found;
	u64 waited = search->asked - search->started;

	/* On a busy machine a helper may only have lacked a CPU, so a failure gets one more try. */
	if (!reply || !cursor__read(&from, &found)) {
		search->due = search->has_failed ? 0 : monotonic_ns();
		search->has_failed = true;
		return;
	}
	search->due = 0;
	if (*found.container || (*found.pod && !*names->container))
		*names = found;
	if (reply->fd >= 0) {
		close_at(&search->log);
		search->log = take_fd(&reply->fd);
	}
	for (u32 i = 0; i < search->request.nr_queries; i++)
		take_words(&search->logged[i], &from);
	if (waited < patience_of(search))
		search->due = search->started + min(2 * waited + FIRST_RETRY, patience_of(search));
}

void container_search__finish(struct container_search *search)
{
	for (u32 i = 0; i < search->request.nr_queries; i++) {
		struct logged_stream *logged = &search->logged[i];
		struct stream *stream = logged->stream;

		if (!logged->words.size)
			continue;
		buffer__exit(&stream->text);
		stream->text = logged->words;
		logged->words = (struct buffer){};
		stream->tail.end.kind = STREAM_CONTAINER_LOG;
		stream->tail.end.flags = logged->answer.flags;
		stream->is_condensed = true;
	}
}
