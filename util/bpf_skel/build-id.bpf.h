/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a file's build id in its first page: the file may be gone before the recorder wakes. */
#ifndef SEGVMON_BUILD_ID_BPF_H
#define SEGVMON_BUILD_ID_BPF_H

#include "vma.bpf.h"

#define ELF64_MAGIC    0x02464c457fULL
#define ELF_MAGIC_MASK 0xffffffffffULL
#define PT_NOTE	       4
#define GNU_BUILD_ID   0x00554e4700000003ULL /* a note's type, and its owner's name */
#define MAX_NOTE_STEPS 32 /* segments and notes */
#define E_PHOFF	       32
#define E_PHNUM	       56
#define PHDR_SIZE      56
#define P_OFFSET       8
#define P_FILESZ       32
#define P_ALIGN	       48
#define NOTE_TYPE      8
#define NOTE_NAME      12

struct note_search {
	struct seen_build_id found;
	u64 page, segment, segments_end, note, notes_end, align;
};

/* Takes one segment or note. Returns whether the search is over. */
__noinline int search_notes(struct outbox *out)
{
	struct note_search *s;
	u64 sizes, value;

	if (!out)
		return true;
	s = (void *)out->payload;
	if (s->note >= s->notes_end) {
		if (s->segment >= s->segments_end)
			return true;
		if ((u32)user_word(s->segment) == PT_NOTE) {
			s->note = s->page + user_word(s->segment + P_OFFSET);
			s->notes_end = s->note + user_word(s->segment + P_FILESZ);
			s->align = user_word(s->segment + P_ALIGN) == 8 ? 8 : 4;
		}
		s->segment += PHDR_SIZE;
		return false;
	}
	if (s->note - s->page > PAGE_BYTES - sizeof(s->found) - 2 * NOTE_NAME) {
		s->note = s->notes_end;
		return false;
	}
	sizes = user_word(s->note);
	value = (s->note + NOTE_NAME + (u32)sizes + s->align - 1) & -s->align;
	if (user_word(s->note + NOTE_TYPE) != GNU_BUILD_ID) {
		s->note = (value + (sizes >> 32) + s->align - 1) & -s->align;
		return false;
	}
	if ((u32)sizes == sizeof("GNU") &&
	    !bpf_probe_read_user(s->found.bytes, sizeof(s->found.bytes), (void *)value))
		s->found.size = sizes >> 32;
	return true;
}

/* Writes as out->payload the build id of the mapping that @walk has found. False if none. */
__noinline int write_build_id(struct outbox *out, struct walk *walk)
{
	const u32 kind = MAPPING_FILE | MAPPING_READ | MAPPING_SHARED | MAPPING_SPECIAL;
	struct note_search *s;
	u64 page;

	if (!out || !walk || walk->found.mapping.offset ||
	    (walk->found.mapping.flags & kind) != (MAPPING_FILE | MAPPING_READ))
		return false;
	page = walk->found.mapping.start;
	if ((user_word(page) & ELF_MAGIC_MASK) != ELF64_MAGIC)
		return false;
	s = (void *)out->payload;
	s->found.size = s->note = s->notes_end = 0;
	s->page = page;
	s->segment = page + user_word(page + E_PHOFF) % PIECE_BYTES;
	s->segments_end = s->segment + PHDR_SIZE * (user_word(page + E_PHNUM) & 0xffff);
	for (int i = 0; i < MAX_NOTE_STEPS && !search_notes(out); i++)
		;
	return s->found.size != 0;
}

#endif
