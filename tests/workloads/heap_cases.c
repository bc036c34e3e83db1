// SPDX-License-Identifier: GPL-2.0-only
/*
 * Crashes that are, and that only look like, a use after free or damage to the heap; and programs
 * that must run under --heap as they do without. Usage: heap_cases NAME
 */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noipa))

struct owner {
	long id;
};

struct node {
	struct node *next;
	long weight;
	struct owner *owner;
};

struct big {
	char name[64];
	struct owner *owner;
	char rest[3000];
};

static struct owner someone;
static volatile long sink;
struct node *current;

static KEEP void *make(size_t size)
{
	return malloc(size);
}

static KEEP int drop(void *block)
{
	free(block);
	return 1;
}

static KEEP struct node *make_list(int length)
{
	struct node *head = NULL;

	while (length--) {
		struct node *node = make(sizeof(*node));

		*node = (struct node){ head, length, &someone };
		head = node;
	}
	return head;
}

/* The next free of this size goes to a fast bin. */
static KEEP void fill_cache(void)
{
	void *blocks[7];

	for (int i = 0; i < 7; i++)
		blocks[i] = make(sizeof(struct node));
	for (int i = 0; i < 7; i++)
		drop(blocks[i]);
}

static KEEP long next_weight(struct node *node)
{
	return node->next->weight;
}

static KEEP long owner_id(struct node *node)
{
	return node->owner->id;
}

static KEEP long big_owner_id(struct big *big)
{
	return big->owner->id;
}

static KEEP void free_while_walking(void)
{
	drop(make(sizeof(struct node)));
	for (struct node *node = make_list(30); node; node = node->next) {
		sink = node->weight;
		if (node->weight == 20)
			drop(node);
	}
}

static KEEP void through_a_global(void)
{
	current = make_list(3);
	drop(current->next);
	drop(current);
	sink = current->next->weight;
}

static KEEP void in_a_fast_bin(void)
{
	struct node *node = make_list(2);

	fill_cache();
	drop(node);
	sink = next_weight(node);
}

static KEEP void deep_in_a_fast_bin(void)
{
	struct node *node = make_list(1), *others[4];

	for (int i = 0; i < 4; i++)
		others[i] = make_list(1);
	fill_cache();
	drop(node);
	for (int i = 0; i < 4; i++)
		drop(others[i]);
	sink = next_weight(node);
}

static KEEP void cleared_by_its_destructor(void)
{
	struct node *node = make_list(1);

	node->owner = NULL;
	drop(node);
	sink = owner_id(node);
}

static KEEP void merged_with_the_one_before(void)
{
	struct big *before = make(sizeof(*before)), *big = make(sizeof(*big));

	make(100);
	big->owner = NULL;
	drop(before);
	drop(big);
	sink = big_owner_id(big);
}

static KEEP void *use_in_own_arena(void *arg)
{
	in_a_fast_bin();
	return arg;
}

static KEEP void in_a_threads_arena(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, use_in_own_arena, NULL);
	pthread_join(thread, NULL);
}

static KEEP long owner_after_drop(struct node *node)
{
	struct owner *owner = node->owner;

	drop(node);
	return owner->id + (long)node;
}

static KEEP void read_and_then_freed(void)
{
	struct node *node = make_list(1);

	node->owner = NULL;
	sink = owner_after_drop(node);
}

static KEEP void never_set_from_the_cache(void)
{
	struct node *node;

	drop(make(100));
	drop(make_list(1));
	node = make(sizeof(*node));
	node->weight = 0x123456789abcdef;
	sink = next_weight(node);
}

static KEEP void never_set_from_a_fast_bin(void)
{
	struct node *node = make_list(1);

	fill_cache();
	drop(node);
	for (int i = 0; i < 8; i++)
		node = make(sizeof(*node));
	node->weight = 5;
	sink = next_weight(node);
}

static KEEP long owner_at(struct owner **owners, long index)
{
	return owners[index]->id;
}

