// SPDX-License-Identifier: GPL-2.0-only
#include "capture/tracefs.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include "base/files.h"
#include "base/text.h"

int tracefs__open(void)
{
	int fd __close = open("/sys/kernel/tracing", O_PATH | O_DIRECTORY | O_CLOEXEC);
	int context __close = -1;
	struct statfs fs;
	int mounted;

	if (fd >= 0 && !fstatfs(fd, &fs) && fs.f_type == TRACEFS_MAGIC)
		return take_fd(&fd);
	/* A mount that is attached nowhere is in no namespace but its own. */
	context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -errno;
	mounted = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
	return mounted < 0 ? -errno : mounted;
}

int tracefs__find_id(int tracefs, const char *name)
{
	int fd __close = openat(tracefs, textf("events/%s/id", name).s, O_RDONLY | O_CLOEXEC);
	char digits[16] = "";

	if (fd < 0 || read(fd, digits, sizeof(digits) - 1) < 0)
		return -errno;
	return (int)strtol(digits, NULL, 10);
}

int tracefs__open_anchor(u64 id)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = id,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}
