// SPDX-License-Identifier: GPL-2.0-only
#include "capture/libbpf.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <string.h>

#include "base/alloc.h"
#include "base/log.h"

/* The verifier's log helps nobody but us. */
static int print_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
	return log__is_verbose() && level == LIBBPF_WARN ? vfprintf(stderr, format, args) : 0;
}

void libbpf__log_if_verbose(void)
{
	libbpf_set_print(print_libbpf);
}

int iterator__run(struct bpf_program *program, union bpf_iter_link_info *subset, struct buffer *to)
{
	struct bpf_iter_attach_opts options;
	struct bpf_link *link;
	int fd __close = -1;
	ssize_t got;

	/* libbpf wants zeros in the padding too, which its own macro does not leave there. */
	memset(&options, 0, sizeof(options));
	options.sz = sizeof(options);
	options.link_info = subset;
	options.link_info_len = subset ? sizeof(*subset) : 0;
	link = bpf_program__attach_iter(program, &options);
	fd = link ? bpf_iter_create(bpf_link__fd(link)) : -errno;
	bpf_link__destroy(link);
	if (fd < 0)
		return fd;
	/* EAGAIN is the kernel's pause after a long stretch with nothing to say. */
	while ((got = read(fd, buffer__reserve(to, 64 * KiB), 64 * KiB))) {
		if (got < 0 && errno != EAGAIN && errno != EINTR)
			return -errno;
		to->size += max(got, 0);
	}
	return 0;
}
