// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/provenance.h"

#include "analysis/facts.h"
#include "analysis/slice/callee.h"
#include "analysis/slice/naming.h"
#include "runtimes/frames.h"

#define MAX_HOPS 32

enum use { USE_AS_DATA, USE_AS_CODE, USE_AS_NUMBER };

/* A value, as far back as it has been followed. */
struct trace {
	const struct facts *f;
	struct moment *moment;
	struct sum sum;
	struct optional value;
	u32 point; /* where it is used */
	u32 loop; /* as in struct option */
	enum use use;
	bool may_have_called; /* in the frames that it has left */
	bool is_doubtful; /* a tail call may have changed it on its way */
	struct chosen list; /* if it is an element of one */
};

static struct optional evaluate(const struct trace *t, const struct sum *sum)
{
	return moment__evaluate(t->moment, sum, t->loop);
}

/* String functions round their argument down. */
static struct sum without_rounding(struct sum sum)
{
	sum__for_each(part, &sum) {
		struct sum rounded = sum__of(part->node);

		if (part->factor == 1 && part->node->kind == NODE_MASK &&
		    part->node->size == WORD_SIZE && ~part->node->mask < 2 * WIDEST_VECTOR)
			return sum__add(sum__add(sum, &rounded, -1), &part->node->operand, 1);
	}
	return sum;
}

/* The part of @address that the rest was added to; NULL if it is not known, or is no variable. */
static struct node *pointer_in(const struct trace *t, const struct sum *address)
{
	const struct slice *slice = t->moment->slice;
	struct node *found = NULL;
	u64 largest = 0, nr = 0, nr_unknown = 0;

	if (sum__factor(address, slice->cfa) || sum__factor(address, slice->bias) ||
	    sum__factor(address, slice->thread) || space__vma_at(t->f->space, address->constant))
		return NULL;
	sum__for_each(part, address) {
		struct sum alone = sum__of(part->node);
		struct optional value;

		if (part->factor != 1 ||
		    (address->nr > 1 && part->node->size && part->node->size < WORD_SIZE))
			continue;
		value = evaluate(t, &alone);
		nr_unknown += !value.known;
		if (!nr++ || magnitude(value.value) > largest) {
			found = part->node;
			largest = magnitude(value.value);
		}
	}
	return nr == 1 || (!nr_unknown && largest >= NULL_REACH) ? found : NULL;
}

static bool suits(const struct name *name, enum use use)
{
	int tag = type__tag(name->type), target = type__tag(type__target(name->type));

	if (name->is_object)
		return false;
	if (!tag)
		return true;
	if (use == USE_AS_NUMBER)
		return tag != DW_TAG_pointer_type;
	return tag == DW_TAG_pointer_type &&
	       (!target || (target == DW_TAG_subroutine_type) == (use == USE_AS_CODE));
}

/* Compilers do claim that an int is in a register which holds a whole pointer by now. */
static bool is_wide_enough(const struct name *name)
{
	const struct node *node = sum__node(&name->sum);

	return name->is_object || type__size(name->type) >= WORD_SIZE ||
	       (node && node->size && node->size < WORD_SIZE);
}

/* Of those that suit the use; failing that, a number may have been used as a pointer. */
static char *pick_text(const struct names *names, enum use use)
{
	struct names suitable = {}, others = {};
	struct name agreed;

	names__for_each(name, names) {
		if (suits(name, use))
			names__add(&suitable, name);
		else if (is_wide_enough(name))
			names__add(&others, name);
	}
	if (!names__agree(suitable.nr ? &suitable : &others, &agreed))
		return NULL;
	if (agreed.is_object && agreed.text[0] == '*')
		return xstrdup(agreed.text + 1);
	return xasprintf("%s%s", agreed.is_object ? "&" : "", agreed.text);
}

/* The runtime's own variables say nothing to the program's author. */
static bool begin_naming(struct naming *naming, const struct trace *t)
{
	*naming = (struct naming){ t->moment };
	if (frame__is_runtime(t->moment->frame) || !naming__init(naming, t->moment))
		return false;
	naming->loop = t->loop;
	return true;
}

