// SPDX-License-Identifier: GPL-2.0-only
#include "capture/aim.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/proc.h"
#include "base/text.h"

#define MAX_MAPS_SIZE	 (64 * MiB)
#define QUERY		 0xffffffff /* for personality() */
#define STAT_STACK_START 28
#define STAT_HEAP_START	 47
#define SHARE_OF_MEMORY	 4
#define MOST_MEMORY	 (4 * GiB)

static u64 stat_field(u32 pid, int nr)
{
	char *line __free = read_line(textf("/proc/%u/stat", pid).s);
	const char *at = line ? strrchr(line, ')') : NULL;

	for (int field = 2; at && field < nr; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

static u64 start_of_file(u32 pid, const char *name)
{
	struct buffer maps __buffer = {};
	char *exe __free = read_link(AT_FDCWD, textf("/proc/%u/exe", pid).s), *rest, *line;

	if (exe && !strcmp(name, "exe"))
		name = path__base(exe);
	read_file(textf("/proc/%u/maps", pid).s, MAX_MAPS_SIZE, &maps);
	for (rest = (char *)buffer__string(&maps); (line = strsep(&rest, "\n"));) {
		if (strchr(line, '/') && !strcmp(path__base(line), name))
			return strtoull(line, NULL, 16);
	}
	return 0;
}

/* Makes the lead's word an address of the process. Returns whether it has the base. */
static bool resolve(struct lead *lead, u32 pid)
{
	u64 base = !strcmp(lead->base, "stack") ? stat_field(pid, STAT_STACK_START) :
		   !strcmp(lead->base, "heap")	? stat_field(pid, STAT_HEAP_START) :
						  start_of_file(pid, lead->base);

	if (base)
		*lead = (struct lead){ LEAD_WATCH, .offset = base + lead->offset };
	return base;
}

/* With its layout fixed, a command that is loaded and never run shows where the next will lie. */
static int resolve_for_command(struct lead *lead, const char **command, const char *preload)
{
	pid_t pid = fork();
	bool is_resolved;
	int status = 0;

	if (!pid) {
		if (preload)
			setenv("LD_PRELOAD", preload, 1);
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execvp(command[0], (char **)command);
		_exit(1);
	}
	if (pid < 0 || waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
		return fail(-ECHILD,
			    "cannot load %s to find the word to watch; check its path, "
			    "and that ptrace is allowed",
			    command[0]);
	is_resolved = WSTOPSIG(status) == SIGTRAP && resolve(lead, pid);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	if (!is_resolved)
		return fail(-ENOENT,
			    "%s is not loaded when %s starts; use segvmon chase, or -p "
			    "once it is running",
			    lead->base, command[0]);
	return 0;
}

/* The lowest limit of our cgroups, if they are of version 2. */
static u64 limit_of_cgroups(void)
{
	struct buffer text __buffer = {};
	char *path, *slash;
	u64 room = ~0ULL;

	read_file("/proc/self/cgroup", MiB, &text);
	path = strstr(buffer__string(&text), "0::/");
	if (path)
		path[strcspn(path, "\n")] = '\0';
	while (path) {
		char *limit_path __free = xasprintf("/sys/fs/cgroup%s/memory.max", path + 3);
		char *limit __free = read_line(limit_path);

		room = min(room, strtoull(limit ?: "", NULL, 10) ?: ~0ULL);
		slash = strrchr(path, '/');
		if (!slash)
			break;
		*slash = '\0';
	}
	return room;
}

static u64 spare_memory(void)
{
	struct buffer text __buffer = {};
	const char *available;

	read_file("/proc/meminfo", MiB, &text);
	available = strstr(buffer__string(&text), "MemAvailable:");
	return min(available ? strtoull(strchr(available, ':') + 1, NULL, 10) * KiB : 0,
		   limit_of_cgroups());
}

int aim__before_fork(struct aim *aim, const char **command, const char *preload)
{
	struct lead *lead = &aim->lead;

	aim->personality = personality(QUERY);
	if ((aim->fixes_layout || lead->kind == LEAD_WATCH) &&
	    personality(aim->personality | ADDR_NO_RANDOMIZE) < 0 && lead->kind == LEAD_WATCH)
		return fail(-errno, "cannot watch a word of a command whose addresses are random, "
				    "and personality() is refused: %m; use -p once it is running");
	if (lead__guards(lead)) {
		lead->rate = lead->rate ?: FULL_RATE;
		lead->memory = lead->memory ?:
				       min(spare_memory() / SHARE_OF_MEMORY, MOST_MEMORY) / MiB;
		setenv(LEAD_VARIABLE, lead__text(lead).s, 1);
	}
	return lead->kind == LEAD_WATCH && *lead->base ?
		       resolve_for_command(lead, command, preload) :
		       0;
}

void aim__after_fork(const struct aim *aim)
{
	personality(aim->personality);
}

int aim__watch(const struct aim *aim, struct watch *watch, const struct pids *pids, bool is_command)
{
	struct lead lead = aim->lead;

	if (lead.kind != LEAD_WATCH)
		return 0;
	if (*lead.base && !resolve(&lead, *pids->list.at))
		return fail(-ENOENT, "cannot find %s in process %u; is the lead from this program?",
			    lead.base, *pids->list.at);
	return watch__open(watch, lead.offset, *pids->list.at, is_command);
}
