// SPDX-License-Identifier: GPL-2.0-only
#include "render/process-terms.h"

#include "runtimes/frames.h"

#define MAX_NAMED_IN_CYCLE 4
/* A program that rewrites its title pads it with NULs. */
#define MAX_EMPTY_AT_END 2

char *peer__syscall_name(const struct peer *peer, const struct snapshot *snapshot)
{
	const struct arch *arch = snapshot->host.arch;

	if (peer->syscall < 0)
		return NULL;
	return syscall__name(snapshot->process.flags & PROCESS_COMPAT ? arch->compat_audit_arch :
									arch->audit_arch,
			     peer->syscall);
}

const char *run_state__name(enum run_state state)
{
	static const char *const names[] = {
		[STATE_RUNNING] = "running",
		[STATE_SLEEPING] = "sleeping",
		[STATE_UNINTERRUPTIBLE] = "uninterruptible",
		[STATE_STOPPED] = "stopped",
		[STATE_EXITING] = "exiting",
	};

	return state < ARRAY_SIZE(names) ? names[state] : NULL;
}

const char *last_words__source(const struct last_words *words)
{
	static const char *const names[] = {
		[STREAM_FILE] = "file",
		[STREAM_TERMINAL] = "terminal",
		[STREAM_PIPE] = "pipe",
		[STREAM_SOCKET] = "journal",
	};

	return words->text && words->source < ARRAY_SIZE(names) ? names[words->source] : NULL;
}

const char *last_words__caveat(const struct last_words *words)
{
	if (!words->text)
		return NULL;
	if (words->source == STREAM_SOCKET)
		return words->flags & WORDS_PARTIAL ?
			       "They may be partial: the journal was slow to answer." :
			       NULL;
	if (words->flags & WORDS_SHARED)
		return "They may be another process's: others have written there too.";
	if (words->flags & WORDS_PARTIAL)
		return "They may be partial, or another process's: only the last writes were still "
		       "there.";
	return "They may be another process's, if any other writes there.";
}

struct text peer_text(const struct peer *peer)
{
	if (peer->is_named)
		return textf("%s[%u]", peer->comm, peer->tid);
	return textf(peer->is_main ? "main[%u]" : "thread %u", peer->tid);
}

char *describe_wait(const struct peer *peer)
{
	if (!peer->waits_for)
		return xstrdup("");
	if (peer->wait_kind == WAITS_TO_JOIN)
		return xasprintf("waits for %s to end", peer_text(peer->waits_for).s);
	if (peer->waits_for == peer)
		return xstrdup("waits for a mutex that it holds itself");
	return xasprintf("waits for a mutex that %s holds", peer_text(peer->waits_for).s);
}

char *describe_deadlock(const struct peers *peers)
{
	size_t nr = peers->deadlock.nr, named = min(nr, MAX_NAMED_IN_CYCLE);
	struct buffer text = {};

	for (size_t i = 0; i < named; i++) {
		const struct peer *peer = peers->deadlock.at[i];
		const struct frame *place = stack__own_frame(&peer->stack);
		char *wait __free = describe_wait(peer);

		buffer__printf(&text, "%s%s",
			       !i	   ? "" :
			       i + 1 == nr ? ", and " :
					     ", ",
			       peer_text(peer).s);
		if (place && place->function)
			buffer__printf(&text, " in %.80s", place->function);
		buffer__printf(&text, " %s", wait);
	}
	if (named < nr)
		buffer__printf(&text, ", and so on round a cycle of %zu threads", nr);
	return buffer__take_string(&text);
}

void arguments__split(struct strings *to, const struct process_context *context)
{
	const char *text = (const char *)context->arguments.at;
	size_t size = context->arguments.left, filled = size;

	while (filled && !text[filled - 1])
		filled--;
	if (size - filled > 1 + MAX_EMPTY_AT_END)
		size = filled;
	for (size_t at = 0; at < size; at += strnlen(text + at, size - at) + 1)
		strings__add(to, "%.*s", (int)min(size - at, INT32_MAX), text + at);
}