static void set_expression(struct link *link, const struct naming *naming, char *expression)
{
	free(link->expression);
	free(link->function);
	link->expression = expression;
	link->named_in = expression ? naming->moment->frame : NULL;
	link->has_moved = false;
	link->function = expression ? naming__function(naming) : NULL;
}

static void name_value(struct link *link, const struct trace *t)
{
	struct naming naming __cleanup(naming__exit) = { t->moment };
	struct buffer number __buffer = {};
	struct names names = {};
	char *text;

	if (t->is_doubtful || t->moment->frame == link->named_in ||
	    (link->source && link->frame == t->moment->frame) || !begin_naming(&naming, t))
		return;
	if (t->use == USE_AS_NUMBER) {
		naming__put_number(&naming, &t->sum, t->point, &number);
		text = number.size && t->sum.nr ? buffer__take_string(&number) : NULL;
	} else {
		naming__value(&naming, &t->sum, t->point, &names);
		text = pick_text(&names, t->use);
	}
	if (!link->expression) {
		set_expression(link, &naming, text);
	} else if (text) {
		/* A caller's name for it will do as its source, until a better one is found. */
		free(link->source);
		link->source = text;
		link->frame = t->moment->frame;
	}
}

static void name_source(struct link *link, const struct trace *t, struct node *node)
{
	struct naming naming __cleanup(naming__exit) = { t->moment };
	struct names names = {};

	if (!begin_naming(&naming, t))
		return;
	/* For a list, this gives p->next, with the p of the turn before. */
	naming.loop = ROOT_BLOCK;
	naming.is_trusting = t->loop != ROOT_BLOCK;
	naming__source(&naming, node, &names);
	link->source = pick_text(&names, t->use);
	names__for_each(name, &names) {
		if (!link->field && name->field && link->source &&
		    !strcmp(name->text, link->source))
			link->field = xstrdup(name->text + name->field);
	}
}

static bool go_to_caller(struct trace *t, int reg)
{
	struct moment *callee = t->moment, *caller = moment__caller(callee);
	const struct arch *arch = t->f->arch;
	struct optional passed;

	if (!caller || !memchr(arch->arguments.at, reg, arch->arguments.nr))
		return false;
	t->may_have_called |= slice__may_call_between(callee->slice, NO_POINT, callee->point);
	t->moment = caller;
	t->point = caller->point;
	t->loop = ROOT_BLOCK;
	t->sum = slice__register(caller->slice, caller->point, reg);
	passed = evaluate(t, &t->sum);
	if (passed.known && t->value.known && !callee->is_called_directly &&
	    passed.value != t->value.value)
		return false;
	/* The C library's aliases and wrappers leave their arguments in place. */
	t->is_doubtful = !callee->is_called_directly && !(passed.known && t->value.known) &&
			 !frame__is_runtime(callee->frame);
	if (t->value.known && t->use != USE_AS_NUMBER)
		moment__learn(caller, t->sum, t->value.value);
	return !t->is_doubtful;
}

static bool go_to_option(struct trace *t, struct node *choice)
{
	t->list = moment__choose(t->moment, choice, t->value, t->loop);
	if (!t->list.option)
		return false;
	t->sum = t->list.option->sum;
	t->point = t->list.option->point;
	t->loop = t->loop ?: t->list.option->loop;
	return true;
}

static bool go_to_store(struct trace *t, struct node *load)
{
	bool is_sure = false;
	struct sum stored = slice__stored(t->moment->slice, load, &is_sure);
	struct optional value = evaluate(t, &stored);

	if (!stored.nr || (sum__node(&stored) && sum__node(&stored)->kind == NODE_OPAQUE) ||
	    !(is_sure || (value.known && t->value.known && value.value == t->value.value)))
		return false;
	t->sum = stored;
	t->point = load->point;
	return true;
}

/* Steps back over what only passes the value on. Returns false if @node does more. */
static bool go_back(struct trace *t, struct node *node)
{
	switch (node->kind) {
	case NODE_ENTRY:
		return go_to_caller(t, node->place.reg);
	case NODE_CHOICE:
		return go_to_option(t, node);
	case NODE_LOAD:
		return go_to_store(t, node);
	case NODE_NARROW:
		t->sum = node->operand;
		return t->use == USE_AS_NUMBER;
	default:
		return false;
	}
}

