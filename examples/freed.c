// One thread frees an idle session, which another then uses.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct user {
	int id;
};

struct session {
	struct user *user;
	long last_used;
};

static pthread_barrier_t dropped;

static void *drop_idle(void *session)
{
	pthread_setname_np(pthread_self(), "reaper");
	free(session);
	pthread_barrier_wait(&dropped);
	for (;;)
		pause();
}

static int user_id(struct session *session)
{
	return session->user->id;
}

int main(void)
{
	static struct user user = { .id = 1 };
	struct session *session = calloc(1, sizeof(*session));
	pthread_t reaper;

	session->user = &user;
	pthread_barrier_init(&dropped, NULL, 2);
	pthread_create(&reaper, NULL, drop_idle, session);
	pthread_barrier_wait(&dropped);
	return user_id(session);
}
