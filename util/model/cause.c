// SPDX-License-Identifier: GPL-2.0-only
#include "model/cause.h"

static const char *const names[NR_CAUSES] = {
	[CAUSE_UNKNOWN] = "unknown",
	[CAUSE_NULL_DEREF] = "null_deref",
	[CAUSE_NULL_CALL] = "null_call",
	[CAUSE_ERROR_POINTER] = "error_pointer",
	[CAUSE_USE_AFTER_UNMAP] = "use_after_unmap",
	[CAUSE_UNLOADED_LIBRARY] = "unloaded_library",
	[CAUSE_PROTECTION_CHANGED] = "protection_changed",
	[CAUSE_WRITE_READONLY] = "write_readonly",
	[CAUSE_EXEC_NONEXEC] = "exec_nonexec",
	[CAUSE_STACK_OVERFLOW] = "stack_overflow",
	[CAUSE_SMASHED_RETURN] = "smashed_return",
	[CAUSE_NONCANONICAL_POINTER] = "noncanonical_pointer",
	[CAUSE_TRUNCATED_POINTER] = "truncated_pointer",
	[CAUSE_MISALIGNED_ACCESS] = "misaligned_access",
	[CAUSE_MAPPING_OVERRUN] = "mapping_overrun",
	[CAUSE_FILE_TRUNCATED] = "file_truncated",
	[CAUSE_FILE_UNBACKED] = "file_unbacked",
	[CAUSE_LIBRARY_OVERWRITTEN] = "library_overwritten",
	[CAUSE_NOT_INHERITED] = "not_inherited",
	[CAUSE_SIGNAL_FRAME_UNWRITABLE] = "signal_frame_unwritable",
	[CAUSE_UNSUPPORTED_INSTRUCTION] = "unsupported_instruction",
	[CAUSE_TRAP_INSTRUCTION] = "trap_instruction",
	[CAUSE_DIVIDE_BY_ZERO] = "divide_by_zero",
	[CAUSE_DIVIDE_OVERFLOW] = "divide_overflow",
	[CAUSE_ABORT] = "abort",
	[CAUSE_SENT_BY_PROCESS] = "sent_by_process",
	[CAUSE_IMPOSSIBLE_FAULT] = "impossible_fault",
	[CAUSE_WILD_POINTER] = "wild_pointer",
};

void cause__exit(struct cause *cause)
{
	free(cause->summary);
	free(cause->target);
	sentences__exit(&cause->evidence);
	vec__exit(&cause->culprit.stack.frames);
	*cause = (struct cause){};
}

const char *cause_kind__name(enum cause_kind kind)
{
	return names[kind];
}

int cause_kind__parse(const char *name)
{
	char *spelled __free = xstrdup(name);

	for (char *dash = spelled; (dash = strchr(dash, '-'));)
		*dash = '_';
	for (int kind = 0; kind < NR_CAUSES; kind++) {
		if (!strcasecmp(spelled, names[kind]))
			return kind;
	}
	return -1;
}

void sentences__add(struct sentences *sentences, const char *format, ...)
{
	struct buffer text = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	vec__push(&sentences->list, buffer__take_string(&text));
}

void sentences__exit(struct sentences *sentences)
{
	vec__for_each(sentence, &sentences->list)
		free(*sentence);
	vec__exit(&sentences->list);
}
