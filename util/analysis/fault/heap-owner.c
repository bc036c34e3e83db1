// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/heap-owner.h"

#include <stdio.h>

#include "base/text.h"
#include "code/activation.h"
#include "code/globals.h"
#include "runtimes/frames.h"

#define MAX_OWN_FRAMES 24
#define MAX_HOPS       3 /* through other pointers */
#define MAX_NESTING    16
#define MAX_ELEMENTS   64
#define MAX_DIES       50000 /* among which globals are looked for */
#define MAX_VISITS     100000
#define MAX_FOLLOWED   1500 /* each may keep a piece of a core */

struct root {
	const char *name;
	Dwarf_Die type;
	struct lines *lines;
	struct image *image;
	const char *function; /* NULL for a global */
	bool in_memory;
	u64 number; /* its address if it is, else its value */
};

struct search {
	const struct facts *f;
	VEC(struct root) roots;
	u64 start, size; /* of what a pointer must be into */
	const struct root *root;
	struct buffer path;
	int visits, followed;
};

/* Where the search is, in one root. */
struct trail {
	const char *joint; /* before a member's name */
	int hops, nesting;
	const char *library_member; /* the last, if the C++ library's members have been left out */
};

static void add_locals(struct search *s, const struct frame *frame)
{
	struct activation a __cleanup(activation__exit) = {};
	u32 scope;

	if (!activation__init(&a, &s->f->view, s->f->stack, frame))
		return;
	scope = locals__scope_at(a.locals, a.address);
	vec__for_each_reverse(local, &a.locals->list) {
		struct local_scope *its = &a.locals->scopes.at[local->scope];
		struct root root = { local->name, local->type, a.lines, a.placed.image,
				     die__string(&a.locals->scopes.at[its->function].die,
						 DW_AT_name) };
		struct location location;
		struct description where;

		if (its->is_library || !locals__encloses(a.locals, local->scope, scope) ||
		    !die__describe(&local->die, DW_AT_location, a.address, &where) ||
		    !activation__locate(&a, &where, &location) || location.nr_pieces != 1)
			continue;
		root.in_memory = location.pieces->kind == LOCATION_MEMORY;
		root.number = location.pieces->number;
		if (!root.in_memory &&
		    !location_piece__read(location.pieces, &a.context, &root.number))
			continue;
		vec__push(&s->roots, root);
	}
}

static void add_globals_in(struct search *s, Dwarf_Die *parent, struct root root, u64 bias,
			   int depth)
{
	struct description where;
	Dwarf_Die die;

	die__for_each_child(die, parent) {
		if (s->visits++ > MAX_DIES)
			return;
		if (dwarf_tag(&die) == DW_TAG_namespace && depth < MAX_NESTING)
			add_globals_in(s, &die, root, bias, depth + 1);
		if (dwarf_tag(&die) != DW_TAG_variable ||
		    !die__describe(&die, DW_AT_location, 0, &where) || where.nr != 1)
			continue;
		root.name = die__string(&die, DW_AT_name);
		root.type = die__follow(&die, DW_AT_type);
		if (root.name &&
		    expression__compute(where.ops, where.nr,
					&(struct expression_context){
						s->f->arch, s->f->memory, &(struct registers){},
						.bias = bias, .attribute = &where.attribute },
					&root.number))
			vec__push(&s->roots, root);
	}
}

static void add_globals(struct search *s, const struct module *module)
{
	struct root root = { .in_memory = true };
	struct placed_image placed;
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	if (!symbols__place(s->f->view.symbols, module, &placed))
		return;
	root.image = placed.image;
	root.lines = image__enter(placed.image);
	while (root.lines && s->visits++ < MAX_DIES &&
	       !dwarf_get_units(root.lines->dwarf, cu, &cu, NULL, NULL, &unit, NULL))
		add_globals_in(s, &unit, root, placed.bias, 0);
	image__leave(placed.image);
}

static void add_stack(struct search *s)
{
	int nr = 0;

	vec__for_each(frame, &s->f->stack->frames) {
		if (!frame__is_runtime(frame) && !frame->is_guess &&
		    registers__has(&frame->regs, s->f->arch->sp) && nr++ < MAX_OWN_FRAMES)
			add_locals(s, frame);
	}
}

static bool visit(struct search *s, Dwarf_Die type, u64 address, struct trail trail);

/* Leaves the path as it was, unless it leads to the block. */
static bool visit_element(struct search *s, Dwarf_Die type, u64 address, u64 nr, struct trail trail)
{
	size_t length = s->path.size;

	buffer__printf(&s->path, "[%llu]", nr);
	if (visit(s, type, address + nr * type__size(type),
		  (struct trail){ ".", trail.hops, trail.nesting }))
		return true;
	s->path.size = length;
	return false;
}

static bool may_hold_pointers(Dwarf_Die type)
{
	return type__tag(type) == DW_TAG_pointer_type || type__is_reference(type) ||
	       type__has_members(type);
}

