// SPDX-License-Identifier: GPL-2.0-only
#include "render/scrubbed-text.h"

#include "base/parse.h"
#include "render/document-stack.h"
#include "render/process-text.h"
#include "render/scrubbed-words.h"
#include "render/stack-text.h"

#define FEW_SCRIPT_FRAMES 20
#define FEW_STACKS	  12

/* Threads that are at the same place. */
struct alike {
	struct json_object *first;
	size_t nr;
};

static __printf(3, 4) void put_line(struct page *page, const char *label, const char *format, ...)
{
	struct buffer text __buffer = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	page__label(page, label);
	page__tab(page, BODY_COLUMN);
	page__wrap(page, STYLE_PLAIN, buffer__string(&text));
}

static void put_heading(struct page *page, struct json_object *crash)
{
	u64 pid = document__number(crash, "process.rootns_pid");
	u64 tid = document__number(crash, "thread.rootns_tid");
	bool killed = !strcmp(document__text(crash, "outcome"), "killed");
	struct text ending = textf(killed ? "killed by %s" : "exited from its handler for %s",
				   document__text(crash, "signal"));
	struct date date;

	page__put(page, STYLE_STRONG, "Crash %llu  %s[%llu]", document__number(crash, "id"),
		  document__text(crash, "process.comm"), pid);
	if (tid != pid)
		page__put(page, STYLE_STRONG, " thread %s[%llu]",
			  document__text(crash, "thread.comm"), tid);
	if (parse_date(document__text(crash, "time"), &date))
		page__put(page, STYLE_PLAIN, "  %s", date_text(date.first).s);
	page__put(page, STYLE_PLAIN, "  CPU %llu", document__number(crash, "cpu"));
	if (page->column + 2 + strlen(ending.s) > page__width(page))
		page__newline(page);
	page__put(page, STYLE_PLAIN, "  %s", ending.s);
	page__newline(page);
}

static void put_script_frames(struct page *page, struct json_object *owner)
{
	size_t nr = document__length(owner, "script_frames");
	size_t shown = page->verbose ? nr : min(nr, FEW_SCRIPT_FRAMES);

	for (size_t i = 0; i < shown; i++) {
		struct json_object *frame = document__at(owner, "script_frames", i);
		struct buffer text __buffer = {};

		script_frame__describe(&text, frame);
		put_line(page, i ? "" : "Script", "%s (%s) %s", buffer__string(&text),
			 document__text(frame, "language"),
			 page->verbose ? document__text(frame, "file") : "");
	}
	if (shown < nr)
		put_line(page, "", "... %zu more frames (-v)", nr - shown);
}

static void put_stack(struct page *page, const char *label, struct json_object *crash,
		      struct json_object *owner)
{
	struct document_stack stack;

	document_stack__init(&stack, crash, owner);
	if (stack.place) {
		page__label(page, label);
		stack__to_text(page, &stack.stack, NULL);
	}
	document_stack__exit(&stack);
	put_script_frames(page, owner);
}

static u64 hash_place(struct json_object *thread)
{
	u64 hash = hash_string(document__number(thread, "waits_for"),
			       document__text(thread, "syscall"));

	document__for_each(frame, thread, "frames")
		hash = hash_mix(hash, document__hex(frame, "offset"));
	document__for_each(frame, thread, "script_frames")
		hash = hash_string(hash_mix(hash, document__number(frame, "line")),
				   document__text(frame, "file"));
	return hash;
}

static void put_alike(struct page *page, struct json_object *crash, const struct alike *alike)
{
	const char *call = document__string(alike->first, "syscall");
	u64 awaited = document__number(alike->first, "waits_for");
	struct buffer text __buffer = {};

	if (alike->nr > 1)
		buffer__printf(&text, " and %zu more", alike->nr - 1);
	if (call)
		buffer__printf(&text, ", in %s", call);
	if (awaited)
		buffer__printf(&text, ", waiting for %s", scrubbed__thread_text(crash, awaited).s);
	put_line(page, "Thread", "%s%s", thread__name_text(alike->first).s, buffer__string(&text));
	put_stack(page, "", crash, alike->first);
}

