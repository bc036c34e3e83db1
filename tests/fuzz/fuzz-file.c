// SPDX-License-Identifier: GPL-2.0-only
/* A whole recording: framing, resynchronising, unpacking, the index and the merge. */
#include "fuzz.h"
#include "read/merge.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd __close = file_of(data, size);
	struct text path = textf("/proc/self/fd/%d", fd);
	struct input input;
	struct merge merge;
	u32 run;

	input__open(&input, (const char *[]){ path.s }, 1, true);
	merge__init(&merge, &input);
	while (merge__next(&merge, &run))
		;
	merge__exit(&merge);
	input__close(&input);
	return 0;
}
