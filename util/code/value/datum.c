// SPDX-License-Identifier: GPL-2.0-only
/* Reads the parts of an object, and finds them by name. */
#include "base/text.h"
#include "code/value/printer.h"

#define MAX_NESTING 16
#define MAX_OFFSET  (1ULL << 48) /* so that those of bad DWARF cannot add up to a small one */

bool datum__read(const struct datum *d, void *to, u64 size)
{
	if (!size || d->offset > MAX_OBJECT || size > MAX_OBJECT - d->offset ||
	    memchr(d->object->known + d->offset, false, size))
		return false;
	memcpy(to, d->object->bytes + d->offset, size);
	return true;
}

bool datum__integer(const struct datum *d, unsigned __int128 *value)
{
	u64 bits = d->bit_size ?: 8 * min(type__size(d->type), sizeof(*value) + 1);
	u64 size = (d->bit_offset + bits + 7) / 8, unused = 8 * sizeof(*value) - bits;

	*value = 0;
	if (!bits || size > sizeof(*value) || !datum__read(d, value, size))
		return false;
	*value = *value >> d->bit_offset << unused;
	*value = type__is_signed(d->type) ? (unsigned __int128)((__int128)*value >> unused) :
					    *value >> unused;
	return true;
}

struct datum datum__member(const struct datum *d, const struct member *member)
{
	struct datum part = *d;

	part.offset += min(member->offset, MAX_OFFSET);
	part.type = member->type;
	part.bit_offset = member->bit_offset;
	part.bit_size = member->bit_size;
	return part;
}

static bool is_step(struct member *member, const char *step)
{
	if (member->name)
		return !strcmp(member->name, step);
	return strchr(step, '<') && starts_with(die__string(&member->type, DW_AT_name) ?: "", step);
}

static bool find_member(struct printer *p, struct datum d, const char *step, int nesting,
			struct datum *found)
{
	struct member member;
	Dwarf_Die die;

	d.type = type__bare(d.type);
	if (!type__has_members(d.type) || nesting == MAX_NESTING)
		return false;
	die__for_each_child(die, &d.type) {
		if (++p->visits > MAX_VISITS)
			return false;
		if (!member__init(&member, &die))
			continue;
		*found = datum__member(&d, &member);
		if (is_step(&member, step) ||
		    (!member.name && find_member(p, *found, step, nesting + 1, found)))
			return true;
	}
	return false;
}

static bool follow_path(struct printer *p, struct datum d, const char *path, struct datum *found)
{
	for (;; d = *found) {
		size_t length = strcspn(path, ".|");

		if (!find_member(p, d, textf("%.*s", (int)length, path).s, 0, found))
			return false;
		if (path[length] != '.')
			return true;
		path += length + 1;
	}
}

bool datum__find(struct printer *p, const struct datum *d, const char *paths, struct datum *found)
{
	struct datum whole = *d;

	while (!follow_path(p, whole, paths, found)) {
		paths = strchr(paths, '|');
		if (!paths)
			return false;
		paths++;
	}
	return true;
}

static bool find_first_scalar(struct printer *p, struct datum d, int nesting, struct datum *found)
{
	struct member member;
	Dwarf_Die die;

	d.type = type__bare(d.type);
	*found = d;
	if (!type__has_members(d.type))
		return d.type.addr;
	die__for_each_child(die, &d.type) {
		if (++p->visits > MAX_VISITS || nesting == MAX_NESTING)
			return false;
		if (member__init(&member, &die) &&
		    find_first_scalar(p, datum__member(&d, &member), nesting + 1, found))
			return true;
	}
	return false;
}

bool datum__find_scalar(struct printer *p, const struct datum *d, const char *paths,
			struct datum *found)
{
	return datum__find(p, d, paths, found) && find_first_scalar(p, *found, 0, found);
}

bool datum__word(struct printer *p, const struct datum *d, const char *paths, u64 *word)
{
	unsigned __int128 value;
	struct datum part;

	if (!datum__find_scalar(p, d, paths, &part) || !datum__integer(&part, &value))
		return false;
	*word = (u64)value;
	return true;
}

bool printer__fetch(struct printer *p, struct object *object, u64 address, u64 size)
{
	memset(object->known, false, sizeof(object->known));
	object__read(object, p->view, 0, address, size);
	/* That may have opened another binary. */
	image__enter(p->image);
	return object->known[0];
}

bool printer__fetch_word(struct printer *p, u64 address, u64 *word)
{
	struct object object;

	return printer__fetch(p, &object, address, sizeof(*word)) &&
	       datum__read(&(struct datum){ &object }, word, sizeof(*word));
}
