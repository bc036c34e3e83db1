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

SEC("tp_btf/signal_generate")
int note_relayed_signal(u64 *ctx)
{
	u64 index = (ctx[0] - 1) & 63;
	u32 victim;

	if (!(relayed_signals >> index & 1))
		return 0;
	victim = local_pid((void *)ctx[2]);
	if (victim == recorder_pid)
		sent_to_recorder[index] = bpf_ktime_get_ns();
	else if (victim == command_pid && local_pid(bpf_get_current_task_btf()) != recorder_pid)
		sent_to_command[index] = bpf_ktime_get_ns();
	return 0;
}

#endif
