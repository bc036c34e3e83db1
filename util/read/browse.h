/* SPDX-License-Identifier: GPL-2.0-only */
/* `report --tui`: the full-screen view, on recordings. */
#ifndef SEGVMON_READ_BROWSE_H
#define SEGVMON_READ_BROWSE_H

#include "read/reading.h"

/* Shows the crashes that pass the filter until the user quits. Returns the exit status. */
int reading__browse(struct reading *reading);

#endif
