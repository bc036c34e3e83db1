// SPDX-License-Identifier: GPL-2.0-only
/*
 * The Java frames in an hs_err file. The rest of it has the environment, the arguments and memory,
 * so an excerpt has only lines like these:
 *
 *	pid=31387
 *	Stack: [0x00007f278e100000,0x00007f278e200000]
 *	j  Store.load(I)I+1
 *	J 7 c1 java.util.ArrayList.forEach(Ljava/util/function/Consumer;)V java.base@17 (20 bytes)
 *... v  ~StubRoutines::call_stub
 */
#include "base/text.h"
#include "runtimes/java/java.h"

#define THREAD	      "---------------  T H R E A D "
#define STACK	      "Stack: ["
#define NATIVE_FRAMES "Native frames: "
#define JAVA_FRAMES   "Java frames: "
#define CALL_STUB     "v  ~StubRoutines::call_stub"
#define MORE_FRAMES   "...<more frames>..."
/* Some lines make no frame. */
#define MAX_LINES (2 * MAX_INVOCATIONS)
/* A stack pointer that has overflowed lies below the stack. */
#define OVERFLOW_REACH (64 * KiB)

static bool is_frame(const char *line)
{
	return *line && strchr("jJvVCA", *line) && line[1] == ' ';
}

static bool is_java_frame(const char *line)
{
	return starts_with_any(line, LIST("j ", "J "));
}

/* The list of native frames may stop at any function that keeps no frame pointer. */
static bool ends_stack(const char *line)
{
	return starts_with(line, CALL_STUB) || line__find(line, "[libjvm.so+") ||
	       line__find(line, "[libjli.so+") || line__find(line, "[libc.so") ||
	       line__find(line, "[libpthread.so");
}

static void copy_frames(const char *heading, struct buffer *to)
{
	const char *line = line__next(heading), *last = NULL;
	int nr = 0;

	for (; is_frame(line) && nr < MAX_LINES; last = line, line = line__next(line)) {
		if (is_java_frame(line) || starts_with(line, CALL_STUB)) {
			line__copy(line, to);
			nr++;
		}
	}
	if (nr && (nr == MAX_LINES || starts_with(line, MORE_FRAMES) || !ends_stack(last)))
		buffer__puts(to, MORE_FRAMES "\n");
}

/*
 * A thread that was in Java code has its frames only among the native ones. The JVM's own threads
 * may list those of another thread, after a line that says so.
 */
static const char *find_frames(const char *stack)
{
	const char *native = line__seek(stack, line__next(line__next(stack)), NATIVE_FRAMES), *line;

	if (!native)
		return NULL;
	for (line = line__next(native); *line; line = line__next(line)) {
		if (starts_with(line, JAVA_FRAMES))
			return is_frame(line__next(line)) ? line : native;
		if (!is_frame(line) && !starts_with_any(line, LIST("\n", MORE_FRAMES, "[")))
			break;
	}
	return native;
}

void hs_err__excerpt(const char *text, struct buffer *to)
{
	const char *thread = find_last(text, "\n" THREAD), *pid = NULL, *stack, *frames;

	if (!thread)
		return;
	for (const char *line = text; line < thread; line = line__next(line)) {
		if (starts_with(line, "#  "))
			pid = line__find(line, ", pid=") ?: pid;
	}
	stack = line__seek(thread, strchr(thread, 0), STACK);
	if (!pid || !stack || !line__find(stack, "]"))
		return;
	buffer__printf(to, "pid=%lu\n%.*s]\n", strtoul(strchr(pid, '=') + 1, NULL, 10),
		       (int)min(strcspn(stack, "]"), 64), stack);
	frames = find_frames(stack);
	if (frames)
		copy_frames(frames, to);
}

static bool is_of_crash(const char *excerpt, u32 pid, u64 sp)
{
	const char *stack = line__next(excerpt);
	char *comma;
	u64 low;

	if (!starts_with(excerpt, textf("pid=%u\n" STACK, pid).s))
		return false;
	low = strtoull(stack + strlen(STACK), &comma, 16);
	return *comma == ',' && sp + OVERFLOW_REACH >= low && sp < strtoull(comma + 1, NULL, 16);
}

/* The word before the first parenthesis, for the caller to free; or NULL. */
static char *read_method(const char *line)
{
	const char *end = line__find(line, "("), *start = line + strlen("j ");

	if (!end || end < start)
		return NULL;
	/* A compiled one follows its number and its compiler. Kotlin's names may have spaces. */
	if (*line == 'J') {
		start += strspn(start, " 0123456789%");
		if (starts_with_any(start, LIST("c1 ", "c2 ", "C1 ", "C2 ", "jvmci ")))
			start = strchr(start, ' ');
	}
	start += strspn(start, " ");
	return start < end && memchr(start, '.', end - start) ? xstrndup(start, end - start) : NULL;
}

/* Java's own traces leave these out, and most have names that differ from run to run. */
static bool is_hidden(const char *method)
{
	return contains_any(method, LIST("$$Lambda", "+0x", "/0x")) ||
	       !strcmp(method, "java.lang.Thread.runWith") ||
	       (starts_with(method, "java.lang.invoke.") &&
		contains_any(method, LIST("LambdaForm$", "$Holder.")));
}

/* JNA, which is under com.sun, JNR and the proxies of interfaces only pass calls on. */
static bool is_library(const char *method)
{
	return strstr(method, "$Proxy") ||
	       starts_with_any(method, LIST("java.", "javax.", "jdk.", "sun.", "com.sun.", "jnr.",
					    "com.kenai.jffi.", "kotlin.", "scala."));
}

void hs_err__parse(struct script *script, const char *excerpt, const struct snapshot *snapshot,
		   const struct stack *native)
{
	const char *line = line__next(line__next(excerpt));

	script->is_closed = is_of_crash(excerpt, snapshot->process.ns_pid, native->frames.at->sp);
	for (; script->is_closed && *line; line = line__next(line)) {
		char *method __free = is_java_frame(line) ? read_method(line) : NULL;

		if (starts_with(line, CALL_STUB)) {
			if (script->frames.nr)
				vec__last(&script->frames)->ends_run = true;
			continue;
		}
		script->is_cut = starts_with(line, MORE_FRAMES) ||
				 script->frames.nr == MAX_INVOCATIONS;
		if (script->is_cut)
			return;
		/* A native method's wrapper is compiled too, from no bytecode. */
		script->lacks_inlined |= *line == 'J' && !line__find(line, " (0 bytes)");
		if (!method || !is_hidden(method))
			script__add_frame(script,
					  (struct script_frame){
						  method ? xstrdup(method) : NULL,
						  .is_library = method && is_library(method) });
	}
}
