/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's macros that the BPF programs use. BTF has none of them. */
#ifndef SEGVMON_BPF_SKEL_CONSTANTS_H
#define SEGVMON_BPF_SKEL_CONSTANTS_H

#define VM_PROT		0x7
#define VM_EXEC		0x4
#define VM_MAYSHARE	0x80
#define VM_UFFD_MISSING 0x200
#define VM_PFNMAP	0x400
#define VM_UFFD_WP	0x1000
#define VM_DONTDUMP	0x4000000
#define VM_IO		0x4000

#define MMF_DUMPABLE_MASK 0x3
#define AT_BASE		  7
#define AT_EUID		  12
#define AT_SECURE	  23

#define EINTR		      4
#define ENOSPC		      28
#define ERESTARTSYS	      512
#define ERESTART_RESTARTBLOCK 516

#define TASK_INTERRUPTIBLE   0x1
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED	     0x4
#define TASK_TRACED	     0x8
#define TASK_RTLOCK_WAIT     0x1000
#define TASK_FROZEN	     0x8000

#define FUTEX_CMD_MASK	  0x7f
#define FUTEX_TID_MASK	  0x3fffffff
#define FUTEX_WAIT	  0
#define FUTEX_LOCK_PI	  6
#define FUTEX_WAIT_BITSET 9
#define FUTEX_LOCK_PI2	  13
#define FUTEX_WAITING_COMMANDS \
	(1 << FUTEX_WAIT | 1 << FUTEX_LOCK_PI | 1 << FUTEX_WAIT_BITSET | 1 << FUTEX_LOCK_PI2)

#define MM_FILEPAGES  0
#define MM_ANONPAGES  1
#define MM_SHMEMPAGES 3

#define S_IFMT	 0170000
#define S_IFSOCK 0140000
#define S_IFREG	 0100000
#define S_IFCHR	 0020000
#define S_IFIFO	 0010000

#define FMODE_WRITE		0x2
#define MINORBITS		20
#define PTY_SLAVE_MAJOR		136
#define N_TTY			0
#define PIPE_BUF_FLAG_CAN_MERGE 0x10

#define PF_EXITING  0x4
#define PF_SIGNALED 0x400
#define PF_KTHREAD  0x200000

#define SIGNAL_GROUP_EXIT 0x4
#define SIGNAL_UNKILLABLE 0x40

#define LOCK_OWNER_FLAGS 7ULL /* in the low bits of the task's address */

#define SECCOMP_MODE_DEAD 3
#define SYS_SECCOMP	  1 /* an si_code */
#define SI_KERNEL	  0x80

#define SIGQUIT	 3
#define SIGILL	 4
#define SIGTRAP	 5
#define SIGABRT	 6
#define SIGBUS	 7
#define SIGFPE	 8
#define SIGKILL	 9
#define SIGSEGV	 11
#define SIGTERM	 15
#define SIGCHLD	 17
#define SIGURG	 23
#define SIGXCPU	 24
#define SIGXFSZ	 25
#define SIGWINCH 28
#define SIGSYS	 31

#define RLIMIT_CPU    0
#define RLIMIT_FSIZE  1
#define RLIMIT_RTTIME 15
#define RLIM_INFINITY (~0ULL)

#define SEND_SIG_PRIV 1 /* as a siginfo pointer: from the kernel */

#define SIG_DFL	   0
#define SIG_IGN	   1
#define SA_ONSTACK 0x08000000
#define SA_NODEFER 0x40000000

#define PROT_READ	   0x1
#define PROT_WRITE	   0x2
#define PROT_EXEC	   0x4
#define MAP_FIXED	   0x10
#define MREMAP_MAYMOVE	   0x1
#define MREMAP_FIXED	   0x2
#define MADV_DONTFORK	   10
#define MADV_DOFORK	   11
#define MADV_GUARD_INSTALL 102

#define OVERLAYFS_SUPER_MAGIC 0x794c7630

#endif
