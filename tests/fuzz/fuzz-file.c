// SPDX-License-Identifier: GPL-2.0-only
/* A whole recording: framing, resynchronising, unpacking, the index and the merge. */
#include "fuzz.h"
#include "read/merge.h"

static int refuse_core(void *arg __maybe_unused, int fd __maybe_unused, u64 utc __maybe_unused,
		       struct buffer *data __maybe_unused, const char **why)
{
	*why = "another fuzzer has those";
	return -1;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd __close = file_of(data, size);
	struct text path = textf("/proc/self/fd/%d", fd);
	struct input input;
	struct merge merge;
	u32 run;

	input__open(&input, (const char *[]){ path.s }, 1, true,
		    (struct core_converter){ refuse_core });
	merge__init(&merge, &input);
	while (merge__next(&merge, &run))
		;
	merge__exit(&merge);
	input__close(&input);
	return 0;
}
