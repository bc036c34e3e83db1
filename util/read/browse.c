// SPDX-License-Identifier: GPL-2.0-only
#include "read/browse.h"

#include <poll.h>

#include "base/log.h"
#include "base/progress.h"
#include "render/tui.h"

struct listed_crash {
	u64 signature, id;
	size_t entry; /* of the input */
	struct identity known;
};

struct browser {
	struct reading *reading;
	struct dashboard dashboard;
	VEC(struct listed_crash) crashes;
};

static int list_crash(void *arg, struct crash *crash, u64 id)
{
	struct browser *browser = arg;

	groups__add(&browser->dashboard.groups, &crash->head, id);
	vec__push(&browser->crashes,
		  (struct listed_crash){ crash->head.signature.value, id,
					 browser->reading->input.next - 1, crash->known });
	return 0;
}

static void render(struct reading *reading, const struct listed_crash *listed, size_t width,
		   struct buffer *to)
{
	struct rendering how = { RENDER_TEXT, listed->id, .width = width,
				 .verbose = reading->verbose };
	struct record record;
	struct crash crash __cleanup(crash__exit) = { &record };
	struct buffer data __buffer = {};

	if (!reading__revisit(reading, listed->entry, &data, &record, &crash))
		return;
	crash.known = listed->known;
	reading__render(reading, &crash, how, to);
}

static void report(void *arg, const struct group *group, u64 nr_back, size_t width,
		   struct buffer *to)
{
	struct browser *browser = arg;

	vec__for_each_reverse(listed, &browser->crashes) {
		if (listed->signature == group->signature && !nr_back--)
			render(browser->reading, listed, width, to);
	}
}

static void run_screen(struct tui *tui)
{
	struct pollfd keys = { .fd = STDIN_FILENO, .events = POLLIN };

	tui__draw(tui);
	/* A change of the window's size ends the wait too, and then comes as a key. */
	while (tui__handle_keys(tui) && !(keys.revents & (POLLHUP | POLLERR)))
		poll(&keys, 1, -1);
}

int reading__browse(struct reading *reading)
{
	struct browser browser = { reading,
				   { .is_recording = true, .report = report, .arg = &browser } };
	struct tui *tui = NULL;
	int status;

	reading->analyzer.wants_fingerprints = true;
	reading__for_each_crash(reading, DEPTH_CAUSE, list_crash, &browser);
	progress__stop();
	browser.dashboard.losses = reading->tally.losses;
	browser.dashboard.undecided = reading->tally.undecided.nr;
	status = reading__check_crash_found(reading);
	if (!status && !(tui = tui__open(&browser.dashboard)))
		status = fail(1, TUI_UNKNOWN_TERMINAL "leave out --tui", getenv("TERM"));
	if (tui) {
		log__hold(true);
		run_screen(tui);
		tui__close(tui);
		log__hold(false);
	}
	groups__exit(&browser.dashboard.groups);
	vec__exit(&browser.crashes);
	return status;
}
