/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds in a process's whole memory what BPF notes for a recording: what each thread waits for,
 * the signals before the last, and the roots of its runtimes.
 */
#ifndef SEGVMON_SOURCE_SURVEY_H
#define SEGVMON_SOURCE_SURVEY_H

#include "source/copies.h"
#include "source/dump.h"

/* The caller sets the first two: a snapshot with threads and mappings, and all its memory. */
struct survey {
	struct snapshot *snapshot;
	struct dump *dump;
	struct buffer arguments;
	struct copies copies;
	struct memory messages; /* where libc may have left one */
};

/* Afterwards the snapshot's memory is the dump, and it is ready to be analysed. */
void survey__begin(struct survey *survey, struct symbols *symbols);
/* Appends it as a record's data, with all that has been read of it since, less the secrets. */
void survey__encode(struct survey *survey, struct buffer *to);
void survey__exit(struct survey *survey);

/* For the files that share that work. */
void survey__find_signals(struct survey *survey);
/* Puts @signal, which went to a handler, before those of the crashed thread. */
void survey__add_first_signal(struct survey *survey, struct delivery signal);
void survey__find_runtimes(struct survey *survey);
/* After that. Returns whether it has added the fault whose panic a Go program died of. */
bool survey__find_go_fault(struct survey *survey);
void survey__find_goroutines(struct survey *survey); /* likewise after it */

#endif
