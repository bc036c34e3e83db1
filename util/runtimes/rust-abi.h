/* SPDX-License-Identifier: GPL-2.0-only */
/* What a Rust panic leaves behind, for the BPF programs and the reader. */
#ifndef SEGVMON_RUNTIMES_RUST_ABI_H
#define SEGVMON_RUNTIMES_RUST_ABI_H

#define RUST_PANIC_STATUS (101 << 8) /* as wait() gives it */
/* How much is copied below the stack pointer, where the unwinder's frames were. */
#define RUST_DEAD_STACK 8192

#endif
