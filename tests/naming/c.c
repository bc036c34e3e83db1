// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <stdlib.h>

#include "cases.h"

struct peer {
	long id;
	int fd;
	pthread_mutex_t lock;
};

struct conn {
	int state, samples;
	struct peer *peer, *spare;
	int (*send)(struct conn *, int);
	char *name, *cursor;
	void *user;
	struct conn *next;
	struct {
		long count;
		struct peer *slots[4];
	} table;
	union {
		struct peer *as_peer;
		long as_number;
	} u;
	union {
		struct peer *first, *second;
	} either;
	struct peer *grid[3][5];
};

struct request {
	long seq;
	struct conn *conn;
};

struct base {
	long kind;
};

struct derived {
	struct base base;
	struct peer *owner;
};

/* There, compilers give a thread's variable no location, and strcmp() keeps only a difference. */
#ifdef __aarch64__
#define OR_NULL_ON_ARM64 "|null"
#else
#define OR_NULL_ON_ARM64 ""
#endif

struct conn *current;
static __thread struct conn *mine;

KEEP void work(void)
{
	/* For all that a compiler knows, this overwrites every register that a call may. */
	((int (*volatile)(int)){ abs })(0);
	__asm__ volatile("" ::: "memory");
}

KEEP struct peer *lookup(int id)
{
	return HIDE((struct peer *)(id ? NULL : current));
}

KEEP int members(struct request *req)
{
	return req->conn->peer->fd;
}

KEEP int global(void)
{
	return current->peer->fd;
}

KEEP int thread_local_root(void)
{
	return mine->peer->fd;
}

KEEP int element(struct conn *conn, int i)
{
	return conn->table.slots[i]->fd + i;
}

struct row {
	struct peer *cells[4];
};

KEEP int cell_of_a_row(struct row *rows, long i)
{
	return rows[i].cells[1]->fd + (int)i;
}

KEEP int element_before(struct conn *conn, long i)
{
	return conn->table.slots[i - 1]->fd + (int)i;
}

KEEP int two_dimensions(struct conn *conn, long row, long column)
{
	return conn->grid[row][column]->fd + (int)(row ^ column);
}

KEEP int result(int id)
{
	return lookup(id)->fd;
}

KEEP int library_result(void)
{
	return *getenv("NO SUCH VARIABLE");
}

KEEP int local_copy(struct request *req)
{
	struct peer *peer = req->conn->peer;

	work();
	return peer->fd;
}

KEEP int parameter(struct peer *peer)
{
	return peer->fd;
}

KEEP int argument(struct request *req)
{
	return parameter(req->conn->spare) + 1;
}

static inline __attribute__((always_inline)) int fd_of(struct peer *inner)
{
	return inner->fd;
}

KEEP int inlined(struct conn *conn)
{
	return fd_of(conn->peer) + 1;
}

KEEP int callback(struct conn *conn)
{
	return conn->send(conn, 1) + 1;
}

KEEP int divisor(struct conn *conn, int total)
{
	return total / conn->samples;
}

KEEP int computed_divisor(int total, int count)
{
	return total / (count - 1) + count;
}

KEEP int string(struct conn *conn)
{
	return (int)strlen(conn->name) + 1;
}

KEEP int second_string(struct conn *conn, const char *other)
{
	return strcmp(other, conn->name) + 1;
}

KEEP int copy_from(struct conn *conn, char *to, size_t size)
{
	memcpy(to, conn->name, size);
	return *to;
}

KEEP int copy_to(struct conn *conn, const char *from, size_t size)
{
	memcpy(conn->cursor, from, size);
	return *from;
}

KEEP int copy_length(char *to, const char *from, unsigned int used)
{
	memcpy(to, from, used - 8);
	return *to + (int)used;
}

KEEP int field_address(struct conn *conn)
{
	return pthread_mutex_lock(&conn->peer->lock) + 1;
}

KEEP int bad_index(const char *text, unsigned int len)
{
	return text[len - 1] + (int)len;
}

KEEP int stepped(struct conn *conn)
{
	*conn->cursor++ = 'x';
	return 1;
}

KEEP int cast_to_local(struct conn *conn)
{
	struct request *req = conn->user;

	work();
	return req->conn->peer->fd;
}

KEEP int one_member_fits(struct conn *conn)
{
	return conn->u.as_peer->fd;
}

KEEP int both_members_fit(struct conn *conn)
{
	return conn->either.second->fd;
}

KEEP int beyond_the_struct(struct base *base)
{
	return ((struct derived *)base)->owner->fd;
}

KEEP int paths_both_null(struct conn *conn, int writes)
{
	return (writes ? conn->peer : conn->spare)->fd;
}

KEEP int changed_since(struct conn *conn, struct peer *other)
{
	struct peer *old = conn->peer;

	conn->peer = other;
	work();
	return old->fd;
}

KEEP int walk(struct conn *conn)
{
	int sum = 0;

	for (struct conn *at = conn; sum < 100; at = at->next)
		sum += at->state + 1;
	return sum;
}

