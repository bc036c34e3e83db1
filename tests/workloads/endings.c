/* endings NAME: a thread ends in one of the ways that are no fatal signal of its own. */
#define _GNU_SOURCE
#include <alloca.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define GUARD_INSTALL 102 /* for madvise() */

enum { PAGE = 4096, CROWD = 20, UNSUPPORTED = 77 };

static int *volatile nowhere;
static __thread sigjmp_buf resume;
static sem_t ready;

static __attribute__((noinline)) void fault(void)
{
	*nowhere = 1;
}

static void handle(void (*handler)(int))
{
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler }, NULL);
}

static void park(int signo)
{
	(void)signo;
	sem_post(&ready);
	for (;;)
		pause();
}

static void recover(int signo)
{
	siglongjmp(resume, signo);
}

static void exec_true(int signo)
{
	execl("/bin/true", "true", NULL);
	_exit(signo);
}

static void fail_to_exec(int signo)
{
	execl("/no/such/program", "none", NULL);
	execl("/dev/null", "none", NULL);
	recover(signo);
}

static void have_child_kill(int signo)
{
	if (!fork())
		_exit(kill(getppid(), SIGKILL));
	park(signo);
}

static void spin_until_child_kills(int signo)
{
	if (!fork())
		_exit(kill(getppid(), SIGKILL));
	for (volatile int spin = signo;;)
		(void)spin;
}

static void survive_fault(void (*handler)(int))
{
	handle(handler);
	if (!sigsetjmp(resume, 1))
		fault();
}

static void *faulter(void *arg)
{
	fault();
	return arg;
}

static pthread_t spawn(void *(*run)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, run, NULL);
	return thread;
}

static void park_threads(int nr)
{
	handle(park);
	for (int i = 0; i < nr; i++) {
		spawn(faulter);
		sem_wait(&ready);
	}
}

static __attribute__((noinline)) void park_over_old_frame(void)
{
	char cover[32768];

	explicit_bzero(cover, sizeof(cover));
	park(0);
}

/* Deep enough to look as if it were in the handler, and yet above the frame, which is intact. */
static void *shallow_recoverer(void *arg)
{
	survive_fault(recover);
	explicit_bzero(alloca(768), 1);
	park(0);
	return arg;
}

static void *recoverer(void *arg)
{
	survive_fault(recover);
	park_over_old_frame();
	return arg;
}

static void *refused_caller(void *arg)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules });
	syscall(SYS_getppid);
	return arg;
}

static void handler_execs(void)
{
	survive_fault(exec_true);
}

static void thread_handler_execs(void)
{
	handle(exec_true);
	pthread_join(spawn(faulter), NULL);
}

static void exec_fails(void)
{
	survive_fault(fail_to_exec);
}

static void recovers_then_execs(void)
{
	survive_fault(recover);
	exec_true(1);
}

static void site_seen(void)
{
	survive_fault(recover);
	survive_fault(_exit);
}

static void child_kills(void)
{
	survive_fault(have_child_kill);
}

static void child_kills_at_once(void)
{
	survive_fault(spin_until_child_kills);
}

static void recovers_then_child_kills(void)
{
	survive_fault(recover);
	spin_until_child_kills(0);
}

static void other_exits(void)
{
	park_threads(1);
}

static void other_execs(void)
{
	park_threads(1);
	exec_true(1);
}

static void other_crashes(void)
{
	park_threads(1);
	handle(SIG_DFL);
	fault();
}

static void crowd_parks(void)
{
	park_threads(CROWD);
}

static void other_recovered(void)
{
	spawn(recoverer);
	sem_wait(&ready);
	spawn(shallow_recoverer);
	sem_wait(&ready);
}

static void seccomp_then_crash(void)
{
	pthread_join(spawn(refused_caller), NULL);
	fault();
}

static void seccomp_last_thread(void)
{
	refused_caller(NULL);
}

static void guard_page(void)
{
	char *area = mmap((void *)0x10000000, 2L * PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (madvise(area, PAGE, GUARD_INSTALL))
		_exit(UNSUPPORTED);
	*(volatile char *)area = 1;
}

/* clang-format off */
#define CASE(name) { #name, name }
/* clang-format on */

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(handler_execs),	   CASE(thread_handler_execs),
	CASE(exec_fails),	   CASE(recovers_then_execs),
	CASE(site_seen),	   CASE(child_kills),
	CASE(other_exits),	   CASE(other_execs),
	CASE(other_crashes),	   CASE(crowd_parks),
	CASE(other_recovered),	   CASE(seccomp_then_crash),
	CASE(seccomp_last_thread), CASE(guard_page),
	CASE(child_kills_at_once), CASE(recovers_then_child_kills),
};

int main(int argc, char **argv)
{
	sem_init(&ready, 0, 0);
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	fputs("endings: no such case\n", stderr);
	return 2;
}
