// SPDX-License-Identifier: GPL-2.0-only
#include "code/value-text.h"

#include <stdio.h>

#include "base/text.h"

/* Lists end once the text is this long. */
#define MAX_TEXT     240
#define MAX_STRING   80
#define MAX_ELEMENTS 16
#define MAX_DEPTH    4
#define MAX_NESTING  12
#define MAX_VISITS   4096

struct printer {
	struct buffer *out;
	const struct view *view;
	struct image *image;
	size_t end; /* of the room in out */
	size_t visits;
};

/* A part of an object. */
struct datum {
	const struct object *object;
	u64 offset;
	Dwarf_Die type;
	u32 bit_offset, bit_size;
	int depth; /* 0 for the variable itself */
};

static void put_datum(struct printer *p, struct datum d);

static bool read_bytes(const struct datum *d, void *to, u64 size)
{
	if (!size || d->offset > MAX_OBJECT || size > MAX_OBJECT - d->offset ||
	    memchr(d->object->known + d->offset, false, size))
		return false;
	memcpy(to, d->object->bytes + d->offset, size);
	return true;
}

static bool is_signed(Dwarf_Die type)
{
	u64 encoding;

	if (type__tag(type) == DW_TAG_enumeration_type && type__target(type).addr)
		type = type__target(type);
	type = type__bare(type);
	encoding = die__number(&type, DW_AT_encoding);
	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static bool read_integer(const struct datum *d, unsigned __int128 *value)
{
	u64 bits = d->bit_size ?: 8 * min(type__size(d->type), sizeof(*value) + 1);
	u64 size = (d->bit_offset + bits + 7) / 8, unused = 8 * sizeof(*value) - bits;

	*value = 0;
	if (!bits || size > sizeof(*value) || !read_bytes(d, value, size))
		return false;
	*value = *value >> d->bit_offset << unused;
	*value = is_signed(d->type) ? (unsigned __int128)((__int128)*value >> unused) :
				      *value >> unused;
	return true;
}

static void put_digits(struct buffer *out, unsigned __int128 value)
{
	if (value >= 10)
		put_digits(out, value / 10);
	buffer__putc(out, (char)('0' + value % 10));
}

static void put_integer(struct buffer *out, unsigned __int128 value, bool has_sign)
{
	bool is_negative = has_sign && (__int128)value < 0;

	buffer__puts(out, is_negative ? "-" : "");
	put_digits(out, is_negative ? -value : value);
}

/* With the fewest digits that read back as the same number. */
static void put_float(struct printer *p, const struct datum *d)
{
	u64 size = type__size(d->type);
	struct text text;
	double value;
	float single;

	if (size == sizeof(single) && read_bytes(d, &single, size)) {
		value = single;
	} else if (size != sizeof(value) || !read_bytes(d, &value, size)) {
		buffer__putc(p->out, '?');
		return;
	}
	for (int digits = 6; digits <= 17; digits++) {
		text = textf("%.*g", digits, value);
		if (size == sizeof(value) ? strtod(text.s, NULL) == value :
					    strtof(text.s, NULL) == (float)value)
			break;
	}
	buffer__puts(p->out, text.s);
}

static bool is_character(Dwarf_Die type)
{
	u64 encoding;

	type = type__bare(type);
	encoding = die__number(&type, DW_AT_encoding);
	return (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char) &&
	       type__size(type) == 1;
}

/* uint8_t is a character to DWARF, and a number to everybody else. */
static bool is_plain_character(Dwarf_Die type)
{
	type = type__bare(type);
	return is_character(type) && !strcmp(die__string(&type, DW_AT_name) ?: "", "char");
}

static const char *enumerator_of(struct printer *p, Dwarf_Die type, u64 value)
{
	u64 size = type__size(type), mask = size < WORD_SIZE ? (1ULL << 8 * size) - 1 : ~0ULL;
	Dwarf_Die die;

	die__for_each_child(die, &type) {
		if (++p->visits > MAX_VISITS)
			break;
		if (dwarf_tag(&die) == DW_TAG_enumerator &&
		    !((die__number(&die, DW_AT_const_value) ^ value) & mask))
			return die__string(&die, DW_AT_name);
	}
	return NULL;
}

static void put_number(struct printer *p, struct datum *d)
{
	u64 encoding = die__number(&d->type, DW_AT_encoding);
	const char *name = NULL;
	unsigned __int128 value;

	if (encoding == DW_ATE_float) {
		put_float(p, d);
		return;
	}
	if (encoding == DW_ATE_complex_float || !read_integer(d, &value)) {
		buffer__putc(p->out, '?');
		return;
	}
	if (dwarf_tag(&d->type) == DW_TAG_enumeration_type)
		name = enumerator_of(p, d->type, value);
	else if (encoding == DW_ATE_boolean && value <= 1)
		name = value ? "true" : "false";
	if (name)
		buffer__printf(p->out, "%.*s", MAX_STRING, name);
	else
		put_integer(p->out, value, is_signed(d->type));
	if (is_plain_character(d->type) && value >= ' ' && value <= '~')
		buffer__printf(p->out, " '%c'", (char)value);
}

/* Up to a NUL, unless it is @counted. "..." follows it if it goes on. */
static void put_string(struct buffer *out, const struct object *object, u64 at, u64 size,
		       bool counted)
{
	u64 end = at + min(size, MAX_STRING), nr = 0;

	buffer__putc(out, '"');
	for (; at < min(end, MAX_OBJECT) && object->known[at] && (counted || object->bytes[at]);
	     at++, nr++) {
		u8 c = object->bytes[at];

		if (c == '"' || c == '\\')
			buffer__printf(out, "\\%c", c);
		else if (c == '\n' || c == '\t')
			buffer__puts(out, c == '\n' ? "\\n" : "\\t");
		else
			buffer__printf(out, c < ' ' || c > '~' ? "\\%03o" : "%c", c);
	}
	buffer__putc(out, '"');
	if (nr < size && (counted || at >= MAX_OBJECT || !object->known[at] || object->bytes[at]))
		buffer__puts(out, "...");
}

/* Returns false if nothing there is known. */
static bool fetch(struct printer *p, struct object *object, u64 address, u64 size)
{
	memset(object->known, false, sizeof(object->known));
	object__read(object, p->view, 0, address, size);
	/* That may have opened another binary. */
	image__enter(p->image);
	return object->known[0];
}

static void put_function(struct printer *p, u64 address)
{
	struct frame frame = { .ip = address };

	view__name(p->view, &frame);
	image__enter(p->image);
	if (frame.function && !frame.function_offset)
		buffer__printf(p->out, " <%.*s>", MAX_STRING, frame.function);
}

static void put_pointer(struct printer *p, const struct datum *d)
{
	struct object object;
	struct datum target = { &object, 0, type__target(d->type), .depth = 1 };
	u64 address;

	if (!read_bytes(d, &address, sizeof(address))) {
		buffer__putc(p->out, '?');
		return;
	}
	buffer__printf(p->out, "%s0x%llx", type__is_reference(d->type) ? "@" : "", address);
	if (type__tag(target.type) == DW_TAG_subroutine_type) {
		put_function(p, address);
	} else if (is_character(target.type) && !type__is_reference(d->type) &&
		   (!d->depth || is_plain_character(target.type))) {
		if (!fetch(p, &object, address, MAX_STRING + 1))
			return;
		buffer__putc(p->out, ' ');
		put_string(p->out, &object, 0, ~0ULL, false);
	} else if (!d->depth && fetch(p, &object, address, type__size(target.type))) {
		buffer__puts(p->out, type__has_members(target.type) ? " " : " -> ");
		put_datum(p, target);
	}
}

static bool has_room(struct printer *p)
{
	return p->out->size < p->end && ++p->visits < MAX_VISITS;
}

static void put_elements(struct printer *p, struct datum d, const u64 *lengths, size_t nr)
{
	u64 size = type__size(d.type), i = 0;

	if (nr == 1 && is_plain_character(d.type) && object__has_any(d.object, d.offset, 1)) {
		put_string(p->out, d.object, d.offset, *lengths, false);
		return;
	}
	for (size_t inner = 1; inner < nr; inner++)
		size *= lengths[inner];
	buffer__putc(p->out, '{');
	for (; i < min(*lengths, MAX_ELEMENTS) && has_room(p) && size <= MAX_OBJECT &&
	       object__has_any(d.object, d.offset, MAX_OBJECT);
	     i++, d.offset += size) {
		buffer__puts(p->out, i ? ", " : "");
		if (nr > 1)
			put_elements(p, d, lengths + 1, nr - 1);
		else
			put_datum(p, d);
	}
	buffer__puts(p->out, !i ? "...}" : i < *lengths ? ", ...}" : "}");
}

static struct datum part_of(const struct datum *d, const struct member *member)
{
	return (struct datum){ d->object,	 d->offset + min(member->offset, MAX_OBJECT),
			       member->type,	 member->bit_offset,
			       member->bit_size, d->depth + 1 };
}

/* Searches a library's class, but not the parts with other names, which hold the user's. */
static bool find_part(struct printer *p, struct datum d, const char *name, struct datum *found)
{
	struct member member;
	Dwarf_Die die;

	d.type = type__bare(d.type);
	if (!type__has_members(d.type) || d.depth > MAX_DEPTH + MAX_NESTING)
		return false;
	die__for_each_child(die, &d.type) {
		if (++p->visits > MAX_VISITS)
			return false;
		if (!member__init(&member, &die))
			continue;
		*found = part_of(&d, &member);
		if (member.name && !strcmp(member.name, name) && !type__has_members(member.type))
			return true;
		if (find_part(p, part_of(&d, &member), name, found))
			return true;
	}
	return false;
}

static bool read_part(struct printer *p, const struct datum *d, const char *name, u64 *word,
		      Dwarf_Die *target)
{
	struct datum part;

	if (!find_part(p, *d, name, &part))
		return false;
	if (target)
		*target = type__target(part.type);
	return read_bytes(&part, word, sizeof(*word));
}

static bool put_counted_string(struct printer *p, const struct datum *d, const char *start,
			       const char *length)
{
	struct object object;
	u64 address, size;
	Dwarf_Die element;

	if (!read_part(p, d, start, &address, &element) || !read_part(p, d, length, &size, NULL) ||
	    type__size(element) != 1)
		return false;
	if (fetch(p, &object, address, min(size, MAX_STRING)) || !size)
		put_string(p->out, &object, 0, size, true);
	else
		buffer__printf(p->out, "{size = %llu, data = 0x%llx}", size, address);
	return true;
}

static bool put_vector(struct printer *p, const struct datum *d)
{
	struct object object;
	struct datum first = { &object, .depth = d->depth + 1 };
	u64 start, end, length;

	if (!read_part(p, d, "_M_start", &start, &first.type) ||
	    !read_part(p, d, "_M_finish", &end, NULL) || !type__size(first.type))
		return false;
	length = (end - start) / type__size(first.type);
	buffer__printf(p->out, "{size = %llu, data = ", length);
	if (length && fetch(p, &object, start, end - start))
		put_elements(p, first, &length, 1);
	else
		buffer__printf(p->out, "0x%llx", start);
	buffer__putc(p->out, '}');
	return true;
}

/* The commonest classes of libstdc++ and Rust, by what they mean. */
static bool put_library_class(struct printer *p, struct datum *d)
{
	const char *name = die__string(&d->type, DW_AT_name) ?: "";
	struct datum part;

	if (starts_with(name, "basic_string<"))
		return put_counted_string(p, d, "_M_p", "_M_string_length");
	if (starts_with(name, "basic_string_view<"))
		return put_counted_string(p, d, "_M_str", "_M_len");
	if (!strcmp(name, "&str"))
		return put_counted_string(p, d, "data_ptr", "length");
	if (starts_with(name, "vector<"))
		return put_vector(p, d);
	if (!(starts_with(name, "unique_ptr<") && type__size(d->type) == WORD_SIZE &&
	      find_part(p, *d, "_M_head_impl", &part)) &&
	    !(starts_with(name, "shared_ptr<") && find_part(p, *d, "_M_ptr", &part)))
		return false;
	part.depth = d->depth;
	put_datum(p, part);
	return true;
}

/* Those of a base class go in the same list. Returns false if it has had to stop. */
static bool put_members(struct printer *p, struct datum d, size_t start, int nesting)
{
	struct member member;
	Dwarf_Die die;

	d.type = type__bare(d.type);
	die__for_each_child(die, &d.type) {
		struct datum part;

		if (dwarf_tag(&die) == DW_TAG_variant_part)
			return false;
		if (!member__init(&member, &die) || starts_with(member.name ?: "", "_vptr"))
			continue;
		part = part_of(&d, &member);
		if (!has_room(p) || nesting == MAX_NESTING || part.offset >= MAX_OBJECT)
			return false;
		if (dwarf_tag(&die) == DW_TAG_inheritance) {
			part.depth = d.depth;
			if (!put_members(p, part, start, nesting + 1))
				return false;
			continue;
		}
		buffer__puts(p->out, p->out->size > start ? ", " : "");
		if (member.name)
			buffer__printf(p->out, "%.*s = ", MAX_STRING, member.name);
		put_datum(p, part);
	}
	return !dwarf_hasattr(&d.type, DW_AT_declaration);
}

static void put_datum(struct printer *p, struct datum d)
{
	u64 lengths[MAX_DIMENSIONS] = {};
	size_t nr, start;
	int tag;

	d.type = type__bare(d.type);
	tag = type__tag(d.type);
	if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) {
		put_number(p, &d);
	} else if (tag == DW_TAG_pointer_type || type__is_reference(d.type)) {
		put_pointer(p, &d);
	} else if (tag != DW_TAG_array_type && !type__has_members(d.type)) {
		buffer__putc(p->out, '?');
	} else if (d.depth >= MAX_DEPTH) {
		buffer__puts(p->out, "{...}");
	} else if (tag == DW_TAG_array_type) {
		nr = type__dimensions(d.type, lengths);
		d.type = type__target(d.type);
		d.depth++;
		put_elements(p, d, lengths, max(nr, 1));
	} else if (!put_library_class(p, &d)) {
		buffer__putc(p->out, '{');
		start = p->out->size;
		if (!put_members(p, d, start, 0))
			buffer__puts(p->out, p->out->size > start ? ", ..." : "...");
		buffer__putc(p->out, '}');
	}
}

void object__put(struct buffer *out, const struct view *view, struct image *image,
		 const struct object *object, Dwarf_Die type)
{
	struct printer p = { out, view, image, out->size + MAX_TEXT };

	put_datum(&p, (struct datum){ object, 0, type });
}
