// SPDX-License-Identifier: GPL-2.0-only
#include "capture/capture.h"
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <signal.h>
#include "arch/native.h"
#include "base/clock.h"
#include "base/hashmap.h"
#include "base/log.h"
#include "base/machine.h"
#include "capture/features.h"
#include "capture/requirements.h"
#include "runtimes/script.h"
#include "arch/arch.h"
#include "model/signals.h"

/* Processes can fork while we look for them, but not for ever unseen. */
#define MAX_SEARCHES 16
/* Up to four stacks, and room for the mappings and the history. */
#define DEEP_STACK_SIZE		(224 * KiB) /* beyond the default */
#define CRASH_BYTES(stack_size) (6 * (stack_size) + MiB)
/* For programs that were running when they were disabled. */
#define SETTLE_USEC 2000

static void configure(struct bpf_config *config, const struct capture *capture,
		      const size_t *ring_sizes)
{
	const struct capture_options *options = capture->options;
	struct object_map *objects __free = NULL;
	struct stat pid_ns = {};
	struct host own = {};

	native__describe(&own);
	objects = interpreter__map(NULL, &own.arch->pthread);
	stat("/proc/self/ns/pid", &pid_ns);
	*config = (struct bpf_config){
		.signals = options->signals ?: core_signals(),
		.only_when_fatal = signal_bit(SIGTRAP) | signal_bit(SIGSYS) |
				   (options->signals ? 0 : request_signals()),
		.cgroup_id = options->target.cgroup_id,
		.block_above = options->block ? ring_sizes[RING_BULK] / 2 : 0,
		.off_cpu_ns = options->off_cpu_ns,
		.vm_maybe_guard = kernel_features()->vm_maybe_guard,
		.page_size = getpagesize(),
		.code_bits = native__code_bits(),
		.target = target__kind(&options->target),
		.uid = options->target.uid,
		.pidns_inum = pid_ns.st_ino,
		.stack_size = options->stack_size,
		.deep_stack_size = options->stack_size_is_given ? 0 : DEEP_STACK_SIZE,
		.source_size = ring_sizes[RING_CONTEXT] / 4,
		.sigframe_size = native__signal_frame_size(),
		.faults = options->faults != FAULTS_NONE,
		.all_faults = options->faults == FAULTS_ALL,
		.stream = capture_options__stream(options),
		.lbr = !capture->no_lbr,
		.objects = *objects,
	};
	for (size_t i = 0; i < options->tracepoints.list.nr; i++)
		config->tracepoints[i] = options->tracepoints.list.at[i].layout;
}

const char *capture__why_preemptible(void)
{
	if (!kernel_features()->preempts_hooks)
		return NULL;
	if (!skeleton__can_use_classic())
		return "this kernel can preempt them unless tracefs is in reach; run it as root";
	if (kernel_features()->realtime)
		return "this real-time kernel can preempt those for signals";
	return NULL;
}

static int load_programs(struct capture *capture, const size_t *ring_sizes)
{
	const struct capture_options *options = capture->options;
	struct skeleton_plan plan = {
		.with_tracepoints = options->tracepoints.list.nr,
		.with_survey = !options->is_command,
		.direct_loads = kernel_features()->direct_loads,
		.classic = kernel_features()->preempts_hooks && skeleton__can_use_classic(),
	};

	configure(&plan.config, capture, ring_sizes);
	skeleton__delete(capture->skeleton);
	return skeleton__load(&capture->skeleton, &plan);
}

static bool lbr_follows_target(const struct capture *capture)
{
	return !capture->no_lbr && target__kind(&capture->options->target) == TARGET_TASKS;
}

/* Without CAP_IPC_LOCK, the default sizes may be more than we may lock. */
static int open_rings(struct capture *capture, size_t sizes[NR_RINGS])
{
	enum lbr_mode lbr = capture->options->lbr;
	int err;

	if (capture->no_lbr || lbr_follows_target(capture))
		lbr = LBR_OFF;
	while ((err = rings__open(&capture->rings, capture->skeleton, sizes, lbr)) == -ENOMEM &&
	       !capture->options->ring_size && !capture->options->block &&
	       sizes[RING_CRASH] > 32 * KiB) {
		rings__close(&capture->rings);
		for (int kind = 0; kind < NR_RINGS; kind++)
			sizes[kind] /= 2;
	}
	if (err)
		explain_ring_error(err);
	return err;
}

