// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/perf.h"
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include "model/module.h"

#define PERF_BUILD_ID_SIZE 20

struct file_section {
	u64 offset, size;
};

struct file_start {
	char magic[8];
	u64 size, attr_size;
	struct file_section attrs, data, event_types;
	u64 features[4];
	/* The one event. Every perf reads an attr of this old size. */
	u8 attr[PERF_ATTR_SIZE_VER5];
	struct file_section ids;
};

void perf_export__header(struct buffer *out, u64 data_size)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER5,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
		.exclude_kernel = 1,
		.exclude_guest = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.task = 1,
	};
	const u64 attr_at = offsetof(struct file_start, attr);
	struct file_start start = {
		.magic = { 'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' },
		.size = attr_at,
		.attr_size = sizeof(start) - attr_at,
		.attrs = { attr_at, sizeof(start) - attr_at },
		.data = { sizeof(start), data_size },
	};

	memcpy(start.attr, &attr, sizeof(start.attr));
	buffer__add(out, &start, sizeof(start));
}

/* @name, if not NULL, follows the body, padded to 8 bytes. */
static void add_record(struct buffer *out, u32 type, u16 misc, const void *body, size_t size,
		       const char *name)
{
	static const char zeros[sizeof(u64)];
	size_t length = name ? strnlen(name, PATH_MAX - 1) : 0,
	       padding = name ? sizeof(u64) - length % sizeof(u64) : 0;
	struct perf_event_header header = { type, misc | PERF_RECORD_MISC_USER,
					    sizeof(header) + size + length + padding };

	buffer__add(out, &header, sizeof(header));
	buffer__add(out, body, size);
	buffer__add(out, name, length);
	buffer__add(out, zeros, padding);
}

static void add_comm(struct perf_export *export, struct buffer *out, const struct event *event)
{
	void *hash = (void *)(size_t)(hash_bytes(event->pid, event->comm, COMM_LEN) | 1);
	const u32 ids[] = { event->pid, event->tid };

	if (hashmap__get(&export->comms, event->tid) == hash && event->type != EVENT_EXEC)
		return;
	hashmap__put(&export->comms, event->tid, hash);
	add_record(out, PERF_RECORD_COMM,
		   event->type == EVENT_EXEC ? PERF_RECORD_MISC_COMM_EXEC : 0, ids, sizeof(ids),
		   event->comm);
}

static void add_mapping(struct buffer *out, const struct event *event)
{
	struct {
		u32 pid, tid;
		u64 start, size, offset;
		u8 build_id_size, reserved[3], build_id[PERF_BUILD_ID_SIZE];
		u32 prot, flags;
	} body = { event->pid, event->pid, .prot = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE };
	const struct module *module = event->module;

	if (module->info.removed)
		return;
	body.start = module->info.start;
	body.size = module->info.end - module->info.start;
	body.offset = module->info.offset;
	body.build_id_size = min(module->info.build_id.size, PERF_BUILD_ID_SIZE);
	memcpy(body.build_id, module->info.build_id.bytes, body.build_id_size);
	add_record(out, PERF_RECORD_MMAP2, body.build_id_size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0,
		   &body, sizeof(body), module->path);
}

void perf_export__add(struct perf_export *export, struct buffer *out, const struct event *event)
{
	const u64 ids = (u64)event->tid << 32 | event->pid;

	if (event->type == EVENT_FAULT) {
		const u64 sample[] = { event->fault.ip,	     ids,	 event->tai,
				       event->fault.address, event->cpu, 1 };

		add_comm(export, out, event);
		add_record(out, PERF_RECORD_SAMPLE, 0, sample, sizeof(sample), NULL);
	} else if (event->type == EVENT_FORK) {
		const u64 fork[] = { event->parent.pid << 32 | event->pid,
				     event->parent.tid << 32 | event->tid, event->tai };

		add_record(out, PERF_RECORD_FORK, 0, fork, sizeof(fork), NULL);
	} else if (event->type == EVENT_LOST && event->lost.faults) {
		add_record(out, PERF_RECORD_LOST_SAMPLES, 0, &event->lost.faults, sizeof(u64),
			   NULL);
	} else if (event->type == EVENT_EXEC) {
		add_comm(export, out, event);
	} else if (event->type == EVENT_MODULE) {
		add_mapping(out, event);
	} else if (event->type == EVENT_EXIT) {
		hashmap__remove(&export->comms, event->tid);
	}
}

void perf_export__exit(struct perf_export *export)
{
	hashmap__exit(&export->comms, NULL);
}
