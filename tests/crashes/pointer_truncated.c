// SPDX-License-Identifier: GPL-2.0-only
/* A heap pointer passes through an int and loses its upper 32 bits.
 * The shortened pointer is then read. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>
#include "announce.h"

KEEP int make_handle(void *p)
{
	return (int)(intptr_t)p;
}
KEEP long widget_width(long *w)
{
	return *w;
}
KEEP long draw_widget(int handle)
{
	return widget_width((long *)(intptr_t)handle) + 1;
}

int main(void)
{
	int handle = make_handle(calloc(1, 64));
	announce(gettid(), (void *)(intptr_t)handle, 0);
	return draw_widget(handle) + 1;
}
