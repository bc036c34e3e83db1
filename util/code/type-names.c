// SPDX-License-Identifier: GPL-2.0-only
/* Writes a type's name. */
#include "code/types.h"

#define MAX_DEPTH      16
#define MAX_PARAMETERS 8
#define MAX_NAME       200

/* gcc puts an array's qualifier on its elements too. */
static bool has_qualified_elements(Dwarf_Die type, int qualifier)
{
	Dwarf_Die element = die__follow(&type, DW_AT_type);

	return element.addr && dwarf_tag(&type) == DW_TAG_array_type &&
	       dwarf_tag(&element) == qualifier;
}

static const char *keyword_of(Dwarf_Die *type)
{
	if (!die__is_c(*type) && die__string(type, DW_AT_name))
		return "";
	switch (dwarf_tag(type)) {
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return "struct ";
	case DW_TAG_union_type:
		return "union ";
	case DW_TAG_enumeration_type:
		return "enum ";
	default:
		return "";
	}
}

static void put_declaration(struct buffer *out, Dwarf_Die type, const char *inner, int depth);

static void put_parameters(struct buffer *out, Dwarf_Die *function, int depth)
{
	Dwarf_Die parameter;
	int nr = 0;

	buffer__putc(out, '(');
	die__for_each_child(parameter, function) {
		buffer__puts(out, nr ? ", " : "");
		if (nr++ == MAX_PARAMETERS || dwarf_tag(&parameter) != DW_TAG_formal_parameter) {
			buffer__puts(out, "...");
			break;
		}
		put_declaration(out, die__follow(&parameter, DW_AT_type), "", depth);
	}
	buffer__puts(out, nr ? ")" : "void)");
}

/* C wraps a declarator, @inner, from the inside out. */
static void put_declaration(struct buffer *out, Dwarf_Die type, const char *inner, int depth)
{
	Dwarf_Die next = die__follow(&type, DW_AT_type);
	const char *name = die__string(&type, DW_AT_name), *space = *inner ? " " : "";
	int tag = type.addr ? dwarf_tag(&type) : 0;
	struct buffer outer __buffer = {};
	u64 lengths[MAX_DIMENSIONS];

	if (!tag || depth >= MAX_DEPTH) {
		buffer__printf(out, "%s%s%s", tag ? "..." : "void", space, inner);
		return;
	}
	if (!name && tag == DW_TAG_array_type && die__syntax(&type) == SYNTAX_RUST &&
	    type__dimensions(type, lengths) == 1) {
		buffer__putc(out, '[');
		put_declaration(out, next, "", depth + 1);
		buffer__printf(out, "; %llu]", *lengths);
		return;
	}
	if (qualifier_of(tag) && next.addr && dwarf_tag(&next) == DW_TAG_pointer_type) {
		buffer__printf(&outer, " %s%s%s", qualifier_of(tag), space, inner);
	} else if (qualifier_of(tag)) {
		if (!has_qualified_elements(next, tag))
			buffer__printf(out, "%s ", qualifier_of(tag));
		buffer__puts(&outer, inner);
	} else if (!name && (tag == DW_TAG_pointer_type || type__is_reference(type))) {
		buffer__printf(&outer, "%s%s",
			       tag == DW_TAG_pointer_type   ? "*" :
			       tag == DW_TAG_reference_type ? "&" :
							      "&&",
			       inner);
	} else if (!name && (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type)) {
		buffer__printf(&outer, *inner == '*' || *inner == '&' ? "(%s)" : "%s", inner);
		if (tag == DW_TAG_subroutine_type)
			put_parameters(&outer, &type, depth + MAX_DEPTH / 3);
		for (size_t i = 0, nr = type__dimensions(type, lengths); i < nr; i++)
			buffer__printf(&outer, lengths[i] ? "[%llu]" : "[]", lengths[i]);
	} else {
		buffer__printf(out, "%s%.*s%s%s", keyword_of(&type), MAX_NAME, name ?: "{...}",
			       space, inner);
		return;
	}
	put_declaration(out, next, buffer__string(&outer), depth + 1);
}

void type__put_name(struct buffer *out, Dwarf_Die type)
{
	put_declaration(out, type, "", 0);
}
