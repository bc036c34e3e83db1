/* SPDX-License-Identifier: GPL-2.0-only */
/* What filtering, counting and grouping need of a bundle, as plain data to leave the sandbox. */
#ifndef SEGVMON_ANALYSIS_DIGEST_H
#define SEGVMON_ANALYSIS_DIGEST_H

#include "analysis/incident.h"

struct digest {
	char problem[96]; /* what is wrong with the bundle; if it is empty, the rest holds */
	enum outcome outcome;
	struct signal_site unhandled[MAX_UNHANDLED];
	u32 nr_unhandled;

	/* Unless it was handled. */
	u32 recording, pid, local_pid, tid, cpu;
	int signo, code;
	u64 start_time, tai, ip;
	s32 tai_offset;
	char comm[COMM_LEN], process_comm[COMM_LEN], host[72];
	u64 location;
	u32 process_flags;
	u32 has_memory;
	u32 has_lost_evidence; /* or context */
	struct stream_query stream;

	/* Once a crash has been explained. */
	enum cause_id cause;
	struct signature signature;
	char place[256], summary[1280];
};

/* The verdict on a whole record from the same place, for a record that has lost evidence. */
struct precedent {
	u64 signature; /* to use in place of the record's own; 0 if there is no precedent */
	u64 fingerprint; /* likewise; or 0 */
	enum cause_id cause;
};

/* Fills in all but the explanation. */
void digest__init(struct digest *digest, const struct incident *incident);
/* Adds the explanation, with the @summary that ui/ has worded. */
void digest__explain(struct digest *digest, const struct incident *incident, const char *summary);
/* Makes a digest of unknown origin safe to use. */
void digest__sanitize(struct digest *digest);

/* 0 if it is not known. */
static inline u64 digest__signature(const struct digest *digest)
{
	return digest->signature.is_unsure ? 0 : digest->signature.value;
}

static inline bool digest__is_abridged(const struct digest *digest)
{
	return digest->process_flags & PROCESS_ABRIDGED;
}

#endif
