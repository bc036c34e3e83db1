/* SPDX-License-Identifier: GPL-2.0-only */
/* V8's frames: the shapes by which they are copied, and the decoder that reads them. */
#ifndef SEGVMON_RUNTIMES_NODE_NODE_H
#define SEGVMON_RUNTIMES_NODE_NODE_H

#include "runtimes/node/layout.h"
#include "runtimes/script.h"

/* NULL if the version is not known. */
const struct v8_layout *v8_layout__of(u32 version);

/* These two are as in struct interpreter. */
void node__describe(struct object_map *map, const struct pthread_layout *pthread);
void node__read(struct script *script, const struct script_source *from);

#endif
