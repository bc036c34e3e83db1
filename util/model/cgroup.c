// SPDX-License-Identifier: GPL-2.0-only
#include "model/cgroup.h"

#include <stdio.h>

#include "base/text.h"

#define HEX_DIGITS	  "0123456789abcdef"
#define CONTAINER_DIGITS  (CONTAINER_ID_SIZE - 1)
#define UUID_LENGTH	  36
#define STATIC_POD_DIGITS 32

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length > strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

/* ID, docker-ID.scope, cri-containerd-ID.scope or x.slice:crio:ID. conmon is no container. */
static void find_container(struct cgroup_names *names, const char *name)
{
	for (const char *at = name; *at && !strstr(name, "conmon"); at++) {
		if ((at == name || at[-1] == '-' || at[-1] == ':') &&
		    strspn(at, HEX_DIGITS) == CONTAINER_DIGITS && strchr(".", at[CONTAINER_DIGITS]))
			memcpy(names->container_id, at, CONTAINER_DIGITS);
	}
}

/* podUID, or kubepods-burstable-podUID.slice with _ for each - in it. */
static void find_pod(struct cgroup_names *names, const char *name)
{
	for (const char *at = name; (at = strstr(at, "pod")); at++) {
		const char *uid = at + strlen("pod");
		size_t length = strspn(uid, HEX_DIGITS "-_");

		if ((at != name && at[-1] != '-') ||
		    (length != UUID_LENGTH && length != STATIC_POD_DIGITS))
			continue;
		for (size_t i = 0; i < length; i++)
			names->pod_uid[i] = (char)(uid[i] == '_' ? '-' : uid[i]);
		names->pod_uid[length] = '\0';
	}
}

/* The kinds that have processes. */
static bool is_unit(const char *name)
{
	return ends_with(name, ".service") || ends_with(name, ".scope") ||
	       ends_with(name, ".socket") || ends_with(name, ".mount") || ends_with(name, ".swap");
}

/* Whether those who run in the cgroup @name may have made, and so named, the cgroups below it. */
static bool may_be_delegated(const char *name, const char *rest)
{
	/* With cgroupfs under a kubelet that uses systemd, containerd holds x.slice:y:ID. */
	if (ends_with(name, ".service") && !starts_with(name, "user@") &&
	    memmem(rest, strcspn(rest, "/"), ".slice:", strlen(".slice:")))
		return false;
	return is_unit(name) || starts_with(name, "lxc");
}

void cgroup_names__init(struct cgroup_names *names, const char *path)
{
	char *copy __free = xstrdup(path ?: ""), *rest = copy, *name;
	bool is_among_slices = true, is_delegated = false;

	*names = (struct cgroup_names){};
	while ((name = strsep(&rest, "/"))) {
		/* systemd puts an underscore before a name that might be one of the kernel's. */
		if (is_unit(name))
			snprintf(is_among_slices ? names->unit : names->inner_unit,
				 sizeof(names->unit), "%s", name + (*name == '_'));
		is_among_slices &= !*name || ends_with(name, ".slice");
		if (*names->container_id)
			continue;
		find_container(names, name);
		names->is_trusted = !is_delegated;
		if (!is_delegated && strstr(path ?: "", "kubepods"))
			find_pod(names, name);
		is_delegated |= may_be_delegated(name, rest ?: "");
	}
}

const char *cgroup__within_node(const char *path)
{
	struct cgroup_names outer, inner;
	const char *below;

	cgroup_names__init(&outer, path);
	if (!*outer.container_id || *outer.pod_uid)
		return path;
	below = strchrnul(strstr(path, outer.container_id), '/');
	cgroup_names__init(&inner, below);
	return *inner.pod_uid ? below : path;
}

const char *cgroup_names__service(const struct cgroup_names *names)
{
	for (const char *at = names->unit; *at; at++) {
		if (strspn(at, HEX_DIGITS) >= CONTAINER_DIGITS)
			return NULL;
	}
	return *names->unit ? names->unit : NULL;
}

/* Under v1 a container may be missing from any one hierarchy, and a unit from all but systemd's. */
static int worth_of(const char *path)
{
	struct cgroup_names names;

	cgroup_names__init(&names, path);
	return (*names.container_id ? 4 : 0) + (*names.unit ? 2 : 0) + (*names.inner_unit ? 1 : 0);
}

bool cgroup__says_more(const char *path, const char *other)
{
	return worth_of(path) > worth_of(other);
}
