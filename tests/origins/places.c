// SPDX-License-Identifier: GPL-2.0-only
/* Bad values from beyond an end, from a frame that is over, and from another process. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include "case.h"

#define LONG_TEXT "a name that is much too long for the room it has"

struct item {
	long id, weight;
};

static struct item item;

struct shelf {
	long count;
	struct item *slots[4];
	long spare[4];
};

struct bag {
	long count;
	struct item *slots[1];
};

static KEEP long weigh(struct item **items, long i)
{
	return items[i]->weight;
}

static KEEP long weigh_slot(struct shelf *shelf, int i)
{
	return shelf->slots[i]->weight;
}

static KEEP long weigh_in_bag(struct bag *bag, int i)
{
	return bag->slots[i]->weight;
}

static struct item **between_zeros(size_t nr)
{
	struct item **items;

	hide(calloc(1, 200));
	items = calloc(nr, sizeof(*items));
	hide(calloc(1, 200));
	return hide(items);
}

CASE(past_a_block, "bad_index", "items.i. .* index of 9, past the end of its block of 40")
{
	return weigh(between_zeros(5), number(9));
}

CASE(before_a_block, "bad_index", "index of -1, before the start")
{
	return weigh(between_zeros(5), number(-1));
}

static KEEP long weigh_all(struct item **items, long nr)
{
	long total = 0;

	for (struct item **at = items; at <= items + nr; at++)
		total += number((*at)->weight);
	return total + (long)hide(items);
}

static struct item **filled(long nr)
{
	struct item **items = between_zeros(5);

	while (nr--)
		items[nr] = &item;
	return items;
}

CASE(loop_one_too_far, "bad_index", "past the end of its block of 40")
{
	return weigh_all(filled(5), number(5));
}

CASE(loop_that_meets_a_null, "null_deref", "is null")
{
	return weigh_all(filled(4), number(4));
}

CASE(null_in_the_last_element, "null_deref", "items.i. is null")
{
	return weigh(between_zeros(5), number(4));
}

CASE(null_before_an_inner_pointer, "null_deref", "items.i. is null")
{
	return weigh(between_zeros(5) + 4, number(-3));
}

CASE(past_a_member_array, "bad_index", "index of 5, past the end of an array of 4")
{
	struct shelf shelf = {};

	return weigh_slot(hide(&shelf), number(5));
}

CASE(null_in_a_trailing_array, "null_deref", "is null")
{
	return weigh_in_bag(hide(calloc(1, 200)), number(9));
}

struct {
	struct item *table[6];
	char zeros[64];
} registry = { { &item } };

static KEEP long weigh_registered(long i)
{
	return registry.table[i]->weight;
}

CASE(past_a_global_array, "bad_index", "index of 7, past the end of an array of 6")
{
	return weigh_registered(number(7));
}

CASE(null_in_a_global_array, "null_deref", "is null")
{
	return weigh_registered(number(5));
}

CASE(past_a_local_array, "bad_index", "index of 4, past the end of items, which has 4")
{
	struct item *items[4] = {};

	/* Whatever the compiler has put there is lost. */
	((struct item **)hide(items))[4] = NULL;
	return weigh(items, number(4));
}

static long ignore(struct item *unused)
{
	return !unused;
}

static KEEP long weight_of(struct item *which)
{
	return which->weight;
}

/* Two variables, in a row that the compiler cannot change. */
extern long (*handlers[])(struct item *);
__asm__(".data; .balign 8; handlers: .quad ignore, ignore; .size handlers, 16;"
	".type handlers, @object; .quad weight_of; .text");

static KEEP long dispatch(long (**table)(struct item *), long event)
{
	return table[event](NULL) + event + (long)hide(table);
}

CASE(call_past_a_table, "bad_index", "dispatch called table.event. .* past the end of handlers")
{
	hide(ignore);
	hide(weight_of);
	return dispatch(handlers, number(2));
}

CASE(null_after_a_call_through_a_table, "null_deref", "which is null")
{
	static long (*table[])(struct item *) = { ignore, weight_of };

	return dispatch(table, number(1));
}

char small_buffer[48] = "-";

static char *endless_text(void)
{
	return memset(calloc(1, 1 << 20), 'x', (1 << 20) - 1);
}

CASE(copy_off_a_global, "buffer_overflow", "global small_buffer, which has 48 bytes")
{
	return *strcpy(small_buffer, hide(endless_text()));
}

CASE(loop_off_a_global, "buffer_overflow", "global small_buffer")
{
	long end = number(1L << 30);

	for (volatile char *at = small_buffer; at != small_buffer + end; at++)
		*at = 1;
	return 0;
}

CASE(index_off_a_global, "buffer_overflow", "global small_buffer")
{
	for (int i = 0; number(i) < 1 << 30; i++)
		small_buffer[i] = i;
	return 0;
}

struct user {
	long id;
	char name[16];
	struct item *item;
	char rest[64];
};

static KEEP long weigh_of(struct user *user)
{
	return user->item->weight;
}

static KEEP long weigh_nth(struct user *users, long i)
{
	struct user *user = &users[i];

	return weigh_of(user) + (long)hide(users);
}

CASE(element_past_a_block, "bad_index", "user->item was read with an index of 2")
{
	struct user *users = hide(calloc(2, sizeof(*users)));

	hide(calloc(1, 200));
	return weigh_nth(users, number(2));
}

