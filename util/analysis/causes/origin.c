// SPDX-License-Identifier: GPL-2.0-only
/* The place that the bad value came from explains it. */
#include <signal.h>

#include "analysis/causes/names.h"
#include "analysis/fault/history.h"
#include "model/patterns.h"

/* A value that was read further back only led to the bad one, which may have its own reason. */
static bool is_bad_value(const struct facts *f, const struct link *link)
{
	return link == f->provenance.links && !f->indexing.vma;
}

/* The callee has run since, so the table must be one that cannot have changed its size. */
static bool is_stray_call(const struct link *dispatch)
{
	return dispatch->exceeded.kind == BOUNDS_OF_VARIABLE ||
	       (dispatch->exceeded.kind == BOUNDS_OF_ARRAY && dispatch->exceeded.is_sure);
}

static const struct link *find_stray_load(const struct facts *f)
{
	for (size_t i = f->provenance.nr_links; i--;) {
		const struct link *link = &f->provenance.links[i];

		/* What was read from a freed block is no guide to any bounds. */
		if (link == f->heap.read.link || link == f->origin.dead.link)
			break;
		if (link->exceeded.kind)
			return link;
	}
	return is_stray_call(&f->provenance.dispatch) ? &f->provenance.dispatch : NULL;
}

enum support rule_stray_load(const struct facts *f, struct finding *finding)
{
	const struct link *link = finding->link = find_stray_load(f);

	if (!link || !link__is_element(link))
		return SUPPORT_NONE;
	finding->likely = !link->exceeded.is_sure || link == &f->provenance.dispatch;
	return SUPPORT_SHOWN;
}

enum support rule_overflow(const struct facts *f, struct finding *finding)
{
	const struct overflow *overflow = &f->origin.overflow;

	/* A length that is absurd is nearer to the bug. */
	if (!overflow->storage.size || f->heap.call.function ||
	    rule_bad_length(f, &(struct finding){}) == SUPPORT_SHOWN)
		return SUPPORT_NONE;
	/* A block that was reused for a text, or a stack that held one, looks the same. */
	finding->likely = overflow->may_begin_earlier || overflow->storage.kind == STORAGE_STACK ||
			  (overflow->member && overflow->storage.kind != STORAGE_GLOBAL);
	return SUPPORT_SHOWN;
}

enum support rule_dead_frame(const struct facts *f, struct finding *finding)
{
	const struct dead_frame *dead = &f->origin.dead;

	if (!dead->link)
		return SUPPORT_NONE;
	finding->link = dead->link;
	finding->likely = dead->thread != f->thread || !is_bad_value(f, dead->link);
	return SUPPORT_SHOWN;
}

enum support rule_freed_object(const struct facts *f, struct finding *finding)
{
	finding->link = f->origin.object_link;
	finding->likely = f->origin.object.sign != FREED_IS_LISTED ||
			  (finding->link && finding->link->may_have_called);
	return finding->link ? SUPPORT_SHOWN : SUPPORT_NONE;
}

enum support rule_foreign(const struct facts *f, struct finding *finding)
{
	const struct link *link = finding->link = f->provenance.links;
	u64 pointer = link->value.value;

	if (!f->provenance.nr_links || link->storage.kind != STORAGE_SHARED || !link->value.known ||
	    !f->is_page_fault || f->signal->signo != SIGSEGV || f->indexing.vma)
		return SUPPORT_NONE;
	/* It must look like an address, and not like an offset, a count or damaged data. */
	if (pointer < LEAST_POINTER || (s64)pointer < 0 || pattern__of(pointer).kind ||
	    (pointer == (u32)pointer && f->ip != (u32)f->ip) ||
	    vma__is_accessible(space__vma_at(f->space, pointer)) || history__last_unmap(f, pointer))
		return SUPPORT_NONE;
	finding->likely = vma__allows(space__vma_at(f->space, link->address.value),
				      MAPPING_WRITE) &&
			  ((f->snapshot->host.flags & HOST_NO_HISTORY) ||
			   (f->snapshot->process.flags &
			    (PROCESS_OLD | PROCESS_CHANGES_MISSING | PROCESS_CHANGES_DROPPED)));
	return SUPPORT_SHOWN;
}

/* "scanner->options->schema", or failing a name "the bad pointer". */
static const char *name_of_read(const struct facts *f, const struct link *link)
{
	if (link->source || link->expression)
		return link->source ?: link->expression;
	if (link != f->provenance.links)
		return "a pointer on the way";
	return f->has_address ? "the bad pointer" : "the divisor";
}

static struct text value_text(const struct facts *f, const struct link *link)
{
	if (!link->value.known)
		return textf("value");
	if (!link->value.value && f->has_address)
		return textf("null");
	return textf(link->value.value < NULL_REACH ? "%llu" : "0x%llx", link->value.value);
}

static char *describe_bounds(const struct link *link)
{
	const struct bounds *bounds = &link->exceeded;
	struct text elements = count_text(bounds->size / max(link->stride, 1U), "element",
					  "elements");

	if (bounds->kind == BOUNDS_OF_BLOCK)
		return xasprintf("its block of %s", size_text(bounds->size).s);
	if (bounds->kind == BOUNDS_OF_VARIABLE)
		return xasprintf("%s, which has %s", bounds->name, elements.s);
	if (!bounds->size)
		return xstrdup("an empty vector");
	return xasprintf("%s of %s", bounds->kind == BOUNDS_OF_ARRAY ? "an array" : "a vector",
			 elements.s);
}

