// SPDX-License-Identifier: GPL-2.0-only
/* Rust's structs, tuples and enums, and its library's types, much as Debug writes them. */
#include "base/text.h"
#include "code/value/printer.h"

#define VEC_POINTER "buf.inner.ptr|buf.ptr"
#define MAX_BUCKETS MAX_OBJECT
#define BUCKET_FREE 0x80

static bool put_text(struct printer *p, const struct datum *d)
{
	u64 address, length;
	struct datum bytes;

	if (!datum__find(p, d, "vec|inner.inner.inner|inner.inner|inner.__0", &bytes) ||
	    !datum__word(p, &bytes, VEC_POINTER, &address) ||
	    !datum__word(p, &bytes, "len", &length))
		return false;
	put_string_at(p, address, length);
	return true;
}

static void put_sequence(struct printer *p, const struct datum *d, Dwarf_Die type, u64 address,
			 u64 length)
{
	struct object first;

	if (length && !printer__fetch(p, &first, address, 1)) {
		buffer__printf(p->out, "{size = %llu, data = 0x%llx}", length, address);
		return;
	}
	buffer__putc(p->out, '[');
	put_items_at(p, d, type, address, length);
	buffer__putc(p->out, ']');
}

static bool put_vec(struct printer *p, const struct datum *d)
{
	u64 address, length;

	if (!datum__word(p, d, VEC_POINTER, &address) || !datum__word(p, d, "len", &length))
		return false;
	put_sequence(p, d, type__template_argument(d->type, 0), address, length);
	return true;
}

/* What @name, that of a reference, a pointer or a Box, points to. */
static const char *pointee_of(const char *name)
{
	static const char *const prefixes[] = { "&mut ", "&", "*const ", "*mut ",
						"alloc::boxed::Box<" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (starts_with(name, prefixes[i]))
			return name + strlen(prefixes[i]);
	}
	return "";
}

static bool put_slice(struct printer *p, const struct datum *d, const char *name)
{
	const char *pointee = pointee_of(name);
	struct datum pointer;
	u64 address, length;

	if (!*pointee || !datum__find(p, d, "data_ptr", &pointer) ||
	    !datum__read(&pointer, &address, sizeof(address)) ||
	    !datum__word(p, d, "length", &length))
		return false;
	if (*pointee == '[')
		put_sequence(p, d, type__target(pointer.type), address, length);
	else if (is_any_of(pointee, LIST("str", "std::path::Path", "std::ffi::os_str::OsStr")) ||
		 starts_with(pointee, "str,"))
		put_string_at(p, address, length);
	else
		return false;
	return true;
}

/* The address is that of the value, behind the two counts, as Rc::as_ptr() gives it. */
static bool put_counted_pointer(struct printer *p, const struct datum *d)
{
	struct datum pointer, inner, value;
	u64 address;

	if (!datum__find_scalar(p, d, "ptr", &pointer) ||
	    type__tag(pointer.type) != DW_TAG_pointer_type ||
	    !datum__read(&pointer, &address, sizeof(address)))
		return false;
	inner = (struct datum){ .type = type__target(pointer.type) };
	if (!datum__find(p, &inner, "value|data", &value))
		return false;
	put_pointer_to(p, d, value.type, address + value.offset);
	return true;
}

static bool put_non_null(struct printer *p, const struct datum *d)
{
	struct datum pointer;

	if (!datum__find(p, d, "pointer", &pointer))
		return false;
	put_datum(p, pointer);
	return true;
}

/* @entry is the type of a bucket, which in a set has no value. */
static void put_entry(struct printer *p, const struct datum *d, Dwarf_Die entry, u64 address)
{
	struct datum pair = { .type = entry }, part;

	if (datum__find(p, &pair, "__0", &part))
		put_item_at(p, d, part.type, address + part.offset);
	if (datum__find(p, &pair, "__1", &part) && type__size(part.type)) {
		buffer__puts(p->out, ": ");
		put_item_at(p, d, part.type, address + part.offset);
	}
}

