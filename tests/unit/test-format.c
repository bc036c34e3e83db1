// SPDX-License-Identifier: GPL-2.0-only
/* Format 2: what is written is what is read, and other releases' sections are understood. */
#include <elf.h>
#include "format/decode.h"
#include "format/encode.h"
#include "format/format.h"
#include "format/sections.h"
#include "format/versions.h"
#include "unit.h"

#define NR_SEEDS 200
#define TEXT	 "0123456789abcdefghijklmnopqrstuvwxyz"

/*
 * Objects are filled with random bytes, and compared as bytes, so a new field that is not stored
 * fails the test without being named here. Only pointers and fields with rules are set by name.
 */
static void scramble(u64 *seed, void *object, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)object)[i] = next_random(seed);
}

#define random_item(seed, list)                                                      \
	({                                                                           \
		typeof((list)->at) added = vec__push(list, (typeof(*(list)->at)){}); \
		scramble(seed, added, sizeof(*added));                               \
		added;                                                               \
	})

#define clear(field)	  memset(&(field), 0, sizeof(field))
#define name(seed, array) random_name(seed, array, sizeof(array))
#define several(seed)	  for (u64 left = 1 + next_random(seed) % 3; left; left--)

/* Never empty. */
static const char *random_text(u64 *seed, size_t longest)
{
	return &TEXT[strlen(TEXT) - 1 - next_random(seed) % min(longest, strlen(TEXT))];
}

static void random_name(u64 *seed, char *name, size_t size)
{
	const char *text = random_text(seed, size - 1);

	memset(name, 0, size);
	memcpy(name, text, strlen(text) + 1);
}

static void random_region(u64 *seed, struct region *region)
{
	region->bytes = (const u8 *)random_text(seed, SIZE_MAX);
	region->size = strlen((const char *)region->bytes);
}

static void settle_registers(struct registers *regs)
{
	for (int reg = 0; reg < MAX_REGS; reg++)
		regs->value[reg] *= registers__has(regs, reg);
}

static void random_host(u64 *seed, struct host *host)
{
	scramble(seed, host, sizeof(*host));
	host->arch = arch__find(EM_X86_64);
	host->page_size = KiB << next_random(seed) % 11;
	name(seed, host->name);
	name(seed, host->kernel);
	name(seed, host->cpu);
	name(seed, host->version);
	name(seed, host->lbr_status);
}

static void settle_module(u64 *seed, struct module *module)
{
	struct build_id *id = &module->info.build_id;

	id->size %= BUILD_ID_MAX + 1;
	memset(id->bytes + id->size, 0, BUILD_ID_MAX - id->size);
	module->path = random_text(seed, SIZE_MAX);
}

static void random_space(u64 *seed, struct space *space)
{
	u64 address = 0;

	clear(*space);
	several(seed)
	{
		struct vma *vma = random_item(seed, &space->vmas);
		struct region *region = random_item(seed, &space->memory.regions);

		region->address = vma->start = address += next_random(seed);
		vma->end = address += KiB + next_random(seed);
		vma->flags &= ~MAPPING_SAME_PATH;
		vma->build_id = (struct build_id){};
		vma->path = xstrdup(random_text(seed, SIZE_MAX));
		random_region(seed, region);
		settle_module(seed, random_item(seed, &space->modules.list));
	}
}

static void random_delivery(u64 *seed, struct thread *thread)
{
	struct delivery *delivery = random_item(seed, &thread->deliveries);

	clear(delivery->faults);
	clear(delivery->branches);
	settle_registers(&delivery->regs);
	delivery->code_len %= CODE_BYTES + 1;
	memset(delivery->code_bytes + delivery->code_len, 0, CODE_BYTES - delivery->code_len);
	several(seed)
	{
		random_item(seed, &delivery->faults);
		random_item(seed, &delivery->branches);
	}
	clear(delivery->trap);
	clear(delivery->failed_frame);
	arch__complete(arch__find(EM_X86_64), delivery);
}

static void random_thread(u64 *seed, struct snapshot *snapshot)
{
	struct thread *thread = random_item(seed, &snapshot->threads);
	struct event event = { next_random(seed), snapshot->process.pid, thread->tid,
			       next_random(seed), EVENT_OFF_CPU };

	clear(thread->deliveries);
	clear(thread->events);
	clear(thread->state);
	clear(thread->syscall);
	clear(thread->regs);
	clear(thread->wait);
	snapshot->nr_ended++;
	name(seed, thread->comm);
	several(seed) random_delivery(seed, thread);
	name(seed, event.comm);
	scramble(seed, &event.off_cpu, sizeof(event.off_cpu));
	vec__push(&thread->events, event);
	event.type = EVENT_TRACEPOINT;
	clear(event.tracepoint.raw);
	event.tracepoint.raw = cursor__of(TEXT, sizeof(TEXT));
	vec__push(&thread->events, event);
}

