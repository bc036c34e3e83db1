// SPDX-License-Identifier: GPL-2.0-only
/* Numbers, characters and strings. */
#include "base/text.h"
#include "code/value/printer.h"

#define MAX_CODE_POINT 0x10ffff
#define MAX_UTF8       4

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

	if (size == sizeof(single) && datum__read(d, &single, size)) {
		value = single;
	} else if (size != sizeof(value) || !datum__read(d, &value, size)) {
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

bool type__is_character(Dwarf_Die type)
{
	u64 encoding;

	type = type__bare(type);
	encoding = die__number(&type, DW_AT_encoding);
	return (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char) &&
	       type__size(type) == 1;
}

bool type__is_plain_character(Dwarf_Die type)
{
	type = type__bare(type);
	return type__is_character(type) && !strcmp(die__string(&type, DW_AT_name) ?: "", "char");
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

static void put_rust_character(struct buffer *out, u32 code)
{
	bool is_plain = code >= ' ' && code <= '~' && code != '\'' && code != '\\';

	buffer__printf(out, is_plain ? "'%c'" : "'\\u{%x}'", code);
}

void put_number(struct printer *p, struct datum *d)
{
	u64 encoding = die__number(&d->type, DW_AT_encoding);
	const char *name = NULL;
	unsigned __int128 value;

	if (p->syntax == SYNTAX_RUST && !type__size(d->type)) {
		buffer__puts(p->out, "()");
		return;
	}
	if (encoding == DW_ATE_float) {
		put_float(p, d);
		return;
	}
	if (encoding == DW_ATE_complex_float || !datum__integer(d, &value)) {
		buffer__putc(p->out, '?');
		return;
	}
	if (p->syntax == SYNTAX_RUST && encoding == DW_ATE_UTF && value <= MAX_CODE_POINT) {
		put_rust_character(p->out, (u32)value);
		return;
	}
	if (dwarf_tag(&d->type) == DW_TAG_enumeration_type)
		name = enumerator_of(p, d->type, value);
	else if (encoding == DW_ATE_boolean && value <= 1)
		name = value ? "true" : "false";
	if (name)
		buffer__printf(p->out, "%.*s", MAX_STRING, name);
	else
		put_integer(p->out, value, type__is_signed(d->type));
	if (type__is_plain_character(d->type) && value >= ' ' && value <= '~')
		buffer__printf(p->out, " '%c'", (char)value);
}

/* Of a character beyond ASCII that is whole, and safe to show; else 0. */
static u64 length_of_utf8(const struct object *object, u64 at, u64 end)
{
	char bytes[MAX_UTF8 + 1] = "";
	int length;
	u32 code;

	for (u64 i = 0; i < MAX_UTF8 && at + i < end && object->known[at + i]; i++)
		bytes[i] = (char)object->bytes[at + i];
	length = utf8__decode(bytes, &code);
	return length > 1 && !is_control(code) ? length : 0;
}

/* Returns how many bytes it has taken. The strings of Rust and Go are UTF-8. */
static u64 put_character(struct printer *p, const struct object *object, u64 at, u64 end)
{
	u64 length = p->syntax == SYNTAX_C ? 0 : length_of_utf8(object, at, end);
	u8 c = object->bytes[at];

	if (length)
		buffer__add(p->out, object->bytes + at, length);
	else if (c == '"' || c == '\\')
		buffer__printf(p->out, "\\%c", c);
	else if (c == '\n' || c == '\t')
		buffer__puts(p->out, c == '\n' ? "\\n" : "\\t");
	else if (c < ' ' || c > '~')
		buffer__printf(p->out, p->syntax == SYNTAX_C ? "\\%03o" : "\\x%02x", c);
	else
		buffer__putc(p->out, (char)c);
	return length ?: 1;
}

void put_string(struct printer *p, const struct object *object, u64 at, u64 size, bool counted)
{
	u64 start = at, end = min(at + min(size, MAX_STRING), MAX_OBJECT);

	buffer__putc(p->out, '"');
	while (at < end && object->known[at] && (counted || object->bytes[at]))
		at += put_character(p, object, at, end);
	buffer__putc(p->out, '"');
	if (at - start < size &&
	    (counted || at >= MAX_OBJECT || !object->known[at] || object->bytes[at]))
		buffer__puts(p->out, "...");
}

void put_string_at(struct printer *p, u64 address, u64 size)
{
	struct object object;

	if (printer__fetch(p, &object, address, min(size, MAX_STRING)) || !size)
		put_string(p, &object, 0, size, true);
	else
		buffer__printf(p->out, "{size = %llu, data = 0x%llx}", size, address);
}
