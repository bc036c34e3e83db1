// SPDX-License-Identifier: GPL-2.0-only
/*
 * strings POINTER: passes that to libc's string functions, with lengths that take different
 * paths through them. Every call is in a child, which is named after its case.
 */
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

#define PAGE 4096

struct conn {
	long id;
	char *name;
};

#define FOR_EACH_CALL(DO)                              \
	DO(length, strlen(conn->name))                 \
	DO(find, strchr(conn->name, 'x'))              \
	DO(scan, memchr(conn->name, 'x', size))        \
	DO(order_1, strcmp(conn->name, good))          \
	DO(order_2, strcmp(good, conn->name))          \
	DO(prefix_2, strncmp(good, conn->name, size))  \
	DO(compare_1, memcmp(conn->name, good, size))  \
	DO(compare_2, memcmp(good, conn->name, size))  \
	DO(text_to, strncpy(conn->name, good, size))   \
	DO(text_from, strncpy(good, conn->name, size)) \
	DO(copy_to, memcpy(conn->name, good, size))    \
	DO(copy_from, memcpy(good, conn->name, size))  \
	DO(fill, memset(conn->name, 1, size))

#define DEFINE(name, call)                                         \
	KEEP long name(struct conn *conn, char *good, size_t size) \
	{                                                          \
		return (long)(call) + 1;                           \
	}
FOR_EACH_CALL(DEFINE)

static void crash(const char *name, long (*call)(struct conn *, char *, size_t), struct conn *conn)
{
	static const size_t sizes[] = { 1, 2, 3, 4, 7, 9, 20, 101 };
	/* Near the end of a page, they take paths that lose the name. */
	static char page[PAGE] __attribute__((aligned(PAGE)));

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		char label[16];

		if (fork()) {
			wait(NULL);
			continue;
		}
		snprintf(label, sizeof(label), "%s/%zu", name, sizes[i]);
		prctl(PR_SET_NAME, label);
		/* An empty string ends a masked comparison before it reads the other. */
		page[0] = sizes[i] % 2 ? 'a' : '\0';
		sink = call(conn, page, sizes[i]);
		_exit(0);
	}
}

int main(int argc, char **argv)
{
	struct conn conn = { .name = (char *)strtoull(argv[argc - 1], NULL, 0) };

#define CRASH(name, call) crash(#name, name, &conn);
	FOR_EACH_CALL(CRASH)
	return 0;
}
