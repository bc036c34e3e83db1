// SPDX-License-Identifier: GPL-2.0-only
#include "session/pointees.h"

#include <ctype.h>

#include "arch/arch.h"
#include "base/hashmap.h"
#include "bpf_skel/context-samples.h"
#include "heap_shim/log.h"
#include "model/limits.h"

/* Text counts as a copy if this many bytes in a row are. */
#define GRAM	     sizeof(u64)
#define FILTER_BITS  (1U << 16)
#define MAX_POINTEES (MAX_CRASH_REGIONS / 2)
#define MIN_NAME     3

static void read_pieces(struct pointees *pointees, struct cursor *from)
{
	struct piece piece;

	while (from->left && cursor__read(from, &piece)) {
		space__add_memory(&pointees->memory, piece.address,
				  cursor__slice(from, piece.size));
		cursor__take(from, min(from->left, -piece.size % WORD_SIZE));
	}
}

static void read_free(struct crash *crash, struct cursor *from)
{
	const struct arch *arch = crash->host.arch;
	struct logged_free *added;
	struct free_entry entry;

	if (crash->heap.frees.nr == MAX_CRASH_FREES ||
	    !cursor__copy(from, &entry, offsetof(struct free_entry, stack)))
		return;
	added = vec__push(&crash->heap.frees,
			  (struct logged_free){ entry.address, entry.tai, entry.witness, entry.tid,
						entry.flags });
	registers__set(&added->regs, arch->ip, entry.ip);
	registers__set(&added->regs, arch->sp, entry.sp);
	registers__set(&added->regs, arch->fp, entry.fp);
	added->stack = (struct region){ entry.sp, from->at, min(from->left, entry.stack_size) };
}

bool pointees__read(struct pointees *pointees, struct crash *crash, u16 type, struct cursor *from)
{
	struct memory memory;

	switch (type) {
	case SECTION_OPERAND:
		if (cursor__read(from, &memory))
			space__add_memory(&pointees->memory, memory.address, *from);
		return true;
	case SECTION_POINTEES:
		read_pieces(pointees, from);
		return true;
	case SECTION_ENVIRONMENT:
		pointees->has_environment = cursor__read(from, &pointees->environment_size);
		buffer__add(&pointees->environment, from->at, from->left);
		return true;
	case SECTION_HEAP:
		cursor__read(from, &crash->heap.roots);
		return true;
	case SECTION_FREE:
		read_free(crash, from);
		return true;
	default:
		return false;
	}
}

struct censor {
	bool trusts_no_text; /* the environment did not arrive whole */
	const struct buffer *environment;
	u8 filter[FILTER_BITS / 8]; /* has the bit of each of its grams */
};

static u32 bit_of(const u8 *gram)
{
	u64 word;

	memcpy(&word, gram, GRAM);
	return (word * 0x9e3779b97f4a7c15ULL >> 40) % FILTER_BITS;
}

/* Paths are no secret, and the same ones turn up all over a program. */
static void censor__init(struct censor *censor, struct pointees *pointees)
{
	struct buffer *environment = &pointees->environment;
	char *text = (char *)buffer__string(environment);

	censor->environment = environment;
	censor->trusts_no_text = !pointees->has_environment ||
				 environment->size != pointees->environment_size;
	for (size_t at = 0, length; at < environment->size; at += length + 1) {
		const char *value = strchr(text + at, '=');

		length = strlen(text + at);
		if (!value || value[1] == '/') {
			memset(text + at, 0, length);
			continue;
		}
		for (size_t i = 0; i + GRAM <= length; i++) {
			u32 bit = bit_of((u8 *)text + at + i);

			/* Nor is one byte over and over, which is what overflows write. */
			if (memcmp(text + at + i, text + at + i + 1, GRAM - 1) != 0)
				censor->filter[bit / 8] |= 1 << bit % 8;
		}
	}
}

static bool is_from_environment(const struct censor *censor, const u8 *gram)
{
	u32 bit = bit_of(gram);

	return censor->trusts_no_text ||
	       ((censor->filter[bit / 8] >> bit % 8 & 1) &&
		memmem(censor->environment->data, censor->environment->size, gram, GRAM));
}

/* A program that changes its title or calls setenv() has variables that the kernel knows not of. */
static bool looks_like_variable(const u8 *text, size_t length)
{
	size_t name = 0;

	while (name < length && (isupper(text[name]) || isdigit(text[name]) || text[name] == '_'))
		name++;
	return name >= MIN_NAME && name < length && text[name] == '=';
}

static bool is_private(const struct censor *censor, const u8 *text, size_t length)
{
	for (size_t i = 0; i + GRAM <= length; i++) {
		if (is_from_environment(censor, text + i))
			return true;
	}
	return looks_like_variable(text, length);
}

static void keep(struct space *to, const struct region *region, size_t start, size_t end)
{
	if (to->regions.nr < MAX_POINTEES)
		space__add_memory(to, region->address + start,
				  cursor__of(region->bytes + start, end - start));
}

static bool is_text(u8 byte)
{
	return byte >= ' ' && byte <= '~';
}

/* Adds @region to @to, less each run of text that is private. */
static void add_censored(struct space *to, const struct region *region, const struct censor *censor)
{
	size_t kept = 0;

	for (size_t start = 0, end; start < region->size; start = end + 1) {
		for (end = start; end < region->size && is_text(region->bytes[end]);)
			end++;
		if (end - start > MIN_NAME &&
		    is_private(censor, region->bytes + start, end - start)) {
			keep(to, region, kept, start);
			kept = end;
		}
	}
	keep(to, region, kept, region->size);
}

void pointees__add_to(struct pointees *pointees, struct crash *crash)
{
	struct censor censor = {};

	censor__init(&censor, pointees);
	vec__for_each(region, &pointees->memory.regions)
		add_censored(&crash->space, region, &censor);
}

void pointees__exit(struct pointees *pointees)
{
	space__exit(&pointees->memory);
	buffer__exit(&pointees->environment);
}