int capture__open(struct capture *capture, const struct capture_options *options)
{
	struct ring_plan plan = {
		.size = options->ring_size,
		.busy = capture_options__stream(options),
		.crash_size = options->block ? CRASH_BYTES(options->stack_size) : 0,
	};
	size_t sizes[NR_RINGS];
	int err;

	*capture = (struct capture){ .options = options,
				     .no_lbr = lbr__probe(options->lbr, sched_getcpu()) };
	rings__choose_sizes(&plan, (int)sysconf(_SC_NPROCESSORS_ONLN), sizes);
	err = load_programs(capture, sizes);
	if (err && !capture->no_lbr) {
		capture->no_lbr =
			"this kernel does not let BPF tell fresh branches from stale ones";
		err = load_programs(capture, sizes);
	}
	err = err ?: skeleton__attach(capture->skeleton);
	if (err) {
		explain_load_error(err);
		return err;
	}
	capture->block = (struct block){ .skeleton = capture->skeleton,
					 .signals = options->signals ?: core_signals() };
	return open_rings(capture, sizes) ?:
		       aim__watch(&options->aim, &capture->watch, &options->target.pids, options->is_command) ?:
		       tracepoints__attach(&options->tracepoints, capture->skeleton);
}

void capture__close(struct capture *capture)
{
	watch__close(&capture->watch);
	lbr_followers__exit(&capture->lbr_followers);
	rings__close(&capture->rings);
	skeleton__delete(capture->skeleton);
	capture->skeleton = NULL;
}

/* Makes a process a target. Returns whether anything about it was new, or a negative errno. */
static int adopt(struct capture *capture, u32 pid)
{
	int err = skeleton__mark_process(capture->skeleton, pid, 0), seized = 0;

	if (err && err != -EEXIST && err != -ESRCH && err != -ENOENT)
		return fail(err, "cannot watch process %u: %s", pid, strerror(-err));
	if (!err && lbr_follows_target(capture))
		lbr_followers__add(&capture->lbr_followers, capture->options->lbr, pid);
	if (capture->options->block)
		seized = block__seize(pid, capture->options->is_command);
	return seized < 0 ? seized : !err || seized;
}

static int adopt_family(struct capture *capture)
{
	int news = 1;

	for (int search = 0; news > 0 && search < MAX_SEARCHES; search++) {
		struct pids family = {};

		target__list_family(&capture->options->target, &family);
		news = 0;
		for (size_t i = 0; i < family.list.nr && news >= 0; i++) {
			int result = adopt(capture, family.list.at[i]);

			news = result < 0 ? result : news + result;
		}
		vec__exit(&family.list);
	}
	return min(news, 0);
}

int capture__start(struct capture *capture, sample_fn *take, void *arg)
{
	const struct capture_options *options = capture->options;
	int err = 0;

	skeleton__mark_process(capture->skeleton, getpid(), PROCESS_IGNORED);
	skeleton__enable(capture->skeleton, true);
	if (options->is_command) {
		err = adopt(capture, options->target.pids.list.at[0]);
		return min(err, 0);
	}
	if (target__kind(&options->target) == TARGET_TASKS)
		err = adopt_family(capture);
	if (err)
		return err;
	err = skeleton__survey(capture->skeleton, take, arg);
	return err ? fail(err, "cannot list the running processes' modules: %s", strerror(-err)) :
		     0;
}

void capture__stop(struct capture *capture)
{
	skeleton__enable(capture->skeleton, false);
	capture->block.letting_go = true;
	if (!capture->options->is_command)
		usleep(SETTLE_USEC);
}

void capture__describe_host(const struct capture *capture, struct host *host)
{
	const struct capture_options *options = capture->options;
	struct utsname name;

	uname(&name);
	*host = (struct host){
		.recording = hash_mix(hash_string(tai_ns(), name.nodename), getpid()),
		.tai_offset = tai_offset(),
		.flags = (options->faults == FAULTS_NONE ? HOST_NO_FAULTS : 0) |
			 (options->faults == FAULTS_ALL ? HOST_ALL_FAULTS : 0) |
			 (capture->no_lbr ? 0 : HOST_LBR) |
			 (capture_options__stream(options) ? HOST_STREAM : 0),
		.stack_size = options->stack_size,
	};
	snprintf(host->name, sizeof(host->name), "%s", machine_name(&name));
	snprintf(host->kernel, sizeof(host->kernel), "%s", name.release);
	snprintf(host->lbr_status, sizeof(host->lbr_status), "%s", capture->no_lbr ?: "");
	native__describe(host);
}

struct counters capture__losses(struct capture *capture, bool thorough)
{
	const struct skeleton *skeleton = capture->skeleton;
	struct skips *skips = &capture->rings.skips;

	if (thorough)
		skips__update(skips, skeleton);
	return (struct counters){
		.lost_crashes = skeleton__lost(skeleton, LOST_CRASH),
		.lost_faults = skeleton__lost(skeleton, LOST_FAULT),
		.lost_other = skeleton__lost(skeleton, LOST_EVIDENCE) +
			      skeleton__lost(skeleton, LOST_EVENT) +
			      skeleton__lost(skeleton, LOST_STORAGE) + skips->runs.of_hooks +
			      skips->runs.of_tracepoints,
	};
}

size_t capture__ring_bytes(const struct capture *capture)
{
	const size_t *sizes = capture->rings.sizes;

	return (sizes[RING_CRASH] + sizes[RING_EVIDENCE] + sizes[RING_BULK] + sizes[RING_CONTEXT]) *
	       sysconf(_SC_NPROCESSORS_ONLN);
}
