/* SPDX-License-Identifier: GPL-2.0-only */
/* The running kernel's description of its own types, which is some MiB. */
#ifndef SEGVMON_CAPTURE_KERNEL_BTF_H
#define SEGVMON_CAPTURE_KERNEL_BTF_H

#define BTF_PATH "/sys/kernel/btf/vmlinux"

struct btf;

/* NULL if there is none. It is read at the first call, and kept until kernel_btf__forget(). */
const struct btf *kernel_btf(void);
void kernel_btf__forget(void);

/*
 * Returns the types of @whole that have a namesake in @own, with all that they hold by value.
 * Pointers lose their targets, and the ids are new. libbpf searches all of a BTF for each type
 * that it relocates, which takes next to no time in this one. NULL if memory is short.
 */
struct btf *btf_excerpt(const struct btf *whole, const struct btf *own);

#endif
