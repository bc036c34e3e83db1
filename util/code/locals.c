// SPDX-License-Identifier: GPL-2.0-only
#include "code/locals.h"

#include "base/text.h"

#define MAX_PARAMETERS 32
#define MAX_DEPTH      64
#define MAX_DIES       (256 * KiB)

static bool is_library(Dwarf_Die *function)
{
	const char *name = die__string(function, DW_AT_linkage_name);

	if (name)
		return starts_with_any(name, LIST("_ZSt", "_ZNSt", "_ZNKSt", "_ZNSs", "_ZNKSs",
						  "_ZN9__gnu_cxx", "_ZNK9__gnu_cxx"));
	/* A template has no linkage name if one of its types is local. */
	name = die__declared_file(function);
	return name && (strstr(name, "/include/c++/") || strstr(name, "/bits/"));
}

static u32 add_scope(struct locals *locals, Dwarf_Die *die, u32 parent)
{
	struct local_scope scope = { *die, parent, locals->scopes.nr };

	if (locals->scopes.nr)
		scope.depth = locals->scopes.at[parent].depth + 1;
	if (locals->scopes.nr && dwarf_tag(die) == DW_TAG_lexical_block) {
		scope.function = locals->scopes.at[parent].function;
		scope.is_library = locals->scopes.at[parent].is_library;
	} else {
		scope.is_library = is_library(die);
	}
	vec__push(&locals->scopes, scope);
	return locals->scopes.nr - 1;
}

static bool is_declared_before(struct local *a, struct local *b)
{
	return a->is_parameter && b->is_parameter && a->scope == b->scope &&
	       (char *)die__follow(&a->die, DW_AT_abstract_origin).addr <
		       (char *)die__follow(&b->die, DW_AT_abstract_origin).addr;
}

static void add_local(struct locals *locals, Dwarf_Die *die, u32 scope)
{
	struct local local = { *die, die__follow(die, DW_AT_type), die__string(die, DW_AT_name),
			       scope, dwarf_tag(die) == DW_TAG_formal_parameter };
	struct local *added;

	/* Go has a "~r0" for a result with no name. */
	if (!local.name || *local.name == '~' || dwarf_hasattr(die, DW_AT_declaration))
		return;
	added = vec__push(&locals->list, local);
	/* gcc lists the parameters of an inlined call backwards. */
	for (int steps = 0; steps < MAX_PARAMETERS && added > locals->list.at &&
			    is_declared_before(&local, added - 1);
	     steps++, added--) {
		added[0] = added[-1];
		added[-1] = local;
	}
}

static void add_call(struct locals *locals, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address = 0, start = 0;
	bool is_tail = dwarf_hasattr(die, DW_AT_call_tail_call) ||
		       dwarf_hasattr(die, DW_AT_GNU_tail_call);

	if (dwarf_formaddr(dwarf_attr(die, DW_AT_call_return_pc, &attribute), &address))
		dwarf_lowpc(die, &address);
	dwarf_formaddr(dwarf_attr(die, DW_AT_call_pc, &attribute), &start);
	vec__push(&locals->calls, (struct call_site){ *die, address, start, is_tail });
}

static void add_children(struct locals *locals, Dwarf_Die parent, u32 scope, int depth,
			 size_t *budget)
{
	Dwarf_Die die;

	die__for_each_child(die, &parent) {
		if (!*budget || depth == MAX_DEPTH)
			return;
		--*budget;
		switch (dwarf_tag(&die)) {
		case DW_TAG_formal_parameter:
		case DW_TAG_variable:
			add_local(locals, &die, scope);
			break;
		case DW_TAG_GNU_formal_parameter_pack:
			add_children(locals, die, scope, depth + 1, budget);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_inlined_subroutine:
			add_children(locals, die, add_scope(locals, &die, scope), depth + 1,
				     budget);
			break;
		case DW_TAG_call_site:
		case DW_TAG_GNU_call_site:
			add_call(locals, &die);
			break;
		default:
			break;
		}
	}
}

struct locals *locals__new(Dwarf_Die *function)
{
	struct locals *locals = xzalloc(sizeof(*locals));
	size_t budget = MAX_DIES;

	add_children(locals, *function, add_scope(locals, function, 0), 0, &budget);
	return locals;
}

void locals__delete(void *value)
{
	struct locals *locals = value;

	vec__exit(&locals->scopes);
	vec__exit(&locals->list);
	vec__exit(&locals->calls);
	free(locals);
}

u32 locals__scope_at(const struct locals *locals, u64 address)
{
	u32 found = 0;

	for (u32 i = 1; i < locals->scopes.nr; i++) {
		struct local_scope *scope = &locals->scopes.at[i];

		if (scope->parent == found && dwarf_haspc(&scope->die, address) > 0)
			found = i;
	}
	return found;
}

bool locals__encloses(const struct locals *locals, u32 outer, u32 inner)
{
	while (inner > outer)
		inner = locals->scopes.at[inner].parent;
	return inner == outer;
}

Dwarf_Die *locals__call_site(const struct locals *locals, u64 return_address)
{
	vec__for_each(call, &locals->calls) {
		if (call->return_address == return_address)
			return &call->die;
	}
	return NULL;
}

Dwarf_Die call_site__callee(Dwarf_Die *call)
{
	if (!call)
		return (Dwarf_Die){};
	return die__follow(call, dwarf_hasattr(call, DW_AT_call_origin) ? DW_AT_call_origin :
									  DW_AT_abstract_origin);
}

bool die__describe(Dwarf_Die *die, unsigned int name, u64 address, struct description *found)
{
	Dwarf_Attribute *attribute = die__attribute(die, name, &found->attribute);
	Dwarf_Block block;

	if (!attribute)
		return false;
	/* libdw refuses Go's older form, but a short one has the same bytes as the new. */
	if (attribute->form == DW_FORM_block1 && !dwarf_formblock(attribute, &block) &&
	    block.length <= INT8_MAX)
		attribute->form = DW_FORM_exprloc;
	return dwarf_getlocation_addr(attribute, address, &found->ops, &found->nr, 1) > 0 &&
	       found->nr;
}
