/* SPDX-License-Identifier: GPL-2.0-only */
/* The words for the model's small enumerations. */
#ifndef SEGVMON_MODEL_TERMS_H
#define SEGVMON_MODEL_TERMS_H

#include "model/delivery.h"

/* "read", "write" or "exec"; NULL for 0. */
const char *access__name(u32 access);
/* "not present", "protected" and so on. */
const char *fault_reason__name(enum fault_reason reason);

struct prot_text {
	char s[4];
};

/* r-x */
struct prot_text prot_text(u64 prot);

#endif
