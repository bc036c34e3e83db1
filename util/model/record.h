/* SPDX-License-Identifier: GPL-2.0-only */
/* The unit of a recording, apart from how it is framed and packed. */
#ifndef SEGVMON_MODEL_RECORD_H
#define SEGVMON_MODEL_RECORD_H

#include "base/types.h"

enum record_type {
	RECORD_HEADER = 1, /* metadata: the host and the tracepoints' formats */
	RECORD_CRASH, /* a snapshot, which may turn out to be no crash */
	RECORD_COUNTERS, /* metadata */
	RECORD_HANDLED, /* metadata: the host and sites */
	RECORD_EVENTS, /* an event block */
	RECORD_RATES, /* metadata */
	RECORD_END, /* empty: the recorder has finished this file */
};

enum record_flag {
	RECORD_ZSTD = 1 << 0,
	RECORD_NEEDS_UNWINDING = 1 << 1, /* a crash of which snapshot__needs_unwinding() holds */
	RECORD_STREAMED = 1 << 2, /* a crash whose events are in event blocks too */
	RECORD_CERTAIN = 1 << 3, /* a crash that is a crash for sure */
	RECORD_RARE = 1 << 4, /* a crash from a site that had not crashed before */
	RECORD_OPENS = 1 << 5, /* the first header of a file that is to finish with RECORD_END */
};

struct record {
	enum record_type type;
	u16 version; /* of the format that its data is in */
	u8 flags;
	u32 nr_faults;
	u64 first_tai, tai; /* of the earliest and the latest thing in it */
	const void *data;
	size_t size;
	size_t stored_size; /* of one that has been read: what it took in its file */
};

#endif
