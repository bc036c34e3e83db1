// SPDX-License-Identifier: GPL-2.0-only
#include "source/dump.h"

#include <unistd.h>

#include "base/alloc.h"
#include "code/image.h"
#include "source/copies.h"

struct chunk {
	u64 address;
	size_t size;
	u8 bytes[DUMP_CHUNK];
};

void dump__exit(struct dump *dump)
{
	vec__exit(&dump->extents);
	vec__exit(&dump->texts);
	memory__exit(&dump->at_hand);
	hashmap__exit(&dump->chunks, free);
	vec__for_each(bytes, &dump->joined)
		free(*bytes);
	vec__exit(&dump->joined);
}

static int against_extent(const void *key, const void *element)
{
	const struct extent *extent = element;
	u64 address = *(const u64 *)key;

	return address < extent->address ? -1 : address - extent->address >= extent->size;
}

static const struct extent *extent_at(const struct dump *dump, u64 address)
{
	return dump->extents.nr ? bsearch(&address, dump->extents.at, dump->extents.nr,
					  sizeof(struct extent), against_extent) :
				  NULL;
}

static size_t read_constants(const struct view *view, u64 address, void *to, size_t size)
{
	const struct vma *vma = view->symbols ? space__vma_at(view->space, address) : NULL;
	struct placed_image placed;
	size_t done;

	if (!vma__allows(vma, MAPPING_FILE | MAPPING_READ) ||
	    (vma->flags & (MAPPING_WRITE | MAPPING_WRITTEN)))
		return 0;
	vec__for_each(module, &view->space->modules.list) {
		if (file_id__same_inode(&module->info.file, &vma->file) &&
		    symbols__place(view->symbols, module, &placed) &&
		    (done = image__read(placed.image, address - placed.bias, to,
					min(size, vma->end - address))))
			return done;
	}
	return 0;
}

/* From one place alone. */
static size_t read_some(const struct dump *dump, u64 address, void *to, size_t size)
{
	const struct extent *extent = extent_at(dump, address);
	size_t done = memory__read(&dump->at_hand, address, to, size);
	u64 skip = extent ? address - extent->address : 0;

	if (done)
		return done;
	if (!extent)
		return read_constants(&dump->view, address, to, size);
	return max(pread(dump->fd, to, min(size, extent->size - skip),
			 (off_t)(extent->offset + skip)),
		   0);
}

size_t dump__peek(void *dump, u64 address, void *to, size_t size)
{
	size_t done = 0, more = 1;

	for (; done < size && more; done += more)
		more = read_some(dump, address + done, (u8 *)to + done, size - done);
	return done;
}

bool dump__is_blank(struct dump *dump, u64 address)
{
	static const u8 zeros[BLANK_SIZE];
	u8 bytes[BLANK_SIZE];

	return dump__peek(dump, address, bytes, sizeof(bytes)) == sizeof(bytes) &&
	       !memcmp(bytes, zeros, sizeof(bytes));
}

static const struct chunk *chunk_at(struct dump *dump, u64 address)
{
	const struct extent *extent = extent_at(dump, address);
	u64 start = max(address & -(u64)DUMP_CHUNK, extent ? extent->address : 0);
	struct chunk *chunk = hashmap__get(&dump->chunks, start), read;

	if (chunk)
		return chunk;
	read.address = start;
	read.size = read_some(dump, start, read.bytes, DUMP_CHUNK - start % DUMP_CHUNK);
	if (!read.size)
		return NULL;
	if (dump->chunks.nr == DUMP_BUDGET / DUMP_CHUNK) {
		dump->nr_refused++;
		return NULL;
	}
	hashmap__put(&dump->chunks, start, chunk = xclone(&read, sizeof(read)));
	return chunk;
}

size_t dump__fetch(void *dump, u64 address, void *to, size_t size)
{
	const struct chunk *chunk;
	size_t done = 0;

	while (done < size && (chunk = chunk_at(dump, address + done)) &&
	       address + done - chunk->address < chunk->size) {
		size_t skip = address + done - chunk->address,
		       more = min(size - done, chunk->size - skip);

		if (to)
			memcpy((u8 *)to + done, chunk->bytes + skip, more);
		done += more;
	}
	return done;
}

bool dump__keep(struct dump *dump, u64 address, u64 size)
{
	return dump__fetch(dump, address, NULL, size);
}

static void add_outside(struct memory *to, struct range hole, u64 address, struct cursor bytes)
{
	u64 end = address + bytes.left;
	u64 from = clamp(hole.start, address, end), up_to = clamp(hole.end, from, end);

	if (from < up_to) {
		memory__add(to, address, cursor__slice(&bytes, from - address));
		cursor__take(&bytes, up_to - from);
		address = up_to;
	}
	memory__add(to, address, bytes);
}

static void blank_texts(const struct dump *dump, struct chunk *chunk)
{
	vec__for_each(text, &dump->texts) {
		u64 start = max(text->range.start, chunk->address);
		u64 end = min(text->range.end, chunk->address + chunk->size);

		if (start < end)
			blank_but_line_breaks(chunk->bytes + (start - chunk->address), end - start,
					      text->width);
	}
}

void dump__list(struct dump *dump, struct memory *to)
{
	struct memory pieces __cleanup(memory__exit) = {};
	struct chunk *chunk;

	hashmap__for_each(chunk, &dump->chunks) {
		blank_texts(dump, chunk);
		memory__add(&pieces, chunk->address, cursor__of(chunk->bytes, chunk->size));
	}
	memory__sort(&pieces);
	to->regions.nr = 0;
	for (size_t first = 0, next = 0; first < pieces.regions.nr; first = next) {
		const struct region *at = pieces.regions.at;
		const struct vma *vma = space__vma_at(dump->view.space, at[first].address);
		struct buffer run = {};

		do
			buffer__add(&run, at[next].bytes, at[next].size);
		while (++next < pieces.regions.nr &&
		       at[next].address == at[first].address + run.size &&
		       vma__contains(vma, at[next].address));
		vec__push(&dump->joined, xclone(run.data, run.size));
		add_outside(to, dump->environment, at[first].address,
			    cursor__of(*vec__last(&dump->joined), run.size));
		buffer__exit(&run);
	}
}

bool dump__copy(struct dump *dump, struct range range, size_t limit, struct buffer *to)
{
	size_t size = min(range.end - range.start, limit);
	size_t done = dump__peek(dump, range.start, buffer__reserve(to, size + 1), size);

	to->size += done;
	return done == range.end - range.start;
}
