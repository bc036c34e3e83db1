/* SPDX-License-Identifier: GPL-2.0-only */
/* A slice at one frame of one crash, whose registers and memory give its nodes their values. */
#ifndef SEGVMON_ANALYSIS_SLICE_MOMENT_H
#define SEGVMON_ANALYSIS_SLICE_MOMENT_H

#include "analysis/slice/slice.h"
#include "symbols/symbols.h"

#define MAX_EQUATIONS 96

struct equation {
	const struct sum *sum;
	u64 value;
	bool is_in_use;
};

struct moment {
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
	struct moment *caller;
	bool has_sought_caller;
	/* The caller's call names this very function, so that no tail call came between. */
	bool is_called_directly;
};

/* NULL if the frame's code cannot be read. All three must outlive it. */
struct moment *moment__new(const struct view *view, const struct stack *stack,
			   const struct frame *frame);
void moment__delete(struct moment **moment);
/* The frame that passed this one its arguments, as far as can be told; or NULL. It is owned. */
struct moment *moment__caller(struct moment *moment);
/* Of what the frame is calling, as flow__callee_name() gives it. */
char *moment__callee_name(const struct moment *moment);
/* Adds one thing that the frame's callee shows. */
void moment__learn(struct moment *moment, struct sum sum, u64 value);

/* @loop is that of the option which @sum is part of, or ROOT_BLOCK. */
struct optional moment__evaluate(struct moment *moment, const struct sum *sum, u32 loop);
/* What is now in the memory that @load read, if it read at @address. */
struct optional moment__reload(const struct moment *moment, const struct node *load, u64 address);
/* Whether the frame holds another value for @load than its memory does. */
bool moment__contradicts(struct moment *moment, struct node *load);
/* Whether @load is known to have the value of @stored. */
bool moment__confirms(struct moment *moment, struct node *load, const struct sum *stored);

/* The path that was taken to a choice. */
struct chosen {
	const struct option *option; /* NULL if it is not known */
	/* Along a list: the element before, and if that is the first, the option that led to it. */
	struct optional element;
	const struct option *first;
};

struct chosen moment__choose(struct moment *moment, struct node *choice, struct optional value,
			     u32 loop);

static inline struct optional known_value(u64 value)
{
	return (struct optional){ value, true };
}

/* Whether the option is the choice itself plus a constant, as in a loop over an array. */
static inline bool option__is_step(const struct option *option)
{
	const struct node *base = sum__base(&option->sum);

	return option->loop != ROOT_BLOCK && base && base->kind == NODE_CHOICE;
}

#endif
