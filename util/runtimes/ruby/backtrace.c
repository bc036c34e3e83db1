// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ruby's report of a [BUG] lists the stack twice. Its control frames, innermost first, tell which
 * methods are in C and where native code called. Its backtrace, outermost first, has the names.
 * A frame counts only if the two agree, since other processes may write to the same stream.
 *
 *	c:0005 p:0013 s:0021 e:000020 BLOCK  app.rb:5 [FINISH]
 *	app.rb:5:in `block in load'		(since 3.4, both quotes are ')
 */
#include <ctype.h>

#include "base/text.h"
#include "runtimes/ruby/ruby.h"

#define CONTROL	    "-- Control frame information"
#define BACKTRACE   "-- Ruby level backtrace information"
#define REGISTERS   "-- Machine register context"
#define C_BACKTRACE "-- C level backtrace information"
#define FINISH	    " [FINISH]"
#define CUT_PLACE   127 /* a control frame has room for no more of its place */
/* Some control frames are in no backtrace. */
#define MAX_CONTROL_FRAMES (2 * MAX_INVOCATIONS)

struct section {
	const char *start, *end; /* the lines below its heading */
};

/* Empty unless the heading of the next shows that it is whole. */
static struct section find_section(const char *from, const char *end, const char *heading)
{
	const char *line = line__seek(from, end, heading),
		   *next = line ? line__seek(line__next(line), end, "-- ") : NULL;

	return next ? (struct section){ line__next(line), next } : (struct section){};
}

static bool is_control_frame(const char *line)
{
	return starts_with(line, "c:") && isdigit((u8)line[2]) && line__find(line, " p:");
}

static bool is_backtrace_line(const char *line)
{
	return line__find(line, ":in `") || line__find(line, ":in '");
}

/* As x86 and arm64 spell it. */
static const char *find_sp(const char *line)
{
	return line__find(line, " RSP: 0x") ?: line__find(line, " sp: 0x");
}

static bool has_sp(const char *line)
{
	return find_sp(line);
}

/* Copies the first @limit lines that are wanted, or with a negative one the last. */
static void copy_section(struct section from, const char *heading, bool (*is_wanted)(const char *),
			 long limit, struct buffer *to)
{
	long nr = 0, first;

	if (!from.start)
		return;
	for (const char *line = from.start; line < from.end; line = line__next(line))
		nr += is_wanted(line);
	first = limit < 0 ? nr + limit : 0;
	buffer__printf(to, "%s\n", heading);
	nr = 0;
	for (const char *line = from.start; line < from.end; line = line__next(line)) {
		if (is_wanted(line) && (unsigned long)(nr++ - first) < (unsigned long)labs(limit))
			line__copy(line, to);
	}
}

/* The line with its version opens a report, after a message of any length. */
static const char *report_after(const char *bug)
{
	return bug ? line__seek(line__next(bug), strchr(bug, 0), "ruby ") : NULL;
}

/* A signal while it reports, or the abort that ends rb_bug(), begins another that has no stack. */
static const char *find_last_report(const char *text)
{
	const char *last = NULL, *before = NULL, *report;

	for (const char *at = text; (at = strstr(at, "[BUG] ")); at++) {
		before = last;
		last = at;
	}
	report = report_after(last);
	return report && !strstr(report, "\nCrashed while printing") ? report :
								       report_after(before);
}

static void excerpt(const char *text, struct buffer *to)
{
	const char *report = find_last_report(text), *end;
	struct section control, registers;

	if (!report)
		return;
	end = strchr(report, 0);
	control = find_section(report, end, CONTROL);
	registers = find_section(report, end, REGISTERS);
	if (!control.start && !registers.start)
		return;
	copy_section(control, CONTROL, is_control_frame, MAX_CONTROL_FRAMES, to);
	copy_section(find_section(report, end, BACKTRACE), BACKTRACE, is_backtrace_line,
		     -MAX_INVOCATIONS, to);
	copy_section(registers, REGISTERS, has_sp, 1, to);
	buffer__puts(to, C_BACKTRACE "\n");
}

