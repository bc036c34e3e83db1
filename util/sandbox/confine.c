// SPDX-License-Identifier: GPL-2.0-only
#include "sandbox/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/capabilities.h"

#define NOBODY 65534

static bool load_filter(void)
{
	static const int plain[] = {
		SCMP_SYS(read),		  SCMP_SYS(pread64),	  SCMP_SYS(write),
		SCMP_SYS(lseek),	  SCMP_SYS(fstat),	  SCMP_SYS(close),
		SCMP_SYS(recvmsg),	  SCMP_SYS(sendmsg),	  SCMP_SYS(brk),
		SCMP_SYS(munmap),	  SCMP_SYS(mremap),	  SCMP_SYS(madvise),
		SCMP_SYS(futex),	  SCMP_SYS(getrandom),	  SCMP_SYS(clock_gettime),
		SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn), SCMP_SYS(restart_syscall),
		SCMP_SYS(exit),		  SCMP_SYS(exit_group),
	};
	const struct {
		int call;
		struct scmp_arg_cmp only;
	} limited[] = {
		{ SCMP_SYS(mmap), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0) },
		{ SCMP_SYS(mprotect), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0) },
		/* These two are how glibc's fstat() and libelf ask about a descriptor. */
		{ SCMP_SYS(newfstatat), SCMP_A3(SCMP_CMP_EQ, AT_EMPTY_PATH) },
		{ SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_EQ, F_GETFD) },
	};
	/* Refused and not killed: libdw looks for files by itself, and copes with finding none. */
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int err = !filter;

	for (size_t i = 0; i < ARRAY_SIZE(plain) && !err; i++)
		err = seccomp_rule_add(filter, SCMP_ACT_ALLOW, plain[i], 0);
	for (size_t i = 0; i < ARRAY_SIZE(limited) && !err; i++)
		err = seccomp_rule_add(filter, SCMP_ACT_ALLOW, limited[i].call, 1, limited[i].only);
	err = err ?: seccomp_load(filter);
	seccomp_release(filter);
	return !err;
}

u32 confine(void)
{
	u32 failures = 0;

	if (!geteuid() && (setgroups(0, NULL) || setresgid(NOBODY, NOBODY, NOBODY) ||
			   setresuid(NOBODY, NOBODY, NOBODY)))
		failures |= STILL_ROOT;
	keep_only_capabilities(0);
	/* It holds other users' memory, which is not for a debugger or a core file. */
	prctl(PR_SET_DUMPABLE, 0);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	/* A change of uid clears this, so it comes after. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return load_filter() ? failures : failures | NO_FILTER;
}
