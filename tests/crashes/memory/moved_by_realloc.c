// SPDX-License-Identifier: GPL-2.0-only
/* A parser keeps a pointer into its array of scopes while the array grows.
 * realloc moves the array and frees the old one, which the parser then reads. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include "announce.h"

struct symbols {
	long capacity, count;
};
struct scope {
	struct symbols *symbols;
	long depth;
};
struct parser {
	struct scope *scopes;
	size_t capacity;
	char *file;
};

KEEP void grow_scopes(struct parser *parser, size_t capacity)
{
	parser->scopes = realloc(parser->scopes, capacity * sizeof(struct scope));
	parser->capacity = capacity;
}
KEEP int enter_block(struct parser *parser)
{
	grow_scopes(parser, 64);
	return 1;
}
KEEP long count_symbols(struct scope *scope)
{
	return scope->symbols->count;
}
KEEP long parse_function(struct parser *parser)
{
	struct scope *outer = &parser->scopes[0];

	enter_block(parser);
	announce(gettid(), UNKNOWN, gettid());
	return count_symbols(outer) + 1;
}

int main(void)
{
	static struct symbols globals = { 16, 3 };
	struct parser parser = { malloc(4 * sizeof(struct scope)), 4, NULL };

	parser.file = strdup("input.txt");
	parser.scopes[0] = (struct scope){ &globals, 0 };
	return parse_function(&parser) + 1;
}
