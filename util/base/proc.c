// SPDX-License-Identifier: GPL-2.0-only
#include "base/proc.h"
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include "base/files.h"
#include "base/parse.h"
#include "base/text.h"

/* Of the fields after the name. */
enum { STAT_PARENT = 1, STAT_MINOR_FAULTS = 7, STAT_MAJOR_FAULTS = 9 };

bool proc_is_ours(void)
{
	char *link __free = read_link(AT_FDCWD, "/proc/self");
	u64 pid;

	return link && parse_number(link, &pid) && pid == (u64)getpid();
}

bool proc_stat__read(u32 pid, struct proc_stat *stat)
{
	struct buffer text __buffer = {};
	const char *name, *name_end;
	char *at;

	*stat = (struct proc_stat){};
	if (read_file(textf("/proc/%u/stat", pid).s, 4 * KiB, &text))
		return false;
	name = strchr(buffer__string(&text), '(');
	name_end = strrchr(buffer__string(&text), ')');
	if (!name || !name_end || name_end < name || strlen(name_end) < strlen(") S "))
		return false;
	memcpy(stat->comm, name + 1, min((size_t)(name_end - name - 1), sizeof(stat->comm) - 1));
	stat->state = name_end[2];
	at = (char *)name_end + 3;
	for (int field = 1; field <= STAT_MAJOR_FAULTS; field++) {
		u64 value = strtoull(at, &at, 10);

		if (field == STAT_PARENT)
			stat->parent = value;
		if (field == STAT_MINOR_FAULTS || field == STAT_MAJOR_FAULTS)
			stat->faults += value;
	}
	return true;
}

static u64 read_status(u32 pid, const char *key, int base)
{
	struct buffer text __buffer = {};
	const char *line;

	if (read_file(textf("/proc/%u/status", pid).s, 64 * KiB, &text))
		return 0;
	line = strstr(buffer__string(&text), textf("\n%s", key).s);
	return line ? strtoull(line + 1 + strlen(key), NULL, base) : 0;
}

u64 proc_status_number(u32 pid, const char *key)
{
	return read_status(pid, key, 10);
}

u64 proc_ignored_signals(u32 pid)
{
	return read_status(pid, "SigIgn:", 16);
}

/* The kernel gives each thread a SIGKILL, and leaves the signal itself pending for the process. */
bool proc_is_doomed(u32 pid)
{
	u64 ends = 1ULL << (SIGKILL - 1) | 1ULL << (SIGTERM - 1);
	u64 pending = (read_status(pid, "SigPnd:", 16) | read_status(pid, "ShdPnd:", 16)) & ends;

	return pending && (pending & ~read_status(pid, "SigBlk:", 16));
}

void proc__list(const char *directory, struct pids *pids)
{
	DIR *dir = opendir(directory);
	struct dirent *entry;
	u64 pid;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		if (parse_number(entry->d_name, &pid))
			vec__push(&pids->list, pid);
	}
	closedir(dir);
}

bool pids__has(const struct pids *pids, u32 pid)
{
	vec__for_each(known, &pids->list) {
		if (*known == pid)
			return true;
	}
	return false;
}
