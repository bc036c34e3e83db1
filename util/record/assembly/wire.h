/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns what the BPF programs send into the model. Nothing beyond recording sees their structs. */
#ifndef SEGVMON_RECORD_ASSEMBLY_WIRE_H
#define SEGVMON_RECORD_ASSEMBLY_WIRE_H

#include "base/buffer.h"
#include "bpf_skel/samples.h"
#include "source/copies.h"

/* Appends whole sections as BPF wrote them, and pads the last. */
void sections__append(struct buffer *to, const void *sections, size_t size);

/*
 * Adds the thread that @sections are of to @snapshot, which has its host and then points into
 * them. What belongs to the process is taken from its first thread. False if they are malformed.
 */
bool wire__add_thread(struct snapshot *snapshot, struct copies *copies, struct cursor sections);

/* Adds whole SAMPLE_CONTEXT samples to @snapshot, after its threads. It then points into them. */
void wire__add_context(struct snapshot *snapshot, struct copies *copies, struct cursor samples);

/* Without its path. */
struct vma wire__vma(const struct mapping *mapping);
struct page_fault wire__fault(const struct fault *fault, const struct arch *arch);
/* It points into @sample. */
struct event wire__event(const struct sample *sample);

#endif
