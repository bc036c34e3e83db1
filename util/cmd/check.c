// SPDX-License-Identifier: GPL-2.0-only
/* segvmon check: what this machine allows, and how to fix the rest. */
#include <linux/capability.h>
#include <sched.h>
#include "base/log.h"
#include "capture/capture.h"
#include "capture/requirements.h"
#include "cmd/builtin.h"
#include "cmd/options.h"
#include "record/viewer/metrics.h"
#include "render/page.h"
#include "sandbox/sandbox.h"

enum { NAME_COLUMN = 6, FINDING_COLUMN = 27 };

static void put_row(struct page *page, const char *verdict, const char *name, const char *finding)
{
	page__put(page, strcmp(verdict, "FAIL") ? STYLE_PLAIN : STYLE_ALARM, "%s", verdict);
	page__tab(page, NAME_COLUMN);
	page__put(page, STYLE_STRONG, "%s", name);
	page__tab(page, FINDING_COLUMN);
	page__put(page, STYLE_PLAIN, "%s", finding);
	page__newline(page);
	page__flush(page);
}

static void put_optional(struct page *page, const char *name, bool has, const char *yes,
			 const char *no)
{
	put_row(page, has ? "ok" : "no", name, has ? yes : no);
}

/* With a target of no tasks, so that nothing is watched. */
static bool try_capture(void)
{
	struct capture_options options = { .stack_size = DEFAULT_STACK_SIZE };
	struct capture capture;
	int err;

	vec__push(&options.target.pids.list, getpid());
	err = capture__open(&capture, &options);
	capture__close(&capture);
	vec__exit(&options.target.pids.list);
	return !err;
}

static void check_sandbox(struct page *page)
{
	u32 failures = sandbox__try();

	put_optional(page, "sandbox", !failures,
		     "binaries are parsed without privileges, under seccomp",
		     failures & NO_FILTER ?
			     "no seccomp, so binaries are parsed without a filter" :
			     "it keeps uid 0; another user needs CAP_SETUID and CAP_SETGID");
}

static void check_optional(struct page *page)
{
	const char *no_lbr = lbr__probe(LBR_USER, sched_getcpu());
	const char *preemptible = capture__why_preemptible();
	char *cgroups __free = cgroup2_mount();
	int tracefs __close = tracefs__open();

	put_optional(page, "unbroken hooks", !preemptible, "they run with preemption off",
		     preemptible);
	put_optional(page, "LBR", !no_lbr, "the last branches will be recorded", no_lbr);
	put_optional(page, "cgroup v2", cgroups, cgroups, "not mounted; only -G needs it");
	put_optional(page, "tracefs", tracefs >= 0, "-e can be used",
		     "out of reach; -e needs it, and root can mount it");
	put_optional(page, "targets' files",
		     has_capability(CAP_SYS_PTRACE) && (has_capability(CAP_DAC_READ_SEARCH) ||
							has_capability(CAP_DAC_OVERRIDE)),
		     "readable, for every user and container",
		     "names and --block for others' processes need CAP_SYS_PTRACE and "
		     "CAP_DAC_READ_SEARCH");
}

int cmd_check(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon check [-v]", "segvmon check --metrics FILE",
					     NULL };
	const char *metrics = NULL;
	bool verbose = false, ready = true;
	const struct option options[] = {
		OPT_BOOLEAN('v', "verbose", &verbose, "show why BPF was refused, if it is"),
		OPT_STRING(0, "metrics", &metrics, "file",
			   "only check that the recorder of these metrics is at work"),
		OPT_END(),
	};
	struct page page;

	if (parse_command(argc, argv, options, usage, 0))
		bad_usage("unexpected argument '%s': check takes none", argv[0]);
	log__set_verbose(verbose);
	if (metrics)
		return metrics__check(metrics) != 0;
	page__init_for_stdout(&page, false);
	for (const struct requirement *requirement = requirements; requirement->name;
	     requirement++) {
		struct buffer finding __buffer = {};
		bool met = requirement->check(&finding);

		put_row(&page, met ? "ok" : "FAIL", requirement->name, buffer__string(&finding));
		ready &= met;
	}
	if (ready) {
		ready = try_capture();
		put_row(&page, ready ? "ok" : "FAIL", "BPF and rings",
			ready ? "the programs load and attach, and the rings open" :
				"see the message above");
	}
	check_optional(&page);
	check_sandbox(&page);
	page__put(&page, STYLE_STRONG, "%s",
		  ready ? "This machine can record." :
			  "This machine cannot record yet. Reading recordings needs none of this.");
	page__newline(&page);
	page__flush(&page);
	page__exit(&page);
	return !ready;
}
