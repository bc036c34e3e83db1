// SPDX-License-Identifier: GPL-2.0-only
/* What the process was, and what it said last. */
#include "render/report-text.h"

#include "model/cgroup.h"
#include "runtimes/headlines.h"

#define FEW_LINES	   6
#define FEW_COMMAND_BYTES  240
#define SHORT_CONTAINER_ID 12

static void put_arguments(struct page *page, const struct texts *arguments)
{
	struct buffer line __buffer = {};

	vec__for_each(argument, &arguments->list) {
		if (line.size > FEW_COMMAND_BYTES && !page->verbose) {
			buffer__puts(&line, " ... (-v)");
			break;
		}
		buffer__puts(&line, line.size ? " " : "");
		/* A lone one is often a title that the program has written there. */
		if (arguments->list.nr == 1)
			buffer__puts(&line, *argument);
		else
			buffer__put_shell_word(&line, *argument);
	}
	if (line.size) {
		page__tab(page, BODY_COLUMN);
		page__wrap(page, STYLE_PLAIN, buffer__string(&line));
	}
}

/* Appends the unit, container and pod that its cgroup names, to a sentence. */
static void describe_cgroup(struct buffer *to, const struct report_process *process)
{
	struct cgroup_names names;
	const char *service;

	cgroup_names__init(&names, process->cgroup);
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
	if (*names.pod_uid && !process->pod.name)
		buffer__printf(to, ", pod %s", names.pod_uid);
}

/* A hostname that is the pod's name, or the machine's, says nothing. */
static void put_container(struct page *page, const struct report *report)
{
	const struct report_process *process = &report->process;
	const char *usual = process->pod.name ?: report->host;
	struct buffer line __buffer = {};

	if (process->pod.name)
		buffer__printf(&line, "%s in namespace %s%s", process->pod.name,
			       process->pod.namespace_name ?: "?",
			       process->container_name ? ", container " : "");
	buffer__puts(&line, process->container_name ?: "");
	if (process->hostname && strcmp(process->hostname, usual ?: "") != 0)
		buffer__printf(&line, "%s%s", line.size ? ", hostname " : "", process->hostname);
	if (line.size)
		page__put_part(page,
			       process->pod.name       ? "Pod" :
			       process->container_name ? "Container" :
							 "Hostname",
			       "%s", buffer__string(&line));
}

void report__put_command(struct page *page, const struct report *report)
{
	const struct report_process *process = &report->process;
	struct buffer line __buffer = {};

	put_container(page, report);
	if (process->cwd)
		buffer__printf(&line, ", in %s", process->cwd);
	if (process->parent.is_known)
		buffer__printf(&line, ", under %s[%u]", process->parent.comm ?: "pid ",
			       process->parent.pid);
	if (!line.size && !process->arguments.list.nr)
		return;
	describe_cgroup(&line, process);
	if (process->uptime)
		buffer__printf(&line, ", up %s", duration_text(process->uptime).s);
	if (process->rss)
		buffer__printf(&line, ", %s in use", size_text(process->rss).s);
	page__label(page, "Command");
	put_arguments(page, &process->arguments);
	if (line.size) {
		page__tab(page, BODY_COLUMN);
		page__wrap(page, STYLE_PLAIN,
			   buffer__string(&line) + strspn(buffer__string(&line), ", "));
	}
}

static void put_line(struct page *page, enum style style, const char *line)
{
	page__tab(page, BODY_COLUMN);
	page__wrap(page, style, line);
}

static void put_left_out(struct page *page, size_t nr, const char *which)
{
	put_line(page, STYLE_FAINT,
		 textf("... %zu %s line%s (-v)", nr, which, nr == 1 ? "" : "s").s);
}

static void put_source_of_words(struct page *page, const struct report *report)
{
	const char *source = report->last_words_source ?: "stream";
	bool is_output = !strcmp(report->last_words_stream ?: "", "stdout");
	bool is_log = !strcmp(source, "container_log");
	char *note __free = xasprintf("(From %s%s %s.%s%s)", is_output ? "standard output, " : "",
				      is_log || !strcmp(source, "journal") ? "the" : "a",
				      is_log ? "container's log" : source,
				      report->last_words_caveat ? " " : "",
				      report->last_words_caveat ?: "");

	put_line(page, STYLE_FAINT, note);
}

void report__put_last_words(struct page *page, const struct report *report)
{
	char *copy __free = xstrdup(report->last_words ?: ""), *rest = copy, *line;
	const char *headline = headline__find(copy);
	size_t first = 0, nr_first = 0, last;
	VEC(char *) lines = {};

	tabs_to_spaces(copy);
	while ((line = strsep(&rest, "\n"))) {
		first = line == headline ? lines.nr : first;
		if (line[strspn(line, " ")])
			vec__push(&lines, line);
	}
	if (!lines.nr)
		return;
	last = page->verbose ? 0 : lines.nr - min(lines.nr, FEW_LINES);
	if (headline && first < last) {
		nr_first = FEW_LINES / 2;
		last += nr_first;
	}
	page__label(page, "Last words");
	for (size_t i = 0; i < nr_first; i++)
		put_line(page, STYLE_PLAIN, lines.at[first + i]);
	if (last)
		put_left_out(page, last - nr_first, nr_first ? "other" : "earlier");
	for (size_t i = last; i < lines.nr; i++)
		put_line(page, STYLE_PLAIN, lines.at[i]);
	put_source_of_words(page, report);
	vec__exit(&lines);
}
