/* SPDX-License-Identifier: GPL-2.0-only */
/* What the functions of Go's runtime mean on a stack. */
#ifndef SEGVMON_RUNTIMES_GO_GO_H
#define SEGVMON_RUNTIMES_GO_GO_H

#include "model/frame.h"

/* Where a function's caller is, beyond what Go's table says. */
enum go_link {
	GO_CALLED, /* on its stack, as usual */
	GO_INTERRUPTS, /* likewise, but it made no call: a signal's handler has made that up */
	GO_LEFT_GOROUTINE, /* on the stack that the thread has left */
	GO_STARTS_AFRESH,
};

enum go_link go__link_of(const char *function, bool is_outermost);
bool go__is_runtime(const char *function);
/* That, its standard library, or what cgo has written to call C with. */
bool go__is_plumbing(const char *function);
/* Whether it is the one that turns a fault into a panic. */
bool go__begins_panic(const char *function);

#endif
