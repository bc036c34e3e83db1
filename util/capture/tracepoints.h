/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * -e: finds tracepoints and their formats. The functions that return an int return 0, or log
 * the error and return a negative errno.
 */
#ifndef SEGVMON_CAPTURE_TRACEPOINTS_H
#define SEGVMON_CAPTURE_TRACEPOINTS_H

#include "base/buffer.h"
#include "base/vec.h"
#include "capture/skeleton.h"
#include "capture/tracefs.h"
#include "model/metadata.h"

struct tracepoint {
	char *name; /* SUBSYSTEM:NAME */
	char *format;
	u64 kernel_id;
	struct tracepoint_layout layout;
};

struct tracepoints {
	VEC(struct tracepoint) list;
};

/* Adds what @pattern names. It may have * and ? in it. */
int tracepoints__add(struct tracepoints *tracepoints, const char *pattern);
void tracepoints__exit(struct tracepoints *tracepoints);
int tracepoints__attach(const struct tracepoints *tracepoints, struct skeleton *skeleton);
/* Appends their formats, which point into @tracepoints. */
void tracepoints__list(const struct tracepoints *tracepoints, struct tracepoint_formats *to);

#endif