static void locate_load(struct link *link, const struct trace *t, const struct node *load,
			struct node *base)
{
	struct image_symbol symbol;
	struct optional now = {};
	struct sum alone = sum__of(base);
	u64 mask = load->size < WORD_SIZE ? (1ULL << 8 * load->size) - 1 : ~0ULL;

	if (t->list.element.known) {
		link->base = t->list.element;
		link->address = known_value(link->base.value + load->operand.constant);
	} else {
		link->base = base ? evaluate(t, &alone) : (struct optional){};
		link->address = evaluate(t, &load->operand);
	}
	if (link->address.known)
		now = moment__reload(t->moment, load, link->address.value);
	link->is_confirmed = now.known && t->value.known && !((now.value ^ t->value.value) & mask);
	link->is_changed = now.known && t->value.known && !link->is_confirmed;
	link->address.known &= !link->is_changed;
	link->displacement = base && sum__base(&load->operand) ? load->operand.constant : 0;
	if (link->address.known && link->base.known)
		link->displacement = (s64)(link->address.value - link->base.value);
	if (link->address.known && !base &&
	    image__symbol(t->moment->placed.image, link->address.value - t->moment->placed.bias,
			  &symbol))
		link->symbol = xstrdup(symbol.name);
}

/* Fills in @link, and moves on to the pointer that it was read through, if there is one. */
static bool follow_load(struct link *link, struct trace *t, struct node *load)
{
	struct node *base = pointer_in(t, &load->operand);
	struct chosen list = t->list;

	link->kind = LINK_LOADED;
	link->may_have_called = t->may_have_called ||
				slice__may_call_between(t->moment->slice, load->point,
							t->moment->point);
	locate_load(link, t, load, base);
	if (!link->is_changed)
		name_source(link, t, load);
	t->use = USE_AS_DATA;
	t->value = link->base;
	t->list = (struct chosen){};
	t->sum = list.first ? list.first->sum : sum__of(base);
	t->point = list.first ? list.first->point : load->point;
	t->loop = list.first ? list.first->loop : t->loop;
	return base && (list.first || !list.element.known);
}

/* From a field's or an element's address to the pointer itself. */
static struct node *go_to_pointer(struct link *link, struct trace *t)
{
	struct sum sum = without_rounding(t->sum);
	struct node *node = t->use == USE_AS_DATA ? pointer_in(t, &sum) : sum__node(&sum);
	struct sum alone = sum__of(node);

	if (!node || sum__equals(&alone, &t->sum))
		return node;
	t->value = t->value.known && sum__base(&t->sum) == node ?
			   known_value(t->value.value - sum.constant) :
			   evaluate(t, &alone);
	t->sum = alone;
	/* What was passed was a field's address, and null is what it was taken from. */
	if (link->expression && !(t->value.known && !t->value.value && link->value.value))
		return NULL;
	set_expression(link, NULL, NULL);
	free(link->source);
	link->source = NULL;
	link->value = t->value;
	name_value(link, t);
	return node;
}

/* Returns true if there is another link. */
static bool follow(struct link *link, struct trace *t)
{
	const struct flow *flow;
	struct node *node;
	int hops = 0;

	link->value = t->value;
	do {
		name_value(link, t);
		node = go_to_pointer(link, t);
		if (!node || hops++ == MAX_HOPS)
			return false;
	} while (go_back(t, node));
	if (node->kind != NODE_LOAD && node->kind != NODE_RESULT)
		return false;
	free(link->source);
	link->source = NULL;
	link->frame = t->moment->frame;
	if (node->kind == NODE_LOAD)
		return follow_load(link, t, node);
	flow = &t->moment->slice->flow;
	link->kind = LINK_RETURNED;
	link->callee = flow__callee_name(flow, flow__effect(flow, node->point));
	name_source(link, t, node);
	return false;
}

static bool is_null(const struct trace *t, const struct name *name)
{
	struct optional value = evaluate(t, &name->sum);

	return value.known && !value.value;
}

/* How well a base explains the faulting access. Adds what that then is to @accessed. */
static int rate_base(struct naming *naming, const struct trace *t, const struct name *base,
		     struct names *accessed)
{
	struct access access = { WANT_ANYTHING };

