// Two threads take two locks in opposite orders.
#define _GNU_SOURCE
#include <pthread.h>

static pthread_mutex_t cache = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t disk = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;

static void *load(void *unused)
{
	pthread_setname_np(pthread_self(), "loader");
	pthread_mutex_lock(&cache);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&disk);
	return unused;
}

static void *save(void *unused)
{
	pthread_setname_np(pthread_self(), "saver");
	pthread_mutex_lock(&disk);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&cache);
	return unused;
}

int main(void)
{
	pthread_t loader, saver;

	pthread_barrier_init(&both, NULL, 2);
	pthread_create(&loader, NULL, load, NULL);
	pthread_create(&saver, NULL, save, NULL);
	return pthread_join(loader, NULL);
}