CASE(null_in_an_element, "null_deref", "user->item")
{
	return weigh_nth(hide(calloc(2, sizeof(struct user))), number(1));
}

CASE(text_over_a_member, "buffer_overflow", "member name of user, .* over user->item")
{
	struct user *user = calloc(1, sizeof(*user));

	strcpy(hide(user->name), hide(LONG_TEXT));
	return weigh_of(user);
}

CASE(text_ends_in_a_member, "buffer_overflow", "member name of user")
{
	struct user user = { .item = &item };

	strcpy(hide(user.name), hide("nineteen characters"));
	return weigh_of(&user);
}

CASE(text_over_the_next_block, "buffer_overflow", "a block of 24 bytes, and over items.i.")
{
	char *name = malloc(24);
	struct item **items = calloc(5, sizeof(*items));

	strcpy(hide(name), hide(LONG_TEXT));
	return weigh(items, number(0));
}

extern char title[16];
extern struct item *chosen;
__asm__(".data; .balign 8; .quad 0; title: .zero 16; .size title, 16; .type title, @object;"
	"chosen: .zero 64; .size chosen, 8; .type chosen, @object; .text");

CASE(text_over_the_next_global, "buffer_overflow", "global title, which has 16 bytes")
{
	strcpy(hide(title), hide(LONG_TEXT));
	return chosen->weight;
}

CASE(text_in_place_of_a_struct, "noncanonical_pointer", "is the text")
{
	return weigh_of(hide(strdup(LONG_TEXT)));
}

CASE(text_in_the_pointer_alone, "noncanonical_pointer", "is the text")
{
	struct user user = { .name = "short" };

	memcpy(hide(&user.item), LONG_TEXT, 8);
	return weigh_of(&user);
}

static struct user *escaped;

static KEEP void *set_up(void *unused)
{
	struct user users[8] = {};

	escaped = hide(users);
	return unused;
}

static KEEP struct user *make_user(void)
{
	struct user user = {};

	return hide(&user);
}

static KEEP long weigh_from_deeper(struct user *user)
{
	char room[512] = {};

	hide(room);
	return weigh_of(user);
}

CASE(frame_that_has_returned, "use_after_return", "user points into the stack frame")
{
	set_up(NULL);
	return weigh_of(escaped);
}

static KEEP long weigh_what_escaped(void)
{
	return escaped->item->weight + (long)escaped;
}

CASE(small_frame_that_has_returned, "use_after_return", "escaped points into")
{
	escaped = make_user();
	return weigh_what_escaped();
}

CASE(frame_whose_place_is_taken, "use_after_return", "user->item was read")
{
	return weigh_from_deeper(make_user());
}

CASE(null_in_a_live_frame, "null_deref", "user->item")
{
	struct user user = {};

	return weigh_from_deeper(&user);
}

static void *weigh_escaped(void *unused)
{
	return (char *)unused + weigh_of(escaped);
}

static long in_thread(void *(*run)(void *))
{
	pthread_t thread;

	return pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}

static KEEP void set_up_deeply(void)
{
	char room[16384];

	set_up(hide(room));
}

CASE(frame_of_another_thread, "use_after_return", "^Likely")
{
	set_up_deeply();
	return in_thread(weigh_escaped);
}

CASE(null_in_a_live_frame_of_another_thread, "null_deref", "user->item")
{
	struct user user = {};

	escaped = hide(&user);
	return in_thread(weigh_escaped);
}

static void run_fiber(void)
{
	hide(weigh_escaped(NULL));
}

static KEEP long switch_to(ucontext_t *fiber)
{
	struct user user = {};
	ucontext_t own;

	escaped = hide(&user);
	return swapcontext(&own, fiber);
}

CASE(null_below_a_fiber_on_the_stack, "null_deref", "user->item")
{
	char stack[32768];
	ucontext_t fiber;

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ stack, 0, sizeof(stack) };
	makecontext(&fiber, run_fiber, 0);
	return switch_to(&fiber);
}

static struct user *map_shared(void)
{
	return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static struct item *map_item(void)
{
	return mmap((void *)0x300000000000, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

CASE(recorded_pointer_of_a_child, "foreign_pointer", "user->item was read from shared memory")
{
	struct user *user = map_shared();

	if (!fork()) {
		user->item = map_item();
		_exit(0);
	}
	wait(NULL);
	return weigh_of(user);
}

CASE(recorded_own_pointer_in_shared_memory, "use_after_unmap", "unmapped")
{
	struct user *user = map_shared();

	user->item = map_item();
	munmap(user->item, 4096);
	return weigh_of(user);
}

CASE(null_in_shared_memory, "null_deref", "user->item")
{
	return weigh_of(map_shared());
}

static __thread long turns;

static KEEP long count_turn(void)
{
	return ++turns;
}

static KEEP long forget_thread_pointer(void)
{
	long result = 158; /* arch_prctl(ARCH_SET_FS, 0) */

	__asm__ volatile("syscall" : "+a"(result) : "D"(0x1002), "S"(0) : "rcx", "r11", "memory");
	return result;
}

CASE(variable_with_no_thread_pointer, "no_thread_pointer", "thread-local variable")
{
	return forget_thread_pointer() ?: count_turn();
}

CASE(null_with_no_thread_pointer, "null_deref", "user")
{
	return forget_thread_pointer() ?: weigh_of(hide(NULL));
}
