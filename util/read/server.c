// SPDX-License-Identifier: GPL-2.0-only
#include "read/server.h"

#include "read/served-crash.h"
#include "sandbox/channel.h"
#include "read/served-dump.h"

struct server {
	int channel;
	struct symbols symbols;
	struct formats formats;
	bool short_of_files;
	struct served_crash crash;
};

static void add_string(struct buffer *to, const char *text)
{
	buffer__puts(to, text ?: "");
	buffer__putc(to, '\0');
}

static struct found_file ask_for_file(void *arg, const struct file_request *request)
{
	struct file_wish wish = { request->kind, request->nr_rejected, request->crc,
				  module__identity(request->module), request->id };
	struct message answer __cleanup(message__exit) = { .fd = -1 };
	struct buffer question __buffer = {};
	struct server *server = arg;
	struct found_file found;
	struct cursor from;

	buffer__add(&question, &wish, sizeof(wish));
	add_string(&question, request->name);
	add_string(&question, request->beside);
	if (!channel__send(server->channel, ASK_FOR_FILE, &question, -1) ||
	    !channel__receive(server->channel, &answer, -1))
		_exit(0);
	server->short_of_files |= answer.fd_was_lost;
	from = cursor__of(answer.body.data, answer.body.size);
	found.fd = take_fd(&answer.fd);
	cursor__read(&from, &found.miss);
	found.path = from.left ? xstrndup((const char *)from.at, from.left) : NULL;
	return found;
}

static void answer_about_crash(struct server *server, struct cursor from, struct buffer *to)
{
	struct crash_request request;

	cursor__read(&from, &request);
	if (request.is_new && request.retry_missing)
		symbols__retry_missing(&server->symbols);
	if (request.is_new)
		served_crash__open(&server->crash, &request, &from);
	served_crash__answer(&server->crash, &request, to);
}

static void answer_with_name(struct server *server, struct cursor from, struct buffer *to)
{
	struct name_request request;
	struct module module;
	struct frame frame;

	cursor__read(&from, &request);
	module = (struct module){ request.module, cursor__string(&from) };
	frame = (struct frame){ .ip = request.ip, .module = &module };
	served_crash__close(&server->crash);
	symbols__trim(&server->symbols);
	symbols__name(&server->symbols, &frame);
	buffer__add(to, &(struct name_reply){ frame.offset, frame.function_offset },
		    sizeof(struct name_reply));
	add_string(to, frame.function);
}

void serve_analyzer(int channel, struct quarantine *quarantine)
{
	struct server server = { channel,
				 .formats = { .parse = layout__parse, .arg = quarantine } };
	struct message request = { .fd = -1 };
	struct buffer reply = {};

	server.symbols.supplier = (struct supplier){ ask_for_file, &server, quarantine };
	server.crash = (struct served_crash){ &server.symbols, &server.formats };
	while (channel__receive(channel, &request, -1)) {
		struct cursor from = cursor__of(request.body.data, request.body.size);

		reply.size = 0;
		if (request.type == ASK_ABOUT_CRASH) {
			answer_about_crash(&server, from, &reply);
		} else if (request.type == ASK_FOR_NAME) {
			answer_with_name(&server, from, &reply);
		} else if (request.type == ASK_FOR_OUTLINE || request.type == ASK_TO_COLLECT) {
			served_crash__close(&server.crash);
			serve_dump(&server.symbols, &request, &reply);
			close_at(&request.fd);
		} else if (request.type == ASK_FOR_LAYOUT) {
			layout__parse(quarantine, buffer__string(&request.body), &reply);
		} else {
			served_crash__close(&server.crash);
			symbols__exit(&server.symbols);
		}
		channel__send(channel, server.short_of_files ? REPLY_SHORT_OF_FILES : REPLY, &reply,
			      -1);
	}
}