static KEEP void index_into_a_freed_neighbour(void)
{
	struct owner **owners = make(24);
	struct node *neighbour = make_list(1);

	neighbour->owner = NULL;
	drop(neighbour);
	sink = owner_at(owners, &neighbour->owner - owners);
}

/* The log still has the small blocks as free. */
static KEEP void inside_a_block_made_of_freed_ones(void)
{
	struct big *first = make(sizeof(*first)), *second = make(sizeof(*second));
	char *whole;

	make(100);
	drop(first);
	drop(second);
	whole = make(2 * sizeof(*first));
	memset(whole, 0, 2 * sizeof(*first));
	sink = big_owner_id((struct big *)(whole + ((char *)second - (char *)first)));
}

static KEEP void handed_out_again(void)
{
	struct node *node = make_list(1);

	drop(node);
	memset(make(sizeof(*node)), 'x', sizeof(*node));
	sink = owner_id(node);
}

static KEEP void bad_pointer_to_free(void)
{
	drop(make(100));
	drop((void *)0x300000001000);
}

static KEEP void bad_pointer_to_realloc(void)
{
	drop(make(100));
	sink = (long)realloc((void *)0x300000001000, 100);
}

static KEEP void written_after_free(void)
{
	char *block = make(2000);

	make(24);
	drop(block);
	memset(block, 'z', 16);
	sink = (long)make(4000);
}

static KEEP void top_overwritten(void)
{
	memset(make(24), 'z', 40);
	sink = (long)make(4000);
}

static KEEP void *churn(void *arg)
{
	void *kept[64] = {};

	for (unsigned int i = 0; i < 200000; i++) {
		void **slot = &kept[i * 7 % 64];

		if (i % 3)
			free(*slot);
		*slot = realloc(i % 3 ? NULL : *slot, 8 + i % 500);
		*(char *)*slot = 1;
	}
	return arg;
}

static KEEP void threads_and_forks(void)
{
	pthread_t threads[4];
	int status;

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, churn, NULL);
	for (int i = 0; i < 10; i++) {
		if (!fork())
			_exit(churn(NULL) != NULL);
		if (wait(&status) < 0 || status)
			exit(1);
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void free_at_once(void)
{
	sink = drop(make(10));
}

/* Nothing can be read above its stack. */
static KEEP void on_a_fiber(void)
{
	const size_t size = 65536;
	char *stack = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t back, fiber;

	mprotect(stack, size, PROT_READ | PROT_WRITE);
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ stack, 0, size };
	fiber.uc_link = &back;
	makecontext(&fiber, free_at_once, 0);
	swapcontext(&back, &fiber);
}

/* What a program can see of the allocator. */
static KEEP void observe(void)
{
	char *block = make(100), *again;
	void *aligned;

	printf("%lx\n", (long)block & 0xfff);
	strcpy(block + 32, "left as it was"); /* NOLINT */
	errno = ERANGE;
	drop(block);
	again = make(100);
	printf("%d %d %s %zu\n", errno, again == block, again + 32, malloc_usable_size(again));
	printf("%d ", !realloc(again, -4096UL));
	printf("%d %s\n", errno, again + 32); /* NOLINT */
	printf("%d %d\n", posix_memalign(&aligned, 3, 8), !((long)aligned_alloc(256, 256) % 256));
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
		CASE(free_while_walking),
		CASE(through_a_global),
		CASE(in_a_fast_bin),
		CASE(deep_in_a_fast_bin),
		CASE(cleared_by_its_destructor),
		CASE(merged_with_the_one_before),
		CASE(in_a_threads_arena),
		CASE(read_and_then_freed),
		CASE(never_set_from_the_cache),
		CASE(never_set_from_a_fast_bin),
		CASE(index_into_a_freed_neighbour),
		CASE(inside_a_block_made_of_freed_ones),
		CASE(handed_out_again),
		CASE(bad_pointer_to_free),
		CASE(bad_pointer_to_realloc),
		CASE(written_after_free),
		CASE(top_overwritten),
		CASE(threads_and_forks),
		CASE(on_a_fiber),
		CASE(observe),
	};

	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
