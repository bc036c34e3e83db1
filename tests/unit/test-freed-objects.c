// SPDX-License-Identifier: GPL-2.0-only
/* The free lists of Python's and Ruby's allocators, in made-up memory. */
#include "runtimes/freed-object.h"
#include "unit.h"

#define BASE 0x7f0000028000ULL /* aligned for a pool, and for a slot */

struct made_up {
	struct space space;
	u64 words[256];
};

static void start(struct made_up *m, const char *module, size_t first_word)
{
	*m = (struct made_up){};
	vec__push(&m->space.modules.list, (struct module){ .path = module });
	memory__add(&m->space.memory, BASE + first_word * WORD_SIZE,
		    cursor__of(m->words + first_word, sizeof(m->words) - first_word * WORD_SIZE));
	memory__sort(&m->space.memory);
}

static void finish(struct made_up *m)
{
	vec__exit(&m->space.modules.list);
	memory__exit(&m->space.memory);
}

static u64 at(size_t word)
{
	return BASE + word * WORD_SIZE;
}

static size_t first_slot(void)
{
	size_t word = 0;

	while (at(word) % 40)
		word++;
	return word;
}

TEST(a_swept_slot_of_ruby_links_to_another)
{
	size_t slot = first_slot();
	struct made_up m;

	start(&m, "/usr/lib/libruby-3.1.so.3.1", 0);
	assert_int_equal(ruby__freed_object(&m.space, at(slot)).by, NOT_FREED);
	m.words[slot + 1] = at(slot + 10);
	assert_int_equal(ruby__freed_object(&m.space, at(slot)).by, FREED_BY_RUBY);
	m.words[slot + 10] = 1;
	assert_int_equal(ruby__freed_object(&m.space, at(slot)).by, NOT_FREED);
	m.words[slot + 10] = 0;
	m.space.modules.list.at->path = "/usr/bin/rubyfmt";
	assert_int_equal(ruby__freed_object(&m.space, at(slot)).by, NOT_FREED);
	finish(&m);
}

/* Blocks of 64 bytes, the second of which has the collector's words and then an object. */
enum { BLOCK = 14, OBJECT = 16, NEXT_BLOCK = 22, TYPE = 200 };

static void start_pool(struct made_up *m, size_t first_word)
{
	start(m, "/usr/bin/python3.11", first_word);
	m->words[4] = 3ULL << 32;
	m->words[5] = (16 * KiB - 64) << 32;
	m->words[OBJECT + 1] = m->words[TYPE + 1] = at(TYPE);
}

static const char *name_type(const void *name, u64 address)
{
	return address == at(TYPE) ? name : NULL;
}

/* -1 if the object, whose type has that symbol, is not found to be freed. */
static int sign_of(const struct made_up *m, const char *type)
{
	struct freed_object object = python__freed_object(
		&m->space, at(OBJECT), &(struct global_namer){ name_type, type });

	return object.by == FREED_BY_PYTHON ? (int)object.sign : -1;
}

TEST(a_pool_of_python_says_which_blocks_are_free)
{
	struct made_up m;

	start_pool(&m, 0);
	m.words[1] = at(NEXT_BLOCK);
	assert_int_equal(sign_of(&m, NULL), -1);
	m.words[NEXT_BLOCK] = at(BLOCK);
	assert_int_equal(sign_of(&m, NULL), FREED_IS_LISTED);
	m.words[TYPE + 1] = 0;
	assert_int_equal(sign_of(&m, NULL), -1);
	assert_int_equal(sign_of(&m, "PyTuple_Type"), FREED_IS_LISTED);
	finish(&m);
}

TEST(without_its_pool_an_object_needs_another_sign)
{
	struct made_up m;

	start_pool(&m, 8);
	/* It has no references, as while it is being destroyed. */
	assert_int_equal(sign_of(&m, "PyFunction_Type"), -1);
	m.words[OBJECT] = 1;
	assert_int_equal(sign_of(&m, "PyFunction_Type"), FREED_IS_UNTRACKED);
	assert_int_equal(sign_of(&m, "PyTuple_Type"), -1);
	m.words[BLOCK] = at(NEXT_BLOCK);
	assert_int_equal(sign_of(&m, NULL), FREED_HAS_LINK);
	/* The collector tracks it, between two neighbours. */
	m.words[BLOCK + 1] = at(NEXT_BLOCK + 8);
	assert_int_equal(sign_of(&m, "PyFunction_Type"), -1);
	finish(&m);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_swept_slot_of_ruby_links_to_another),
		cmocka_unit_test(a_pool_of_python_says_which_blocks_are_free),
		cmocka_unit_test(without_its_pool_an_object_needs_another_sign),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