static void put_threads(struct page *page, struct json_object *crash)
{
	struct hashmap positions = {};
	VEC(struct alike) list = {};
	size_t unshown = 0;

	for (size_t i = 1; i < document__length(crash, "threads"); i++) {
		struct json_object *thread = document__at(crash, "threads", i);
		/* With -v, no thread's name stays unseen. */
		u64 key = hash_string(hash_place(thread),
				      page->verbose ? document__text(thread, "comm") : "");

		if (!hashmap__get(&positions, key)) {
			vec__push(&list, (struct alike){ thread });
			hashmap__put(&positions, key, (void *)list.nr);
		}
		list.at[(size_t)hashmap__get(&positions, key) - 1].nr++;
	}
	vec__for_each(alike, &list) {
		if (page->verbose || alike - list.at < FEW_STACKS)
			put_alike(page, crash, alike);
		else
			unshown += alike->nr;
	}
	if (unshown)
		put_line(page, "", "... %s (-v)",
			 count_text(unshown, "more thread", "more threads").s);
	hashmap__exit(&positions, NULL);
	vec__exit(&list);
}

static void put_others(struct page *page, struct json_object *crash)
{
	struct json_object *culprit = document__get(crash, "cause.culprit");

	if (culprit) {
		put_line(page, "Culprit", "%s, by %s", document__text(culprit, "call"),
			 thread__name_text(culprit).s);
		put_stack(page, "", crash, culprit);
	}
	document__for_each(related, crash, "related") {
		put_line(page, "Related", "%s in %s (%s)", document__text(related, "signal"),
			 scrubbed__thread_text(crash, document__number(related, "ns_tid")).s,
			 document__text(related, "role"));
		put_stack(page, "", crash, related);
	}
	put_threads(page, crash);
}

/* With -v, this has every name of the process's that a scrubbed bundle holds. */
static void put_program(struct page *page, struct json_object *crash)
{
	const char *parent = document__string(crash, "process.parent.comm");
	const char *cgroup = document__string(crash, "process.cgroup");
	struct buffer text __buffer = {};

	buffer__puts(&text, document__text(crash, "process.exe"));
	if (parent)
		buffer__printf(&text, ", under %s[%llu]", parent,
			       document__number(crash, "process.parent.rootns_pid"));
	cgroup__describe(&text, cgroup);
	if (page->verbose)
		buffer__printf(&text, ", uid %llu", document__number(crash, "process.uid"));
	if (page->verbose && cgroup && strcmp(cgroup, "/") != 0)
		buffer__printf(&text, ", cgroup %s", cgroup);
	put_line(page, "Program", "%s, on %s", buffer__string(&text),
		 document__text(crash, "host"));
}

static void put_identity(struct page *page, struct json_object *crash)
{
	const char *fingerprint = document__string(crash, "fingerprint");
	struct buffer gaps __buffer = {};

	put_program(page, crash);
	if (document__string(crash, "process.package.name"))
		put_line(page, "Package", "%s %s", document__text(crash, "process.package.name"),
			 document__string(crash, "process.package.version") ?: "");
	if (page->verbose && document__string(crash, "cause.target"))
		put_line(page, "Target", "%s", document__text(crash, "cause.target"));
	put_line(page, "Signature", "%s (%s)", document__string(crash, "signature") ?: "unknown",
		 document__text(crash, "cause.kind"));
	if (fingerprint)
		put_line(page, "Fingerprint", "%s", fingerprint);
	if (page->verbose)
		put_line(page, "UUID", "%s", document__text(crash, "uuid"));
	document__for_each(code, crash, "gap_codes")
		buffer__printf(&gaps, "%s%s", gaps.size ? ", " : "", document__text(code, ""));
	if (gaps.size)
		put_line(page, "Gaps", "%s", buffer__string(&gaps));
	put_line(page, "Scrubbed",
		 "Memory, addresses, values, arguments and messages are left out.");
}

void scrubbed__to_text(struct page *page, struct json_object *crash)
{
	put_heading(page, crash);
	page__newline(page);
	page__tab(page, LABEL_COLUMN);
	page__wrap(page, STYLE_ALARM, document__text(crash, "cause.summary"));
	page__newline(page);
	put_stack(page, "Crashed in", crash, crash);
	put_others(page, crash);
	page__newline(page);
	put_identity(page, crash);
	page__newline(page);
}
