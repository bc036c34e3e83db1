// SPDX-License-Identifier: GPL-2.0-only
/* A read-only backend leaves the sync entry of its table of operations empty.
 * The generic code calls it regardless. */
#define _GNU_SOURCE
#include "announce.h"

struct volume;
struct volume_ops {
	int (*open)(struct volume *);
	int (*sync)(struct volume *);
	int (*close)(struct volume *);
};
struct volume {
	long blocks;
	const struct volume_ops *ops;
};

KEEP int image_open(struct volume *vol)
{
	return vol->blocks > 0;
}
KEEP int image_close(struct volume *vol)
{
	return vol->blocks = 0;
}
KEEP int sync_volume(struct volume *vol)
{
	return vol->ops->sync(vol) < 0;
}
KEEP int unmount_volume(struct volume *vol)
{
	return sync_volume(vol) + vol->ops->close(vol);
}

int main(void)
{
	static const struct volume_ops image_ops = { .open = image_open, .close = image_close };
	struct volume vol = { 2048, &image_ops };

	announce(gettid(), NULL, 0);
	return unmount_volume(&vol) + 1;
}