static bool visit_pointer(struct search *s, Dwarf_Die type, u64 value, struct trail trail)
{
	Dwarf_Die target = globals__complete(s->root->lines, type__target(type));
	bool is_vector = is_any_of(trail.library_member ?: "", LIST("_M_start"));
	u64 size = type__size(target), nr;

	if (value - s->start < s->size)
		return true;
	if (!trail.hops || !size || !may_hold_pointers(target) ||
	    !vma__allows(space__vma_at(s->f->space, value), MAPPING_WRITE) ||
	    (trail.library_member && !is_vector &&
	     !is_any_of(trail.library_member, LIST("_M_ptr", "_M_head_impl"))) ||
	    s->followed++ > MAX_FOLLOWED)
		return false;
	trail = (struct trail){ type__is_reference(type) ? "." : "->", trail.hops - 1,
				trail.nesting };
	nr = glibc_heap__examine(&s->f->heap.glibc, value).size / size;
	if (type__has_members(target) && !is_vector ? visit(s, target, value, trail) :
						      visit_element(s, target, value, 0, trail))
		return true;
	for (u64 i = 1; i < min(nr, MAX_ELEMENTS); i++) {
		if (visit_element(s, target, value, i, trail))
			return true;
	}
	return false;
}

static bool visit_members(struct search *s, Dwarf_Die type, u64 address, struct trail trail)
{
	size_t length = s->path.size;
	struct member member;
	Dwarf_Die die;

	/* Nothing says which of its members is in use. */
	if (type__tag(type) == DW_TAG_union_type && !trail.library_member)
		return false;
	die__for_each_child(die, &type) {
		struct trail inner = trail;

		if (!member__init(&member, &die))
			continue;
		if (member.name && (trail.library_member || starts_with(member.name, "_M_"))) {
			inner.library_member = member.name;
		} else if (member.name) {
			buffer__printf(&s->path, "%s%s", trail.joint, member.name);
			inner.joint = ".";
		}
		if (visit(s, member.type, address + member.offset, inner))
			return true;
		s->path.size = length;
	}
	return false;
}

static bool visit(struct search *s, Dwarf_Die type, u64 address, struct trail trail)
{
	u64 lengths[MAX_DIMENSIONS], value;

	if (s->visits++ > MAX_VISITS || trail.nesting++ > MAX_NESTING)
		return false;
	if (type__has_members(type))
		return visit_members(s, globals__complete(s->root->lines, type), address, trail);
	if (may_hold_pointers(type))
		return memory__read_word(s->f->memory, address, &value) &&
		       visit_pointer(s, type, value, trail);
	if (type__tag(type) != DW_TAG_array_type || type__dimensions(type, lengths) != 1 ||
	    !may_hold_pointers(type__target(type)))
		return false;
	for (u64 i = 0; i < min(lengths[0], MAX_ELEMENTS); i++) {
		if (visit_element(s, type__target(type), address, i, trail))
			return true;
	}
	return false;
}

static bool visit_root(struct search *s, const struct root *root, int hops)
{
	struct trail trail = { ".", hops };
	bool is_found;

	s->root = root;
	s->path.size = 0;
	buffer__puts(&s->path, root->name);
	image__enter(root->image);
	is_found = root->in_memory ?
			   visit(s, root->type, root->number, trail) :
			   may_hold_pointers(root->type) && !type__has_members(root->type) &&
				   visit_pointer(s, root->type, root->number, trail);
	image__leave(root->image);
	return is_found && s->path.size < MAX_OWNER / 2;
}

static void put_name(char name[MAX_OWNER], const char *path, const struct root *root)
{
	if (root->function)
		snprintf(name, MAX_OWNER, "%s (in %.60s)", path, root->function);
	else
		snprintf(name, MAX_OWNER, "%s", path);
}

static bool find_pointer(struct search *s)
{
	s->visits = s->followed = 0;
	for (int hops = 0; hops <= MAX_HOPS; hops++) {
		vec__for_each(root, &s->roots) {
			if (visit_root(s, root, hops))
				return true;
		}
	}
	return false;
}

void name_pointer_to(char name[MAX_OWNER], const struct facts *f, const struct heap_block *block)
{
	const struct frame *own = stack__own_frame(f->stack);
	struct search s = { f, .start = block->address, .size = 1 };
	bool is_found;

	add_stack(&s);
	if (own)
		add_globals(&s, own->module);
	is_found = find_pointer(&s);
	s.size = block->size;
	if (is_found || find_pointer(&s))
		put_name(name, buffer__string(&s.path), s.root);
	buffer__exit(&s.path);
	vec__exit(&s.roots);
}

void name_local_at(char name[MAX_OWNER], const struct facts *f, u64 address)
{
	struct search s = { f };

	add_stack(&s);
	vec__for_each(root, &s.roots) {
		image__enter(root->image);
		if (!*name && root->in_memory && address - root->number < type__size(root->type))
			put_name(name, root->name, root);
		image__leave(root->image);
	}
	vec__exit(&s.roots);
}
