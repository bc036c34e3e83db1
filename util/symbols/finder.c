// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/finder.h"
#include <fcntl.h>
#include "base/files.h"
#include "base/text.h"
#include "symbols/debuginfod.h"
#include "symbols/source-file.h"

#define DEBUG_DIR "/usr/lib/debug"

struct search {
	const struct build_id *id;
	const struct file_id *file; /* what must match if there is no build id; NULL for anything */
	u32 nr_to_pass; /* of the files that match */
	struct found_file found;
};

static bool matches(const struct search *search, int fd, const struct stat *st)
{
	struct build_id id;

	if (!build_id__read(fd, &id))
		return false;
	if (search->id->size)
		return build_id__equal(&id, search->id);
	return !search->file ||
	       ((u64)st->st_size == search->file->size && stat__mtime(st) == search->file->mtime);
}

/* Tries a path, inside @root if that is not NULL. Returns whether the search is over. */
static __printf(3, 4) bool try(struct search *search, const char *root, const char *format, ...)
{
	int dir __close = root ? open(root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	struct buffer path __buffer = {};
	int fd __close = -1;
	struct stat st;
	va_list args;

	va_start(args, format);
	buffer__vprintf(&path, format, args);
	va_end(args);
	fd = root ? open_regular_in(dir, buffer__string(&path), &st) :
		    open_regular(buffer__string(&path), &st);
	if (fd < 0 || !matches(search, fd, &st))
		return false;
	if (search->nr_to_pass) {
		search->nr_to_pass--;
		return false;
	}
	search->found.fd = take_fd(&fd);
	search->found.path = xasprintf("%s%s", root ?: "", buffer__string(&path));
	return true;
}

static bool try_server(struct search *search, enum debuginfod_kind kind)
{
	char *path __free = debuginfod__fetch(kind, search->id);

	return path && try(search, NULL, "%s", path);
}

static bool try_cache_entry(struct search *search, const char *cache,
			    const struct module_info *info)
{
	char *entry __free = module__cache_entry(info);
	struct search by_name = { .id = search->id, .found.fd = -1 };

	/* The name says all that the copy's own size and time cannot. */
	if (!try(&by_name, NULL, "%s/%s/elf", cache, entry))
		return false;
	search->found = by_name.found;
	return true;
}

static bool try_by_id(struct search *search, const struct search_paths *paths, const char *name)
{
	struct build_id_text id = build_id__text(search->id);

	return search->id->size > 1 && paths->cache &&
	       try(search, NULL, "%s/.build-id/%.2s/%s/%s", paths->cache, id.s, id.s + 2, name);
}

/* A debugger is better off with the module's own path, while that still holds the same build. */
static void prefer_own_path(struct found_file *found, const struct module *module)
{
	struct search own = { .id = &module->info.build_id, .file = &module->info.file };

	if (found->fd < 0 || module->path[0] != '/' || !try(&own, NULL, "%s", module->path))
		return;
	close(own.found.fd);
	free(found->path);
	found->path = own.found.path;
}

static struct found_file find_binary(const struct search_paths *paths, const struct module *module)
{
	struct search search = { .id = &module->info.build_id,
				 .file = &module->info.file,
				 .found.fd = -1 };
	bool has_path = module->path[0] == '/';

	/* Our own copy comes before any path: another file can claim the same build id. */
	(void)((paths->symfs && has_path && try(&search, paths->symfs, "%s", module->path)) ||
	       (paths->cache && try_cache_entry(&search, paths->cache, &module->info)) ||
	       (has_path && try(&search, NULL, "%s", module->path)) ||
	       try_by_id(&search, paths, "elf") ||
	       (paths->debuginfod && search.id->size &&
		try_server(&search, DEBUGINFOD_EXECUTABLE)));
	prefer_own_path(&search.found, module);
	return search.found;
}

static bool try_debug_places(struct search *search, const char *root, const char *beside,
			     const char *link)
{
	struct build_id_text id = build_id__text(search->id);
	int dir;

	if (try(search, root, DEBUG_DIR "/.build-id/%.2s/%s.debug", id.s, id.s + 2))
		return true;
	if (!beside || beside[0] != '/')
		return false;
	dir = (int)(strrchr(beside, '/') - beside);
	if (link && link[0] == '/')
		return try(search, root, "%s", link);
	return (link && (try(search, root, "%.*s/%s", dir, beside, link) ||
			 try(search, root, "%.*s/.debug/%s", dir, beside, link) ||
			 try(search, root, DEBUG_DIR "%.*s/%s", dir, beside, link))) ||
	       try(search, root, "%s.debug", beside) ||
	       try(search, root, DEBUG_DIR "%s.debug", beside) || try(search, root, "%s", beside);
}

static struct found_file find_debug_file(const struct search_paths *paths,
					 const struct file_request *request)
{
	const char *beside = request->beside, *link = request->name;
	const struct build_id *id = &request->id;
	struct search search = { .id = id, .nr_to_pass = request->nr_rejected, .found.fd = -1 };

	if (id->size > 1) {
		(void)((paths->symfs && try_debug_places(&search, paths->symfs, beside, link)) ||
		       try_debug_places(&search, NULL, beside, link) ||
		       try_by_id(&search, paths, "debug") ||
		       (paths->debuginfod && try_server(&search, DEBUGINFOD_DEBUG)));
	}
	return search.found;
}

static bool try_split_places(struct search *search, const char *root, const char *name,
			     const char *binary)
{
	const char *slash = strrchr(binary, '/');

	return try(search, root, "%s", name) ||
	       (binary[0] == '/' &&
		try(search, root, "%.*s/%s", (int)(slash - binary), binary, path__base(name)));
}

/* A .dwo has no build id. libdw takes from it only a unit with the id that the binary names. */
static struct found_file find_split_dwarf(const char *symfs, const struct file_request *request)
{
	struct search search = { .id = &(struct build_id){}, .found.fd = -1 };
	const char *name = request->name, *binary = request->module->path;

	if (name && name[0] == '/' && is_split_dwarf_name(name))
		(void)((symfs && try_split_places(&search, symfs, name, binary)) ||
		       try_split_places(&search, NULL, name, binary));
	return search.found;
}

struct found_file find_file(void *paths, const struct file_request *request)
{
	const char *symfs = ((const struct search_paths *)paths)->symfs;

	if (request->kind == FILE_BINARY)
		return find_binary(paths, request->module);
	if (request->kind == FILE_DEBUG)
		return find_debug_file(paths, request);
	if (request->kind == FILE_SPLIT_DWARF)
		return find_split_dwarf(symfs, request);
	return (struct found_file){ source_file__open(symfs, request->name ?: "",
						      &request->module->info) };
}
