// SPDX-License-Identifier: GPL-2.0-only
#include "read/server.h"

#include <stdio.h>

#include "export/core.h"
#include "read/protocol.h"
#include "sandbox/channel.h"
#include "ui/crash-json.h"
#include "ui/crash-text.h"

struct server {
	int channel;
	struct symbols symbols;
	struct formats formats;
	bool short_of_files;

	/* The bundle that was last asked about. */
	struct buffer bundle;
	struct streamed_faults streamed;
	struct incident incident;
	struct digest digest;
	bool explained;
};

static void add_string(struct buffer *to, const char *text)
{
	buffer__puts(to, text ?: "");
	buffer__putc(to, '\0');
}

static struct found_file ask_for_file(void *arg, const struct file_request *request)
{
	struct file_wish wish = { request->kind, request->nr_rejected,
				  module__identity(request->module), request->id };
	struct message answer __cleanup(message__exit) = { .fd = -1 };
	struct buffer question __buffer = {};
	struct server *server = arg;

	buffer__add(&question, &wish, sizeof(wish));
	add_string(&question, request->name);
	add_string(&question, request->beside);
	if (!channel__send(server->channel, ASK_FOR_FILE, &question, -1) ||
	    !channel__receive(server->channel, &answer, -1))
		_exit(0);
	server->short_of_files |= answer.fd_was_lost;
	return (struct found_file){ take_fd(&answer.fd), buffer__take_string(&answer.body) };
}

static void forget_bundle(struct server *server)
{
	incident__exit(&server->incident);
	server->incident = (struct incident){};
	server->explained = false;
}

static void open_bundle(struct server *server, const struct crash_request *request,
			struct cursor *from)
{
	struct record record = { RECORD_CRASH, request->version, .size = request->size };
	struct streamed_faults *streamed = &server->streamed;
	const char *problem;

	forget_bundle(server);
	server->bundle.size = streamed->nearby.nr = streamed->older.nr = 0;
	buffer__add(&server->bundle, cursor__take(from, request->size), request->size);
	for (size_t i = 0; i < request->nr_nearby; i++)
		cursor__read(from, vec__push(&streamed->nearby, (struct event){}));
	for (size_t i = 0; i < request->nr_older; i++)
		cursor__read(from, vec__push(&streamed->older, (struct page_fault){}));
	if (request->retry_missing)
		symbols__retry_missing(&server->symbols);
	record.data = server->bundle.data;
	problem = incident__open(&server->incident, &server->symbols, &record);
	digest__init(&server->digest, &server->incident);
	snprintf(server->digest.problem, sizeof(server->digest.problem), "%s", problem ?: "");
}

static void explain(struct server *server)
{
	struct words words;

	server->explained = true;
	incident__explain(&server->incident, &server->streamed);
	words__init(&words, &server->incident, &(struct precedent){});
	digest__explain(&server->digest, &server->incident, words.summary);
	words__exit(&words);
}

static void render(struct server *server, const struct crash_request *request, struct buffer *to)
{
	const struct rendering *how = &request->rendering;
	struct page page = { *to, 0, how->width, how->colour, how->verbose };
	struct account account = { .id = how->id, .formats = &server->formats };

	if (how->kind == RENDER_CORE) {
		export_core(to, &server->incident);
		return;
	}
	if (how->kind == RENDER_PROGRAM_PATH) {
		buffer__puts(to, export_core__program(&server->incident) ?: "");
		return;
	}
	account__init(&account, &server->incident, &request->precedent, how->history);
	if (how->kind == RENDER_JSON)
		account__to_json(&page.text, &account);
	else
		account__to_text(&page, &account, how->history);
	account__exit(&account);
	*to = page.text;
}

static void answer_about_crash(struct server *server, struct cursor from, struct buffer *to)
{
	struct crash_request request;
	bool is_crash;

	cursor__read(&from, &request);
	if (request.is_new)
		open_bundle(server, &request, &from);
	is_crash = outcome__is_crash(server->digest.outcome);
	if (is_crash && request.depth != DEPTH_OUTCOME && !server->explained)
		explain(server);
	if (request.depth != DEPTH_RENDERING)
		buffer__add(to, &server->digest, sizeof(server->digest));
	else if (is_crash)
		render(server, &request, to);
}

static void answer_with_name(struct server *server, struct cursor from, struct buffer *to)
{
	struct name_request request;
	struct module module;
	struct frame frame;

	cursor__read(&from, &request);
	module = (struct module){ request.module, cursor__string(&from) };
	frame = (struct frame){ .ip = request.ip, .module = &module };
	forget_bundle(server);
	symbols__trim(&server->symbols);
	symbols__name(&server->symbols, &frame);
	buffer__add(to, &(struct name_reply){ frame.offset, frame.function_offset },
		    sizeof(struct name_reply));
	add_string(to, frame.function);
}

void serve_examiner(int channel, struct quarantine *quarantine)
{
	struct server server = { channel,
				 .formats = { .parse = layout__parse, .arg = quarantine } };
	struct message request = { .fd = -1 };
	struct buffer reply = {};

	server.symbols.supplier = (struct supplier){ ask_for_file, &server, quarantine };
	while (channel__receive(channel, &request, -1)) {
		struct cursor from = cursor__of(request.body.data, request.body.size);

		reply.size = 0;
		if (request.type == ASK_ABOUT_CRASH) {
			answer_about_crash(&server, from, &reply);
		} else if (request.type == ASK_FOR_NAME) {
			answer_with_name(&server, from, &reply);
		} else if (request.type == ASK_FOR_LAYOUT) {
			layout__parse(quarantine, buffer__string(&request.body), &reply);
		} else {
			forget_bundle(&server);
			symbols__exit(&server.symbols);
		}
		channel__send(channel, server.short_of_files ? REPLY_SHORT_OF_FILES : REPLY, &reply,
			      -1);
	}
}
