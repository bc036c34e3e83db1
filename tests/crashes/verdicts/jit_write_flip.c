// SPDX-License-Identifier: GPL-2.0-only
/* A compiler thread makes the code buffer writable, and so not executable, while another thread is
 * in a routine called from that code. The routine returns into it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#ifdef __aarch64__
/* stp x29, x30, [sp, #-16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #16; ret */
static const unsigned int stub[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0 };
#define AFTER_CALL 12
#else
/* push rbp; mov rbp, rsp; call rdi; pop rbp; ret */
static const unsigned char stub[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#define AFTER_CALL 6
#endif
static char *code;
static volatile pid_t compiler;
static sem_t entered, opened;

KEEP int open_code_buffer(void)
{
	return mprotect(code, PAGE, PROT_READ | PROT_WRITE) + 1;
}
KEEP void *compiler_thread(void *arg)
{
	compiler = gettid();
	sem_wait(&entered);
	open_code_buffer();
	sem_post(&opened);
	pause();
	return arg;
}
KEEP void runtime_call(void)
{
	sem_post(&entered);
	sem_wait(&opened);
	announce(gettid(), code + AFTER_CALL, compiler);
}
KEEP int enter_compiled(void)
{
	((void (*)(void (*)(void)))code)(runtime_call);
	return 1;
}

int main(void)
{
	pthread_t t;
	code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code, stub, sizeof(stub));
	mprotect(code, PAGE, PROT_READ | PROT_EXEC);
	sem_init(&entered, 0, 0);
	sem_init(&opened, 0, 0);
	pthread_create(&t, NULL, compiler_thread, NULL);
	return enter_compiled() + 1;
}
