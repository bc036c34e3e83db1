// SPDX-License-Identifier: GPL-2.0-only
#include "code/dpkg.h"
#include <glob.h>
#include "base/files.h"
#include "base/text.h"

#define LISTS	 "/var/lib/dpkg/info/*.list"
#define MAX_LIST (64 * MiB)

char *dpkg__owner(const char *path)
{
	bool is_in_usr = starts_with(path, "/usr/");
	char *line __free = xasprintf("\n%s\n", path), *owner = NULL;
	/* What runs from /usr/bin or /usr/lib may be listed in /bin or /lib. */
	char *unmerged __free = xasprintf("\n%s\n", path + (is_in_usr ? strlen("/usr") : 0));
	struct buffer list __buffer = {};
	glob_t lists;

	/* The search reads megabytes, which a program in a home directory is not worth. */
	if (!is_in_usr && !starts_with(path, "/opt/") && !starts_with(path, "/lib") &&
	    !starts_with(path, "/bin/") && !starts_with(path, "/sbin/"))
		return NULL;
	if (glob(LISTS, GLOB_NOSORT, NULL, &lists))
		return NULL;
	for (size_t i = 0; i < lists.gl_pathc && !owner; i++) {
		const char *name = path__base(lists.gl_pathv[i]);

		list.size = 0;
		read_file(lists.gl_pathv[i], MAX_LIST, &list);
		if (strstr(buffer__string(&list), line) || strstr(buffer__string(&list), unmerged))
			owner = xstrndup(name, (strchr(name, ':') ?: strrchr(name, '.')) - name);
	}
	globfree(&lists);
	return owner;
}
