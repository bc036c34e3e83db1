// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/perf-map.h"
#include <ctype.h>
#include "base/bisect.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

#define MAX_MAP_BYTES (16 * MiB) /* from the end, where the newest code is */
#define MAX_NAME      256
/* The file's time is coarse, and the process's start is on another clock. */
#define TIME_SLACK NSEC_PER_SEC

struct wanted {
	u64 address;
	struct cursor name; /* of the last line that covers it */
	u64 start, size;
};

struct wanted_list {
	VEC(struct wanted) list;
};

static bool is_jit_code(const struct vma *vma)
{
	return vma__allows(vma, MAPPING_EXEC) && !(vma->flags & MAPPING_VDSO) &&
	       (!(vma->flags & MAPPING_FILE) || (vma->flags & MAPPING_DELETED));
}

static void want(struct wanted_list *wanted, const struct snapshot *snapshot, u64 address)
{
	if (is_jit_code(space__vma_at(&snapshot->space, address)))
		vec__push(&wanted->list, (struct wanted){ .address = address });
}

static void want_words(struct wanted_list *wanted, const struct snapshot *snapshot,
		       const void *bytes, size_t size)
{
	struct cursor from = cursor__of(bytes, size);
	u64 word;

	while (cursor__read(&from, &word))
		want(wanted, snapshot, host__unsigned(&snapshot->host, word));
}

static int by_address(const void *a, const void *b)
{
	return compare(((const struct wanted *)a)->address, ((const struct wanted *)b)->address);
}

static void want_of_delivery(struct wanted_list *wanted, const struct snapshot *snapshot,
			     const struct delivery *delivery)
{
	want_words(wanted, snapshot, delivery->regs.value, sizeof(delivery->regs.value));
	vec__for_each(fault, &delivery->faults)
		want(wanted, snapshot, fault->ip);
	vec__for_each(branch, &delivery->branches)
		want_words(wanted, snapshot, branch, sizeof(*branch));
}

static void collect(struct wanted_list *wanted, const struct snapshot *snapshot)
{
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries)
			want_of_delivery(wanted, snapshot, delivery);
	}
	vec__for_each(region, &snapshot->space.memory.regions)
		want_words(wanted, snapshot, region->bytes, region->size);
	vec__for_each(change, &snapshot->changes)
		want_words(wanted, snapshot, change->stack.bytes, change->stack.size);
	vec__sort(&wanted->list, by_address);
}

/* A hex number and the spaces after it. */
static bool take_hex(struct cursor *line, u64 *value)
{
	size_t digits = 0;

	if (line->left > 2 && line->at[0] == '0' && tolower(line->at[1]) == 'x')
		cursor__take(line, 2);
	for (*value = 0; line->left && isxdigit(*line->at); digits++) {
		int c = tolower(*(const u8 *)cursor__take(line, 1));

		*value = *value << 4 | (c >= 'a' ? c - 'a' + 10 : c - '0');
	}
	if (!line->left || !isblank(*line->at))
		return false;
	while (line->left && isblank(*line->at))
		cursor__take(line, 1);
	return digits && digits <= 16;
}

static void match_line(struct wanted_list *wanted, struct cursor line, size_t *budget)
{
	u64 start, size;

	if (!take_hex(&line, &start) || !take_hex(&line, &size) || !line.left)
		return;
	/* A return address may be the first byte past its function. */
	for (size_t i = start ? vec__first_above(&wanted->list, address, start - 1) : 0;
	     i < wanted->list.nr && wanted->list.at[i].address - start <= size && *budget; i++) {
		struct wanted *entry = &wanted->list.at[i];

		--*budget;
		if (entry->address - start < size || !entry->name.left)
			*entry = (struct wanted){ entry->address, line, start, size };
	}
}

void perf_map__select(struct cursor text, struct snapshot *snapshot, struct strings *names)
{
	size_t budget = MAX_MAP_BYTES, nr = 0;
	struct wanted_list wanted = {};
	const u8 *newline, *last = NULL;

	collect(&wanted, snapshot);
	/* A last line with no end may be half written. */
	while (wanted.list.nr && text.left && (newline = memchr(text.at, '\n', text.left))) {
		match_line(&wanted, cursor__slice(&text, newline - text.at), &budget);
		cursor__take(&text, 1);
	}
	vec__for_each(entry, &wanted.list) {
		if (!entry->name.left || entry->name.at == last || nr++ >= MAX_JIT_NAMES)
			continue;
		last = entry->name.at;
		strings__add(names, "%.*s", (int)min(entry->name.left, MAX_NAME),
			     (const char *)last);
		vec__push(&snapshot->jit_symbols, (struct jit_symbol){ entry->start, entry->size,
								       *vec__last(&names->list) });
	}
	vec__exit(&wanted.list);
}

bool process__may_have_written(const struct process *victim, const struct stat *st)
{
	u64 started = clock_ns(CLOCK_REALTIME) - (monotonic_ns() - victim->start_time);

	return (st->st_uid == victim->uid || !st->st_uid) && st->st_nlink == 1 &&
	       stat__mtime(st) + TIME_SLACK >= started;
}

bool snapshot__has_jit_code(const struct snapshot *snapshot)
{
	vec__for_each(vma, &snapshot->space.vmas) {
		if (is_jit_code(vma))
			return true;
	}
	return false;
}

int perf_map__open(int root, const struct process *victim)
{
	struct stat st;
	int fd __close = open_plain_in(root, textf("/tmp/perf-%u.map", victim->ns_pid).s, &st);

	return fd >= 0 && process__may_have_written(victim, &st) ? take_fd(&fd) : -1;
}

void perf_map__add(int fd, struct snapshot *snapshot, struct strings *names)
{
	struct buffer text __buffer = {};
	const u8 *first;
	struct stat st;
	size_t size;

	if (fd < 0 || fstat(fd, &st) || !st.st_size)
		return;
	size = min((u64)st.st_size, MAX_MAP_BYTES);
	if (read_at(fd, buffer__reserve(&text, size), size, st.st_size - size))
		return;
	first = size < (u64)st.st_size ? memchr(text.data, '\n', size) : text.data;
	if (first)
		perf_map__select(cursor__of(first, size - (first - text.data)), snapshot, names);
}
