// SPDX-License-Identifier: GPL-2.0-only
#include "base/types.h"
#include "record/viewer/terminal.h"
#include <curses.h>
#include <stdio.h>
#include <term.h>
#include <unistd.h>

void terminal__save(struct termios *modes)
{
	tcgetattr(STDIN_FILENO, modes);
}

void terminal__restore(const struct termios *modes)
{
	/* Plain text, a visible cursor, ordinary keys, and the shell's own screen. */
	static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	int problem;

	tcsetattr(STDIN_FILENO, TCSANOW, modes);
	if (setupterm(NULL, STDOUT_FILENO, &problem) != OK)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++) {
		const char *sequence = tigetstr(capabilities[i]);

		if (sequence)
			putp(sequence);
	}
	fflush(stdout);
	del_curterm(cur_term);
}
