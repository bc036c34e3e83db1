/* SPDX-License-Identifier: GPL-2.0-only */
/* The options, the counters, and the ways to read the kernel's memory. */
#ifndef SEGVMON_COMMON_BPF_H
#define SEGVMON_COMMON_BPF_H

#include "vmlinux.h"
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include "context-samples.h"
#include "shared.h"

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL
#define GOLDEN_RATIO  0x9e3779b97f4a7c15ULL
#define SIGBIT(signo) (1ULL << (((signo)-1) & 63))
/* No CPU has smaller pages, so memory that is copied by these is there in full or not at all. */
#define PIECE_BYTES 4096ULL

/* Stops clang from reusing a copy of @x that the verifier has no bounds for. */
#define opaque(x) asm volatile("" : "+r"(x))

/*
 * What a bpf_loop() callback returns. The verifier must see that it is 0 or 1, and clang would
 * leave that out wherever it knows so itself.
 */
static __always_inline long stop_if(long done)
{
	done = !!done;
	opaque(done);
	return done & 1;
}

/* As a loop's second bound, this stays apart from the constant one, which the verifier needs. */
#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))

const volatile struct bpf_config config;

/*
 * Since 6.2 any address can be loaded from directly, at a tenth of the cost of a helper
 * call. The object is built both ways: libbpf would look for a missing function in the
 * kernel's modules, which takes CAP_SYS_ADMIN.
 */
#ifndef HAS_DIRECT_LOADS
#define HAS_DIRECT_LOADS 1
#endif

extern void *bpf_rdonly_cast(const void *pointer, u32 btf_id) __ksym;

static __always_inline u64 word_at(const void *address)
{
	u64 word = 0;

	if (HAS_DIRECT_LOADS)
		return *(u64 *)bpf_rdonly_cast(address, config.word_type);
	bpf_probe_read_kernel(&word, sizeof(word), address);
	return word;
}

/* 0 if it cannot be read. */
static __always_inline u64 user_word(u64 address)
{
	u64 word = 0;

	bpf_probe_read_user(&word, sizeof(word), (void *)address);
	return word;
}

/* Like BPF_CORE_READ(), for a pointer or a long on a path that is hot. */
#define read_word(pointer, field)                                          \
	({                                                                 \
		typeof(pointer) object_ = (pointer);                       \
		word_at(__builtin_preserve_access_index(&object_->field)); \
	})
#define read_pointer(pointer, field) ((typeof((pointer)->field))read_word(pointer, field))
/* This reads a whole word too, so the field must not be the last of its object. */
#define read_u32(pointer, field) ((u32)read_word(pointer, field))

struct bpf_shared shared;

static __always_inline void count_loss(enum loss what, u64 n)
{
	__sync_fetch_and_add(&shared.lost[what], n);
}

struct syscall {
	long nr; /* -1 outside of a 64-bit system call */
	u64 arg[6];
	u64 ip;
};

static __always_inline struct pt_regs *user_regs(struct task_struct *task)
{
	return (struct pt_regs *)bpf_task_pt_regs(task);
}

static __always_inline void copy_comm(char *to, struct task_struct *task)
{
	((u64 *)to)[0] = ((u64 *)task->comm)[0];
	((u64 *)to)[1] = ((u64 *)task->comm)[1];
}

static __always_inline u64 handler_of(struct task_struct *task, int signo)
{
	struct sighand_struct *sighand = BPF_CORE_READ(task, sighand);
	struct k_sigaction *action = (void *)sighand->action +
				     (signo - 1L) * bpf_core_type_size(struct k_sigaction);

	return (u64)BPF_CORE_READ(action, sa.sa_handler);
}

static __always_inline bool is_watched(int signo)
{
	return config.signals & SIGBIT(signo);
}

#endif
