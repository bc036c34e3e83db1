/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows one value back through the code, and fills in a link of its provenance. */
#ifndef SEGVMON_ANALYSIS_FAULT_VALUE_WALK_H
#define SEGVMON_ANALYSIS_FAULT_VALUE_WALK_H

#include "analysis/fault/facts.h"
#include "code/slice/naming.h"

enum use { USE_AS_DATA, USE_AS_CODE, USE_AS_NUMBER };

/* A value, as far back as it has been followed. */
struct value_walk {
	const struct facts *f;
	struct sliced_frame *sliced;
	struct sum sum;
	struct optional value;
	u32 point; /* where it is used */
	u32 loop; /* as in struct option */
	enum use use;
	bool may_have_called; /* in the frames that it has left */
	bool may_have_stored; /* likewise, beyond their own stack */
	bool is_doubtful; /* a tail call may have changed it on its way */
	struct chosen list; /* if it is an element of one */
};

struct optional value_walk__evaluate(const struct value_walk *t, const struct sum *sum);
/* The part of @address that the rest was added to; NULL if it is not known, or is no variable. */
struct node *value_walk__pointer_in(const struct value_walk *t, const struct sum *address);
bool name__suits(const struct name *name, enum use use);
/* Of those that suit the use; failing that, a number may have been used as a pointer. */
char *names__pick_text(const struct names *names, enum use use);
/* False where no name is to be given. @naming must be exited either way. */
bool value_walk__begin_naming(struct naming *naming, const struct value_walk *t);
/* Takes over @expression, which may be NULL. */
void link__set_expression(struct link *link, const struct naming *naming, char *expression);
/* From a field's or an element's address to the pointer itself. */
struct node *value_walk__go_to_pointer(struct link *link, struct value_walk *t);
/* Fills in @link from where @t is. Returns true if @t has moved on to another link. */
bool value_walk__follow(struct link *link, struct value_walk *t);

#endif
