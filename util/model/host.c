// SPDX-License-Identifier: GPL-2.0-only
#include "model/host.h"

#define terminate(array) ((array)[sizeof(array) - 1] = '\0')

bool host__decode(struct host *host, struct cursor *from)
{
	bool whole = cursor__read(from, host);

	terminate(host->name);
	terminate(host->kernel);
	terminate(host->cpu);
	terminate(host->version);
	terminate(host->lbr_status);
	return whole;
}
