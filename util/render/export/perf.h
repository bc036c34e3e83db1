/* SPDX-License-Identifier: GPL-2.0-only */
/* Events as a perf.data file of page-fault samples, with the mappings and names that perf needs. */
#ifndef SEGVMON_RENDER_EXPORT_PERF_H
#define SEGVMON_RENDER_EXPORT_PERF_H

#include "base/buffer.h"
#include "base/hashmap.h"
#include "model/event.h"

/* All zeros to begin with. */
struct perf_export {
	struct hashmap comms; /* by tid: the hash of the name that perf knows it by */
};

/* The file's start. Write it first, and again at the end with the size of all that followed. */
void perf_export__header(struct buffer *out, u64 data_size);
void perf_export__add(struct perf_export *export, struct buffer *out, const struct event *event);
void perf_export__exit(struct perf_export *export);

#endif
