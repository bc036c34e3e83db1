// SPDX-License-Identifier: GPL-2.0-only
#include "render/progress.h"
#include <stdio.h>
#include <unistd.h>
#include "base/clock.h"

#define PERIOD (NSEC_PER_SEC / 10)

void progress__start(struct progress *progress)
{
	*progress = (struct progress){ .next = isatty(STDERR_FILENO) ? monotonic_ns() + PERIOD :
								       0 };
}

void progress__update(struct progress *progress, size_t done, size_t total)
{
	if (!progress->next || !total || monotonic_ns() < progress->next)
		return;
	progress->next = monotonic_ns() + PERIOD;
	progress->shown = true;
	fprintf(stderr, "\rsegvmon: reading record %zu of %zu (%zu%%)", done, total,
		100 * done / total);
}

void progress__finish(struct progress *progress)
{
	if (progress->shown)
		fputs("\r\033[K", stderr);
	*progress = (struct progress){};
}
