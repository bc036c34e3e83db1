/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash as one line of JSON. segvmon-json(5) is the schema. */
#ifndef SEGVMON_RENDER_CRASH_JSON_H
#define SEGVMON_RENDER_CRASH_JSON_H

#include "render/account.h"

void account__to_json(struct buffer *out, const struct account *account);
/* Adds the key `frames` to an open object. */
void stack__to_json(struct buffer *out, const struct stack *stack);

#endif
