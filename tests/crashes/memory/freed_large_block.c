// SPDX-License-Identifier: GPL-2.0-only
/* A document too big for the per-thread cache is closed while a view still shows it.
 * The allocator zeroes the word that held its font, so the view follows a null that the program
 * never stored. */
#define _GNU_SOURCE
#include <stddef.h>
#include <stdlib.h>
#include "announce.h"

struct font {
	long id, height;
};
struct document {
	long id, lines;
	struct font *font;
	char text[3000];
};
struct view {
	struct document *doc;
	long top;
};

KEEP struct document *open_document(struct font *font)
{
	struct document *doc = calloc(1, sizeof(*doc));

	doc->font = font;
	return doc;
}
KEEP struct view *open_view(struct document *doc)
{
	struct view *view = malloc(sizeof(*view));

	*view = (struct view){ doc, 0 };
	return view;
}
KEEP int close_document(struct document *doc)
{
	free(doc);
	return 0;
}
KEEP long line_height(struct document *doc)
{
	return doc->font->height;
}
KEEP long redraw(struct view *view)
{
	return line_height(view->doc) + view->top;
}

int main(void)
{
	static struct font font = { 1, 14 };
	struct view *view = open_view(open_document(&font));

	redraw(view);
	close_document(view->doc);
	announce(gettid(), (void *)offsetof(struct font, height), 0);
	return redraw(view) + 1;
}
