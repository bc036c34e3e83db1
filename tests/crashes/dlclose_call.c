// SPDX-License-Identifier: GPL-2.0-only
/* A plugin is unloaded while a pointer to one of its functions is kept.
 * The pointer is then called, and the code is no longer there. */
#define _GNU_SOURCE
#ifdef LIB
int plugin_on_event(int v)
{
	return v * 3;
}
#else
#include <dlfcn.h>
#include <unistd.h>
#include "announce.h"

static int (*hook)(int);

KEEP int unload_plugin(void *h)
{
	return dlclose(h) + 1;
}
KEEP int fire_hook(int v)
{
	return hook(v) + 1;
}
KEEP int dispatch_event(int v)
{
	return fire_hook(v) + 1;
}

int main(int argc, char **argv)
{
	void *h = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
	if (!h)
		return 77;
	hook = (int (*)(int))dlsym(h, "plugin_on_event");
	dispatch_event(1);
	unload_plugin(h);
	announce(gettid(), (void *)hook, gettid());
	return dispatch_event(2) + 1;
}
#endif
