// SPDX-License-Identifier: GPL-2.0-only
#include "capture/preload.h"

#include <gelf.h>
#include <string.h>
#include <sys/xattr.h>

#include "base/files.h"
#include "base/log.h"
#include "base/standalone.h"
#include "base/text.h"
#include "capture/carried-library.h"
#include "heap_shim/log.h"

static char *unpack_library(void)
{
	const char *const places[] = { getenv("TMPDIR"), LASTING_PLACE, "/tmp", "/dev/shm" };
	char *path = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(places) && !path; i++)
		path = places[i] ? carried_library__unpack(places[i]) : NULL;
	if (!path)
		say("there is nowhere to write " SHIM_LIBRARY " for preloading; set TMPDIR to a "
		    "directory that is not mounted noexec, and that no other user controls");
	return path;
}

/* The static program takes none but its own, which its packages install. */
static char *find_installed_library(void)
{
	static const char *const places[] = { ".", "../lib/segvmon" };
	char *own __free = realpath("/proc/self/exe", NULL);
	int length = own ? (int)(path__base(own) - own) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(places) && own; i++) {
		char *guess __free = xasprintf("%.*s%s/" SHIM_LIBRARY, length, own, places[i]);
		char *path = realpath(guess, NULL);

		if (path && (!is_standalone() || carried_library__is_at(path)))
			return path;
		free(path);
	}
	return NULL;
}

char *preload__find_library(void)
{
	char *path = find_installed_library();

	if (path && !strpbrk(path, ": "))
		return path;
	if (is_standalone()) {
		free(path);
		return unpack_library();
	}
	if (path)
		say("LD_PRELOAD cannot name %s, which has a space or a colon; install segvmon "
		    "elsewhere",
		    path);
	else
		say("--heap needs " SHIM_LIBRARY ", which is neither beside this program nor in "
		    "../lib/segvmon from there; install segvmon again");
	free(path);
	return NULL;
}

const char *preload__library_for_service(void)
{
	const char *path = is_standalone() ? find_installed_library() ?:
					     carried_library__unpack(LASTING_PLACE) :
					     preload__find_library();

	return path ?: SHIM_LIBRARY;
}

/* As execvp() would find it. For the caller to free; or NULL. */
static char *find_program(const char *command)
{
	char *directories __free = xstrdup(getenv("PATH") ?: "/bin:/usr/bin"), *rest = directories;
	const char *directory;

	if (strchr(command, '/'))
		return xstrdup(command);
	while ((directory = strsep(&rest, ":"))) {
		char *path = xasprintf("%s/%s", *directory ? directory : ".", command);

		if (!access(path, X_OK))
			return path;
		free(path);
	}
	return NULL;
}

enum linking { LINKED_TO_GLIBC, LINKED_STATICALLY, LINKED_TO_MUSL, LINKED_AS_32_BIT };

static enum linking linking_of_elf(Elf *elf, int fd)
{
	char loader[256] = "";
	GElf_Phdr segment;

	if (gelf_getclass(elf) != ELFCLASS64)
		return LINKED_AS_32_BIT;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_INTERP)
			continue;
		read_at(fd, loader, min(segment.p_filesz, sizeof(loader) - 1), segment.p_offset);
		return strstr(loader, "ld-musl") ? LINKED_TO_MUSL : LINKED_TO_GLIBC;
	}
	return LINKED_STATICALLY;
}

/* A script's interpreter is taken to be linked as usual. */
static enum linking linking_of(int fd)
{
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	enum linking linking = elf_kind(elf) == ELF_K_ELF ? linking_of_elf(elf, fd) :
							    LINKED_TO_GLIBC;

	elf_end(elf);
	return linking;
}

static bool gains_rights(int fd, const struct stat *st)
{
	return ((st->st_mode & S_ISUID) && st->st_uid != getuid()) ||
	       ((st->st_mode & S_ISGID) && st->st_gid != getgid()) ||
	       (getuid() && fgetxattr(fd, "security.capability", NULL, 0) > 0);
}

static const char *find_obstacle(const char *command, enum linking *linking)
{
	static const char *const reasons[] = {
		[LINKED_STATICALLY] =
			"is statically linked, so no library can be preloaded into it",
		[LINKED_TO_MUSL] = "uses musl, and the library to preload is for glibc",
		[LINKED_AS_32_BIT] = "is a 32-bit program, and the library to preload is 64-bit",
	};
	char *path __free = find_program(command);
	struct stat st;
	int fd __close = path ? open_regular(path, &st) : -1;

	*linking = fd >= 0 ? linking_of(fd) : LINKED_TO_GLIBC;
	if (!reasons[*linking] && fd >= 0 && gains_rights(fd, &st))
		return "is setuid or setgid, or has capabilities, so the loader ignores LD_PRELOAD";
	return reasons[*linking];
}

const char *preload__obstacle(const char *command)
{
	return find_obstacle(command, &(enum linking){ LINKED_TO_GLIBC });
}

static bool defines_free(Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
			if (symbol.st_shndx != SHN_UNDEF &&
			    !strcmp(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", "free"))
				return true;
		}
		return false;
	}
	return true;
}

static bool may_be_allocator(const char *name, size_t length)
{
	char *path __free = xstrndup(name, length);
	struct stat st;
	int fd __close = strchr(path, '/') ? open_regular(path, &st) : -1;
	Elf *elf = fd >= 0 && elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	bool may = !elf || defines_free(elf);

	elf_end(elf);
	return may;
}

/* Ours goes in front of an allocator, and behind what only passes requests on, or changes them. */
static char *join(const char *library, const char *others)
{
	const char *rest = others + strspn(others, ": ");

	while (*rest && !may_be_allocator(rest, strcspn(rest, ": "))) {
		rest += strcspn(rest, ": ");
		rest += strspn(rest, ": ");
	}
	return xasprintf("%.*s%s%s%s%s", (int)(rest - others), others, *others && !*rest ? ":" : "",
			 library, *rest ? ":" : "", rest);
}

char *preload__for_command(const char *library, const char *command)
{
	enum linking linking;
	const char *reason = find_obstacle(command, &linking);

	if (reason)
		say("warning: --heap cannot log the frees of %s, which %s; its crashes are still "
		    "recorded",
		    command, reason);
	if (linking == LINKED_TO_MUSL || linking == LINKED_AS_32_BIT)
		return NULL;
	return join(library, getenv("LD_PRELOAD") ?: "");
}
