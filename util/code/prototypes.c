// SPDX-License-Identifier: GPL-2.0-only
#include "code/prototypes.h"

#include "code/layout.h"
#include "model/registers.h"

#define MAX_REGISTERS_EACH 2

static u32 registers_for(Dwarf_Die type)
{
	Dwarf_Die bare = type__bare(type);

	if (type__tag(type) == DW_TAG_base_type &&
	    die__number(&bare, DW_AT_encoding) == DW_ATE_float)
		return 0;
	return type__size(type) && type__size(type) <= WORD_SIZE ? 1 : MAX_REGISTERS_EACH;
}

struct parameters prototype__parameters(Dwarf_Die prototype)
{
	/* A struct may be returned through a pointer, which is then passed first. */
	struct parameters found = { .nr_registers = type__has_members(
					    die__follow(&prototype, DW_AT_type)) };
	Dwarf_Die die;

	die__for_each_child(die, &prototype) {
		if (dwarf_tag(&die) == DW_TAG_unspecified_parameters ||
		    dwarf_tag(&die) == DW_TAG_GNU_formal_parameter_pack)
			return (struct parameters){};
		if (dwarf_tag(&die) != DW_TAG_formal_parameter)
			continue;
		found.nr++;
		found.nr_registers += registers_for(die__follow(&die, DW_AT_type));
	}
	found.are_known = found.nr || die__has_flag(&prototype, DW_AT_prototyped);
	return found;
}

static const char *struct_behind(Dwarf_Die *die)
{
	return type__struct_name(type__target(die__follow(die, DW_AT_type))) ?: "";
}

bool prototype__passes(Dwarf_Die prototype, const char *name)
{
	Dwarf_Die die;

	die__for_each_child(die, &prototype) {
		if (dwarf_tag(&die) == DW_TAG_formal_parameter &&
		    !strcmp(struct_behind(&die), name))
			return true;
	}
	return !strcmp(struct_behind(&prototype), name);
}

u64 prototype__hash(Dwarf_Die prototype)
{
	Dwarf_Die die;
	u64 hash = 0;

	die__for_each_child(die, &prototype) {
		if (dwarf_tag(&die) == DW_TAG_formal_parameter)
			hash = hash_string(hash_mix(hash, type__tag(die__follow(&die, DW_AT_type))),
					   struct_behind(&die));
	}
	return hash;
}

bool function__must_return(Dwarf_Die function)
{
	return die__is_cxx(function) && type__tag(die__follow(&function, DW_AT_type)) &&
	       !die__has_flag(&function, DW_AT_noreturn);
}