static void random_other_thread(u64 *seed, struct snapshot *snapshot)
{
	struct thread *thread = random_item(seed, &snapshot->threads);

	clear(thread->deliveries);
	clear(thread->events);
	clear(thread->blocked);
	clear(thread->since);
	clear(thread->goroutine);
	name(seed, thread->comm);
	settle_registers(&thread->regs);
}

static void random_format(u64 *seed, struct tracepoint_formats *formats)
{
	struct tracepoint_format *format = random_item(seed, &formats->list);

	format->name = random_text(seed, SIZE_MAX);
	format->text = random_text(seed, SIZE_MAX);
}

static void random_context(u64 *seed, struct snapshot *snapshot)
{
	scramble(seed, &snapshot->context, sizeof(snapshot->context));
	name(seed, snapshot->context.parent_comm);
	name(seed, snapshot->context.hostname);
	name(seed, snapshot->context.names.pod);
	name(seed, snapshot->context.names.pod_namespace);
	name(seed, snapshot->context.names.container);
	snapshot->context.cwd = xstrdup(random_text(seed, SIZE_MAX));
	clear(snapshot->context.arguments);
	snapshot->context.arguments = cursor__of(TEXT, sizeof(TEXT));
	scramble(seed, &snapshot->last_words, sizeof(snapshot->last_words));
	snapshot->last_words.text = random_text(seed, SIZE_MAX);
	snapshot->last_words.stack = random_text(seed, SIZE_MAX);
	snapshot->last_words.log = random_text(seed, SIZE_MAX);
	scramble(seed, &snapshot->heap.roots, sizeof(snapshot->heap.roots));
	several(seed)
	{
		struct logged_free *entry = random_item(seed, &snapshot->heap.frees);

		settle_registers(&entry->regs);
		random_region(seed, &entry->stack);
	}
}

static void random_call(u64 *seed, struct logged_free *call)
{
	call->address = call->check_word = call->flags = 0;
	settle_registers(&call->regs);
	random_region(seed, &call->stack);
}

static void random_chase(u64 *seed, struct chase_evidence *chase)
{
	scramble(seed, &chase->roots, sizeof(chase->roots));
	scramble(seed, &chase->watched, sizeof(chase->watched));
	chase->roots.stack_start |= 1;
	chase->watched.address |= 1;
	name(seed, chase->watched.comm);
	random_call(seed, &chase->watched.last);
	several(seed)
	{
		struct guarded_block *block = random_item(seed, &chase->blocks);

		random_call(seed, &block->allocated);
		random_call(seed, &block->freed);
	}
}

static void random_crash(u64 *seed, struct snapshot *snapshot)
{
	*snapshot = (struct snapshot){};
	random_host(seed, &snapshot->host);
	scramble(seed, &snapshot->process, sizeof(snapshot->process));
	name(seed, snapshot->process.comm);
	snapshot->process.exe = random_text(seed, SIZE_MAX);
	snapshot->process.cgroup = xstrdup(random_text(seed, SIZE_MAX));
	random_space(seed, &snapshot->space);
	random_context(seed, snapshot);
	random_chase(seed, &snapshot->chase);
	several(seed)
	{
		struct map_change *change = random_item(seed, &snapshot->changes);
		struct signal_sender *sender = random_item(seed, &snapshot->senders);

		name(seed, change->comm);
		settle_registers(&change->regs);
		random_region(seed, &change->stack);
		name(seed, sender->comm);
		settle_registers(&sender->regs);
		random_space(seed, &sender->space);
		random_item(seed, &snapshot->jit_symbols)->name = random_text(seed, SIZE_MAX);
		random_item(seed, &snapshot->noted_symbols)->name = random_text(seed, SIZE_MAX);
		random_item(seed, &snapshot->invocations);
		random_thread(seed, snapshot);
		random_format(seed, &snapshot->formats);
	}
	several(seed) random_other_thread(seed, snapshot);
}

static void random_metadata(u64 *seed, struct metadata *metadata)
{
	*metadata = (struct metadata){};
	random_host(seed, &metadata->host);
	scramble(seed, &metadata->counters, sizeof(metadata->counters));
	several(seed)
	{
		struct handled_site *site = random_item(seed, &metadata->sites);
		struct process_rate *rate = random_item(seed, &metadata->rates);

		name(seed, site->comm);
		settle_module(seed, &site->module);
		if (next_random(seed) % 2)
			clear(site->module);
		name(seed, rate->comm);
		random_format(seed, &metadata->formats);
	}
}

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
