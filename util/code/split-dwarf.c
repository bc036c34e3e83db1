// SPDX-License-Identifier: GPL-2.0-only
#include "code/split-dwarf.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static __thread struct loan {
	const struct supplier *supplier;
	const struct module *module;
} lent;

/* Under other names, so that libc's headers may declare and wrap theirs as they like. */
int open_for_libdw(const char *path, int flags, ...) __asm__("open");
char *realpath_for_libdw(const char *path, char *resolved) __asm__("realpath");

void split_dwarf__lend(const struct supplier *supplier, const struct module *module)
{
	lent = (struct loan){ supplier, module };
}

static int ask_supplier(const char *path)
{
	struct file_request request = { FILE_SPLIT_DWARF, lent.module, path };
	struct loan loan = lent;
	struct found_file file;

	/* Outside the sandbox, the supplier opens files itself. */
	lent = (struct loan){};
	file = loan.supplier->open(loan.supplier->arg, &request);
	lent = loan;
	free(file.path);
	errno = ENOENT;
	return file.fd;
}

int open_for_libdw(const char *path, int flags, ...)
{
	mode_t mode = 0;
	va_list args;

	if (lent.supplier && is_split_dwarf_name(path))
		return ask_supplier(path);
	if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE) {
		va_start(args, flags);
		mode = va_arg(args, mode_t);
		va_end(args);
	}
	return openat(AT_FDCWD, path, flags, mode);
}

/* libdw asks where the file that it was given is, to resolve the relative names in it. */
char *realpath_for_libdw(const char *path, char *resolved)
{
	char *found __free = NULL;

	if (lent.supplier && !resolved && starts_with(path, "/proc/self/fd/"))
		return xstrdup(lent.module->path[0] == '/' ? lent.module->path : "/");
	/* Another name of libc's own, which a static program can reach too. */
	if (!resolved)
		return canonicalize_file_name(path);
	found = canonicalize_file_name(path);
	return found && snprintf(resolved, PATH_MAX, "%s", found) < PATH_MAX ? resolved : NULL;
}
