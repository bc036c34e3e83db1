/* SPDX-License-Identifier: GPL-2.0-only */
/* CPython's frames: the shapes by which they are copied, and the decoder that reads them. */
#ifndef SEGVMON_RUNTIMES_PYTHON_FRAMES_H
#define SEGVMON_RUNTIMES_PYTHON_FRAMES_H

#include "runtimes/script.h"

/* These two are as in struct interpreter. */
void python__describe(struct object_map *map, const struct pthread_layout *pthread);
void python__read(struct script *script, const struct script_source *from);

#endif
