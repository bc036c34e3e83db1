/* SPDX-License-Identifier: GPL-2.0-only */
/* The examples that test-causes.c checks. Every file in this folder is linked into it. */
#ifndef SEGVMON_TESTS_UNIT_CAUSES_EXAMPLE_H
#define SEGVMON_TESTS_UNIT_CAUSES_EXAMPLE_H

#include "../causes.h"

struct example {
	const char *name;
	enum cause_id cause, look_alike;
	const char *says;
	void (*build)(struct synthetic *s);
};

void example__add(struct example example);

/* The crash that the body builds is @cause, whose summary @says that; and is not @look_alike. */
#define EXAMPLE(name, cause, look_alike, says)                                                     \
	static void name(struct synthetic *s);                                                     \
	static __attribute__((constructor)) void add_##name(void)                                  \
	{                                                                                          \
		example__add(                                                                      \
			(struct example){ #name, CAUSE_##cause, CAUSE_##look_alike, says, name }); \
	}                                                                                          \
	static void name(struct synthetic *s)

static inline void start_trap(struct synthetic *s, const char *code, int signo, int si_code,
			      u64 trap)
{
	start_read(s, code, 0, 0);
	s->signal->signo = signo;
	s->signal->code = si_code;
	s->signal->trap_details[X86_TRAP_NUMBER] = trap;
}

static inline void start_refused(struct synthetic *s, const char *code, u64 rdi)
{
	start_trap(s, code, SIGSEGV, SI_KERNEL, X86_TRAP_PROTECTION);
	REG(s, RDI) = rdi;
}

/* The signal comes as the thread is in a system call. */
static inline void start_in_call(struct synthetic *s, int signo, int si_code, u64 call)
{
	start_trap(s, LOAD, signo, si_code, X86_TRAP_PAGE_FAULT);
	REG(s, ORIG_RAX) = call;
}

static inline void start_jump(struct synthetic *s, u64 target)
{
	start_read(s, "", 0, target);
	REG(s, RIP) = target;
	s->signal->trap_details[X86_ERROR_CODE] |= X86_FAULT_EXEC;
}

static inline void start_bus_error(struct synthetic *s, u64 file_size)
{
	start_read(s, LOAD, UNMAPPED + PAGE, UNMAPPED + PAGE);
	s->signal->signo = SIGBUS;
	s->signal->code = BUS_ADRERR;
	synthetic__map(s, UNMAPPED, 2 * PAGE, MAPPING_READ | MAPPING_FILE);
	s->snapshot.space.vmas.at[1].file = (struct file_id){ .ino = 7, .size = file_size };
}

static inline struct module *add_library(struct synthetic *s, u64 start)
{
	struct module library = { { start, start + 2 * PAGE,
				    .file = { .ino = 7, .size = 2 * PAGE } },
				  "/no/such/plugin.so" };

	return vec__push(&s->snapshot.space.modules.list, library);
}

/* The thread is in a function of libc, which needs no binary if a JIT's map names it. */
static inline void put_in_libc(struct synthetic *s, const char *function)
{
	add_library(s, SYNTHETIC_CODE)->path = "/no/such/libc.so.6";
	vec__push(&s->snapshot.jit_symbols, (struct jit_symbol){ SYNTHETIC_CODE, PAGE, function });
}

#endif
