// SPDX-License-Identifier: GPL-2.0-only
#include "model/report-fields.h"

/* Frees the lists of an object and zeroes its fields, but for those with any of the flags @kept. */
static void clear(u8 *object, const struct report_field *fields, u32 kept)
{
	report_fields__for_each(field, fields) {
		struct any_list *list = (void *)(object + field->offset);
		u32 inner = field->flags & kept;

		if (field->type == AS_OBJECT)
			clear(object + field->offset, field->members, inner);
		for (size_t i = 0; field->type == AS_LIST && i < list->nr; i++)
			clear(list->at + i * field->element_size, field->members, inner);
		if (inner)
			continue;
		if (field->type == AS_LIST || field->type == AS_REGISTERS)
			free(list->at);
		memset(object + field->offset, 0, field->size);
	}
}

void report__drop_private(struct report *report)
{
	clear((u8 *)report, report_fields, PUBLIC);
}

void report__exit(struct report *report)
{
	clear((u8 *)report, report_fields, 0);
	strings__exit(&report->strings);
	vec__for_each(module, &report->modules)
		free(*module);
	vec__exit(&report->modules);
}

static void visit_frames(struct report *report, u8 *object, const struct report_field *fields,
			 void (*visit)(struct report *, struct frame *))
{
	if (report_fields__are_of_frame(fields)) {
		visit(report, (struct frame *)object);
		return;
	}
	report_fields__for_each(field, fields) {
		const struct any_list *list = (void *)(object + field->offset);

		if (field->type == AS_OBJECT)
			visit_frames(report, object + field->offset, field->members, visit);
		for (size_t i = 0; field->type == AS_LIST && i < list->nr; i++)
			visit_frames(report, list->at + i * field->element_size, field->members,
				     visit);
	}
}

void report__for_each_frame(struct report *report, void (*visit)(struct report *, struct frame *))
{
	visit_frames(report, (u8 *)report, report_fields, visit);
}

const struct report_thread *report__find_thread(const struct report *report, u32 ns_tid)
{
	vec__for_each(thread, &report->threads) {
		if (thread->ns_tid == ns_tid)
			return thread;
	}
	return NULL;
}

const char *report__find_source(const struct report *report, const char *file, u32 line)
{
	vec__for_each(listed, &report->source_lines) {
		if (listed->line == line && file && listed->file && !strcmp(listed->file, file))
			return listed->text;
	}
	return NULL;
}

bool report__has_gap(const struct report *report, const char *code)
{
	vec__for_each(listed, &report->gap_codes.list) {
		if (!strcmp(*listed, code))
			return true;
	}
	return false;
}

struct text thread_text(u32 tid, const char *comm, u32 pid, const char *process_comm)
{
	if (comm && *comm && strcmp(comm, process_comm ?: "") != 0)
		return textf("%s[%u]", comm, tid);
	return textf(tid == pid ? "main[%u]" : "thread %u", tid);
}

char *describe_wait(enum wait_kind kind, const char *name)
{
	if (kind == WAITS_FOR_MUTEX && !name)
		return xstrdup("waits for a mutex that it holds itself");
	if (kind == WAITS_FOR_MUTEX)
		return xasprintf("waits for a mutex that %s holds", name);
	return xasprintf("waits for %s%s", name ?: "itself",
			 kind == WAITS_TO_JOIN ? " to end" : "");
}
