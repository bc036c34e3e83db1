/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the servers in DEBUGINFOD_URLS. The library brings in curl, so it is loaded on demand. */
#ifndef SEGVMON_SYMBOLS_DEBUGINFOD_H
#define SEGVMON_SYMBOLS_DEBUGINFOD_H

#include "base/build-id.h"

enum debuginfod_kind {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG,
};

/* The path of the download, for the caller to free; or NULL. */
char *debuginfod__fetch(enum debuginfod_kind kind, const struct build_id *id);

#endif
