/* SPDX-License-Identifier: GPL-2.0-only */
/* What the wordings of the causes share. Each words one finding, and decides nothing. */
#ifndef SEGVMON_ANALYSIS_CAUSES_PHRASES_H
#define SEGVMON_ANALYSIS_CAUSES_PHRASES_H

#include "analysis/causes/finding.h"
#include "base/strings.h"
#include "base/text.h"

struct wording {
	const struct facts *f;
	const struct finding *finding;
	char *summary; /* it begins with what it is, so that "Likely" can go before it */
	struct strings evidence;
	bool has_named, has_given_source; /* of the bad value, in the summary */
};

typedef void wording_fn(struct wording *w);

#define AS_WORDING_DECLARATION(name, ...) wording_fn word_##name;
CAUSES(AS_WORDING_DECLARATION)

#define conclude(w, ...)     ((w)->summary = xasprintf(__VA_ARGS__))
#define add_evidence(w, ...) strings__add(&(w)->evidence, __VA_ARGS__)

/* "read of 0x48", "call to 0x0". */
struct text access_text(const struct facts *f);
/* "this same thread", "thread reaper[12]". */
struct text actor_text(const struct facts *f, const struct map_change *change);
/* How long before the fault @change was made. */
struct text age_text(const struct facts *f, const struct map_change *change);
/* What a value looks like, such as "the text \"xxxxxxxx\""; empty if like nothing. */
struct text pattern_text(u64 value);
/* "the heap", "an anonymous mapping of 64 KiB", "libc.so.6". For the caller to free. */
char *describe_vma(const struct vma *vma);
/* " (name+0x5)" or nothing. For the caller to free. */
char *describe_symbol(const struct facts *f);
/* What shows that an overflow wrote the return address @value; its @slot may be 0. To be freed. */
char *describe_smashing(const struct facts *f, u64 value, u64 slot);
/* Adds what the operand's base and index registers hold. */
void add_operand_registers(struct wording *w);

static inline const char *register_name(const struct facts *f, int reg)
{
	return f->arch->register_names[reg];
}

/* In exits.c. The panic may have ended in an exit or in an abort, which @title says. */
void conclude_rust_panic(struct wording *w, const char *title);

#endif
