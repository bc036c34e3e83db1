// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>

#include "read/analyzer.h"
#include "base/log.h"
#include "format/format.h"
#include "format/decode.h"

#define MAX_PLACES 65536

struct place {
	struct name_reply reply;
	const char *function;
};

struct question {
	struct analyzer *analyzer;
	struct crash *crash;
	struct crash_request request;
};

void analyzer__exit(struct analyzer *analyzer)
{
	broker__exit(&analyzer->broker);
	known_identities__exit(&analyzer->identities);
	hashmap__exit(&analyzer->places, free);
	hashmap__exit(&analyzer->functions, free);
}

static void write_question(void *arg, struct buffer *body)
{
	struct question *question = arg;
	struct analyzer *analyzer = question->analyzer;
	struct crash *crash = question->crash;
	const struct streamed_faults *streamed = &crash->streamed;
	struct crash_request *request = &question->request;

	crash->serial = crash->serial ?: ++analyzer->last_serial;
	request->is_new = analyzer->held != crash->serial ||
			  analyzer->held_since != analyzer->broker.nr_deaths;
	analyzer->held = crash->serial;
	analyzer->held_since = analyzer->broker.nr_deaths;
	request->known = crash->known;
	request->retry_missing = analyzer->retry_missing;
	request->scrub = analyzer->scrub;
	request->reexamine = analyzer->reexamine;
	request->version = crash->record->version;
	request->size = crash->record->size;
	request->stored_size = crash->record->stored_size;
	request->nr_nearby = streamed->nearby.nr;
	request->nr_older = streamed->older.nr;
	buffer__add(body, request, sizeof(*request));
	if (!request->is_new)
		return;
	buffer__add(body, crash->record->data, request->size);
	buffer__add(body, streamed->nearby.at, request->nr_nearby * sizeof(struct event));
	buffer__add(body, streamed->older.at, request->nr_older * sizeof(struct page_fault));
}

static bool ask(struct question *question)
{
	return broker__ask(&question->analyzer->broker,
			   &(struct request){ ASK_ABOUT_CRASH, write_question, question,
					      question->crash->record });
}

static int kills_parser(struct crash *crash)
{
	snprintf(crash->head.problem, sizeof(crash->head.problem),
		 "it makes the parser crash or hang");
	return -EBADMSG;
}

static void remember_identity(struct analyzer *analyzer, struct crash *crash)
{
	const struct report_head *head = &crash->head;
	struct identity last = known_identities__find(&analyzer->identities, head);
	u64 fingerprint = last.signature == head->signature.value ? last.fingerprint : 0;

	if (!fingerprint && analyzer->wants_fingerprints && head->signature.nr_prefixes)
		fingerprint = analyzer__fingerprint(analyzer, crash);
	known_identities__add(&analyzer->identities, head, fingerprint);
}

/* An abridged record has lost its mappings, so even its kind of cause may be another. */
static void borrow_identity(const struct analyzer *analyzer, struct crash *crash)
{
	struct report_head *head = &crash->head;
	struct identity found = known_identities__find(&analyzer->identities, head);

	if (!found.signature || (report_head__signature(head) && !report_head__is_abridged(head) &&
				 report_head__signature(head) != found.signature))
		return;
	crash->known = found;
	head->signature.value = found.signature;
	head->signature.is_unsure = false;
}

int analyzer__analyze(struct analyzer *analyzer, struct crash *crash, enum depth depth)
{
	const struct buffer *reply = &analyzer->broker.reply;
	struct report_head *head = &crash->head;

	if (!ask(&(struct question){ analyzer, crash, { depth } }) || reply->size != sizeof(*head))
		return kills_parser(crash);
	memcpy(head, reply->data, sizeof(*head));
	report_head__sanitize(head);
	if (head->problem[0])
		return -EBADMSG;
	if (depth == DEPTH_OUTCOME || !outcome__has_report(head->outcome))
		return 0;
	if (head->has_lost_evidence)
		borrow_identity(analyzer, crash);
	else
		remember_identity(analyzer, crash);
	return 0;
}

int analyzer__render(struct analyzer *analyzer, struct crash *crash, const struct rendering *how,
		     struct buffer *to)
{
	if (!ask(&(struct question){ analyzer, crash, { DEPTH_RENDERING, *how } }))
		return kills_parser(crash);
	buffer__add(to, analyzer->broker.reply.data, analyzer->broker.reply.size);
	return 0;
}

u64 analyzer__fingerprint(struct analyzer *analyzer, struct crash *crash)
{
	struct buffer reply __buffer = {};
	u64 fingerprint = 0;

	analyzer__render(analyzer, crash, &(struct rendering){ RENDER_FINGERPRINT }, &reply);
	if (reply.size == sizeof(fingerprint))
		memcpy(&fingerprint, reply.data, reply.size);
	return fingerprint;
}

