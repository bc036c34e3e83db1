/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a diagnosis into English. */
#ifndef SEGVMON_UI_WORDS_H
#define SEGVMON_UI_WORDS_H

#include "analysis/digest.h"
#include "base/strings.h"

struct words {
	char *summary;
	struct strings evidence;
	char *target; /* the symbol at the address, or NULL */
	const char *expression; /* the incident's name for the bad value, or NULL */
	const char *confidence; /* NULL if there is no verdict to have any in */
	u64 signature;
};

/* @incident has been explained. */
void words__init(struct words *words, const struct incident *incident,
		 const struct precedent *precedent);
void words__exit(struct words *words);

#endif
