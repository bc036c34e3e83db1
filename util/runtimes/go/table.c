// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/go/table.h"

#include "base/alloc.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

#define FLAG_TOP_FRAME	  1
#define BUILD_INFO_HEADER 32

/* Which of a function's runs, and which of its data, describe inlining. */
#define INLINING_RUNS 2
#define INLINING_DATA 3

struct header {
	u32 magic;
	u16 zero;
	u8 quantum, word_size;
	u64 nr_functions, nr_files, text;
	u64 names, units, files, runs, functions; /* offsets from the header */
};

struct index_entry {
	u32 start, record;
};

/* A function's record. Its first line may follow, then a struct counts, then the lists. */
struct record_head {
	u32 start, name, arguments, defer_return;
	u32 frame_runs, file_runs, line_runs, nr_other_runs;
	u32 unit;
};

struct counts {
	u8 kind, flags, unused, nr_data;
};

struct function_record {
	struct record_head head;
	struct counts counts;
	struct cursor other_runs, data; /* u32 offsets */
};

static struct cursor from(struct cursor bytes, u64 offset)
{
	cursor__take(&bytes, offset);
	return bytes;
}

/* ~0 if there is no such number, which is also how the table says "none". */
static u32 number_at(struct cursor numbers, u64 index)
{
	u32 number;

	numbers = from(numbers, index * sizeof(number));
	return cursor__read(&numbers, &number) ? number : ~0U;
}

/* NULL unless a string begins there. */
static const char *string_at(struct cursor strings, u32 offset)
{
	const char *before = cursor__take(&strings, offset), *text = cursor__string(&strings);

	return text && *text && (!offset || !before[offset - 1]) ? text : NULL;
}

static bool is_known(const struct header *header)
{
	return (header->magic == MAGIC_1_18 || header->magic == MAGIC_1_20) && !header->zero &&
	       header->quantum && header->word_size == sizeof(u64);
}

u32 go__release(struct cursor build_info)
{
	struct cursor rest = from(build_info, BUILD_INFO_HEADER);
	struct cursor version = cursor__slice(&rest, cursor__varint(&rest));
	char *text __free = version.left ? xstrndup((const char *)version.at, version.left) : NULL;
	const char *number = text ? strstr(text, "go1.") : NULL;

	return number ? strtoul(number + strlen("go1."), NULL, 10) : 0;
}

bool go_table__init(struct go_table *table, struct cursor bytes)
{
	struct cursor rest = bytes;
	struct header header;

	if (!cursor__read(&rest, &header) || !is_known(&header))
		return false;
	*table = (struct go_table){
		from(bytes, header.names),
		from(bytes, header.units),
		from(bytes, header.files),
		from(bytes, header.runs),
		from(bytes, header.functions),
		header.nr_functions,
		header.quantum,
		header.magic == MAGIC_1_20,
		header.text,
	};
	return table->names.left &&
	       table->nr_functions < table->functions.left / sizeof(struct index_entry);
}

/* There is one more than there are functions, for the end of the last. */
static struct index_entry index_entry_at(const struct go_table *table, u64 index)
{
	return (struct index_entry){ number_at(table->functions, 2 * index),
				     number_at(table->functions, 2 * index + 1) };
}

static bool read_record(const struct go_table *table, struct cursor bytes,
			struct function_record *record)
{
	cursor__read(&bytes, &record->head);
	cursor__take(&bytes, table->is_since_1_20 ? sizeof(u32) : 0);
	cursor__read(&bytes, &record->counts);
	record->other_runs = cursor__slice(&bytes, record->head.nr_other_runs * sizeof(u32));
	record->data = cursor__slice(&bytes, record->counts.nr_data * sizeof(u32));
	return !bytes.overrun;
}

bool go_table__find(const struct go_table *table, u64 address, struct go_function *function)
{
	u64 offset = address - table->text, low = 0, high = table->nr_functions;
	struct function_record record;
	struct index_entry entry;

	while (high - low > 1) {
		u64 middle = (low + high) / 2;

		if (index_entry_at(table, middle).start <= offset)
			low = middle;
		else
			high = middle;
	}
	entry = index_entry_at(table, low);
	*function = (struct go_function){ .start = table->text + entry.start,
					  .end = table->text + index_entry_at(table, low + 1).start,
					  .record = from(table->functions, entry.record) };
	/* C that Go's own linker has taken in is listed too, with nothing known of its frames. */
	if (address < function->start || address >= function->end ||
	    !read_record(table, function->record, &record) || record.head.start != entry.start ||
	    !record.head.frame_runs)
		return false;
	function->name = string_at(table->names, record.head.name);
	function->is_outermost = record.counts.flags & FLAG_TOP_FRAME;
	return function->name;
}

/* Each run is a change of the value, and the length of the code that has it. -1 if none has. */
static s32 value_at(const struct go_table *table, u32 first_run, u64 offset)
{
	struct cursor runs = from(table->runs, first_run);
	u32 value = ~0U;
	u64 end = 0;

	while (first_run) {
		u32 change = cursor__varint(&runs), length = cursor__varint(&runs);

		if (runs.overrun || !length || (!change && end))
			break;
		value += change >> 1 ^ -(change & 1);
		end += (u64)length * table->quantum;
		if (offset < end)
			return (s32)value;
	}
	return -1;
}

bool go_table__frame_size(const struct go_table *table, const struct go_function *function,
			  u64 address, u32 *size)
{
	struct function_record record;
	s32 value;

	read_record(table, function->record, &record);
	value = value_at(table, record.head.frame_runs, address - function->start);
	*size = value;
	return value >= 0;
}

static struct go_place place_at(const struct go_table *table, const struct record_head *head,
				u64 offset)
{
	s32 file = value_at(table, head->file_runs, offset);
	s32 line = value_at(table, head->line_runs, offset);

	if (file < 0 || line < 0)
		return (struct go_place){};
	return (struct go_place){
		.file = string_at(table->files, number_at(table->units, (u64)head->unit + file)),
		.line = line,
	};
}

/* The name of the inlined function at *@offset, which then moves to its call. Or NULL. */
static const char *leave_inlined(const struct go_table *table, const struct function_record *record,
				 u64 *offset)
{
	/* In 32-bit words: a node of the tree, and where it has the name. The call follows that. */
	u64 size = table->is_since_1_20 ? 4 : 5, name = table->is_since_1_20 ? 1 : 3;
	s32 node = value_at(table, number_at(record->other_runs, INLINING_RUNS), *offset);
	struct cursor tree = from(table->function_data, number_at(record->data, INLINING_DATA));

	if (node < 0)
		return NULL;
	*offset = number_at(tree, node * size + name + 1);
	return string_at(table->names, number_at(tree, node * size + name));
}

size_t go_table__places(const struct go_table *table, const struct go_function *function,
			u64 address, struct go_place places[GO_MAX_INLINING])
{
	u64 offset = address - function->start;
	struct function_record record;
	size_t nr = 0;

	read_record(table, function->record, &record);
	do {
		places[nr] = place_at(table, &record.head, offset);
		places[nr].function = leave_inlined(table, &record, &offset);
	} while (places[nr++].function && nr < GO_MAX_INLINING);
	places[nr - 1].function = function->name;
	return nr;
}
