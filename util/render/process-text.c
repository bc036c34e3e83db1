// SPDX-License-Identifier: GPL-2.0-only
#include "render/process-text.h"

#include "model/cgroup.h"
#include "render/process-terms.h"

#define FEW_LINES	   6
#define FEW_COMMAND_BYTES  240
#define SHORT_CONTAINER_ID 12

static void put_arguments(struct page *page, const struct process_context *context)
{
	struct buffer line __buffer = {};
	struct strings arguments = {};

	arguments__split(&arguments, context);
	vec__for_each(argument, &arguments.list) {
		if (line.size > FEW_COMMAND_BYTES && !page->verbose) {
			buffer__puts(&line, " ... (-v)");
			break;
		}
		buffer__puts(&line, line.size ? " " : "");
		/* A lone one is often a title that the program has written there. */
		if (arguments.list.nr == 1)
			buffer__puts(&line, *argument);
		else
			buffer__put_shell_word(&line, *argument);
	}
	if (line.size) {
		page__tab(page, BODY_COLUMN);
		page__wrap(page, STYLE_PLAIN, buffer__string(&line));
	}
	strings__exit(&arguments);
}

void cgroup__describe(struct buffer *to, const char *path)
{
	struct cgroup_names names;
	const char *service;

	cgroup_names__init(&names, path);
	service = cgroup_names__service(&names);
	if (*names.container_id) {
		buffer__printf(to, ", container %.*s", SHORT_CONTAINER_ID, names.container_id);
		if (*names.inner_unit && !strstr(names.inner_unit, names.container_id))
			buffer__printf(to, " (its own %s)", names.inner_unit);
	} else if (*names.inner_unit) {
		buffer__printf(to, " (%s of %s)", names.inner_unit, service ?: "another manager");
	} else if (*names.unit) {
		buffer__printf(to, " (%s)", names.unit);
	}
	if (*names.pod_uid)
		buffer__printf(to, ", pod %s", names.pod_uid);
}

void command__to_text(struct page *page, const struct snapshot *snapshot)
{
	const struct process_context *context = &snapshot->context;
	struct buffer line __buffer = {};

	if (!context->uptime)
		return;
	page__label(page, "Command");
	put_arguments(page, context);
	if (context->cwd)
		buffer__printf(&line, "in %s, ", context->cwd);
	buffer__printf(&line, "under %s[%u]", context->parent_comm, context->parent_pid);
	cgroup__describe(&line, snapshot->process.cgroup);
	buffer__printf(&line, ", up %s", duration_text(context->uptime).s);
	if (context->rss)
		buffer__printf(&line, ", %s in use", size_text(context->rss).s);
	page__tab(page, BODY_COLUMN);
	page__wrap(page, STYLE_PLAIN, buffer__string(&line));
}

void last_words__to_text(struct page *page, const struct last_words *words)
{
	char *copy __free = xstrdup(words->text ?: ""), *rest = copy, *line, *note __free = NULL;
	VEC(char *) lines = {};
	size_t skipped;

	while ((line = strsep(&rest, "\n"))) {
		for (char *tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		if (line[strspn(line, " ")])
			vec__push(&lines, line);
	}
	if (!lines.nr)
		return;
	skipped = page->verbose ? 0 : lines.nr - min(lines.nr, FEW_LINES);
	page__label(page, "Last words");
	if (skipped) {
		page__tab(page, BODY_COLUMN);
		page__wrap(page, STYLE_FAINT,
			   textf("... %s (-v)",
				 count_text(skipped, "earlier line", "earlier lines").s)
				   .s);
	}
	for (size_t i = skipped; i < lines.nr; i++) {
		page__tab(page, BODY_COLUMN);
		page__wrap(page, STYLE_PLAIN, lines.at[i]);
	}
	note = xasprintf("(From %s %s.%s%s)", words->source == STREAM_SOCKET ? "the" : "a",
			 last_words__source(words) ?: "stream",
			 last_words__caveat(words) ? " " : "", last_words__caveat(words) ?: "");
	page__tab(page, BODY_COLUMN);
	page__wrap(page, STYLE_FAINT, note);
	vec__exit(&lines);
}
