/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the DIE of a global variable or a function, given its symbol. */
#ifndef SEGVMON_SYMBOLS_GLOBALS_H
#define SEGVMON_SYMBOLS_GLOBALS_H

#include "symbols/lines.h"

/*
 * @symbol is demangled. The unit of the DIE @near comes first, and for a variable the others
 * follow. All zeros if there is none, or the search would take too long.
 */
Dwarf_Die globals__find(struct lines *lines, Dwarf_Die *near, int tag, const char *symbol);
/* The thread-local variable of @near's unit that covers *@offset, which becomes one within it. */
Dwarf_Die globals__find_thread_local(Dwarf_Die *near, u64 *offset);

#endif
