/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes requests of the sandbox, opens the files that it needs, and replaces it when it dies. */
#ifndef SEGVMON_READ_BROKER_H
#define SEGVMON_READ_BROKER_H

#include "code/finder.h"
#include "model/record.h"
#include "read/protocol.h"
#include "sandbox/channel.h"
#include "sandbox/sandbox.h"

/* All zeros, but for the paths, is ready. */
struct broker {
	struct search_paths paths;
	struct sandbox sandbox;
	struct buffer reply; /* to the last request */
	u64 nr_deaths;
	bool short_of_files; /* and this has been logged */
};

struct request {
	enum message_type type;
	/* Appends the body. It is called again for a new child, which remembers nothing. */
	void (*write)(void *arg, struct buffer *body);
	void *arg;
	/* Whose files the child may have: those of a record's modules, or of one; or neither. */
	const struct record *record;
	const struct module *module;
	const int *fd; /* to go with it, or NULL */
};

/* Returns false if it kills every child, whatever is kept from them. */
bool broker__ask(struct broker *broker, const struct request *request);
void broker__exit(struct broker *broker);

#endif
