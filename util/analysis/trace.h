/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows one value back through the code, and fills in a link of its provenance. */
#ifndef SEGVMON_ANALYSIS_TRACE_H
#define SEGVMON_ANALYSIS_TRACE_H

#include "analysis/facts.h"
#include "analysis/slice/naming.h"

enum use { USE_AS_DATA, USE_AS_CODE, USE_AS_NUMBER };

/* A value, as far back as it has been followed. */
struct trace {
	const struct facts *f;
	struct moment *moment;
	struct sum sum;
	struct optional value;
	u32 point; /* where it is used */
	u32 loop; /* as in struct option */
	enum use use;
	bool may_have_called; /* in the frames that it has left */
	bool is_doubtful; /* a tail call may have changed it on its way */
	struct chosen list; /* if it is an element of one */
};

struct optional trace__evaluate(const struct trace *t, const struct sum *sum);
/* The part of @address that the rest was added to; NULL if it is not known, or is no variable. */
struct node *trace__pointer_in(const struct trace *t, const struct sum *address);
bool name__suits(const struct name *name, enum use use);
/* Of those that suit the use; failing that, a number may have been used as a pointer. */
char *names__pick_text(const struct names *names, enum use use);
/* False where no name is to be given. @naming must be exited either way. */
bool trace__begin_naming(struct naming *naming, const struct trace *t);
/* Takes over @expression, which may be NULL. */
void link__set_expression(struct link *link, const struct naming *naming, char *expression);
/* From a field's or an element's address to the pointer itself. */
struct node *trace__go_to_pointer(struct link *link, struct trace *t);
/* Fills in @link from where @t is. Returns true if @t has moved on to another link. */
bool trace__follow(struct link *link, struct trace *t);

#endif
