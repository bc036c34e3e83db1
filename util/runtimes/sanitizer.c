// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/sanitizer.h"

#include <stdio.h>

#include "base/text.h"
#include "runtimes/exception.h"

#define MAX_REPORTED_FRAMES 64
#define UBSAN_HANDLER	    "__ubsan_handle_"

enum { UNDEFINED, LEAK, THREAD, MEMORY, HARDWARE, ADDRESS, UNKNOWN };

/* One may have the parts of another in it, and so the first whose mark is on the stack ended it. */
static const struct {
	const char *name, *mark, *opening;
} sanitizers[] = {
	[UNDEFINED] = { "UndefinedBehaviorSanitizer", "ubsan", ": runtime error: " },
	[LEAK] = { "LeakSanitizer", "lsan", "==ERROR: LeakSanitizer: " },
	[THREAD] = { "ThreadSanitizer", "tsan", "WARNING: ThreadSanitizer: " },
	[MEMORY] = { "MemorySanitizer", "msan", "WARNING: MemorySanitizer: " },
	[HARDWARE] = { "HWAddressSanitizer", "hwasan", "==ERROR: HWAddressSanitizer: " },
	[ADDRESS] = { "AddressSanitizer", "asan", "==ERROR: AddressSanitizer: " },
	[UNKNOWN] = { "Sanitizer" },
};

bool sanitizer__is_library(const struct module *module)
{
	return starts_with_any(path__base(module->path),
			       LIST("libasan.", "libubsan.", "libtsan.", "liblsan.", "libhwasan.",
				    "libclang_rt."));
}

bool sanitizer__is_entrance(const char *function)
{
	return starts_with_any(function, LIST("__asan_", UBSAN_HANDLER, "__msan_warning",
					      "__hwasan_", "__interceptor_", "___interceptor_",
					      "operator new", "operator delete"));
}

bool sanitizer__is_error(const char *text)
{
	return is_any_of(text, LIST("heap-buffer-overflow", "heap-use-after-free",
				    "stack-buffer-overflow", "stack-buffer-underflow",
				    "stack-use-after-return", "stack-use-after-scope",
				    "dynamic-stack-buffer-overflow", "global-buffer-overflow",
				    "container-overflow", "use-after-poison",
				    "initialization-order-fiasco", "intra-object-overflow"));
}

static bool has_mark(const struct stack *stack, const char *mark)
{
	vec__for_each(frame, &stack->frames) {
		if (frame->function && starts_with(frame->function, textf("__%s", mark).s))
			return true;
	}
	return false;
}

/* Others may write to the same log. A report has its process's id, but for UBSan's. */
static bool is_of_process(const char *words, const char *at, u32 pid)
{
	size_t length = strcspn(at, "\n");

	for (; at > words && at[-1] != '\n'; length++)
		at--;
	if (starts_with(at, "=="))
		return strtoul(at + 2, NULL, 10) == pid;
	at = memmem(at, length, "(pid=", strlen("(pid="));
	return !at || strtoul(at + strlen("(pid="), NULL, 10) == pid;
}

/* What follows the opening of the last report of sanitizer @id; or NULL. */
static const char *find_report(const struct snapshot *snapshot, int id)
{
	const char *words = snapshot->last_words.text,
		   *at = find_last(words, sanitizers[id].opening);

	return at && is_of_process(words, at, snapshot->process.ns_pid) ?
		       at + strlen(sanitizers[id].opening) :
		       NULL;
}

static int identify(const struct snapshot *snapshot, const struct stack *stack)
{
	const struct module *module = stack->frames.at->module;
	int last = UNKNOWN;

	for (int id = 0; id < UNKNOWN; id++) {
		if (has_mark(stack, sanitizers[id].mark))
			return id;
	}
	for (int id = 0; id < UNKNOWN; id++) {
		const char *report = find_report(snapshot, id);

		if (report && (last == UNKNOWN || report > find_report(snapshot, last)))
			last = id;
	}
	for (int id = 0; id < UNKNOWN && last == UNKNOWN && module; id++) {
		if (starts_with(path__base(module->path), textf("lib%s.", sanitizers[id].mark).s))
			last = id;
	}
	return last;
}

