/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the servers in DEBUGINFOD_URLS. The library brings in curl, so it is loaded on demand. */
#ifndef SEGVMON_CODE_DEBUGINFOD_H
#define SEGVMON_CODE_DEBUGINFOD_H

#include "code/supplier.h"

enum debuginfod_kind {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG,
};

/*
 * The path of the download, for the caller to free; or NULL, with the reason in @miss. The
 * first failure is also logged. A server that keeps it waiting is not asked again.
 */
char *debuginfod__fetch(enum debuginfod_kind kind, const struct build_id *id, struct miss *miss);

#endif