struct dump_question {
	const struct dump_request *request;
	struct record outline;
};

static void write_dump_question(void *arg, struct buffer *body)
{
	const struct dump_question *question = arg;

	buffer__add(body, question->request, sizeof(*question->request));
	buffer__add(body, question->outline.data, question->outline.size);
}

static int ask_about_dump(struct analyzer *analyzer, struct dump_question *question, int fd,
			  struct buffer *data, const char **why)
{
	struct request request = { question->outline.size ? ASK_TO_COLLECT : ASK_FOR_OUTLINE,
				   write_dump_question, question, &question->outline, .fd = &fd };
	struct cursor reply;

	analyzer->held = 0;
	if (!broker__ask(&analyzer->broker, &request))
		return reject_if("it makes the parser crash or hang", why);
	reply = cursor__of(analyzer->broker.reply.data, analyzer->broker.reply.size);
	*why = cursor__string(&reply) ?: "the parser gave no answer";
	buffer__add(data, reply.at, reply.left);
	return **why ? -EBADMSG : 0;
}

int analyzer__collect(struct analyzer *analyzer, const struct dump_request *request, int fd,
		      const struct buffer *outline, struct buffer *data, const char **why)
{
	struct dump_question question = { request, { RECORD_CRASH, FORMAT_VERSION } };
	struct snapshot snapshot __cleanup(snapshot__exit) = {};
	struct buffer own __buffer = {};
	int err = outline ? 0 : ask_about_dump(analyzer, &question, fd, &own, why);

	question.outline.data = (outline ?: &own)->data;
	question.outline.size = (outline ?: &own)->size;
	return err							   ?:
		       snapshot__decode(&snapshot, &question.outline, why) ?:
		       ask_about_dump(analyzer, &question, fd, data, why);
}

void analyzer__close_files(struct analyzer *analyzer)
{
	analyzer->held = 0;
	if (analyzer->broker.sandbox.pid)
		broker__ask(&analyzer->broker, &(struct request){ ASK_TO_CLOSE_FILES });
}

static void write_frame(void *arg, struct buffer *body)
{
	const struct frame *frame = arg;

	buffer__add(body, &(struct name_request){ frame->module->info, frame->ip },
		    sizeof(struct name_request));
	buffer__add(body, frame->module->path, strlen(frame->module->path) + 1);
}

static const char *intern(struct analyzer *analyzer, const char *function)
{
	u64 key = hash_string(0, function);
	char *known;

	while ((known = hashmap__get(&analyzer->functions, key)) && strcmp(known, function) != 0)
		key++;
	if (!known)
		hashmap__put(&analyzer->functions, key, known = xstrdup(function));
	return known;
}

static struct place *ask_for_place(struct analyzer *analyzer, struct frame *frame)
{
	struct request request = { ASK_FOR_NAME, write_frame, frame, .module = frame->module };
	struct place *place = xzalloc(sizeof(*place));
	const char *function;
	struct cursor reply;

	analyzer->held = 0;
	place->reply.offset = frame__file_offset(frame);
	if (!broker__ask(&analyzer->broker, &request))
		return place;
	reply = cursor__of(analyzer->broker.reply.data, analyzer->broker.reply.size);
	cursor__read(&reply, &place->reply);
	function = cursor__string(&reply);
	place->function = function && *function ? intern(analyzer, function) : NULL;
	return place;
}

static void name_frame(void *arg, struct frame *frame)
{
	struct analyzer *analyzer = arg;
	struct place *place;
	u64 key;

	frame->is_scrubbed = analyzer->scrub;
	if (!frame->module)
		return;
	key = hash_mix(hash_mix(module__identity(frame->module), frame->module->info.flags),
		       frame__file_offset(frame));
	place = hashmap__get(&analyzer->places, key);
	if (!place) {
		if (analyzer->places.nr == MAX_PLACES)
			hashmap__exit(&analyzer->places, free);
		hashmap__put(&analyzer->places, key, place = ask_for_place(analyzer, frame));
	}
	frame->offset = place->reply.offset;
	frame->function = place->function;
	frame->function_offset = place->reply.function_offset;
}

struct namer analyzer__namer(struct analyzer *analyzer)
{
	return (struct namer){ name_frame, analyzer };
}

static void write_text(void *text, struct buffer *body)
{
	buffer__puts(body, text);
}

void analyzer__parse_layout(void *arg, const char *text, struct buffer *layouts)
{
	struct broker *broker = &((struct analyzer *)arg)->broker;

	if (broker__ask(broker, &(struct request){ ASK_FOR_LAYOUT, write_text, (void *)text }))
		buffer__add(layouts, broker->reply.data, broker->reply.size);
}
