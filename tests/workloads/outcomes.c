/*
 * outcomes NAME [altstack] [nodefer]: a program with a handler for SIGSEGV comes to an end.
 * With no arguments it lists the names. Those that begin with crash_ end of a fault in bug(),
 * and those that begin with clean_ survive all their faults.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noipa))

enum { PAGE = 4096, STACK = 256 * 1024, CROWD = 4, ROUTINE = 20 };

typedef void action(void);

static int *volatile nowhere;
static __thread sigjmp_buf resume;
static __thread ucontext_t *interrupted;
static __thread char *page;
static action *on_bug, *on_routine;
static int flags = SA_SIGINFO;
static pthread_barrier_t together;
static sem_t ready;

static APART void bug(void)
{
	*nowhere = 1;
}

static APART void probe(void)
{
	*(volatile char *)page = 1;
}

static void handler(int signo, siginfo_t *info, void *context)
{
	interrupted = context;
	(info->si_addr ? on_routine : on_bug)();
	__asm__ volatile("" : : "r"(signo));
}

static void *fresh(size_t size, int prot)
{
	return mmap(NULL, size, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *run_thread(void *run)
{
	page = fresh(PAGE, PROT_NONE);
	if (flags & SA_ONSTACK)
		sigaltstack(&(stack_t){ fresh(STACK, PROT_READ | PROT_WRITE), 0, STACK }, NULL);
	((action *)run)();
	return NULL;
}

static pthread_t spawn(action *run)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run_thread, run);
	return thread;
}

/* Below where a signal's frame was, which it leaves intact. */
static APART void deep(action *run)
{
	char untouched[12000];

	run();
	__asm__ volatile("" : : "r"(untouched) : "memory");
}

static void on_stack(action *run, void *stack)
{
	static ucontext_t fiber, caller;

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ stack, 0, STACK };
	makecontext(&fiber, run, 0);
	swapcontext(&caller, &fiber);
}

static void on_fiber(action *run)
{
	on_stack(run, fresh(STACK, PROT_READ | PROT_WRITE));
}

/* What a handler, or a thread, does next. */

static void leave(void)
{
	_exit(1);
}

static void leave_deep(void)
{
	deep(leave);
}

static void leave_on_fiber(void)
{
	on_fiber(leave);
}

static void abort_on_fiber(void)
{
	on_fiber(abort);
}

static void unblock(void)
{
	sigprocmask(SIG_SETMASK, &(sigset_t){}, NULL);
}

static void unblock_and_leave(void)
{
	unblock();
	leave();
}

static void restore_default(void)
{
	signal(SIGSEGV, SIG_DFL);
}

static void raise_again(void)
{
	restore_default();
	raise(SIGSEGV);
}

static void unblock_and_raise(void)
{
	unblock();
	raise_again();
}

static void kill_again(void)
{
	restore_default();
	kill(getpid(), SIGSEGV);
}

static void sigkill(void)
{
	kill(getpid(), SIGKILL);
}

static void sigterm(void)
{
	raise(SIGTERM);
}

static void trap(void)
{
	__builtin_trap();
}

static void exec_true(void)
{
	execl("/bin/true", "true", NULL);
}

static void park(void)
{
	sem_post(&ready);
	for (;;)
		pause();
}

static void park_deep(void)
{
	deep(park);
}

static void spin(void)
{
	sem_post(&ready);
	for (;;)
		;
}

static void have_helper_kill(void)
{
	if (!fork())
		_exit(usleep(20000) + kill(getppid(), SIGKILL));
	wait(NULL);
}

static void mend(void)
{
	mprotect(page, PAGE, PROT_WRITE);
}

static void jump_back(void)
{
	siglongjmp(resume, 1);
}

/* As a virtual machine does: the handler returns, into code that throws an exception. */
static void redirect(void)
{
#ifdef __aarch64__
	interrupted->uc_mcontext.pc = (unsigned long)jump_back;
#else
	interrupted->uc_mcontext.gregs[REG_RIP] = (greg_t)jump_back;
#endif
}

static void survive(action *how, int times, int restores_mask)
{
	on_routine = how;
	for (volatile int i = 0; i < times; i++) {
		mprotect(page, PAGE, PROT_NONE);
		if (!sigsetjmp(resume, restores_mask))
			probe();
	}
}

static void mends(void)
{
	survive(mend, ROUTINE, 1);
}

static void mends_once(void)
{
	survive(mend, 1, 1);
}

static void jumps_once(void)
{
	survive(jump_back, 1, 1);
}

static void jumps_still_blocked(void)
{
	survive(jump_back, 1, 0);
}

static void redirects(void)
{
	survive(redirect, ROUTINE, 1);
}

static void mend_for_ever(void)
{
	mends();
	sem_post(&ready);
	for (;;)
		mends();
}

static void mend_and_park(void)
{
	mends_once();
	park_deep();
}

static void redirect_and_park(void)
{
	redirects();
	park_deep();
}

static void in_threads(action *run, int nr)
{
	for (int i = 0; i < nr; i++) {
		spawn(run);
		sem_wait(&ready);
	}
	usleep(20000);
}

static void bug_in_thread(void)
{
	in_threads(bug, 1);
}

