// SPDX-License-Identifier: GPL-2.0-only
/* The tables that a runtime keeps in its program: Go's functions and CPython's lines. */
#include "fuzz.h"
#include "runtimes/go/table.h"
#include "runtimes/python/layout.h"
#include "runtimes/python/lines.h"

static void read_go_table(struct cursor bytes)
{
	struct go_place places[GO_MAX_INLINING];
	struct go_function function;
	struct go_table table;
	u32 size;

	if (!go_table__init(&table, bytes))
		return;
	table.function_data = bytes;
	for (u64 address = table.text; address != table.text + 256; address += 16) {
		if (!go_table__find(&table, address, &function))
			continue;
		go_table__frame_size(&table, &function, address, &size);
		for (size_t nr = go_table__places(&table, &function, address, places); nr--;)
			free(xasprintf("%s %s", places[nr].function ?: "", places[nr].file ?: ""));
	}
}

static void read_python_lines(struct cursor bytes)
{
	struct invocation invocation = {};

	cursor__read(&bytes, &invocation.position);
	cursor__read(&bytes, &invocation.first_line);
	invocation.lines.size = bytes.left;
	for (int minor = 9; minor <= 11; minor++) {
		invocation.version = PYTHON_VERSION(3, minor);
		python__line_of(&invocation, bytes);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	read_go_table(cursor__of(data, size));
	read_python_lines(cursor__of(data, size));
	return 0;
}
