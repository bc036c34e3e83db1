// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/go/go.h"

#include "base/text.h"
#include "runtimes/exception.h"

#define PANIC "panic"
#define ERROR "fatal error"

/* Go takes a fault below this for a nil pointer, and any other for a fatal error. */
#define NIL_REACH   4096
#define NIL_MESSAGE "runtime error: invalid memory address or nil pointer dereference"

bool go__begins_panic(const char *function)
{
	return starts_with(function, "runtime.sigpanic");
}

enum go_link go__link_of(const char *function, bool is_outermost)
{
	static const struct {
		const char *function;
		enum go_link link;
	} exceptions[] = {
		{ "runtime.sigpanic", GO_INTERRUPTS },
		{ "runtime.asyncPreempt", GO_INTERRUPTS },
		{ "runtime.systemstack", GO_LEFT_GOROUTINE },
		{ "runtime.asmcgocall", GO_LEFT_GOROUTINE },
		{ "runtime.morestack", GO_LEFT_GOROUTINE },
		{ "runtime.mcall", GO_STARTS_AFRESH },
		/* Go's own traceback has no use for the signal's frame, but the outcome has. */
		{ "runtime.sigtramp", GO_CALLED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(exceptions); i++) {
		if (!strcmp(function, exceptions[i].function))
			return exceptions[i].link;
	}
	return is_outermost ? GO_STARTS_AFRESH : GO_CALLED;
}

bool go__is_runtime(const char *function)
{
	return starts_with(function, "runtime.") || starts_with(function, "runtime/internal/") ||
	       starts_with(function, "internal/runtime/");
}

/* gcc names the parts of a C function "log.part.0" and the like. */
static bool is_of_standard_library(const char *function)
{
	size_t length = strcspn(function, "./");

	return function[length] &&
	       !contains_any(function, LIST(".part.", ".isra.", ".constprop.", ".cold",
					    ".lto_priv.", ".llvm.", ".localalias")) &&
	       is_any_of(textf("%.*s", (int)length, function).s,
			 LIST("archive", "bufio", "bytes", "cmp", "compress", "container",
			      "context", "crypto", "database", "encoding", "errors", "flag", "fmt",
			      "hash", "html", "image", "internal", "io", "iter", "log", "maps",
			      "math", "mime", "net", "os", "path", "reflect", "regexp", "runtime",
			      "slices", "sort", "strconv", "strings", "sync", "syscall", "testing",
			      "text", "time", "unicode", "unique", "vendor"));
}

bool go__is_plumbing(const char *function)
{
	return go__is_runtime(function) || is_of_standard_library(function) ||
	       starts_with(function, "_cgo") || starts_with(function, "crosscall") ||
	       strstr(function, "._Cfunc_");
}

/* What follows the last line that begins with "@type: ", up to the traceback. Or NULL. */
static char *find_report(const char *words, const char *type)
{
	char *opening __free = xasprintf("\n%s: ", type);
	const char *start = find_last(words, opening), *end;

	if (!start)
		return NULL;
	start += strlen(opening);
	/* Further lines of a message, and the panics that followed it, are indented. */
	for (end = start; (end = strchr(end, '\n')) && end[1] == '\t';)
		end++;
	return end ? xstrndup(start, end - start) : NULL;
}

static bool is_nil_dereference(const struct delivery *signal, const struct stack *stack)
{
	return signal->trap.kind == TRAP_PAGE_FAULT && signal->trap.address < NIL_REACH &&
	       !stack__has(stack, "runtime.asmcgocall");
}

/* A fault is a fatal error where the runtime cannot panic, or if the pointer was not nil. */
static const char *type_after_fault(const char *words, bool is_nil)
{
	const char *panic = find_last(words, "\n" PANIC ": "),
		   *error = find_last(words, "\n" ERROR ": ");

	if (panic && error)
		return panic > error ? PANIC : ERROR;
	return panic || (is_nil && !error) ? PANIC : ERROR;
}

void go__find_panic(struct exception *exception, const struct snapshot *snapshot,
		    const struct delivery *signal, const struct stack *stack)
{
	bool by_fault = signal->flags & SIGNAL_BEGAN_PANIC;
	bool is_nil = by_fault && is_nil_dereference(signal, stack);
	char *words __free = xasprintf("\n%s", snapshot->last_words.text ?: "");
	const char *type;

	if (by_fault)
		type = type_after_fault(words, is_nil);
	else if (stack__has(stack, "runtime.fatalthrow"))
		type = ERROR;
	else if (stack__has(stack, "runtime.fatalpanic"))
		type = PANIC;
	else
		return;
	*exception = (struct exception){ EXCEPTION_GO, xstrdup(type), find_report(words, type) };
	/* The traceback may have pushed it out of the last words. */
	if (!exception->message && is_nil && !strcmp(type, PANIC))
		exception->message = xstrdup(NIL_MESSAGE);
}
