// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/viewer-queue.h"
#include <errno.h>
#include <string.h>
#include "base/alloc.h"
#include "base/clock.h"

#define MAX_QUEUED     (16 * MiB)
#define CACHE_PATIENCE (5 * NSEC_PER_SEC)

struct queued_frame {
	struct queued_frame *next;
	enum frame_kind kind;
	u64 nr_files;
	u64 due; /* monotonic: from then on it does not wait for the cache */
	size_t size;
	u8 data[];
};

static bool is_crash(const struct queued_frame *frame)
{
	return frame->kind == FRAME_CRASH || frame->kind == FRAME_MAYBE_CRASH;
}

static void count_drop(struct viewer_queue *queue, enum frame_kind kind)
{
	queue->dropped_crashes += kind == FRAME_CRASH;
	queue->dropped_maybe_crashes += kind == FRAME_MAYBE_CRASH;
}

bool viewer_queue__add(struct viewer_queue *queue, const struct buffer *frame, enum frame_kind kind,
		       u64 nr_files)
{
	struct queued_frame *added;

	if (queue->size > (kind == FRAME_TOTALS ? 2 * MAX_QUEUED : MAX_QUEUED)) {
		count_drop(queue, kind);
		return false;
	}
	added = xzalloc(sizeof(*added) + frame->size);
	added->kind = kind;
	added->nr_files = nr_files;
	added->due = monotonic_ns() + CACHE_PATIENCE;
	added->size = frame->size;
	memcpy(added->data, frame->data, frame->size);
	if (queue->first)
		queue->last->next = added;
	else
		queue->first = added;
	queue->last = added;
	queue->unsent = queue->unsent ?: added;
	queue->size += frame->size;
	return true;
}

int viewer_queue__write(struct viewer_queue *queue, int pipe, u64 nr_files_done)
{
	const struct queued_frame *frame;

	while ((frame = queue->unsent)) {
		ssize_t done;

		if (frame->nr_files > nr_files_done && monotonic_ns() < frame->due)
			break;
		done = write(pipe, frame->data + queue->offset, frame->size - queue->offset);
		if (done < 0)
			return -errno;
		queue->offset += done;
		if (queue->offset == frame->size) {
			queue->unsent = frame->next;
			queue->offset = 0;
		}
	}
	return 0;
}

static void free_first(struct viewer_queue *queue)
{
	struct queued_frame *first = queue->first;

	queue->first = first->next;
	queue->size -= first->size;
	free(first);
}

void viewer_queue__release(struct viewer_queue *queue, u32 nr_crashes)
{
	while (queue->first != queue->unsent && (nr_crashes || !is_crash(queue->first))) {
		nr_crashes -= is_crash(queue->first);
		free_first(queue);
	}
}

bool viewer_queue__has_crash_out(const struct viewer_queue *queue)
{
	return queue->first && is_crash(queue->first) &&
	       (queue->first != queue->unsent || queue->offset);
}

void viewer_queue__drop_first(struct viewer_queue *queue)
{
	count_drop(queue, queue->first->kind);
	free_first(queue);
	viewer_queue__rewind(queue);
}

void viewer_queue__drop_all(struct viewer_queue *queue)
{
	while (queue->first)
		viewer_queue__drop_first(queue);
}

void viewer_queue__rewind(struct viewer_queue *queue)
{
	queue->unsent = queue->first;
	queue->offset = 0;
}
