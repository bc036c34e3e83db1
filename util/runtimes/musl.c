// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/musl.h"

#include "base/text.h"
#include "runtimes/frames.h"

/* Without names, only the words themselves can tell. */
static bool may_be_in_assertion(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (frame__is(frame, "__assert_fail"))
			return true;
		if (frame->function && !frame__is_runtime(frame))
			return false;
	}
	return !stack->frames.at->function;
}

char *musl__abort_message(const struct snapshot *snapshot, const struct stack *stack)
{
	const char *start = find_last(snapshot->last_words.text, "Assertion failed: ");
	size_t length = start ? strcspn(start, "\n") : 0;

	/* "Assertion failed: TEXT (FILE: FUNCTION: LINE)", and nothing after it. */
	if (!start || strlen(start) != length + 1 || start[length - 1] != ')' ||
	    !may_be_in_assertion(stack))
		return NULL;
	return xstrndup(start, length);
}
