// SPDX-License-Identifier: GPL-2.0-only
/* Bad pointers and bad instructions. */
#include <assert.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <time.h>
#include <xmmintrin.h>
#include "scenario.h"

SCENARIO(null_with_large_offset, "null_deref", "-")
{
	struct {
		char before[1 << 20];
		volatile long field;
	} *object = hide(NULL);

	__asm__ volatile("movq $1, %c1(%0)" : : "r"(object), "i"(sizeof(object->before)));
}

SCENARIO(null_array, "null_deref", "-")
{
	__asm__ volatile("movl $1, (%0,%1,4)" : : "r"(hide(NULL)), "r"(hide((void *)300000)));
}

SCENARIO(null_in_memcpy, "null_deref", "-")
{
	memcpy(hide(NULL), arguments, (size_t)hide((void *)100));
}

HELPER(null_in_vdso)
{
	hide(time(hide(8)));
}

SCENARIO(null_container, "null_deref", "-")
{
	peek((char *)hide(NULL) - 24);
}

SCENARIO(null_tail_call, "null_call", "-")
{
	((void (*)(void))hide(NULL))();
}

SCENARIO(map_failed_itself, "error_pointer", "-")
{
	poke(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, -1, 0));
}

SCENARIO(map_failed_in_strlen, "error_pointer", "-")
{
	hide((void *)strlen(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, -1, 0)));
}

SCENARIO(text_as_pointer, "noncanonical_pointer", "-")
{
	peek((void *)0x6f77206f6c6c6568);
}

SCENARIO(poison_through_rbp, "noncanonical_pointer", "-")
{
	__asm__ volatile("mov %0, %%rbp; mov 8(%%rbp), %%rax" : : "r"(0xdeadbeefdeadbeef) : "rax");
}

SCENARIO(poisoned_callback, "noncanonical_pointer", "-")
{
	void **object = memset(hide(malloc(64)), 0xdd, 64);

	__asm__ volatile("call *16(%0)" : : "r"(object) : "memory");
}

SCENARIO(truncated_stack_pointer, "truncated_pointer", "-")
{
	long local[2] = {};

	peek((void *)(uintptr_t)(uint32_t)(uintptr_t)hide(local));
}

SCENARIO(made_up_address, "wild_pointer", "-")
{
	peek((void *)0x123456789000);
}

SCENARIO(kernel_address, "wild_pointer", "-")
{
	peek((void *)0xffff888012345678);
}

SCENARIO(reserved_address, "wild_pointer", "-")
{
	peek(map_alone(64, PROT_NONE) + 20 * PAGE);
}

SCENARIO(call_into_data, "exec_nonexec", "-")
{
	((void (*)(void))hide(&arguments))();
	hide(NULL);
}

SCENARIO(misaligned_store, "misaligned_access", "-")
{
	__asm__ volatile("movdqa %%xmm0, (%0)" : : "r"(map_pages(1, PROT_WRITE) + 8) : "memory");
}

static volatile int zero, minus_one = -1;

SCENARIO(zero_divisor_in_global, "divide_by_zero", "-")
{
	__asm__ volatile("mov $0x80000000, %%eax; cltd; idivl %0" : : "m"(zero) : "rax", "rdx");
}

SCENARIO(overflow_by_global, "divide_overflow", "-")
{
	__asm__ volatile("mov $0x80000000, %%eax; cltd; idivl %0"
			 :
			 : "m"(minus_one)
			 : "rax", "rdx");
}

SCENARIO(zero_divisor_in_low_half, "divide_by_zero", "-")
{
	__asm__ volatile("mov $1, %%eax; cltd; idivl %k0" : : "c"(1L << 32) : "rax", "rdx");
}

SCENARIO(wide_dividend, "divide_overflow", "-")
{
	__asm__ volatile("mov $9, %%edx; divq %0" : : "c"(2L) : "rax", "rdx");
}

SCENARIO(unmasked_float_division, "float_exception", "-")
{
	_MM_SET_EXCEPTION_MASK(_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO);
	hide((long)(1.0 / zero));
}

SCENARIO(refused_by_seccomp, "seccomp", "-")
{
	struct sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 1, &refuse });
	hide(getppid());
}

SCENARIO(breakpoint, "trap_instruction", "-")
{
	__asm__ volatile("int3");
}

SCENARIO(privileged_instruction, "unknown", "-")
{
	__asm__ volatile("wrmsr");
}

SCENARIO(failed_assertion, "abort", "-")
{
	assert(hide(NULL) && "the answer");
}

SCENARIO(plain_abort, "abort", "-")
{
	abort();
}
