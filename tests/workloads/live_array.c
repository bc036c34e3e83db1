// SPDX-License-Identifier: GPL-2.0-only
/* live_array SEED: a null field in a live array, which lies where freed strings once did. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINES 400
#define USERS 200

struct user {
	int *quota;
	char name[120];
};

static char *lines[LINES];
static void *volatile kept;

__attribute__((noinline)) static void drop_lines(void)
{
	for (int i = 0; i < LINES; i++)
		free(lines[i]);
}

__attribute__((noipa)) static int quota_of(struct user *user)
{
	return *user->quota;
}

int main(int argc, char **argv)
{
	static int quota;
	struct user *users;
	int unset, sum = 0;

	srand(argc > 1 ? atoi(argv[1]) : 1);
	for (int i = 0; i < LINES; i++)
		lines[i] = memcpy(malloc(130 + rand() % 200), "line", 5);
	kept = malloc(200);
	drop_lines();

	users = malloc(USERS * sizeof(*users));
	unset = rand() % USERS;
	for (int i = 0; i < USERS; i++) {
		users[i].quota = i == unset ? NULL : &quota;
		snprintf(users[i].name, sizeof(users[i].name), "user%d", i);
	}
	for (int i = 0; i < USERS; i++)
		sum += quota_of(&users[i]);
	return sum;
}
