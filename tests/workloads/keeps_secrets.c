// SPDX-License-Identifier: GPL-2.0-only
/* keeps_secrets MODE: crashes with a made-up key on its stack, or a copy of $TOKEN on its heap. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define STACK_SIZE (1 << 20)

struct login {
	char *token;
	int *session;
};

static int check(struct login *login)
{
	return *login->session;
}

static int (*volatile checker)(struct login *) = check;

/* The key is put together here, so that it is in neither the binary nor the source. */
static void *with_key(void *unused)
{
	char key[32];
	struct login login = { key };

	snprintf(key, sizeof(key), "%s-%d", "VAULT", 7000 + 717);
	return checker(&login) ? unused : NULL;
}

static void on_marked_stack(void)
{
	void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	pthread_attr_t attr;
	pthread_t thread;

	madvise(stack, STACK_SIZE, MADV_DONTDUMP);
	pthread_attr_init(&attr);
	pthread_attr_setstack(&attr, stack, STACK_SIZE);
	pthread_create(&thread, &attr, with_key, NULL);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static struct login *login;
	const char *mode = argc > 1 ? argv[1] : "", *token = getenv("TOKEN") ?: "";

	if (!strcmp(mode, "copy") && (login = calloc(1, sizeof(*login)))) {
		login->token = strdup(token);
		return checker(login) + 1;
	}
	if (!strcmp(mode, "undumpable"))
		prctl(PR_SET_DUMPABLE, 0);
	if (!strcmp(mode, "changed-uid") && setuid(65534))
		return 1;
	if (!strcmp(mode, "marked-stack"))
		on_marked_stack();
	return !with_key(argv);
}
