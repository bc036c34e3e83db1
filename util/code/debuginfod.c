// SPDX-License-Identifier: GPL-2.0-only
#include "code/debuginfod.h"
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/standalone.h"

#define LIBRARY	     "libdebuginfod.so.1"
#define URLS	     "DEBUGINFOD_URLS"
#define PATIENCE     10 /* seconds, in which a server must end its answer or send MIN_PROGRESS */
#define MIN_PROGRESS ((long)MiB)
#define MAX_DOWNLOAD ((long)(8 * GiB))
#define MAX_SERVERS  32
#define MAX_LOG	     MiB
#define NOT_FOUND    404

/* What is known of the servers, for the whole run. */
static struct {
	typeof(debuginfod_begin) *begin;
	typeof(debuginfod_end) *end;
	typeof(debuginfod_find_debuginfo) *find[2];
	typeof(debuginfod_set_progressfn) *set_progressfn;
	typeof(debuginfod_set_verbose_fd) *set_verbose_fd;
	bool tried_loading, warned;
	char *cache; /* the library's directory */
	u64 wasted; /* on slow answers that brought no file */
	struct text dropped_for; /* empty until a server has been dropped */
	u64 patience, deadline; /* the rest is of the request in hand */
	long received;
	bool cancelled;
} client;

/* The library calls most failures "not found". Only its log tells them apart. */
struct answers {
	struct text failure; /* empty if each server said that it lacks the file */
	const char *urls[MAX_SERVERS];
	bool answered[MAX_SERVERS];
};

static bool load_library(void)
{
	void *library = client.tried_loading ? NULL : dlopen(LIBRARY, RTLD_LAZY);

	client.tried_loading = true;
	if (library) {
		client.begin = dlsym(library, "debuginfod_begin");
		client.end = dlsym(library, "debuginfod_end");
		client.find[DEBUGINFOD_EXECUTABLE] = dlsym(library, "debuginfod_find_executable");
		client.find[DEBUGINFOD_DEBUG] = dlsym(library, "debuginfod_find_debuginfo");
		client.set_progressfn = dlsym(library, "debuginfod_set_progressfn");
		client.set_verbose_fd = dlsym(library, "debuginfod_set_verbose_fd");
	}
	/* The newest of them. */
	return client.set_verbose_fd;
}

/* As for the library, 0 is no limit. */
static u64 read_patience(void)
{
	const char *text = getenv("DEBUGINFOD_TIMEOUT");
	long seconds = text && *text ? strtol(text, NULL, 10) : PATIENCE;

	return (seconds > 0 ? min(seconds, INT_MAX) : INT_MAX) * NSEC_PER_SEC;
}

static int watch_progress(debuginfod_client *handle __maybe_unused, long received,
			  long size __maybe_unused)
{
	progress__update("asking debuginfod: %ld MiB", received / (long)MiB);
	if (received - client.received >= MIN_PROGRESS && received < MAX_DOWNLOAD) {
		client.received = received;
		client.deadline = monotonic_ns() + client.patience;
	}
	client.cancelled = received >= MAX_DOWNLOAD || monotonic_ns() >= client.deadline;
	return client.cancelled;
}

static const char *after(const char *line, const char *words)
{
	const char *found = strstr(line, words);

	return found ? found + strlen(words) : NULL;
}

static void read_answer(struct answers *answers, char *line)
{
	const char *status = after(line, "returned error: "), *rest;
	char *url = NULL, *query = strstr(line, "/buildid");
	u64 server = starts_with(line, "url ") ? strtoul(line + strlen("url "), &url, 10) : ~0ULL;

	if ((rest = after(line, "checking cache dir ")) && !client.cache) {
		client.cache = xstrdup(rest);
	} else if ((rest = after(line, "server response "))) {
		if (!strstr(rest, "said error") && !strstr(rest, "No error") &&
		    !strstr(rest, "file:// file"))
			answers->failure = textf("%s", rest);
	} else if (status && strtol(status, NULL, 10) != NOT_FOUND) {
		answers->failure = textf("a server answered with HTTP status %.3s", status);
	}
	if (server >= MAX_SERVERS)
		return;
	if (query && !answers->urls[server]) {
		*query = '\0';
		answers->urls[server] = url;
	} else {
		answers->answered[server] = true;
	}
}

