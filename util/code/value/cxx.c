// SPDX-License-Identifier: GPL-2.0-only
/*
 * The strings, smart pointers and wrappers of the C++ library, by what they mean. In each list of
 * paths, those that begin with _M_ are libstdc++'s, and the rest are of libc++'s releases.
 */
#include "base/text.h"
#include "code/globals.h"
#include "code/value/printer.h"

#define GNU_STRING_SIZE	 32
#define LLVM_STRING_SIZE 24
#define MAX_ALTERNATIVES 256
#define MAX_TUPLE	 10 /* so that one digit tells its bases apart */

static bool is_declared_string(Dwarf_Die type)
{
	return dwarf_hasattr(&type, DW_AT_declaration) &&
	       starts_with(die__string(&type, DW_AT_name) ?: "", "basic_string<char,");
}

Dwarf_Die cxx__complete(struct printer *p, Dwarf_Die type)
{
	type = type__bare(type);
	/* A search takes time, and what is no template is mostly opaque on purpose. */
	if (!strchr(die__string(&type, DW_AT_name) ?: "", '<') ||
	    !dwarf_hasattr(&type, DW_AT_declaration) || is_declared_string(type))
		return type;
	return globals__complete(image__enter(p->image), type);
}

u64 cxx__size(struct printer *p, Dwarf_Die type)
{
	const char *abi;

	type = cxx__complete(p, type);
	if (!type.addr || !is_declared_string(type))
		return type__size(type);
	abi = globals__namespace(image__enter(p->image), type);
	return !strcmp(abi, "__cxx11") ? GNU_STRING_SIZE :
	       !strcmp(abi, "__1")     ? LLVM_STRING_SIZE :
					 0;
}

/* A short one lies in the object. libc++ has two layouts, with the flag at either end. */
static bool put_llvm_string(struct printer *p, const struct datum *d, bool is_data_first)
{
	struct datum flag = *d;
	u64 words[3];
	u8 byte;

	flag.offset += is_data_first ? LLVM_STRING_SIZE - 1 : 0;
	if (!datum__read(&flag, &byte, 1))
		return false;
	if (byte & (is_data_first ? 0x80 : 1)) {
		if (!datum__read(d, words, sizeof(words)))
			return false;
		put_string_at(p, words[is_data_first ? 0 : 2], words[1]);
		return true;
	}
	byte >>= !is_data_first;
	if (byte < LLVM_STRING_SIZE - 1)
		put_string(p, d->object, d->offset + !is_data_first, byte, true);
	else
		buffer__putc(p->out, '?');
	return true;
}

static bool put_counted(struct printer *p, const struct datum *d, const char *start,
			const char *length)
{
	u64 address, size;

	if (!datum__word(p, d, start, &address) || !datum__word(p, d, length, &size))
		return false;
	put_string_at(p, address, size);
	return true;
}

static bool put_basic_string(struct printer *p, const struct datum *d)
{
	struct datum data;
	u64 words[2];

	if (!is_declared_string(d->type)) {
		if (datum__find(p, d, "__r_.__value_.__l.__data_|__rep_.__l.__data_", &data))
			return put_llvm_string(p, d, data.offset == d->offset);
		return put_counted(p, d, "_M_dataplus._M_p", "_M_string_length");
	}
	if (cxx__size(p, d->type) == LLVM_STRING_SIZE)
		return put_llvm_string(p, d, false);
	if (cxx__size(p, d->type) != GNU_STRING_SIZE || !datum__read(d, words, sizeof(words)))
		return false;
	put_string_at(p, words[0], words[1]);
	return true;
}

static bool put_string_view(struct printer *p, const struct datum *d)
{
	return put_counted(p, d, "_M_str|__data_|__data", "_M_len|__size_|__size");
}

static bool put_smart_pointer(struct printer *p, const struct datum *d)
{
	struct datum pointer;
	u64 address;

	if (!datum__find_scalar(p, d, "_M_ptr|_M_t._M_t._Head_base<0|__ptr_", &pointer) ||
	    type__tag(pointer.type) != DW_TAG_pointer_type)
		return false;
	if (datum__read(&pointer, &address, sizeof(address)) && !address)
		buffer__puts(p->out, "nullptr");
	else
		put_datum(p, pointer);
	return true;
}

/* Its object may have been destroyed. */
static bool put_weak_pointer(struct printer *p, const struct datum *d)
{
	struct datum unfollowed = *d;

	unfollowed.is_whole = false;
	return put_smart_pointer(p, &unfollowed);
}

