/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When the recorder and its command were last sent each signal. Nothing in a siginfo tells a
 * signal to one process from one to its whole group, which must not be passed on again.
 */
#ifndef SEGVMON_RELAY_BPF_H
#define SEGVMON_RELAY_BPF_H

#include "tasks.bpf.h"

u64 relayed_signals;
u32 recorder_pid, command_pid;
u64 sent_to_recorder[64], sent_to_command[64];

static __always_inline void note_relayed_signal(int signo, struct task_struct *victim)
{
	u64 index = (signo - 1) & 63;
	u32 pid;

	if (!(relayed_signals >> index & 1))
		return;
	pid = local_pid(victim);
	if (pid == recorder_pid)
		sent_to_recorder[index] = bpf_ktime_get_ns();
	else if (pid == command_pid && local_pid(bpf_get_current_task_btf()) != recorder_pid)
		sent_to_command[index] = bpf_ktime_get_ns();
}

#endif
