/* SPDX-License-Identifier: GPL-2.0-only */
/* Searches the variables of the stack, the globals, and what they lead to, by their types. */
#ifndef SEGVMON_ANALYSIS_FAULT_HEAP_OWNER_H
#define SEGVMON_ANALYSIS_FAULT_HEAP_OWNER_H

#include "analysis/fault/facts.h"

/* Each leaves @name empty if it finds none. */

/* The shortest way to @block: "req->path (in serve)". */
void name_pointer_to(char name[MAX_OWNER], const struct facts *f, const struct heap_block *block);
/* The local variable that @address is in, likewise. */
void name_local_at(char name[MAX_OWNER], const struct facts *f, u64 address);

#endif
