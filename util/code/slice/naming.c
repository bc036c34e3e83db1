// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/naming.h"

#include "base/text.h"

#define MAX_DEPTH 10
#define MAX_WORK  300

bool naming__init(struct naming *n, struct sliced_frame *sliced)
{
	*n = (struct naming){ sliced, sliced->slice, image__enter(sliced->placed.image),
			      .budget = MAX_WORK };
	if (n->lines)
		n->locals = lines__locals(n->lines,
					  flow__effect(&n->slice->flow, sliced->point)->address);
	if (n->locals)
		n->scope = slice__scope(n->slice, n->locals, sliced->point);
	return n->locals;
}

void naming__exit(struct naming *n)
{
	image__leave(n->sliced->placed.image);
}

static u32 own_function(const struct naming *n)
{
	const struct local_scope *scopes = n->locals->scopes.at;
	u32 at = scopes[n->scope].function;

	while (at && scopes[at].is_library)
		at = scopes[scopes[at].parent].function;
	return at;
}

char *naming__function(const struct naming *n)
{
	return function__name(&n->locals->scopes.at[own_function(n)].die) ?:
		       frame__label(n->sliced->frame);
}

bool naming__step_out(struct naming *n)
{
	u32 function = own_function(n);

	if (function)
		n->scope = n->locals->scopes.at[function].parent;
	return function;
}

bool names__agree(const struct names *names, struct name *agreed)
{
	const char *member;

	if (!names->nr)
		return false;
	*agreed = names->at[0];
	member = agreed->text + agreed->union_end;
	names__for_each(other, names) {
		if (!agreed->union_end || !other->union_end || !strcmp(other->text, agreed->text))
			continue;
		if (*member != '.' || strpbrk(member + 1, ".-[()") || agreed->text[0] == '*')
			return false;
		agreed->text[agreed->union_end] = '\0';
		agreed->type = (Dwarf_Die){};
		break;
	}
	agreed->union_end = 0;
	return true;
}

const char *names__word_for_null(const struct names *names, const char *text)
{
	names__for_each(name, names) {
		Dwarf_Die type = name->type;

		if (!text || strcmp(name->text, text) != 0)
			continue;
		if (name->is_reference || starts_with(die__string(&type, DW_AT_name) ?: "", "&"))
			return "a null reference";
		return die__syntax(&type) == SYNTAX_GO ? "nil" : NULL;
	}
	return NULL;
}

struct index_request {
	struct naming *naming;
	u32 point;
};

static void put_index(struct buffer *out, const struct sum *index, void *arg)
{
	const struct index_request *request = arg;

	naming__put_number(request->naming, index, request->point, out);
}

void naming__access(struct naming *n, const struct name *base, struct sum offset, u32 point,
		    struct access access, struct names *found)
{
	access.lines = n->lines;
	access.put_index = put_index;
	access.arg = &(struct index_request){ n, point };
	access__resolve(&access, base, offset, found);
}

/* Adds @from as names for @sum. */
static void add_as(struct names *found, struct names *from, struct sum sum)
{
	names__for_each(name, from) {
		name->sum = sum;
		name__settle(name);
		names__add(found, name);
	}
}

/* After `int n = p->count`, DWARF may place n at p. That does not make p the address of n. */
static bool is_borrowed_place(const struct naming *n, const struct binding *binding)
{
	const struct slice *slice = n->sliced->slice;
	const struct node *base = sum__base(&binding->sum);

	return base && base->kind != NODE_MASK && base != slice->cfa && base != slice->bias &&
	       base != slice->thread && type__tag(binding->local->type) == DW_TAG_base_type;
}

/* A struct that has been taken apart has a member in each piece. */
static void add_variable(struct naming *n, const struct binding *binding, struct names *found)
{
	struct name name = { .type = binding->local->type, .is_object = true };
	u32 size = min(binding->size ?: type__size(name.type), WORD_SIZE);
	struct names members = {};

	if (!name__append(&name, "%s", binding->local->name))
		return;
	if (binding->in_memory && is_borrowed_place(n, binding))
		return;
	if (binding->in_memory) {
		name.sum = sum__plus(binding->sum, -(s64)binding->offset);
		names__add(found, &name);
		return;
	}
	naming__access(n, &name, (struct sum){ .constant = binding->offset }, n->sliced->point,
		       (struct access){ WANT_SCALAR, size }, &members);
	add_as(found, &members, binding->sum);
}

struct query {
	const struct sum *sum;
	struct names *found;
	bool is_exact;
};

