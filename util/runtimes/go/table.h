/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table that Go 1.18 and later keep for their own tracebacks, as .gopclntab. No stripping
 * removes it. It gives each function's name, the size of its frame, its lines and what was inlined.
 */
#ifndef SEGVMON_RUNTIMES_GO_TABLE_H
#define SEGVMON_RUNTIMES_GO_TABLE_H

#include "base/cursor.h"

#define GO_MAX_INLINING 32
#define GO_OLDEST	18
#define GO_NEWEST	27

/* It points into the bytes that it was made from. */
struct go_table {
	struct cursor names, units, files, runs, functions;
	u64 nr_functions;
	u32 quantum; /* of an instruction's length */
	bool is_since_1_20;
	u32 release; /* 27 for Go 1.27; 0 if the binary does not say. The caller sets it. */
	/* The caller takes these two from the module's description, if it finds that. */
	u64 text; /* where the code begins */
	struct cursor function_data;
};

struct go_function {
	const char *name;
	u64 start, end;
	bool is_outermost; /* by its own account */
	struct cursor record;
};

struct go_place {
	const char *function, *file; /* each may be NULL */
	u32 line;
};

/* The words of a runtime.moduledata, which the linker writes for the table. */
enum { GO_MODULE_TABLE, GO_MODULE_NAMES, GO_MODULE_TEXT = 22 };

/* The table's own number does not change when the runtime's description of it does. */
static inline bool go_table__is_understood(const struct go_table *table)
{
	return table->release >= GO_OLDEST && table->release <= GO_NEWEST;
}

static inline size_t go_table__function_data_word(const struct go_table *table)
{
	return table->release >= 27 ? 43 : table->is_since_1_20 ? 40 : 38;
}

/* Of the compiler that wrote this .go.buildinfo; 0 if it does not say. */
u32 go__release(struct cursor build_info);

/* False if @bytes do not begin with such a table. */
bool go_table__init(struct go_table *table, struct cursor bytes);
bool go_table__find(const struct go_table *table, u64 address, struct go_function *function);

/* How far the stack pointer is below where the function found it, at @address. */
bool go_table__frame_size(const struct go_table *table, const struct go_function *function,
			  u64 address, u32 *size);
/* Innermost first; all but the last were inlined. Returns how many there are, at least 1. */
size_t go_table__places(const struct go_table *table, const struct go_function *function,
			u64 address, struct go_place places[GO_MAX_INLINING]);

#endif
