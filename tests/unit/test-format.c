// SPDX-License-Identifier: GPL-2.0-only
/* Sections: what is written is what is read, and other releases' sections are understood. */
#include <elf.h>
#include "format/decode.h"
#include "format/encode.h"
#include "format/format.h"
#include "format/sections.h"
#include "format/versions.h"
#include "random-records.h"
#include "unit.h"

#define NR_SEEDS 200

/* The bytes that the compiler leaves between fields. Only gcc can say which they are. */
#if __has_builtin(__builtin_clear_padding)
#define same_bytes(a, b)                                 \
	do {                                             \
		__builtin_clear_padding(a);              \
		__builtin_clear_padding(b);              \
		assert_memory_equal(a, b, sizeof(*(a))); \
	} while (0)
#define need_padding_known()
#else
#define same_bytes(a, b)     assert_memory_equal(a, b, sizeof(*(a)))
#define need_padding_known() (print_message("this compiler cannot clear padding\n"), skip())
#endif

/* These compare what a field points to, and copy the pointer, for same_bytes() on the whole. */
#define same_string(x, y, field)                                         \
	do {                                                             \
		assert_string_equal((x)->field ?: "", (y)->field ?: ""); \
		(y)->field = (x)->field;                                 \
	} while (0)

#define same_list(x, y, list, compare)                                \
	do {                                                          \
		assert_int_equal((x)->list.nr, (y)->list.nr);         \
		for (size_t i = 0; i < (x)->list.nr; i++) {           \
			typeof(*(x)->list.at) copy = (y)->list.at[i]; \
			compare(&(x)->list.at[i], &copy);             \
			same_bytes(&(x)->list.at[i], &copy);          \
		}                                                     \
		(y)->list = (x)->list;                                \
	} while (0)

#define has_no_pointers(x, y)
#define same_path(x, y)	  same_string(x, y, path)
#define same_name(x, y)	  same_string(x, y, name)
#define same_site(x, y)	  same_string(x, y, module.path)
#define same_change(x, y) same_region(&(x)->stack, &(y)->stack)
#define same_block(x, y) \
	(same_change(&(x)->allocated, &(y)->allocated), same_change(&(x)->freed, &(y)->freed))
#define same_sender(x, y) same_space(&(x)->space, &(y)->space)

static void same_region(const struct region *x, struct region *y)
{
	assert_int_equal(x->size, y->size);
	assert_memory_equal(x->bytes, y->bytes, x->size);
	y->bytes = x->bytes;
}

static void same_space(struct space *x, struct space *y)
{
	same_list(x, y, vmas, same_path);
	same_list(x, y, modules.list, same_path);
	same_list(x, y, memory.regions, same_region);
}

static void same_format(const struct tracepoint_format *x, struct tracepoint_format *y)
{
	same_string(x, y, name);
	same_string(x, y, text);
}

static void same_delivery(struct delivery *x, struct delivery *y)
{
	same_list(x, y, faults, has_no_pointers);
	same_list(x, y, branches, has_no_pointers);
}

static void same_event(const struct event *x, struct event *y)
{
	if (x->type != EVENT_TRACEPOINT)
		return;
	assert_int_equal(x->tracepoint.raw.left, y->tracepoint.raw.left);
	assert_memory_equal(x->tracepoint.raw.at, y->tracepoint.raw.at, x->tracepoint.raw.left);
	y->tracepoint.raw = x->tracepoint.raw;
}

static void same_thread(struct thread *x, struct thread *y)
{
	same_list(x, y, deliveries, same_delivery);
	same_list(x, y, events, same_event);
}

static void same_crash(struct snapshot *x, struct snapshot y)
{
	same_string(x, &y, process.exe);
	same_string(x, &y, process.cgroup);
	same_list(x, &y, threads, same_thread);
	same_space(&x->space, &y.space);
	same_list(x, &y, senders, same_sender);
	same_list(x, &y, changes, same_change);
	same_list(x, &y, jit_symbols, same_name);
	same_list(x, &y, formats.list, same_format);
	same_list(x, &y, heap.frees, same_change);
	same_list(x, &y, chase.blocks, same_block);
	same_change(&x->chase.watched.last, &y.chase.watched.last);
	same_list(x, &y, invocations, has_no_pointers);
	same_list(x, &y, noted_symbols, same_name);
	same_string(x, &y, context.cwd);
	same_string(x, &y, last_words.text);
	same_string(x, &y, last_words.stack);
	same_string(x, &y, last_words.log);
	assert_memory_equal(x->context.arguments.at, y.context.arguments.at,
			    x->context.arguments.left);
	y.context.arguments.at = x->context.arguments.at;
	same_bytes(x, &y);
}

