// SPDX-License-Identifier: GPL-2.0-only
/* The main thread reads through NULL while another thread polls a flag in a tight loop.
 * That thread is in no system call, and may be on a CPU at the crash. */
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>
#include "announce.h"

struct packet {
	long length, port;
};

static volatile long polls, ring_ready;

KEEP long poll_ring(void)
{
	while (!ring_ready)
		polls++;
	return ring_ready;
}
KEEP void *poller_thread(void *arg)
{
	return poll_ring() ? arg : NULL;
}
KEEP long packet_port(struct packet *packet)
{
	return packet->port;
}
KEEP long route_packet(struct packet *packet)
{
	return packet_port(packet) + 1;
}

int main(void)
{
	pthread_t poller;
	pthread_create(&poller, NULL, poller_thread, NULL);
	while (!polls)
		usleep(1000);
	announce(gettid(), (void *)8, 0);
	return route_packet(NULL) + 1;
}
