// SPDX-License-Identifier: GPL-2.0-only
#include "chase/clues.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/log.h"
#include "read/reading.h"

struct errand {
	const char *path, *cache;
	struct clues *found; /* shared with the child; NULL to print */
	u64 id;
	bool json;
	struct reading reading;
};

static int visit(void *arg, struct crash *crash, u64 id)
{
	struct errand *errand = arg;
	struct page page __cleanup(page__exit);

	page__init_for_stdout(&page, log__is_verbose());
	if (errand->found) {
		if (crash->head.has_guilty || !errand->found->head.has_guilty)
			*errand->found = (struct clues){ id, crash->head };
		return 0;
	}
	reading__render(&errand->reading, crash, rendering_for(&page, errand->json, id),
			&page.text);
	return output_status(page__flush(&page));
}

static int read_in_child(struct errand *errand)
{
	struct reading *reading = &errand->reading;
	sigset_t none;
	int status = 1;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	strings__add(&reading->paths, "%s", errand->path);
	reading->analyzer.broker.paths.cache = errand->cache;
	reading->analyzer.broker.paths.debuginfod = true;
	reading->only_crash = errand->id;
	if (!reading__open(reading, false))
		status = reading__for_each_crash(
			reading, errand->found ? DEPTH_CAUSE : DEPTH_RENDERING, visit, errand);
	reading__close(reading, status);
	return status;
}

static int run(struct errand *errand)
{
	pid_t pid = fork();
	int status;

	if (!pid)
		_exit(read_in_child(errand));
	if (pid < 0 || waitpid(pid, &status, 0) != pid)
		return fail(-errno, "cannot start a reader for %s: %m", errand->path);
	return status ? -EIO : 0;
}

int clues__read(struct clues *clues, const char *path, const char *cache)
{
	struct clues *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int err;

	if (shared == MAP_FAILED)
		return fail(-errno, "cannot read %s: %m", path);
	err = run(&(struct errand){ path, cache, shared });
	*clues = *shared;
	report_head__sanitize(&clues->head);
	munmap(shared, sizeof(*shared));
	return err;
}

int clues__print(const struct clues *clues, const char *path, const char *cache, bool json)
{
	return run(&(struct errand){ path, cache, NULL, clues->id, json });
}