	if (!base->is_object && !suits(base, USE_AS_DATA))
		return 0;
	/* A vector may take in several fields at once. */
	if (t->f->operand->size <= WORD_SIZE)
		naming__access(naming, base, sum__add(t->sum, &base->sum, -1), t->point, access,
			       accessed);
	return 1 + (accessed->nr != 0) + 2 * is_null(t, base);
}

static void describe_access(struct provenance *p, const struct trace *t, const struct name *base,
			    const struct names *names)
{
	struct name agreed;

	if (!names__agree(names, &agreed))
		return;
	if (agreed.field && agreed.field < strlen(agreed.text) && !agreed.is_library &&
	    !strchr(agreed.text + min(strlen(base->text), agreed.field), '('))
		p->field = xstrdup(agreed.text + agreed.field);
	if (agreed.index.nr || agreed.index.is_lost)
		p->element = xstrdup(agreed.text);
	if (agreed.index.nr)
		p->index = evaluate(t, &agreed.index);
}

/* With types, the pointer can be told from what was added to it. */
static void find_named_pointer(struct provenance *p, struct trace *t)
{
	struct naming naming __cleanup(naming__exit) = { t->moment };
	struct names bases = {}, best = {}, accessed = {};
	int best_rating = 1;

	if (!begin_naming(&naming, t))
		return;
	naming__bases(&naming, &t->sum, t->point, &bases);
	names__for_each(base, &bases) {
		struct names its = {};
		int rating = rate_base(&naming, t, base, &its);

		if (rating > best_rating || (rating == best_rating && !best.nr)) {
			best.nr = 0;
			best_rating = rating;
			accessed = its;
		}
		if (rating == best_rating && (!best.nr || sum__equals(&base->sum, &best.at->sum)))
			names__add(&best, base);
	}
	if (!best.nr)
		return;
	if (best.nr == 1 || !best.at->union_end)
		describe_access(p, t, best.at, &accessed);
	t->sum = best.at->sum;
	t->value = evaluate(t, &t->sum);
	best.nr = best.at->union_end ? best.nr : 1;
	if (!best.at->is_object || pointer_in(t, &t->sum))
		set_expression(p->links, &naming, pick_text(&best, USE_AS_DATA));
	names__for_each(base, &bases)
		p->links->has_moved |= !strcmp(base->text, best.at->text) &&
				       !sum__equals(&base->sum, &t->sum);
}

static struct sum address_of_operand(const struct trace *t)
{
	const struct operand *operand = t->f->operand;
	struct slice *slice = t->moment->slice;
	const struct effect *first = flow__effect(&slice->flow, t->point);
	bool widens_index = !first->length && !first->in_memory;
	struct sum index = widens_index ? slice__register(slice, t->point + 1, first->to) :
					  slice__register(slice, t->point, operand->index);

	return sum__plus(sum__add(slice__register(slice, t->point, operand->base), &index,
				  max(operand->scale, 1)),
			 operand->displacement);
}

/* A copy may begin at its far end, where null plus the length looks like the length plus null. */
static void prefer_null_destination(struct trace *t)
{
	const struct facts *f = t->f;
	int reg = f->arch->copy_destination(&f->insn);
	struct sum destination;

	if (!f->in_copy || f->access != MAPPING_WRITE || !frame__is_runtime(t->moment->frame) ||
	    f->signal->regs.value[reg])
		return;
	destination = slice__register(t->moment->slice, t->point, reg);
	if (!destination.nr || !sum__includes(&t->sum, &destination))
		return;
	t->sum = destination;
	t->value = known_value(0);
}

static bool begin_at_operand(struct provenance *p, struct trace *t)
{
	const struct operand *operand = t->f->operand;

	if (operand->base == NO_REG && operand->index == NO_REG)
		return false;
	t->sum = address_of_operand(t);
	t->value = known_value(operand->address);
	moment__learn(t->moment, t->sum, operand->address);
	prefer_null_destination(t);
	find_named_pointer(p, t);
	if (p->links->expression)
		return true;
	p->links->value = t->value;
	return go_to_pointer(p->links, t);
}

