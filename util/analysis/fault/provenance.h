/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds where a crash's bad value came from, and what the source calls it. */
#ifndef SEGVMON_ANALYSIS_FAULT_PROVENANCE_H
#define SEGVMON_ANALYSIS_FAULT_PROVENANCE_H

#include "analysis/fault/facts.h"

/* @facts has all down to its indexing. */
void provenance__trace(struct provenance *provenance, const struct facts *facts);
void provenance__exit(struct provenance *provenance);

#endif