KEEP int in_switch(struct conn *conn, int kind)
{
	struct peer *peer = conn->peer;

	switch (kind) {
	case 0:
		return conn->samples;
	case 1:
		peer = conn->table.slots[0];
		work();
		/* fallthrough */
	case 2:
		return peer->fd;
	case 3:
		return conn->state;
	case 4:
		return (int)conn->table.count;
	case 5:
		return conn->spare->fd + 9;
	default:
		return 0;
	}
}

/* It leaves no frame, and passes on another pointer than the one that it was given first. */
KEEP size_t second_length(const char *first, const char *second)
{
	return strlen(second);
}

KEEP int tail_call(struct conn *conn)
{
	return (int)second_length(HIDE(conn->cursor), conn->name) + 1;
}

/* gcc gives the field's place as the local's, which does not make the pointer "&id". */
KEEP long first_field(struct peer *peer)
{
	long id = peer->id;

	return id + 1;
}

KEEP long whole_number(struct conn *conn)
{
	return atoi(conn->name) + 1L;
}

/* glibc's loop begins one byte before the text. */
KEEP long real_number(struct conn *conn)
{
	return (long)strtod(conn->name, NULL);
}

KEEP long second_byte(const char *map)
{
	return map[1];
}

KEEP long last_byte(const char *text, size_t length)
{
	return text[length - 1];
}

KEEP long far_before(const char *text)
{
	return text[HIDE(-1000000000)];
}

int main(int argc, char **argv)
{
	static struct conn last, first = { .next = &last };
	struct conn *conn = HIDE(&first);
	struct request request = { 7, conn }, *req = HIDE(&request);
	struct derived derived = {};
	char *room = HIDE((char *)calloc(1, 4096));

	wanted = argv[argc - 1];
	current = mine = conn;
	conn->user = req;
	CASE(members, "req->conn->peer", "is null, and members reads its field fd", req);
	CASE(global, "current->peer", "");
	CASE(thread_local_root, "mine->peer" OR_NULL_ON_ARM64, "");
	CASE(element, "conn->table.slots[i]", "", conn, HIDE(2));
	CASE(cell_of_a_row, "rows[i].cells[1]", "", (struct row *)room, HIDE(2));
	CASE(element_before, "conn->table.slots[i - 1]", "", conn, HIDE(2));
	CASE(two_dimensions, "conn->grid[row][column]", "", conn, HIDE(2), HIDE(3));
	CASE(result, "lookup()", "lookup() returned null", HIDE(1));
	CASE(library_result, "getenv()", "");
	CASE(local_copy, "peer", "it came from req->conn->peer", req);
	CASE(argument, "peer", "it came from req->conn->spare in argument", req);
	CASE(inlined, "inner|conn->peer", "conn->peer", conn);
	CASE(callback, "conn->send", "Null call: conn->send is null, and callback calls it", conn);
#ifdef __x86_64__
	CASE(divisor, "conn->samples", "conn->samples is 0", conn, HIDE(9));
	CASE(computed_divisor, "count - 1", "", HIDE(9), HIDE(1));
#endif
	CASE(string, "conn->name", "string passes it to strlen", conn);
	CASE(second_string, "conn->name" OR_NULL_ON_ARM64, "", conn, room);
	CASE(whole_number, "conn->name", "conn->name is null", conn);
	CASE(real_number, "conn->name", "is null, and real_number passes it to strtod", conn);
	CASE(second_byte, "map", "Error pointer: map is -1", HIDE((char *)-1L));
	CASE(last_byte, "text", "text is null, and last_byte reads", conn->name, HIDE(0));
	CASE(copy_from, "conn->name", "passes it to memcpy", conn, room, HIDE(100));
	CASE(copy_to, "conn->cursor", "passes it to memcpy", conn, room, HIDE(100));
	CASE(copy_length, "used - 8", "with a length of", room, (char *)conn, HIDE(4));
	CASE(field_address, "conn->peer", "to pthread_mutex_lock", conn);
	CASE(bad_index, "text[len - 1]", "text[len - 1] with an index of 4294967295", room,
	     HIDE(0));
	CASE(far_before, "text[-1000000000]|text[hidden_]|text[]|null", "", room);
	CASE(stepped, "conn->cursor", "null, and stepped writes through it", conn);
	CASE(cast_to_local, "req->conn->peer", "", conn);
	CASE(one_member_fits, "conn->u.as_peer", "", conn);
	CASE(both_members_fit, "conn->either", "", conn);
	CASE(beyond_the_struct, "null", "", HIDE(&derived.base));
	CASE(paths_both_null, "null|conn->spare", "", conn, HIDE(0));
	CASE(changed_since, "old", "", conn, HIDE((struct peer *)room));
	CASE(walk, "at", "", conn);
	CASE(in_switch, "peer", "", conn, HIDE(2));
	CASE(tail_call, "null|second", "", conn);
	CASE(first_field, "peer", "reads its field id", conn->peer);
	return 0;
}
