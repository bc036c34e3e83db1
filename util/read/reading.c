// SPDX-License-Identifier: GPL-2.0-only
#include "read/reading.h"

#include <errno.h>
#include <signal.h>

#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "format/decode.h"

#define MIN_FILE_LIMIT	32
#define MAX_PASSED_OVER 16 /* of one site; or of one program, where there are no sites */

struct passed_over {
	VEC(size_t) entries;
};

static void passed_over__delete(void *value)
{
	struct passed_over *passed = value;

	if (passed)
		vec__exit(&passed->entries);
	free(passed);
}

static int convert_core(void *analyzer, int fd, u64 utc, struct buffer *data, const char **why)
{
	return analyzer__collect(analyzer, &(struct dump_request){ SOURCE_CORE, utc }, fd, NULL,
				 data, why);
}

int reading__open(struct reading *reading, bool may_stream)
{
	signal(SIGPIPE, SIG_IGN);
	if (raise_file_limit() < MIN_FILE_LIMIT)
		return fail(-EMFILE,
			    "a limit of %llu open files is too low; raise it to %d or more with "
			    "ulimit -n",
			    raise_file_limit(), MIN_FILE_LIMIT);
	reading->formats = (struct formats){ .parse = analyzer__parse_layout,
					     .arg = &reading->analyzer };
	progress__start();
	if (input__open(&reading->input, (const char *const *)reading->paths.list.at,
			reading->paths.list.nr, may_stream && !reading->only_last,
			(struct core_converter){ convert_core, &reading->analyzer }))
		return -EIO;
	if (reading->input.streaming)
		progress__stop();
	if (reading->only_last) {
		reading__for_each_crash(reading, DEPTH_OUTCOME, NULL, NULL);
		reading->only_crash = reading->tally.crashes;
	}
	return 0;
}

int reading__close(struct reading *reading, int status)
{
	progress__stop();
	if (!status)
		status = input__exit_status(&reading->input) ||
			 reading->analyzer.broker.short_of_files;
	input__close(&reading->input);
	analyzer__exit(&reading->analyzer);
	formats__exit(&reading->formats);
	hashmap__exit(&reading->passed_over, passed_over__delete);
	fault_stream__exit(&reading->stream);
	tally__exit(&reading->tally);
	filter__exit(&reading->filter);
	strings__exit(&reading->paths);
	return status;
}

/* A crash is dated by the signal that began it, which its frame header cannot know. */
static void redate_crashes(struct reading *reading)
{
	struct input *input = &reading->input;
	struct record record;

	vec__for_each(entry, &input->entries) {
		struct crash crash = { &record };

		if (entry->type != RECORD_CRASH || !(entry->flags & RECORD_NEEDS_UNWINDING))
			continue;
		progress__count("dating record", entry - input->entries.at + 1, input->entries.nr);
		entry->flags &= ~RECORD_NEEDS_UNWINDING;
		if (!input__load(input, entry, &input->unpacked, &record))
			entry->type = 0;
		else if (!analyzer__analyze(&reading->analyzer, &crash, DEPTH_OUTCOME) &&
			 crash.head.outcome != OUTCOME_HANDLED)
			entry->tai = crash.head.tai;
	}
}

/* @reached is how far it has been examined. */
static int explain(struct reading *reading, struct crash *crash, enum depth reached,
		   enum depth depth)
{
	const struct stream_query *query = &crash->head.stream;
	bool to_show = depth == DEPTH_RENDERING;

	if (query->possible && (to_show || query->bears_on_cause)) {
		fault_stream__search(&reading->stream, &reading->input, query,
				     to_show ? reading->history : 0, &crash->streamed);
		crash__restart(crash);
	} else if (reached != DEPTH_OUTCOME) {
		return 0;
	}
	return analyzer__analyze(&reading->analyzer, crash, DEPTH_CAUSE);
}

/* Returns whether the record is a crash that passes the filter, all but its cause. */
static bool count_outcome(struct reading *reading, const struct report_head *head)
{
	if (head->outcome == OUTCOME_HANDLED)
		return false;
	tally__discount(&reading->tally, head);
	if (!filter__has_victim(&reading->filter, head))
		return false;
	if (head->outcome == OUTCOME_UNDECIDED && !filter__needs_verdict(&reading->filter))
		tally__add_undecided(&reading->tally, head);
	return outcome__has_report(head->outcome);
}

static bool reject(struct reading *reading, const struct crash *crash, int err)
{
	if (err)
		input__reject(&reading->input, crash->head.problem);
	return err;
}

bool reading__is_among(struct reading *reading, struct crash *crash, const struct id_list *ids)
{
	return ids->list.nr &&
	       (id_list__have(ids, report_head__signature(&crash->head)) ||
		id_list__have(ids, analyzer__fingerprint(&reading->analyzer, crash)));
}

void reading__add_to_group(struct reading *reading, struct groups *groups, struct crash *crash,
			   u64 id)
{
	groups__add_with_fingerprint(groups, &crash->head, id,
				     groups->by == GROUP_FINGERPRINT ?
					     analyzer__fingerprint(&reading->analyzer, crash) :
					     0);
}

static bool has_wanted_verdict(struct reading *reading, struct crash *crash)
{
	const struct filter *filter = &reading->filter;

	return filter__has_cause(filter, crash->head.cause) &&
	       (!filter->ids.list.nr || reading__is_among(reading, crash, &filter->ids));
}

bool reading__revisit(struct reading *reading, size_t entry, struct buffer *data,
		      struct record *record, struct crash *crash)
{
	struct input *input = &reading->input;

