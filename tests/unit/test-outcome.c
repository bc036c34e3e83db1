// SPDX-License-Identifier: GPL-2.0-only
/* Outcomes of built-up endings, which have no binaries: what is left when unwinding fails. */
#include <signal.h>

#include "analysis/outcome/outcome.h"
#include "model/signals.h"
#include "unit.h"

#define SIGNAL_SP   (SYNTHETIC_STACK + 8 * SYNTHETIC_PAGE)
#define FRAME_DEPTH 2048
#define FIBER_SP    (SYNTHETIC_DATA + 8 * SYNTHETIC_PAGE)

/* x86-64's numbers, whatever runs the test. */
enum { CALL_NR_MPROTECT = 10, CALL_NR_PAUSE = 34, CALL_NR_EXIT_GROUP = 231 };

/* What is known of a thread that took a SIGSEGV with a handler. With none, it then exits. */
enum clue {
	FRAME_INTACT = 1 << 0,
	FRAME_OVERWRITTEN = 1 << 1,
	ON_ALTSTACK = 1 << 2,
	ON_FIBER = 1 << 3,
	UNBLOCKED = 1 << 4,
	NO_DEFER = 1 << 5,
	ROUTINE = 1 << 6,
	PIECES_SHED = 1 << 7,
	INTERRUPTED = 1 << 8, /* by a signal that is not watched */
	ABORTS = 1 << 9,
	RAISES_AGAIN = 1 << 10,
	TRAPS = 1 << 11,
	SENT_ABORT = 1 << 12,
	BYSTANDER = 1 << 13,
	PARKED = 1 << 14,
	MENDING = 1 << 15,
	LONG_AFTER = 1 << 16,
	TAKEN_ELSEWHERE = 1 << 17,
	FORKED = 1 << 18,
};

static void add_stack(struct synthetic *s, const struct delivery *signal, u32 clues)
{
	u64 words[SYNTHETIC_PAGE / WORD_SIZE] = {};
	u64 *saved = &words[(SYNTHETIC_PAGE - FRAME_DEPTH) / WORD_SIZE];

	if (clues & FRAME_INTACT) {
		saved[0] = signal->regs.value[RSP];
		saved[1] = signal->regs.value[RIP];
	}
	if (clues & (FRAME_INTACT | FRAME_OVERWRITTEN))
		synthetic__memory(s, SIGNAL_SP - sizeof(words), words, sizeof(words));
	s->snapshot.process.nr_shed = !!(clues & PIECES_SHED);
}

static void set_end(struct thread *thread, struct delivery *end, u32 clues)
{
	thread->flags = THREAD_CRASHED;
	if (clues & (ABORTS | RAISES_AGAIN | SENT_ABORT)) {
		end->signo = clues & RAISES_AGAIN ? SIGSEGV : SIGABRT;
		end->code = SI_TKILL;
		end->flags = clues & SENT_ABORT ? 0 : SIGNAL_FROM_SELF;
		end->info[0] = clues & SENT_ABORT ? 1 : thread->tid;
	} else if (clues & TRAPS) {
		end->signo = SIGILL;
		end->code = ILL_ILLOPN;
		end->trap_details[X86_TRAP_NUMBER] = X86_TRAP_INVALID_OPCODE;
	} else if (clues & BYSTANDER) {
		thread->flags = THREAD_ENDED_BY_OTHER;
		end->flags = SIGNAL_AT_DEATH;
		if (clues & (PARKED | MENDING))
			end->regs.value[ORIG_RAX] = clues & PARKED ? CALL_NR_PAUSE :
								     CALL_NR_MPROTECT;
	} else {
		thread->flags = 0;
		end->flags = SIGNAL_AT_DEATH;
		end->regs.value[ORIG_RAX] = CALL_NR_EXIT_GROUP;
	}
}

static void build(struct synthetic *s, u32 clues)
{
	struct delivery *signal, end;

	synthetic__init(s, "\x8a\x00", 2, 0);
	signal = s->signal;
	signal->flags = SIGNAL_HAS_HANDLER | (clues & NO_DEFER ? 0 : SIGNAL_BLOCKS_ITSELF) |
			(clues & ROUTINE ? SIGNAL_SITE_SEEN : 0) |
			(clues & FORKED ? SIGNAL_THEN_FORKED : 0);
	if (clues & TAKEN_ELSEWHERE)
		signal->prior = (struct earlier_signal){ signal->tai - 1, .signo = SIGSEGV };
	if (clues & ON_ALTSTACK) {
		signal->flags |= SIGNAL_TO_ALTSTACK;
		signal->altstack = SYNTHETIC_DATA;
		signal->altstack_size = 16 * SYNTHETIC_PAGE;
	}
	end = (struct delivery){ signal->tai + (clues & LONG_AFTER ? NSEC_PER_SEC : 1000),
				 .altstack = signal->altstack,
				 .altstack_size = signal->altstack_size, .regs = signal->regs,
				 .prior.tai = signal->tai + !!(clues & INTERRUPTED) };
	end.regs.value[RIP] += 0x100;
	end.regs.value[RSP] = clues & (ON_ALTSTACK | ON_FIBER) ? FIBER_SP :
								 SIGNAL_SP - SYNTHETIC_PAGE;
	s->thread->blocked = clues & (UNBLOCKED | NO_DEFER) ? 0 : signal_bit(SIGSEGV);
	set_end(s->thread, &end, clues);
	add_stack(s, signal, clues);
	vec__push(&s->thread->deliveries, end);
}

