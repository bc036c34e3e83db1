/* A compiler thread makes the code buffer writable, and so not executable, while another thread is
 * in a routine called from that code. The routine returns into it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

/* push rbp; mov rbp, rsp; call rdi; pop rbp; ret */
static const unsigned char stub[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
static char *code;
static volatile pid_t compiler;
static sem_t entered, opened;

KEEP int open_code_buffer(void) { return mprotect(code, PAGE, PROT_READ | PROT_WRITE) + 1; }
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
	announce(gettid(), code + 6, compiler);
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
	pthread_create(&t, NULL, compiler_thread, NULL);
	return enter_compiled() + 1;
}
