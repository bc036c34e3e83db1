// SPDX-License-Identifier: GPL-2.0-only
/* Settles which of the handlers that BPF thought might be open the thread really died in. */
#include "analysis/incident.h"
#include "model/signals.h"
#include "symbols/unwind.h"

/* How far below the interrupted rsp, or the alternate stack's top, a signal frame can begin. */
#define FRAME_REACH (16 * KiB)

/* The handler returned, and the same instruction was interrupted again with nothing done between.
 */
static bool is_repeat(const struct signal *later, const struct signal *earlier)
{
	if (regs__ip(&later->regs) != regs__ip(&earlier->regs) ||
	    regs__sp(&later->regs) != regs__sp(&earlier->regs))
		return signal__follows_failed_frame(later) && later->prior.tai == earlier->tai;
	for (int nr = 0; nr < NR_GENERAL_REGS && signal__is_trap(earlier); nr++) {
		if (later->regs.r[general_reg(nr)] != earlier->regs.r[general_reg(nr)])
			return false;
	}
	return true;
}

static bool reaches(const struct stack *stack, const struct signal *signal)
{
	vec__for_each(frame, &stack->frames) {
		if (frame->found_by == FOUND_BY_SIGNAL_FRAME &&
		    frame->sp == regs__sp(&signal->regs))
			return true;
	}
	return false;
}

/* Returns 1 if the signal's frame is still in memory, 0 if not, and -1 if we lack that memory. */
static int find_frame(const struct space *space, const struct signal *signal)
{
	u64 sp = regs__sp(&signal->regs), words[2];
	u64 top = signal->flags & SIGNAL_TO_ALTSTACK ? signal->altstack + signal->altstack_size :
						       sp - RED_ZONE;
	size_t seen = 0;

	for (u64 back = 2 * WORD_SIZE; back < FRAME_REACH; back += WORD_SIZE) {
		if (space__read(space, (top & ~(WORD_SIZE - 1)) - back, words, sizeof(words)) !=
		    sizeof(words))
			continue;
		if (words[0] == sp && words[1] == regs__ip(&signal->regs))
			return 1;
		seen += WORD_SIZE;
	}
	return seen >= KiB ? 0 : -1;
}

/* @stack is unwound from @later. */
static bool is_inside(struct incident *incident, const struct stack *stack,
		      const struct signal *later, const struct signal *earlier)
{
	const struct victim *victim = &incident->crash.victim;
	bool blocked = victim->blocked & signal_bit(earlier->signo),
	     raised = later->flags & SIGNAL_FROM_SELF;
	int found;

	if (is_repeat(later, earlier) || reaches(stack, earlier))
		return true;
	if (stack->end == STACK_OUTERMOST)
		return false;
	/* Frames beyond the interrupted one, on its stack, show that the unwinder went past it. */
	vec__for_each(frame, &stack->frames) {
		if (frame->found_by == FOUND_BY_CFI &&
		    frame->sp - regs__sp(&earlier->regs) < FRAME_REACH)
			return false;
	}
	found = victim->flags & VICTIM_COMPAT ? -1 :
						find_frame(crash__space(&incident->crash), earlier);
	if (!found)
		return false;
	/* A frame can outlive its handler; a signal that is still blocked, or is raised again,
	 * hardly. */
	if (found < 0 && !(blocked && (earlier->flags & SIGNAL_BLOCKS_ITSELF)) &&
	    !(raised && later->signo == earlier->signo))
		return false;
	if (found > 0 && !later->signo && !blocked && (earlier->flags & SIGNAL_BLOCKS_ITSELF) &&
	    !(earlier->flags & SIGNAL_TO_ALTSTACK))
		return false;
	incident->outcome_guessed = true;
	return true;
}

void incident__settle_outcome(struct incident *incident, struct analyzer *analyzer)
{
	const struct crash *crash = &incident->crash;
	const struct delivery *death = crash__death(crash), *chain[MAX_SIGNALS] = { death };
	struct stack stack = {};
	size_t nr = 1;

	for (const struct delivery *earlier = death; earlier-- > crash->deliveries.at;) {
		const struct signal *later = &chain[nr - 1]->signal;
		struct view view = incident__view(incident, analyzer, later->tai);

		stack.end = stack.frames.nr ? stack.end : STACK_NO_RULE;
		if (!stack.frames.nr && !(crash->victim.flags & VICTIM_COMPAT))
			unwind(&view, view.space, &later->regs, &stack);
		if (is_inside(incident, &stack, later, &earlier->signal)) {
			chain[nr++] = earlier;
			stack.frames.nr = 0;
		}
	}
	vec__exit(&stack.frames);
	if (nr == 1 && (!(crash->victim.flags & VICTIM_CERTAIN) || !death->signal.signo))
		return;
	incident->outcome = death->signal.signo ? OUTCOME_KILLED : OUTCOME_EXITED;
	while (nr--) {
		if (chain[nr]->signal.signo || nr)
			incident->signals[incident->nr_signals++] = chain[nr];
	}
}
