// SPDX-License-Identifier: GPL-2.0-only
/* Two modules, or two units of one, disagree. */
#include "analysis/causes/names.h"

enum support rule_interposed(const struct facts *f, struct finding *finding)
{
	finding->likely = !f->disagreement.interposition.is_sure;
	return f->disagreement.interposition.name ? SUPPORT_SHOWN : SUPPORT_NONE;
}

enum support rule_missing_argument(const struct facts *f, struct finding *finding)
{
	finding->likely = !f->disagreement.argument.is_sure;
	return f->disagreement.argument.link ? SUPPORT_SHOWN : SUPPORT_NONE;
}

enum support rule_layout_mismatch(const struct facts *f, struct finding *finding)
{
	const struct mismatch *mismatch = &f->disagreement.layout;

	finding->likely = !mismatch->is_handed_over;
	return mismatch->link && !f->heap.read.link ? SUPPORT_SHOWN : SUPPORT_NONE;
}

void word_interposed(struct wording *w)
{
	const struct interposition *found = &w->f->disagreement.interposition;
	const char *loser = path__base(found->loser->path);
	struct buffer text __buffer = {};

	if (found->how == COPIES_KEEP_OWN_STATE)
		buffer__printf(&text, "has a %s of its own", found->variable);
	else if (found->how == COPIES_DIFFER_IN_LAYOUT)
		buffer__printf(&text, "has another layout of %s",
			       w->f->disagreement.layout.theirs.name);
	else
		buffer__puts(&text, found->how == COPIES_DIFFER_IN_SIZE ? "has another size" :
									  "takes other parameters");
	add_evidence(
		w,
		"Both export it. Hidden visibility, or linking with -Bsymbolic, keeps %s to its "
		"own.",
		loser);
	conclude(w,
		 "Interposed symbol: %s defines %s, but its use of it is bound to the copy in %s, "
		 "which %s.",
		 loser, found->name, path__base(found->winner->path), buffer__string(&text));
}

void word_missing_argument(struct wording *w)
{
	const struct missing_argument *found = &w->f->disagreement.argument;
	const struct frame *callee = found->handover.callee;
	char *caller __free = frame__label(callee + 1);
	char *name __free = found->link->named_in == callee ?
				    xasprintf(" (%s)", found->link->expression) :
				    xstrdup("");
	const char *reg = register_name(w->f, found->handover.reg);

	if (found->nr_passed.known)
		conclude(w,
			 "Missing argument: %s calls %s with only %s, but that takes more, and has "
			 "used what was left in %s%s.",
			 caller, callee->function,
			 count_text(found->nr_passed.value, "argument", "arguments").s, reg, name);
	else
		conclude(w,
			 "Missing argument: %s calls %s with too few, and that has used what an "
			 "earlier call left in %s%s.",
			 caller, callee->function, reg, name);
}

void word_layout_mismatch(struct wording *w)
{
	const struct mismatch *found = &w->f->disagreement.layout;
	const struct link *link = found->link;
	const struct leaf *member = layout__at(&link->holder, link->holder_offset);
	const struct leaf *other = layout__named(&found->theirs, member->path);
	bool is_one_module = found->module == link->frame->module;
	char *function __free = frame__label(link->frame);
	const char *ours = is_one_module ? function : path__base(link->frame->module->path);
	const char *theirs = path__base(is_one_module ? found->unit : found->module->path);

	add_evidence(w, "It has %llu bytes in %s, and %llu in %s.", link->holder.size, ours,
		     found->theirs.size, theirs);
	if (found->value.known)
		add_evidence(w, "By the layout in %s, %s is 0x%llx.", theirs, member->path,
			     found->value.value);
	conclude(w,
		 "Layout mismatch: %s has %s at offset %llu in %s, but %s in %s; they were built "
		 "from different definitions.",
		 link->holder.name, member->path, member->offset, ours,
		 other ? textf("at %llu", other->offset).s : "not at all", theirs);
}
