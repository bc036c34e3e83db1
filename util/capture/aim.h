/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Aims one run by a lead: guards go into a command's environment, and a watchpoint onto a command
 * or a running process. The functions that return an int return 0, or log the error and return a
 * negative errno.
 */
#ifndef SEGVMON_CAPTURE_AIM_H
#define SEGVMON_CAPTURE_AIM_H

#include "base/proc.h"
#include "capture/watch.h"
#include "model/lead.h"

struct aim {
	struct lead lead;
	bool fixes_layout; /* of the command, so that its addresses hold for the next run */
	int personality; /* our own */
};

/* Call these around the fork of @command, which is to get @preload. That may be NULL. */
int aim__before_fork(struct aim *aim, const char **command, const char *preload);
void aim__after_fork(const struct aim *aim);
/* Sets any watchpoint, on the first of @pids. Whatever it returns, call watch__close(). */
int aim__watch(const struct aim *aim, struct watch *watch, const struct pids *pids,
	       bool is_command);

#endif
