// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/causes/names.h"

static const char *noun_of(const struct facts *f)
{
	return f->signal->trap.kind == TRAP_DIVIDE ? "divisor" : "pointer";
}

static bool has_other_source(const struct link *link)
{
	return link->source && (!link->expression || strcmp(link->source, link->expression) != 0);
}

static void put_use(struct buffer *out, const struct facts *f)
{
	const struct provenance *p = &f->provenance;
	const char *verb = f->access == MAPPING_WRITE ? "writes" : "reads";

	if (p->passed_to)
		buffer__printf(out, "passes it to %s", p->passed_to);
	else if (f->signal->trap.kind == TRAP_DIVIDE)
		buffer__puts(out, "divides by it");
	else if (f->access == MAPPING_EXEC)
		buffer__puts(out, "calls it");
	else if (p->field && !strcmp(p->field, "_vptr"))
		buffer__puts(out, f->access == MAPPING_WRITE ?
					  "makes an object there" :
					  "reads its table of virtual functions");
	else if (p->element)
		buffer__printf(out, "%s %s", verb, p->element);
	else if (p->field)
		buffer__printf(out, "%s its field %s", verb, p->field);
	else
		buffer__printf(out, "%s through it", verb);
}

static void put_source(struct buffer *out, const struct link *link)
{
	char *function __free = frame__label(link->frame);

	buffer__puts(out, link->source);
	if (link->source_function &&
	    !(link->function && !strcmp(link->function, link->source_function)))
		buffer__printf(out, " in %s", link->source_function);
	else if (link->frame != link->named_in)
		buffer__printf(out, " in %s", function);
}

char *describe_bad_value(struct wording *w, const char *value)
{
	const struct link *link = finding__bad_value(w->finding, w->f);
	struct buffer text = {};
	const char *verb;

	if (!link || !link->expression)
		return NULL;
	verb = link->has_moved || (link->is_changed && strpbrk(link->expression, ".>[*")) ? "was" :
											    "is";
	if (link->kind == LINK_RETURNED && *link->expression != '&' &&
	    link->expression[strlen(link->expression) - 1] == ')')
		verb = "returned";
	buffer__printf(&text, "%s %s %s, and %s ", link->expression, verb, value, link->function);
	put_use(&text, w->f);
	if (has_other_source(link)) {
		buffer__puts(&text, "; it came from ");
		put_source(&text, link);
	}
	w->has_named = w->has_given_source = true;
	return buffer__take_string(&text);
}

static void put_address(struct buffer *out, const struct facts *f, const struct link *link)
{
	const struct vma *vma = space__vma_at(f->space, link->address.value);
	char *where __free = vma ? describe_vma(vma) : NULL;
	const char *global = link->storage.module ? link->storage.name : NULL;

	buffer__printf(out, "0x%llx", link->address.value);
	if (global || where)
		buffer__printf(out, ", in %s", global ?: where);
}

char *describe_whence(struct wording *w)
{
	const struct link *link = finding__bad_value(w->finding, w->f);
	struct buffer text = {};

	if (link && link->expression) {
		buffer__printf(&text, "the pointer is %s", link->expression);
		if (has_other_source(link)) {
			buffer__puts(&text, ", which came from ");
			put_source(&text, link);
		}
		w->has_named = w->has_given_source = true;
	} else if (link && link->address.known) {
		buffer__puts(&text, "the pointer was loaded from ");
		put_address(&text, w->f, link);
	} else if (link && link->callee) {
		buffer__printf(&text, "the pointer was returned by %s", link->callee);
	}
	return text.size ? buffer__take_string(&text) : NULL;
}

char *name_in_passing(struct wording *w)
{
	const char *expression = finding__expression(w->finding, w->f);

	w->has_named |= expression != NULL;
	return expression ? xasprintf(" (%s)", expression) : xstrdup("");
}

static void add_load(struct wording *w, const struct link *link, const char *crash)
{
	struct buffer text __buffer = {};

	buffer__printf(&text, "%s was loaded from ", crash);
	if (link->address.known)
		put_address(&text, w->f, link);
	else if (link->is_changed)
		buffer__puts(&text, "memory that has changed since");
	else if (link->displacement)
		buffer__printf(&text, "offset %lld of a pointer that is lost", link->displacement);
	else
		return;
	if (link->address.known && link->base.known && link->displacement)
		buffer__printf(&text, ", at offset %lld from the pointer 0x%llx",
			       link->displacement, link->base.value);
	add_evidence(w, "%s.", buffer__string(&text));
}

/* What falls short of a verdict. */
static void add_origin_notes(struct wording *w)
{
	const struct facts *f = w->f;
	const struct link *link = f->provenance.links;
	const struct storage *start = &f->origin.start;
	enum cause_id cause = w->finding->id;

	if (start->size &&
	    (cause == CAUSE_bad_index || cause == CAUSE_bad_length || cause == CAUSE_overrun))
		add_evidence(w, "The access began in %s, which has %s.", start->name ?: "a block",
			     size_text(start->size).s);
	if (link->exceeded.kind == BOUNDS_OF_BLOCK && !link__is_element(link))
		add_evidence(w, "It was read at offset %lld of a block that has only %s.",
			     link->exceeded.offset, size_text(link->exceeded.size).s);
	if (f->no_return.how == MAY_SERVE_FOR_EVER)
		add_evidence(
			w,
			"%s must return a value, but its code never returns. If its source lacks "
			"a return, the compiler has dropped the end of its loop.",
			f->no_return.function);
}

void add_provenance(struct wording *w)
{
	const struct link *link = finding__bad_value(w->finding, w->f);
	struct text crash = textf("The %s", noun_of(w->f));
	struct buffer source __buffer = {};

	add_origin_notes(w);
	if (!link)
		return;
	if (link->expression && !w->has_named)
		add_evidence(w, "%s is %s, in %s.", crash.s, link->expression, link->function);
	if (has_other_source(link) && !w->has_given_source) {
		put_source(&source, link);
		add_evidence(w, "%s came from %s.", crash.s, buffer__string(&source));
	}
	if (link->kind == LINK_LOADED)
		add_load(w, link, crash.s);
	else if (link->callee && !link->source)
		add_evidence(w, "%s was returned by %s.", crash.s, link->callee);
}