/* @signo is the signal that leads, and @nr_unhandled how many may not be counted as handled. */
static void check(u32 clues, enum outcome outcome, int signo, size_t nr_unhandled, int line)
{
	struct synthetic s;
	struct record record;
	const struct ending *ending = &s.analysis.ending;
	int leading;

	build(&s, clues);
	record = synthetic__record(&s);
	assert_false(analysis__open(&s.analysis, &s.symbols, &record, &(const char *){ NULL }));
	leading = ending->lead.nr_signals ? ending->lead.signals[0]->signo : 0;
	if (ending->lead.outcome != outcome || leading != signo ||
	    (outcome != OUTCOME_HANDLED && ending->nr_unhandled != nr_unhandled))
		fail_msg("line %d: %s, led by signal %d, with %zu unhandled", line,
			 outcome__name(ending->lead.outcome), leading, ending->nr_unhandled);
	synthetic__exit(&s);
}

#define is_handled(clues)	 check(clues, OUTCOME_HANDLED, 0, 0, __LINE__)
#define is_undecided(clues)	 check(clues, OUTCOME_UNDECIDED, SIGSEGV, 1, __LINE__)
#define exits_in_handler(clues)	 check(clues, OUTCOME_EXITED, SIGSEGV, 1, __LINE__)
#define dies_in_handler(clues)	 check(clues, OUTCOME_KILLED, SIGSEGV, 1, __LINE__)
#define dies_apart(clues, of)	 check(clues, OUTCOME_KILLED, of, 0, __LINE__)
#define dies_in_doubt(clues, of) check(clues, OUTCOME_KILLED, of, 1, __LINE__)

TEST(missing_evidence_is_undecided)
{
	is_undecided(0);
	is_undecided(NO_DEFER);
	is_undecided(UNBLOCKED);
	is_undecided(ROUTINE);
	is_undecided(FRAME_OVERWRITTEN | PIECES_SHED);
}

TEST(what_a_long_jump_leaves_makes_no_crash)
{
	is_undecided(FRAME_INTACT);
	is_undecided(FRAME_INTACT | UNBLOCKED);
	is_undecided(FRAME_INTACT | BYSTANDER | PARKED | LONG_AFTER);
}

TEST(a_handler_that_was_left)
{
	is_handled(FRAME_OVERWRITTEN);
	is_handled(ROUTINE | UNBLOCKED);
	dies_apart(FRAME_OVERWRITTEN | ABORTS, SIGABRT);
	dies_apart(FRAME_INTACT | ROUTINE | UNBLOCKED | ABORTS, SIGABRT);
	dies_apart(FRAME_INTACT | UNBLOCKED | TRAPS, SIGILL);
}

TEST(a_handler_that_ends_the_process)
{
	exits_in_handler(ON_ALTSTACK);
	exits_in_handler(ON_ALTSTACK | NO_DEFER | ROUTINE);
	dies_in_handler(ABORTS);
	dies_in_handler(ABORTS | ROUTINE);
	dies_in_handler(ABORTS | NO_DEFER | FRAME_INTACT);
	dies_in_handler(RAISES_AGAIN | UNBLOCKED);
	dies_in_handler(TRAPS);
	dies_in_handler(SENT_ABORT);
}

TEST(a_doubtful_handler_is_neither_blamed_nor_counted)
{
	dies_in_doubt(ABORTS | NO_DEFER, SIGABRT);
	dies_in_doubt(ABORTS | UNBLOCKED | FRAME_INTACT, SIGABRT);
	dies_in_doubt(ABORTS | NO_DEFER | ROUTINE | FRAME_INTACT, SIGABRT);
}

TEST(a_routine_handler_is_not_blamed_for_what_befalls_it)
{
	dies_apart(ROUTINE | TRAPS, SIGILL);
	dies_apart(ROUTINE | SENT_ABORT, SIGABRT);
	is_undecided(ROUTINE | ON_ALTSTACK | INTERRUPTED);
}

TEST(fibers)
{
	is_handled(ON_FIBER | UNBLOCKED);
	is_handled(ON_FIBER | NO_DEFER | FRAME_INTACT | ROUTINE);
	is_undecided(ON_FIBER | NO_DEFER | FRAME_INTACT);
	is_undecided(ON_FIBER | FRAME_INTACT);
	dies_apart(ON_FIBER | UNBLOCKED | ABORTS, SIGABRT);
	dies_in_doubt(ON_FIBER | ABORTS, SIGABRT);
}

TEST(a_thread_that_another_ends)
{
	u32 inside = BYSTANDER | ON_ALTSTACK;

	exits_in_handler(inside | PARKED);
	exits_in_handler(inside | FORKED);
	is_undecided(inside | FORKED | ROUTINE);
	exits_in_handler(inside | LONG_AFTER);
	exits_in_handler(inside | PARKED | TAKEN_ELSEWHERE);
	is_undecided(inside);
	is_undecided(inside | LONG_AFTER | TAKEN_ELSEWHERE);
	is_undecided(inside | MENDING | LONG_AFTER);
	is_undecided(inside | ROUTINE | PARKED);
	is_handled(inside | ROUTINE);
	is_handled(inside | ROUTINE | MENDING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(missing_evidence_is_undecided),
		cmocka_unit_test(what_a_long_jump_leaves_makes_no_crash),
		cmocka_unit_test(a_handler_that_was_left),
		cmocka_unit_test(a_handler_that_ends_the_process),
		cmocka_unit_test(a_doubtful_handler_is_neither_blamed_nor_counted),
		cmocka_unit_test(a_routine_handler_is_not_blamed_for_what_befalls_it),
		cmocka_unit_test(fibers),
		cmocka_unit_test(a_thread_that_another_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
