// SPDX-License-Identifier: GPL-2.0-only
#include "record/status.h"
#include <errno.h>
#include <signal.h>
#include "base/log.h"
#include "render/summary.h"

/* Nothing can be done about a CPU that has none, and --lbr=off needs no answer. */
static bool lbr_could_be_had(const struct capture *capture)
{
	return capture->options->lbr != LBR_OFF && strcmp(capture->no_lbr, LBR_NOT_OFFERED) != 0;
}

void say_watching(const struct capture *capture, const struct workload *command)
{
	const struct target *target = &capture->options->target;
	struct buffer text __buffer = {};

	if (command) {
		buffer__printf(&text, "%s (pid %d)", command->name, command->pid);
	} else if (target->cgroup || target->user) {
		buffer__printf(&text, "%s %s", target->cgroup ? "cgroup" : "user",
			       target->cgroup ?: target->user);
	} else if (target->pids.list.nr) {
		vec__for_each(pid, &target->pids.list)
			buffer__printf(&text, "%s%u", text.size ? "," : "pid ", *pid);
	} else {
		buffer__puts(&text, "all processes");
	}
	if (capture->no_lbr && (log__is_verbose() || lbr_could_be_had(capture)))
		buffer__printf(&text, "; no LBR: %s", capture->no_lbr);
	say("watching %s", buffer__string(&text));
}

static bool is_running(u32 pid)
{
	return !kill((pid_t)pid, 0) || errno != ESRCH;
}

void warn_of_descendants(const struct workload *command, const struct pids *descendants,
			 bool followed)
{
	struct proc_stat stat;
	u32 nr = 0, example = 0;

	vec__for_each(pid, &descendants->list) {
		if (is_running(*pid) && !nr++)
			example = *pid;
	}
	if (!nr)
		return;
	if (!proc_is_ours() || !proc_stat__read(example, &stat))
		strcpy(stat.comm, "pid ");
	say("warning: %s has ended, but %s still running, unwatched: %s[%u]%s%s", command->name,
	    count_text(nr, "descendant is", "descendants are").s, stat.comm, example,
	    nr > 1 ? ", for one" : "",
	    followed ? "" : "; --follow records until the last has ended");
}

void say_totals(const struct output *output, struct counters losses)
{
	const struct viewer *viewer = output->viewer;
	u64 crashes = output->nr_certain + viewer->nr_confirmed;
	u64 unshown = viewer->queue.dropped_crashes, unsure = viewer->queue.dropped_maybe_crashes;
	u64 undecided = viewer->nr_undecided + (output->writer ? unsure : 0);
	struct buffer text __buffer = {};

	if (!output->writer) {
		losses.lost_crashes += unshown + unsure;
		crashes -= unshown;
	}
	buffer__printf(&text, "%s, ", count_text(crashes, "crash", "crashes").s);
	if (output->err)
		describe_losses_at_least(&text, &losses, undecided);
	else
		describe_losses(&text, &losses, undecided);
	if (!output->writer && unsure)
		buffer__printf(&text, "; %s may have been handled",
			       count_text(unsure, "lost one", "lost ones").s);
	if (output->writer && unshown && viewer__is_live(viewer))
		buffer__printf(&text, ", %llu recorded but not shown", unshown);
	if (output->writer)
		buffer__printf(&text, ", %s in %s", size_text(output->writer->total_size).s,
			       output->writer->path);
	say("%s", buffer__string(&text));
}
