// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/helper.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/capabilities.h"
#include "base/log.h"
#include "base/text.h"
#include "record/helper/crash-log.h"
#include "record/helper/errands.h"
#include "record/helper/parser.h"
#include "record/helper/perf-map.h"
#include "source/container.h"

/* A file that stays open keeps its disk space, and its file system from being unmounted. */
#define IDLE_MS		  1000
#define KERNEL_MINOR_BITS 20
/* A log has a head for each line, and what other processes have written in between. */
#define LOG_BYTES_PER_BYTE 8
#define LEAST_LOG_BYTES	   (256 * KiB)

struct helper {
	struct sandbox sandbox;
	int root;
	VEC(struct lent_file) loans;
	bool has_open_files; /* in the sandbox */
};

/* Device numbers differ on btrfs, and inode numbers may on overlayfs. */
static bool is_file(int fd, const struct stat *st, const struct file_id *file)
{
	struct statfs fs;

	return fd >= 0 && file_id__is_current(file, st) &&
	       (st->st_ino == file->ino ||
		(!fstatfs(fd, &fs) && fs.f_type == OVERLAYFS_SUPER_MAGIC));
}

static bool is_current(int fd, const struct file_id *file)
{
	struct stat st;

	return !fstat(fd, &st) && file_id__is_current(file, &st);
}

static int parser_of(struct helper *h)
{
	sandbox__start(&h->sandbox, serve_parser);
	return h->sandbox.channel;
}

static bool ask_parser(struct helper *h, const struct message *question, int fd,
		       struct message *reply)
{
	if (channel__send(parser_of(h), question->type, &question->body, fd) &&
	    channel__receive(parser_of(h), reply, -1))
		return reply->type == ERRAND_DONE && reply->body.size <= MAX_REPLY_BYTES;
	sandbox__abandon(&h->sandbox);
	return false;
}

static bool identify(struct helper *h, const struct message *question, struct message *reply)
{
	struct cursor from = cursor__of(question->body.data, question->body.size);
	struct file_identity identity;
	struct file_id file;
	const char *path;
	struct stat st;
	int fd __close = -1;

	cursor__read(&from, &file);
	path = cursor__string(&from) ?: "";
	fd = h->loans.nr ? open_handle(h->loans.at->fd, &st) : open_regular_in(h->root, path, &st);
	if (!is_file(fd, &st, &file) || !ask_parser(h, question, fd, reply) ||
	    reply->body.size != sizeof(identity.build_id) || !is_current(fd, &file))
		return false;
	identity = (struct file_identity){ *(struct build_id *)reply->body.data, st.st_uid };
	reply->body.size = 0;
	buffer__add(&reply->body, &identity, sizeof(identity));
	close_at(&reply->fd);
	reply->fd = open(textf("/proc/self/fd/%d", fd).s, O_PATH | O_CLOEXEC);
	return true;
}

/* On btrfs and overlayfs, stat() gives a device of its own making. */
static int keep_if_stream(int opened, const struct stat *st, const struct tail_request *request)
{
	int fd __close = opened;

	if (fd < 0 || st->st_ino != request->ino)
		return -1;
	return !major(st->st_dev) || request->dev == (major(st->st_dev) << KERNEL_MINOR_BITS |
						      minor(st->st_dev)) ?
		       take_fd(&fd) :
		       -1;
}

/* The file may be outside the process's root, or have lost its name and be the recorder's too. */
static bool read_tail(struct helper *h, const struct message *question, struct message *reply)
{
	struct cursor from = cursor__of(question->body.data, question->body.size);
	struct buffer text __buffer = {};
	struct tail_request request;
	const char *path;
	int fd __close = -1;
	struct stat st;

	cursor__read(&from, &request);
	path = cursor__string(&from) ?: "";
	fd = keep_if_stream(open_regular_in(h->root, path, &st), &st, &request);
	if (fd < 0)
		fd = keep_if_stream(open_regular(path, &st), &st, &request);
	if (fd < 0 && h->loans.nr)
		fd = keep_if_stream(open_handle(h->loans.at->fd, &st), &st, &request);
	if (read_at(fd, buffer__reserve(&text, request.size), request.size,
		    request.position - request.size))
		return false;
	if (stat__mtime(&st) >= request.since)
		text.size = request.size;
	stream_end__condense(&request.end, &text);
	buffer__add(&reply->body, &request.end.flags, sizeof(request.end.flags));
	buffer__add(&reply->body, text.data, text.size);
	return true;
}

/* The pid may be another's by now. No harm comes of that, since only an id is taken from it. */
static bool identify_container(const struct message *question, struct message *reply)
{
	struct cursor from = cursor__of(question->body.data, question->body.size);
	char *cgroup __free = NULL, *log __free = NULL;
	struct container_identity identity = {};
	struct cgroup_names ids;
	const char *id;
	u32 pid;

	cursor__read(&from, &pid);
	id = cursor__string(&from) ?: "";
	cgroup = *id ? xstrdup(id) : read_cgroup_of(pid);
	if (!container__is_findable(cgroup))
		return false;
	cgroup_names__init(&ids, cgroup);
	memcpy(identity.id, ids.container_id, sizeof(identity.id));
	log = container__find("", cgroup, &identity.names);
	reply->fd = log ? open(log, O_PATH | O_CLOEXEC) : -1;
	buffer__add(&reply->body, &identity, sizeof(identity));
	return true;
}

