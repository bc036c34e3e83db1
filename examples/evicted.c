// One thread unmaps a table that another still reads.
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>

#define ROWS 24

static struct row {
	int price;
	char name[4092];
} * table;

static void *evict(void *unused)
{
	pthread_setname_np(pthread_self(), "evictor");
	munmap(table, ROWS * sizeof(*table));
	return unused;
}

static int price_of(int row)
{
	return table[row].price;
}

static void *serve(void *unused)
{
	pthread_t evictor;

	pthread_setname_np(pthread_self(), "server");
	for (int row = 0; row < ROWS; row++)
		table[row].price = row;
	pthread_create(&evictor, NULL, evict, NULL);
	pthread_join(evictor, NULL);
	return price_of(9) ? unused : NULL;
}

int main(void)
{
	pthread_t server;

	table = mmap(NULL, ROWS * sizeof(*table), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_create(&server, NULL, serve, NULL);
	return pthread_join(server, NULL);
}
