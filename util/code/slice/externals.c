// SPDX-License-Identifier: GPL-2.0-only
/* Names for what lies outside a function: global variables, and the functions that it calls. */
#include "base/text.h"
#include "code/slice/callee.h"
#include "code/slice/library.h"
#include "code/slice/naming.h"

#define MAX_BASES 16

static bool is_in_binary(const struct naming *n, const struct sum *address)
{
	const struct image_layout *layout = image__layout(n->slice->flow.image);

	return (n->slice->is_fixed || sum__factor(address, n->slice->bias) == 1) &&
	       (u64)address->constant >= layout->start && (u64)address->constant < layout->end;
}

static void describe_global(struct naming *n, const char *symbol, struct name *name)
{
	Dwarf_Die die;

	image__enter(n->slice->flow.image);
	die = globals__find(n->lines, &n->locals->scopes.at->die, DW_TAG_variable, symbol);
	name->type = die__follow(&die, DW_AT_type);
	name->is_object = true;
	if (!name->type.addr ||
	    !name__append(name, "%s",
			  strchr(symbol, '(') ? die__string(&die, DW_AT_name) ?: symbol : symbol))
		name->text[0] = '\0';
}

static char *name_of_slot(struct image *image, u64 slot)
{
	u64 target = image__own_target(image, slot);
	struct image_symbol symbol;

	if (target && image__symbol(image, target, &symbol) && !symbol.offset)
		return xstrdup(symbol.name);
	return image__import(image, slot);
}

/* With a symbol, its variable; with none, the variable whose address the loader puts there. */
static const struct name *global_at(struct naming *n, u64 address)
{
	const struct name *known = slice__note(n->slice, NOTE_GLOBAL, address);
	struct image_symbol symbol;
	char *import __free = NULL;
	struct name name = {};

	if (known)
		return known;
	if (image__symbol(n->slice->flow.image, address, &symbol)) {
		describe_global(n, symbol.name, &name);
		name.sum = slice__address(n->slice, address - symbol.offset);
	} else {
		import = name_of_slot(n->slice->flow.image, address);
		describe_global(n, import ?: "", &name);
		name.sum.is_lost = true;
	}
	return slice__add_note(n->slice, NOTE_GLOBAL, address, &name, sizeof(name));
}

static bool name_thread_local(struct naming *n, const struct sum *address, struct name *found)
{
	Dwarf_Die die;
	u64 within;
	s64 block;

	if (!(n->sliced->frame->module->info.flags & MODULE_EXE) ||
	    !image__tls_offset(n->slice->flow.image, n->slice->flow.arch, &block))
		return false;
	within = (u64)address->constant - block;
	die = globals__find_thread_local(&n->locals->scopes.at->die, &within);
	*found = (struct name){ .type = die__follow(&die, DW_AT_type),
				.sum = sum__plus(sum__of(n->slice->thread),
						 (s64)(address->constant - within)),
				.is_object = true };
	return die__string(&die, DW_AT_name) &&
	       name__append(found, "%s", die__string(&die, DW_AT_name));
}

bool naming__global(struct naming *n, const struct sum *address, struct name *found)
{
	if (sum__factor(address, n->slice->thread) == 1)
		return name_thread_local(n, address, found);
	if (!is_in_binary(n, address))
		return false;
	*found = *global_at(n, address->constant);
	return found->text[0] && !found->sum.is_lost;
}

bool naming__import(struct naming *n, const struct sum *address, struct name *found)
{
	if (!is_in_binary(n, address) || address->nr != !n->slice->is_fixed)
		return false;
	*found = *global_at(n, address->constant);
	return found->text[0] && found->sum.is_lost;
}

