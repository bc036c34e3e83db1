// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source of the stored program "sample", which never runs. Its tests name offsets in it, so it
 * is stored as gcc 12.2 built it, in this directory:
 *
 *   gcc -O2 -g -nostdlib -static -Wl,--build-id,-z,noseparate-code -fdebug-prefix-map=$PWD=. \
 *       sample.c frames.s -o sample
 */
#define KEEP static __attribute__((noinline, used))

struct user {
	long id, quota;
};

struct session {
	struct session *next;
	struct user *user;
	struct user *guests[4];
};

struct session *current;
struct user *find_user(long id);

KEEP long of_argument(const struct user *user)
{
	return user->quota;
}

KEEP long of_field(const struct session *session)
{
	return session->next->user->quota;
}

KEEP long of_global(void)
{
	return current->user->quota;
}

KEEP long of_element(const struct session *session, long nr)
{
	return session->guests[nr]->quota;
}

KEEP long of_result(long id)
{
	return find_user(id)->quota;
}
