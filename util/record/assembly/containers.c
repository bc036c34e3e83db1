// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/containers.h"

#include "base/clock.h"
#include "base/files.h"
#include "model/cgroup.h"

/* For the kubelet to link the log. Each waits twice as long as the last, so they span a minute. */
#define MAX_TRIES  9
#define FIRST_WAIT (250 * NSEC_PER_MSEC)
/* Of the descriptors that binaries may have. */
#define SHARE_OF_FILES 8

static void container__delete(void *value)
{
	struct container *container = value;

	close_at(&container->log);
	free(container);
}

void containers__exit(struct containers *containers)
{
	hashmap__exit(&containers->by_root, container__delete);
}

static bool ask_for_container(void *arg, int channel)
{
	const struct container *container = arg;

	return errand__say(channel, IDENTIFY_CONTAINER,
			   cursor__of(&container->local_pid, sizeof(container->local_pid)),
			   container->identity.id, -1);
}

static void take_container(void *arg, struct message *reply)
{
	struct container *container = arg;

	container->is_being_read = false;
	if (!reply || reply->body.size != sizeof(container->identity)) {
		container->tries_left = 0;
	} else if (reply->fd >= 0 || container->log < 0) {
		memcpy(&container->identity, reply->body.data, sizeof(container->identity));
		close_at(&container->log);
		container->log = take_fd(&reply->fd);
		if (container->log >= 0)
			container->tries_left = MAX_TRIES;
	}
}

static void have_read(struct container *container, struct errands *errands)
{
	container->is_being_read = true;
	container->due = coarse_ns() + (FIRST_WAIT << (MAX_TRIES - container->tries_left--));
	errands__add(errands, (struct errand){ ask_for_container, take_container, container,
					       DEV_OF_CONTAINERS });
}

void containers__notice(struct containers *containers, struct binaries *binaries, u64 root,
			u32 local_pid)
{
	struct container noticed = { .log = -1, root, local_pid, MAX_TRIES }, *container;

	if (hashmap__get(&containers->by_root, root) ||
	    containers->by_root.nr >= binaries->max_open / SHARE_OF_FILES)
		return;
	container = xclone(&noticed, sizeof(noticed));
	hashmap__put(&containers->by_root, root, container);
	have_read(container, binaries->errands);
}

/* A handle on a deleted log would keep its disk space. */
static bool sweep_container(void *value, void *arg)
{
	struct container *container = value;
	struct binaries *binaries = arg;
	struct statx st;

	if (container->is_being_read)
		return false;
	if (!hashmap__get(&binaries->roots, container->root)) {
		container__delete(container);
		return true;
	}
	if (container->log >= 0 && stat_cached(container->log, &st) && st.stx_nlink)
		return false;
	if (!container->tries_left)
		close_at(&container->log);
	else if (coarse_ns() >= container->due)
		have_read(container, binaries->errands);
	return false;
}

void containers__sweep(struct containers *containers, struct binaries *binaries)
{
	hashmap__prune(&containers->by_root, sweep_container, binaries);
}

const struct container *containers__find(const struct containers *containers, const char *cgroup)
{
	const struct container *container;
	struct cgroup_names ids;

	cgroup_names__init(&ids, cgroup);
	hashmap__for_each(container, &containers->by_root) {
		const struct container_identity *known = &container->identity;

		/* Before its link is there, a pod's container may pass for one of Docker's own. */
		if (*known->names.container && !strcmp(known->id, ids.container_id) &&
		    !*known->names.pod == !*ids.pod_uid)
			return container;
	}
	return NULL;
}