/* Its text is the function's symbol, and its type the function's DIE. */
static const struct name *callee_at(struct naming *n, u32 point)
{
	const struct name *known = slice__note(n->slice, NOTE_CALLEE, point);
	const struct effect *call = flow__effect(&n->slice->flow, point);
	char *symbol __free = NULL;
	struct name name = {};

	if (known)
		return known;
	symbol = flow__callee_name(&n->slice->flow, call);
	image__enter(n->slice->flow.image);
	name.type = call_site__callee(locals__call_site(n->locals, call->address + call->length));
	if (symbol && !die__follow(&name.type, DW_AT_type).addr &&
	    !lines__function(n->lines, call->target, &name.type))
		name.type = globals__find(n->lines, &n->locals->scopes.at->die, DW_TAG_subprogram,
					  symbol);
	name__append(&name, "%s", symbol ?: "");
	name.is_library = starts_with(name.text, "std::") || starts_with(name.text, "__gnu_cxx::");
	return slice__add_note(n->slice, NOTE_CALLEE, point, &name, sizeof(name));
}

static struct sum argument_of(struct naming *n, u32 call, int nr)
{
	return slice__register(n->slice, call, n->slice->flow.arch->arguments.at[nr]);
}

/* A temporary has no name, and adds nothing. */
static void put_key(struct naming *n, const struct sum *address, u32 call, Dwarf_Die type,
		    struct buffer *out)
{
	struct access access = { type__has_members(type) ? WANT_HANDLE : WANT_SCALAR,
				 type__size(type) };
	struct names names = {};
	struct name key;

	naming__object(n, address, call, access, &names);
	if (names__agree(&names, &key))
		buffer__puts(out, key.text);
}

/* Unoptimised code calls the library even for p->x and v[i]. */
static bool apply_method(struct naming *n, u32 call, const char *method, struct name *handle)
{
	struct buffer index __buffer = {};
	struct sum argument;

	if (!strcmp(method, "operator->") || !strcmp(method, "get"))
		return true;
	if (!strcmp(method, "operator*")) {
		struct name inner = *handle;

		handle->text[0] = '\0';
		return name__append(handle, "*%s", inner.text);
	}
	if (!name__bracket(handle))
		return false;
	if (strcmp(method, "operator[]") != 0 && strcmp(method, "at") != 0)
		return !starts_with(method, "operator") && name__append(handle, ".%s()", method);
	argument = argument_of(n, call, 1);
	if (cxx__is_map(handle->type))
		put_key(n, &argument, call, type__template_argument(handle->type, 0), &index);
	else
		naming__put_number(n, &argument, call, &index);
	return name__append(handle, "[%s]", buffer__string(&index));
}

/* Whether the compiler calls @method for `handle.field`, which the source then says. */
static bool looks_through(const char *method, Dwarf_Die handle)
{
	bool is_counted = builtin_of(SYNTAX_RUST, handle) == BUILTIN_COUNTED;

	if (is_any_of(method, LIST("deref", "deref_mut")))
		return is_counted || rust__is_guard(handle);
	/* That of the NonNull within, where deref() has been inlined. */
	return is_counted && !strcmp(method, "as_ref");
}

/* The same for Rust. Any other function goes by its name, without the types that follow that. */
static bool name_rust_call(struct naming *n, u32 call, struct name *callee, struct name *name)
{
	const char *own = die__string(&callee->type, DW_AT_name) ?: "";
	struct text method = textf("%.*s", (int)strcspn(own, "<"), own);
	bool is_element = is_any_of(method.s, LIST("index", "index_mut"));
	Dwarf_Die result = die__follow(&callee->type, DW_AT_type);
	struct sum receiver = argument_of(n, call, 0);
	struct names names = {};

	if (starts_with_any(callee->text, LIST("<alloc::", "<core::", "<std::", "core::ptr::")) &&
	    type__tag(result) == DW_TAG_pointer_type)
		naming__object(n, &receiver, call, (struct access){ WANT_HANDLE }, &names);
	if (!names__agree(&names, name) ||
	    !(is_element ? builtin_of(SYNTAX_RUST, name->type) == BUILTIN_SEQUENCE :
			   looks_through(method.s, name->type))) {
		*name = (struct name){ .type = result };
		return *own && name__append(name, "%s()", method.s);
	}
	name->is_object = is_element;
	name->type = is_element ? type__target(result) : result;
	return !is_element || apply_method(n, call, "operator[]", name);
}

