/* SPDX-License-Identifier: GPL-2.0-only */
/* What this machine is called. */
#ifndef SEGVMON_BASE_MACHINE_H
#define SEGVMON_BASE_MACHINE_H

#include <stdlib.h>
#include <sys/utsname.h>

/* In a container, the hostname is not the machine's, so the environment may name that. */
static inline const char *machine_name(const struct utsname *name)
{
	const char *given = getenv("SEGVMON_HOST");

	return given && *given ? given : name->nodename;
}

#endif
