// SPDX-License-Identifier: GPL-2.0-only
#include "model/cgroup.h"

#include <stdio.h>

#include "base/text.h"

#define HEX_DIGITS	  "0123456789abcdef"
#define CONTAINER_DIGITS  64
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

void cgroup_names__init(struct cgroup_names *names, const char *path)
{
	char *copy __free = xstrdup(path ?: ""), *rest = copy, *name;

	*names = (struct cgroup_names){};
	while ((name = strsep(&rest, "/"))) {
		if (ends_with(name, ".service") || ends_with(name, ".scope"))
			snprintf(names->unit, sizeof(names->unit), "%s", name);
		find_container(names, name);
		if (strstr(path ?: "", "kubepods"))
			find_pod(names, name);
	}
}
