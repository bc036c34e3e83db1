/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The end of what the crashed process wrote to its standard streams. No write is hooked: a
 * terminal and a pipe still hold it, and of a file or a socket the recorder is told enough to ask.
 */
#ifndef SEGVMON_BPF_SKEL_STREAMS_BPF_H
#define SEGVMON_BPF_SKEL_STREAMS_BPF_H

#include "scratch.bpf.h"

#define STDOUT_FILENO	1
#define STDERR_FILENO	2
#define PIPE_BUFFERS	2
#define MAX_SPARE_PAGES 8
#define OUTPUT_PIECES	3

static __always_inline struct file *file_of(struct task_struct *task, u32 fd)
{
	struct fdtable *table = BPF_CORE_READ(task, files, fdt);
	struct file *file = (void *)word_at(BPF_CORE_READ(table, fd) + fd);

	return BPF_CORE_READ(file, f_mode) & FMODE_WRITE ? file : NULL;
}

#define file_at(fd) file_of(bpf_get_current_task_btf(), fd)

/* What the first process of a container writes to is what its runtime logs. */
static __always_inline u8 init_fds_of(struct file *file)
{
	struct pid *pid = read_pointer((struct task_struct *)bpf_get_current_task(), thread_pid);
	struct task_struct *init =
		read_pointer(read_pointer(upid_at(pid, read_u32(pid, level)), ns), child_reaper);
	u8 fds = 0;

#pragma unroll
	for (u32 fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		fds |= (read_word(file_of(init, fd), f_inode) == read_word(file, f_inode)) << fd;
	return fds;
}

/* NULL for a standard output that only leads where standard error does. */
static __always_inline struct file *stream_file(u32 fd)
{
	struct file *file = file_at(fd), *error;

	if (fd == STDERR_FILENO)
		return file;
	error = file_at(STDERR_FILENO);
	return read_word(file, f_inode) == read_word(error, f_inode) ? NULL : file;
}

static __always_inline enum stream_kind stream_kind_of(struct file *file)
{
	u32 major = BPF_CORE_READ(file, f_inode, i_rdev) >> MINORBITS;

	switch (BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT) {
	case S_IFREG:
		return STREAM_FILE;
	case S_IFIFO:
		return STREAM_PIPE;
	case S_IFSOCK:
		return STREAM_SOCKET;
	case S_IFCHR:
		return major == PTY_SLAVE_MAJOR ? STREAM_TERMINAL : STREAM_OTHER;
	default:
		return STREAM_OTHER;
	}
}

/* Writes out->payload, and returns its size. The threads that live have written @nr_written. */
__noinline int write_stream(struct outbox *out, struct path_walk *path, u32 fd, u64 nr_written)
{
	struct task_struct *task = bpf_get_current_task_btf();
	u32 end = sizeof(out->section) + sizeof(struct stream_head);
	struct file *file = stream_file(fd);
	struct pipe_inode_info *pipe = BPF_CORE_READ(file, private_data);
	struct stream_head *stream;

	if (!out || !config.stack_size || (!file && fd != STDERR_FILENO))
		return 0;
	stream = (void *)out->payload;
	*stream = (struct stream_head){ -1ULL, .kind = stream_kind_of(file), fd };
	if (bpf_core_field_exists(task->ioac.wchar) && task->signal->nr_threads <= MAX_LISTED)
		stream->nr_written = nr_written + task->signal->ioac.wchar;
	if (stream->kind == STREAM_PIPE) {
		stream->position = BPF_CORE_READ(pipe, head);
		stream->init_fds = init_fds_of(file);
	}
	if (stream->kind == STREAM_FILE) {
		stream->position = BPF_CORE_READ(file, f_pos);
		stream->ino = BPF_CORE_READ(file, f_inode, i_ino);
		stream->dev = BPF_CORE_READ(file, f_inode, i_sb, s_dev);
		end = write_path(out, end, path, (u64)&file->f_path, bpf_get_current_task());
	}
	return (int)(end - sizeof(out->section));
}

/* Copies the last of the @size bytes at @from as out->payload. Returns how many that is. */
__noinline int write_output(struct outbox *out, u32 place, u64 from, u64 size)
{
	u64 kept = size < LAST_WORDS_BYTES ? size : LAST_WORDS_BYTES;

	opaque(kept);
	if (!out || kept > LAST_WORDS_BYTES ||
	    bpf_probe_read_kernel(out->payload, kept, (void *)(from + size - kept)))
		return 0;
	out->section.scope = place;
	return (int)kept;
}

/* Whether the pipe keeps @page for its next write, and so has neither freed nor reused it. */
__noinline int is_spare_page(u64 pipe_address, u64 page)
{
	struct pipe_inode_info *pipe = (void *)pipe_address;
	struct pipe_inode_info___7_3 *pool = (void *)pipe;
	struct pipe_inode_info___6_15 *two = (void *)pipe;

	if (bpf_core_field_exists(two->tmp_page))
		return read_word(two, tmp_page[0]) == page || read_word(two, tmp_page[1]) == page;
	if (bpf_core_field_exists(pipe->tmp_page))
		return read_word(pipe, tmp_page) == page;
	if (!bpf_core_field_exists(pool->prealloc.pages))
		return false;
	for (u32 i = 0; i < MAX_SPARE_PAGES; i++) {
		if (word_at(pool->prealloc.pages + i) == page &&
		    i < BPF_CORE_READ(pool, prealloc.count))
			return true;
	}
	return false;
}

static __always_inline struct pipe_buffer *pipe_buffer_at(struct pipe_inode_info *pipe, u32 nr)
{
	u64 slot = nr & (BPF_CORE_READ(pipe, ring_size) - 1);

	return (void *)BPF_CORE_READ(pipe, bufs) + slot * bpf_core_type_size(struct pipe_buffer);
}

/* The buffer @back from the pipe's head. One that has been read stays until it is reused. */
__noinline int write_pipe_buffer(struct outbox *out, u64 pipe_address, u32 back)
{
	struct pipe_inode_info *pipe = (void *)pipe_address;
	u32 head = BPF_CORE_READ(pipe, head);
	struct pipe_buffer *buffer = pipe_buffer_at(pipe, head - back);
	u64 page = read_word(buffer, page), extent, bytes;
	int size;

	if (!page || !(BPF_CORE_READ(buffer, flags) & PIPE_BUF_FLAG_CAN_MERGE) ||
	    (back > 1 && page == read_word(pipe_buffer_at(pipe, head - 1), page)))
		return 0;
	bytes = arch_page_address(page);
	if (!bytes)
		return 0;
	/* A reader adds to the offset what it takes off the length, so load both at once. */
	extent = word_at(&buffer->offset);
	size = write_output(out, back > 1 ? OUTPUT_EARLIER_BUFFER : OUTPUT_LAST_BUFFER, bytes,
			    (u32)extent + (extent >> 32));
	/* Only now: the page may have been freed during the copy. */
	if (BPF_CORE_READ(pipe, head) != head)
		return 0;
	return head - BPF_CORE_READ(pipe, tail) >= back || is_spare_page(pipe_address, page) ?
		       size :
		       0;
}

/* The line discipline's ring, which keeps what has been read until it is overwritten. */
__noinline int write_terminal_ring(struct outbox *out, u64 master_address)
{
	struct tty_struct *master = (void *)master_address;
	struct n_tty_data *data = BPF_CORE_READ(master, disc_data);
	struct terminal_ring *ring;

	if (!out || !bpf_core_field_exists(data->read_buf) ||
	    BPF_CORE_READ(master, ldisc, ops, num) != N_TTY)
		return 0;
	ring = (void *)out->payload;
	ring->head = BPF_CORE_READ(data, read_head);
	if (bpf_core_read(ring->bytes, sizeof(ring->bytes), &data->read_buf))
		return 0;
	ring->head_after = BPF_CORE_READ(data, read_head);
	out->section.scope = OUTPUT_TERMINAL_RING;
	return sizeof(*ring);
}

/* One of the two buffers in which the latest bytes may still be on their way to the ring. */
__noinline int write_terminal_buffer(struct outbox *out, u64 master_address, u32 last)
{
	struct tty_port *port = BPF_CORE_READ((struct tty_struct *)master_address, port);
	struct tty_buffer *head = BPF_CORE_READ(port, buf.head),
			  *tail = BPF_CORE_READ(port, buf.tail);
	bool adjacent = BPF_CORE_READ(head, next) == tail;
	u64 header = bpf_core_type_size(struct tty_buffer);
	int size;

	if (last)
		return write_output(
			out, head == tail || adjacent ? OUTPUT_LAST_BUFFER : OUTPUT_LONE_BUFFER,
			(u64)tail + header, BPF_CORE_READ(tail, used));
	if (!adjacent)
		return 0;
	size = write_output(out, OUTPUT_EARLIER_BUFFER, (u64)head + header,
			    BPF_CORE_READ(head, used));
	/* If it has been freed meanwhile, its bytes are in the ring. */
	return BPF_CORE_READ(port, buf.head) == head ? size : 0;
}

/* Writes piece @nr of a pipe or a terminal. A terminal's ring comes last, to leave no hole. */
__noinline int write_output_piece(struct outbox *out, u32 fd, u32 nr)
{
	struct file *file = stream_file(fd);
	enum stream_kind kind = stream_kind_of(file);
	struct tty_file_private *own = BPF_CORE_READ(file, private_data);
	u64 master;

	if (kind == STREAM_PIPE && nr < PIPE_BUFFERS)
		return write_pipe_buffer(out, (u64)own, PIPE_BUFFERS - nr);
	if (kind != STREAM_TERMINAL)
		return 0;
	master = (u64)BPF_CORE_READ(own, tty, link);
	return nr < 2 ? write_terminal_buffer(out, master, nr) : write_terminal_ring(out, master);
}

#endif
