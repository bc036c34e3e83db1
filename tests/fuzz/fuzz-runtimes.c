// SPDX-License-Identifier: GPL-2.0-only
/* What a runtime keeps or writes: Go's functions, CPython's lines, V8's frames, and Ruby's and
 * Java's stacks. */
#include "arch/arch.h"
#include "format/decode.h"
#include "format/format.h"
#include "fuzz.h"
#include "runtimes/go/table.h"
#include "runtimes/node/node.h"
#include "runtimes/python/layout.h"
#include "runtimes/python/lines.h"
#include "runtimes/written-stack.h"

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

/* No binary says which version it is, so each is tried. */
static void read_node_frames(struct cursor bytes)
{
	struct record record = { RECORD_CRASH, FORMAT_VERSION, .data = bytes.at,
				 .size = bytes.left };
	struct snapshot snapshot __cleanup(snapshot__exit) = {};
	const struct memory *memory = &snapshot.space.memory;

	if (snapshot__decode(&snapshot, &record, &(const char *){ NULL }) || !snapshot.threads.nr)
		return;
	for (size_t i = 0; i < NR_V8_LAYOUTS; i++) {
		struct script script __cleanup(script__exit) = { &node_interpreter };

		node__read(&script,
			   &(struct script_source){ memory, &snapshot.host.arch->pthread,
						    walk_roots__of(&snapshot, snapshot.threads.at),
						    v8_layouts[i].version, &snapshot, memory,
						    snapshot__tai(&snapshot), true });
	}
}

/* A record may have any text in place of an excerpt. */
static void parse_stack(const char *text, const struct snapshot *snapshot)
{
	const struct stack native = { { &(struct frame){ .sp = 0x1000, .function = "rb_bug" },
					1 } };

	for (const struct interpreter *const *at = interpreters; *at; at++) {
		struct script script __cleanup(script__exit) = { *at };

		if ((*at)->writer)
			(*at)->writer->parse(&script, text, snapshot, &native);
	}
}

static void read_written_stacks(struct cursor bytes)
{
	char *text __free = xstrndup((const char *)bytes.at, bytes.left);
	struct snapshot snapshot = { .process.ns_pid = 7,
				     .context = { .cwd = text, .arguments = bytes },
				     .last_words.text = text };
	struct buffer excerpt __buffer = {}, paths __buffer = {};

	snapshot.space.modules.list.at = &(struct module){ .path = "libjvm.so" };
	snapshot.space.modules.list.nr = 1;
	written_stack__name_logs(&snapshot, &paths);
	written_stack__excerpt(text, &excerpt);
	parse_stack(buffer__string(&excerpt), &snapshot);
	parse_stack(text, &snapshot);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	read_go_table(cursor__of(data, size));
	read_python_lines(cursor__of(data, size));
	read_node_frames(cursor__of(data, size));
	read_written_stacks(cursor__of(data, size));
	return 0;
}
