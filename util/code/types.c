// SPDX-License-Identifier: GPL-2.0-only
#include "code/types.h"

#include "model/registers.h"

#define MAX_DEPTH      16
#define MAX_PARAMETERS 8
#define MAX_NAME       200

u64 die__number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	if (die->addr)
		dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

/* libdw looks for what DWARF 5's forms refer to in the same file, and not in the shared one. */
static Dwarf_Die *follow(Dwarf_Attribute *reference, Dwarf_Die *to)
{
	if (reference &&
	    (reference->form == DW_FORM_ref_sup4 || reference->form == DW_FORM_ref_sup8))
		reference->form = DW_FORM_GNU_ref_alt;
	return dwarf_formref_die(reference, to);
}

Dwarf_Attribute *die__attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *room)
{
	Dwarf_Die origin;

	for (int depth = 0; die && depth < MAX_DEPTH; depth++) {
		if (dwarf_attr(die, name, room))
			return room;
		die = follow(dwarf_attr(die, DW_AT_abstract_origin, room) ?:
				     dwarf_attr(die, DW_AT_specification, room),
			     &origin);
	}
	return NULL;
}

bool die__has_flag(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	bool flag = false;

	if (die->addr)
		dwarf_formflag(die__attribute(die, name, &attribute), &flag);
	return flag;
}

const char *die__string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return die->addr ? dwarf_formstring(die__attribute(die, name, &attribute)) : NULL;
}

Dwarf_Die die__follow(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die found;

	if (!die->addr || !follow(die__attribute(die, name, &attribute), &found))
		return (Dwarf_Die){};
	return found;
}

static const char *qualifier_of(int tag)
{
	switch (tag) {
	case DW_TAG_const_type:
		return "const";
	case DW_TAG_volatile_type:
		return "volatile";
	case DW_TAG_restrict_type:
		return "restrict";
	case DW_TAG_atomic_type:
		return "_Atomic";
	default:
		return NULL;
	}
}

/* gcc puts an array's qualifier on its elements too. */
static bool has_qualified_elements(Dwarf_Die type, int qualifier)
{
	Dwarf_Die element = die__follow(&type, DW_AT_type);

	return element.addr && dwarf_tag(&type) == DW_TAG_array_type &&
	       dwarf_tag(&element) == qualifier;
}

Dwarf_Die type__bare(Dwarf_Die type)
{
	for (int depth = 0; type.addr && depth < MAX_DEPTH; depth++) {
		int tag = dwarf_tag(&type);

		if (tag == DW_TAG_typedef || qualifier_of(tag))
			type = die__follow(&type, DW_AT_type);
		else if (dwarf_hasattr(&type, DW_AT_signature))
			type = die__follow(&type, DW_AT_signature);
		else
			return type;
	}
	return (Dwarf_Die){};
}

int type__tag(Dwarf_Die type)
{
	type = type__bare(type);
	return type.addr ? dwarf_tag(&type) : 0;
}

Dwarf_Die type__target(Dwarf_Die type)
{
	type = type__bare(type);
	return die__follow(&type, DW_AT_type);
}

bool type__is_reference(Dwarf_Die type)
{
	int tag = type__tag(type);

	return tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

bool type__has_members(Dwarf_Die type)
{
	int tag = type__tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* The length of a variable array is an expression or a reference, and so reads as 0. */
static u64 length_of(Dwarf_Die *range)
{
	Dwarf_Attribute attribute;
	Dwarf_Word last;

	if (!dwarf_formudata(dwarf_attr(range, DW_AT_upper_bound, &attribute), &last))
		return last + 1;
	return die__number(range, DW_AT_count);
}

size_t type__dimensions(Dwarf_Die type, u64 lengths[MAX_DIMENSIONS])
{
	Dwarf_Die range;
	size_t nr = 0;

	type = type__bare(type);
	die__for_each_child(range, &type) {
		if (dwarf_tag(&range) != DW_TAG_subrange_type)
			continue;
		if (nr == MAX_DIMENSIONS)
			return 0;
		lengths[nr++] = length_of(&range);
	}
	return nr;
}

u64 type__size(Dwarf_Die type)
{
	u64 count = 1, lengths[MAX_DIMENSIONS];

	for (int depth = 0; depth < MAX_DEPTH; depth++) {
		int tag;

		type = type__bare(type);
		tag = type__tag(type);
		if (tag == DW_TAG_pointer_type || type__is_reference(type))
			return count * WORD_SIZE;
		if (tag != DW_TAG_array_type)
			return count * die__number(&type, DW_AT_byte_size);
		for (size_t i = type__dimensions(type, lengths); i--;)
			count *= lengths[i];
		type = type__target(type);
	}
	return 0;
}

static const char *keyword_of(Dwarf_Die *type)
{
	Dwarf_Die unit;
	int language = dwarf_diecu(type, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
	bool is_c = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
		    language == DW_LANG_C11;

	if (!is_c && die__string(type, DW_AT_name))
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

/* Old DWARF has an expression that adds the offset. A virtual base has one that loads it. */
static bool find_offset(Dwarf_Die *die, u64 *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
	    dwarf_formudata(&attribute, &number)) {
		if (dwarf_getlocation(&attribute, &ops, &nr) || nr != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		number = ops->number;
	}
	*offset = number;
	return true;
}

bool member__init(struct member *member, Dwarf_Die *die)
{
	int tag = dwarf_tag(die);
	u64 bit;

	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    dwarf_hasattr(die, DW_AT_declaration) || !find_offset(die, &member->offset))
		return false;
	member->name = die__string(die, DW_AT_name);
	member->type = die__follow(die, DW_AT_type);
	member->bit_size = die__number(die, DW_AT_bit_size);
	bit = die__number(die, DW_AT_data_bit_offset);
	/* Before DWARF 4, it was counted from the top of a word that holds the field. */
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		bit = 8 * (die__number(die, DW_AT_byte_size) ?: type__size(member->type)) -
		      die__number(die, DW_AT_bit_offset) - member->bit_size;
	member->offset += bit / 8;
	member->bit_offset = bit % 8;
	return true;
}
