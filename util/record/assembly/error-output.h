/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts together the end of a crashed process's standard error, from wherever that led. */
#ifndef SEGVMON_RECORD_ASSEMBLY_ERROR_OUTPUT_H
#define SEGVMON_RECORD_ASSEMBLY_ERROR_OUTPUT_H

#include "bpf_skel/context-samples.h"
#include "model/context.h"
#include "record/assembly/binaries.h"
#include "record/assembly/journal.h"

/* All zeros is empty. */
struct error_output {
	enum stream_kind kind;
	u32 flags; /* enum last_words_flag */
	u64 nr_written; /* by the process, to any file */
	bool is_cut; /* the text may begin in the middle of a line */
	struct buffer text;
	char *path; /* of a file whose tail is to be read; or NULL */
	struct tail_request tail;
	enum { JOURNAL_UNWANTED, JOURNAL_WANTED, JOURNAL_ASKED } journal;
	u64 since; /* monotonic: when it came to be wanted */
};

void error_output__exit(struct error_output *output);
/* Takes a SECTION_ERROR_STREAM, then its SECTION_OUTPUTs. */
void error_output__add(struct error_output *output, const struct section *section);
/* The two ends of the errand for a file's tail. @root may be NULL. */
bool error_output__ask(const struct error_output *output, const struct root *root, int channel);
void error_output__take_tail(struct error_output *output, const struct buffer *tail);
/*
 * Moves a question to the journal along, about a process that started at UTC @start. Returns
 * whether to wait for the answer; with @give_up it takes what there is, and never does.
 */
bool error_output__await(struct error_output *output, struct journal *journal, u32 pid, u64 start,
			 bool give_up);
/* The result points into @output. */
struct last_words error_output__last_words(struct error_output *output);

#endif
