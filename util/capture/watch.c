// SPDX-License-Identifier: GPL-2.0-only
#include "capture/watch.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/proc.h"
#include "base/text.h"
#include "bpf_skel/shared.h"
#include "bpf_skel/watch.h"
#include "capture/libbpf.h"
#include "capture/requirements.h"
#include "watch.skel.h"

#define RINGS_SIZE	   (WATCH_RINGS * sizeof(struct watch_ring))
#define REVIEW_USEC	   10000
#define WRITES_PER_REVIEW  40 /* about 3% of a CPU */
#define WRITES_TO_SAVE_FOR 4000

static int load(struct watch *watch)
{
	struct bpf_map *map;
	void *rings;
	int err;

	libbpf__log_if_verbose();
	watch->bpf = watch_bpf__open();
	if (watch->bpf) {
		bpf_object__for_each_map(map, watch->bpf->obj)
			bpf_map__set_autocreate(map, bpf_map__is_internal(map) ||
							     map == watch->bpf->maps.watch_rings);
	}
	err = watch->bpf ? watch_bpf__load(watch->bpf) : -errno;
	if (err) {
		explain_load_error(err);
		return err;
	}
	rings = mmap(NULL, RINGS_SIZE, PROT_READ, MAP_SHARED,
		     bpf_map__fd(watch->bpf->maps.watch_rings), 0);
	if (rings == MAP_FAILED)
		return fail(-errno, "cannot map the watchpoint's records: %m");
	watch->rings = rings;
	return 0;
}

/* The kernel is not excluded, so that a write by read() counts. */
static int add_thread(struct watch *watch, u32 tid, bool is_command)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_W,
		.bp_addr = watch->address,
		.bp_len = HW_BREAKPOINT_LEN_8,
		.sample_period = 1,
		.inherit = 1,
		.disabled = is_command,
		.enable_on_exec = is_command,
		.remove_on_exec = !is_command,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0 && errno == ESRCH)
		return 0;
	if (fd < 0 && errno == ENOSPC)
		return fail(-errno, "cannot set a watchpoint: all of the CPU's are taken; detach "
				    "any debugger from the process");
	if (fd >= 0)
		vec__push(&watch->events, fd);
	if (fd < 0 ||
	    ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(watch->bpf->progs.note_write)))
		return fail(-errno,
			    "cannot set a watchpoint at 0x%llx: %m; it takes an address of the "
			    "program's, and a machine with debug registers",
			    watch->address);
	return 0;
}

static void switch_all(const struct watch *watch, unsigned long request)
{
	vec__for_each(fd, &watch->events)
		ioctl(*fd, request, 0);
}

static void *govern(void *arg)
{
	struct watch *watch = arg;
	s64 credit = WRITES_TO_SAVE_FOR;
	u64 seen = 0;

	while (watch->is_governed) {
		bool is_off = watch->blind_until == ~0ULL;
		u64 total = 0;

		usleep(REVIEW_USEC);
		for (int i = 0; i < WATCH_RINGS; i++)
			total += __atomic_load_n(&watch->rings[i].nr_hits, __ATOMIC_RELAXED);
		credit = min(credit + WRITES_PER_REVIEW, WRITES_TO_SAVE_FOR) - (s64)(total - seen);
		seen = total;
		if (credit < 0 && !is_off) {
			if (!watch->blind_until)
				say("warning: the watched word is written so often that it is "
				    "watched only now and then");
			watch->blind_until = ~0ULL;
			switch_all(watch, PERF_EVENT_IOC_DISABLE);
		} else if (credit >= 0 && is_off) {
			switch_all(watch, PERF_EVENT_IOC_ENABLE);
			watch->blind_until = tai_ns();
		}
	}
	return NULL;
}

int watch__open(struct watch *watch, u64 address, u32 pid, bool is_command)
{
	struct pids threads = {};
	int err;

	watch->address = address & -WORD_SIZE;
	raise_file_limit();
	err = load(watch);
	if (is_command)
		vec__push(&threads.list, pid);
	else
		proc__list(textf("/proc/%u/task", pid).s, &threads);
	for (size_t i = 0; i < threads.list.nr && !err; i++)
		err = add_thread(watch, threads.list.at[i], is_command);
	vec__exit(&threads.list);
	if (err || is_command)
		return err;
	watch->is_governed = true;
	err = -pthread_create(&watch->governor, NULL, govern, watch);
	if (!err)
		return 0;
	watch->is_governed = false;
	return fail(err, "cannot start a thread: %s", strerror(-err));
}

void watch__close(struct watch *watch)
{
	if (atomic_exchange(&watch->is_governed, false))
		pthread_join(watch->governor, NULL);
	vec__for_each(fd, &watch->events)
		close(*fd);
	vec__exit(&watch->events);
	if (watch->rings)
		munmap(watch->rings, RINGS_SIZE);
	watch_bpf__destroy(watch->bpf);
	*watch = (struct watch){};
}

void *watch__add_to(const struct watch *watch, struct snapshot *snapshot)
{
	const struct process *process = &snapshot->process;
	struct watched_word *word = &snapshot->chase.watched;
	const struct watch_hit *last = NULL;
	const struct watch_ring *ring;
	struct watch_hit *hit;
	u64 before, tai = 0;

	if (!watch->rings)
		return NULL;
	ring = &watch->rings[process->pid % WATCH_RINGS];
	before = snapshot__tai(snapshot);
	vec__for_each(delivery, &snapshot->threads.at->deliveries)
		before = delivery->trap.kind ? min(before, delivery->tai) : before;
	for (const struct watch_hit *at = ring->hits; at < ring->hits + WATCH_HITS; at++) {
		u64 its = __atomic_load_n(&at->tai, __ATOMIC_ACQUIRE);

		if (at->pid == process->pid && its > tai && its <= before) {
			last = at;
			tai = its;
		}
	}
	*word = (struct watched_word){ watch->address, watch->blind_until > tai };
	hit = last ? xclone(last, sizeof(*last)) : NULL;
	if (!hit || __atomic_load_n(&last->tai, __ATOMIC_SEQ_CST) != tai)
		return hit;
	word->last = (struct logged_free){
		.tai = tai,
		.ns_tid = hit->ns_tid,
		.regs = registers__of(hit->regs.r, snapshot->host.arch->nr_regs),
		.stack = { hit->stack_start, hit->stack[0],
			   min(hit->stack_size, sizeof(hit->stack)) },
	};
	word->is_after = WATCH_TRAPS_AFTER;
	word->tid = hit->tid;
	memcpy(word->comm, hit->comm, COMM_LEN - 1);
	return hit;
}
