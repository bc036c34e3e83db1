// SPDX-License-Identifier: GPL-2.0-only
#include "read/examiner.h"

#define MAX_PLACES 65536

#define KILLS_PARSER "it makes the parser crash or hang"

struct place {
	struct name_reply reply;
	const char *function;
};

struct question {
	struct examiner *examiner;
	struct examination *examination;
	struct crash_request request;
};

void examiner__exit(struct examiner *examiner)
{
	broker__exit(&examiner->broker);
	precedents__exit(&examiner->precedents);
	hashmap__exit(&examiner->places, free);
	hashmap__exit(&examiner->functions, free);
}

static void write_question(void *arg, struct buffer *body)
{
	struct question *question = arg;
	struct examiner *examiner = question->examiner;
	struct examination *examination = question->examination;
	const struct streamed_faults *streamed = &examination->streamed;
	struct crash_request *request = &question->request;

	examination->serial = examination->serial ?: ++examiner->last_serial;
	request->is_new = examiner->held != examination->serial ||
			  examiner->held_since != examiner->broker.nr_deaths;
	examiner->held = examination->serial;
	examiner->held_since = examiner->broker.nr_deaths;
	request->precedent = examination->precedent;
	request->retry_missing = examiner->retry_missing;
	request->scrub = examiner->scrub;
	request->reexamine = examiner->reexamine;
	request->version = examination->record->version;
	request->size = examination->record->size;
	request->stored_size = examination->record->stored_size;
	request->nr_nearby = streamed->nearby.nr;
	request->nr_older = streamed->older.nr;
	buffer__add(body, request, sizeof(*request));
	if (!request->is_new)
		return;
	buffer__add(body, examination->record->data, request->size);
	buffer__add(body, streamed->nearby.at, request->nr_nearby * sizeof(struct event));
	buffer__add(body, streamed->older.at, request->nr_older * sizeof(struct page_fault));
}

static bool ask(struct question *question)
{
	return broker__ask(&question->examiner->broker,
			   &(struct request){ ASK_ABOUT_CRASH, write_question, question,
					      question->examination->record });
}

static void set_precedent(struct examiner *examiner, struct examination *examination)
{
	const struct digest *digest = &examination->digest;
	struct precedent last = precedents__find(&examiner->precedents, digest);
	u64 fingerprint = last.signature == digest->signature.value ? last.fingerprint : 0;

	if (!fingerprint && examiner->wants_fingerprints && digest->signature.nr_prefixes)
		fingerprint = examiner__fingerprint(examiner, examination);
	precedents__add(&examiner->precedents, digest, fingerprint);
}

/* An abridged record has lost its mappings, so even its kind of cause may be another. */
static void follow_precedent(const struct examiner *examiner, struct examination *examination)
{
	struct digest *digest = &examination->digest;
	struct precedent found = precedents__find(&examiner->precedents, digest);

	if (!found.signature || (digest__signature(digest) && !digest__is_abridged(digest) &&
				 digest__signature(digest) != found.signature))
		return;
	examination->precedent = found;
	digest->signature.value = found.signature;
	digest->signature.is_unsure = false;
}

const char *examiner__examine(struct examiner *examiner, struct examination *examination,
			      enum depth depth)
{
	const struct buffer *reply = &examiner->broker.reply;
	struct digest *digest = &examination->digest;

	if (!ask(&(struct question){ examiner, examination, { depth } }) ||
	    reply->size != sizeof(*digest))
		return KILLS_PARSER;
	memcpy(digest, reply->data, sizeof(*digest));
	digest__sanitize(digest);
	if (digest->problem[0])
		return digest->problem;
	if (depth == DEPTH_OUTCOME || !outcome__is_crash(digest->outcome))
		return NULL;
	if (digest->has_lost_evidence)
		follow_precedent(examiner, examination);
	else
		set_precedent(examiner, examination);
	return NULL;
}

const char *examiner__render(struct examiner *examiner, struct examination *examination,
			     const struct rendering *how, struct buffer *to)
{
	if (!ask(&(struct question){ examiner, examination, { DEPTH_RENDERING, *how } }))
		return KILLS_PARSER;
	buffer__add(to, examiner->broker.reply.data, examiner->broker.reply.size);
	return NULL;
}

u64 examiner__fingerprint(struct examiner *examiner, struct examination *examination)
{
	struct buffer reply __buffer = {};
	u64 fingerprint = 0;

	examiner__render(examiner, examination, &(struct rendering){ RENDER_FINGERPRINT }, &reply);
	if (reply.size == sizeof(fingerprint))
		memcpy(&fingerprint, reply.data, reply.size);
	return fingerprint;
}

void examiner__close_files(struct examiner *examiner)
{
	examiner->held = 0;
	if (examiner->broker.sandbox.pid)
		broker__ask(&examiner->broker, &(struct request){ ASK_TO_CLOSE_FILES });
}

static void write_frame(void *arg, struct buffer *body)
{
	const struct frame *frame = arg;

	buffer__add(body, &(struct name_request){ frame->module->info, frame->ip },
		    sizeof(struct name_request));
	buffer__add(body, frame->module->path, strlen(frame->module->path) + 1);
}

static const char *intern(struct examiner *examiner, const char *function)
{
	u64 key = hash_string(0, function);
	char *known;

	while ((known = hashmap__get(&examiner->functions, key)) && strcmp(known, function) != 0)
		key++;
	if (!known)
		hashmap__put(&examiner->functions, key, known = xstrdup(function));
	return known;
}

static struct place *ask_for_place(struct examiner *examiner, struct frame *frame)
{
	struct request request = { ASK_FOR_NAME, write_frame, frame, .module = frame->module };
	struct place *place = xzalloc(sizeof(*place));
	const char *function;
	struct cursor reply;

	examiner->held = 0;
	place->reply.offset = frame__file_offset(frame);
	if (!broker__ask(&examiner->broker, &request))
		return place;
	reply = cursor__of(examiner->broker.reply.data, examiner->broker.reply.size);
	cursor__read(&reply, &place->reply);
	function = cursor__string(&reply);
	place->function = function && *function ? intern(examiner, function) : NULL;
	return place;
}

static void name_frame(void *arg, struct frame *frame)
{
	struct examiner *examiner = arg;
	struct place *place;
	u64 key;

	if (!frame->module)
		return;
	key = hash_mix(hash_mix(module__identity(frame->module), frame->module->info.flags),
		       frame__file_offset(frame));
	place = hashmap__get(&examiner->places, key);
	if (!place) {
		if (examiner->places.nr == MAX_PLACES)
			hashmap__exit(&examiner->places, free);
		hashmap__put(&examiner->places, key, place = ask_for_place(examiner, frame));
	}
	frame->offset = place->reply.offset;
	frame->function = place->function;
	frame->function_offset = place->reply.function_offset;
}

struct namer examiner__namer(struct examiner *examiner)
{
	return (struct namer){ name_frame, examiner };
}

static void write_text(void *text, struct buffer *body)
{
	buffer__puts(body, text);
}

void examiner__parse_layout(void *arg, const char *text, struct buffer *layouts)
{
	struct broker *broker = &((struct examiner *)arg)->broker;

	if (broker__ask(broker, &(struct request){ ASK_FOR_LAYOUT, write_text, (void *)text }))
		buffer__add(layouts, broker->reply.data, broker->reply.size);
}