/* A class shares the start of its table with its first base. */
static Dwarf_Die find_virtual(struct naming *n, Dwarf_Die class, u64 slot, int depth)
{
	struct description where;
	struct member member;
	Dwarf_Die die, base = {};

	class = globals__complete(n->lines, class);
	die__for_each_child(die, &class) {
		if (dwarf_tag(&die) == DW_TAG_inheritance && member__init(&member, &die) &&
		    !member.offset &&
		    type__size(globals__complete(n->lines, member.type)) >= WORD_SIZE)
			base = member.type;
		if (dwarf_tag(&die) == DW_TAG_subprogram &&
		    die__describe(&die, DW_AT_vtable_elem_location, 0, &where) &&
		    where.ops->atom == DW_OP_constu && where.ops->number == slot)
			return die;
	}
	return base.addr && depth < MAX_BASES ? find_virtual(n, base, slot, depth + 1) :
						(Dwarf_Die){};
}

/* @target is a word of the table that an object begins with. */
static bool name_virtual_call(struct naming *n, u32 point, const struct sum *target,
			      struct name *name)
{
	const struct node *entry = sum__node(target);
	const struct node *table = entry && entry->kind == NODE_LOAD ? sum__base(&entry->operand) :
								       NULL;
	struct names objects = {};
	Dwarf_Die method;

	if (!table || table->kind != NODE_LOAD)
		return false;
	naming__value(n, &table->operand, point, &objects);
	if (!names__agree(&objects, name))
		return false;
	method = find_virtual(n, name->is_object ? name->type : type__target(name->type),
			      entry->operand.constant / WORD_SIZE, 0);
	if (!die__string(&method, DW_AT_name) || !name__bracket(name) ||
	    !name__append(name, "%s%s()", name->is_object ? "." : "->",
			  die__string(&method, DW_AT_name)))
		return false;
	name->is_object = false;
	name->type = die__follow(&method, DW_AT_type);
	return true;
}

static bool name_call(struct naming *n, u32 point, struct name *name)
{
	struct name callee = *callee_at(n, point);
	const char *own = die__string(&callee.type, DW_AT_name);
	struct names names = {};
	struct sum sum;

	if (die__syntax(&callee.type) == SYNTAX_RUST)
		return name_rust_call(n, point, &callee, name);
	if (callee.is_library) {
		sum = argument_of(n, point, 0);
		naming__object(n, &sum, point, (struct access){ WANT_HANDLE }, &names);
		if (!own || !names__agree(&names, name) || !apply_method(n, point, own, name))
			return false;
		name->is_library = true;
		name->type = die__follow(&callee.type, DW_AT_type);
		return true;
	}
	if (callee.text[0]) {
		name->type = die__follow(&callee.type, DW_AT_type);
		return name__append(name, "%s()",
				    own && !starts_with(own, "__") ? own : callee.text);
	}
	if (flow__effect(&n->slice->flow, point)->target)
		return false;
	sum = slice__operand(n->slice, point);
	if (name_virtual_call(n, point, &sum, name))
		return true;
	naming__value(n, &sum, point, &names);
	if (!names__agree(&names, name) ||
	    type__tag(type__target(name->type)) != DW_TAG_subroutine_type)
		return false;
	name->type = type__target(type__target(name->type));
	return name__bracket(name) && name__append(name, "()");
}

void naming__result(struct naming *n, struct node *result, struct names *found)
{
	struct name name = {};

	if (!name_call(n, result->point, &name))
		return;
	name.sum = sum__of(result);
	name.field = name.union_end = 0;
	name.is_reference = false;
	name__settle(&name);
	names__add(found, &name);
}