static void busy_threads(void)
{
	in_threads(mend_for_ever, CROWD);
}

static void mended_thread(void)
{
	in_threads(mend_and_park, 1);
}

static void redirected_thread(void)
{
	in_threads(redirect_and_park, 1);
}

static void bug_on_cue(void)
{
	pthread_barrier_wait(&together);
	bug();
}

static void bug_in_crowd(void)
{
	pthread_barrier_init(&together, NULL, CROWD);
	for (int i = 1; i < CROWD; i++)
		spawn(bug_on_cue);
	bug_on_cue();
}

static void bug_deep(void)
{
	deep(bug);
}

static void bug_on_fiber(void)
{
	on_fiber(bug);
}

static void sigkill_deep(void)
{
	deep(sigkill);
}

static void exec_deep(void)
{
	deep(exec_true);
}

static void killed_deep(void)
{
	deep(have_helper_kill);
}

static void leave_in_sigterm_handler(void)
{
	sigaction(SIGTERM, &(struct sigaction){ .sa_handler = _exit, .sa_flags = flags }, NULL);
	sigterm();
}

/* The last signal of many is interrupted, by one whose handler exits. */
static void interrupted_by_sigterm(void)
{
	mends();
	survive(leave_in_sigterm_handler, 1, 1);
}

static const struct story {
	const char *name;
	action *first, *then, *on_bug;
} stories[] = {
	{ "crash_exits", bug, NULL, leave },
	{ "crash_exits_deep", bug, NULL, leave_deep },
	{ "crash_unblocks_and_exits", bug, NULL, unblock_and_leave },
	{ "crash_exits_on_fiber", bug, NULL, leave_on_fiber },
	{ "crash_aborts_on_fiber", bug, NULL, abort_on_fiber },
	{ "crash_returns", bug, NULL, restore_default },
	{ "crash_raises", bug, NULL, raise_again },
	{ "crash_unblocks_and_raises", bug, NULL, unblock_and_raise },
	{ "crash_kills", bug, NULL, kill_again },
	{ "crash_aborts", bug, NULL, abort },
	{ "crash_traps", bug, NULL, trap },
	{ "crash_sigkill", bug, NULL, sigkill },
	{ "crash_sigterm", bug, NULL, sigterm },
	{ "crash_execs", bug, NULL, exec_true },
	{ "crash_helper_kills", bug, NULL, have_helper_kill },
	{ "crash_parks_other_exits", bug_in_thread, leave, park },
	{ "crash_parks_other_aborts", bug_in_thread, abort, park },
	{ "crash_parks_other_execs", bug_in_thread, exec_true, park },
	{ "crash_spins_other_exits", bug_in_thread, leave, spin },
	{ "crash_crowd_exits", bug_in_crowd, NULL, leave },
	{ "crash_crowd_raises", bug_in_crowd, NULL, raise_again },
	{ "crash_after_mending", mends, bug_deep, leave },
	{ "crash_after_jump", jumps_once, bug_deep, abort },
	{ "crash_after_jump_on_fiber", jumps_once, bug_on_fiber, raise_again },
	{ "crash_after_blocked_jump", jumps_still_blocked, bug_deep, leave },
	{ "crash_after_redirects", redirects, bug_deep, abort },
	{ "crash_beside_busy_threads", busy_threads, bug, abort },
	{ "crash_beside_mended_thread", mended_thread, bug, raise_again },
	{ "clean_mends", mends, leave_deep },
	{ "clean_mends_once", mends_once, leave_deep },
	{ "clean_jumps", jumps_once, leave_deep },
	{ "clean_jumps_still_blocked", jumps_still_blocked, leave_deep },
	{ "clean_redirects", redirects, leave_deep },
	{ "clean_exits_on_fiber", jumps_once, leave_on_fiber },
	{ "clean_blocked_exits_on_fiber", jumps_still_blocked, leave_on_fiber },
	{ "clean_execs", mends_once, exec_deep },
	{ "clean_sigkill", mends_once, sigkill_deep },
	{ "clean_killed", jumps_still_blocked, killed_deep },
	{ "clean_sigterm", redirects, sigterm },
	{ "clean_sigterm_handler", mends_once, leave_in_sigterm_handler },
	{ "clean_interrupted", interrupted_by_sigterm },
	{ "clean_busy_threads", busy_threads, leave },
	{ "clean_busy_threads_killed", busy_threads, sigkill },
	{ "clean_mended_thread", mended_thread, leave },
	{ "clean_redirected_thread", redirected_thread, sigterm },
	{},
};

int main(int argc, char **argv)
{
	const struct story *story = stories;

	for (; story->name && (argc < 2 || strcmp(story->name, argv[1]) != 0); story++) {
		if (argc < 2)
			puts(story->name);
	}
	if (!story->name)
		return argc < 2 ? 0 : 2;
	for (int i = 2; i < argc; i++)
		flags |= !strcmp(argv[i], "altstack") ? SA_ONSTACK : SA_NODEFER;
	sem_init(&ready, 0, 0);
	on_bug = story->on_bug;
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = handler, .sa_flags = flags }, NULL);
	run_thread(story->first);
	story->then();
}