static void same_metadata(struct metadata *x, struct metadata y)
{
	same_list(x, &y, formats.list, same_format);
	same_list(x, &y, sites, same_site);
	same_list(x, &y, rates, has_no_pointers);
	same_bytes(x, &y);
}

static struct record record_of(enum record_type type, const struct buffer *encoded)
{
	return (struct record){ type, FORMAT_VERSION, .data = encoded->data,
				.size = encoded->size };
}

/* Returns "" or what is wrong. */
static const char *decode(struct snapshot *snapshot, const struct buffer *encoded)
{
	struct record record = record_of(RECORD_CRASH, encoded);
	const char *why;

	return snapshot__decode(snapshot, &record, &why) ? why : "";
}

TEST(a_crash_comes_back_whole)
{
	need_padding_known();
	for (u64 nr = 1; nr <= NR_SEEDS; nr++) {
		struct buffer encoded __buffer = {};
		struct snapshot written, read;
		u64 seed = nr;

		random_crash(&seed, &written);
		snapshot__encode(&written, &encoded);
		assert_string_equal(decode(&read, &encoded), "");
		same_crash(&written, read);
		snapshot__exit(&written);
		snapshot__exit(&read);
	}
}

TEST(metadata_comes_back_whole)
{
	need_padding_known();
	for (u64 nr = 1; nr <= NR_SEEDS; nr++) {
		struct buffer encoded __buffer = {};
		struct metadata written, read;
		struct record record;
		u64 seed = nr;

		random_metadata(&seed, &written);
		metadata__encode(&written, &encoded);
		record = record_of(RECORD_HANDLED, &encoded);
		assert_false(metadata__decode(&read, &record, &(const char *){ NULL }));
		same_metadata(&written, read);
		metadata__exit(&written);
		metadata__exit(&read);
	}
}

static void add_section(struct buffer *to, u64 type, u64 tid, const void *body, size_t size)
{
	buffer__add_varint(to, type);
	buffer__add_varint(to, tid);
	buffer__add_varint(to, size);
	buffer__add(to, body, size);
}

TEST(longer_and_unknown_sections_are_read_past)
{
	struct buffer today __buffer = {}, later __buffer = {}, again __buffer = {};
	struct snapshot written, read;
	u64 seed = 1;

	random_crash(&seed, &written);
	snapshot__encode(&written, &today);
	for (struct cursor from = cursor__of(today.data, today.size); from.left;) {
		u64 type = cursor__varint(&from), tid = cursor__varint(&from);
		struct cursor body = cursor__slice(&from, cursor__varint(&from));
		struct buffer longer __buffer = {};

		buffer__add(&longer, body.at, body.left);
		buffer__puts(&longer, "\xff\xff");
		add_section(&later, type, tid, longer.data, longer.size);
		add_section(&later, 1000 + type, tid, "\xff", 1);
	}
	assert_string_equal(decode(&read, &later), "");
	snapshot__encode(&read, &again);
	assert_int_equal(again.size, today.size);
	assert_memory_equal(again.data, today.data, today.size);
	snapshot__exit(&written);
	snapshot__exit(&read);
}

/* A crash of thread 9 whose other sections are as short as can be. */
static const char *decode_with_host(struct snapshot *snapshot, struct buffer *to, u64 machine,
				    u64 page_size)
{
	struct buffer host __buffer = {};

	buffer__add_varint(&host, machine);
	buffer__add_varint(&host, page_size);
	add_section(to, STORED_HOST, 0, host.data, host.size);
	add_section(to, STORED_PROCESS, 0, "\x07", 1);
	add_section(to, STORED_THREAD, 9, "", 0);
	add_section(to, STORED_DELIVERY, 9, "\x05\x16", 2);
	return decode(snapshot, to);
}

