/* SPDX-License-Identifier: GPL-2.0-only */
/* Where Go's runtime keeps what the BPF programs need. Its linker and assembly know these too. */
#ifndef SEGVMON_RUNTIMES_GO_LAYOUT_H
#define SEGVMON_RUNTIMES_GO_LAYOUT_H

/* In a g, which is a goroutine. */
#define GO_G_STACK_LOW 0
#define GO_G_STACK_TOP 8
#define GO_G_PANIC     32
#define GO_G_MACHINE   48
#define GO_G_SAVED_SP  56
#define GO_G_SAVED_IP  64

/* In an m, which is a thread: its own g, and the words among which the program's one moves. */
#define GO_M_SYSTEM	   0
#define GO_M_CURRENT_FIRST 176
#define GO_M_CURRENT_LAST  200

#define GO_PANIC_STATUS (2 << 8) /* as wait() gives it */

#endif