/* A byte for each bucket lies at ctrl, and the buckets go down from there. */
static bool put_hash_table(struct printer *p, const struct datum *d)
{
	struct list list = {};
	struct object states;
	struct datum table;
	Dwarf_Die entry;
	u64 ctrl, last;

	if (!datum__find(p, d, "base.table|base.map.table", &table) ||
	    !datum__word(p, &table, "table.ctrl", &ctrl) ||
	    !datum__word(p, &table, "table.bucket_mask", &last) ||
	    !datum__word(p, &table, "table.items", &list.length))
		return false;
	entry = type__template_argument(table.type, 0);
	printer__fetch(p, &states, ctrl, last + 1);
	buffer__putc(p->out, '{');
	for (u64 i = 0; i < MAX_BUCKETS && states.known[i]; i++) {
		u64 address = ctrl - (i + 1) * type__size(entry);

		if (!(states.bytes[i] & BUCKET_FREE) && list__next_at(p, &list, address))
			put_entry(p, d, entry, address);
	}
	list__end(p, &list);
	buffer__putc(p->out, '}');
	return true;
}

static bool put_library_type(struct printer *p, const struct datum *d, const char *name)
{
	if (is_any_of(name, LIST("String", "PathBuf", "OsString")))
		return put_text(p, d);
	if (starts_with(name, "Vec<"))
		return put_vec(p, d);
	if (starts_with_any(name, LIST("Rc<", "Arc<")))
		return put_counted_pointer(p, d);
	if (starts_with(name, "NonNull<"))
		return put_non_null(p, d);
	if (starts_with_any(name, LIST("HashMap<", "HashSet<")))
		return put_hash_table(p, d);
	return put_slice(p, d, name);
}

/* A value of 128 bits is a block. */
static bool has_tag(Dwarf_Die *variant, unsigned __int128 tag, u64 size)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	u64 value;

	if (size > WORD_SIZE &&
	    !dwarf_formblock(dwarf_attr(variant, DW_AT_discr_value, &attribute), &block))
		return block.length == sizeof(tag) && !memcmp(block.data, &tag, sizeof(tag));
	value = die__number(variant, DW_AT_discr_value);
	return !memcmp(&value, &tag, min(size, sizeof(value)));
}

/* The variant that has no value of its own is the one whose data has the tag's place. */
static bool find_variant(struct printer *p, const struct datum *d, Dwarf_Die *variants,
			 struct member *chosen)
{
	Dwarf_Die field = die__follow(variants, DW_AT_discr), variant, found = {};
	unsigned __int128 tag = 0;
	struct member member = {};
	struct datum part;

	if (field.addr) {
		if (!member__init(&member, &field))
			return false;
		part = datum__member(d, &member);
		if (!datum__integer(&part, &tag))
			return false;
	}
	die__for_each_child(variant, variants) {
		if (++p->visits > MAX_VISITS)
			return false;
		if (dwarf_tag(&variant) != DW_TAG_variant)
			continue;
		if (dwarf_hasattr(&variant, DW_AT_discr_value) ?
			    has_tag(&variant, tag, type__size(member.type)) :
			    !found.addr)
			found = variant;
	}
	return found.addr && !dwarf_child(&found, &field) && member__init(chosen, &field);
}

/* "Point { x: 1 }", "Meters(5)", "(1, 2)" or "Quit". */
static void put_fields(struct printer *p, const struct datum *d, const char *name)
{
	Dwarf_Die type = type__bare(d->type);
	struct datum first, second;

	buffer__printf(p->out, "%.*s", (int)min(strcspn(name, "<("), MAX_STRING), name);
	if (datum__find(p, d, "__0", &first)) {
		buffer__putc(p->out, '(');
		/* Some(x) stands for x, and so may follow a pointer. */
		if (datum__find(p, d, "__1", &second))
			put_members(p, d, NULL);
		else
			put_datum(p, first);
		buffer__putc(p->out, ')');
	} else if (die__child(&type, DW_TAG_member).addr) {
		buffer__puts(p->out, " { ");
		put_members(p, d, ": ");
		buffer__puts(p->out, " }");
	} else if (*name == '(') {
		buffer__puts(p->out, "()");
	}
}

void rust__put_struct(struct printer *p, const struct datum *d, const char *name)
{
	Dwarf_Die type = d->type, variants = die__child(&type, DW_TAG_variant_part);
	struct member chosen;
	struct datum variant;

	if (!variants.addr) {
		if (!put_library_type(p, d, name))
			put_fields(p, d, name);
	} else if (find_variant(p, d, &variants, &chosen)) {
		variant = datum__member(d, &chosen);
		put_fields(p, &variant, chosen.name ?: "");
	} else {
		buffer__putc(p->out, '?');
	}
}