void word_stray_load(struct wording *w)
{
	const struct link *link = w->finding->link;
	const struct bounds *bounds = &link->exceeded;
	s64 stride = link->stride, offset = bounds->offset;
	struct text where = textf("at offset %lld", offset);
	const char *side = offset < 0 ? "before the start of" : "past the end of";
	char *what __free = describe_bounds(link), *caller __free = frame__label(link->frame);

	if (bounds->kind == BOUNDS_OF_BLOCK && link__start(link).value != bounds->start)
		stride = 0;
	if (stride)
		where = textf("with an index of %lld", offset / stride - (offset % stride < 0));
	add_evidence(w, "Its bounds are 0x%llx..0x%llx, and the load was at 0x%llx.", bounds->start,
		     bounds->start + bounds->size, bounds->start + offset);
	if (link == &w->f->provenance.dispatch)
		conclude(w, "Bad index: %s called %s %s, %s %s, and so came to the wrong function.",
			 caller, link->source ?: "through a table", where.s, side, what);
	else
		conclude(w, "Bad index: %s was read %s, %s %s; the %s there is not an element.",
			 name_of_read(w->f, link), where.s, side, what, value_text(w->f, link).s);
}

static char *describe_overflowed(const struct facts *f)
{
	const struct overflow *overflow = &f->origin.overflow;
	struct text size = size_text(overflow->storage.size);

	if (overflow->member)
		return xasprintf("the member %s of %s, which has %s", overflow->member->path,
				 f->provenance.links->holder.name, size.s);
	if (overflow->storage.name)
		return xasprintf("the %s %s, which has %s",
				 overflow->storage.module ? "global" : "local",
				 overflow->storage.name, size.s);
	return xasprintf("a block of %s", size.s);
}

void word_overflow(struct wording *w)
{
	const struct facts *f = w->f;
	const struct overflow *overflow = &f->origin.overflow;
	char *what __free = describe_overflowed(f);

	add_evidence(w, "It begins at 0x%llx.", overflow->storage.start);
	if (!*overflow->text) {
		conclude(w,
			 "Buffer overflow: a write began in %s, and went on for %s, to the end of "
			 "writable memory.",
			 what, size_text(overflow->length).s);
		return;
	}
	w->has_named = true;
	add_evidence(w, "The text has %s%llu bytes up to there. This stack only found the damage.",
		     overflow->may_begin_earlier ? "at least " : "", overflow->length);
	conclude(w, "Buffer overflow: the text \"%s%s\" has run past the end of %s, and over %s.",
		 overflow->text, overflow->length > MAX_SPILL ? "..." : "", what,
		 name_of_read(f, f->provenance.links));
}

void word_dead_frame(struct wording *w)
{
	const struct facts *f = w->f;
	const struct dead_frame *dead = &f->origin.dead;
	const struct link *link = w->finding->link,
			  *base = provenance__base_of(&f->provenance, link);
	const char *pointer = base ? base->expression : NULL;
	char *owner __free = dead->frame ? frame__label(dead->frame) :
					   xasprintf("thread %s[%u]", dead->thread->comm,
						     dead->thread->tid);

	add_evidence(w,
		     "The pointer to it, 0x%llx, is %s below what is in use by %s and its callers.",
		     link->base.value, size_text(dead->depth).s, owner);
	if (pointer)
		conclude(w,
			 "Use after return: %s points into the stack frame of a function that has "
			 "returned, and %s was read from there.",
			 pointer, name_of_read(f, link));
	else
		conclude(
			w,
			"Use after return: %s was read from the stack frame of a function that has "
			"returned.",
			name_of_read(f, link));
}

void word_freed_object(struct wording *w)
{
	static const char *const signs[] = {
		[FREED_IS_UNTRACKED] = "is no longer tracked by the collector",
		[FREED_HAS_LINK] = "has the link of a pymalloc pool's free list",
		[FREED_IS_LISTED] = "is on the free list of its pymalloc pool",
	};
	const struct origin *origin = &w->f->origin;
	const char *read = name_of_read(w->f, w->finding->link);

	if (origin->object.by == FREED_BY_RUBY) {
		add_evidence(w, "The slot at 0x%llx has no flags, and links to another free one.",
			     origin->object.address);
		conclude(
			w,
			"Use after free: %s was read from a Ruby object that the garbage collector "
			"has freed or moved; something kept its VALUE without marking it.",
			read);
		return;
	}
	add_evidence(w, "The object at 0x%llx %s.", origin->object.address,
		     signs[origin->object.sign]);
	conclude(w,
		 "Use after free: %s was read from a Python object%s%s that has been freed; its "
		 "reference count fell to 0 while it was still referred to.",
		 read, origin->object.type ? " of " : "", origin->object.type ?: "");
}

void word_foreign(struct wording *w)
{
	const struct link *link = w->finding->link;
	const struct vma *vma = space__vma_at(w->f->space, link->address.value);
	bool is_named = vma->path && !(vma->flags & MAPPING_DELETED);

	w->has_named = true;
	add_evidence(w, "Nothing usable is mapped there, and no unmap of it is known.");
	conclude(w,
		 "Foreign pointer: %s was read from %s%s, and 0x%llx is an address only in another "
		 "process, or an earlier run.",
		 name_of_read(w->f, link), is_named ? "a mapping of " : "shared memory",
		 is_named ? path__base(vma->path) : "", link->value.value);
}
