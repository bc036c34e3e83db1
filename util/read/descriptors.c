// SPDX-License-Identifier: GPL-2.0-only
#include "read/descriptors.h"
#include <fcntl.h>
#include <limits.h>
#include "base/files.h"
#include "base/log.h"

#define MIN_LIMIT 32
/* More than the search for one binary opens and closes again. */
#define HEADROOM 6

static bool is_open(int fd)
{
	return fcntl(fd, F_GETFD) >= 0;
}

/* The kernel hands out the lowest free number, so the last ones are used only when all are. */
static bool has_headroom(const struct descriptors *descriptors)
{
	for (int fd = descriptors->limit - HEADROOM; fd < descriptors->limit; fd++) {
		if (is_open(fd))
			return false;
	}
	return true;
}

bool descriptors__init(struct descriptors *descriptors)
{
	u64 limit = raise_file_limit();

	*descriptors = (struct descriptors){ .limit = (int)min(limit, INT_MAX) };
	if (limit >= MIN_LIMIT)
		return true;
	say("a limit of %llu open files is too low; raise it to %d or more with ulimit -n", limit,
	    MIN_LIMIT);
	return false;
}

bool descriptors__are_scarce(struct descriptors *descriptors)
{
	if (!is_open(descriptors->limit / 2))
		return false;
	if (!descriptors->ran_out && !has_headroom(descriptors)) {
		say("the limit of %d open files was reached, so binaries may have been missed and "
		    "the results may be wrong; raise it with ulimit -n",
		    descriptors->limit);
		descriptors->ran_out = true;
	}
	return true;
}
