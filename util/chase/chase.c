// SPDX-License-Identifier: GPL-2.0-only
#include "chase/chase.h"

#include <stdio.h>

#include "base/log.h"
#include "base/strings.h"
#include "base/text.h"
#include "capture/preload.h"
#include "chase/clues.h"
#include "chase/run.h"

/* Of a run's crash. The file keeps the first of the best. */
enum worth { SHOWS_NOTHING, SHOWS_CRASH, SHOWS_WRITER, SHOWS_BLOCK, SHOWS_LINE };

struct chase {
	struct chase_options *options;
	struct runner runner;
	const char *output;
	char *scratch; /* where a run is recorded until it proves better */
	bool can_guard;
	u64 nr_runs;
	VEC(struct lead) plan; /* the next is the last */
	VEC(struct lead) again; /* those whose runs did not crash, as a race may not */
	struct strings tried; /* the leads that have been run, or that another has covered */
	struct buffer history; /* those that have been run */
	struct clues first, best;
	enum worth worth;
	u64 best_run;
	bool has_guarded;
	u64 fewest_unguarded; /* in any run with guards */
};

static bool was_tried(const struct chase *chase, const struct lead *lead)
{
	vec__for_each(text, &chase->tried.list) {
		if (!strcmp(*text, lead__text(lead).s))
			return true;
	}
	return false;
}

/*
 * With no lead, blocks keep malloc()'s alignment at first. Only a guard that touches the block
 * shows a short read past its end, and that can crash a sound program.
 */
static void plan_blindly(struct chase *chase, bool has_crashed)
{
	struct lead tight = lead__of_all(LEAD_GUARD), front = lead__of_all(LEAD_FRONT);

	tight.align = 1;
	vec__push(&chase->plan, has_crashed ? tight : front);
	vec__push(&chase->plan, has_crashed ? front : tight);
	vec__push(&chase->plan, lead__of_all(LEAD_GUARD));
}

static void plan_from(struct chase *chase, const struct report_head *head, size_t nr)
{
	while (nr--) {
		struct lead lead = head->plan[nr];

		/* All the runs have one layout. */
		if (lead.kind == LEAD_WATCH)
			lead = (struct lead){ LEAD_WATCH, .offset = lead.address };
		/* The lead may be to the victim's size, and not to the offender's. */
		lead.others = lead__guards(&lead) && lead.most != ANY_SIZE && chase->nr_runs == 1;
		if (lead.kind)
			vec__push(&chase->plan, lead);
	}
}

static bool take_lead(struct chase *chase, struct lead *lead)
{
	while (chase->plan.nr) {
		*lead = chase->plan.at[--chase->plan.nr];
		if (!was_tried(chase, lead) && (chase->can_guard || !lead__guards(lead)))
			return true;
	}
	if (!chase->again.nr)
		return false;
	*lead = *chase->again.at;
	vec__remove(&chase->again, 0);
	return true;
}

static void say_aim(const struct chase *chase, const struct lead *lead)
{
	struct text blocks = textf("each block of %llu to %llu bytes", lead->least, lead->most);

	if (lead->most == ANY_SIZE)
		blocks = textf("every block");
	else if (lead->least == lead->most)
		blocks = textf("each block of %s", count_text(lead->most, "byte", "bytes").s);
	if (!lead->kind)
		say("run %llu: %s as it is, to see how it ends", chase->nr_runs,
		    chase->options->recorder.command[0]);
	else if (lead->kind == LEAD_WATCH)
		say("run %llu: a watchpoint on the damaged word, at 0x%llx", chase->nr_runs,
		    lead->offset);
	else
		say("run %llu: a guard page %s %s%s", chase->nr_runs,
		    lead->kind == LEAD_FRONT ? "before" :
		    lead->align		     ? "tight behind" :
					       "behind",
		    blocks.s, lead->others ? ", and some others" : "");
}

/* A crash that guards have brought about and cannot explain may be their own doing. */
static enum worth worth_of(const struct clues *clues, const struct lead *lead)
{
	if (!clues->id)
		return SHOWS_NOTHING;
	if (clues->head.has_guilty)
		return SHOWS_LINE;
	if (clues->head.has_last_writer)
		return SHOWS_WRITER;
	if (lead__guards(lead) && clues->head.has_block)
		return SHOWS_BLOCK;
	return lead->align ? SHOWS_NOTHING : SHOWS_CRASH;
}

static void count_blocks(struct chase *chase, const struct run *run, bool crashed)
{
	u64 total = run->nr_guarded + run->nr_unguarded;

	if (!total) {
		say("run %llu: no block was seen; the command may allocate none, have an allocator "
		    "of its own, or reset LD_PRELOAD",
		    chase->nr_runs);
		chase->can_guard = false;
		return;
	}
	say("run %llu: %s; %llu of %s went unguarded", chase->nr_runs,
	    crashed ? "the guards named no line" : "no crash", run->nr_unguarded,
	    count_text(total, "block", "blocks").s);
	if (!chase->has_guarded || run->nr_unguarded < chase->fewest_unguarded)
		chase->fewest_unguarded = run->nr_unguarded;
	chase->has_guarded = true;
}

