// SPDX-License-Identifier: GPL-2.0-only
/* Words for why libc gave up: a damaged heap, a pointer that is no block, or a small buffer. */
#include <ctype.h>

#include "analysis/causes/heap.h"
#include "runtimes/glibc-abi.h"

#define FAR_PAST 256

static void put_text(struct buffer *out, const void *text, size_t length, bool goes_on)
{
	buffer__puts(out, "the text \"");
	for (const u8 *at = text; length--; at++) {
		if (isprint(*at))
			buffer__putc(out, (char)*at);
		else
			buffer__puts(out, *at == '\n' ? "\\n" : *at == '\r' ? "\\r" : "\\t");
	}
	buffer__puts(out, goes_on ? "...\"" : "\"");
}

void damage__put_bytes(struct buffer *out, const struct damage *damage)
{
	u64 word = 0;

	if (damage->is_text) {
		put_text(out, damage->bytes, damage->size, damage->goes_on);
		return;
	}
	memcpy(&word, damage->bytes, min(damage->size, sizeof(word)));
	buffer__printf(out, "0x%llx", word);
	if (*pattern_text(word).s)
		buffer__printf(out, " (%s)", pattern_text(word).s);
}

/* "the block of 24 bytes that req->path (in serve) points to". For the caller to free. */
static char *describe_block(u64 size, const char *owner)
{
	return *owner ? xasprintf("the block of %llu bytes that %s points to", size, owner) :
			xasprintf("a block of %llu bytes", size);
}

static void put_overflow(struct buffer *out, const struct damage *damage, const char *block,
			 const char *bytes)
{
	if (!damage->is_sure)
		buffer__printf(
			out,
			"The header after %s was overwritten with %s: by a write past its end, "
			"or through a stale or stray pointer.",
			block, bytes);
	else if (damage->block.state)
		buffer__printf(
			out,
			"A write of %s went past the end of %s. That block is free, so it was "
			"either too small, or written through a stale pointer.",
			bytes, block);
	else if (damage->excess > FAR_PAST + 2 * damage->block.size)
		buffer__printf(out,
			       "A write of %s went at least %llu bytes past the end of %s. Either "
			       "that block is far too small, or the pointer is left from a larger "
			       "one that was freed there.",
			       bytes, damage->excess, block);
	else
		buffer__printf(out, "Heap overflow: %s was written past its end, with %s.", block,
			       bytes);
}

static void put_after_free(struct buffer *out, const struct damage *damage, const char *block,
			   const char *bytes)
{
	u64 offset = damage->word - damage->block.address;

	if (damage->size_before) {
		buffer__printf(
			out,
			"Free memory was overwritten: %s has %s at offset %llu. That was a write "
			"after its free, or one past the end of the %llu bytes before it.",
			block, bytes, offset, damage->size_before);
		return;
	}
	buffer__printf(out, "%s after free: %s was written after it had been freed%s",
		       damage->is_sure ? "Write" : "Likely a write", block,
		       damage->free && (damage->free->flags & FREE_BY_REALLOC) ? " by realloc" :
										 "");
	if (damage->size)
		buffer__printf(out, ", and has %s at offset %llu.", bytes, offset);
	else
		buffer__puts(out, ", in its first 8 bytes.");
}

/* The headers around it have not all been seen, so an overflow is as likely. */
static bool may_be_overflow(const struct facts *f)
{
	const struct damage *damage = &f->heap.damage;

	return !damage->is_sure && !damage->size_before &&
	       !(f->snapshot->heap.roots.walk_flags & HEAP_WALK_WHOLE);
}

static void add_place(struct wording *w, const struct damage *damage)
{
	const struct heap_block *block = &damage->block;

	if (block->address)
		add_evidence(w, "The block is at 0x%llx, and the damaged word at 0x%llx.",
			     block->address, damage->word);
	else
		add_evidence(w, "One of glibc's lists of free blocks begins with a bad link. The "
				"block that had it has been handed out again.");
	if (damage->excess)
		add_evidence(w, "The text reaches at least %s past its end.",
			     count_text(damage->excess, "byte", "bytes").s);
	if (block->state == BLOCK_IN_BIN)
		add_evidence(w,
			     "Its size may include free neighbours that it has been merged with.");
	else if (block->size < CHUNK_MIN)
		add_evidence(w,
			     "malloc rounds sizes up: it gives such a block for 0 to %llu bytes.",
			     block->size);
	else /* It does not split a chunk if the rest would be too small for one. */
		add_evidence(w,
			     "malloc rounds sizes up: it gives such a block for %llu to %llu "
			     "bytes, and at times for up to 16 fewer.",
			     block->size - CHUNK_ALIGN + 1, block->size);
	if (damage->kind == DAMAGE_AFTER_FREE && !damage->is_sure && !damage->size_before &&
	    !may_be_overflow(w->f))
		add_evidence(w, "A write past the end of the block before it, that missed the "
				"header between them, would look the same.");
	if (damage->kind == DAMAGE_AFTER_FREE && !damage->free)
		add_why_no_freer(w);
}

