/* SPDX-License-Identifier: GPL-2.0-only */
/* Signals that a program took and survived, counted by site. */
#ifndef SEGVMON_MODEL_HANDLED_H
#define SEGVMON_MODEL_HANDLED_H

#include "base/hashmap.h"
#include "model/module.h"

/* Stored as is. pid is 0 for those that found the kernel's table of sites full. */
struct handled_site {
	struct site_key key;
	u64 count; /* since the site's last record */
	u64 first_tai, last_tai;
	s32 code;
	u32 reserved;
	char comm[COMM_LEN];
};

static inline u64 site_key__hash(const struct site_key *key)
{
	return hash_bytes(0, key, sizeof(*key));
}

#endif
