// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/echoes.h"

#include <sys/wait.h>

#define LONGEST_DELAY (5 * NSEC_PER_SEC)

void deaths__add(struct deaths *deaths, u64 tai, const struct event_sample *event)
{
	int status = (int)event->exit.wait_status;

	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
		deaths->at[deaths->next++ % MAX_DEATHS] = (struct death){
			tai, event->exit.parent_pid, event->exit.grandparent_pid, WTERMSIG(status)
		};
}

/* sudo runs its command through a second process of its own, hence the grandparent. */
bool deaths__are_echoed(const struct deaths *deaths, const struct snapshot *snapshot)
{
	const struct delivery *signal = snapshot->threads.at->deliveries.at;
	u32 pid = snapshot->process.pid;

	if (snapshot__needs_unwinding(snapshot) || signal->code > 0 ||
	    !((signal->flags & SIGNAL_FROM_SELF) ||
	      delivery__sender_pid(signal) == snapshot->process.ns_pid))
		return false;
	for (const struct death *death = deaths->at; death < deaths->at + MAX_DEATHS; death++) {
		if (death->signo == signal->signo && signal->tai - death->tai < LONGEST_DELAY &&
		    (death->parent_pid == pid || death->grandparent_pid == pid))
			return true;
	}
	return false;
}
