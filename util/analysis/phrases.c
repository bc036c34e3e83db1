// SPDX-License-Identifier: GPL-2.0-only
/* The wording that the rules share. */
#include <ctype.h>
#include "analysis/rules.h"

bool conclude(struct cause *cause, const char *format, ...)
{
	struct buffer text = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	cause->summary = buffer__take_string(&text);
	return true;
}

struct text access_text(const struct facts *f)
{
	const char *verb = f->access == MAPPING_WRITE ? "write to" : "read of";

	if (f->access == MAPPING_EXEC && f->arrival == ARRIVED_UNKNOWN)
		verb = "jump to";
	else if (f->access == MAPPING_EXEC)
		verb = f->arrival == ARRIVED_BY_CALL ? "call to" : "return to";
	return textf("%s 0x%llx", verb, f->address);
}

char *describe_vma(const struct vma *vma)
{
	if (vma->map.flags & MAPPING_HEAP)
		return xstrdup("the heap");
	if (vma->map.flags & MAPPING_STACK)
		return xstrdup("the main stack");
	if (vma->map.flags & (MAPPING_FILE | MAPPING_VDSO))
		return xstrdup(path__base(vma__name(vma)));
	return xasprintf("an anonymous mapping of %s", size_text(vma->map.end - vma->map.start).s);
}

char *describe_symbol(const struct facts *f)
{
	if (!f->symbol)
		return xstrdup("");
	return f->symbol_offset ? xasprintf(" (%s+0x%llx)", f->symbol, f->symbol_offset) :
				  xasprintf(" (%s)", f->symbol);
}

static const char *poison_name(u64 value)
{
	static const struct {
		u32 word;
		const char *name;
	} poisons[] = {
		{ 0x5a5a5a5a, "0x5a poison, as jemalloc puts in freed memory" },
		{ 0xa5a5a5a5, "0xa5 poison, as jemalloc puts in new memory" },
		{ 0x6b6b6b6b, "0x6b poison, a fill for freed memory" },
		{ 0xdddddddd, "0xdd poison, a fill for freed memory" },
		{ 0xcdcdcdcd, "0xcd poison, a fill for uninitialised memory" },
		{ 0xaaaaaaaa, "0xaa poison, clang's fill for unset variables" },
		{ 0xfefefefe, "0xfe poison, gcc's fill for unset variables" },
		{ 0xbebebebe, "0xbe poison, ASan's fill for new memory" },
		{ 0xe5e5e5e5, "0xe5 poison, Firefox's fill for freed memory" },
		{ 0xdeadbeef, "the 0xdeadbeef poison" },
		{ 0xdeadc0de, "the 0xdeadc0de poison" },
		{ 0xbaadf00d, "the 0xbaadf00d poison" },
		{ 0xfeeefeee, "the 0xfeeefeee poison" },
	};

	/* The low half may have had an offset added. */
	for (size_t i = 0; i < ARRAY_SIZE(poisons); i++) {
		if (value >> 32 == poisons[i].word ||
		    (value >> 32 == 0 && (u32)value - poisons[i].word < 256))
			return poisons[i].name;
	}
	return value >> 48 == 0xdead ? "a 0xdead poison" : NULL;
}

struct text pattern_text(u64 value)
{
	char bytes[sizeof(value) + 1] = "";
	size_t printable = 0;

	if (poison_name(value))
		return textf("%s", poison_name(value));
	memcpy(bytes, &value, sizeof(value));
	while (printable < sizeof(value) && isprint((u8)bytes[printable]))
		printable++;
	/* Six characters make a canonical address; the heap's begin with U or V. */
	if (printable >= 7 ? printable == strlen(bytes) :
			     printable == 6 && !(value >> 48) && !strchr("UV", bytes[5]))
		return textf("the text \"%s\"", bytes);
	if (value && value == (u8)value * 0x0101010101010101ULL && value != ~0ULL)
		return textf("the byte %#x repeated, as by a fill or poison", (u8)value);
	return (struct text){};
}
