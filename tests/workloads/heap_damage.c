// SPDX-License-Identifier: GPL-2.0-only
/* Programs that make glibc give up, for a reason that can be found. Usage: heap_damage NAME */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#define _FORTIFY_SOURCE 2
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noipa))

struct request {
	long id;
	char *path, *body;
};

struct user {
	long id;
	char name[20];
	int age;
};

static volatile long sink;
char *title;
long settings[8] __attribute__((aligned(16)));

static KEEP void *make(size_t size)
{
	return malloc(size);
}

static KEEP void *hide(const void *pointer)
{
	return (void *)pointer;
}

static KEEP void put(void *to, const char *text)
{
	memcpy(to, text, strlen(text) + 1);
}

static KEEP void fill(void *to, int byte, size_t size)
{
	memset(to, byte, size);
}

/* The pointer is still somewhere during the call. */
static KEEP void drop(void *block)
{
	void *volatile kept = block;

	free(kept);
	sink++;
}

static KEEP void serve(struct request *req, const char *path)
{
	req->path = make(24);
	req->body = make(2000);
	make(24);
	put(req->path, path);
	drop(req->body);
	hide(req);
}

static KEEP void overflow(void)
{
	serve(make(sizeof(struct request)), "/a/path/that/is/too/long/index.html");
}

static KEEP void terminator(void)
{
	serve(make(sizeof(struct request)), "/exactly/twenty-four/ch.");
}

static KEEP void *overflow_here(void *arg)
{
	overflow();
	return arg;
}

static KEEP void in_a_threads_arena(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, overflow_here, NULL);
	pthread_join(thread, NULL);
}

static KEEP void of_a_global(void)
{
	title = make(40);
	fill(title, 'T', 52);
	sink = (long)make(4000);
}

/* The walk takes the 'a' for a size, and comes to grief inside the victim. */
static KEEP void plausible_size(void)
{
	char *block = make(24), *victim = make(2000);

	make(24);
	fill(victim, 0, 2000);
	put(block, "twenty-five characters: a");
	drop(hide(victim));
	abort();
}

static KEEP void underflow(void)
{
	int *counts = (make(24), make(2000));

	make(24);
	((int *)hide(counts))[-1] = 77;
	drop(counts);
}

static KEEP void stray_write(void)
{
	long *before = make(24), *block = make(2000);

	fill(before, 0, 24);
	((long *)hide(block))[-1] = 7;
	drop(block);
}

static KEEP void top_long_ago(void)
{
	put(make(24), "/exactly/twenty-four/ch.");
	for (;;)
		fill(make(100), 0, 100);
}

static KEEP void past_a_freed_block(void)
{
	char *line = make(2008);

	make(24);
	drop(line);
	put(line + 2000, "written through a stale cursor");
	sink = (long)make(4000);
}

static KEEP void into_a_reused_block(void)
{
	char *line = make(2008);

	make(24);
	drop(line);
	make(24);
	fill(line, 'r', 2000);
	sink = (long)make(1000);
}

static KEEP void link_in_a_cache(void)
{
	long *first = make(56), *second = make(56);

	drop(first);
	drop(second);
	--*second;
	sink = (long)make(56) + (long)make(56);
}

/* The walk ends where the program has moved the break, so it has not seen the headers beyond. */
static KEEP void link_beyond_the_walk(void)
{
	make(24);
	sbrk(4096);
	for (int i = 0; i < 3; i++)
		make(100000);
	while (make(56) < sbrk(0) - 200000)
		continue;
	link_in_a_cache();
}

static KEEP void link_in_a_fast_bin(void)
{
	long *blocks[9];

	for (int i = 0; i < 9; i++)
		blocks[i] = make(72);
	for (int i = 0; i < 9; i++)
		drop(blocks[i]);
	--*blocks[8];
	for (int i = 0; i < 9; i++)
		sink = (long)make(72);
}

static KEEP void free_of_a_constant(void)
{
	static const struct {
		long before[2];
		char text[16];
	} stock __attribute__((aligned(16))) = { {}, "untitled" };

	drop(hide(stock.text));
}

