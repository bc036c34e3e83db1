// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/parser.h"

#include "analysis/analysis.h"
#include "format/decode.h"
#include "format/format.h"
#include "record/helper/annotations.h"
#include "record/helper/crash-log.h"
#include "record/helper/moved-text.h"
#include "record/helper/noted-symbols.h"
#include "record/helper/perf-map.h"

struct parser {
	VEC(struct lent_file) loans;
	int perf_map, crash_log;
	char *crash_log_name;
	struct symbols symbols;
};

struct lent_file lent_file__of(struct message *message)
{
	struct cursor from = cursor__of(message->body.data, message->body.size);
	struct lent_file lent = { .fd = take_fd(&message->fd) };

	cursor__read(&from, &lent.loan);
	return lent;
}

static int *descriptor_of(struct parser *p, const struct file_id *file)
{
	static int none = -1;

	vec__for_each(lent, &p->loans) {
		if (file_id__equal(&lent->loan.known_as, file))
			return &lent->fd;
	}
	return &none;
}

static struct found_file supply(void *parser, const struct file_request *request)
{
	if (request->kind != FILE_BINARY)
		return (struct found_file){ -1 };
	return (struct found_file){ take_fd(descriptor_of(parser, &request->module->info.file)),
				    xstrdup(request->module->path) };
}

static bool place_moved_text(struct parser *p, struct snapshot *snapshot, const struct vma *vma,
			     int direction, struct annotations *found)
{
	const struct vma *beside = moved_text__file_beside(&snapshot->space, vma, direction);
	struct vma original;

	if (!beside ||
	    !moved_text__place(snapshot, vma, beside, *descriptor_of(p, &beside->file), &original))
		return false;
	vec__push(&found->moved, (struct moved_code){ original.start, original.end, original.offset,
						      beside->start });
	snapshot__add_moved_code(snapshot, vec__last(&found->moved));
	return true;
}

static void note_symbols(struct parser *p, struct snapshot *snapshot, struct strings *names)
{
	struct symbol_noter noter;

	symbol_noter__init(&noter, snapshot, names);
	vec__for_each(module, &snapshot->space.modules.list)
		symbol_noter__add(&noter, &module->info, *descriptor_of(p, &module->info.file));
	vec__for_each(sender, &snapshot->senders) {
		vec__for_each(module, &sender->space.modules.list)
			symbol_noter__add(&noter, &module->info,
					  *descriptor_of(p, &module->info.file));
	}
	symbol_noter__exit(&noter);
}

/* Unwinding comes last, since its images take the descriptors over. */
static void study(struct parser *p, struct analysis *analysis, bool wants_site, struct buffer *to)
{
	struct snapshot *snapshot = &analysis->snapshot;
	struct annotations found = {};
	struct strings names = {};

	vec__for_each(vma, &snapshot->space.vmas) {
		if (!place_moved_text(p, snapshot, vma, -1, &found))
			place_moved_text(p, snapshot, vma, 1, &found);
	}
	perf_map__add(p->perf_map, snapshot, &names);
	crash_log__add(p->crash_log, p->crash_log_name, snapshot, &names);
	note_symbols(p, snapshot, &names);
	if (wants_site || snapshot->context.symptom) {
		symbols__trim(&p->symbols);
		symbols__retry_missing(&p->symbols);
		analysis__settle(analysis);
		found.is_healthy = snapshot->context.symptom &&
				   analysis__outcome(analysis) == OUTCOME_HANDLED &&
				   !analysis->ending.nr_unhandled;
		found.site = wants_site && analysis->ending.lead.nr_signals ?
				     analysis__locate(analysis) :
				     0;
	}
	annotations__encode(&found, snapshot, to);
	annotations__exit(&found);
	strings__exit(&names);
}

static bool annotate(struct parser *p, const struct message *question, struct buffer *to)
{
	struct cursor from = cursor__of(question->body.data, question->body.size);
	struct analysis analysis __cleanup(analysis__exit) = { .symbols = &p->symbols };
	struct annotation_request request;
	u8 *data __free = NULL;
	const char *why;
	struct stat st;

	if (!cursor__read(&from, &request) || fstat(question->fd, &st))
		return false;
	data = xzalloc(st.st_size);
	if (read_at(question->fd, data, st.st_size, 0) ||
	    snapshot__decode(&analysis.snapshot,
			     &(struct record){ RECORD_CRASH, FORMAT_VERSION, .data = data,
					       .size = st.st_size },
			     &why))
		return false;
	study(p, &analysis, request.wants_site, to);
	return true;
}

static bool identify(int fd, struct buffer *to)
{
	struct build_id id;

	if (!build_id__read(fd, &id))
		return false;
	buffer__add(to, &id, sizeof(id));
	return true;
}

static bool read_log(const struct message *question, struct buffer *to)
{
	struct cursor from = cursor__of(question->body.data, question->body.size);
	struct container_request request;

	cursor__read(&from, &request);
	for (u32 i = 0; i < request.nr_queries; i++) {
		struct buffer words __buffer = {};
		enum log_match match = container_log__extract(from, &request.queries[i], &words);
		struct log_answer found = { match, request.queries[i].end.flags, words.size };

		buffer__add(to, &found, sizeof(found));
		buffer__add(to, words.data, words.size);
	}
	return true;
}

static void answer(struct parser *p, int channel, struct message *question)
{
	struct buffer reply __buffer = {};
	bool ok = question->type == IDENTIFY ? identify(question->fd, &reply) :
		  question->type == READ_LOG ? read_log(question, &reply) :
					       annotate(p, question, &reply);

	vec__for_each(lent, &p->loans)
		close_at(&lent->fd);
	p->loans.nr = 0;
	close_at(&p->perf_map);
	close_at(&p->crash_log);
	close_at(&question->fd);
	channel__send(channel, ok ? ERRAND_DONE : ERRAND_FAILED, &reply, -1);
}

static void take_crash_log(struct parser *p, struct message *loan)
{
	free(p->crash_log_name);
	p->crash_log_name = xstrdup(buffer__string(&loan->body));
	p->crash_log = take_fd(&loan->fd);
}

void serve_parser(int channel, struct quarantine *quarantine)
{
	struct parser p = { .perf_map = -1,
			    .crash_log = -1,
			    .symbols.supplier = { supply, &p, quarantine } };
	struct message message = { .fd = -1 };

	while (channel__receive(channel, &message, -1)) {
		if (message.type == LEND_FILE)
			vec__push(&p.loans, lent_file__of(&message));
		else if (message.type == LEND_PERF_MAP)
			p.perf_map = take_fd(&message.fd);
		else if (message.type == LEND_CRASH_LOG)
			take_crash_log(&p, &message);
		else if (message.type == CLOSE_FILES)
			symbols__exit(&p.symbols);
		else
			answer(&p, channel, &message);
	}
}
