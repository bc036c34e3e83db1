/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash as one line of JSON. segvmon-json(5) is the schema. */
#ifndef SEGVMON_UI_CRASH_JSON_H
#define SEGVMON_UI_CRASH_JSON_H

#include "analysis/incident.h"

/* @incident has been detailed. */
void incident__to_json(struct buffer *out, const struct incident *incident,
		       const struct formats *formats);

#endif
