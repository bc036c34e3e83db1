/* SPDX-License-Identifier: GPL-2.0-only */
/* The decoder of each format version. decode.h chooses among them, and has the contracts. */
#ifndef SEGVMON_FORMAT_VERSIONS_H
#define SEGVMON_FORMAT_VERSIONS_H

#include "model/record.h"
#include "model/snapshot.h"

#define MALFORMED "a section is malformed"
#define UNKNOWN_ARCHITECTURE \
	"it is from a kind of CPU that this segvmon does not know; upgrade segvmon"

const char *snapshot__decode_1(struct snapshot *snapshot, struct cursor from);
const char *snapshot__decode_2(struct snapshot *snapshot, struct cursor from);
const char *metadata__decode_1(struct metadata *metadata, enum record_type type,
			       struct cursor from);
const char *metadata__decode_2(struct metadata *metadata, struct cursor from);
/* The data of a module event. */
bool module__decode_1(struct module *module, struct cursor *from);

#endif
