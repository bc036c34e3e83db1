// SPDX-License-Identifier: GPL-2.0-only
/* What the confined child can and cannot do, and what its parent makes of its death. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "sandbox/channel.h"
#include "sandbox/sandbox.h"
#include "unit.h"

#define PATIENCE_MS 60000
#define INPUT	    7
#define INHERITED   100

/* The child answers with an errno. */
enum order {
	OPEN,
	MAKE_SOCKET,
	FORK,
	SIGNAL,
	MAP_CODE,
	READ_INHERITED,
	READ_SENT,
	DIE,
	DIE_ON_INPUT,
	HANG_ON_INPUT,
};

static long go_wrong(enum order order, struct quarantine *quarantine)
{
	if (order != DIE && !quarantine__enter(quarantine, INPUT))
		return 0;
	if (order != HANG_ON_INPUT)
		_exit(1);
	for (;;)
		pause();
}

static long obey(const struct message *order, struct quarantine *quarantine)
{
	char byte;

	switch (order->type) {
	case OPEN:
		return open("/dev/null", O_RDONLY);
	case MAKE_SOCKET:
		return socket(AF_UNIX, SOCK_STREAM, 0);
	case FORK:
		return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	case SIGNAL:
		return kill(0, 0);
	case MAP_CODE:
		return (long)mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	case READ_INHERITED:
		return read(INHERITED, &byte, 1);
	case READ_SENT:
		return read(order->fd, &byte, 1);
	default:
		return go_wrong(order->type, quarantine);
	}
}

static void serve(int channel, struct quarantine *quarantine)
{
	struct message order = { .fd = -1 };

	while (channel__receive(channel, &order, -1))
		channel__send(channel, obey(&order, quarantine) < 0 ? errno : 0, &order.body, -1);
}

static void send_order(struct sandbox *sandbox, enum order order, int fd)
{
	sandbox__start(sandbox, serve);
	assert_true(channel__send(sandbox->channel, order, &(struct buffer){}, fd));
}

/* Returns the child's errno, or -1 if there is no answer. */
static int await(struct sandbox *sandbox, int timeout_ms)
{
	struct message answer __cleanup(message__exit) = { .fd = -1 };

	return channel__receive(sandbox->channel, &answer, timeout_ms) ? (int)answer.type : -1;
}

static int ask(struct sandbox *sandbox, enum order order, int fd)
{
	send_order(sandbox, order, fd);
	return await(sandbox, PATIENCE_MS);
}

TEST(it_can_reach_nothing)
{
	struct sandbox sandbox __cleanup(sandbox__exit) = {};

	for (enum order order = OPEN; order <= MAP_CODE; order++)
		assert_int_equal(ask(&sandbox, order, -1), EPERM);
}

TEST(it_has_only_the_descriptors_that_it_is_sent)
{
	struct sandbox sandbox __cleanup(sandbox__exit) = {};
	int zeros __close = open("/dev/zero", O_RDONLY);
	int inherited __close = dup2(zeros, INHERITED);

	assert_int_equal(inherited, INHERITED);
	assert_int_equal(ask(&sandbox, READ_INHERITED, -1), EBADF);
	assert_int_equal(ask(&sandbox, READ_SENT, zeros), 0);
}

TEST(an_input_kills_it_only_once)
{
	struct sandbox sandbox __cleanup(sandbox__exit) = {};

	assert_int_equal(ask(&sandbox, DIE, -1), -1);
	assert_false(sandbox__abandon(&sandbox));
	assert_int_equal(ask(&sandbox, DIE_ON_INPUT, -1), -1);
	assert_true(sandbox__abandon(&sandbox));
	assert_int_equal(ask(&sandbox, DIE_ON_INPUT, -1), 0);
}

TEST(a_hung_child_is_ended)
{
	struct sandbox sandbox __cleanup(sandbox__exit) = {};
	pid_t hung;

	send_order(&sandbox, HANG_ON_INPUT, -1);
	hung = sandbox.pid;
	do
		assert_int_equal(await(&sandbox, 10), -1);
	while (*sandbox.quarantine.current != INPUT);
	assert_true(sandbox__abandon(&sandbox));
	assert_int_equal(kill(hung, 0), -1);
	assert_int_equal(ask(&sandbox, HANG_ON_INPUT, -1), 0);
}

TEST(a_large_message_arrives_whole)
{
	struct message answer __cleanup(message__exit) = { .fd = -1 };
	struct sandbox sandbox __cleanup(sandbox__exit) = {};
	struct buffer body __buffer = {};

	for (u32 i = 0; body.size < 9 * MiB; i++)
		buffer__add(&body, &i, sizeof(i));
	sandbox__start(&sandbox, serve);
	assert_true(channel__send(sandbox.channel, OPEN, &body, -1));
	assert_true(channel__receive(sandbox.channel, &answer, PATIENCE_MS));
	assert_int_equal(answer.body.size, body.size);
	assert_int_equal(memcmp(answer.body.data, body.data, body.size), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_can_reach_nothing),
		cmocka_unit_test(it_has_only_the_descriptors_that_it_is_sent),
		cmocka_unit_test(an_input_kills_it_only_once),
		cmocka_unit_test(a_hung_child_is_ended),
		cmocka_unit_test(a_large_message_arrives_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
