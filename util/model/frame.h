/* SPDX-License-Identifier: GPL-2.0-only */
/* A place in a program, and a stack of them. The strings belong to whoever named it. */
#ifndef SEGVMON_MODEL_FRAME_H
#define SEGVMON_MODEL_FRAME_H

#include "base/buffer.h"
#include "model/module.h"
#include "model/registers.h"

enum found_by {
	FOUND_BY_REGISTERS,
	FOUND_BY_CFI,
	FOUND_BY_SIGNAL_FRAME,
	FOUND_BY_RETURN_ADDRESS, /* on top of the stack, and just after a call */
	FOUND_BY_FRAME_POINTER,
	FOUND_BY_DEAD_FRAME, /* what a function that has returned left below the stack pointer */
	FOUND_BY_SCAN, /* a return address on the stack, above a frame with no table */
	FOUND_BY_TAIL_CALL, /* it has left the stack, and DWARF's call sites show it */
	FOUND_BY_MESSAGE, /* it has left the stack, and a panic or a sanitizer has named it */
	FOUND_BY_INTERPRETER, /* not native: it has only a function, a file and a line */
};

/* Whose code a frame is. runtimes/frames.h tells. */
enum frame_role {
	ROLE_UNDECIDED,
	ROLE_USER,
	ROLE_LIBRARY, /* installed on the system, or fetched by a package manager */
	ROLE_GIVING_UP, /* a helper on the way from a failed check to the abort */
	ROLE_SUPPORT, /* an interpreter, start-up code, or a system header's inline code */
	ROLE_RUNTIME, /* of C, C++, Rust or Go, as the binary alone shows */
};

struct variable {
	const char *name, *type;
	const char *value; /* NULL unless it is known, at least in part */
	bool is_argument;
	bool is_not_copied; /* and not just optimised out */
};

extern const char *const found_by_names[FOUND_BY_INTERPRETER + 1];
extern const char *const frame_role_names[ROLE_RUNTIME + 1];

struct frame {
	u64 ip, sp;
	struct registers regs; /* as far as unwinding has recovered them */
	const struct module *module; /* or NULL */
	u64 offset; /* the address in the ELF file; if that is not at hand, the file offset */
	const char *function; /* or NULL */
	const char *symbol; /* as the symbol table spells that; or NULL */
	const char *tagged; /* the function with its [abi:cxx11], if it has such a tag */
	u64 function_offset;
	const char *file; /* or NULL */
	u32 line;
	enum found_by found_by;
	enum frame_role role; /* where the frame alone cannot tell; read it with frame__role() */
	bool after_call; /* ip is a return address, so the call is just before it */
	bool own_name; /* the name is in the binary itself, and so the same on every machine */
	bool inlined; /* into the next frame */
	bool is_guess; /* a scan found it, and the code did not bear that out */
	bool beside_libc; /* its binary needs libraries, and so has no libc in it */
	bool is_supplement; /* not every report of the crash has it, so no identity counts it */
	bool is_scrubbed; /* so its ip is not known */
	/* Once they have been read: the arguments, and then the innermost block's first. */
	VEC(struct variable) variables;

	/* Where a thread has interpreted frames too. */
	const char *language; /* of one of those */
	u32 nr_outer; /* likewise: how many native frames lie beyond it */
	bool only_interprets; /* a native frame that says no more than they do */
};

#define NO_KNOWN_CODE "(no known code)"

enum stack_end {
	STACK_OUTERMOST,
	STACK_OUT_OF_MEMORY, /* it goes on beyond what was copied */
	STACK_NO_RULE, /* no unwind table and no frame pointer */
	STACK_BAD_RETURN, /* the next return address is not in code */
	STACK_TOO_DEEP,
	STACK_UNWOUND, /* by a panic, before the process ended */
};

struct stack {
	VEC(struct frame) frames; /* innermost first */
	enum stack_end end;
};

/* The frames of @stack before its first guess. It points into @stack. */
struct stack stack__sure_part(const struct stack *stack);

/* Fills in the offset and function of a frame whose ip, module and after_call are set. */
struct namer {
	void (*name)(void *arg, struct frame *frame);
	void *arg;
};

/* A function, or module+offset, or an address. For the caller to free. */
char *frame__label(const struct frame *frame);
/* Appends "reply at server.cc:10". */
void frame__describe(struct buffer *to, const struct frame *frame);
/* As frame__label(), but a module's name is cut so that its offset ends within @width. */
char *frame__label_within(const struct frame *frame, size_t width);

static inline u64 frame__file_offset(const struct frame *frame)
{
	return frame->ip - frame->module->info.start + frame->module->info.offset;
}

/* The function as signatures and fingerprints spell it; or NULL. */
static inline const char *frame__identity(const struct frame *frame)
{
	return frame->tagged ?: frame->function;
}

static inline bool frame__is(const struct frame *frame, const char *function)
{
	return frame->function && !strcmp(frame->function, function);
}

static inline bool stack__has(const struct stack *stack, const char *function)
{
	vec__for_each(frame, &stack->frames) {
		if (frame__is(frame, function))
			return true;
	}
	return false;
}

/* Whether the two are in one function, as far as can be told. */
static inline bool frame__same_function(const struct frame *a, const struct frame *b)
{
	return a->module == b->module && (a->function ? frame__is(b, a->function) : a->ip == b->ip);
}

#endif
