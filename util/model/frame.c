// SPDX-License-Identifier: GPL-2.0-only
#include "model/frame.h"
#include "base/text.h"

char *frame__label(const struct frame *frame)
{
	if (frame->function)
		return xstrdup(frame->function);
	if (frame->module)
		return xasprintf("%s+0x%llx", path__base(frame->module->path), frame->offset);
	return xasprintf("0x%llx", frame->ip);
}