static void add_if_equal(struct naming *n, const struct binding *binding, void *arg)
{
	const struct query *query = arg;

	if (!binding->in_memory && sum__equals(&binding->sum, query->sum))
		add_variable(n, binding, query->found);
}

void naming__value(struct naming *n, const struct sum *sum, u32 point, struct names *found)
{
	naming__for_each_variable(n, sum, point, add_if_equal, &(struct query){ sum, found });
	if (sum__node(sum))
		naming__source(n, sum__node(sum), found);
}

static bool is_within(const struct binding *binding, const struct sum *address)
{
	u64 size = binding->size ?: type__size(binding->local->type);

	return (u64)address->constant - binding->sum.constant < size;
}

static void add_if_base(struct naming *n, const struct binding *binding, void *arg)
{
	const struct query *query = arg;

	if (!sum__includes(query->sum, &binding->sum) ||
	    (binding->sum.nr == query->sum->nr) != query->is_exact)
		return;
	/* On the stack and among the globals, what is near a pointer's target is something else. */
	if (binding->in_memory ? is_within(binding, query->sum) :
				 !sum__factor(&binding->sum, n->slice->cfa) &&
					 !sum__factor(&binding->sum, n->slice->bias))
		add_variable(n, binding, query->found);
}

void naming__bases(struct naming *n, const struct sum *address, u32 point, struct names *found)
{
	struct name global;

	naming__for_each_variable(n, address, point, add_if_base,
				  &(struct query){ address, found, true });
	naming__for_each_variable(n, address, point, add_if_base,
				  &(struct query){ address, found });
	if (naming__global(n, address, &global))
		names__add(found, &global);
	sum__for_each(part, address) {
		if (part->factor == 1)
			naming__source(n, part->node, found);
	}
}

/* A compiler turns a[i] into a pointer that starts at a and steps. This gives a + step * ?. */
static bool undo_stepping(struct naming *n, const struct sum *address, struct sum *indexed)
{
	static struct node nameless = { NODE_OPAQUE, NO_POINT };
	struct sum turns = sum__of(&nameless);
	struct node *choice = sum__base(address);
	const struct option *start, *step;
	const struct options *options;

	if (!choice || choice->kind != NODE_CHOICE)
		return false;
	options = slice__options(n->slice, choice);
	step = &options->at[option__is_step(&options->at[1])];
	start = &options->at[step == options->at];
	if (options->nr != 2 || !option__is_step(step) || start->loop != ROOT_BLOCK)
		return false;
	*indexed = sum__add(sum__plus(start->sum, address->constant), &turns, step->sum.constant);
	return true;
}

void naming__object(struct naming *n, const struct sum *address, u32 point, struct access access,
		    struct names *found)
{
	size_t first = found->nr;
	struct names bases = {};
	struct sum indexed;

	naming__bases(n, address, point, &bases);
	names__for_each(base, &bases) {
		/* The other members of a union get their chance too. */
		if (found->nr == first || (base->union_end && found->at[first].union_end))
			naming__access(n, base, sum__add(*address, &base->sum, -1), point, access,
				       found);
	}
	if (found->nr == first && n->budget-- > 0 && undo_stepping(n, address, &indexed))
		naming__object(n, &indexed, sum__base(address)->point, access, found);
}

static bool is_contradicted(struct naming *n, struct node *load)
{
	bool is = n->loop == ROOT_BLOCK && !n->is_trusting &&
		  sliced_frame__contradicts(n->sliced, load);

	/* That may have been into another binary and out again. */
	image__enter(n->sliced->placed.image);
	return is;
}

static void name_load(struct naming *n, struct node *load, struct names *found)
{
	struct names names = {};
	bool is_sure = false;
	struct sum stored;

	if (is_contradicted(n, load))
		return;
	if (naming__import(n, &load->operand, names.at))
		names.nr = 1;
	else
		naming__object(n, &load->operand, load->point,
			       (struct access){ WANT_SCALAR, load->size }, &names);
	/* A slot that no variable has is one of the compiler's temporaries. */
	if (!names.nr && sum__base(&load->operand) == n->slice->cfa) {
		stored = slice__stored(n->slice, load, &is_sure);
		if (is_sure || sliced_frame__confirms(n->sliced, load, &stored))
			naming__value(n, &stored, load->point, &names);
	}
	add_as(found, &names, sum__of(load));
}

static void name_option(struct naming *n, const struct option *option, struct names *found)
{
	u32 loop = n->loop;

	n->loop = loop ?: option->loop;
	naming__value(n, &option->sum, option->point, found);
	n->loop = loop;
}

static bool has_text(const struct names *names, const char *text)
{
	names__for_each(name, names) {
		if (!strcmp(name->text, text))
			return true;
	}
	return false;
}

