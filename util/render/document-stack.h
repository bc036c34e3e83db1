/* SPDX-License-Identifier: GPL-2.0-only */
/* The frames in a crash's JSON as a stack again, for all that takes one. */
#ifndef SEGVMON_RENDER_DOCUMENT_STACK_H
#define SEGVMON_RENDER_DOCUMENT_STACK_H

#include "base/hashmap.h"
#include "model/frame.h"
#include "render/document.h"

/* Its strings are the document's. A frame's ip is its offset, since addresses may be gone. */
struct document_stack {
	struct stack stack;
	struct module *modules;
	const struct frame *place; /* the first of the program's own; NULL if there are no frames */
	const struct frame *subject; /* that, or the next if it says more */
	struct frame scripted; /* the first of its script's own, if it has a script */
};

/* @owner is the crash, a thread or a culprit: whatever has the key "frames". */
void document_stack__init(struct document_stack *stack, struct json_object *crash,
			  struct json_object *owner);
void document_stack__exit(struct document_stack *stack);

/* "reply at server.cc:10" */
void frame__describe(struct buffer *to, const struct frame *frame);

#endif
