// SPDX-License-Identifier: GPL-2.0-only
#include "capture/tracepoints.h"
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include "base/files.h"
#include "base/hashmap.h"
#include "base/log.h"
#include "base/text.h"

#define MAX_FORMAT_SIZE (64 * KiB)

static u64 number_after(const char *text, const char *key)
{
	const char *at = strstr(text, key);

	return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

/* BPF needs only to know where a record ends. */
static void measure(struct tracepoint *tracepoint)
{
	struct tracepoint_layout *layout = &tracepoint->layout;

	for (const char *at = tracepoint->format; (at = strstr(at, "\tfield:")); at++) {
		u64 offset = number_after(at, "offset:");

		layout->fixed_size = max(layout->fixed_size, offset + number_after(at, "\tsize:"));
		if (starts_with(at, "\tfield:__data_loc") &&
		    layout->nr_dynamic < MAX_DYNAMIC_FIELDS)
			layout->dynamic[layout->nr_dynamic++] = offset;
	}
	layout->id = hash_string(hash_string(0, tracepoint->name), tracepoint->format);
	tracepoint->kernel_id = number_after(tracepoint->format, "\nID: ");
}

/* @name is "SUBSYSTEM/NAME/format". */
static int add_one(struct tracepoints *tracepoints, const char *path, const char *name)
{
	char *own_name __free = xstrndup(name, strlen(name) - strlen("/format"));
	struct buffer format __buffer = {};
	int err;

	*strchrnul(own_name, '/') = ':';
	vec__for_each(known, &tracepoints->list) {
		if (!strcmp(known->name, own_name))
			return 0;
	}
	if (tracepoints->list.nr == MAX_TRACEPOINTS)
		return fail(-EINVAL, "-e takes at most %d tracepoints; name fewer",
			    MAX_TRACEPOINTS);
	err = read_file(path, MAX_FORMAT_SIZE, &format);
	if (err)
		return fail(err, "cannot read the format of %s: %s", own_name, strerror(-err));
	measure(vec__push(&tracepoints->list, (struct tracepoint){
						      .name = xstrdup(own_name),
						      .format = buffer__take_string(&format),
					      }));
	return 0;
}

int tracepoints__add(struct tracepoints *tracepoints, const char *pattern)
{
	const char *colon = strchr(pattern, ':');
	int root __close = tracefs__open();
	char *paths __free = NULL;
	struct text events;
	glob_t found = {};
	int err = 0;

	if (!colon || strpbrk(pattern, "/."))
		return fail(-EINVAL,
			    "'%s' is no tracepoint; -e takes SUBSYSTEM:NAME, such as "
			    "sched:sched_wakeup",
			    pattern);
	events = textf("/proc/self/fd/%d/events/", root);
	if (root < 0 || faccessat(root, "events", R_OK, AT_EACCESS))
		return fail(-EACCES, "-e needs tracefs, which cannot be opened; run as root");
	paths = xasprintf("%s%.*s/%s/format", events.s, (int)(colon - pattern), pattern, colon + 1);
	if (glob(paths, 0, NULL, &found))
		err = fail(-EINVAL,
			   "unknown tracepoint '%s'; `perf list tracepoint` shows this kernel's",
			   pattern);
	for (size_t i = 0; i < found.gl_pathc && !err; i++)
		err = add_one(tracepoints, found.gl_pathv[i], found.gl_pathv[i] + strlen(events.s));
	globfree(&found);
	return err;
}

void tracepoints__exit(struct tracepoints *tracepoints)
{
	vec__for_each(tracepoint, &tracepoints->list) {
		free(tracepoint->name);
		free(tracepoint->format);
	}
	vec__exit(&tracepoints->list);
}

int tracepoints__attach(const struct tracepoints *tracepoints, struct skeleton *skeleton)
{
	vec__for_each(tracepoint, &tracepoints->list) {
		int fd = tracefs__open_anchor(tracepoint->kernel_id);
		int err = fd < 0 ? fd :
				   skeleton__attach_tracepoint(skeleton, fd,
							       tracepoint - tracepoints->list.at);

		if (err)
			return fail(err, "the kernel will not let BPF watch %s: %s; leave it out",
				    tracepoint->name, strerror(-err));
	}
	return 0;
}

void tracepoints__list(const struct tracepoints *tracepoints, struct tracepoint_formats *to)
{
	vec__for_each(tracepoint, &tracepoints->list)
		vec__push(&to->list,
			  (struct tracepoint_format){ tracepoint->layout.id, tracepoint->name,
						      tracepoint->format });
}
