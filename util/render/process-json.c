// SPDX-License-Identifier: GPL-2.0-only
#include "render/process-json.h"

#include "model/cgroup.h"
#include "render/crash-json.h"
#include "base/json.h"
#include "render/process-terms.h"

static void put_if_known(struct buffer *out, const char *key, u64 value)
{
	if (value)
		json__uint(out, key, value);
	else
		json__null(out, key);
}

static void put_if_any(struct buffer *out, const char *key, const char *text)
{
	json__string(out, key, *text ? text : NULL);
}

void context__to_json(struct buffer *out, const struct snapshot *snapshot)
{
	const struct process_context *context = &snapshot->context;
	struct strings arguments = {};
	struct cgroup_names names;

	arguments__split(&arguments, context);
	json__begin(out, "argv", '[');
	vec__for_each(argument, &arguments.list)
		json__string(out, NULL, *argument);
	json__end(out, ']');
	strings__exit(&arguments);
	json__string(out, "cwd", context->cwd);
	if (context->parent_pid) {
		json__begin(out, "parent", '{');
		json__uint(out, "pid", context->parent_local_pid ?: context->parent_pid);
		json__uint(out, "rootns_pid", context->parent_pid);
		json__string(out, "comm", context->parent_comm);
		json__end(out, '}');
	} else {
		json__null(out, "parent");
	}
	put_if_known(out, "uptime_ns", context->uptime);
	put_if_known(out, "rss_bytes", context->rss);
	put_if_known(out, "memory_limit_bytes", context->memory_limit);
	cgroup_names__init(&names, snapshot->process.cgroup);
	put_if_any(out, "unit", names.unit);
	put_if_any(out, "inner_unit", names.inner_unit);
	put_if_any(out, "container_id", names.container_id);
	put_if_any(out, "pod_uid", names.pod_uid);
}

static void put_script(struct buffer *out, const struct script *script)
{
	json__begin(out, "script_frames", '[');
	vec__for_each(frame, &script->frames) {
		json__begin(out, NULL, '{');
		json__string(out, "language", script->interpreter->name);
		json__string(out, "function", frame->function);
		json__string(out, "file", frame->file);
		put_if_known(out, "line", frame->line);
		json__end(out, '}');
	}
	json__end(out, ']');
}

static void put_thread(struct buffer *out, const struct analysis *analysis, const struct peer *peer,
		       const struct stack *stack)
{
	char *call __free = peer__syscall_name(peer, &analysis->snapshot);

	json__begin(out, NULL, '{');
	json__uint(out, "rootns_tid", peer->tid);
	json__uint(out, "ns_tid", peer->ns_tid);
	json__string(out, "comm", peer->comm);
	json__bool(out, "crashed", peer->crashed);
	json__string(out, "state", run_state__name(peer->state));
	json__string(out, "syscall", call);
	put_if_known(out, "waits_for", peer->waits_for ? peer->waits_for->ns_tid : 0);
	stack__to_json(out, stack);
	put_script(out, scripts__of(&analysis->scripts, peer->tid));
	json__end(out, '}');
}

void whole_process__to_json(struct buffer *out, const struct details *details)
{
	const struct analysis *analysis = details->analysis;
	const struct last_words *words = &analysis->snapshot.last_words;
	const struct peers *peers = &analysis->peers;

	put_script(out, analysis__script(analysis));
	json__begin(out, "threads", '[');
	for (size_t i = 0; i < peers->list.nr; i++)
		put_thread(out, analysis, &peers->list.at[i], &details->threads.at[i]);
	json__end(out, ']');
	json__begin(out, "deadlock", '[');
	vec__for_each(member, &peers->deadlock)
		json__uint(out, NULL, (*member)->ns_tid);
	json__end(out, ']');
	json__string(out, "last_words", words->text);
	json__string(out, "last_words_source", last_words__source(words));
	json__string(out, "last_words_caveat", last_words__caveat(words));
	if (analysis->exception.kind) {
		json__begin(out, "exception", '{');
		json__string(out, "type", analysis->exception.type);
		json__string(out, "message", analysis->exception.message);
		json__end(out, '}');
	} else {
		json__null(out, "exception");
	}
}
