// SPDX-License-Identifier: GPL-2.0-only
#include "code/types.h"

#include "model/registers.h"

#define MAX_DEPTH     16
#define MAX_CHILDREN  4096
#define MAX_ALIGNMENT 4096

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

Dwarf_Die die__child(Dwarf_Die *parent, int tag)
{
	int budget = MAX_CHILDREN;
	Dwarf_Die die;

	die__for_each_child(die, parent) {
		if (dwarf_tag(&die) == tag)
			return die;
		if (!--budget)
			break;
	}
	return (Dwarf_Die){};
}

/* In a split unit, the dwarf_decl_file() of libdw 0.188 fails an assertion. */
const char *die__declared_file(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (!die->addr ||
	    dwarf_formudata(die__attribute(die, DW_AT_decl_file, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

static int language_of(Dwarf_Die die)
{
	Dwarf_Die unit;

	return die.addr && dwarf_diecu(&die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
}

bool die__is_cxx(Dwarf_Die die)
{
	int language = language_of(die);

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

bool die__is_c(Dwarf_Die die)
{
	int language = language_of(die);

	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

enum syntax die__syntax(Dwarf_Die *die)
{
	int language = language_of(*die);

	if (language == DW_LANG_Rust)
		return SYNTAX_RUST;
	return language == DW_LANG_Go ? SYNTAX_GO : SYNTAX_C;
}

const char *qualifier_of(int tag)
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

static u64 alignment_of(Dwarf_Die type, int depth, int *budget)
{
	u64 largest = die__number(&type, DW_AT_alignment);
	struct member member;
	Dwarf_Die die;

	type = type__bare(type);
	largest = largest ?: die__number(&type, DW_AT_alignment);
	if (largest || depth == MAX_DEPTH)
		return largest;
	if (type__tag(type) == DW_TAG_array_type)
		return alignment_of(type__target(type), depth + 1, budget);
	if (!type__has_members(type))
		return type__size(type) >>
		       (die__number(&type, DW_AT_encoding) == DW_ATE_complex_float);
	if (dwarf_hasattr(&type, DW_AT_declaration))
		return 0;
	largest = 1;
	die__for_each_child(die, &type) {
		u64 its;

		if (--*budget < 0)
			return 0;
		if (!member__init(&member, &die))
			continue;
		its = die__number(&die, DW_AT_alignment) ?:
			      alignment_of(member.type, depth + 1, budget);
		if (!its)
			return 0;
		/* In a packed struct, it is not aligned. */
		if (member.bit_size || member.offset % its == 0)
			largest = max(largest, its);
	}
	return largest;
}

u64 type__alignment(Dwarf_Die type)
{
	u64 alignment = alignment_of(type, 0, &(int){ MAX_CHILDREN });

	return alignment <= MAX_ALIGNMENT ? alignment : 0;
}

Dwarf_Die type__template_argument(Dwarf_Die type, int nr)
{
	int budget = MAX_CHILDREN;
	Dwarf_Die die;

	type = type__bare(type);
	die__for_each_child(die, &type) {
		if (dwarf_tag(&die) == DW_TAG_template_type_parameter && !nr--)
			return die__follow(&die, DW_AT_type);
		if (!--budget)
			break;
	}
	return (Dwarf_Die){};
}

bool type__is_signed(Dwarf_Die type)
{
	u64 encoding;

	if (type__tag(type) == DW_TAG_enumeration_type && type__target(type).addr)
		type = type__target(type);
	type = type__bare(type);
	encoding = die__number(&type, DW_AT_encoding);
	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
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