/* The handle that goes back is lent to the next try, in case the log is deleted meanwhile. */
static bool find_container(struct helper *h, const struct message *question, struct message *reply)
{
	struct message for_parser __cleanup(message__exit) = { READ_LOG, .fd = -1 };
	struct message words __cleanup(message__exit) = { .fd = -1 };
	struct cursor from = cursor__of(question->body.data, question->body.size);
	struct container_names names = {};
	struct container_request request;
	char *log __free = NULL;
	u64 nr_written;

	cursor__read(&from, &request);
	log = container__find("", cursor__string(&from), &names);
	buffer__add(&reply->body, &names, sizeof(names));
	if (!request.nr_queries)
		return true;
	reply->fd = log ? open(log, O_PATH | O_CLOEXEC) : -1;
	/* The log that was lent may have been rotated away, so only its text can vouch for it. */
	if (reply->fd < 0)
		request.queries[0].streams = request.queries[1].streams = 0;
	nr_written = min(request.queries->end.nr_written, LONGEST_DUMP);
	buffer__add(&for_parser.body, &request, sizeof(request));
	container_log__read(log, h->loans.nr ? h->loans.at->fd : reply->fd,
			    min(LEAST_LOG_BYTES + LOG_BYTES_PER_BYTE * nr_written, LONGEST_DUMP),
			    &for_parser.body);
	if (for_parser.body.size > sizeof(request) && ask_parser(h, &for_parser, -1, &words))
		buffer__add(&reply->body, words.body.data, words.body.size);
	return true;
}

static void pass_on_loans(struct helper *h)
{
	vec__for_each(lent, &h->loans) {
		int handle __close = take_fd(&lent->fd);
		struct stat st;
		int fd __close = open_handle(handle, &st);

		if (fd < 0 || !file_id__is_current(&lent->loan.current, &st))
			continue;
		lent->fd = take_fd(&fd);
		errand__say(parser_of(h), LEND_FILE, cursor__of(&lent->loan, sizeof(lent->loan)),
			    NULL, lent->fd);
	}
}

static void lend_crash_log(struct helper *h, const struct process *victim, const char *paths)
{
	char *name __free = NULL;
	int log __close = crash_log__open(h->root, victim, paths, &name);

	if (log >= 0)
		errand__say(parser_of(h), LEND_CRASH_LOG, (struct cursor){}, name, log);
}

static bool annotate(struct helper *h, const struct message *question, struct message *reply)
{
	struct cursor from = cursor__of(question->body.data, question->body.size);
	struct annotation_request request;
	int map __close = -1;
	bool ok;

	cursor__read(&from, &request);
	pass_on_loans(h);
	if (request.has_jit)
		map = perf_map__open(h->root, &request.victim);
	if (map >= 0)
		errand__say(parser_of(h), LEND_PERF_MAP, (struct cursor){}, NULL, map);
	lend_crash_log(h, &request.victim, cursor__string(&from) ?: "");
	h->has_open_files = true;
	ok = ask_parser(h, question, question->fd, reply);
	close_at(&reply->fd);
	/* What was read of a file that is being overwritten may be another build's. */
	vec__for_each(lent, &h->loans)
		ok &= lent->fd < 0 || is_current(lent->fd, &lent->loan.current);
	return ok;
}

static bool run_errand(struct helper *h, const struct message *question, struct message *reply)
{
	switch (question->type) {
	case IDENTIFY:
		return identify(h, question, reply);
	case READ_TAIL:
		return read_tail(h, question, reply);
	case IDENTIFY_CONTAINER:
		return identify_container(question, reply);
	case FIND_CONTAINER:
		return find_container(h, question, reply);
	default:
		return annotate(h, question, reply);
	}
}

static void answer(struct helper *h, struct message *question)
{
	struct message reply __cleanup(message__exit) = { .fd = -1 };
	bool ok = run_errand(h, question, &reply);

	/* First, since closing a file may stall too, and this errand is to take the blame. */
	vec__for_each(lent, &h->loans)
		close_at(&lent->fd);
	h->loans.nr = 0;
	close_at(&h->root);
	close_at(&question->fd);
	channel__send(HELPER_FD, ok ? ERRAND_DONE : ERRAND_FAILED,
		      ok ? &reply.body : &(struct buffer){}, ok ? reply.fd : -1);
}

static bool await_message(struct helper *h, struct message *message)
{
	if (h->has_open_files && !poll(&(struct pollfd){ HELPER_FD, POLLIN }, 1, IDLE_MS)) {
		errand__say(parser_of(h), CLOSE_FILES, (struct cursor){}, NULL, -1);
		h->has_open_files = false;
	}
	return channel__receive(HELPER_FD, message, -1);
}

bool file_helper__is_meant(int argc, const char **argv)
{
	return argc == 2 && !strcmp(argv[1], HELPER_ARGUMENT);
}

int file_helper__run(void)
{
	struct message message __cleanup(message__exit) = { .fd = -1 };
	struct helper h = { .root = -1 };
	struct stat st;
	sigset_t all;

	if (fstat(HELPER_FD, &st) || !S_ISSOCK(st.st_mode))
		return fail(1,
			    HELPER_ARGUMENT " is for segvmon's own use; see 'segvmon record -h'");
	closefrom(HELPER_FD + 1);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	keep_only_capabilities(sandbox__capabilities_needed() |
			       CAPABILITY_BIT(CAP_DAC_READ_SEARCH));
	prctl(PR_SET_NAME, "segvmon-files");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (await_message(&h, &message)) {
		if (message.type == LEND_ROOT)
			h.root = take_fd(&message.fd);
		else if (message.type == LEND_FILE)
			vec__push(&h.loans, lent_file__of(&message));
		else
			answer(&h, &message);
	}
	sandbox__exit(&h.sandbox);
	vec__exit(&h.loans);
	return 0;
}
