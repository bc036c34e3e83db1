/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a function of C++ whose source lacks a return, so that its code has no way back. */
#ifndef SEGVMON_ANALYSIS_FAULT_NO_RETURN_H
#define SEGVMON_ANALYSIS_FAULT_NO_RETURN_H

#include "base/types.h"

struct facts;

struct no_return {
	enum {
		RETURNS,
		RAN_OFF_END,
		/* The loop that ran out of bounds is in a function with no way out. */
		LOOPS_FOR_EVER, /* it calls nothing, or reads through an array with no test */
		MAY_SERVE_FOR_EVER,
	} how;
	const char *function;
	const char *next; /* that it ran into; or NULL */
	bool is_sure;
};

/* @f has all down to its origin. */
struct no_return no_return__find(const struct facts *f);

#endif
