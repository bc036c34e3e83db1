/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes HTML. All text goes through these, and none ever goes into an attribute. */
#ifndef SEGVMON_RENDER_HTML_HTML_H
#define SEGVMON_RENDER_HTML_HTML_H

#include "base/text.h"

/* Controls and bad UTF-8 become \xNN, as in plain text. */
void html__text(struct buffer *out, const char *text);
/* A whole element with text in it. @tag is a constant, and may have attributes after the name. */
void html__element(struct buffer *out, const char *tag, const char *format, ...) __printf(3, 4);

/* What goes around everything else. The page may load nothing, and run nothing. */
void html__begin_document(struct buffer *out, const char *title);
void html__end_document(struct buffer *out);

#endif
