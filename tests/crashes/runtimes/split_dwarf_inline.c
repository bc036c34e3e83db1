// SPDX-License-Identifier: GPL-2.0-only
/* An inlined accessor reads the header of a packet that has none.
 * The debug information that says so is in a .dwo file beside the program. */
#define _GNU_SOURCE
#include <stddef.h>
#include "announce.h"

struct header {
	int version, length;
};
struct packet {
	long reads;
	struct header *header;
};

static inline int header_length(struct packet *packet)
{
	packet->reads++;
	return packet->header->length * 4;
}

KEEP int packet_size(struct packet *packet)
{
	return header_length(packet) + packet->reads;
}
KEEP int forward_packet(struct packet *packet)
{
	return packet_size(packet) + 1;
}

int main(void)
{
	struct packet packet = { 1, NULL };

	announce(gettid(), (void *)offsetof(struct header, length), 0);
	return forward_packet(&packet) + 1;
}
