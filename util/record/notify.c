// SPDX-License-Identifier: GPL-2.0-only
#include "record/notify.h"
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include "base/alloc.h"
#include "base/log.h"

#define SOCKET_VARIABLE "NOTIFY_SOCKET"

void notifier__init(struct notifier *notifier)
{
	const char *name = getenv(SOCKET_VARIABLE);

	notifier->socket = name && *name ? xstrdup(name) : NULL;
	unsetenv(SOCKET_VARIABLE);
}

void notifier__exit(struct notifier *notifier)
{
	free(notifier->socket);
	notifier->socket = NULL;
}

int send_datagram(const char *name, const char *message)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t size = strlen(name);
	int fd __close = -1;

	if (name[0] != '/' && name[0] != '@')
		return -EAFNOSUPPORT;
	if (size >= sizeof(address.sun_path))
		return -ENAMETOOLONG;
	memcpy(address.sun_path, name, size);
	if (name[0] == '@')
		address.sun_path[0] = '\0';
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || sendto(fd, message, strlen(message), MSG_NOSIGNAL, (void *)&address,
			     offsetof(struct sockaddr_un, sun_path) + size) < 0)
		return -errno;
	return 0;
}

void notifier__ready(struct notifier *notifier)
{
	int err = notifier->socket ? send_datagram(notifier->socket, "READY=1") : 0;

	if (err)
		say("warning: cannot tell the service manager at %s that recording has begun: %s; "
		    "check " SOCKET_VARIABLE,
		    notifier->socket, strerror(-err));
	notifier__exit(notifier);
}
