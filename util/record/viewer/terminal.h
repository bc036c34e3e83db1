/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the terminal right after a full-screen viewer that died before it could. */
#ifndef SEGVMON_RECORD_VIEWER_TERMINAL_H
#define SEGVMON_RECORD_VIEWER_TERMINAL_H

#include <termios.h>

void terminal__save(struct termios *modes);
void terminal__restore(const struct termios *modes);

#endif
