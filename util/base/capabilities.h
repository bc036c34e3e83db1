/* SPDX-License-Identifier: GPL-2.0-only */
/* This process's own capabilities. */
#ifndef SEGVMON_BASE_CAPABILITIES_H
#define SEGVMON_BASE_CAPABILITIES_H

#include <linux/capability.h>

#include "base/types.h"

#define CAPABILITY_BIT(capability) (1ULL << (capability))

bool has_capability(int capability);
/* Drops all the others for good, and the right to gain any by an exec. */
void keep_only_capabilities(u64 bits);

#endif
