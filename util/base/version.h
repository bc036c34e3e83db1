/* SPDX-License-Identifier: GPL-2.0-only */
/* Which build this is. The Makefile generates the definitions. */
#ifndef SEGVMON_BASE_VERSION_H
#define SEGVMON_BASE_VERSION_H

extern const char version_rev[];
extern const char version_date[];

#endif
