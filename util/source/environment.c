// SPDX-License-Identifier: GPL-2.0-only
#include "source/environment.h"

#include <ctype.h>

#include "base/text.h"

/* Text counts as a copy if this many bytes in a row are. */
#define GRAM sizeof(u64)
/* A shorter value looks like a number, unless it is a string at the start of a block. */
#define MIN_ANYWHERE 4
#define MIN_VALUE    2
#define BLOCK_ALIGN  16
#define MIN_NAME     3
/* A pointer has no more bytes than this before a NUL. */
#define POINTER_BYTES 6

enum mark { KEPT, PART_OF_SHORT, PART_OF_LONG };

/* Memory with no hole in it, and a NUL after. */
struct stretch {
	u64 address;
	const char *bytes;
	u8 *marks;
	size_t size;
};

static u64 key_of(const char *text, size_t length)
{
	u64 key = 0;

	memcpy(&key, text, length);
	return key;
}

/* The system's own paths are no secret, and turn up all over a program. */
static bool is_public(const char *variable)
{
	return starts_with_any(variable, LIST("HOME=", "PWD=", "OLDPWD=", "PATH=", "SHELL=",
					      "TMPDIR=", "_=", "LD_LIBRARY_PATH=", "LD_PRELOAD="));
}

static void add_secret(struct environment *environment, const char *value,
		       const struct buffer *public)
{
	size_t length = strlen(value), size = min(length, GRAM);

	if (length < MIN_VALUE ||
	    (length < GRAM && memmem(public->data, public->size, value, length)))
		return;
	for (size_t at = 0; at + size <= length; at++) {
		u64 key = key_of(value + at, size);

		/* One byte over and over is what overflows write. */
		if (memcmp(value + at, value + at + 1, size - 1) != 0 &&
		    !hashmap__get(&environment->secrets, key))
			hashmap__put(&environment->secrets, key, environment);
	}
}

void environment__index(struct environment *environment, struct cursor arguments)
{
	const char *text = buffer__string(&environment->text), *end = text + environment->text.size;
	struct buffer public __buffer = {};

	buffer__add(&public, arguments.at, arguments.left);
	buffer__putc(&public, '\0');
	for (const char *at = text; at < end; at += strlen(at) + 1) {
		if (is_public(at))
			buffer__add(&public, at, strlen(at) + 1);
	}
	for (const char *at = text; at < end; at += strlen(at) + 1) {
		if (!is_public(at) && strchr(at, '='))
			add_secret(environment, strchr(at, '=') + 1, &public);
	}
	for (const char *at = buffer__string(&public); at < (char *)public.data + public.size;
	     at++) {
		if (strnlen(at, GRAM) == GRAM)
			hashmap__remove(&environment->secrets, key_of(at, GRAM));
	}
}

static void mark_copies(const struct environment *environment, struct stretch *s)
{
	for (size_t at = 0; at < s->size; at++) {
		size_t length = s->bytes[at] ? strnlen(s->bytes + at, GRAM) : 0;
		size_t least = (s->address + at) % BLOCK_ALIGN ?
				       MIN_ANYWHERE :
				       clamp(length, (size_t)MIN_VALUE, (size_t)MIN_ANYWHERE);

		while (length >= least &&
		       !hashmap__get(&environment->secrets, key_of(s->bytes + at, length)))
			length--;
		if (length >= least)
			memset(s->marks + at, length == GRAM ? PART_OF_LONG : PART_OF_SHORT,
			       length);
	}
}

bool environment__is_in(const struct environment *environment, u64 word)
{
	const u64 text[] = { word, 0 };
	u8 marks[sizeof(word)] = {};

	mark_copies(environment, &(struct stretch){ 0, (const char *)text, marks, sizeof(word) });
	return memchr(marks, PART_OF_SHORT, sizeof(marks)) || *marks;
}

/* A program that changes its title or calls setenv() has variables that the kernel knows not of. */
static bool looks_like_variable(const char *text)
{
	size_t name = 0;

	while (isupper((u8)text[name]) || isdigit((u8)text[name]) || text[name] == '_')
		name++;
	return name >= MIN_NAME && text[name] == '=';
}

static size_t length_of_text(const char *text)
{
	size_t length = 0;
	u32 code;
	int size;

	while ((size = utf8__decode(text + length, &code)) && code && !is_control(code))
		length += size;
	return length;
}

static void mark_suspect_text(const struct environment *environment, struct stretch *s)
{
	bool is_whole = environment->has_size && environment->text.size == environment->size;

	for (size_t at = 0, length; at < s->size; at += length + 1) {
		length = length_of_text(s->bytes + at);
		if (memchr(s->marks + at, PART_OF_LONG, length) ||
		    looks_like_variable(s->bytes + at) || (!is_whole && length > POINTER_BYTES))
			memset(s->marks + at, PART_OF_LONG, length);
	}
}

static void keep_unmarked(const struct region *region, const u8 *marks, struct memory *to,
			  size_t max_pieces)
{
	for (size_t start = 0, end; start < region->size; start = end + 1) {
		for (end = start; end < region->size && marks[end] == KEPT;)
			end++;
		if (to->regions.nr < max_pieces)
			memory__add(to, region->address + start,
				    cursor__of(region->bytes + start, end - start));
	}
}

void environment__cut(const struct environment *environment, const struct memory *from,
		      enum cut_mode mode, struct memory *to, size_t max_pieces)
{
	const struct region *regions = from->regions.at;
	struct buffer bytes __buffer = {};

	/* A copy may lie across two pieces. */
	for (size_t first = 0, next = 0; first < from->regions.nr; first = next) {
		u64 address = regions[first].address;
		u8 *marks __free = NULL;
		struct stretch s;

		bytes.size = 0;
		for (; next < from->regions.nr && regions[next].address == address + bytes.size;
		     next++)
			buffer__add(&bytes, regions[next].bytes, regions[next].size);
		marks = xzalloc(bytes.size + 1);
		s = (struct stretch){ address, buffer__string(&bytes), marks, bytes.size };
		mark_copies(environment, &s);
		if (mode == CUT_SUSPECT_TEXT)
			mark_suspect_text(environment, &s);
		for (size_t i = first; i < next; i++)
			keep_unmarked(&regions[i], marks + (regions[i].address - address), to,
				      max_pieces);
	}
}

void environment__exit(struct environment *environment)
{
	buffer__exit(&environment->text);
	hashmap__exit(&environment->secrets, NULL);
}
