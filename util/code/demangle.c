// SPDX-License-Identifier: GPL-2.0-only
#include "code/demangle.h"
#include <setjmp.h>
#include "base/text.h"

#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else /* as on Fedora */
#include <demangle.h>
#endif

#define ABI_TAG	   "[abi:"
#define MAX_SYMBOL 4096

struct demangled {
	char text[MAX_SYMBOL];
	size_t size;
	jmp_buf too_long; /* back references can make a short symbol expand for ever */
};

static void append(const char *piece, size_t size, void *arg)
{
	struct demangled *to = arg;

	if (size >= sizeof(to->text) - to->size)
		longjmp(to->too_long, 1);
	memcpy(to->text + to->size, piece, size);
	to->size += size;
}

/* Rust's older scheme writes "::" as "..", and so may have "..cold.." inside a name. */
static bool is_suffix(const char *at)
{
	if (*at != '.' || at[-1] == '.')
		return *at == '@';
	return !strcmp(at, ".cold") ||
	       starts_with_any(at, LIST(".cold.", ".cold@", ".isra.", ".part.", ".constprop.",
					".lto_priv.", ".llvm.", ".localalias", ".__uniq."));
}

static void strip_suffixes(char *name)
{
	while (*name && !is_suffix(++name))
		continue;
	*name = '\0';
}

static bool expand(const char *name, struct demangled *to)
{
	if (setjmp(to->too_long))
		return false;
	/* Rust first: its older scheme is also valid C++. */
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append, to))
		return true;
	to->size = 0;
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append, to);
}

char *drop_abi_tags(char *name)
{
	char *tag = name, *end;

	while (tag && (tag = strstr(tag, ABI_TAG)) && (end = strchr(tag, ']')))
		memmove(tag, end + 1, strlen(end + 1) + 1);
	return name;
}

static char *demangle_with_tags(const char *symbol)
{
	char *name = xstrndup(symbol, MAX_SYMBOL);
	struct demangled to;

	to.size = 0;
	strip_suffixes(name);
	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R') || !expand(name, &to))
		return name;
	free(name);
	return xstrndup(to.text, to.size);
}

char *demangle(const char *symbol)
{
	return drop_abi_tags(demangle_with_tags(symbol));
}

char *demangle_if_tagged(const char *symbol)
{
	char *name = symbol && strchr(symbol, 'B') ? demangle_with_tags(symbol) : NULL;

	if (name && strstr(name, ABI_TAG))
		return name;
	free(name);
	return NULL;
}

char *demangle_type(const char *mangled)
{
	static const char prefix[] = "typeinfo name for ";
	char *symbol __free = xasprintf("_ZTS%s", mangled),
		     *name __free = demangle_with_tags(symbol);

	return xstrdup(starts_with(name, prefix) ? name + strlen(prefix) : mangled);
}
