// SPDX-License-Identifier: GPL-2.0-only
#include "render/html/html.h"

#include "render/html/style.h"

void html__text(struct buffer *out, const char *text)
{
	struct buffer safe __buffer = {};

	buffer__put_escaped(&safe, text);
	for (const char *at = buffer__string(&safe); *at; at++) {
		if (strchr("<>&\"'", *at))
			buffer__printf(out, "&#%d;", *at);
		else
			buffer__putc(out, *at);
	}
}

void html__element(struct buffer *out, const char *tag, const char *format, ...)
{
	struct buffer text __buffer = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	buffer__printf(out, "<%s>", tag);
	html__text(out, buffer__string(&text));
	buffer__printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void html__begin_document(struct buffer *out, const char *title)
{
	buffer__puts(out, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
			  "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
			  "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
			  "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n");
	html__element(out, "title", "%s", title);
	buffer__printf(out, "\n<style>\n%s</style>\n<body>\n", style_sheet);
}

void html__end_document(struct buffer *out)
{
	buffer__puts(out, "</body>\n</html>\n");
}
