// SPDX-License-Identifier: GPL-2.0-only
/* Takes a panic's message from what Rust's default hook has printed. */
#include <signal.h>

#include "base/text.h"
#include "runtimes/exception.h"
#include "runtimes/frames.h"

#define PANICKED " panicked at "

static bool is_panicking(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (contains_any(frame->function ?: "",
				 LIST("rust_panic", "rust_begin_unwind", "core::panicking::panic",
				      "std::panicking::begin_panic",
				      "std::panicking::panic_with_hook")))
			return true;
	}
	return false;
}

/* For a program with no names: a panic's message, its note or backtrace, and nothing since. */
static bool has_just_reported_panic(const char *words, const struct stack *stack)
{
	const char *report = find_last(words, PANICKED) ?: "";
	const char *line = strstr(report, "\nstack backtrace:\n") ?:
				   strstr(report, "\nnote: run with `RUST_BACKTRACE");

	if (!line || stack__place(stack)->function)
		return false;
	do
		line = strchr(line + 1, '\n');
	while (line && starts_with_any(line, LIST("\n ", "\nnote: ")));
	return line && !line[1];
}

static size_t length_of_message(const char *message)
{
	static const char *const sequels[] = { "\nnote: run with `RUST_BACKTRACE",
					       "\nstack backtrace:\n", "\nthread '",
					       "\nthread caused non-unwinding",
					       "\nfatal runtime error" };
	size_t length = strlen(message);

	for (size_t i = 0; i < ARRAY_SIZE(sequels); i++) {
		const char *sequel = strstr(message, sequels[i]);

		length = sequel ? min(length, (size_t)(sequel - message)) : length;
	}
	while (length && message[length - 1] == '\n')
		length--;
	return length;
}

/* "PLACE:\nMESSAGE", or before Rust 1.73 "'MESSAGE', PLACE". */
static bool parse(struct exception *panic, const char *text)
{
	char *all __free = xstrndup(text, length_of_message(text));
	const char *split = *all == '\'' ? find_last(all, "', ") : strstr(all, ":\n");

	if (!split || split == all)
		return false;
	free(panic->message);
	free(panic->place);
	if (*all == '\'') {
		panic->message = xstrndup(all + 1, split - all - 1);
		panic->place = xstrndup(split + 3, strcspn(split + 3, "\n"));
	} else {
		panic->place = xstrndup(all, split - all);
		panic->message = xstrdup(split + 2);
	}
	return true;
}

/* The runtime panics again when the first panic cannot unwind. */
static bool only_follows_another(const char *message)
{
	return starts_with(message, "panic in a function that cannot unwind") ||
	       starts_with(message, "panic in a destructor during cleanup");
}

const char *rust__find_report_of_main(const struct snapshot *snapshot)
{
	const char *report = find_last(snapshot->last_words.text, "thread 'main' ");

	return report && memmem(report, strcspn(report, "\n"), PANICKED, strlen(PANICKED)) ?
		       report :
		       NULL;
}

void rust__read_panic(struct exception *exception, const struct snapshot *snapshot)
{
	const char *of_main = snapshot->context.symptom ? rust__find_report_of_main(snapshot) :
							  NULL;
	char *words __free = xstrdup(snapshot->last_words.text ?: "");
	char *last;

	exception->kind = EXCEPTION_PANIC;
	exception->type = xstrdup("panic");
	/* Other threads may have panicked while the first was unwinding. */
	if (of_main && parse(exception, strstr(of_main, PANICKED) + strlen(PANICKED)))
		return;
	while ((last = (char *)find_last(words, PANICKED)) &&
	       parse(exception, last + strlen(PANICKED)) &&
	       only_follows_another(exception->message))
		*last = '\0';
}

void rust__find_panic(struct exception *exception, const struct snapshot *snapshot,
		      const struct stack *stack)
{
	bool has_aborted = snapshot->nr_ended &&
			   snapshot->threads.at->deliveries.at->signo == SIGABRT;

	if (is_panicking(stack) ||
	    (has_aborted && has_just_reported_panic(snapshot->last_words.text, stack)))
		rust__read_panic(exception, snapshot);
}
