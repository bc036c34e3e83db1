/* SPDX-License-Identifier: GPL-2.0-only */
/* What a rule concludes from the facts, and how well. */
#ifndef SEGVMON_ANALYSIS_CAUSES_FINDING_H
#define SEGVMON_ANALYSIS_CAUSES_FINDING_H

#include "analysis/causes/table.h"
#include "analysis/fault/facts.h"

/* The best supported finding wins. */
enum support {
	SUPPORT_NONE, /* the rule does not apply */
	SUPPORT_OUTWEIGHED, /* it would, but there is evidence against it; it never wins */
	SUPPORT_LAST_RESORT,
	SUPPORT_SYMPTOM, /* true of the fault, but silent on why */
	SUPPORT_FITS, /* the facts fit this bug */
	SUPPORT_SHOWN, /* something recorded shows it */
	SUPPORT_DECISIVE, /* and that leaves no ground for any other rule */
};

/* Whose act led to the crash. It is the crashed thread itself if no pointer below is set. */
struct culprit {
	enum call call; /* CALL_NONE if nobody is blamed */
	u32 pid, tid, ns_tid;
	const char *comm;
	u64 tai;
	const struct map_change *change;
	const struct signal_sender *sender;
	const struct logged_free *free; /* if its thread is not known, tid is 0 and comm NULL */
};

/* What shows that a page was in use before it was taken away. */
enum prior_use {
	USE_UNKNOWN,
	USE_SWEPT, /* the history opens with the thread going through the range, past the page */
	USE_TOUCHED,
};

/* Why a change that covers the address is not blamed. */
enum objection {
	OBJECTION_NONE,
	OBJECTION_BASE_IS_LIVE, /* the address was computed from a pointer to somewhere else */
	OBJECTION_RAN_IN, /* the thread came over the edge of the next mapping */
};

/* What shows that a small pointer is a number, and not null plus a field. */
enum number_sign {
	NUMBER_NO_SIGN,
	NUMBER_WAS_NARROW,
	NUMBER_WAS_LOADED,
	NUMBER_WAS_PASSED,
	NUMBER_WAS_CALLED,
	NUMBER_IS_MISALIGNED,
};

enum stack_kind { STACK_OF_MAIN, STACK_OF_THREAD, STACK_ALTERNATE, STACK_OF_FIBER };

enum misfit {
	MISFIT_NO_OPERAND,
	MISFIT_ADDRESS,
	MISFIT_ACCESS,
	MISFIT_FETCH,
	MISFIT_MAPPING_ALLOWS,
};

struct finding {
	enum cause_id id;
	enum cause_id signs_as; /* if not 0, what it looks like without the code or its DWARF */
	enum support support;
	bool likely; /* and not certain */
	struct culprit culprit;
	/* Most findings need no more than the facts. The others fill in their member. */
	union {
		struct {
			enum prior_use use;
			enum objection objection;
			bool may_have_run_in;
		} history;
		struct {
			const struct module *module;
			const struct vma *file;
			bool resized, replaced, unrelocated, lost_page;
		} overwritten;
		struct {
			enum stack_kind kind;
			u64 start, end; /* of a fiber's, only the start is known */
			const struct frame *recursion; /* or NULL */
			u64 big_frame; /* its least size, or 0 */
		} overflow;
		struct {
			bool alternate;
			enum { NO_ROOM, NOT_WRITABLE, NOT_MAPPED, STATE_UNKNOWN } state;
		} frame;
		struct {
			s64 nr;
			u32 abi;
		} refused;
		struct {
			u64 whole;
			bool still_held;
		} truncated;
		struct {
			enum number_sign sign;
			u64 value;
		} integer;
		struct {
			bool seen; /* and not only inferred from a small address */
			bool is_below; /* an empty container has subtracted from it */
			int reg; /* that holds it; or NO_REG */
		} null;
		struct {
			u64 value;
			bool known;
		} divisor;
		struct {
			enum feature_state state;
			const char *name;
		} feature;
		struct {
			u64 value;
			bool exact;
		} length;
		const struct link *link; /* whose place is at fault */
		const struct frame *caller; /* of the interpreter */
		int reg; /* that holds the -1; or NO_REG */
		u64 unchecked; /* a return address that has failed its authentication; or 0 */
		u32 alignment;
		enum misfit misfit;
		const struct vma *overrun;
	};
};

/* A pure function of the facts. It fills in @finding, which is zeroed, but for id and support. */
typedef enum support rule_fn(const struct facts *f, struct finding *finding);

#define AS_RULE_DECLARATION(name, ...) rule_fn rule_##name;
CAUSES(AS_RULE_DECLARATION)

/* Where the value that @finding is about came from; NULL if there is none, or that is unknown. */
const struct link *finding__bad_value(const struct finding *finding, const struct facts *f);
/* What the source calls that which @finding blames, or NULL. */
const char *finding__expression(const struct finding *finding, const struct facts *f);

struct culprit culprit__of_free(const struct facts *f, const struct logged_free *free);

static inline struct culprit culprit__of_sender(const struct signal_sender *sender)
{
	return (struct culprit){ sender->call, sender->pid, sender->tid,     sender->ns_tid,
				 sender->comm, sender->tai, .sender = sender };
}

static inline struct culprit culprit__of_change(const struct map_change *change)
{
	return (struct culprit){ change->call, change->pid, change->tid,     change->ns_tid,
				 change->comm, change->tai, .change = change };
}

#endif
