/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells from the code whether the crashed thread had found a word sound, before it died of it. */
#ifndef SEGVMON_ANALYSIS_CHASE_READS_H
#define SEGVMON_ANALYSIS_CHASE_READS_H

#include "analysis/fault/facts.h"

/*
 * Whether the innermost frames have surely read the word at @address twice, and have tested it or
 * gone through it before the crash. To have only copied it shows nothing of its value then.
 */
bool facts__show_earlier_use(const struct facts *f, u64 address);

#endif
