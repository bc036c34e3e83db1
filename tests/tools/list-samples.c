// SPDX-License-Identifier: GPL-2.0-only
/*
 * list-samples COMMAND...: prints a JSON line for each crash sample that BPF pushes for it, for
 * each chase of pointers and for each mapping that may have guard pages, with no reader's verdict
 * in between.
 */
#include <stdio.h>
#include <sys/wait.h>
#include "arch/x86/regs.h"
#include "capture/capture.h"
#include "capture/workload.h"

static void print_flag(const char *name, u32 set)
{
	printf(",\"%s\":%s", name, set ? "true" : "false");
}

static void print_victim(const struct victim *victim, u64 tai)
{
	printf("{\"type\":\"crash\",\"tai\":%llu,\"comm\":\"%.15s\"", tai, victim->comm);
	print_flag("leader", victim->tid == victim->pid);
	print_flag("certain", victim->flags & VICTIM_CERTAIN);
	print_flag("hung", victim->flags & VICTIM_HUNG);
	print_flag("execed", victim->flags & VICTIM_EXECED);
	print_flag("ended_by_other", victim->flags & VICTIM_ENDED_BY_OTHER);
	print_flag("alone", victim->flags & VICTIM_THREAD_ALONE);
	print_flag("maps_walked", victim->flags & VICTIM_MAPS_WALKED);
	printf(",\"signals\":[");
}

static void print_signal(const struct signal *signal, bool last)
{
	printf("{\"signo\":%d,\"code\":%d,\"code_len\":%d,\"syscall\":%d", signal->signo,
	       signal->code, signal->code_len, (int)signal->regs.r[ORIG_RAX]);
	print_flag("at_death", signal->flags & SIGNAL_AT_DEATH);
	print_flag("site_seen", signal->flags & SIGNAL_SITE_SEEN);
	printf(last ? "}" : "},");
}

static const struct section *next_section(const struct section *section)
{
	return (const void *)(section + 1) + section->size;
}

static void print_crash(const struct sample *sample)
{
	const struct section *section = (const void *)(sample + 1);
	const void *end = (const void *)section + sample->size;
	const struct signal *held = NULL;

	print_victim((const void *)(section + 1), sample->tai);
	for (; (const void *)section < end; section = next_section(section)) {
		if (section->type != SECTION_SIGNAL)
			continue;
		if (held)
			print_signal(held, false);
		held = (const void *)(section + 1);
	}
	if (held)
		print_signal(held, true);
	printf("],\"ns\":%llu}\n", held ? sample->tai - held->tai : 0);
}

/* By pid: when a crash's last evidence was pushed. The search for a runtime comes next. */
static u64 evidence_ended[1024];

/* The environment is pushed just before the pointers are followed, and the roots just after. */
static void print_chase(const struct sample *sample, const struct section *section)
{
	static u64 began, bytes;

	if (section->type == SECTION_ENVIRONMENT) {
		began = sample->tai;
		bytes = 0;
	} else if (section->type == SECTION_POINTEES) {
		bytes += section->size;
	} else if (section->type == SECTION_HEAP) {
		printf("{\"type\":\"chase\",\"ns\":%llu,\"bytes\":%llu,\"runtime_ns\":%llu}\n",
		       sample->tai - began, bytes,
		       began - evidence_ended[sample->pid % ARRAY_SIZE(evidence_ended)]);
	}
}

static void print_sample(void *arg __maybe_unused, const struct sample *sample)
{
	const struct section *section = (const void *)(sample + 1);
	const struct mapping *mapping = (const void *)(section + 1);

	if (sample->type == SAMPLE_EVIDENCE)
		evidence_ended[sample->pid % ARRAY_SIZE(evidence_ended)] = sample->tai;
	if (sample->type == SAMPLE_CRASH)
		print_crash(sample);
	else if (sample->type == SAMPLE_CONTEXT)
		print_chase(sample, section);
	else if (sample->type == SAMPLE_EVIDENCE && section->type == SECTION_MAPPING &&
		 (mapping->flags & MAPPING_MAY_HAVE_GUARDS))
		printf("{\"type\":\"guarded\",\"start\":%llu}\n", mapping->start);
}

int main(int argc, const char **argv)
{
	struct capture_options options = { .is_command = true,
					   .lbr = LBR_OFF,
					   .stack_size = DEFAULT_STACK_SIZE };
	struct workload workload;
	struct capture capture;
	int err;

	if (argc < 2 || workload__prepare(&workload, argv + 1, WORKLOAD_STDOUT_TO_STDERR, NULL))
		return 2;
	vec__push(&options.target.pids.list, workload.pid);
	err = capture__open(&capture, &options) ?: capture__start(&capture, print_sample, NULL);
	if (err) {
		workload__cancel(&workload);
	} else {
		workload__release(&workload);
		waitpid(workload.pid, NULL, 0);
		rings__drain(&capture.rings, print_sample, NULL);
		printf("{\"type\":\"lost\",\"other\":%llu}\n",
		       capture__losses(&capture, true).lost_other);
	}
	capture__close(&capture);
	vec__exit(&options.target.pids.list);
	return !!err;
}
