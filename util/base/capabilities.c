// SPDX-License-Identifier: GPL-2.0-only
#include "base/capabilities.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct capabilities {
	struct __user_cap_header_struct header;
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
};

static struct capabilities get_capabilities(void)
{
	struct capabilities caps = { .header.version = _LINUX_CAPABILITY_VERSION_3 };

	syscall(SYS_capget, &caps.header, caps.sets);
	return caps;
}

bool has_capability(int capability)
{
	return get_capabilities().sets[CAP_TO_INDEX(capability)].effective &
	       CAP_TO_MASK(capability);
}

void keep_only_capabilities(u64 bits)
{
	struct capabilities caps = get_capabilities();

	for (size_t i = 0; i < ARRAY_SIZE(caps.sets); i++) {
		u32 kept = caps.sets[i].permitted & (u32)(bits >> 32 * i);

		caps.sets[i] = (struct __user_cap_data_struct){ .effective = kept,
								.permitted = kept };
	}
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	syscall(SYS_capset, &caps.header, caps.sets);
}
