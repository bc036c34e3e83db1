// SPDX-License-Identifier: GPL-2.0-only
/*
 * switched PID: watches a process as "record" does by default, and drops what it is sent. Each
 * line of input detaches the programs, or attaches them again, and is answered with a line. That
 * is much quicker than starting a recorder, so a benchmark can take turns faster than its noise.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include "capture/capture.h"

static void drop(void *arg __maybe_unused, const struct sample *sample __maybe_unused)
{
}

static int take_turns(struct capture *capture)
{
	char line[16];
	int err = 0;

	for (bool is_attached = true; !err; is_attached = !is_attached) {
		puts(is_attached ? "attached" : "detached");
		if (fflush(stdout) || !fgets(line, sizeof(line), stdin))
			break;
		rings__drain(&capture->rings, drop, NULL);
		if (is_attached)
			skeleton__detach(capture->skeleton);
		else
			err = skeleton__attach(capture->skeleton);
		/* Classic programs stay attached until a child has closed them. */
		wait(NULL);
	}
	return err;
}

int main(int argc, char **argv)
{
	struct capture_options options = { .is_command = true, .stack_size = DEFAULT_STACK_SIZE };
	struct capture capture;
	int err;

	if (argc != 2)
		return 2;
	vec__push(&options.target.pids.list, (u32)strtoul(argv[1], NULL, 10));
	err = capture__open(&capture, &options) ?: capture__start(&capture, drop, NULL);
	err = err ?: take_turns(&capture);
	capture__close(&capture);
	vec__exit(&options.target.pids.list);
	return err != 0;
}
