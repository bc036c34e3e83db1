/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Once the rings are drained, lets those that the loop never waited for catch up, in this
 * order. Signals are still obeyed, and one that makes no progress is given up on.
 */
#ifndef SEGVMON_RECORD_WIND_DOWN_H
#define SEGVMON_RECORD_WIND_DOWN_H

#include "record/loop.h"

void recorder__await_output(struct recorder *rec);
void recorder__await_cache(struct recorder *rec);
void recorder__await_viewer(struct recorder *rec);
void recorder__await_publisher(struct recorder *rec);
void recorder__await_stderr(struct recorder *rec);

#endif
