// SPDX-License-Identifier: GPL-2.0-only
#include "capture/probe.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "bpf_skel/shared.h"
#include "capture/libbpf.h"
#include "capture/requirements.h"
#include "model/limits.h"
#include "snapshot.skel.h"

#define SAMPLE_AFTER_NS 20000
#define SAMPLE_WAIT_MS	5
#define RING_SIZE	(64 * KiB)

int probe__open(struct snapshot_bpf **probe)
{
	struct stat pid_ns = {};
	struct bpf_map *map;
	int err = requirements__check();

	if (err)
		return err;
	libbpf__log_if_verbose();
	*probe = snapshot_bpf__open();
	if (*probe) {
		stat("/proc/self/ns/pid", &pid_ns);
		(*probe)->rodata->config.pidns_inum = pid_ns.st_ino;
		(*probe)->rodata->config.page_size = getpagesize();
		bpf_object__for_each_map(map, (*probe)->obj)
			bpf_map__set_autocreate(map, bpf_map__is_internal(map));
	}
	err = *probe ? snapshot_bpf__load(*probe) : -errno;
	if (err)
		explain_load_error(err);
	return err;
}

void probe__close(struct snapshot_bpf *probe)
{
	snapshot_bpf__destroy(probe);
}

static int list(struct bpf_program *program, u32 tid, u32 pid, struct buffer *to)
{
	to->size = 0;
	return iterator__run(program, &(union bpf_iter_link_info){ .task = { tid, pid } }, to);
}

int probe__list_threads(struct snapshot_bpf *probe, u32 pid, struct buffer *to)
{
	return list(probe->progs.list_threads, 0, pid, to);
}

int probe__read_thread(struct snapshot_bpf *probe, u32 tid, struct buffer *to)
{
	return list(probe->progs.list_threads, tid, 0, to);
}

int probe__list_mappings(struct snapshot_bpf *probe, u32 tid, struct buffer *to)
{
	return list(probe->progs.list_mappings, tid, 0, to);
}

static bool read_sample(const struct arch *arch, struct cursor from, struct registers *regs,
			struct buffer *stack)
{
	struct perf_event_header header;
	u64 abi, value, room, size;
	struct cursor bytes;

	if (!cursor__read(&from, &header) || header.type != PERF_RECORD_SAMPLE ||
	    !cursor__read(&from, &abi) || !abi)
		return false;
	*regs = (struct registers){};
	register_list__for_each(reg, &arch->outside->sampled) {
		cursor__read(&from, &value);
		registers__set(regs, *reg, value);
	}
	cursor__read(&from, &room);
	bytes = cursor__slice(&from, room);
	cursor__read(&from, &size);
	buffer__add(stack, bytes.at, min(size, bytes.left));
	return true;
}

bool probe__sample(const struct arch *arch, u32 tid, struct registers *regs, struct buffer *stack)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = SAMPLE_AFTER_NS,
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.disabled = 1,
		.wakeup_events = 1,
		.sample_regs_user = arch->outside->perf_mask,
		.sample_stack_user = DEFAULT_STACK_SIZE,
	};
	int fd __close = (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1,
				      PERF_FLAG_FD_CLOEXEC);
	size_t size = getpagesize() + RING_SIZE;
	/* It is writable, so that a second sample finds no room and cannot overwrite the first. */
	struct perf_event_mmap_page *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
						 0);
	bool found;

	if (ring == MAP_FAILED)
		return false;
	ioctl(fd, PERF_EVENT_IOC_REFRESH, 1);
	poll(&(struct pollfd){ fd, POLLIN }, 1, SAMPLE_WAIT_MS);
	found = read_sample(arch,
			    cursor__of((u8 *)ring + ring->data_offset,
				       __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)),
			    regs, stack);
	munmap(ring, size);
	return found;
}