bool explain_damage(struct wording *w, struct buffer *out)
{
	const struct damage *damage = &w->f->heap.damage;
	char *block __free = describe_block(damage->block.size, damage->owner);
	struct buffer bytes __buffer = {};

	damage__put_bytes(&bytes, damage);
	switch (damage->kind) {
	case DAMAGE_OVERFLOW:
		put_overflow(out, damage, block, buffer__string(&bytes));
		break;
	case DAMAGE_UNDERFLOW:
		buffer__printf(out,
			       "Likely a write before the start of %s: only the upper half of its "
			       "header was overwritten, which now has %s.",
			       block, buffer__string(&bytes));
		break;
	case DAMAGE_AFTER_FREE:
		if (may_be_overflow(w->f))
			buffer__printf(out,
				       "Free memory was overwritten: a link in %s. That was a "
				       "write after its free, or an overflow of a block before it.",
				       block);
		else
			put_after_free(out, damage, block, buffer__string(&bytes));
		break;
	case DAMAGE_TOP:
		buffer__puts(out, "The size of the heap's unused top is wrong, as after a write of "
				  "a byte or two past what was then the last block. "
				  "malloc may have gone on with it for long, so which block that "
				  "was is not known.");
		add_evidence(w, "That size is at 0x%llx, and is %s.", damage->word,
			     buffer__string(&bytes));
		return true;
	default:
		return false;
	}
	add_place(w, damage);
	return true;
}

static void put_constant(struct buffer *out, const struct given_pointer *given)
{
	size_t length = 0;

	while (isprint((u8)given->text[length]))
		length++;
	buffer__printf(out, "points to a constant%s%s", *given->object ? " in " : "",
		       given->object);
	if (length && !given->text[length])
		buffer__printf(out, ", \"%s%s\"", given->text,
			       length + 1 == sizeof(given->text) ? "..." : "");
}

bool explain_given_pointer(struct wording *w, struct buffer *out)
{
	const struct given_pointer *given = &w->f->heap.given;
	char *block __free = describe_block(given->block.size, given->object);
	const char *space = *given->object ? " " : "";

	if (!given->kind)
		return false;
	buffer__printf(out, "%s: the pointer given to %s, %s, ",
		       given->kind == GIVEN_FREED ? "Double free" : "Invalid free",
		       w->f->heap.call.function->name,
		       *given->expression ? given->expression : textf("0x%llx", given->address).s);
	if (given->kind == GIVEN_CONSTANT)
		put_constant(out, given);
	else if (given->kind == GIVEN_GLOBAL)
		buffer__printf(out, "points to %s global variable%s%s", *space ? "the" : "a", space,
			       given->object);
	else if (given->kind == GIVEN_LOCAL)
		buffer__printf(out, "points to the stack%s%s",
			       *space ? ", at the local variable " : "", given->object);
	else if (given->kind == GIVEN_INSIDE)
		buffer__printf(out, "points %s into %s",
			       count_text(given->address - given->block.address, "byte", "bytes").s,
			       block);
	else if (given->kind == GIVEN_FREED)
		buffer__printf(out, "points to %s that is free already", block);
	else
		buffer__puts(out, "points into memory that is free, as it would if its block had "
				  "been freed before");
	buffer__puts(out, given->kind < GIVEN_INSIDE ? ", and did not come from malloc." : ".");
	if (given->kind == GIVEN_FREED || given->kind == GIVEN_IN_FREE_MEMORY)
		add_why_no_freer(w);
	return true;
}

bool explain_refused_write(struct wording *w, struct buffer *out)
{
	const struct refused_write *refused = &w->f->heap.refused;

	if (!refused->function)
		return false;
	if (refused->function->need == NEED_DESCRIPTOR) {
		buffer__puts(out, "FD_SET, FD_CLR or FD_ISSET was given a descriptor outside the 0 "
				  "to 1023 that an fd_set holds.");
		return true;
	}
	buffer__printf(out, "%s was stopped from writing past the end of %s",
		       refused->function->name, *refused->buffer ? refused->buffer : "its buffer");
	if (refused->size.known)
		buffer__printf(out, ", which has room for %s",
			       count_text(refused->size.value, "byte", "bytes").s);
	if (refused->needed.known)
		buffer__printf(out, "; it %s %llu",
			       refused->function->need == NEED_LIMIT ?
				       "was told that it may write" :
				       "needed",
			       refused->needed.value);
	buffer__putc(out, '.');
	return true;
}

bool explain_overrun_array(struct wording *w, struct buffer *out)
{
	const struct overrun_array *array = &w->f->heap.overrun;
	size_t shown = strlen(array->text);

	if (!array->size)
		return false;
	buffer__printf(
		out,
		"The local variable %s, of %s, was written past its end, with %llu characters of ",
		array->name, count_text(array->size, "byte", "bytes").s, array->length);
	put_text(out, array->text, shown, shown < array->length);
	buffer__putc(out, '.');
	return true;
}
