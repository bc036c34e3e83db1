/* SPDX-License-Identifier: GPL-2.0-only */
/* The words for the model's small enumerations. */
#ifndef SEGVMON_MODEL_TERMS_H
#define SEGVMON_MODEL_TERMS_H

#include "model/delivery.h"

/* "read", "write" or "exec"; NULL for 0. */
const char *access__name(u32 access);

extern const char *const fault_reason_names[FAULT_REASON_UNKNOWN + 1];
extern const char *const run_state_names[STATE_EXITING + 1];

struct prot_text {
	char s[4];
};

/* r-x */
struct prot_text prot_text(u64 prot);

#endif
