/* SPDX-License-Identifier: GPL-2.0-only */
/* The decoder of each format version. decode.h chooses among them, and has the contracts. */
#ifndef SEGVMON_FORMAT_VERSIONS_H
#define SEGVMON_FORMAT_VERSIONS_H

#include "model/crash.h"
#include "model/record.h"

#define MALFORMED "a section is malformed"
#define UNKNOWN_ARCHITECTURE \
	"it is from a kind of CPU that this segvmon does not know; upgrade segvmon"

const char *crash__decode_1(struct crash *crash, struct cursor from);
const char *crash__decode_2(struct crash *crash, struct cursor from);
const char *bulletin__decode_1(struct bulletin *bulletin, enum record_type type,
			       struct cursor from);
const char *bulletin__decode_2(struct bulletin *bulletin, struct cursor from);
/* The data of a module event. */
bool module__decode_1(struct module *module, struct cursor *from);

#endif