static KEEP void free_of_a_global(void)
{
	drop(hide(settings + 2));
}

static KEEP void free_of_a_local(void)
{
	char line[64] __attribute__((aligned(16))) = "";

	drop(hide(line + 16));
}

static KEEP void free_of_the_middle(void)
{
	title = make(100);
	fill(title, 0, 100);
	drop(title + 5);
}

static KEEP void free_twice(void)
{
	char *block = make(40);

	drop(block);
	drop(block);
}

static KEEP int drop_all(char **list)
{
	free(*list);
	return 1;
}

static KEEP void free_of_a_link(void)
{
	char **list = make(40);

	drop(list);
	drop_all(list);
}

static KEEP void copy_too_long(void)
{
	char *zone = make(32), caption[13];

	put(zone, "Central Standard Time");
	strcpy(caption, zone); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
	hide(caption);
}

static KEEP void member_too_short(void)
{
	static struct user admin;

	strncpy(admin.name, hide("root"), (size_t)hide((void *)30));
	hide(&admin);
}

static KEEP void descriptor_too_high(void)
{
	fd_set set;

	FD_SET((long)hide((void *)FD_SETSIZE), &set);
	hide(&set);
}

static KEEP __attribute__((optimize("stack-protector-all"))) void smashed_canary(void)
{
	char label[12], unit[20];

	put(unit, "ms");
	put(label, "a label\r\nthat is longer than both of the arrays together is");
}

static KEEP void sound_heap(void)
{
	for (int i = 0; i < 300; i++) {
		char *block = make(24 + i * 16);

		fill(block, 'a', 24 + i * 16);
		if (i % 3)
			drop(block);
	}
	abort();
}

static KEEP void *churn(void *arg)
{
	char *kept[256] = {};

	for (size_t i = (size_t)arg;; i = i * 69069 + 1) {
		char **slot = &kept[(i >> 8) % 256];
		size_t size = 8 + (i >> 16) % 3000;

		free(*slot);
		*slot = make(size);
		fill(*slot, 'c', size < 64 ? size : 64);
		sink++;
	}
	return arg;
}

static KEEP void sound_among_threads(void)
{
	pthread_t thread;

	for (long i = 0; i < 3; i++)
		pthread_create(&thread, NULL, churn, (void *)(i + getpid()));
	while (sink < 5000)
		sched_yield();
	sink = *(long *)hide(NULL);
}

static KEEP int destroy(void *block, int depth)
{
	char scratch[200] = "";

	hide(scratch);
	if (depth)
		return destroy(block, depth - 1) + *(char *)hide(scratch);
	drop(block);
	return 0;
}

/* After a flood of frees, which uses up the log's deep stacks, and a pause. */
static KEEP void freed_deep_down(void)
{
	char *block = make(40);

	for (int i = 0; i < 20000; i++)
		destroy(make(100), 1);
	usleep(40);
	destroy(block, 5);
	drop(block);
}

int main(int argc, char **argv)
{
	/* clang-format off */
#define CASE(name) { #name, name }
	/* clang-format on */
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		CASE(overflow),
		CASE(terminator),
		CASE(in_a_threads_arena),
		CASE(of_a_global),
		CASE(plausible_size),
		CASE(underflow),
		CASE(stray_write),
		CASE(top_long_ago),
		CASE(past_a_freed_block),
		CASE(into_a_reused_block),
		CASE(link_in_a_cache),
		CASE(link_beyond_the_walk),
		CASE(link_in_a_fast_bin),
		CASE(free_of_a_constant),
		CASE(free_of_a_global),
		CASE(free_of_a_local),
		CASE(free_of_the_middle),
		CASE(free_twice),
		CASE(free_of_a_link),
		CASE(copy_too_long),
		CASE(member_too_short),
		CASE(descriptor_too_high),
		CASE(smashed_canary),
		CASE(sound_heap),
		CASE(sound_among_threads),
		CASE(freed_deep_down),
	};

	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
