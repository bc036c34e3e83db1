// SPDX-License-Identifier: GPL-2.0-only
#include "capture/ring.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/evsel.h>
#include <internal/mmap.h>
#include <internal/xyarray.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evsel.h>
#include <perf/mmap.h>

struct ring {
	struct perf_evsel *evsel;
	struct perf_mmap *map;
	int fd;
};

static int silence(enum libperf_print_level level __maybe_unused, const char *format __maybe_unused,
		   va_list args __maybe_unused)
{
	return 0;
}

static int open_event(struct ring *ring, struct perf_event_attr *attr, int cpu, size_t size)
{
	char name[16];
	int err;

	snprintf(name, sizeof(name), "%d", cpu);
	ring->evsel = perf_evsel__new(attr);
	if (!ring->evsel)
		return -ENOMEM;
	ring->evsel->cpus = perf_cpu_map__new(name);
	if (!ring->evsel->cpus)
		return -ENOMEM;
	err = perf_evsel__open(ring->evsel, ring->evsel->cpus, NULL);
	if (err)
		return err;
	ring->fd = *(int *)xyarray__entry(ring->evsel->fd, 0, 0);
	fcntl(ring->fd, F_SETFD, FD_CLOEXEC);
	if (!size)
		return 0;
	if (perf_evsel__mmap(ring->evsel, (int)(size / getpagesize())))
		return errno == EPERM ? -ENOMEM : -errno; /* EPERM: too much locked memory */
	ring->map = xyarray__entry(ring->evsel->mmap, 0, 0);
	/* With fewer than two references, libperf unmaps a ring that it has emptied. */
	refcount_set(&ring->map->refcnt, 2);
	return 0;
}

int ring__open(struct ring **ring, struct perf_event_attr *attr, int cpu, size_t size)
{
	int err;

	libperf_init(silence);
	*ring = calloc(1, sizeof(**ring));
	err = *ring ? open_event(*ring, attr, cpu, size) : -ENOMEM;
	if (err) {
		ring__close(*ring);
		*ring = NULL;
	}
	return err;
}

void ring__close(struct ring *ring)
{
	if (ring && ring->evsel) {
		perf_evsel__munmap(ring->evsel);
		perf_evsel__close(ring->evsel);
		/* Recent libperf puts the map with the evsel, and 6.1's does not. */
		perf_cpu_map__put(ring->evsel->cpus);
		ring->evsel->cpus = NULL;
		perf_evsel__delete(ring->evsel);
	}
	free(ring);
}

int ring__fd(const struct ring *ring)
{
	return ring->fd;
}

/* libperf 6.1 copies only the first 4 KiB of a record that wraps, so take it from the ring. */
static void copy_out(const struct perf_mmap *map, u64 position, void *to, size_t size)
{
	const char *data = (const char *)map->base + getpagesize();
	size_t offset = position & map->mask, first = min(size, (size_t)map->mask + 1 - offset);

	memcpy(to, data + offset, first);
	memcpy((char *)to + first, data, size - first);
}

void ring__drain(struct ring *ring, void *aligned, void (*take)(void *arg, size_t size), void *arg)
{
	const size_t head = sizeof(struct perf_event_header) + sizeof(u32);
	struct perf_mmap *map = ring->map;
	union perf_event *event;
	u64 end;

	if (perf_mmap__read_init(map))
		return;
	/* Only to the present end: a flood must not keep us from the other rings. */
	for (end = map->end; map->start < end && (event = perf_mmap__read_event(map));) {
		size_t size = event->header.size;
		bool is_sample = event->header.type == PERF_RECORD_SAMPLE && size > head;

		if (is_sample)
			copy_out(map, map->start - size + head, aligned, size - head);
		perf_mmap__consume(map);
		if (is_sample)
			take(arg, size - head);
	}
	perf_mmap__read_done(map);
}
