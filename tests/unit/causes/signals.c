// SPDX-License-Identifier: GPL-2.0-only
/* Signals that no instruction raised. */
#include <linux/audit.h>
#include "example.h"

#define X86_EXECVE   59
#define X86_GETPPID  110
#define SECCOMP_CODE 1

EXAMPLE(own_sigabrt, abort, trap, "Abort")
{
	start_in_call(s, SIGABRT, SI_TKILL, 0);
	s->signal->flags = SIGNAL_FROM_SELF;
	s->signal->send_call = CALL_TGKILL;
}

EXAMPLE(sigabrt_from_outside, sent, abort, "pid 55")
{
	start_in_call(s, SIGABRT, SI_USER, 0);
	s->signal->info[0] = 55;
}

EXAMPLE(cgroup_at_its_limit, out_of_memory, sent, "its limit of 64 MiB")
{
	start_in_call(s, SIGKILL, SI_KERNEL, 0);
	s->snapshot.process.flags |= PROCESS_OOM_KILLED;
	s->snapshot.context.memory_limit = 64 * MiB;
}

EXAMPLE(own_abort_while_the_oom_killer_chose_it, abort, out_of_memory, "Abort")
{
	own_sigabrt(s);
	s->snapshot.process.flags |= PROCESS_OOM_KILLED;
}

EXAMPLE(out_of_cpu_time, limit, sent, "limit of 3")
{
	start_in_call(s, SIGXCPU, SI_KERNEL, ~0ULL);
	s->snapshot.context.limit = (struct resource_limit){ RESOURCE_CPU, 3 };
}

EXAMPLE(sigxcpu_from_outside, sent, limit, "pid 55")
{
	start_in_call(s, SIGXCPU, SI_USER, ~0ULL);
	s->signal->info[0] = 55;
}

EXAMPLE(quit_from_the_terminal, sent, limit, "its terminal")
{
	start_in_call(s, SIGQUIT, SI_KERNEL, 0);
}

EXAMPLE(refused_call, seccomp, sent, "getppid")
{
	start_in_call(s, SIGSYS, SECCOMP_CODE, X86_GETPPID);
	s->signal->info[1] = (u64)AUDIT_ARCH_X86_64 << 32 | X86_GETPPID;
}

EXAMPLE(sigsys_from_outside, sent, seccomp, "SIGSYS")
{
	start_in_call(s, SIGSYS, SI_USER, X86_GETPPID);
	s->signal->info[0] = 55;
}

EXAMPLE(killed_inside_exec, failed_exec, unwritable_frame, "Failed exec")
{
	start_in_call(s, SIGSEGV, SI_KERNEL, X86_EXECVE);
}

EXAMPLE(killed_inside_another_call, unknown, failed_exec, "no instruction trapped")
{
	start_in_call(s, SIGSEGV, SI_KERNEL, X86_GETPPID);
}

EXAMPLE(alternate_stack_is_gone, unwritable_frame, null, "is not mapped")
{
	start_in_call(s, SIGSEGV, SI_KERNEL, ~0ULL);
	s->signal->altstack = UNMAPPED;
	s->signal->altstack_size = 4 * PAGE;
	s->signal->prior = (struct earlier_signal){ SYNTHETIC_TAI - 1, REG(s, RIP), REG(s, RSP),
						    SIGUSR1, SIGNAL_TO_ALTSTACK };
}
