/* SPDX-License-Identifier: GPL-2.0-only */
/* The sandbox's side of the analyzer: only here are binaries and target memory parsed. */
#ifndef SEGVMON_READ_SERVER_H
#define SEGVMON_READ_SERVER_H

#include "sandbox/sandbox.h"

sandbox_fn serve_analyzer;

#endif
