// SPDX-License-Identifier: GPL-2.0-only
/* The walk of glibc's chunks, on heaps that are hard to get from a real program. */
#include "unit.h"

#define BASE  0x555500000000ULL
#define WORDS 512

struct heap_reader {
	u64 words[WORDS];
};

#define HEAP_WALK_FUNCTION static
#include "runtimes/glibc-walk.h"

static int load_heap_word(struct chunk_walk *walk, u64 address)
{
	if (address - BASE >= sizeof(walk->reader.words))
		return false;
	walk->word = walk->reader.words[(address - BASE) / WORD_SIZE];
	return true;
}

#define AT(walk, offset) ((walk).reader.words[(offset) / WORD_SIZE])

/* In use at 0, free at 0x30, in use at 0x90, and the top at 0x1a0. */
static struct chunk_walk sound_heap(void)
{
	struct chunk_walk walk = { BASE, BASE + WORDS * WORD_SIZE, .top = BASE + 0x1a0,
				   .wrong_flags = CHUNK_NON_MAIN };

	AT(walk, 0x8) = 0x31;
	AT(walk, 0x38) = 0x61;
	AT(walk, 0x40) = AT(walk, 0x48) = BASE + 0x800;
	AT(walk, 0x818) = BASE + 0x30;
	AT(walk, 0x90) = 0x60;
	AT(walk, 0x98) = 0x110;
	AT(walk, 0x1a8) = (WORDS * WORD_SIZE - 0x1a0) | CHUNK_PREV_INUSE;
	return walk;
}

static enum chunk_step walk_to_the_end(struct chunk_walk *walk)
{
	enum chunk_step step;

	chunk_walk__begin(walk, walk->start);
	while ((step = chunk_walk__step(walk)) == CHUNK_SOUND)
		continue;
	return step;
}

TEST(a_sound_heap_is_walked_to_its_top)
{
	struct chunk_walk walk = sound_heap();

	assert_int_equal(walk_to_the_end(&walk), CHUNK_LAST);
	assert_int_equal(walk.at, walk.top);
}

TEST(each_changed_word_is_found)
{
	static const struct {
		u64 offset, value, chunk;
	} changes[] = {
		{ 0x38, 0, 0 },		{ 0x38, 0x65, 0 }, { 0x38, 0x1001, 0 },
		{ 0x40, 0x41, 0x30 },	{ 0x48, 0, 0x30 }, { 0x90, 0x23, 0x30 },
		{ 0x1a8, 0xe01, 0x90 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		struct chunk_walk walk = sound_heap();

		AT(walk, changes[i].offset) = changes[i].value;
		assert_int_equal(walk_to_the_end(&walk), CHUNK_DAMAGED);
		assert_int_equal(walk.damaged, BASE + changes[i].offset);
		assert_int_equal(walk.before, BASE + changes[i].chunk);
	}
}

TEST(a_free_that_stopped_half_way_can_be_passed)
{
	struct chunk_walk walk = sound_heap();

	AT(walk, 0x38) = 0x60;
	assert_int_equal(walk_to_the_end(&walk), CHUNK_HALF_FREED);
}

TEST(what_the_program_took_with_sbrk_is_no_damage)
{
	struct chunk_walk walk = sound_heap();

	walk.end += WORDS * WORD_SIZE;
	walk.top = walk.end - CHUNK_MIN - CHUNK_ALIGN;
	AT(walk, 0x1a8) -= CHUNK_MIN;
	AT(walk, 0xfe8) = AT(walk, 0xff8) = CHUNK_HEADER | CHUNK_PREV_INUSE;
	assert_int_equal(walk_to_the_end(&walk), CHUNK_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sound_heap_is_walked_to_its_top),
		cmocka_unit_test(each_changed_word_is_found),
		cmocka_unit_test(a_free_that_stopped_half_way_can_be_passed),
		cmocka_unit_test(what_the_program_took_with_sbrk_is_no_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
