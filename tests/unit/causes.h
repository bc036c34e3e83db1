/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of the cause rules share: some instructions, and ways to build a history. */
#ifndef SEGVMON_TESTS_UNIT_CAUSES_H
#define SEGVMON_TESTS_UNIT_CAUSES_H

#include <signal.h>
#include "unit.h"

#define LOAD	     "\x48\x8b\x07" /* mov rax, [rdi] */
#define LOAD_FIELD   "\x48\x8b\x47\x28" /* mov rax, [rdi+0x28] */
#define LOAD_BYTE    "\x0f\xb6\x07" /* movzx eax, byte [rdi] */
#define LOAD_INT_AT  "\x8b\x04\xb7" /* mov eax, [rdi+rsi*4] */
#define LOAD_BYTE_AT "\x0f\xb6\x04\x37" /* movzx eax, byte [rdi+rsi] */
#define STORE	     "\x48\x89\x07" /* mov [rdi], rax */
#define STORE_BYTE   "\x88\x07" /* mov [rdi], al */
#define PUSH	     "\x50" /* push rax */
#define FILL	     "\xf3\xaa" /* rep stosb */

#define PAGE	 SYNTHETIC_PAGE
#define DATA_END (SYNTHETIC_DATA + 16 * PAGE)
#define UNMAPPED 0x500000000000ULL
#define RW	 (MAPPING_READ | MAPPING_WRITE)

#define REG(s, name) ((s)->signal->regs.value[name])

/* @code, with @rdi, fails to read or write @address. */
static inline void start_read(struct synthetic *s, const char *code, u64 rdi, u64 address)
{
	synthetic__init(s, code, strlen(code), address);
	REG(s, RDI) = rdi;
}

static inline void start_write(struct synthetic *s, const char *code, u64 rdi, u64 address)
{
	start_read(s, code, rdi, address);
	s->signal->trap_details[X86_ERROR_CODE] |= X86_FAULT_WRITE;
}

/* Maps the pages at @start so that they refuse the access. */
static inline void refuse(struct synthetic *s, u64 start, u64 size, u32 flags)
{
	synthetic__map(s, start, size, flags);
	s->signal->code = SEGV_ACCERR;
}

/* These two append to one history, which ends before the signal. */
static inline u64 next_moment(const struct synthetic *s)
{
	return SYNTHETIC_TAI - 10 * NSEC_PER_SEC +
	       (s->signal->nr_faults + s->snapshot.changes.nr) * NSEC_PER_MSEC;
}

/* Like the recorder, it keeps only the last faults. The last of all must be the crash's own. */
static inline void add_fault(struct synthetic *s, u64 address, u64 ip)
{
	const size_t kept = 64;
	typeof(s->signal->faults) *faults = &s->signal->faults;

	if (faults->nr == kept)
		memmove(faults->at, faults->at + 1, --faults->nr * sizeof(*faults->at));
	vec__push(faults, (struct page_fault){ next_moment(s), address, ip,
					       X86_FAULT_USER | X86_FAULT_WRITE,
					       .seq = s->signal->nr_faults });
	s->signal->nr_faults++;
}

static inline struct map_change *add_change(struct synthetic *s, enum call call, u64 start,
					    u64 size)
{
	struct map_change change = { next_moment(s), start,	      start + size,
				     SYNTHETIC_CODE, .pid = 100,      .tid = 100,
				     .ns_tid = 100,  .call = call,    .flags = CHANGE_WAS_WRITTEN,
				     .old_prot = RW, .comm = "victim" };

	s->snapshot.process.nr_changes++;
	return vec__push(&s->snapshot.changes, change);
}

static inline const struct finding *diagnose(struct synthetic *s)
{
	synthetic__analyze(s);
	return &s->analysis.diagnosis.cause;
}

#endif
