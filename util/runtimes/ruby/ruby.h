/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share. */
#ifndef SEGVMON_RUNTIMES_RUBY_RUBY_H
#define SEGVMON_RUNTIMES_RUBY_RUBY_H

#include "runtimes/written-stack.h"

extern const struct stack_writer ruby_backtrace;

#endif