/* "    #1 0x4011d5 in main a.c:9", or ThreadSanitizer's "    #1 main a.c:9 (a.out+0x11d5)". */
static bool parse_frame(struct sanitizer_frame *frame, const char *line)
{
	const char *rest = line + strspn(line, " "), *plus = find_last(line, "+0x");
	const char *open = plus ? memrchr(line, '(', plus - line) : NULL;

	if (*rest != '#')
		return false;
	rest += strcspn(rest, " ");
	*frame = (struct sanitizer_frame){ starts_with(rest, " 0x") ? strtoull(rest, NULL, 16) :
								      0 };
	if (open) {
		snprintf(frame->module, sizeof(frame->module), "%.*s", (int)(plus - open - 1),
			 open + 1);
		frame->offset = strtoull(plus + 1, NULL, 16);
	}
	return true;
}

static void parse_first_stack(struct sanitizer_report *report, const char *text)
{
	char *copy __free = xstrdup(text), *rest = copy, *line;
	struct sanitizer_frame frame;

	while ((line = strsep(&rest, "\n")) && report->frames.nr < MAX_REPORTED_FRAMES) {
		if (parse_frame(&frame, line))
			vec__push(&report->frames, frame);
		else if (report->frames.nr)
			break;
	}
}

/* Less what differs from run to run, and with the line that says how large the access was. */
static char *make_headline(const char *text)
{
	char *line __free = xstrndup(text, strcspn(text, "\n"));
	const char *next = text + strlen(line);

	for (const char *const *tail =
		     LIST(" on address 0x", " at pc 0x", " (pid=", " on 0x", " in thread T");
	     *tail; tail++) {
		char *at = strstr(line, *tail);

		if (at)
			*at = '\0';
	}
	next += strspn(next, "\n");
	if (starts_with_any(next, LIST("READ of size ", "WRITE of size ")))
		return xasprintf("%s, by a %s of size %lu", line, *next == 'R' ? "read" : "write",
				 strtoul(strstr(next, "size ") + strlen("size "), NULL, 10));
	return take_string(&line);
}

/* "__ubsan_handle_add_overflow_abort" gives "add overflow". */
static char *name_failed_check(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		char *name;

		if (!frame->function || !starts_with(frame->function, UBSAN_HANDLER))
			continue;
		name = xstrdup(frame->function + strlen(UBSAN_HANDLER));
		*(strstr(name, "_v1") ?: strstr(name, "_abort") ?: name + strlen(name)) = '\0';
		for (char *at = name; (at = strchr(at, '_'));)
			*at = ' ';
		return name;
	}
	return NULL;
}

void sanitizer_report__init(struct sanitizer_report *report, const struct snapshot *snapshot,
			    const struct stack *stack)
{
	int id = identify(snapshot, stack);
	const char *text = id == UNKNOWN ? NULL : find_report(snapshot, id);

	*report = (struct sanitizer_report){ sanitizers[id].name,
					     .is_after_the_fact = id == LEAK || id == THREAD };
	if (text) {
		report->headline = make_headline(text);
		parse_first_stack(report, text);
	} else if (id == LEAK && stack__has(stack, "__lsan::HandleLeaks")) {
		report->headline = xstrdup("detected memory leaks");
	} else {
		report->headline = name_failed_check(stack);
	}
}

void sanitizer_report__exit(struct sanitizer_report *report)
{
	free(report->headline);
	vec__exit(&report->frames);
}

void sanitizer__find_report(struct exception *exception, const struct snapshot *snapshot,
			    const struct stack *stack)
{
	struct sanitizer_report report;

	if (!stack__has(stack, "__sanitizer::Abort"))
		return;
	sanitizer_report__init(&report, snapshot, stack);
	*exception = (struct exception){ EXCEPTION_SANITIZER, xstrdup(report.name),
					 take_string(&report.headline) };
	sanitizer_report__exit(&report);
}
