// SPDX-License-Identifier: GPL-2.0-only
/* A user's profile has no nickname.
 * The null goes to strlen, so the fault is in the C library and the name is in its caller. */
#define _GNU_SOURCE
#include <string.h>
#include "announce.h"

struct profile {
	char *name, *nickname;
};
struct user {
	long id;
	struct profile *profile;
};

KEEP size_t label_width(struct user *user, int padding)
{
	return strlen(user->profile->nickname) + padding;
}
KEEP int draw_member(struct user *user)
{
	return label_width(user, 6) + 1;
}

int main(void)
{
	struct profile profile = { "Ada", NULL };
	struct user user = { 31, &profile };

	announce(gettid(), NULL, 0);
	return draw_member(&user) + 1;
}
