/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes one HTML page of a reading. */
#ifndef SEGVMON_READ_WEB_PAGE_H
#define SEGVMON_READ_WEB_PAGE_H

#include "read/reading.h"

/* With --group it has the table, and one crash of each group. Returns the exit status. */
int reading__to_html(struct reading *reading, struct buffer *out);

#endif
