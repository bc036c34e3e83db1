// SPDX-License-Identifier: GPL-2.0-only
/* Bad indexes, lengths and numbers, as compilers and libc really present them. */
#include "scenario.h"

#define RW (PROT_READ | PROT_WRITE)

struct record {
	long id;
	char name[32];
	int age;
};

static long number(long value)
{
	return (long)hide(value);
}

static KEEP int age_of(const struct record *records, int index)
{
	return records[index].age;
}

SCENARIO(negative_index, "bad_index", "-")
{
	hide(age_of(hide(map_alone(1, RW)), (int)number(-5000000)));
}

SCENARIO(index_into_a_hole, "bad_index", "-")
{
	char *p = map_alone(64, RW);

	munmap(memset(p + 32 * PAGE, 1, number(16 * PAGE)), 16 * PAGE);
	hide(age_of(hide(p + 48 * PAGE), (int)number(-1000)));
}

SCENARIO(element_of_null, "null_deref", "-")
{
	hide(age_of(hide(NULL), (int)number(50000)));
}

SCENARIO(negative_fill, "bad_length", "-")
{
	hide(memset(map_alone(4, RW), 1, (unsigned int)number(-4)));
}

SCENARIO(copy_to_map_failed, "error_pointer", "-")
{
	hide(memcpy(hide(MAP_FAILED), map_alone(2, RW), number(5000)));
}

SCENARIO(copy_to_readonly_neighbour, "write_readonly", "-")
{
	char *p = map_alone(8, PROT_READ);

	mprotect(p, 4 * PAGE, RW);
	hide(memcpy(hide(p + 4 * PAGE), memset(p, 1, number(4 * PAGE)), number(4 * PAGE)));
}

SCENARIO(copy_from_cut_block, "use_after_unmap", "munmap")
{
	char *p = memset(map_alone(4, RW), 1, number(4 * PAGE));

	munmap(p + 2 * PAGE, 2 * PAGE);
	hide(memcpy(map_alone(4, RW), p, number(4 * PAGE)));
}

SCENARIO(long_stride_into_a_hole, "mapping_overrun", "-")
{
	char *p = map_alone(200, RW);

	poke(p + 103 * PAGE);
	munmap(p + 100 * PAGE, 100 * PAGE);
	for (;; p += 30000)
		poke(p);
}

SCENARIO(number_for_a_string, "integer_as_pointer", "-")
{
	char text[16];

	hide(snprintf(text, sizeof(text), hide("<%s>"), 1500));
}

struct entry {
	struct entry *next;
	char length;
};

static KEEP struct entry *find_entry(struct entry *volatile *bucket, char length)
{
	struct entry *entry = *bucket;

	while (entry && entry->length != length)
		entry = entry->next;
	return entry;
}

SCENARIO(number_in_a_list, "integer_as_pointer", "-")
{
	struct entry first = { (void *)number(69) }, *bucket = &first;

	hide(find_entry(hide(&bucket), (char)number(3)));
}

SCENARIO(number_called, "integer_as_pointer", "-")
{
	((void (*)(void))hide(1500))();
	hide(NULL);
}
