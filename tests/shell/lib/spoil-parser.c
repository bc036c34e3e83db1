/*
 * Preloaded into segvmon, makes libelf go wrong on one file: the one of SPOILT_SIZE bytes.
 * SPOIL is "crash" or "hang"; or "open", which crashes only if the parser can open a file.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONG_WAIT_MS = 100000, SHORT_WAIT_MS = 5000 };

void *elf_begin(int fd, int command, void *parent)
{
	void *(*real)(int, int, void *) = dlsym(RTLD_NEXT, "elf_begin");
	const char *how = getenv("SPOIL") ?: "";
	struct stat st;

	if (fstat(fd, &st) || st.st_size != strtol(getenv("SPOILT_SIZE") ?: "", NULL, 10))
		return real(fd, command, parent);
	if (!strcmp(how, "open") && open("/dev/null", O_RDONLY) < 0)
		return real(fd, command, parent);
	while (!strcmp(how, "hang"))
		;
	__builtin_trap();
}

/* So that a hang is given up on soon. */
int poll(struct pollfd *fds, nfds_t nr, int timeout_ms)
{
	int (*real)(struct pollfd *, nfds_t, int) = dlsym(RTLD_NEXT, "poll");

	return real(fds, nr, timeout_ms > LONG_WAIT_MS ? SHORT_WAIT_MS : timeout_ms);
}
