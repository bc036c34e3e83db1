// SPDX-License-Identifier: GPL-2.0-only
#include "model/change.h"

enum effect { UNMAPS = 1, PROTECTS, SENDS };

static const struct {
	const char *name;
	enum effect effect;
} calls[] = {
	[CALL_MMAP] = { "mmap", UNMAPS },
	[CALL_MUNMAP] = { "munmap", UNMAPS },
	[CALL_MREMAP] = { "mremap", UNMAPS },
	[CALL_BRK] = { "brk", UNMAPS },
	[CALL_SHMDT] = { "shmdt", UNMAPS },
	[CALL_MPROTECT] = { "mprotect", PROTECTS },
	[CALL_PKEY_MPROTECT] = { "pkey_mprotect", PROTECTS },
	[CALL_DONTFORK] = { "madvise", PROTECTS },
	[CALL_DOFORK] = { "madvise", PROTECTS },
	[CALL_GUARD] = { "madvise", PROTECTS },
	[CALL_FREE] = { "free" },
	[CALL_KILL] = { "kill", SENDS },
	[CALL_TKILL] = { "tkill", SENDS },
	[CALL_TGKILL] = { "tgkill", SENDS },
	[CALL_SIGQUEUE] = { "rt_sigqueueinfo", SENDS },
	[CALL_TGSIGQUEUE] = { "rt_tgsigqueueinfo", SENDS },
	[CALL_PIDFD_SEND] = { "pidfd_send_signal", SENDS },
};

const char *call__name(u64 call)
{
	return call < ARRAY_SIZE(calls) && calls[call].name ? calls[call].name : "unknown";
}

bool call__unmaps(u64 call)
{
	return call < ARRAY_SIZE(calls) && calls[call].effect == UNMAPS;
}

bool call__sends_signal(u64 call)
{
	return call < ARRAY_SIZE(calls) && calls[call].effect == SENDS;
}
