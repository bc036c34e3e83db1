/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder and the probe of a live process both do with libbpf. */
#ifndef SEGVMON_CAPTURE_LIBBPF_H
#define SEGVMON_CAPTURE_LIBBPF_H

#include <bpf/libbpf.h>

#include "base/buffer.h"

void libbpf__log_if_verbose(void);
/* Appends all that an iterator writes. @subset may be NULL. */
int iterator__run(struct bpf_program *program, union bpf_iter_link_info *subset, struct buffer *to);

#endif
