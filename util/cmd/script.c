// SPDX-License-Identifier: GPL-2.0-only
/* segvmon script: prints every recorded event, in order of time. */
#include <subcmd/pager.h>
#include "cmd/builtin.h"
#include "cmd/reading-options.h"
#include "format/event-text.h"
#include "read/events.h"

static void print_text(void *formats, struct buffer *out, const struct event *event,
		       const struct frame *site)
{
	event__to_text(out, event, formats, site);
}

static void print_json(void *formats, struct buffer *out, const struct event *event,
		       const struct frame *site)
{
	event__to_json(out, event, formats, site);
	buffer__putc(out, '\n');
}

int cmd_script(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon script [<options>] [<file>...]", NULL };
	struct reading reading = {};
	struct event_walk walk = { .arg = &reading.formats,
				   .with_names = true,
				   .fd = STDOUT_FILENO };
	bool json = false;
	const struct option own[] = {
		OPT_BOOLEAN(0, "json", &json, "print a line of JSON for each event"),
		OPT_END(),
	};
	int status = 1;

	reading__parse(&reading, argc, argv, own, usage);
	walk.visit = json ? print_json : print_text;
	if (!reading__open(&reading, !events__need_crashes(&reading))) {
		if (!json && !reading.input.streaming)
			setup_pager();
		status = output_status(events__walk(&reading, &walk));
	}
	buffer__exit(&walk.out);
	return reading__close(&reading, status);
}
