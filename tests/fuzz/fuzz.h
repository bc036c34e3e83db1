/* SPDX-License-Identifier: GPL-2.0-only */
/* What the libFuzzer targets share. */
#ifndef SEGVMON_TESTS_FUZZ_FUZZ_H
#define SEGVMON_TESTS_FUZZ_FUZZ_H

#include <sys/mman.h>
#include "../unit/synthetic.h"
#include "base/files.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static inline int file_of(const void *data, size_t size)
{
	int fd = memfd_create("input", 0);

	if (write_all(fd, data, size) || lseek(fd, 0, SEEK_SET))
		abort();
	return fd;
}

/* Whatever went in, what comes out is UTF-8 with no control character but the newline. */
static inline void check_output(struct buffer *out)
{
	const char *text = buffer__string(out);
	u32 code;

	for (size_t at = 0, length; at < out->size; at += length) {
		length = utf8__decode(text + at, &code);
		if (!length || (is_control(code) && code != '\n'))
			abort();
	}
	out->size = 0;
}

#endif
