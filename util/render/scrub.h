/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Takes out of a crash all that the program's memory or registers held. It goes by a list of
 * what may stay, so a key that is added to the JSON is left out until it is put on that list.
 */
#ifndef SEGVMON_RENDER_SCRUB_H
#define SEGVMON_RENDER_SCRUB_H

#include "render/document.h"

/* Returns a new document with the same keys. Its summary is worded from what has stayed. */
struct json_object *scrub(struct json_object *crash);

#endif
