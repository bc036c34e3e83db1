// SPDX-License-Identifier: GPL-2.0-only
/*
 * What only the static program has: the library that it carries, and stand-ins for the functions
 * that would load the machine's libraries, and with them a second libc.
 */
#include "base/standalone.h"

#include <pwd.h>
#include <stdio.h>
#include <string.h>

__asm__(".pushsection .rodata\n"
	".global carried_library, carried_library_end\n"
	"carried_library: .incbin \"libsegvmon-heap.so\"\n"
	"carried_library_end: .popsection\n");

/* The linker's --wrap sends the calls here. */
void *no_dlopen(const char *file, int mode) __asm__("__wrap_dlopen");
struct passwd *local_getpwnam(const char *name) __asm__("__wrap_getpwnam");
struct passwd *local_getpwuid(uid_t uid) __asm__("__wrap_getpwuid");

void *no_dlopen(const char *file __maybe_unused, int mode __maybe_unused)
{
	return NULL;
}

/* By @name, or else by @uid. */
static struct passwd *find_user(const char *name, uid_t uid)
{
	FILE *file = fopen("/etc/passwd", "re");
	struct passwd *user;

	if (!file)
		return NULL;
	do
		user = fgetpwent(file);
	while (user && (name ? strcmp(user->pw_name, name) != 0 : user->pw_uid != uid));
	fclose(file);
	return user;
}

struct passwd *local_getpwnam(const char *name)
{
	return find_user(name, 0);
}

struct passwd *local_getpwuid(uid_t uid)
{
	return find_user(NULL, uid);
}

/* libdw can unpack a binary that bzip2 has packed, and is never given one. */
static int no_bzip2(void)
{
	return -1;
}

int BZ2_bzDecompressInit(void) __attribute__((alias("no_bzip2")));
int BZ2_bzDecompress(void) __attribute__((alias("no_bzip2")));
int BZ2_bzDecompressEnd(void) __attribute__((alias("no_bzip2")));
