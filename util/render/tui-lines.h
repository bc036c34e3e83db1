/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of the full-screen view's lines, escaped and laid out to fit 80 columns. */
#ifndef SEGVMON_RENDER_TUI_LINES_H
#define SEGVMON_RENDER_TUI_LINES_H

#include "render/tui.h"

struct group_line {
	u64 signature, count;
	char *text, *summary;
	char *programs; /* NULL if it has only one */
};

struct group_lines {
	VEC(struct group_line) list;
};

extern const char group_heading[], rate_heading[];

/* Each replaces what was there with the lines that contain @filter. */
void group_lines__build(struct group_lines *lines, struct groups *groups, const char *filter);
void rate_lines__build(struct strings *lines, const struct dashboard *dashboard,
		       const char *filter);
void group_lines__exit(struct group_lines *lines);
/* These two also replace what was there. */
void lines__split(struct strings *lines, const char *text);
/* What goes under the groups: a @report without its blank lines, or for NULL the summary. */
void preview_lines__build(struct strings *lines, const struct group_line *line,
			  const struct strings *report, size_t width);
/* For the caller to free. */
char *totals_line(const struct dashboard *dashboard, bool frozen);

#endif
