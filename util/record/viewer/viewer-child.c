// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/viewer-child.h"
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include "base/capabilities.h"
#include "base/clock.h"
#include "base/log.h"
#include "record/viewer/announce.h"
#include "record/viewer/live.h"
#include "record/viewer/publisher-child.h"
#include "sandbox/sandbox.h"

#define ANNOUNCE_BURST	10
#define ANNOUNCE_PERIOD (6 * NSEC_PER_SEC)

enum {
	ARG_COMMAND,
	ARG_MARK,
	ARG_KIND,
	ARG_VERBOSE,
	ARG_CACHE,
	ARG_SYMFS,
	ARG_EVENTS,
	ARG_METRICS
};

static const struct {
	const char *name;
	int (*run)(int pipe, struct viewer_tally *tally, const struct viewer_options *options);
} kinds[NR_VIEWER_KINDS] = {
	[VIEWER_ANNOUNCE] = { "announce", announce },
	[VIEWER_TEXT] = { "text", live__stream },
	[VIEWER_JSON] = { "json", live__stream },
	[VIEWER_SCREEN] = { "screen", live__full_screen },
	[VIEWER_PUBLISH] = { "publish", publish },
};

bool announcement__is_due(struct announcements *announcements)
{
	u64 now = monotonic_ns(), from = max(announcements->from, now);

	if (announcements->muted)
		return false;
	if (from - now <= (ANNOUNCE_BURST - 1) * ANNOUNCE_PERIOD) {
		announcements->from = from + ANNOUNCE_PERIOD;
		return true;
	}
	if (!announcements->said_quiet)
		say("crashes are coming fast: recording goes on, but only some will be announced");
	announcements->said_quiet = true;
	return false;
}

void viewer_tally__advance(struct viewer_tally *tally, bool was_certain, enum outcome outcome)
{
	struct viewer_progress progress = tally->progress;

	progress.taken++;
	progress.confirmed += !was_certain && outcome__is_crash(outcome);
	progress.undecided += !was_certain && outcome == OUTCOME_UNDECIDED;
	tally->progress = progress;
}

void viewer_options__to_args(const struct viewer_options *options,
			     const char *argv[VIEWER_NR_ARGS + 1])
{
	*argv++ = "segvmon";
	argv[ARG_COMMAND] = "record";
	argv[ARG_MARK] = VIEWER_ARGUMENT;
	argv[ARG_KIND] = kinds[options->kind].name;
	argv[ARG_VERBOSE] = log__is_verbose() ? "verbose" : "quiet";
	argv[ARG_CACHE] = options->cache ?: "";
	argv[ARG_SYMFS] = options->symfs ?: "";
	argv[ARG_EVENTS] = options->events ?: "";
	argv[ARG_METRICS] = options->metrics ?: "";
	argv[ARG_METRICS + 1] = NULL;
}

bool viewer_child__is_meant(int argc, const char **argv)
{
	return argc == VIEWER_NR_ARGS - 1 && !strcmp(argv[ARG_MARK], VIEWER_ARGUMENT);
}

/* It ends when its pipe does, so that it shows all that the recorder drains at the end. */
static void ignore_signals(enum viewer_kind kind)
{
	static const int ignored[] = { SIGINT,	SIGQUIT, SIGHUP,  SIGUSR1,
				       SIGUSR2, SIGALRM, SIGPIPE, SIGXFSZ };
	sigset_t blocked;

	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		signal(ignored[i], SIG_IGN);
	/* They were blocked before the exec. The screen takes SIGTERM when it is ready. */
	sigemptyset(&blocked);
	if (kind == VIEWER_SCREEN) {
		sigaddset(&blocked, SIGTERM);
	} else {
		signal(SIGTERM, SIG_IGN);
		signal(SIGTSTP, SIG_IGN);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

/*
 * The cache does for an announcement. Sources and debug files may be in a private directory,
 * and the publisher's files in another user's.
 */
static void drop_capabilities(enum viewer_kind kind)
{
	u64 to_read = kind == VIEWER_ANNOUNCE ? 0 : CAPABILITY_BIT(CAP_DAC_READ_SEARCH);
	u64 to_write = kind == VIEWER_PUBLISH ? CAPABILITY_BIT(CAP_DAC_OVERRIDE) : 0;

	keep_only_capabilities(sandbox__capabilities_needed() | to_read | to_write);
}

int viewer_child__run(const char **argv)
{
	struct viewer_tally *tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED,
					  VIEWER_TALLY_FD, 0);
	struct viewer_options options = {
		.cache = *argv[ARG_CACHE] ? argv[ARG_CACHE] : NULL,
		.symfs = *argv[ARG_SYMFS] ? argv[ARG_SYMFS] : NULL,
		.events = *argv[ARG_EVENTS] ? argv[ARG_EVENTS] : NULL,
		.metrics = *argv[ARG_METRICS] ? argv[ARG_METRICS] : NULL,
	};

	close_range(VIEWER_TALLY_FD, ~0U, 0);
	while (options.kind < NR_VIEWER_KINDS &&
	       strcmp(kinds[options.kind].name, argv[ARG_KIND]) != 0)
		options.kind++;
	if (tally == MAP_FAILED || options.kind == NR_VIEWER_KINDS)
		return fail(1,
			    VIEWER_ARGUMENT " is for segvmon's own use; see 'segvmon record -h'");
	drop_capabilities(options.kind);
	prctl(PR_SET_NAME, "segvmon");
	ignore_signals(options.kind);
	log__set_verbose(!strcmp(argv[ARG_VERBOSE], "verbose"));
	return kinds[options.kind].run(VIEWER_FRAMES_FD, tally, &options);
}
