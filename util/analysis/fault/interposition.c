// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a symbol that a module defines, and that the loader has bound to another's. That is often
 * meant, so it counts only where a difference between the two explains the bad value.
 */
#include "analysis/fault/facts.h"
#include "code/exports.h"
#include "code/prototypes.h"
#include "code/slice/sliced-frame.h"
#include "runtimes/frames.h"

#define MAX_SEARCHED_FRAMES 16UL

/* One module's definition of a symbol. */
struct copy {
	struct placed_image placed;
	struct exported export;
};

static bool find_copy(struct copy *copy, const struct facts *f, const struct module *module,
		      const char *symbol)
{
	struct dynamic_symbols table;

	if (!module || module__is_runtime(module) ||
	    !symbols__place(f->view.symbols, module, &copy->placed))
		return false;
	table = image__dynamic_symbols(copy->placed.image);
	return dynamic_symbols__find(&table, symbol, &copy->export) && !copy->export.is_weak;
}

/* The winner has read a variable of its own, and the loser has one of that name to itself. */
static bool keeps_own_state(struct interposition *found, const struct facts *f,
			    const struct link *link, const struct copy copies[2])
{
	const struct copy *loser = &copies[0], *winner = &copies[1];
	struct image_symbol variable;
	struct copy exported;
	u64 twin, value = 0;

	if (link->storage.module != found->winner ||
	    !image__symbol(winner->placed.image, link->address.value - winner->placed.bias,
			   &variable) ||
	    !variable.raw || find_copy(&exported, f, found->loser, variable.raw) ||
	    !image__find_symbol(loser->placed.image, variable.raw, &twin))
		return false;
	found->how = COPIES_KEEP_OWN_STATE;
	found->variable = variable.name;
	found->is_sure = link->value.known &&
			 memory__read(f->memory, loser->placed.bias + twin + variable.offset,
				      &value, min(variable.size - variable.offset, WORD_SIZE));
	return !found->is_sure || value != link->value.value;
}

static struct optional hash_parameters(const struct copy *copy)
{
	struct lines *lines = image__enter(copy->placed.image);
	struct optional hash = {};
	Dwarf_Die function;

	if (lines && lines__function(lines, copy->export.address, &function) &&
	    prototype__parameters(function).are_known)
		hash = known_value(prototype__hash(function));
	image__leave(copy->placed.image);
	return hash;
}

static bool was_passed_to(const struct link *link, const struct frame *callee)
{
	for (size_t i = 0; i < link->nr_handovers; i++) {
		if (link->handovers[i].callee == callee)
			return true;
	}
	return false;
}

static bool find_difference(struct interposition *found, const struct facts *f,
			    const struct frame *callee, const struct copy copies[2])
{
	const struct mismatch *layout = &f->disagreement.layout;
	const struct provenance *p = &f->provenance;

	for (const struct link *link = p->links; link < p->links + p->nr_links; link++) {
		struct optional ours, theirs;

		if (link->kind == LINK_LOADED && link->frame <= callee &&
		    keeps_own_state(found, f, link, copies))
			return true;
		if (!was_passed_to(link, callee))
			continue;
		found->is_sure = true;
		found->how = COPIES_DIFFER_IN_LAYOUT;
		if (layout->link && layout->module == found->loser)
			return true;
		ours = hash_parameters(&copies[0]);
		theirs = hash_parameters(&copies[1]);
		found->how = COPIES_DIFFER_IN_PARAMETERS;
		if (ours.known && theirs.known && ours.value != theirs.value)
			return true;
	}
	return false;
}

static bool check_call(struct interposition *found, const struct facts *f,
		       const struct frame *callee)
{
	const struct frame *caller = callee + 1;
	struct sliced_frame *m __cleanup(sliced_frame__delete) = NULL;
	struct image_symbol symbol;
	char *name __free = NULL;
	struct copy copies[2];

	if (callee->module == caller->module || !caller->after_call || frame__is_plumbing(caller) ||
	    frame__is_plumbing(callee))
		return false;
	m = sliced_frame__new(&f->view, f->stack, caller);
	name = m ? sliced_frame__callee_name(m) : NULL;
	/* The function may have gone on to another by a tail call. */
	symbol.raw = name && frame__is(callee, name) ? callee->symbol : name;
	if (!symbol.raw || !find_copy(&copies[0], f, caller->module, symbol.raw) ||
	    !find_copy(&copies[1], f, callee->module, symbol.raw) ||
	    !image__symbol(copies[0].placed.image, copies[0].export.address, &symbol))
		return false;
	*found = (struct interposition){ symbol.name, caller->module, callee->module };
	return find_difference(found, f, callee, copies);
}

/* The program's symbols come first. A variable that it has only copied has the same size. */
static bool check_variable(struct interposition *found, const struct facts *f,
			   const struct link *link)
{
	struct copy own, other;

	if (link->kind != LINK_LOADED || !link->symbol ||
	    link->storage.module == link->frame->module ||
	    !find_copy(&own, f, link->frame->module, link->symbol))
		return false;
	vec__for_each(module, &f->space->modules.list) {
		if (module == link->frame->module ||
		    (link->storage.module ? module != link->storage.module :
					    !(module->info.flags & MODULE_EXE)) ||
		    !find_copy(&other, f, module, link->symbol) ||
		    other.export.size == own.export.size)
			continue;
		*found = (struct interposition){ link->symbol, link->frame->module, module,
						 COPIES_DIFFER_IN_SIZE, .is_sure = true };
		return true;
	}
	return false;
}

struct interposition interposition__find(const struct facts *f)
{
	struct interposition found;

	if (!f->provenance.nr_links)
		return (struct interposition){};
	for (size_t i = 0; i < f->provenance.nr_links; i++) {
		if (check_variable(&found, f, &f->provenance.links[i]))
			return found;
	}
	for (size_t i = 1; i < min(f->stack->frames.nr, MAX_SEARCHED_FRAMES); i++) {
		if (check_call(&found, f, &f->stack->frames.at[i - 1]))
			return found;
	}
	return (struct interposition){};
}
