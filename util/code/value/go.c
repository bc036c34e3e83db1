// SPDX-License-Identifier: GPL-2.0-only
/* Go's structs, strings and slices, as its literals are written. */
#include "base/text.h"
#include "code/value/printer.h"

static bool put_go_string(struct printer *p, const struct datum *d)
{
	u64 address, length;

	if (!datum__word(p, d, "str", &address) || !datum__word(p, d, "len", &length))
		return false;
	put_string_at(p, address, length);
	return true;
}

static bool put_slice(struct printer *p, const struct datum *d, const char *name)
{
	struct datum array;
	struct object first;
	u64 address, length;

	if (!datum__find(p, d, "array", &array) ||
	    !datum__read(&array, &address, sizeof(address)) || !datum__word(p, d, "len", &length))
		return false;
	if (!address && !length) {
		buffer__puts(p->out, "nil");
	} else if (length && !printer__fetch(p, &first, address, 1)) {
		buffer__printf(p->out, "{size = %llu, data = 0x%llx}", length, address);
	} else {
		buffer__printf(p->out, "%.*s{", MAX_STRING, name);
		put_items_at(p, d, type__target(array.type), address, length);
		buffer__putc(p->out, '}');
	}
	return true;
}

static bool put_nil_interface(struct printer *p, const struct datum *d)
{
	u64 type;

	if (!datum__word(p, d, "tab|_type", &type) || type)
		return false;
	buffer__puts(p->out, "nil");
	return true;
}

void go__put_struct(struct printer *p, const struct datum *d, const char *name)
{
	if ((!strcmp(name, "string") && put_go_string(p, d)) ||
	    (starts_with(name, "[]") && put_slice(p, d, name)) ||
	    (is_any_of(name, LIST("runtime.iface", "runtime.eface")) && put_nil_interface(p, d)))
		return;
	buffer__putc(p->out, '{');
	put_members(p, d, ": ");
	buffer__putc(p->out, '}');
}
