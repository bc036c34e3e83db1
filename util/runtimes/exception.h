/* SPDX-License-Identifier: GPL-2.0-only */
/* The C++ exception, the panic or the sanitizer's report that a thread ended with. */
#ifndef SEGVMON_RUNTIMES_EXCEPTION_H
#define SEGVMON_RUNTIMES_EXCEPTION_H

#include "model/frame.h"
#include "model/snapshot.h"

enum exception_kind {
	EXCEPTION_NONE,
	EXCEPTION_UNCAUGHT, /* the runtime called std::terminate() */
	EXCEPTION_CURRENT, /* it was being handled, as far as the stack shows */
	EXCEPTION_PANIC, /* Rust's */
	EXCEPTION_GO, /* a panic or a fatal error, as its type says */
	EXCEPTION_SANITIZER, /* the report of the one that its type names */
};

/* It owns its strings, and each may be NULL. */
struct exception {
	enum exception_kind kind;
	char *type, *message;
	char *place; /* of a panic, in the source */
};

/* Turns a mangled type into a string for the caller to free. */
typedef char *type_demangler(const char *mangled);

struct thread_locals {
	u64 pointer;
	bool lie_above;
};

/* What made the runtime give up, if not an exception; or NULL. @stack has its inlined calls. */
const char *cxx__why_terminated(const struct stack *stack);

/* These leave @exception as it is if they find none. */
void cxx__find_exception(struct exception *exception, const struct snapshot *snapshot,
			 struct thread_locals locals, const struct stack *stack,
			 type_demangler *demangle);
void rust__find_panic(struct exception *exception, const struct snapshot *snapshot,
		      const struct stack *stack);
void sanitizer__find_report(struct exception *exception, const struct snapshot *snapshot,
			    const struct stack *stack);
void go__find_panic(struct exception *exception, const struct snapshot *snapshot,
		    const struct delivery *signal, const struct stack *stack);

/* For a process that is known to have died of a Rust panic. */
void rust__read_panic(struct exception *exception, const struct snapshot *snapshot);
/* Where the last words say that the first thread has panicked; or NULL. */
const char *rust__find_report_of_main(const struct snapshot *snapshot);

static inline void exception__exit(struct exception *exception)
{
	free(exception->type);
	free(exception->message);
	free(exception->place);
}

#endif
