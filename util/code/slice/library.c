// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/library.h"

#include "base/text.h"

bool cxx__is_internal(const char *member)
{
	return starts_with(member, "_M_") ||
	       (starts_with(member, "__") && member[strlen(member) - 1] == '_');
}

const char *cxx__accessor_of(const char *internal)
{
	static const char *const accessors[][2] = {
		{ "_M_head_impl", "" },
		{ "_M_ptr", "" },
		{ "_M_current", "" },
		{ "_M_node", "" },
		{ "_M_cur", "" },
		{ "_M_i", "" },
		{ "_M_elems", "" },
		{ "_M_invoker", "" },
		{ "_M_start", "data()" },
		{ "_M_finish", "end()" },
		{ "_M_p", "data()" },
		{ "_M_str", "data()" },
		{ "_M_len", "size()" },
		{ "_M_value", "value()" },
		{ "__ptr_", "" },
		{ "__begin_", "data()" },
		{ "__end_", "end()" },
		{ "__elems_", "" },
		{ "_M_string_length", "size()" },
		{ "_M_atomic", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(accessors); i++) {
		if (!strcmp(internal, accessors[i][0]))
			return accessors[i][1];
	}
	return NULL;
}

const char *cxx__internal_within(const char *outer, const char *member)
{
	if (!strcmp(outer, "_M_b"))
		return "_M_atomic";
	/* A deque's ends are iterators, and are not the deque. */
	return !strcmp(outer, "_M_start") || !strcmp(outer, "_M_finish") ? "_M_deque_end" : member;
}

bool cxx__is_map(Dwarf_Die type)
{
	return starts_with_any(die__string(&type, DW_AT_name) ?: "",
			       LIST("map<", "unordered_map<"));
}

bool cxx__is_handle(Dwarf_Die type)
{
	return cxx__is_map(type) ||
	       starts_with_any(die__string(&type, DW_AT_name) ?: "",
			       LIST("unique_ptr<", "shared_ptr<", "vector<", "array<", "deque<",
				    "optional<", "__normal_iterator<", "basic_string<"));
}

bool cxx__gives_element(const char *function)
{
	if (starts_with(function, "__gnu_cxx::__normal_iterator<"))
		return strstr(function, "std::vector<");
	if (!starts_with(function, "std::"))
		return false;
	function += strlen(starts_with(function, "std::__1::") ? "std::__1::" : "std::");
	return starts_with_any(function, LIST("vector<", "reverse_iterator<")) ||
	       strstr(function, ">::back");
}

static bool is_rust_slice(const char *name)
{
	return starts_with_any(name,
			       LIST("&[", "&mut [", "*const [", "*mut [", "alloc::boxed::Box<[")) ||
	       is_any_of(name, LIST("&str", "&mut str"));
}

enum builtin builtin_of(enum syntax syntax, Dwarf_Die type)
{
	const char *name = die__string(&type, DW_AT_name) ?: "";

	if (syntax == SYNTAX_GO && (starts_with(name, "[]") || !strcmp(name, "string")))
		return BUILTIN_SEQUENCE;
	if (syntax != SYNTAX_RUST)
		return BUILTIN_NONE;
	if (starts_with(name, "Vec<") || !strcmp(name, "String") || is_rust_slice(name))
		return BUILTIN_SEQUENCE;
	if (starts_with_any(name, LIST("Rc<", "Arc<")))
		return BUILTIN_COUNTED;
	return starts_with(name, "NonNull<") ? BUILTIN_NON_NULL : BUILTIN_NONE;
}

bool rust__is_counted_block(Dwarf_Die type)
{
	return starts_with_any(die__string(&type, DW_AT_name) ?: "",
			       LIST("RcBox<", "RcInner<", "ArcInner<"));
}

bool rust__is_guard(Dwarf_Die type)
{
	return starts_with_any(die__string(&type, DW_AT_name) ?: "",
			       LIST("Ref<", "RefMut<", "MutexGuard<", "RwLockReadGuard<",
				    "RwLockWriteGuard<"));
}
