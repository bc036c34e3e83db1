/* SPDX-License-Identifier: GPL-2.0-only */
/* A frame's arguments and local variables, as text. */
#ifndef SEGVMON_MODEL_VARIABLE_H
#define SEGVMON_MODEL_VARIABLE_H

#include "base/vec.h"

enum variable_state {
	VARIABLE_KNOWN, /* at least in part */
	VARIABLE_OPTIMISED_OUT,
	VARIABLE_NOT_COPIED,
};

struct variable {
	char *name, *type;
	char *value; /* NULL unless it is known */
	enum variable_state state;
	bool is_argument;
};

/* Where the text shows them. JSON has them all. */
enum prominence { SHOWN_NEVER, SHOWN_IF_VERBOSE, SHOWN_ALWAYS };

struct variables {
	VEC(struct variable) list; /* the arguments, and then the innermost block's first */
	enum prominence prominence;
};

#endif
