// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/container-log.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <json-c/json.h>
#include <libgen.h>

#include "base/files.h"
#include "base/parse.h"
#include "base/text.h"

/* Fewer bytes, such as a newline that was written by itself, could be anywhere in a log. */
#define LEAST_TELLING 8
#define LEAST_STEP    256

struct rotation_search {
	const char *current;
	char *latest;
};

/* Docker's latest is NAME.1, and the kubelet's is NAME.YYYYMMDD-hhmmss. Neither is compressed. */
static void try_rotated(int dir __maybe_unused, const char *name, void *arg)
{
	struct rotation_search *s = arg;
	const char *suffix = starts_with(name, s->current) ? name + strlen(s->current) : "";

	if ((strcmp(suffix, ".1") != 0 && fnmatch(".[0-9]*-*[0-9]", suffix, 0)) ||
	    (s->latest && strcmp(name, s->latest) < 0))
		return;
	free(s->latest);
	s->latest = xstrdup(name);
}

static int open_rotated(const char *path, struct stat *st)
{
	char *copy __free = xstrdup(path), *latest __free = NULL;
	int dir __close = open(dirname(copy), O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct rotation_search s = { path__base(path) };

	for_each_name(dir, try_rotated, &s);
	latest = s.latest;
	return latest ? open_plain_in(dir, latest, st) : -1;
}

static void add_end_of_file(int fd, u64 file_size, size_t limit, struct buffer *to)
{
	size_t size = fd < 0 ? 0 : min(file_size, limit);
	u8 *start = buffer__reserve(to, size), *first = start, *last;

	if (!size || read_at(fd, start, size, file_size - size))
		return;
	last = memrchr(start, '\n', size);
	if (!last)
		return;
	if (size < file_size)
		first = (u8 *)memchr(start, '\n', size) + 1;
	memmove(start, first, last + 1 - first);
	to->size += last + 1 - first;
}

void container_log__read(const char *path, int handle, size_t limit, struct buffer *to)
{
	struct stat st = {}, older = {};
	int current __close = path ? open_regular(path, &st) : -1, rotated __close = -1;

	if (current < 0)
		current = open_handle(handle, &st);
	if (path && (u64)st.st_size < limit)
		rotated = open_rotated(path, &older);
	/* It may have been rotated just now. */
	if (rotated >= 0 && older.st_ino != st.st_ino)
		add_end_of_file(rotated, older.st_size, limit - st.st_size, to);
	add_end_of_file(current, st.st_size, limit, to);
}

/* One line of the log, which is a line of the program's or a part of one. */
struct entry {
	u32 stream;
	u64 utc;
	struct buffer text;
};

static bool entry__set_head(struct entry *entry, const char *time, const char *stream)
{
	struct date date;

	if (!time || !stream || !parse_date(time, &date))
		return false;
	entry->utc = date.first;
	entry->stream = !strcmp(stream, "stderr") ? LOGGED_STDERR :
			!strcmp(stream, "stdout") ? LOGGED_STDOUT :
						    0;
	return true;
}

/* TIME STREAM TAGS TEXT, where the first tag is P for a part, or F for the end of a line. */
static bool entry__read_cri(struct entry *entry, char *line, size_t size)
{
	char *rest = line, *time = strsep(&rest, " "), *stream = strsep(&rest, " ");
	const char *tags = strsep(&rest, " ");

	if (!tags || !entry__set_head(entry, time, stream))
		return false;
	if (rest)
		buffer__add(&entry->text, rest, line + size - rest);
	if (*tags != 'P')
		buffer__putc(&entry->text, '\n');
	return true;
}

static const char *member(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

/* {"log":TEXT,"stream":STREAM,"time":TIME}, where a part's text has no newline. */
static bool entry__read_json(struct entry *entry, const char *line)
{
	struct json_object *object = json_tokener_parse(line);
	struct json_object *text = json_object_object_get(object, "log");
	bool ok = entry__set_head(entry, member(object, "time"), member(object, "stream"));

	if (ok)
		buffer__add(&entry->text, json_object_get_string(text),
			    json_object_get_string_len(text));
	json_object_put(object);
	return ok;
}

/* Passes over lines that are in neither format. */
static bool next_entry(struct cursor *log, struct entry *entry)
{
	struct buffer line __buffer = {};
	const u8 *newline;

	while (log->left && (newline = memchr(log->at, '\n', log->left))) {
		size_t size = newline - log->at;

		line.size = entry->text.size = 0;
		buffer__add(&line, cursor__take(log, size + 1), size);
		if (*buffer__string(&line) == '{' ? entry__read_json(entry, (char *)line.data) :
						    entry__read_cri(entry, (char *)line.data, size))
			return true;
	}
	return false;
}

/* By bisection, since in a loop of crashes nearly all of the log is older than the process. */
static void skip_older(struct cursor *log, u64 utc)
{
	struct entry entry = {};

	for (size_t step = log->left / 2; step >= LEAST_STEP; step /= 2) {
		struct cursor probe = *log;
		const u8 *newline;

		cursor__take(&probe, step);
		newline = probe.left ? memchr(probe.at, '\n', probe.left) : NULL;
		if (newline && cursor__take(&probe, newline + 1 - probe.at) &&
		    next_entry(&probe, &entry) && entry.utc < utc)
			*log = probe;
	}
	buffer__exit(&entry.text);
}

/* Some runtimes drop the return before a newline, so none is kept. */
static void add_without_returns(struct buffer *to, const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] != '\r' || i + 1 == size || bytes[i + 1] != '\n')
			buffer__putc(to, (char)bytes[i]);
	}
}

