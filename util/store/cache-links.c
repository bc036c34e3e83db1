// SPDX-License-Identifier: GPL-2.0-only
#include "store/cache-links.h"
#include <fcntl.h>
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "model/module.h"

#define LINKS_SUBDIR  ".build-id"
#define TARGET_PREFIX "../../" CACHE_SUBDIR "/"

struct link {
	char group[3]; /* the first two digits */
	char name[2 * BUILD_ID_MAX]; /* the others */
};

static bool link__of_entry(struct link *link, const char *entry)
{
	size_t digits = strspn(entry, "0123456789abcdef");

	*link = (struct link){};
	if (digits <= 2 || digits - 2 >= sizeof(link->name))
		return false;
	memcpy(link->group, entry, 2);
	memcpy(link->name, entry + 2, digits - 2);
	return true;
}

/* The entry that a link leads to, for the caller to free; NULL if it is no link of ours. */
static char *entry_behind(int group, const char *name)
{
	char *target __free = read_link(group, name);

	if (!target || !starts_with(target, TARGET_PREFIX))
		return NULL;
	return xstrdup(target + strlen(TARGET_PREFIX));
}

void cache_links__add(int root, const char *entry)
{
	char *target __free = xasprintf(TARGET_PREFIX "%s", entry);
	int links __close = -1, group __close = -1;
	struct link link;

	if (!link__of_entry(&link, entry))
		return;
	links = make_own_directory(root, LINKS_SUBDIR);
	group = make_own_directory(links, link.group);
	if (group < 0 || !faccessat(group, link.name, F_OK, 0))
		return;
	unlinkat(group, link.name, 0);
	if (symlinkat(target, group, link.name))
		say_verbose("cannot link build id %s%s: %m", link.group, link.name);
}

void cache_links__remove(int root, const char *entry)
{
	int links __close = open_own_directory(root, LINKS_SUBDIR), group __close = -1;
	char *linked __free = NULL;
	struct link link;

	if (!link__of_entry(&link, entry))
		return;
	group = open_own_directory(links, link.group);
	linked = entry_behind(group, link.name);
	if (!linked || strcmp(linked, entry) != 0)
		return;
	unlinkat(group, link.name, 0);
	unlinkat(links, link.group, AT_REMOVEDIR);
}

static void remove_if_dangling(int group, const char *name, void *arg __maybe_unused)
{
	char *linked __free = faccessat(group, name, F_OK, 0) ? entry_behind(group, name) : NULL;

	if (linked)
		unlinkat(group, name, 0);
}

static void sweep_group(int links, const char *name, void *arg)
{
	int group __close = open_own_directory(links, name);

	for_each_name(group, remove_if_dangling, arg);
}

void cache_links__remove_dangling(int root)
{
	int links __close = open_own_directory(root, LINKS_SUBDIR);

	for_each_name(links, sweep_group, NULL);
}
