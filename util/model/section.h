/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes and walks the sections of which most records are made. */
#ifndef SEGVMON_MODEL_SECTION_H
#define SEGVMON_MODEL_SECTION_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "bpf_skel/samples.h"

/* Appends a section whose payload is @head followed by @tail. */
void section__add(struct buffer *to, enum section_type type, enum scope scope, const void *head,
		  size_t head_size, const void *tail, size_t tail_size);
/* Appends whole sections as BPF wrote them, and pads the last. */
void sections__append(struct buffer *to, const void *sections, size_t size);
/* Takes the next section. False at the end, or with from->overrun set if it is cut short. */
bool section__next(struct cursor *from, struct section *section, struct cursor *payload);

/* Turns BPF's reversed list of names into a path, for the caller to free. */
char *path__decode(struct cursor *names, bool cut);

#endif