static bool begin_at_source(struct trace *t, enum use use, struct optional value)
{
	const struct effect *effect = flow__effect(&t->moment->slice->flow, t->point);

	if (use == USE_AS_NUMBER ?
		    effect->kind != EFFECT_DIVIDE :
		    (effect->kind != EFFECT_CALL && effect->kind != EFFECT_JUMP) || effect->target)
		return false;
	t->use = use;
	t->value = value;
	t->sum = slice__operand(t->moment->slice, t->point);
	if (value.known && use == USE_AS_CODE)
		moment__learn(t->moment, t->sum, value.value);
	return true;
}

static bool begin(struct provenance *p, struct trace *t)
{
	const struct facts *f = t->f;
	struct optional divisor;

	if (f->access == MAPPING_EXEC) {
		struct sum target = slice__operand(t->moment->slice, t->point);
		struct optional its = evaluate(t, &target);

		return (!its.known || its.value == f->address) &&
		       begin_at_source(t, USE_AS_CODE, known_value(f->address));
	}
	if (f->operand)
		return begin_at_operand(p, t);
	divisor.known = facts__source_value(f, &divisor.value);
	return begin_at_source(t, USE_AS_NUMBER, divisor);
}

/* By the name that the program used: strlen, and not __strlen_avx2. */
static void find_receiver(struct provenance *p, const struct moment *first)
{
	for (const struct moment *m = first->caller; m; m = m->caller) {
		const struct flow *flow = &m->slice->flow;

		if (m->frame == p->links->named_in)
			p->passed_to = flow__callee_name(flow, flow__effect(flow, m->point)) ?:
					       frame__label(m->frame - 1);
	}
}

/* Of these, the length is the third argument. */
static bool is_copy(const char *function)
{
	return function && (strstr(function, "memcpy") || strstr(function, "memmove") ||
			    strstr(function, "memset") || strstr(function, "mempcpy"));
}

static void name_length(struct provenance *p, const struct facts *f)
{
	const struct frame *caller = stack__place(f->stack);
	struct moment *m __cleanup(moment__delete) =
		caller->after_call ? moment__new(&f->view, f->stack, caller) : NULL;
	struct buffer text __buffer = {};
	char *callee __free = NULL;
	struct naming naming;
	struct sum length;

	if (!m)
		return;
	callee = flow__callee_name(&m->slice->flow, flow__effect(&m->slice->flow, m->point));
	length = slice__register(m->slice, m->point, f->arch->arguments.at[2]);
	if (naming__init(&naming, m) && is_copy(callee) && length.nr)
		naming__put_number(&naming, &length, m->point, &text);
	naming__exit(&naming);
	p->length = text.size ? buffer__take_string(&text) : NULL;
}

void provenance__trace(struct provenance *p, const struct facts *f)
{
	struct moment *moment __cleanup(moment__delete) = NULL;
	const struct frame *frame = f->stack->frames.at;
	bool has_arrived = f->access == MAPPING_EXEC && f->address == f->ip;
	struct trace t = { f };

	*p = (struct provenance){};
	if ((f->crash->process.flags & PROCESS_COMPAT) || f->code_differs ||
	    (f->access == MAPPING_EXEC ? f->arrival != ARRIVED_BY_CALL :
					 !f->operand && f->signal->trap.kind != TRAP_DIVIDE) ||
	    (has_arrived && f->stack->frames.nr < 2))
		return;
	if (f->in_copy)
		name_length(p, f);
	moment = moment__new(&f->view, f->stack, frame + has_arrived);
	if (!moment)
		return;
	t.moment = moment;
	t.point = moment->point;
	if (!begin(p, &t))
		return;
	while (follow(&p->links[p->nr_links++], &t) && p->nr_links < MAX_LINKS)
		continue;
	find_receiver(p, moment);
}

void provenance__exit(struct provenance *p)
{
	for (struct link *link = p->links; link < p->links + MAX_LINKS; link++) {
		free(link->expression);
		free(link->function);
		free(link->source);
		free(link->callee);
		free(link->field);
		free(link->symbol);
	}
	free(p->field);
	free(p->length);
	free(p->passed_to);
	free(p->element);
	*p = (struct provenance){};
}
