// SPDX-License-Identifier: GPL-2.0-only
#include "read/broker.h"

#include <fcntl.h>

#include "base/log.h"
#include "base/progress.h"
#include "format/decode.h"
#include "read/server.h"

/* Reading the largest DWARF takes well under this. */
#define PATIENCE_MS (120 * 1000)
/* A request is given up after this many deaths that no input was to blame for, or in all. */
#define MAX_BLAMELESS_DEATHS 2
#define MAX_DEATHS	     64

/* The files that one request entitles the child to. */
struct entitlement {
	const struct request *request;
	struct snapshot snapshot; /* decoded when the first is asked for */
	bool decoded;
};

static const struct module *module_in(const struct space *space, u64 identity)
{
	vec__for_each(module, &space->modules.list) {
		if (module__identity(module) == identity)
			return module;
	}
	return NULL;
}

static const struct module *find_module(struct entitlement *entitlement, u64 identity)
{
	const struct request *request = entitlement->request;
	const struct module *module;
	const char *why;

	if (!request->record)
		return request->module && module__identity(request->module) == identity ?
			       request->module :
			       NULL;
	if (!entitlement->decoded)
		snapshot__decode(&entitlement->snapshot, request->record, &why);
	entitlement->decoded = true;
	module = module_in(&entitlement->snapshot.space, identity);
	vec__for_each(sender, &entitlement->snapshot.senders)
		module = module ?: module_in(&sender->space, identity);
	return module;
}

/* A binary that could not be opened would pass for a missing one, and change names and counts. */
static void note_shortage(struct broker *broker)
{
	if (!broker->short_of_files)
		say("the limit on open files was reached, so binaries may have been missed and the "
		    "results may be wrong; raise it with ulimit -n");
	broker->short_of_files = true;
}

/* Whether a search could have opened a directory, a file's path and the file. */
static bool has_spare_descriptors(void)
{
	int first __close = open("/", O_PATH | O_CLOEXEC);
	int second __close = open("/", O_PATH | O_CLOEXEC);
	int third __close = open("/", O_PATH | O_CLOEXEC);

	return first >= 0 && second >= 0 && third >= 0;
}

static const char *next_string(struct cursor *from)
{
	const char *text = cursor__string(from);

	return text && *text ? text : NULL;
}

static bool supply_file(struct broker *broker, struct entitlement *entitlement, struct cursor from)
{
	struct found_file file __cleanup(found_file__exit) = { .fd = -1 };
	struct buffer answer __buffer = {};
	struct file_request request;
	struct file_wish wish;

	cursor__read(&from, &wish);
	request = (struct file_request){ wish.kind, find_module(entitlement, wish.module),
					 .id = wish.id, .crc = wish.crc,
					 .nr_rejected = wish.nr_rejected };
	request.name = next_string(&from);
	request.beside = next_string(&from);
	if (request.module && !from.overrun && wish.id.size <= BUILD_ID_MAX)
		file = find_file(&broker->paths, &request);
	if (file.fd < 0 && !has_spare_descriptors())
		note_shortage(broker);
	buffer__add(&answer, &file.miss, sizeof(file.miss));
	buffer__puts(&answer, file.path ?: "");
	return channel__send(broker->sandbox.channel, REPLY, &answer, file.fd);
}

static bool receive(int channel, struct message *message)
{
	return channel__receive(channel, message, progress__wait(channel, PATIENCE_MS));
}

static bool converse(struct broker *broker, struct entitlement *entitlement)
{
	const struct request *request = entitlement->request;
	struct message message = { .body = broker->reply, .fd = -1 };
	int channel = broker->sandbox.channel;
	bool alive;

	message.body.size = 0;
	if (request->write)
		request->write(request->arg, &message.body);
	alive = channel__send(channel, request->type, &message.body,
			      request->fd ? *request->fd : -1);
	while (alive && (alive = receive(channel, &message)) && message.type == ASK_FOR_FILE)
		alive = supply_file(broker, entitlement,
				    cursor__of(message.body.data, message.body.size));
	if (alive && message.type == REPLY_SHORT_OF_FILES)
		note_shortage(broker);
	close_at(&message.fd);
	broker->reply = message.body;
	return alive;
}

bool broker__ask(struct broker *broker, const struct request *request)
{
	struct entitlement entitlement = { request };
	int nr_blameless = 0;
	bool answered = false;

	for (int nr = 0; !answered && nr < MAX_DEATHS && nr_blameless < MAX_BLAMELESS_DEATHS;
	     nr++) {
		sandbox__start(&broker->sandbox, serve_analyzer);
		answered = converse(broker, &entitlement);
		if (answered)
			continue;
		broker->nr_deaths++;
		if (sandbox__abandon(&broker->sandbox))
			say("warning: a file made the parser crash or hang, and is left unread");
		else
			nr_blameless++;
	}
	snapshot__exit(&entitlement.snapshot);
	return answered;
}

void broker__exit(struct broker *broker)
{
	sandbox__exit(&broker->sandbox);
	buffer__exit(&broker->reply);
}