	return input__load(input, &input->entries.at[entry], data, record) &&
	       !reject(reading, crash,
		       analyzer__analyze(&reading->analyzer, crash, DEPTH_OUTCOME)) &&
	       !reject(reading, crash, explain(reading, crash, DEPTH_OUTCOME, DEPTH_RENDERING));
}

static void pass_over(struct reading *reading, u64 key)
{
	struct passed_over *passed = hashmap__get(&reading->passed_over, key);

	if (!passed)
		hashmap__put(&reading->passed_over, key, passed = xzalloc(sizeof(*passed)));
	if (passed->entries.nr == MAX_PASSED_OVER)
		vec__remove(&passed->entries, 0);
	vec__push(&passed->entries, reading->input.next - 1);
}

static void catch_up(struct reading *reading, u64 key)
{
	struct passed_over *passed = hashmap__remove(&reading->passed_over, key);
	struct buffer data __buffer = {};

	for (size_t i = 0; passed && i < passed->entries.nr; i++) {
		struct record record;
		struct crash whole __cleanup(crash__exit) = { &record };

		reading__revisit(reading, passed->entries.at[i], &data, &record, &whole);
	}
	passed_over__delete(passed);
}

/* A whole record that is not explained now may yet give its identity to one that is. */
static void mind_identities(struct reading *reading, const struct report_head *head,
			    bool is_explained)
{
	u64 program = hash_string(head->signo, head->process_comm);

	if (reading->input.streaming || !outcome__has_report(head->outcome))
		return;
	if (head->has_lost_evidence && is_explained) {
		catch_up(reading, head->location);
		catch_up(reading, program);
	} else if (!head->has_lost_evidence && !is_explained) {
		pass_over(reading, program);
		if (head->location)
			pass_over(reading, head->location);
	}
}

static int take_crash(struct reading *reading, const struct record *record, enum depth depth,
		      crash_fn *visit, void *arg)
{
	struct crash crash __cleanup(crash__exit) = { record };
	bool is_chosen = !reading->only_crash || reading->only_crash == reading->tally.crashes + 1;
	bool needs_cause = filter__needs_verdict(&reading->filter) ||
			   (is_chosen && depth != DEPTH_OUTCOME);
	bool takes_all = !reading->only_crash && !filter__chooses_victims(&reading->filter);
	/* One question saves a round trip, where the second is sure to follow. */
	enum depth first = needs_cause && takes_all ? DEPTH_CAUSE : DEPTH_OUTCOME;
	bool passes;

	if (reject(reading, &crash, analyzer__analyze(&reading->analyzer, &crash, first)))
		return 0;
	passes = count_outcome(reading, &crash.head);
	if (!takes_all)
		mind_identities(reading, &crash.head, passes && needs_cause);
	if (!passes)
		return 0;
	if (needs_cause && (reject(reading, &crash, explain(reading, &crash, first, depth)) ||
			    !has_wanted_verdict(reading, &crash)))
		return 0;
	reading->tally.crashes++;
	reading->tally.cut_cores += crash.head.is_cut_core;
	reading->tally.running += crash.head.outcome == OUTCOME_RUNNING;
	return visit && is_chosen ? visit(arg, &crash, reading->tally.crashes) : 0;
}

static void take_metadata(struct reading *reading, const struct record *record)
{
	struct metadata metadata __cleanup(metadata__exit);
	const char *why;

	if (metadata__decode(&metadata, record, &why))
		input__reject(&reading->input, why);
	else
		tally__add(&reading->tally, &metadata);
}

int reading__for_each_crash(struct reading *reading, enum depth depth, crash_fn *visit, void *arg)
{
	u32 types = RECORD_BIT(RECORD_CRASH) | RECORD_BIT(RECORD_COUNTERS) |
		    RECORD_BIT(RECORD_HANDLED);
	struct input *input = &reading->input;
	struct tally *tally = &reading->tally;
	struct record record;
	int stop = 0;

	tally__exit(tally);
	*tally = (struct tally){};
	hashmap__exit(&reading->passed_over, passed_over__delete);
	reading->analyzer.wants_fingerprints |= depth == DEPTH_RENDERING ||
						reading->filter.ids.list.nr;
	redate_crashes(reading);
	input__sort(input, false);
	while (!stop && input__next(input, types, &record) > 0) {
		u64 nr_damaged = input->nr_damaged;

		progress__count("reading record", input->next, input->entries.nr);
		if (record.type == RECORD_CRASH)
			stop = take_crash(reading, &record, depth, visit, arg);
		else
			take_metadata(reading, &record);
		if (input->nr_damaged != nr_damaged)
			input__forget_last(input);
	}
	tally->faults = input->nr_faults;
	tally->damaged = input__count_damage(input);
	tally->cut_short = input->nr_cut_short + input->stream.nr_cut_short;
	return stop;
}

int reading__check_crash_found(const struct reading *reading)
{
	const struct filter *filter = &reading->filter;

	if (reading->only_crash <= reading->tally.crashes)
		return 0;
	return fail(1, "there is no crash %llu: %s %s", reading->only_crash,
		    filter__chooses_victims(filter) || filter__needs_verdict(filter) ?
			    "the filter leaves" :
			    "the input has",
		    count_text(reading->tally.crashes, "crash", "crashes").s);
}

struct rendering rendering_for(const struct page *page, bool json, u64 id)
{
	return (struct rendering){ json ? RENDER_JSON : RENDER_TEXT, id, .width = page->width,
				   .colour = page->colour, .verbose = page->verbose };
}

void reading__render(struct reading *reading, struct crash *crash, struct rendering how,
		     struct buffer *to)
{
	how.history = reading->history;
	reject(reading, crash, analyzer__render(&reading->analyzer, crash, &how, to));
}

int output_status(int err)
{
	return err && err != -EPIPE ? fail(1, "cannot write the output: %s", strerror(-err)) : 0;
}