/* By the path that was taken or, if that is not known, by what all of them have in common. */
static void name_choice(struct naming *n, struct node *choice, struct names *found)
{
	const struct options *options = slice__options(n->slice, choice);
	struct sum sum = sum__of(choice);
	struct chosen chosen = sliced_frame__choose(
		n->sliced, choice, sliced_frame__evaluate(n->sliced, &sum, n->loop), n->loop);
	struct names common = {};

	image__enter(n->sliced->placed.image);
	if (options->nr)
		name_option(n, chosen.option ?: options->at, &common);
	for (size_t i = 1; !chosen.option && common.nr && i < options->nr; i++) {
		struct names its = {};
		size_t nr = 0;

		name_option(n, &options->at[i], &its);
		names__for_each(name, &common) {
			if (has_text(&its, name->text))
				common.at[nr++] = *name;
		}
		common.nr = nr;
	}
	add_as(found, &common, sum);
}

void naming__source(struct naming *n, struct node *node, struct names *found)
{
	struct names names = {};

	if (n->depth == MAX_DEPTH || n->budget-- <= 0)
		return;
	n->depth++;
	if (node->kind == NODE_LOAD) {
		name_load(n, node, found);
	} else if (node->kind == NODE_RESULT) {
		naming__result(n, node, found);
	} else if (node->kind == NODE_CHOICE) {
		name_choice(n, node, found);
	} else if (node->kind == NODE_NARROW) {
		naming__value(n, &node->operand, node->point, &names);
		if (names.nr && type__size(names.at->type) <= node->size)
			add_as(found, &names, sum__of(node));
	}
	n->depth--;
}

/* The variable that is nearest to a number, among those that differ from it by a constant. */
struct nearest {
	struct sum wanted;
	const char *name;
	s64 difference;
};

static void keep_if_nearer(struct naming *n __maybe_unused, const struct binding *binding,
			   void *arg)
{
	struct nearest *nearest = arg;
	struct sum wide = sum__widen(binding->sum), rest = sum__add(nearest->wanted, &wide, -1);
	int tag = type__tag(binding->local->type);
	bool is_number = tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type;
	bool is_whole_value = !binding->in_memory && !binding->size;

	if (!is_number || !is_whole_value || rest.nr || rest.is_lost)
		return;
	if (!nearest->name || (nearest->difference && !rest.constant &&
			       strcmp(nearest->name, binding->local->name) != 0)) {
		nearest->name = binding->local->name;
		nearest->difference = rest.constant;
	}
}

/* Adds to *@constant what the name falls short of @sum by. */
static bool put_term(struct naming *n, struct sum sum, u32 point, struct buffer *out, u64 *constant)
{
	struct nearest nearest = { sum };
	struct names names = {};
	struct name agreed;

	naming__for_each_variable(n, &sum, point, keep_if_nearer, &nearest);
	if (nearest.name) {
		buffer__puts(out, nearest.name);
		*constant += nearest.difference;
		return true;
	}
	if (sum__base(&sum))
		naming__source(n, sum__base(&sum), &names);
	if (!names__agree(&names, &agreed) || agreed.is_object)
		return false;
	buffer__puts(out, agreed.text);
	*constant += sum.constant;
	return true;
}

static bool put_terms(struct naming *n, const struct sum *sum, u32 point, struct buffer *out,
		      u64 *constant)
{
	*constant = sum->constant;
	sum__for_each(part, sum) {
		u64 times = part->factor < 0 ? -(u64)part->factor : (u64)part->factor, rest = 0;

		buffer__puts(out, part->factor < 0 ? (out->size ? " - " : "-") :
				  out->size	   ? " + " :
						     "");
		if (times != 1)
			buffer__printf(out, "%llu * ", times);
		if (!put_term(n, sum__of(part->node), point, out, &rest))
			return false;
		*constant += rest * part->factor;
	}
	return true;
}

void naming__put_number(struct naming *n, const struct sum *sum, u32 point, struct buffer *out)
{
	struct sum wide = sum__widen(*sum);
	struct buffer text __buffer = {};
	u64 constant = 0;

	if (wide.is_lost || (!put_term(n, wide, point, &text, &constant) &&
			     (sum__base(&wide) || !put_terms(n, &wide, point, &text, &constant))))
		return;
	buffer__puts(out, buffer__string(&text));
	if (!text.size)
		buffer__printf(out, "%lld", (s64)constant);
	else if (constant)
		buffer__printf(out, (s64)constant < 0 ? " - %llu" : " + %llu",
			       min(constant, -constant));
}
