/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known about the signal that began a crash, decoded once for all the rules. */
#ifndef SEGVMON_ANALYSIS_FAULT_FACTS_H
#define SEGVMON_ANALYSIS_FAULT_FACTS_H

#include "analysis/fault/bad-value.h"
#include "analysis/fault/disagreement.h"
#include "analysis/fault/heap-facts.h"
#include "analysis/fault/no-return.h"
#include "analysis/fault/origin.h"
#include "analysis/process/waits.h"
#include "model/streamed.h"
#include "runtimes/exception.h"
#include "runtimes/glibc.h"

/* No mapping lies below this, unless the machine is set up for it. */
#define NULL_REACH (64 * KiB)

/* String functions round their argument down by up to this much. */
#define WIDEST_VECTOR 64ULL
/* A text that has overflowed is followed back this far. */
#define MAX_TEXT_RUN (16 * KiB)
/* From here on, a program that is not PIE has its pointers. Below it, a number is as likely. */
#define LEAST_POINTER (4 * MiB)

/* How the thread came to a bad instruction address. */
enum arrival {
	ARRIVED_UNKNOWN,
	ARRIVED_BY_CALL, /* or by a jump from a function's end */
	ARRIVED_BY_RETURN,
};

/* An address as a pointer into live memory and an offset from it. */
struct indexing {
	const struct vma *vma; /* that the pointer is in; NULL if the address is no such sum */
	u64 pointer;
	s64 offset; /* in bytes; 0 if the instruction adds only a constant */
	u32 scale; /* the size of an element, as far as the code shows it */
	bool nested; /* the offset is made of two indexes */
};

struct facts {
	struct view view;
	const struct snapshot *snapshot;
	const struct arch *arch;
	const struct space *space;
	const struct memory *memory;
	const struct thread *thread;
	const struct delivery *signal;
	const struct stack *stack;
	const struct streamed_faults *streamed;
	const struct waits *waits;
	const struct exception *exception;
	u64 ip, sp, page_size;
	bool is_trap, is_page_fault, is_protection_fault;

	u8 code[CODE_BYTES];
	size_t code_len;
	bool code_differs; /* from the binary's */
	struct insn insn;
	const struct operand *operand; /* the one that faulted, or NULL */
	bool is_thread_relative; /* that operand is at an offset from the thread pointer */

	bool has_address;
	u64 address;
	u32 access; /* one of MAPPING_READ, MAPPING_WRITE and MAPPING_EXEC; or 0 */
	enum arrival arrival; /* with MAPPING_EXEC */
	struct term base, index; /* of the operand, each with what it had been multiplied by */
	struct derivation derivation; /* of the operand's base register, if that points nowhere */
	struct indexing indexing;
	struct provenance provenance; /* of the pointer, the branch's target or the divisor */
	bool in_copy; /* in libc's copy or fill, or in an instruction that is one */
	u32 passed_number; /* the pointer, if the program's last call passed it as a number; or 0 */

	bool maps_known; /* a NULL below means that there is none */
	const struct vma *vma, *below, *above;
	const struct vma *guarded; /* around the address, if that is in a guard region */
	const struct vma *own_stack; /* where the thread was started, or NULL */

	/* The module whose code or data is, or last was, at the address. */
	const struct module *module;
	bool in_relro;
	const char *symbol;
	u64 symbol_offset;

	struct heap_facts heap;
	struct origin origin;
	struct disagreement disagreement;
	struct no_return no_return;
	bool lacks_thread_state; /* the bad value is Python's current one, and is null */
	const struct go_table *unknown_go; /* of a frame whose Go is not understood; or NULL */

	/* For a signal that abort() may have raised. */
	enum aborter aborter;
	char *abort_message; /* libc's, or NULL */
};

/* The instruction's divisor or branch target. */
bool facts__source_value(const struct facts *facts, u64 *value);
/* The pointer that the address was computed from, as far as can be told. */
u64 facts__pointer(const struct facts *facts);
/* The register with the destination, if the fault is a write by libc's copy or fill; or NO_REG. */
int facts__copy_destination(const struct facts *facts);

bool is_text_byte(u8 byte);
bool facts__has_text_at(const struct facts *facts, u64 address);
/* How many bytes of text lie in a row from @address on, or lead up to it; at most @limit. */
u64 facts__text_from(const struct facts *facts, u64 address, u64 limit);
u64 facts__text_before(const struct facts *facts, u64 address, u64 limit);

/* Whether @address is in memory that is anonymous, and no thread's stack. */
bool facts__may_be_heap(const struct facts *facts, u64 address);
/* Whether @test holds for a general register, or a word in the stack's top @depth bytes. */
bool facts__find_held(const struct facts *facts, u64 depth,
		      bool (*test)(const struct facts *, u64 word, u64 wanted), u64 wanted,
		      u64 *found);
/* The frame whose part of the crashed thread's stack has @address, if it is in that; or NULL. */
const struct frame *facts__frame_at(const struct facts *facts, u64 address);
bool facts__is_from_own_process(const struct facts *facts);
/* The other thread or process that sent the signal, if it was recorded. */
const struct signal_sender *facts__sender(const struct facts *facts);

static inline u64 facts__page_of(const struct facts *facts, u64 address)
{
	return host__page_of(&facts->snapshot->host, address);
}

/* The AUDIT_ARCH_ of the process's system calls. */
static inline u32 facts__abi(const struct facts *f)
{
	return f->snapshot->process.flags & PROCESS_COMPAT ? f->arch->compat_audit_arch :
							     f->arch->audit_arch;
}

static inline u64 magnitude(u64 number)
{
	return min(number, -number);
}

#endif
