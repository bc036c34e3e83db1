// SPDX-License-Identifier: GPL-2.0-only
#include "code/finder.h"
#include <errno.h>
#include <fcntl.h>
#include <zlib.h>
#include "base/files.h"
#include "base/log.h"
#include "code/debuginfod.h"
#include "code/dpkg.h"
#include "code/source-file.h"

#define DEBUG_DIR "/usr/lib/debug"
#define DWZ_DIR	  "/.dwz/"
#define CRC_CHUNK (256 * KiB)

/* A file must have the build id. Without one it must match @file or @crc, if either is set. */
struct search {
	struct build_id id;
	const struct module_info *file;
	const u32 *crc;
	u32 nr_to_pass; /* of the files that match */
	bool is_vouched_for; /* it is in --symfs, where a copy may have any time */
	bool is_guess; /* so that a file which does not match is not worth a word */
	struct found_file found;
};

static u32 crc_of(int fd)
{
	u8 *chunk __free = xzalloc(CRC_CHUNK);
	ssize_t size;
	u32 crc = 0;

	for (off_t at = 0; (size = pread(fd, chunk, CRC_CHUNK, at)) > 0; at += size)
		crc = crc32_z(crc, chunk, size);
	return crc;
}

static enum refusal judge_without_id(const struct module_info *info, int fd, const struct stat *st,
				     bool is_vouched_for)
{
	u8 head[MODULE_HEAD] = {};

	if (info->file.size != SIZE_UNKNOWN)
		return (u64)st->st_size == info->file.size && stat__mtime(st) == info->file.mtime ?
			       NOT_REFUSED :
			       REFUSED_FOR_SIZE_OR_TIME;
	if (info->head_crc && (pread(fd, head, sizeof(head), 0) < 0 ||
			       crc32_z(0, head, sizeof(head)) != info->head_crc))
		return REFUSED_FOR_HEAD;
	return info->file.mtime && stat__mtime(st) > info->file.mtime && !is_vouched_for ?
		       REFUSED_AS_NEWER :
		       NOT_REFUSED;
}

static enum refusal judge(const struct search *search, int fd, const struct stat *st)
{
	struct build_id id;

	if (!build_id__read(fd, &id))
		return REFUSED_AS_DAMAGED;
	if (search->id.size && id.size)
		return build_id__equal(&id, &search->id) ? NOT_REFUSED : REFUSED_FOR_BUILD_ID;
	if (search->crc)
		return crc_of(fd) == *search->crc ? NOT_REFUSED : REFUSED_FOR_CRC;
	if (search->id.size)
		return REFUSED_FOR_BUILD_ID;
	return search->file ? judge_without_id(search->file, fd, st, search->is_vouched_for) :
			      NOT_REFUSED;
}

