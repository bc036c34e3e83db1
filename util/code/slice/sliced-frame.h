/* SPDX-License-Identifier: GPL-2.0-only */
/* A slice at one frame of one crash, whose registers and memory give its nodes their values. */
#ifndef SEGVMON_CODE_SLICE_SLICED_FRAME_H
#define SEGVMON_CODE_SLICE_SLICED_FRAME_H

#include "code/slice/slice.h"
#include "code/symbols.h"

#define MAX_EQUATIONS 96

struct equation {
	const struct sum *sum;
	u64 value;
	bool is_in_use;
};

struct sliced_frame {
	const struct view *view;
	const struct stack *stack;
	const struct frame *frame;
	struct placed_image placed;
	struct slice *slice;
	u32 point; /* the frame's instruction; in a caller, its call */
	struct equation equations[MAX_EQUATIONS];
	size_t nr_equations;
	struct sum learned;
	int budget;
	struct sliced_frame *caller;
	bool has_sought_caller;
	/* The caller's call names this very function, so that no tail call came between. */
	bool is_called_directly;
};

/* NULL if the frame's code cannot be read. All three must outlive it. */
struct sliced_frame *sliced_frame__new(const struct view *view, const struct stack *stack,
				       const struct frame *frame);
void sliced_frame__delete(struct sliced_frame **sliced);
/* The frame that passed this one its arguments, as far as can be told; or NULL. It is owned. */
struct sliced_frame *sliced_frame__caller(struct sliced_frame *sliced);
/* Of what the frame is calling, as flow__callee_name() gives it. */
char *sliced_frame__callee_name(const struct sliced_frame *sliced);
/* Adds one thing that the frame's callee shows. */
void sliced_frame__learn(struct sliced_frame *sliced, struct sum sum, u64 value);

/* @loop is that of the option which @sum is part of, or ROOT_BLOCK. */
struct optional sliced_frame__evaluate(struct sliced_frame *sliced, const struct sum *sum,
				       u32 loop);
/* What is now in the memory that @load read, if it read at @address. */
struct optional sliced_frame__reload(const struct sliced_frame *sliced, const struct node *load,
				     u64 address);
/* Whether the frame holds another value for @load than its memory does. */
bool sliced_frame__contradicts(struct sliced_frame *sliced, struct node *load);
/* Whether @load is known to have the value of @stored. */
bool sliced_frame__confirms(struct sliced_frame *sliced, struct node *load,
			    const struct sum *stored);

/* The path that was taken to a choice. */
struct chosen {
	const struct option *option; /* NULL if it is not known */
	/* Along a list: the element before, and if that is the first, the option that led to it. */
	struct optional element;
	const struct option *first;
};

struct chosen sliced_frame__choose(struct sliced_frame *sliced, struct node *choice,
				   struct optional value, u32 loop);

/* Whether the option is the choice itself plus a constant, as in a loop over an array. */
static inline bool option__is_step(const struct option *option)
{
	const struct node *base = sum__base(&option->sum);

	return option->loop != ROOT_BLOCK && base && base->kind == NODE_CHOICE;
}

#endif
