// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "render/scrub.h"
#include "runtimes/frames.h"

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
	{ "sanitizer", "report of a sanitizer" },
	{ "none", "no deadlock was found; the first thread is" },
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

static void put_place(struct buffer *to, const struct stack *stack, const struct stack *script)
{
	const struct frame *scripted = stack__own_script_frame(script);

	if (stack->frames.nr) {
		buffer__puts(to, " in ");
		frame__describe(to, stack__headline(stack, NULL));
	}
	if (scripted && scripted->function) {
		buffer__puts(to, ", under ");
		frame__describe(to, scripted);
	}
}

/* One that has ended may have only its number. */
static struct text name_text(const char *comm, u32 tid, u32 ns_tid)
{
	return comm ? textf("%s[%u]", comm, tid) : textf("thread %u", ns_tid);
}

static void put_deadlock(struct buffer *to, const struct report *report)
{
	size_t nr = report->deadlock.nr;

	for (size_t i = 0; i < min(nr, MAX_NAMED_IN_CYCLE); i++) {
		const struct report_thread *thread = report__find_thread(report,
									 report->deadlock.at[i]);
		const struct report_thread *awaited =
			thread ? report__find_thread(report, thread->waits_for) : NULL;

		if (!awaited)
			continue;
		buffer__printf(to, "%s %s", i ? "," : " It was deadlocked:",
			       name_text(thread->comm, thread->tid, thread->ns_tid).s);
		put_place(to, &thread->stack, &thread->script);
		buffer__printf(to, " waits for %s",
			       name_text(awaited->comm, awaited->tid, awaited->ns_tid).s);
	}
	if (nr)
		buffer__puts(to, nr > MAX_NAMED_IN_CYCLE ? ", and so on." : ".");
}

static char *summarize(const struct report *report)
{
	const struct report_cause *cause = &report->cause;
	const struct report_culprit *culprit = &cause->culprit;
	struct buffer text = {};

	if (!strcmp(cause->confidence ?: "", "likely"))
		buffer__puts(&text, "likely ");
	put_title(&text, cause->kind);
	if (cause->expression)
		buffer__printf(&text, " (%s)", cause->expression);
	if (report->function)
		put_place(&text, &report->stack, &report->script);
	if (report->exception.type && strcmp(report->exception.type, cause->kind) != 0)
		buffer__printf(&text,
			       report->signo && !strstr(report->exception.type, "Sanitizer") ?
				       ", with an exception of type %s" :
				       " (%s)",
			       report->exception.type);
	if (culprit->is_known) {
		buffer__printf(&text, ", after %s called %s",
			       name_text(culprit->comm, culprit->tid, culprit->ns_tid).s,
			       culprit->call ?: "?");
		put_place(&text, &culprit->stack, &(struct stack){});
	}
	buffer__putc(&text, '.');
	put_deadlock(&text, report);
	text.data[0] = toupper(text.data[0]);
	return buffer__take_string(&text);
}

static void mark_frame(struct report *report __maybe_unused, struct frame *frame)
{
	frame->is_scrubbed = true;
}

/* After a smashed return, that address is eight bytes of whatever overwrote it. */
static void hide_address(const char **function)
{
	if (*function && starts_with(*function, "0x"))
		*function = NO_KNOWN_CODE;
}

void report__scrub(struct report *report)
{
	report__drop_private(report);
	report__for_each_frame(report, mark_frame);
	hide_address(&report->function);
	hide_address(&report->cause.guilty.function);
	report->cause.summary = strings__keep(&report->strings, summarize(report));
	report->is_scrubbed = true;
}
