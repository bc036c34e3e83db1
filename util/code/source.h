/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of a source line. */
#ifndef SEGVMON_CODE_SOURCE_H
#define SEGVMON_CODE_SOURCE_H

#include "code/supplier.h"
#include "model/frame.h"

/* For the caller to free. NULL if @supplier withholds the file. */
char *source__line(const struct supplier *supplier, const struct frame *frame);
/* The same in two steps, for several lines of a file. The second takes NULL. */
char *source__read(const struct supplier *supplier, const struct frame *frame);
char *source__copy_line(const char *text, u32 line, bool with_indent);

#endif
