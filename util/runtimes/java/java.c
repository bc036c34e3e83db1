// SPDX-License-Identifier: GPL-2.0-only
/* HotSpot: which frames and classes are its own, and where it writes its hs_err file. */
#include "runtimes/java/java.h"

#include <limits.h>

#include "base/text.h"

#define SAVED_AS   "# An error report file with more information is saved as:\n# "
#define ERROR_FILE "-XX:ErrorFile="

static bool owns(const struct frame *frame)
{
	return frame->module &&
	       is_any_of(path__base(frame->module->path), LIST("libjvm.so", "libjli.so"));
}

/* Its frames have no files, so hs_err__parse() goes by their classes. */
static bool is_library(const char *file __maybe_unused)
{
	return false;
}

/* @pattern ends at any of @ends. In an option, %p stands for the pid. */
static void add_path(struct strings *paths, const struct snapshot *snapshot, const char *pattern,
		     const char *ends)
{
	const char *end = pattern + strcspn(pattern, ends);
	struct buffer path __buffer = {};

	if (end - pattern >= PATH_MAX || (*pattern != '/' && !snapshot->context.cwd))
		return;
	if (*pattern != '/')
		buffer__printf(&path, "%s/",
			       strcmp(snapshot->context.cwd, "/") ? snapshot->context.cwd : "");
	for (const char *at = pattern + (starts_with(pattern, "./") ? 2 : 0); at < end; at++) {
		if (starts_with(at, "%p"))
			buffer__printf(&path, "%u", snapshot->process.ns_pid);
		else
			buffer__putc(&path, *at);
		at += starts_with_any(at, LIST("%p", "%%"));
	}
	strings__keep(paths, buffer__take_string(&path));
}

/* The JVM names the file on standard output, but that may have gone nowhere. */
static void name_logs(const struct snapshot *snapshot, struct strings *paths)
{
	const char *words = snapshot->last_words.text, *found = find_last(words, SAVED_AS), *word;
	struct cursor arguments = snapshot->context.arguments;

	if (found)
		add_path(paths, snapshot, found + strlen(SAVED_AS), "\n");
	for (found = NULL; (word = cursor__string(&arguments));)
		found = starts_with(word, ERROR_FILE) ? word : found;
	if (found)
		add_path(paths, snapshot, found + strlen(ERROR_FILE), "\n");
	/* It says which options it has picked up from the environment. */
	found = find_last(words, ERROR_FILE);
	if (found)
		add_path(paths, snapshot, found + strlen(ERROR_FILE), " \n");
	add_path(paths, snapshot, "hs_err_pid%p.log", "");
	add_path(paths, snapshot, "/tmp/hs_err_pid%p.log", "");
}

static const struct stack_writer hs_err = {
	.excerpt = hs_err__excerpt,
	.parse = hs_err__parse,
	.name_logs = name_logs,
	.origin = "the hs_err file that the JVM writes as it dies",
	.remedy = "Name a file that the JVM's user can write, with -XX:ErrorFile on its command "
		  "line.",
};

const struct interpreter java_interpreter = {
	.language = LANGUAGE_JAVA,
	.name = "java",
	.title = "Java",
	.loop = "JavaCalls::call_helper",
	.owns = owns,
	.compiles = true,
	.is_library = is_library,
	.writer = &hs_err,
};