/* Tries a path, inside @root if that is not NULL. Returns whether the search is over. */
static __printf(3, 4) bool try(struct search *search, const char *root, const char *format, ...)
{
	int dir __close = root ? open(root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	struct found_file *found = &search->found;
	struct buffer path __buffer = {};
	enum refusal refusal;
	int fd __close = -1;
	struct stat st;
	va_list args;

	va_start(args, format);
	buffer__vprintf(&path, format, args);
	va_end(args);
	st.st_mode = 0;
	fd = root ? open_regular_in(dir, buffer__string(&path), &st) :
		    open_regular(buffer__string(&path), &st);
	/* A directory that may not be searched need not hold the file at all. */
	if (fd < 0 && (fd != -EACCES || !S_ISREG(st.st_mode)))
		return false;
	search->is_vouched_for = root;
	refusal = fd < 0 ? REFUSED_ACCESS : judge(search, fd, &st);
	if (refusal && (found->miss.refusal || search->is_guess))
		return false;
	if (!refusal && search->nr_to_pass) {
		search->nr_to_pass--;
		return false;
	}
	free(found->path);
	found->path = xasprintf("%s%s", root ?: "", buffer__string(&path));
	found->miss.refusal = refusal;
	found->fd = refusal ? -1 : take_fd(&fd);
	return !refusal;
}

static bool guess(struct search *search, const char *path)
{
	bool found;

	search->is_guess = true;
	found = try(search, NULL, "%s", path);
	search->is_guess = false;
	return found;
}

static bool try_server(struct search *search, const struct search_paths *paths,
		       enum debuginfod_kind kind)
{
	char *path __free = paths->debuginfod && search->id.size ?
				    debuginfod__fetch(kind, &search->id, &search->found.miss) :
				    NULL;

	return path && try(search, NULL, "%s", path);
}

static bool try_cache_entry(struct search *search, const char *cache,
			    const struct module_info *info)
{
	char *entry __free = module__cache_entry(info);
	bool found;

	/* The name says all that the copy's own size and time cannot. */
	search->file = NULL;
	found = try(search, NULL, "%s/%s/elf", cache, entry);
	search->file = info;
	return found;
}

/* Tries the .build-id tree in @directory. */
static bool try_by_id(struct search *search, const char *root, const char *directory,
		      const char *suffix)
{
	struct build_id_text id = build_id__text(&search->id);

	return search->id.size > 1 && directory &&
	       try(search, root, "%s/.build-id/%.2s/%s%s", directory, id.s, id.s + 2, suffix);
}

static bool try_own_vdso(struct search *search, const struct module *module)
{
	int fd __close = (module->info.flags & MODULE_VDSO) && search->id.size ? open_vdso() : -1;

	return fd >= 0 && guess(search, textf("/proc/self/fd/%d", fd).s);
}

static bool try_mapped(struct search *search, u32 pid, const struct module *module)
{
	return pid && (guess(search, textf("/proc/%u/map_files/%llx-%llx", pid, module->info.start,
					   module->info.end)
					     .s) ||
		       try(search, textf("/proc/%u/root", pid).s, "%s", module->path));
}

static struct search search_for(const struct module *module)
{
	return (struct search){ module->info.build_id, &module->info, .found.fd = -1 };
}

static bool is_at_own_path(const struct module *module)
{
	struct search own = search_for(module);
	bool found = module->path[0] == '/' && try(&own, NULL, "%s", module->path);

	found_file__exit(&own.found);
	return found;
}

static struct found_file find_binary(const struct search_paths *paths, const struct module *module)
{
	const char *path = module->path[0] == '/' ? module->path : NULL;
	const char *symfs = path ? paths->symfs : NULL;
	struct search search = search_for(module);
	bool found = symfs && try(&search, symfs, "%s", path);
	char *refused __free = search.found.miss.refusal ? xstrdup(search.found.path) : NULL;

	/* Our own copy comes before any path: another file can claim the same build id. */
	found = found || (paths->cache && try_cache_entry(&search, paths->cache, &module->info)) ||
		(path && guess(&search, path)) || try_own_vdso(&search, module) ||
		try_mapped(&search, paths->process, module) ||
		try_by_id(&search, NULL, paths->cache, "/elf") ||
		(symfs && try(&search, symfs, "/%s", path__base(path))) ||
		try_server(&search, paths, DEBUGINFOD_EXECUTABLE) ||
		(path && try(&search, NULL, "%s", path));
	if (found && refused)
		say("warning: %s was not used: it does not match the build that ran", refused);
	/* A debugger is better off with the module's own path, while that holds the same build. */
	if (found && is_at_own_path(module)) {
		free(search.found.path);
		search.found.path = xstrdup(path);
	}
	return search.found;
}

static int directory_length(const char *path)
{
	return (int)(strrchr(path, '/') - path);
}

static bool try_debug_places(struct search *search, const char *root, const char *binary,
			     const char *link)
{
	int dir = binary ? directory_length(binary) : 0;

	if (try_by_id(search, root, DEBUG_DIR, ".debug"))
		return true;
	if (!binary)
		return false;
	/* A link may well have the binary's own name, and mean a file in another directory. */
	if (link && ((strcmp(link, path__base(binary)) != 0 &&
		      try(search, root, "%.*s/%s", dir, binary, link)) ||
		     try(search, root, "%.*s/.debug/%s", dir, binary, link) ||
		     try(search, root, DEBUG_DIR "%.*s/%s", dir, binary, link)))
		return true;
	return search->id.size &&
	       (try(search, root, "%s.debug", binary) ||
		try(search, root, DEBUG_DIR "%s.debug", binary) ||
		(root ? try(search, root, "%s", binary) : guess(search, binary)));
}

/* People also give --symfs a plain directory of such files. */
static bool try_plain_directory(struct search *search, const char *root, const char *binary,
				const char *link)
{
	return try_by_id(search, root, "", ".debug") || (link && try(search, root, "/%s", link)) ||
	       (binary && search->id.size &&
		(try(search, root, "/%s.debug", path__base(binary)) ||
		 try(search, root, "/%s", path__base(binary))));
}

/* What a debug file links to is relative to where it really is, and .build-id has only links. */
static void resolve_path(struct found_file *found)
{
	char *path = read_link(AT_FDCWD, textf("/proc/self/fd/%d", found->fd).s);

	if (path) {
		free(found->path);
		found->path = path;
	}
}

static struct found_file find_debug_file(const struct search_paths *paths,
					 const struct file_request *request)
{
	const char *link = request->name ? path__base(request->name) : NULL, *symfs = paths->symfs;
	const char *binary = request->module->path[0] == '/' ? request->module->path : NULL;
	struct search search = { request->id, .crc = link ? &request->crc : NULL,
				 .nr_to_pass = request->nr_rejected, .found.fd = -1 };

	if (search.id.size < 2)
		search.id.size = 0;
	if (!search.id.size && !link)
		return search.found;
	(void)((symfs && (try_debug_places(&search, symfs, binary, link) ||
			  try_plain_directory(&search, symfs, binary, link))) ||
	       try_debug_places(&search, NULL, binary, link) ||
	       try_by_id(&search, NULL, paths->cache, "/debug") ||
	       try_server(&search, paths, DEBUGINFOD_DEBUG));
	resolve_path(&search.found);
	return search.found;
}

static bool try_beside(struct search *search, const char *root, const char *file, const char *link)
{
	return file && file[0] == '/' &&
	       ((link[0] != '/' &&
		 try(search, root, "%.*s/%s", directory_length(file), file, link)) ||
		try(search, root, "%.*s/%s", directory_length(file), file, path__base(link)));
}

static bool try_shared_places(struct search *search, const char *root,
			      const struct file_request *request)
{
	const char *link = request->name, *in_dwz_dir = strstr(link, DWZ_DIR);

	return try_by_id(search, root, DEBUG_DIR, ".debug") ||
	       (link[0] == '/' && try(search, root, "%s", link)) ||
	       (in_dwz_dir && try(search, root, DEBUG_DIR "%s", in_dwz_dir)) ||
	       try_beside(search, root, request->module->path, link);
}

static struct found_file find_shared_file(const struct search_paths *paths,
					  const struct file_request *request)
{
	struct search search = { request->id, .nr_to_pass = request->nr_rejected, .found.fd = -1 };
	const char *symfs = paths->symfs, *link = request->name;

	if (search.id.size < 2 || !link)
		return search.found;
	(void)((symfs && (try_shared_places(&search, symfs, request) ||
			  try_plain_directory(&search, symfs, NULL, path__base(link)))) ||
	       try_beside(&search, NULL, request->beside, link) ||
	       try_shared_places(&search, NULL, request) ||
	       try_by_id(&search, NULL, paths->cache, "/debug") ||
	       try_server(&search, paths, DEBUGINFOD_DEBUG));
	return search.found;
}

static bool try_split_places(struct search *search, const char *root, const char *name,
			     const char *binary)
{
	return try(search, root, "%s", name) || try_beside(search, root, binary, name);
}

/* A .dwo has no build id. libdw takes from it only a unit with the id that the binary names. */
static struct found_file find_split_dwarf(const char *symfs, const struct file_request *request)
{
	const char *name = request->name, *binary = request->module->path;
	struct search search = { .found.fd = -1 };

	if (name && name[0] == '/' && is_split_dwarf_name(name))
		(void)((symfs && try_split_places(&search, symfs, name, binary)) ||
		       try_split_places(&search, NULL, name, binary));
	return search.found;
}

/* A source must be no newer than its binary, of which a core has neither the time nor the owner. */
static int open_source(const char *symfs, const char *path, const struct module *module)
{
	struct module_info info = module->info;
	struct stat st;

	if (info.file.size == SIZE_UNKNOWN) {
		if (!is_at_own_path(module) || stat(module->path, &st))
			return -1;
		info.owner = st.st_uid;
		info.file.mtime = stat__mtime(&st);
	}
	return source_file__open(symfs, path, &info);
}

struct found_file find_file(void *paths, const struct file_request *request)
{
	const char *symfs = ((const struct search_paths *)paths)->symfs;
	const struct module *module = request->module;

	switch (request->kind) {
	case FILE_BINARY:
		return find_binary(paths, module);
	case FILE_DEBUG:
		return find_debug_file(paths, request);
	case FILE_SHARED_DEBUG:
		return find_shared_file(paths, request);
	case FILE_SPLIT_DWARF:
		return find_split_dwarf(symfs, request);
	case FILE_PACKAGE:
		return (struct found_file){ -1, is_at_own_path(module) ? dpkg__owner(module->path) :
									 NULL };
	default:
		return (struct found_file){ open_source(symfs, request->name ?: "", module) };
	}
}
