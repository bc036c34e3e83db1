/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds DIEs outside any function. Each returns all zeros if there is none. What is in another
 * unit than @near's is found only among the first units of a very large binary.
 */
#ifndef SEGVMON_CODE_GLOBALS_H
#define SEGVMON_CODE_GLOBALS_H

#include "code/lines.h"

/* A variable, or a function that @near's unit declares. @symbol is demangled. */
Dwarf_Die globals__find(struct lines *lines, Dwarf_Die *near, int tag, const char *symbol);
/* The thread-local variable of @near's unit that covers *@offset, which becomes one within it. */
Dwarf_Die globals__find_thread_local(Dwarf_Die *near, u64 *offset);
/* The bare type; or if its unit only declares it, as C++ compilers like to, its definition. */
Dwarf_Die globals__complete(struct lines *lines, Dwarf_Die type);
/* The name of the innermost namespace that @type is in; or "". */
const char *globals__namespace(struct lines *lines, Dwarf_Die type);

#endif
