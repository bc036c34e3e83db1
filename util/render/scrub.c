// SPDX-License-Identifier: GPL-2.0-only
#include "render/scrub.h"

#include <json-c/json.h>

#include "render/scrubbed-words.h"

/*
 * A key that may stay. No address is among them: a wild pointer, or the ip after a smashed
 * return, is eight bytes of whatever overwrote it. Nor is any sentence, which may quote one.
 */
struct kept {
	const char *key;
	const struct kept *members; /* of its object, or of those in its list; else NULL */
};

#define KEYS(...) ((const struct kept[]){ __VA_ARGS__, {} })

/* clang-format off */
static const struct kept frame[] = {
	{ "function" }, { "module" }, { "offset" }, { "build_id" }, { "file" }, { "line" },
	{ "inlined" }, { "found_by" }, { "role" }, {},
};

static const struct kept script_frame[] = {
	{ "language" }, { "function" }, { "file" }, { "line" }, {},
};

static const struct kept process[] = {
	{ "rootns_pid" }, { "ns_pid" }, { "comm" }, { "exe" }, { "uid" }, { "cgroup" },
	{ "parent", KEYS({ "pid" }, { "rootns_pid" }, { "comm" }) },
	{ "package", KEYS({ "name" }, { "version" }) },
	{ "uptime_ns" }, { "rss_bytes" }, { "memory_limit_bytes" },
	{ "unit" }, { "inner_unit" }, { "container_id" }, { "pod_uid" }, {},
};

static const struct kept thread[] = {
	{ "rootns_tid" }, { "ns_tid" }, { "comm" }, { "crashed" }, { "state" }, { "syscall" },
	{ "waits_for" }, { "frames", frame }, { "script_frames", script_frame }, {},
};

static const struct kept culprit[] = {
	{ "call" }, { "rootns_pid" }, { "rootns_tid" }, { "ns_tid" }, { "comm" }, { "tai" },
	{ "frames", frame }, {},
};

static const struct kept signal_taken[] = {
	{ "role" }, { "ns_tid" }, { "tai" }, { "signal" }, { "si_code" }, { "frames", frame }, {},
};

static const struct kept crash_keys[] = {
	{ "schema" }, { "version", KEYS({ "rev" }, { "date" }) }, { "host" }, { "arch" },
	{ "id" }, { "uuid" }, { "signature" }, { "fingerprint" }, { "tai" }, { "time" }, { "cpu" },
	{ "process", process }, { "thread", thread }, { "threads", thread }, { "deadlock" },
	{ "signal" }, { "si_code" }, { "outcome" }, { "access" },
	{ "signals", signal_taken }, { "related", signal_taken },
	{ "function" }, { "frames", frame }, { "script_frames", script_frame },
	{ "cause", KEYS({ "kind" }, { "confidence" }, { "expression" }, { "target" },
			{ "culprit", culprit }) },
	{ "exception", KEYS({ "type" }) },
	{ "gap_codes" }, {},
};
/* clang-format on */

static const struct kept *find_kept(const struct kept *members, const char *key)
{
	for (; members->key; members++) {
		if (!strcmp(members->key, key))
			return members;
	}
	return NULL;
}

static struct json_object *nothing_like(struct json_object *value)
{
	return json_object_is_type(value, json_type_array) ? json_object_new_array() : NULL;
}

static struct json_object *copy_kept(struct json_object *value, const struct kept *members)
{
	struct json_object_iter member;
	struct json_object *copy;

	if (json_object_is_type(value, json_type_array)) {
		copy = json_object_new_array();
		for (size_t i = 0; i < json_object_array_length(value); i++)
			json_object_array_add(copy, copy_kept(json_object_array_get_idx(value, i),
							      members));
		return copy;
	}
	if (!json_object_is_type(value, json_type_object))
		return members ? NULL : json_object_get(value);
	if (!members)
		return NULL;
	copy = json_object_new_object();
	json_object_object_foreachC(value, member)
	{
		const struct kept *kept = find_kept(members, member.key);

		json_object_object_add(copy, member.key,
				       kept ? copy_kept(member.val, kept->members) :
					      nothing_like(member.val));
	}
	return copy;
}

struct json_object *scrub(struct json_object *crash)
{
	struct json_object *scrubbed = copy_kept(crash, crash_keys) ?: json_object_new_object();
	struct json_object *cause = document__get(scrubbed, "cause");
	char *summary __free = scrubbed__summary(scrubbed);

	if (json_object_is_type(cause, json_type_object))
		json_object_object_add(cause, "summary", json_object_new_string(summary));
	json_object_object_add(scrubbed, "scrubbed", json_object_new_boolean(true));
	return scrubbed;
}