/* In braces if it is an optional too, whose nullopt would pass for that of the outer one. */
static void put_engaged(struct printer *p, struct datum value)
{
	Dwarf_Die type = type__bare(value.type);
	bool is_nested = starts_with(die__string(&type, DW_AT_name) ?: "", "optional<");

	buffer__puts(p->out, is_nested ? "{" : "");
	put_datum(p, value);
	buffer__puts(p->out, is_nested ? "}" : "");
}

static bool put_optional(struct printer *p, const struct datum *d)
{
	struct datum value;
	u64 is_engaged;

	if (!datum__find(p, d, "_M_payload._M_payload._M_value|_M_payload._M_payload|__val_",
			 &value))
		return false;
	if (!datum__word(p, d, "_M_payload._M_engaged|__engaged_", &is_engaged) || is_engaged > 1)
		buffer__putc(p->out, '?');
	else if (!is_engaged)
		buffer__puts(p->out, "nullopt");
	else
		put_engaged(p, value);
	return true;
}

/* Each union has one alternative, and the union of the rest. */
static bool find_alternative(struct printer *p, struct datum *at, u64 index)
{
	while (index--) {
		if (!datum__find(p, at, "_M_rest|__tail", at))
			return false;
	}
	if (!datum__find(p, at, "_M_first|__head.__value", at))
		return false;
	/* libstdc++ may keep it as raw bytes. */
	at->type = type__bare(at->type);
	if (starts_with(die__string(&at->type, DW_AT_name) ?: "", "_Uninitialized<"))
		at->type = type__template_argument(at->type, 0);
	return at->type.addr;
}

static bool put_variant(struct printer *p, const struct datum *d)
{
	struct datum value, field;
	u64 index;

	if (!datum__find(p, d, "_M_u|__impl_.__data|__impl.__data", &value) ||
	    !datum__find(p, d, "_M_index|__impl_.__index|__impl.__index", &field))
		return false;
	index = 0;
	if (type__size(field.type) > sizeof(u32) ||
	    !datum__read(&field, &index, type__size(field.type))) {
		buffer__putc(p->out, '?');
	} else if (index == (1ULL << 8 * type__size(field.type)) - 1) {
		buffer__puts(p->out, "valueless");
	} else {
		buffer__printf(p->out, "{index = %llu, value = ", index);
		if (index < MAX_ALTERNATIVES && find_alternative(p, &value, index))
			put_datum(p, value);
		else
			buffer__putc(p->out, '?');
		buffer__putc(p->out, '}');
	}
	return true;
}

static bool find_leaf(struct printer *p, const struct datum *d, u64 nr, struct datum *leaf)
{
	return datum__find(p, d, textf("_Head_base<%llu|__base_.__tuple_leaf<%llu", nr, nr).s,
			   leaf);
}

static bool put_tuple(struct printer *p, const struct datum *d)
{
	struct list list = {};
	struct datum leaf;

	while (list.length <= MAX_TUPLE && find_leaf(p, d, list.length, &leaf))
		list.length++;
	if (!list.length || list.length > MAX_TUPLE)
		return false;
	buffer__putc(p->out, '{');
	while (find_leaf(p, d, list.nr_written, &leaf) && list__next(p, &list)) {
		/* An empty class is a base, and no member. */
		if (datum__find(p, &leaf, "_M_head_impl|__value_", &leaf))
			put_item(p, leaf);
		else
			buffer__puts(p->out, "{}");
	}
	list__end(p, &list);
	buffer__putc(p->out, '}');
	return true;
}

static bool put_only_member(struct printer *p, const struct datum *d)
{
	struct datum member;

	if (!datum__find(p, d, "_M_elems|__elems_|_M_i|_M_b._M_p|_M_base._M_i|__a_.__a_value",
			 &member))
		return false;
	put_datum(p, member);
	return true;
}

bool cxx__put_class(struct printer *p, const struct datum *d, const char *name)
{
	static const struct {
		const char *prefix;
		bool (*put)(struct printer *p, const struct datum *d);
	} classes[] = {
		{ "basic_string<char,", put_basic_string },
		{ "basic_string_view<char,", put_string_view },
		{ "unique_ptr<", put_smart_pointer },
		{ "shared_ptr<", put_smart_pointer },
		{ "weak_ptr<", put_weak_pointer },
		{ "optional<", put_optional },
		{ "variant<", put_variant },
		{ "tuple<", put_tuple },
		{ "array<", put_only_member },
		{ "atomic<", put_only_member },
	};

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (starts_with(name, classes[i].prefix))
			return classes[i].put(p, d);
	}
	return false;
}
