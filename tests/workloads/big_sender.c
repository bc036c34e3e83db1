/* With 60,000 mappings, sends a child a fatal SIGSEGV, through a library call. */
#include <err.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, MAPPINGS = 60000 };

static __attribute__((noinline)) int end_child(pid_t child)
{
	return kill(child, SIGSEGV) || wait(NULL) != child;
}

int main(void)
{
	pid_t child = fork();
	char *area;

	if (child < 0)
		err(1, "fork");
	if (!child)
		return pause();
	area = mmap(NULL, (size_t)MAPPINGS * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t i = 0; i < MAPPINGS; i += 2) {
		if (mprotect(area + i * PAGE, PAGE, PROT_READ))
			warn("mprotect");
	}
	return end_child(child) ? 3 : 0;
}