static void drop_silent_servers(const struct answers *answers)
{
	struct buffer kept __buffer = {};

	for (size_t i = 0; i < MAX_SERVERS; i++) {
		if (answers->urls[i] && answers->answered[i])
			buffer__puts(&kept, answers->urls[i]);
	}
	setenv(URLS, buffer__string(&kept), true);
	client.wasted = 0;
	client.dropped_for = textf("a server gave no full answer in %llu s",
				   client.patience / NSEC_PER_SEC);
}

/* Returns what went wrong, or nothing if the servers only lack the file. */
static struct text explain(int err, char *log)
{
	struct answers answers = {};

	for (char *line; (line = strsep(&log, "\n"));)
		read_answer(&answers, line);
	if (client.cancelled) {
		drop_silent_servers(&answers);
		return client.dropped_for;
	}
	return answers.failure.s[0] || err == -ENOENT ? answers.failure :
							textf("%s", strerror(-err));
}

static int request(enum debuginfod_kind kind, const struct build_id *id, char **path,
		   struct buffer *log)
{
	int log_fd __close = memfd_create("debuginfod", MFD_CLOEXEC);
	debuginfod_client *handle = client.begin();
	u64 start = monotonic_ns(), took;
	int fd __close = -1;

	if (!handle)
		return -ENOMEM;
	client.patience = read_patience();
	client.deadline = start + client.patience - min(client.wasted, client.patience);
	client.received = client.cancelled = 0;
	client.set_progressfn(handle, watch_progress);
	client.set_verbose_fd(handle, log_fd);
	fd = client.find[kind](handle, id->bytes, id->size, path);
	client.end(handle);
	took = monotonic_ns() - start;
	if (fd < 0 && took > 2 * NSEC_PER_SEC)
		client.wasted += took;
	read_file(textf("/proc/self/fd/%d", log_fd).s, MAX_LOG, log);
	if (getenv("DEBUGINFOD_VERBOSE"))
		write_all(STDERR_FILENO, log->data, log->size);
	return min(fd, 0);
}

/* What was downloaded before, or NULL. */
static char *look_in_cache(enum debuginfod_kind kind, const struct build_id *id, bool forget_miss)
{
	char *path = client.cache ?
			     xasprintf("%s/%s/%s", client.cache, build_id__text(id).s,
				       kind == DEBUGINFOD_DEBUG ? "debuginfo" : "executable") :
			     NULL;
	struct stat st;

	if (path && !stat(path, &st)) {
		if (st.st_size)
			return path;
		/* With this empty file, the library would not ask again for ten minutes. */
		if (forget_miss)
			unlink(path);
	}
	free(path);
	return NULL;
}

static void lack_client(struct miss *miss)
{
	miss->server_failure = textf("%s", is_standalone() ?
						   "the static segvmon has no client for it" :
						   LIBRARY " is missing");
	if (!client.warned)
		say("warning: debuginfod failed: %s; %s", miss->server_failure.s,
		    is_standalone() ? "use the ordinary build, or install the debug packages" :
				      "install elfutils' debuginfod client");
	client.warned = true;
}

char *debuginfod__fetch(enum debuginfod_kind kind, const struct build_id *id, struct miss *miss)
{
	const char *urls = getenv(URLS) ?: "";
	bool has_servers = urls[strspn(urls, " ")];
	struct buffer log __buffer = {};
	struct text failure = {};
	char *path = NULL;
	int err;

	if (!has_servers && !client.dropped_for.s[0])
		return NULL;
	miss->asked_server = true;
	if (!load_library()) {
		lack_client(miss);
		return NULL;
	}
	if (has_servers) {
		err = request(kind, id, &path, &log);
		if (!err)
			return path;
		failure = explain(err, (char *)buffer__string(&log));
	}
	miss->server_failure = failure.s[0] ? failure : client.dropped_for;
	if (miss->server_failure.s[0] && !client.warned) {
		client.warned = true;
		say("warning: debuginfod failed: %s; check " URLS "%s", miss->server_failure.s,
		    client.cancelled ? ", or allow more seconds with DEBUGINFOD_TIMEOUT" : "");
	}
	return look_in_cache(kind, id, miss->server_failure.s[0]);
}
