/* SPDX-License-Identifier: GPL-2.0-only */
/* Joins the threads of a process that have been captured into one self-contained record. */
#ifndef SEGVMON_SESSION_BUNDLE_H
#define SEGVMON_SESSION_BUNDLE_H

#include "model/record.h"
#include "session/process.h"
#include "session/site-limit.h"

struct bundler {
	const struct host *host;
	const struct tracepoint_formats *formats;
	const struct clock_step *steps;
	size_t nr_steps;
	struct binaries *binaries;
	struct site_limit *limit;
	/* A crash needs this file. @fd is -1 if it was let go and cannot be opened again. */
	void (*keep_binary)(void *arg, const struct module_info *info, int fd, bool publish);
	void *arg;
};

/* The record's data is in @to. Returns false if the captures make no sense. */
bool bundler__make(const struct bundler *bundler, struct process *process, struct buffer *to,
		   struct record *record);

#endif
