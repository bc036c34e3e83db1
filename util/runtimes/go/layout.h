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
#define GO_G_SELF      72

/* Its id is at one of these, by release, and its status is in the word before. */
#define GO_G_ID_FIRST 152
#define GO_G_ID_LAST  160
#define GO_MAIN_ID    1

/* The statuses of a goroutine that lives, and is on no thread: runnable, waiting, preempted. */
#define GO_IS_PARKED(word) ((__u8)(word) == 1 || (__u8)(word) == 4 || (__u8)(word) == 9)

/* How many goroutines are looked at, half from each end of the list; and how many are kept. */
#define GO_MAX_LISTED		  4096
#define GO_MAX_PARKED		  256
#define GO_LISTED_INDEX(seen, nr) ((seen) % 2 ? (nr)-1 - (seen) / 2 : (seen) / 2)

/* A panic has a type, a pointer to its value and the panic before, from one of these on. */
#define GO_PANIC_VALUE_FIRST 0
#define GO_PANIC_VALUE_LAST  8
#define GO_MAX_MESSAGE	     512

/* In a type. */
#define GO_TYPE_KIND   23
#define GO_KIND_MASK   0x1f
#define GO_KIND_STRING 24

/* In an m, which is a thread: its own g, and the words among which the program's one moves. */
#define GO_M_SYSTEM	   0
#define GO_M_CURRENT_FIRST 176
#define GO_M_CURRENT_LAST  200

#define GO_PANIC_STATUS (2 << 8) /* as wait() gives it */

#endif
