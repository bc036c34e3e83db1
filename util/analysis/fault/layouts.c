// SPDX-License-Identifier: GPL-2.0-only
/* Finds a second layout of the struct that a value was read from, which the object really has. */
#include "analysis/fault/facts.h"
#include "base/text.h"
#include "code/exports.h"
#include "code/prototypes.h"
#include "runtimes/frames.h"

#define MAX_MODULES 8
#define MAX_IMPORTS 4096
/* malloc rounds a size up by less than this. */
#define BLOCK_SLACK 24

/* Two structs may have only their names in common. */
static bool are_versions(const struct layout *a, const struct layout *b)
{
	size_t nr_common = 0, least = min(a->list.nr, b->list.nr);

	vec__for_each(leaf, &a->list)
		nr_common += layout__named(b, leaf->path) != NULL;
	return nr_common >= min(least, 2UL) && 2 * nr_common >= least && least;
}

/* Whether the object is too small for our layout, or lies in data or a frame of theirs. */
static bool is_made_by_them(const struct facts *f, const struct mismatch *m, u64 object)
{
	struct storage storage = storage__at(f, object);
	const struct frame *owner = facts__frame_at(f, object);

	if (storage.start == object && storage.size < m->link->holder.size)
		return storage.size - m->theirs.size < BLOCK_SLACK;
	return storage.thread == f->thread && owner && owner > m->link->frame &&
	       owner->module == m->module && m->is_handed_over;
}

/* They may only have passed on what they take for a void pointer. */
static bool is_made_by_us(const struct facts *f, const struct mismatch *m, u64 object)
{
	struct storage storage = storage__at(f, object);

	return storage.start == object && storage.size - m->link->holder.size < BLOCK_SLACK &&
	       storage.size - m->theirs.size >= BLOCK_SLACK;
}

/* By their layout the member must be sound, or else the value is as bad for them as for us. */
static bool explains_the_value(const struct facts *f, struct mismatch *m)
{
	const struct link *link = m->link;
	const struct leaf *ours = layout__at(&link->holder, link->holder_offset), *theirs;
	u64 object = link->address.value - link->holder_offset;

	if (!ours || ours->in_union || starts_with(ours->path, "_vptr") ||
	    !are_versions(&link->holder, &m->theirs))
		return false;
	theirs = layout__named(&m->theirs, ours->path);
	if (!theirs)
		return m->theirs.size < link->holder.size && is_made_by_them(f, m, object);
	if (theirs->offset == ours->offset || (m->is_handed_over && is_made_by_us(f, m, object)))
		return false;
	m->value.known =
		memory__read(f->memory, link->address.value + theirs->offset - ours->offset,
			     &m->value.value, min(theirs->element_size ?: theirs->size, WORD_SIZE));
	if (!m->value.known || !link->value.known || m->value.value == link->value.value)
		return false;
	return !theirs->is_pointer || vma__is_accessible(space__vma_at(f->space, m->value.value)) ||
	       (!m->value.value && is_made_by_them(f, m, object));
}

/* In the unit of @frame; or if that is NULL, anywhere in the image, which has been entered. */
static struct definitions look_up(struct lines *lines, const struct frame *frame, const char *name)
{
	const struct locals *locals =
		lines && frame ? lines__locals(lines, frame->offset - frame->after_call) : NULL;

	if (!lines || (frame && !locals))
		return (struct definitions){};
	return *lines__definitions(lines, locals ? &locals->scopes.at->die : NULL, name);
}

/* False if the struct is private to a function, a class or a unit, or its language checks types. */
static bool find_namespace(const struct facts *f, struct mismatch *m)
{
	const struct link *link = m->link;
	struct placed_image placed;
	struct definitions own;
	size_t nr_found = 0;

	if (!symbols__place(f->view.symbols, link->frame->module, &placed))
		return false;
	own = look_up(image__enter(placed.image), link->frame, link->holder.name);
	for (size_t i = 0; i < own.nr; i++) {
		if (own.at[i].size == link->holder.size &&
		    (die__is_c(own.at[i].type) || die__is_cxx(own.at[i].type))) {
			m->space = own.at[i].space;
			nr_found++;
		}
	}
	image__leave(placed.image);
	return nr_found == 1;
}

