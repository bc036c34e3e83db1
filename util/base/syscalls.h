/* SPDX-License-Identifier: GPL-2.0-only */
/* System calls that glibc wraps only from 2.36 on. This program needs no more than 2.34. */
#ifndef SEGVMON_BASE_SYSCALLS_H
#define SEGVMON_BASE_SYSCALLS_H

#include <sys/syscall.h>
#include <unistd.h>

static inline int sys_pidfd_open(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

static inline int sys_pidfd_send_signal(int pidfd, int signal)
{
	return (int)syscall(SYS_pidfd_send_signal, pidfd, signal, NULL, 0);
}

#endif
