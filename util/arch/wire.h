/* SPDX-License-Identifier: GPL-2.0-only */
/* The sizes of the architecture's own parts in what the BPF programs send. */
#ifndef SEGVMON_ARCH_WIRE_H
#define SEGVMON_ARCH_WIRE_H

#if defined(__x86_64__) || defined(__TARGET_ARCH_x86)
#define NR_REGS		     21
#define NR_WIRE_TRAP_DETAILS 3
#define WATCH_TRAPS_AFTER    1 /* the instruction that has hit a watchpoint */
#elif defined(__aarch64__) || defined(__TARGET_ARCH_arm64)
#define NR_REGS		     36
#define NR_WIRE_TRAP_DETAILS 2
#define WATCH_TRAPS_AFTER    0
#else
#error "segvmon records only on x86-64 and arm64"
#endif

#endif
