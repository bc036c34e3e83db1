/* SPDX-License-Identifier: GPL-2.0-only */
/* What is wrong with the place that the bad value came from, or that the access ran out of. */
#ifndef SEGVMON_ANALYSIS_FAULT_ORIGIN_H
#define SEGVMON_ANALYSIS_FAULT_ORIGIN_H

#include "analysis/fault/bad-value.h"
#include "runtimes/freed-object.h"

#define MAX_SPILL 32

/* A write that has passed the end of something. */
struct overflow {
	struct storage storage; /* its size is 0 if there is none */
	const struct leaf *member; /* if that is only a member of the bad value's holder */
	u64 length; /* that was written, at least */
	char text[MAX_SPILL + 1]; /* that has run over the bad value; else empty */
	bool may_begin_earlier; /* the memory before it is not known */
};

struct dead_frame {
	const struct link *link; /* that was read from one; or NULL */
	const struct thread *thread;
	const struct frame *frame; /* that had the pointer, in the crashed thread */
	u64 depth; /* of the pointer, below what is in use */
};

struct origin {
	struct storage start; /* that the faulting access was indexed or stepped from */
	struct overflow overflow;
	struct dead_frame dead;
	struct freed_object object;
	const struct link *object_link; /* that was read from it */
};

/* Also completes the links of the provenance. @f has all down to its heap. */
void origin__gather(struct origin *origin, struct facts *f);

#endif