/* What the log has of some streams, since the process began. */
struct excerpt {
	struct buffer text;
	size_t timely; /* how much of that was stamped by the time of the crash, or just after */
	size_t matched; /* where the pipe's last bytes end in it; or 0 */
	u64 distance; /* of those from the crash, in time */
};

static void excerpt__exit(struct excerpt *excerpt)
{
	buffer__exit(&excerpt->text);
}

static void excerpt__add(struct excerpt *excerpt, const struct entry *entry,
			 const struct log_query *query, const struct buffer *last)
{
	u64 distance = max(entry->utc, query->crash) - min(entry->utc, query->crash);
	struct buffer *text = &excerpt->text;
	/* They may have begun in an earlier entry, and another's text may follow in this. */
	size_t from = text->size + 1 - min(text->size + 1, last->size);
	const u8 *found;

	add_without_returns(text, entry->text.data, entry->text.size);
	if (entry->utc <= query->crash + LOG_LAG)
		excerpt->timely = text->size;
	/* Others may write the same, so the nearest in time counts. */
	if (last->size < LEAST_TELLING || !text->size ||
	    (excerpt->matched && distance > excerpt->distance))
		return;
	found = memmem(text->data + from, text->size - from, last->data, last->size);
	if (!found)
		return;
	excerpt->matched = found + last->size - text->data;
	excerpt->distance = distance;
}

static void excerpt__read(struct excerpt *excerpt, struct cursor log, u32 streams,
			  const struct log_query *query, const struct buffer *last)
{
	struct entry entry = {};

	while (next_entry(&log, &entry)) {
		if ((entry.stream & streams) && entry.utc >= query->start)
			excerpt__add(excerpt, &entry, query, last);
	}
	buffer__exit(&entry.text);
}

/* Cuts the text where the process's part ends, or adds what has not reached the log. */
static enum log_match excerpt__settle(struct excerpt *excerpt, struct log_query *query,
				      const struct buffer *last)
{
	struct buffer *text = &excerpt->text;
	size_t shared;

	if (excerpt->matched) {
		text->size = excerpt->matched;
		return LOG_COMPLETE;
	}
	if (!query->streams || !excerpt->timely)
		return LOG_UNRELATED;
	if (last->size < LEAST_TELLING) {
		text->size = excerpt->timely;
		/* A runtime ends a line that the process has left open. */
		query->end.nr_written += text->size - 1 == query->end.nr_written;
		return LOG_UNCONFIRMED;
	}
	shared = text_overlap(text, last);
	/* A line that is left open is held back. Anything else may come after a gap. */
	if (!shared && memchr(last->data, '\n', last->size))
		return LOG_UNRELATED;
	buffer__add(text, last->data + shared, last->size - shared);
	return LOG_BEHIND;
}

enum log_match container_log__extract(struct cursor log, struct log_query *query,
				      struct buffer *words)
{
	struct excerpt excerpt __cleanup(excerpt__exit) = {};
	struct buffer last __buffer = {};
	enum log_match match;

	skip_older(&log, query->start);
	add_without_returns(&last, query->last, min(query->last_size, sizeof(query->last)));
	excerpt__read(&excerpt, log, query->streams ?: LOGGED_STDERR, query, &last);
	if (!query->streams && !excerpt.matched) {
		excerpt.text.size = 0;
		excerpt__read(&excerpt, log, LOGGED_STDOUT, query, &last);
	}
	match = excerpt__settle(&excerpt, query, &last);
	if (match == LOG_UNRELATED)
		return match;
	query->end.kind = STREAM_CONTAINER_LOG;
	query->end.flags &= WORDS_FROM_STDOUT;
	stream_end__condense(&query->end, &excerpt.text);
	buffer__add(words, excerpt.text.data, excerpt.text.size);
	return match;
}