TEST(what_a_shorter_section_lacks_is_zero)
{
	struct buffer encoded __buffer = {};
	const struct delivery *delivery;
	struct snapshot snapshot;

	assert_string_equal(decode_with_host(&snapshot, &encoded, EM_X86_64, 4 * KiB), "");
	assert_string_equal(snapshot.host.name, "");
	assert_int_equal(snapshot.process.pid, 7);
	assert_int_equal(snapshot.process.flags, 0);
	assert_null(snapshot.process.exe);
	assert_int_equal(snapshot.threads.at->tid, 9);
	delivery = thread__end(snapshot.threads.at);
	assert_int_equal(delivery->tai, 5);
	assert_int_equal(delivery->signo, 11);
	assert_int_equal(delivery->regs.known, 0);
	assert_int_equal(delivery->code_len, 0);
	snapshot__exit(&snapshot);

	/* To end inside a field is another matter. */
	add_section(&encoded, STORED_FAULT, 9, "\x80", 1);
	assert_string_equal(decode(&snapshot, &encoded), MALFORMED);
	snapshot__exit(&snapshot);
}

static void assert_host_refused(u64 machine, u64 page_size, const char *why)
{
	struct buffer encoded __buffer = {};
	struct snapshot snapshot;
	const char *problem = decode_with_host(&snapshot, &encoded, machine, page_size);

	assert_contains(problem, why);
	snapshot__exit(&snapshot);
}

TEST(an_unknown_architecture_is_named)
{
	assert_host_refused(EM_VAX, 4 * KiB, "a kind of CPU that this segvmon does not know");
	assert_host_refused((1 << 16) + EM_X86_64, 4 * KiB, "upgrade segvmon");
}

TEST(an_absurd_page_size_is_refused)
{
	assert_host_refused(EM_X86_64, 0, MALFORMED);
	assert_host_refused(EM_X86_64, 12 * KiB, MALFORMED);
	assert_host_refused(EM_X86_64, 2 * MiB, MALFORMED);
}

/* Of a read 32 KiB from a page that the thread had touched, in a range that was then unmapped. */
static bool knows_page_was_touched(u32 page_size)
{
	const u64 start = SYNTHETIC_DATA + 16 * MiB, address = start + 32 * KiB;
	struct synthetic s;
	bool knows = false;

	synthetic__init(&s, "\x8a\x07", 2, address); /* mov al, [rdi] */
	s.snapshot.host.page_size = page_size;
	s.signal->regs.value[RDI] = s.signal->info[0] = address;
	s.signal->nr_faults = 2;
	vec__push(&s.signal->faults, (struct page_fault){ SYNTHETIC_TAI - 3000, start,
							  SYNTHETIC_CODE, X86_FAULT_USER });
	vec__push(&s.signal->faults,
		  (struct page_fault){ SYNTHETIC_TAI - 1000, address, SYNTHETIC_CODE,
				       X86_FAULT_USER, .seq = 1 });
	vec__push(&s.snapshot.changes,
		  (struct map_change){ SYNTHETIC_TAI - 2000, start, start + MiB, .pid = 100,
				       .tid = 100, .call = CALL_MUNMAP });
	synthetic__analyze(&s);
	vec__for_each(sentence, &s.report.cause.evidence.list)
		knows |= strstr(*sentence, "touched that page") != NULL;
	assert_int_equal(s.analysis.snapshot.host.page_size, page_size);
	synthetic__exit(&s);
	return knows;
}

TEST(the_recorded_page_size_is_honoured)
{
	assert_false(knows_page_was_touched(4 * KiB));
	assert_true(knows_page_was_touched(64 * KiB));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_crash_comes_back_whole),
		cmocka_unit_test(metadata_comes_back_whole),
		cmocka_unit_test(longer_and_unknown_sections_are_read_past),
		cmocka_unit_test(what_a_shorter_section_lacks_is_zero),
		cmocka_unit_test(an_unknown_architecture_is_named),
		cmocka_unit_test(an_absurd_page_size_is_refused),
		cmocka_unit_test(the_recorded_page_size_is_honoured),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
