// SPDX-License-Identifier: GPL-2.0-only
#include "source/container.h"

#include <fcntl.h>
#include <json-c/json.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>

#include "base/files.h"
#include "base/text.h"
#include "model/cgroup.h"

#define POD_LOGS	"/var/log/pods"
#define CONTAINER_LINKS "/var/log/containers"
#define DOCKER_SETTINGS "/etc/docker/daemon.json"
#define DOCKER_ROOT	"/var/lib/docker"
#define LINK_SUFFIX	".log"
#define LEAST_ID_DIGITS 6

struct search {
	const char *root;
	struct cgroup_names ids;
	struct container_names *names;
	char *log;
};

/* For the caller to free; or NULL. */
static char *link_target(int dir, const char *name)
{
	char *target __free = read_link(dir, name);

	return target && *target == '/' ? xstrdup(target) : NULL;
}

/* NAMESPACE_POD_UID. None of the three can have an underscore. */
static bool read_pod(const struct search *s, const char *directory, struct container_names *names)
{
	const char *pod = strchr(directory, '_'), *uid = strrchr(directory, '_');

	if (pod == uid || (*s->ids.pod_uid && strcmp(uid + 1, s->ids.pod_uid) != 0))
		return false;
	snprintf(names->pod_namespace, sizeof(names->pod_namespace), "%.*s", (int)(pod - directory),
		 directory);
	snprintf(names->pod, sizeof(names->pod), "%.*s", (int)(uid - pod - 1), pod + 1);
	return true;
}

static void try_pod(int dir __maybe_unused, const char *name, void *arg)
{
	struct search *s = arg;

	read_pod(s, name, s->names);
}

/* POD_NAMESPACE_CONTAINER-ID.log, which the kubelet cuts to the longest name of a file. */
static bool is_link_of(const char *name, const struct container_names *names, const char *id)
{
	char *whole __free = xasprintf("%s_%s_%s-%s", names->pod, names->pod_namespace,
				       names->container, id);
	size_t kept = min(strlen(whole), NAME_MAX - strlen(LINK_SUFFIX));

	return strlen(whole) - kept <= strlen(id) - LEAST_ID_DIGITS &&
	       !strncmp(name, whole, kept) && !strcmp(name + kept, LINK_SUFFIX);
}

/* It leads to .../NAMESPACE_POD_UID/CONTAINER/RESTARTS.log, where no name is cut. */
static void try_link(int dir, const char *name, void *arg)
{
	struct search *s = arg;
	char *target __free = NULL, *copy __free = NULL, *parent;
	struct container_names found = {};

	if (s->log || (strlen(name) < NAME_MAX && !strstr(name, s->ids.container_id)))
		return;
	target = link_target(dir, name);
	if (!target)
		return;
	copy = xstrdup(target);
	parent = dirname(copy);
	snprintf(found.container, sizeof(found.container), "%s", path__base(parent));
	if (!read_pod(s, path__base(dirname(parent)), &found) ||
	    !is_link_of(name, &found, s->ids.container_id))
		return;
	*s->names = found;
	s->log = xasprintf("%s%s", s->root, target);
}

static void search_in(struct search *s, const char *directory,
		      void (*visit)(int dir, const char *name, void *arg))
{
	char *path __free = xasprintf("%s%s", s->root, directory);
	int dir __close = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	for_each_name(dir, visit, s);
}

/* A string of the object in a file, for the caller to free; or NULL. */
static char *read_setting(const char *directory, const char *name, const char *key)
{
	char *path __free = xasprintf("%s%s", directory, name), *text = NULL;
	struct stat st;
	int fd __close = open_regular(path, &st);
	struct json_object *settings = fd < 0 ? NULL : json_object_from_fd(fd), *value;

	if (json_object_object_get_ex(settings, key, &value) &&
	    json_object_is_type(value, json_type_string))
		text = xstrdup(json_object_get_string(value));
	json_object_put(settings);
	return text;
}

/* Its labels are passed over: an image can claim any pod in those. */
static void search_docker(struct search *s)
{
	char *moved __free = read_setting(s->root, DOCKER_SETTINGS, "data-root");
	char *home __free = xasprintf("%s%s/containers/%s", s->root, moved ?: DOCKER_ROOT,
				      s->ids.container_id);
	char *name __free = read_setting(home, "/config.v2.json", "Name");

	if (!name)
		return;
	snprintf(s->names->container, sizeof(s->names->container), "%s", name + (*name == '/'));
	s->log = xasprintf("%s/%s-json.log", home, s->ids.container_id);
}

char *read_cgroup_of(u32 pid)
{
	struct buffer text __buffer = {};
	char *rest, *line, *best = NULL;

	read_file(textf("/proc/%u/cgroup", pid).s, 64 * KiB, &text);
	rest = (char *)buffer__string(&text);
	/* NUMBER:CONTROLLERS:PATH. That of cgroup v2 comes last, and wins a tie. */
	while ((line = strsep(&rest, "\n"))) {
		line = strchr(line, '/');
		if (line && !(best && cgroup__says_more(best, line)))
			best = line;
	}
	return best ? xstrdup(best) : NULL;
}

bool container__is_findable(const char *cgroup)
{
	struct cgroup_names ids;

	cgroup_names__init(&ids, cgroup);
	return ids.is_trusted && *ids.container_id;
}

char *container__find(const char *root, const char *cgroup, struct container_names *names)
{
	struct search s = { root, .names = names };
	char *further __free = NULL;

	if (!container__is_findable(cgroup))
		return NULL;
	cgroup_names__init(&s.ids, cgroup);
	search_in(&s, CONTAINER_LINKS, try_link);
	/* The kubelet makes the link only once the container has started, but this before. */
	if (!s.log && *s.ids.pod_uid)
		search_in(&s, POD_LOGS, try_pod);
	else if (!s.log)
		search_docker(&s);
	/* With Docker for a runtime, the pod's log is a link to Docker's own. */
	further = s.log ? link_target(AT_FDCWD, s.log) : NULL;
	if (!further)
		return s.log;
	free(s.log);
	return xasprintf("%s%s", root, further);
}
