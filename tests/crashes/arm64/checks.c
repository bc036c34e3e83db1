// SPDX-License-Identifier: GPL-2.0-only
/* What only an arm64 CPU objects to, and what only its frames have. The argument picks one. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include "announce.h"

#define CANNOT_SET_UP	     77
#define TAGGED(pointer, tag) ((char *)((uintptr_t)(pointer) | (uintptr_t)(tag) << 56))

KEEP int read_byte(const volatile char *at)
{
	return *at;
}

KEEP int parse_field(const char *at)
{
	return read_byte(at) + 1;
}

/* The record that it overruns is its caller's, since its own lies below its locals. */
KEEP void fill_field(size_t length, char letter)
{
	volatile char field[16], *volatile to = field;

	for (size_t i = 0; i < length; i++)
		to[i] = letter;
}

/* A signature may have as few as three bits, so some letters would pass the check. */
KEEP char pick_letter(void *modifier)
{
	for (char letter = 'd';; letter += 4) {
		register uint64_t pointer __asm__("x17") = 0x0101010101010101ULL * letter;
		register void *salt __asm__("x16") = modifier;

		__asm__ volatile("hint #12" : "+r"(pointer) : "r"(salt)); /* autia1716 */
		if (letter == 'x' ||
		    (pointer != 0x0101010101010101ULL * letter && pointer << 8 >> 56))
			return letter;
	}
}

KEEP int parse_header(size_t length)
{
	fill_field(length, pick_letter(__builtin_dwarf_cfa()));
	return getpid() + 1;
}

KEEP void on_fault(int signo)
{
	exit(signo);
}

KEEP void on_usr1(int signo)
{
	exit(parse_field(NULL) + signo);
}

static int use_tags(int mode)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_MTE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | mode, 0, 0, 0))
		return CANNOT_SET_UP;
	parse_field(page);
	return parse_field(TAGGED(page + 32, 5)) + getppid();
}

KEEP int add_atomically(long *counter)
{
	return (int)__atomic_add_fetch(counter, 1, __ATOMIC_SEQ_CST);
}

KEEP int run_code(uint32_t first, int prot, int skew)
{
	uint32_t *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			      0);

	code[0] = first;
	code[1] = 0xd65f03c0; /* ret */
	if (mprotect(code, PAGE, PROT_READ | PROT_EXEC | prot))
		return CANNOT_SET_UP;
	__builtin___clear_cache((char *)code, (char *)(code + 2));
	return ((int (*)(void))((char *)code + skew))() + 1;
}

int main(int argc, char **argv)
{
	static _Alignas(16) char bytes[32];
	const char *how = argv[argc - 1];

	announce(gettid(), UNKNOWN, 0);
	if (!strcmp(how, "handler"))
		signal(SIGSEGV, on_fault);
	if (!strcmp(how, "in_handler"))
		return (signal(SIGUSR1, on_usr1), raise(SIGUSR1)) + 1;
	if (!strcmp(how, "smash"))
		return parse_header(48) + 1;
	if (!strcmp(how, "tag"))
		return use_tags(PR_MTE_TCF_SYNC);
	if (!strcmp(how, "late_tag"))
		return use_tags(PR_MTE_TCF_ASYNC);
	if (!strcmp(how, "tagged_null"))
		return parse_field(TAGGED(NULL, 0x2a)) + 1;
	if (!strcmp(how, "atomic"))
		return add_atomically((long *)(bytes + 12)) + 1;
	if (!strcmp(how, "udf"))
		return run_code(0, 0, 0) + 1;
	if (!strcmp(how, "sme"))
		return getauxval(AT_HWCAP2) >> 23 & 1 ? CANNOT_SET_UP :
							run_code(0xd503477f, 0, 0) + 1;
	if (!strcmp(how, "no_landing"))
		return run_code(0x52800000, PROT_BTI, 0) + 1;
	if (!strcmp(how, "skewed"))
		return run_code(0x52800000, 0, 2) + 1;
	return parse_field(NULL) + 1;
}