static int learn(struct chase *chase, const struct lead *lead, const struct run *run)
{
	const struct recorder_options *options = &chase->options->recorder;
	struct lead all = lead__of_all(lead->kind);
	struct clues clues;
	enum worth worth;

	if (clues__read(&clues, options->output, options->cache_dir))
		return EXIT_RECORDER_FAILED;
	worth = worth_of(&clues, lead);
	if (worth > chase->worth) {
		if (rename(options->output, chase->output))
			return fail(EXIT_RECORDER_FAILED, "cannot write %s: %m", chase->output);
		chase->best = clues;
		chase->worth = worth;
		chase->best_run = chase->nr_runs;
	}
	if (chase->nr_runs == 1) {
		chase->first = clues;
		plan_blindly(chase, clues.id);
		plan_from(chase, &clues.head, MAX_LEADS);
	} else if (worth == SHOWS_BLOCK) {
		plan_from(chase, &clues.head, 1);
	}
	if (lead__guards(lead) && clues.id && !clues.head.has_guards)
		say("run %llu: the process that crashed had no guards; it may have reset "
		    "LD_PRELOAD, or have an allocator of its own",
		    chase->nr_runs);
	else if (lead__guards(lead) && worth < SHOWS_BLOCK)
		count_blocks(chase, run, clues.id);
	else if (!clues.id)
		say("run %llu: no crash", chase->nr_runs);
	/* Every block was guarded as it is, so a run that asks for all would show no more. */
	if (run->nr_guarded && !run->nr_unguarded && !lead->align)
		strings__add(&chase->tried, "%s", lead__text(&all).s);
	if (!clues.id && chase->first.id && !lead->align)
		vec__push(&chase->again, *lead);
	if (clues.id && !worth)
		say("run %llu: that crash may come of the guards' own alignment, and is set aside",
		    chase->nr_runs);
	return 0;
}

/* Returns 0, or the exit status. */
static int run_once(struct chase *chase, const struct lead *lead)
{
	struct recorder_options *options = &chase->options->recorder;
	struct run run;
	int status;

	options->output = chase->nr_runs++ ? chase->scratch : chase->output;
	options->capture.aim.lead = *lead;
	strings__add(&chase->tried, "%s", lead__text(lead).s);
	if (lead->kind)
		buffer__printf(&chase->history, "%s%s", chase->history.size ? " " : "; tried ",
			       lead__text(lead).s);
	say_aim(chase, lead);
	if (runner__run(&chase->runner, options, &run))
		return chase->nr_runs == 1 ? EXIT_RECORDER_FAILED : 1;
	/* Where watchpoints cannot be had, guards still may. */
	if (!run.is_recorded)
		return lead->kind == LEAD_WATCH ? 0 : run.status ?: EXIT_RECORDER_FAILED;
	status = learn(chase, lead, &run);
	unlink(chase->scratch);
	return status;
}

static void say_result(struct chase *chase)
{
	struct lead next;

	if (chase->worth == SHOWS_LINE) {
		if (chase->best_run > 1 && chase->first.id)
			say("found on run %llu; the first had died in %s. The recording is %s",
			    chase->best_run, chase->first.head.place, chase->output);
		else
			say("found on run %llu%s. The recording is %s", chase->best_run,
			    chase->first.id ? "" : "; the first had not crashed", chase->output);
		return;
	}
	say("no guilty line in %s%s", count_text(chase->nr_runs, "run", "runs").s,
	    buffer__string(&chase->history));
	if (chase->has_guarded && chase->fewest_unguarded)
		say("at best %s went unguarded, and a clean run proves nothing about those",
		    count_text(chase->fewest_unguarded, "block", "blocks").s);
	if (take_lead(chase, &next) && !chase->runner.stop_signal)
		say("with --runs %llu, %s would be next", chase->nr_runs + 1, lead__text(&next).s);
}

static int pursue(struct chase *chase)
{
	const struct chase_options *options = chase->options;
	struct lead lead = {};
	int status;

	do
		status = run_once(chase, &lead);
	while (!status && chase->worth != SHOWS_LINE && chase->nr_runs < options->max_runs &&
	       !runner__is_stopped(&chase->runner) && take_lead(chase, &lead));
	if (status > 1 && !chase->best.id)
		return status;
	if (chase->best.id &&
	    clues__print(&chase->best, chase->output, options->recorder.cache_dir, options->json))
		return EXIT_RECORDER_FAILED;
	say_result(chase);
	return status ?: chase->worth != SHOWS_LINE;
}

int chase__run(struct chase_options *options)
{
	struct recorder_options *recorder = &options->recorder;
	struct chase chase = { options, .output = recorder->output };
	const char *obstacle = preload__obstacle(recorder->command[0]);
	int status = EXIT_RECORDER_FAILED;

	if (obstacle)
		say("%s %s; no block can be guarded, and only a watchpoint is tried",
		    recorder->command[0], obstacle);
	recorder->heap = chase.can_guard = !obstacle;
	recorder->is_quiet = recorder->capture.aim.fixes_layout = true;
	chase.scratch = xasprintf("%s.%d", chase.output, getpid());
	unsetenv(LEAD_VARIABLE);
	if (!runner__init(&chase.runner))
		status = pursue(&chase);
	free(chase.scratch);
	vec__exit(&chase.plan);
	vec__exit(&chase.again);
	strings__exit(&chase.tried);
	buffer__exit(&chase.history);
	runner__exit(&chase.runner);
	return status;
}
