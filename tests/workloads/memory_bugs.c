// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory bugs whose crash is far from their cause, and look-alikes in which no line may be blamed.
 * A guilty line ends with its case's name and how it is guilty.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif
#define CASE(name)                                                                   \
	KEEP int name(void);                                                         \
	static __attribute__((constructor)) void offer_##name(int argc, char **argv) \
	{                                                                            \
		if (argc > 1 && !strcmp(argv[1], #name))                             \
			chosen = name;                                               \
	}                                                                            \
	KEEP int name(void)

struct owner {
	long id, flags;
	int *level;
};

static int (*chosen)(void);
static char **arguments;
static int low = 1;
const char *volatile long_text =
	"a text that is a good deal longer than any buffer that is kept for it";
struct owner *volatile owner;
void *volatile kept[4];
volatile long count = 9, one = 1;
static sem_t tested, stored;

/* NOLINTBEGIN: these are the bugs */
/* clang-format off */

KEEP int level_of(struct owner *o)
{
	return *o->level;
}

KEEP struct owner *new_owner(void)
{
	struct owner *o = calloc(1, sizeof(*o));

	o->level = &low;
	return o;
}

KEEP void set_name(char *name, const char *text)
{
	strcpy(name, text); /* into_neighbour overflow */
}

CASE(into_neighbour)
{
	kept[0] = malloc(24);
	owner = new_owner();
	set_name(kept[0], long_text);
	return level_of(owner);
}

CASE(by_one)
{
	char *path = kept[0] = malloc(24);

	kept[1] = malloc(100);
	((volatile char *)path)[23 + one] = 0; /* by_one overflow */
	free(kept[1]);
	return 0;
}

CASE(silent_write)
{
	volatile char *text = kept[0] = malloc(13);

	text[12 + one] = 0; /* silent_write overflow */
	return 0;
}

CASE(silent_read)
{
	volatile char *text = kept[0] = calloc(13, 1);

	return text[12 + one] & 0; /* silent_read overflow */
}

CASE(before_the_start)
{
	volatile long *table;

	owner = new_owner();
	table = kept[0] = calloc(20, sizeof(long));
	table[-2 * one] = 1700000000; /* before_the_start overflow */
	return level_of(owner);
}

KEEP void drop(void *block)
{
	free(block); /* after_reuse free */ /* twice free */
}

CASE(after_reuse)
{
	drop(owner = new_owner());
	kept[0] = strndup(long_text, 23);
	return level_of(owner);
}

CASE(twice)
{
	drop(kept[0] = malloc(40));
	free(kept[0]);
	return 0;
}

CASE(written_after_free)
{
	kept[0] = malloc(56);
	kept[1] = malloc(56);
	drop(kept[0]);
	drop(kept[1]);
	*(volatile long *)kept[1] += 1461; /* written_after_free write_after_free */
	kept[2] = malloc(56);
	kept[3] = malloc(56);
	return 0;
}

CASE(moved)
{
	owner = new_owner();
	kept[0] = malloc(24);
	kept[1] = realloc(owner, 4000); /* moved free */
	kept[2] = strndup(long_text, 23);
	return level_of(owner);
}

CASE(unset)
{
	drop(strndup(long_text, 23));
	owner = malloc(sizeof(*owner)); /* unset store */
	owner->id = 1;
	return level_of(owner);
}

/* Compilers lay these out forwards or backwards, so each array has a pointer on both sides. */
#define IN_A_ROW __attribute__((section(".data.row"), aligned(8)))
int *volatile first_level IN_A_ROW = &low;
long ports[8] IN_A_ROW;
int *volatile port_level IN_A_ROW = &low;
char title[64] IN_A_ROW;
int *volatile last_level IN_A_ROW = &low;
int *levels[4];

KEEP int all_levels(void)
{
	return *first_level + *port_level + *last_level;
}

KEEP void fill(volatile long *to, long nr)
{
	while (nr--)
		*to++ = 8080; /* past_a_global overflow */ /* past_a_local overflow */
}

CASE(past_a_global)
{
	fill(ports, count);
	return all_levels();
}

CASE(copy_past_a_global)
{
	strcpy(title, long_text); /* copy_past_a_global overflow */
	return all_levels();
}

/* It ends in a jump, and only its name is like read(), which fills its second argument. */
KEEP void read_title(char *to, const char *from)
{
	strcpy(to, from);
}

CASE(copy_in_a_tail_call)
{
	static char line[256];

	snprintf(line, sizeof(line), "%s.", long_text);
	read_title(title, line);
	return all_levels();
}

CASE(past_a_local)
{
	long few[4];

	fill(few, count + 3);
	return *(volatile long *)few;
}

KEEP void complete(void)
{
	*(volatile long *)kept[0] = 0x4141414141; /* dead_frame store */
}

/* As if a function that has returned had had its result just where this return address is. */
CASE(dead_frame)
{
	kept[0] = (long *)__builtin_frame_address(0) + 1;
	complete();
	return one;
}

KEEP void *clear_level(void *unused)
{
	sem_wait(&tested);
	owner->level = NULL; /* race store */ /* race_between_uses store */
	sem_post(&stored);
	return unused;
}

KEEP void take_turns(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, clear_level, NULL);
	sem_post(&tested);
	sem_wait(&stored);
}

CASE(race)
{
	struct owner *o = owner = new_owner();

	if (!o->level)
		return 0;
	take_turns();
	return level_of(o) + 1;
}

CASE(race_between_uses)
{
	struct owner *o = owner = new_owner();
	int before = *o->level;

	take_turns();
	return level_of(o) + before;
}

CASE(in_a_child)
{
	if (!fork())
		return into_neighbour();
	return wait(NULL) < 0;
}

CASE(from_input)
{
	char line[80];

	return fgets(line, sizeof(line), stdin) && !strcmp(line, "crash\n") ? after_reuse() : 0;
}

/* No line is guilty in these. */

/* The word is read twice, and nothing shows that the first read found another value. */
CASE(never_tested)
{
	struct owner *o = owner = new_owner();

	take_turns();
	kept[0] = o->level;
	if (one)
		puts("logged");
	return level_of(o) + 1;
}

KEEP void set_level(long nr, long value)
{
	levels[nr - 1] = (int *)value;
}

CASE(counted_from_one)
{
	set_level(one, 0x4141414141);
	return **(int *volatile *)levels;
}

KEEP void parse_into(long *to)
{
	*to = 0x4141414141;
}

CASE(out_parameter)
{
	union {
		long number;
		int *volatile pointer;
	} value;

	parse_into(&value.number);
	return *value.pointer;
}

CASE(needs_alignment)
{
	typedef char vector __attribute__((vector_size(16)));
	char *raw = kept[0] = malloc(48 + 65);
	char *aligned = (char *)(((uintptr_t)raw + 63) & -64);

	memset(aligned, 1, 64 + one);
	kept[1] = malloc(24);
	*(volatile vector *)kept[1] = (vector){};
	return 0;
}

CASE(reads_whole_words)
{
	volatile long *words = kept[0] = calloc(13, 1);

	return words[one] & 0;
}

/* clang-format on */
/* NOLINTEND */

static void *churn(void *seed)
{
	unsigned int state = (uintptr_t)seed;
	unsigned char *blocks[64] = {};
	size_t sizes[64] = {};

	for (int i = 0; i < 2000; i++) {
		int nr = rand_r(&state) % 64, how = rand_r(&state) % 4;
		size_t size = 1 + rand_r(&state) % (i % 50 ? 200 : 20000);

		for (size_t at = 0; at < sizes[nr]; at++) {
			if (blocks[nr][at] != nr)
				abort();
		}
		if (how)
			free(blocks[nr]);
		blocks[nr] = how == 1 ? calloc(size, 1) :
			     how == 2 ? memalign(256, size) :
			     how == 3 ? malloc(size) :
					realloc(blocks[nr], size);
		if ((how == 1 && blocks[nr][size - 1]) ||
		    (how == 2 && (uintptr_t)blocks[nr] % 256) ||
		    (!how && sizes[nr] && *blocks[nr] != nr) ||
		    malloc_usable_size(blocks[nr]) < size)
			abort();
		memset(blocks[nr], nr, sizes[nr] = size);
	}
	return NULL;
}

CASE(sound)
{
	pthread_t threads[3];
	int status = 0;

	for (uintptr_t i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, churn, (void *)i);
	if (!fork())
		_exit(!!churn(NULL));
	wait(&status);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	errno = EDOM;
	drop(malloc(1));
	return status || errno != EDOM || calloc(one << 62, 4 * one);
}

/* More blocks than there is room to guard. There must still be mappings for a thread. */
CASE(hoard)
{
	pthread_t thread;

	for (int i = 0; i < 40000; i++)
		*(char *)(kept[0] = malloc(24)) = 1;
	return pthread_create(&thread, NULL, churn, NULL) || pthread_join(thread, NULL);
}

CASE(locked)
{
	kept[0] = malloc(24);
	if (mlockall(MCL_CURRENT | MCL_FUTURE))
		return 1;
	free(kept[0]);
	return !!churn(NULL);
}

/* These wait for the file "go". The second writes its word all the while. */
CASE(waits)
{
	while (access("go", F_OK))
		usleep(10000);
	return past_a_global();
}

CASE(hot)
{
	while (access("go", F_OK))
		port_level = &low;
	return 0;
}

/* Runs the case with a madvise() that knows no guards. */
CASE(without_markers)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 102, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 6, code }))
		return 1;
	return execl(arguments[0], arguments[0], arguments[2], NULL);
}

int main(int argc, char **argv)
{
	arguments = argv;
	return chosen ? chosen() + (int)one - 1 : 2;
}
