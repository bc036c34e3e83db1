// SPDX-License-Identifier: GPL-2.0-only
#include "capture/preemption.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#define MAX_RECORD 8192
#define MODE_INTRO ";Dynamic Preempt: "

/* A record is "PRIORITY,...;TEXT\n". Returns the mode that it announces, or NULL. */
static const char *mode_in(const char *record)
{
	const char *text = strchr(record, ';');
	bool is_the_kernels = LOG_FAC(strtol(record, NULL, 10)) == LOG_KERN;

	if (!is_the_kernels || !text || strncmp(text, MODE_INTRO, strlen(MODE_INTRO)) != 0)
		return NULL;
	return text + strlen(MODE_INTRO);
}

bool preemption__is_off(int log)
{
	char record[MAX_RECORD];
	bool is_off = false;
	ssize_t size;

	while ((size = read(log, record, sizeof(record) - 1)) > 0) {
		const char *mode;

		record[size] = '\0';
		mode = mode_in(record);
		if (mode)
			is_off = !strcmp(mode, "none\n") || !strcmp(mode, "voluntary\n");
	}
	/* After any other error, a later change may have been missed. */
	return is_off && size < 0 && errno == EAGAIN;
}
