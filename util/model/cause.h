/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a crash happened: the result of the rules in analysis/. */
#ifndef SEGVMON_MODEL_CAUSE_H
#define SEGVMON_MODEL_CAUSE_H

#include "model/crash.h"
#include "model/frame.h"

enum cause_kind {
	CAUSE_UNKNOWN,
	CAUSE_NULL_DEREF,
	CAUSE_NULL_CALL,
	CAUSE_ERROR_POINTER,
	CAUSE_USE_AFTER_UNMAP,
	CAUSE_UNLOADED_LIBRARY,
	CAUSE_PROTECTION_CHANGED,
	CAUSE_WRITE_READONLY,
	CAUSE_EXEC_NONEXEC,
	CAUSE_STACK_OVERFLOW,
	CAUSE_SMASHED_RETURN,
	CAUSE_NONCANONICAL_POINTER,
	CAUSE_TRUNCATED_POINTER,
	CAUSE_MISALIGNED_ACCESS,
	CAUSE_MAPPING_OVERRUN,
	CAUSE_FILE_TRUNCATED,
	CAUSE_FILE_UNBACKED,
	CAUSE_LIBRARY_OVERWRITTEN,
	CAUSE_NOT_INHERITED,
	CAUSE_SIGNAL_FRAME_UNWRITABLE,
	CAUSE_UNSUPPORTED_INSTRUCTION,
	CAUSE_TRAP_INSTRUCTION,
	CAUSE_DIVIDE_BY_ZERO,
	CAUSE_DIVIDE_OVERFLOW,
	CAUSE_ABORT,
	CAUSE_SENT_BY_PROCESS,
	CAUSE_IMPOSSIBLE_FAULT,
	CAUSE_WILD_POINTER,
	NR_CAUSES,
};

struct culprit {
	enum call call; /* CALL_NONE if nobody is blamed */
	u32 pid, tid, ns_tid;
	const char *comm;
	u64 tai;
	const struct map_change *change; /* NULL for a sender */
	enum scope scope; /* of a sender; SCOPE_VICTIM if it signalled itself */
	struct stack stack;
};

struct sentences {
	VEC(char *) list;
};

struct cause {
	enum cause_kind kind;
	char *summary;
	struct sentences evidence;
	char *target; /* or NULL */
	struct culprit culprit;
};

void cause__exit(struct cause *cause);

const char *cause_kind__name(enum cause_kind kind);
/* Returns -1 for an unknown name. */
int cause_kind__parse(const char *name);

void sentences__add(struct sentences *sentences, const char *format, ...) __printf(2, 3);
void sentences__exit(struct sentences *sentences);

#endif