/* After a signal, the report has its registers. Else the thread must have asked for one. */
static bool is_of_crash(struct section registers, const struct stack *native)
{
	const char *sp = registers.start ? find_sp(registers.start) : NULL;

	if (sp)
		return strtoull(strchr(sp, ':') + 1, NULL, 16) == native->frames.at->sp;
	vec__for_each(frame, &native->frames) {
		if (starts_with_any(frame->function ?: "", LIST("rb_bug", "rb_assert_failure")))
			return true;
	}
	return false;
}

struct control_frame {
	bool is_in_c, is_entry;
	struct cursor place; /* "file:line", perhaps cut short; empty if it runs no Ruby code */
};

/* Its type is the first word with no colon. How many come before that depends on the version. */
static struct control_frame read_control_frame(const char *line)
{
	const char *end = strchrnul(line, '\n'), *type = line;
	struct control_frame frame = {};

	while (type < end && type[strcspn(type, ": \n")] == ':')
		type += strcspn(type, " \n"), type += strspn(type, " ");
	frame.is_in_c = starts_with(type, "CFUNC");
	frame.is_entry = end - type > (long)strlen(FINISH) &&
			 starts_with(end - strlen(FINISH), FINISH);
	end -= frame.is_entry ? strlen(FINISH) : 0;
	line = type + strcspn(type, " \n");
	line += strspn(line, " ");
	if (line < end && *line != ':')
		frame.place = cursor__of(line, end - line);
	return frame;
}

/* Returns false if @line is not of @control. */
static bool add_frame(struct script *script, const struct control_frame *control, const char *line)
{
	const char *end = strchrnul(line, '\n'), *in = line__find(line, ":in "), *number = in;
	const char *name = in ? in + strlen(":in `") : end;

	if (name >= end || end[-1] != '\'')
		return false;
	if (control->is_in_c) {
		script__add_frame(script, (struct script_frame){ xstrndup(name, end - 1 - name),
								 .is_library = true });
		return true;
	}
	while (number > line && isdigit((u8)number[-1]))
		number--;
	if (number == in || number == line || number[-1] != ':' ||
	    control->place.left > (size_t)(in - line) ||
	    memcmp(control->place.at, line, control->place.left) != 0 ||
	    (control->place.left < (size_t)(in - line) && control->place.left < CUT_PLACE))
		return false;
	script__add_frame(script, (struct script_frame){ xstrndup(name, end - 1 - name),
							 xstrndup(line, number - 1 - line),
							 strtoul(number, NULL, 10),
							 .ends_run = control->is_entry });
	return true;
}

static const char *line_before(const char *line, const char *first)
{
	const char *newline = memrchr(first, '\n', line - 1 - first);

	return newline ? newline + 1 : first;
}

static void parse(struct script *script, const char *text,
		  const struct snapshot *snapshot __maybe_unused, const struct stack *native)
{
	const char *end = strchr(text, 0), *line, *named;
	struct section control = find_section(text, end, CONTROL),
		       backtrace = find_section(text, end, BACKTRACE);

	if (!is_of_crash(find_section(text, end, REGISTERS), native))
		return;
	named = backtrace.end;
	for (line = control.start; line != control.end; line = line__next(line)) {
		struct control_frame frame = read_control_frame(line);

		/* The first is a stand-in for what started the thread. */
		if (starts_with(line, "c:0001 ")) {
			script->is_closed = true;
			return;
		}
		if (!is_control_frame(line))
			break;
		if (!frame.is_in_c && !frame.place.left)
			continue;
		if (named == backtrace.start || script->frames.nr == MAX_INVOCATIONS)
			break;
		named = line_before(named, backtrace.start);
		if (!add_frame(script, &frame, named))
			break;
	}
	/* Nothing bears out the name of a method in C but the frame that called it. */
	while (script->frames.nr && !vec__last(&script->frames)->file)
		free(script->frames.at[--script->frames.nr].function);
	script->is_cut = script->frames.nr;
	script->is_closed = script->is_cut || !control.start;
}

const struct stack_writer ruby_backtrace = {
	.excerpt = excerpt,
	.parse = parse,
	.origin = "the backtrace that Ruby writes as it dies",
	.remedy = "A terminal or a pipe loses it, so send standard error to a file, the journal or "
		  "a container's log.",
};
