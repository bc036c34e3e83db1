/* SPDX-License-Identifier: GPL-2.0-only */
/* The full-screen view of `top` and `report --tui`. The only user of ncurses. */
#ifndef SEGVMON_RENDER_TUI_H
#define SEGVMON_RENDER_TUI_H

#include "analysis/totals/groups.h"
#include "analysis/totals/tally.h"

/* What there is to show. The caller keeps it up to date. */
struct dashboard {
	struct groups groups;
	struct counters losses;
	u64 undecided;
	VEC(struct process_rate) rates;
	bool ended;
	bool is_recording; /* so there are no rates, and every crash of a group is at hand */
	/* Writes the full report of the crash that came @nr_back before a group's latest. */
	void (*report)(void *arg, const struct group *group, u64 nr_back, size_t width,
		       struct buffer *to);
	void *arg;
};

struct tui;

bool tui__has_terminal(void);
/* The start of a message for when tui__open() fails. It takes TERM, and a last remedy. */
#define TUI_UNKNOWN_TERMINAL                                                                     \
	"cannot use the terminal '%s', which terminfo does not describe; set TERM or TERMINFO, " \
	"or "
/* NULL if the terminal cannot do it. */
struct tui *tui__open(struct dashboard *dashboard);
void tui__close(struct tui *tui);
/* Draws it, with the dashboard's latest unless the user has frozen the view. */
void tui__draw(struct tui *tui);
/* Handles the keys that are waiting. Returns false to quit. */
bool tui__handle_keys(struct tui *tui);

#endif