static bool try_module(const struct facts *f, struct mismatch *m, const struct frame *frame)
{
	struct placed_image placed;
	struct definitions found;
	Dwarf_Die unit;

	if (!symbols__place(f->view.symbols, m->module, &placed))
		return false;
	found = look_up(image__enter(placed.image), frame, m->link->holder.name);
	m->unit = NULL;
	for (struct definition *at = found.at; at < found.at + found.nr && !m->unit; at++) {
		if (at->space != m->space)
			continue;
		layout__exit(&m->theirs);
		layout__init(&m->theirs, image__enter(placed.image), at->type);
		m->value = (struct optional){};
		if (explains_the_value(f, m) && image__enter(placed.image) &&
		    dwarf_diecu(&at->type, &unit, NULL, NULL))
			m->unit = dwarf_diename(&unit) ?: m->module->path;
	}
	image__leave(placed.image);
	return m->unit;
}

static bool try_callers(const struct facts *f, struct mismatch *m)
{
	const struct provenance *p = &f->provenance;

	m->is_handed_over = true;
	for (const struct link *link = m->link + 1; link < p->links + p->nr_links; link++) {
		for (size_t i = 0; i < link->nr_handovers; i++) {
			const struct frame *caller = link->handovers[i].callee + 1;

			if (caller > vec__last(&f->stack->frames) || frame__is_runtime(caller))
				break;
			m->module = caller->module;
			if (try_module(f, m, caller))
				return true;
		}
	}
	return false;
}

/* Whether @user imports a function of @maker's that takes or returns such a struct. */
static bool is_in_interface(const struct facts *f, const struct module *user,
			    const struct module *maker, const char *type)
{
	struct dynamic_symbols imports, exports;
	struct placed_image using, making;
	char name[MAX_EXPORT_NAME];
	struct exported export;
	struct lines *lines;
	Dwarf_Die function;
	bool is = false;

	if (!symbols__place(f->view.symbols, user, &using) ||
	    !symbols__place(f->view.symbols, maker, &making))
		return false;
	imports = image__dynamic_symbols(using.image);
	exports = image__dynamic_symbols(making.image);
	lines = image__enter(making.image);
	for (u32 nr = 1; lines && !is && nr < min(imports.first_export, MAX_IMPORTS + 0U); nr++) {
		dynamic_symbols__name(&imports, nr, name);
		is = dynamic_symbols__find(&exports, name, &export) && export.is_function &&
		     lines__function(lines, export.address, &function) &&
		     prototype__passes(function, type);
	}
	image__leave(making.image);
	return is;
}

/* Whoever made the object may have returned long ago. */
static bool is_shared_type(const struct facts *f, const struct mismatch *m)
{
	const struct module *own = m->link->frame->module;
	const struct layout *ours = &m->link->holder;

	if (m->module != own)
		return is_in_interface(f, own, m->module, ours->name) ||
		       is_in_interface(f, m->module, own, ours->name);
	return ours->file && m->theirs.file &&
	       !strcmp(path__base(ours->file), path__base(m->theirs.file)) &&
	       strcmp(path__base(ours->file), path__base(m->unit)) != 0;
}

static bool try_other_modules(const struct facts *f, struct mismatch *m)
{
	size_t nr_tried = 0;

	m->is_handed_over = false;
	vec__for_each(module, &f->space->modules.list) {
		if (module->info.removed ||
		    frame__role(&(struct frame){ .module = module }) != ROLE_USER ||
		    nr_tried++ >= MAX_MODULES)
			continue;
		m->module = module;
		if (try_module(f, m, NULL) && is_shared_type(f, m))
			return true;
	}
	return false;
}

struct mismatch mismatch__find(const struct facts *f)
{
	for (size_t i = f->provenance.nr_links; i--;) {
		struct mismatch m = { &f->provenance.links[i] };

		if (m.link->holder.name && m.link->address.known && find_namespace(f, &m) &&
		    (try_callers(f, &m) || try_other_modules(f, &m)))
			return m;
		layout__exit(&m.theirs);
	}
	return (struct mismatch){};
}
