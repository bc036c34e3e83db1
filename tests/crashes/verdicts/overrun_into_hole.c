// SPDX-License-Identifier: GPL-2.0-only
/* A decoder writes more pixels than its large buffer holds, and runs off the end. The previous
 * frame lay just above, and was rightly freed: nothing points to it. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "announce.h"

#define FRAME (4 << 20)

static char *cursor;

KEEP char *new_frame(void)
{
	return malloc(FRAME);
}
KEEP int drop_frame(char *frame)
{
	free(frame);
	return 0;
}
KEEP void put_pixel(char grey)
{
	*cursor++ = grey;
}
KEEP int decode_frame(char *frame, long pixels)
{
	cursor = frame;
	while (pixels--)
		put_pixel(0x7f);
	return 0;
}

int main(void)
{
	char *previous = new_frame(), *current = new_frame();
	uintptr_t end = ((uintptr_t)current + FRAME + PAGE - 1) & -PAGE;
	if (((uintptr_t)previous & -PAGE) != end)
		return 77;
	memset(previous, 1, FRAME);
	drop_frame(previous);
	announce(gettid(), (void *)end, 0);
	return decode_frame(current, FRAME + FRAME / 4) + 1;
}
