// SPDX-License-Identifier: GPL-2.0-only
/* The file format: cuts and damage at every byte, and the packing of events. */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include "base/files.h"
#include "format/decode.h"
#include "format/encode.h"
#include "format/event-block.h"
#include "store/reader.h"
#include "unit.h"

#define NR_RECORDS 5

struct recording {
	struct buffer bytes;
	size_t ends[NR_RECORDS];
};

struct outcome_of_reading {
	u32 found; /* a bit for each record, by its tai */
	u64 damaged;
	bool failed;
};

static void make_recording(struct recording *recording)
{
	struct codec codec = {};
	struct record record;
	struct synthetic s;

	*recording = (struct recording){};
	for (u64 i = 0; i < NR_RECORDS; i++) {
		synthetic__init(&s, "\x8a\x07", 2, i);
		record = synthetic__record(&s);
		record.tai = i;
		codec__pack(&codec, &record, &recording->bytes);
		recording->ends[i] = recording->bytes.size;
		synthetic__exit(&s);
	}
	codec__exit(&codec);
}

static struct outcome_of_reading read_back(const void *bytes, size_t size,
					   const struct buffer *more)
{
	int fd __close = memfd_create("recording", 0), quiet __close = open("/dev/null", O_WRONLY);
	int saved __close = dup(STDERR_FILENO);
	struct outcome_of_reading outcome = {};
	struct stored_record stored;
	struct reader reader;

	assert_int_equal(write_all(fd, bytes, size), 0);
	if (more)
		assert_int_equal(write_all(fd, more->data, more->size), 0);
	lseek(fd, 0, SEEK_SET);
	dup2(quiet, STDERR_FILENO);
	reader__init(&reader, fd, "test");
	while (reader__next(&reader, &stored) > 0)
		outcome.found += 1U << stored.header.tai;
	dup2(saved, STDERR_FILENO);
	outcome.damaged = reader.nr_damaged;
	outcome.failed = reader.failed;
	reader__exit(&reader);
	return outcome;
}

static u32 whole_before(const struct recording *recording, size_t cut)
{
	u32 whole = 0;

	for (int i = 0; i < NR_RECORDS; i++)
		whole |= (recording->ends[i] <= cut) << i;
	return whole;
}

TEST(a_cut_at_any_byte_keeps_all_before_it)
{
	struct recording recording;

	make_recording(&recording);
	for (size_t cut = 1; cut <= recording.bytes.size; cut++) {
		struct outcome_of_reading outcome = read_back(recording.bytes.data, cut, NULL);

		assert_int_equal(outcome.found, whole_before(&recording, cut));
		assert_int_equal(outcome.damaged, 0);
		assert_false(outcome.failed);
	}
	buffer__exit(&recording.bytes);
}

TEST(a_recording_after_a_cut_one_is_read_whole)
{
	const u32 all = (1U << NR_RECORDS) - 1;
	struct recording recording;

	make_recording(&recording);
	for (size_t cut = 1; cut <= recording.bytes.size; cut++)
		assert_int_equal(read_back(recording.bytes.data, cut, &recording.bytes).found,
				 whole_before(&recording, cut) + all);
	buffer__exit(&recording.bytes);
}

TEST(a_damaged_byte_costs_its_record_and_no_more)
{
	struct recording recording;
	u64 random = 1;

	make_recording(&recording);
	for (size_t at = 0; at < recording.bytes.size; at++) {
		u8 change = 1 + next_random(&random) % 255;
		struct outcome_of_reading outcome;

		recording.bytes.data[at] ^= change;
		outcome = read_back(recording.bytes.data, recording.bytes.size, NULL);
		recording.bytes.data[at] ^= change;
		assert_int_equal(outcome.found,
				 ((1U << NR_RECORDS) - 1) & ~(whole_before(&recording, at) + 1));
		assert_int_equal(outcome.damaged, 1);
	}
	buffer__exit(&recording.bytes);
}

static struct event random_event(u64 *random, u64 tai)
{
	struct event event = { .tai = tai,
			       .pid = next_random(random) % 3,
			       .tid = next_random(random) % 5,
			       .cpu = next_random(random) % 300 };
	struct event_words words = { .data = cursor__of("payload", next_random(random) % 8) };

	event.type = next_random(random) % 2 ? EVENT_FAULT : 1 + next_random(random) % EVENT_CLOCK;
	event.comm[0] = (char)('a' + next_random(random) % 2);
	for (int i = 0; i < EVENT_WORDS; i++)
		words.at[i] = next_random(random) << next_random(random) % 64;
	event__from_words(&event, &words);
	return event;
}

static void assert_events_equal(const struct event *got, const struct event *wanted)
{
	struct event_words a = event__to_words(got), b = event__to_words(wanted);

	assert_memory_equal(got, wanted, offsetof(struct event, fault));
	assert_memory_equal(a.at, b.at, sizeof(a.at));
	assert_int_equal(a.data.left, b.data.left);
	assert_memory_equal(a.data.at, b.data.at, b.data.left);
}

TEST(events_survive_packing)
{
	struct block_writer writer = {};

	for (u64 seed = 1; seed <= 50; seed++) {
		struct block_reader reader;
		u64 random = seed, tai = 0;
		struct record record;
		struct event got;

		for (int i = 0; i < 500; i++) {
			struct event event = random_event(&random,
							  tai += next_random(&random) % 100000);

			block_writer__add(&writer, &event);
		}
		record = block_writer__finish(&writer, &(struct host){ arch__find(EM_X86_64) });
		block_reader__init(&reader, &record);
		random = seed;
		tai = 0;
		for (int i = 0; i < 500; i++) {
			struct event wanted = random_event(&random,
							   tai += next_random(&random) % 100000);

			assert_true(block_reader__next(&reader, &got));
			assert_events_equal(&got, &wanted);
		}
		assert_false(block_reader__next(&reader, &got));
		assert_false(block_reader__is_malformed(&reader));
		block_reader__exit(&reader);
	}
	block_writer__exit(&writer);
}

TEST(unknown_sections_are_skipped)
{
	struct buffer bytes __buffer = {};
	struct record record;
	struct synthetic s;
	struct snapshot snapshot;

	synthetic__init(&s, "\x8a\x07", 2, 0);
	s.snapshot.process.exe = "/bin/x";
	buffer__add(&bytes,
		    "\x7f\x64\x06"
		    "future",
		    9); /* a type, a thread and a size */
	snapshot__encode(&s.snapshot, &bytes);
	record = (struct record){ RECORD_CRASH, FORMAT_VERSION, .data = bytes.data,
				  .size = bytes.size };
	assert_false(snapshot__decode(&snapshot, &record, &(const char *){ NULL }));
	assert_string_equal(snapshot.process.exe, "/bin/x");
	snapshot__exit(&snapshot);
	synthetic__exit(&s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cut_at_any_byte_keeps_all_before_it),
		cmocka_unit_test(a_recording_after_a_cut_one_is_read_whole),
		cmocka_unit_test(a_damaged_byte_costs_its_record_and_no_more),
		cmocka_unit_test(events_survive_packing),
		cmocka_unit_test(unknown_sections_are_skipped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
