// SPDX-License-Identifier: GPL-2.0-only
#include "render/scrubbed-words.h"

#include <ctype.h>

#include "render/document-stack.h"

#define MAX_NAMED_IN_CYCLE 4

/* Any other kind reads well with spaces for its underscores. */
static const struct {
	const char *kind, *title;
} titles[] = {
	{ "null_deref", "null pointer" },
	{ "sent_by_process", "sent signal" },
	{ "signal_frame_unwritable", "unwritable signal frame" },
	{ "smashed_return", "smashed return address" },
	{ "noncanonical_pointer", "non-canonical pointer" },
	{ "divide_by_zero", "division by zero" },
	{ "divide_overflow", "division overflow" },
	{ "float_exception", "floating-point exception" },
	{ "write_readonly", "write to read-only memory" },
	{ "exec_nonexec", "jump to memory that is not executable" },
	{ "not_inherited", "use of memory that was not inherited" },
	{ "seccomp", "system call refused by seccomp" },
	{ "unknown", "crash of unknown cause" },
};

static void put_title(struct buffer *to, const char *kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
		if (!strcmp(kind, titles[i].kind))
			kind = titles[i].title;
	}
	for (; *kind; kind++)
		buffer__putc(to, (char)(*kind == '_' ? ' ' : *kind));
}

static void put_place(struct buffer *to, struct json_object *crash, struct json_object *owner)
{
	struct document_stack stack;

	document_stack__init(&stack, crash, owner);
	if (stack.place) {
		buffer__puts(to, " in ");
		frame__describe(to, stack.place);
	}
	if (stack.scripted.function) {
		buffer__puts(to, ", under ");
		frame__describe(to, &stack.scripted);
	}
	document_stack__exit(&stack);
}

void script_frame__describe(struct buffer *to, struct json_object *frame)
{
	buffer__printf(to, "%s at %s", document__text(frame, "function"),
		       path__base(document__text(frame, "file")));
	if (document__number(frame, "line"))
		buffer__printf(to, ":%llu", document__number(frame, "line"));
}

static struct json_object *find_thread(struct json_object *crash, u64 ns_tid)
{
	document__for_each(thread, crash, "threads") {
		if (document__number(thread, "ns_tid") == ns_tid)
			return thread;
	}
	return NULL;
}

struct text thread__name_text(struct json_object *thread)
{
	const char *comm = document__string(thread, "comm");

	if (!comm)
		return textf("thread %llu", document__number(thread, "ns_tid"));
	return textf("%s[%llu]", comm, document__number(thread, "rootns_tid"));
}

struct text scrubbed__thread_text(struct json_object *crash, u64 ns_tid)
{
	return thread__name_text(find_thread(crash, ns_tid));
}

static void put_deadlock(struct buffer *to, struct json_object *crash)
{
	size_t nr = document__length(crash, "deadlock");

	for (size_t i = 0; i < min(nr, MAX_NAMED_IN_CYCLE); i++) {
		struct json_object *thread = find_thread(
			crash, document__number(document__at(crash, "deadlock", i), ""));

		buffer__printf(to, "%s %s",
			       i ? "," : " It was deadlocked:", thread__name_text(thread).s);
		put_place(to, crash, thread);
		buffer__printf(
			to, " waits for %s",
			scrubbed__thread_text(crash, document__number(thread, "waits_for")).s);
	}
	if (nr)
		buffer__puts(to, nr > MAX_NAMED_IN_CYCLE ? ", and so on." : ".");
}

char *scrubbed__summary(struct json_object *crash)
{
	struct json_object *culprit = document__get(crash, "cause.culprit");
	const char *expression = document__string(crash, "cause.expression");
	const char *thrown = document__string(crash, "exception.type");
	struct buffer text = {};

	if (!strcmp(document__text(crash, "cause.confidence"), "likely"))
		buffer__puts(&text, "likely ");
	put_title(&text, document__text(crash, "cause.kind"));
	if (expression)
		buffer__printf(&text, " (%s)", expression);
	put_place(&text, crash, crash);
	if (thrown)
		buffer__printf(&text, ", with an exception of type %s", thrown);
	if (culprit) {
		buffer__printf(&text, ", after %s called %s", thread__name_text(culprit).s,
			       document__text(culprit, "call"));
		put_place(&text, crash, culprit);
	}
	buffer__putc(&text, '.');
	put_deadlock(&text, crash);
	text.data[0] = toupper(text.data[0]);
	return buffer__take_string(&text);
}
