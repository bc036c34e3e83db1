/* SPDX-License-Identifier: GPL-2.0-only */
/* The helper's sandbox. While recording, only here is a target's file parsed. */
#ifndef SEGVMON_RECORD_HELPER_PARSER_H
#define SEGVMON_RECORD_HELPER_PARSER_H

#include "record/helper/protocol.h"
#include "sandbox/channel.h"
#include "sandbox/sandbox.h"

struct lent_file {
	struct loan loan;
	int fd;
};

/* Takes the descriptor of a LEND_FILE. */
struct lent_file lent_file__of(struct message *message);

sandbox_fn serve_parser;

#endif
