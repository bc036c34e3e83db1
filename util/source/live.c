// SPDX-License-Identifier: GPL-2.0-only
#include "source/live.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "arch/native.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/proc.h"
#include "base/text.h"
#include "model/limits.h"
#include "source/container.h"
#include "source/mappings.h"

#define LOCK_PATIENCE_MS 1000

void live_process__exit(struct live_process *live)
{
	snapshot__exit(&live->snapshot);
	probe__close(live->probe);
	close_at(&live->memory);
	vec__for_each(stack, &live->stacks)
		free(*stack);
	vec__exit(&live->stacks);
}

static void describe_host(struct snapshot *snapshot)
{
	struct host *host = &snapshot->host;
	struct utsname name;

	uname(&name);
	snapshot->taken = tai_ns();
	host->source = SOURCE_SNAPSHOT;
	host->tai_offset = tai_offset();
	snprintf(host->name, sizeof(host->name), "%s", machine_name(&name));
	snprintf(host->kernel, sizeof(host->kernel), "%s", name.release);
	native__describe(host);
}

static void describe_process(struct live_process *live, const struct live_thread *thread,
			     size_t nr_threads)
{
	struct process_context *context = &live->snapshot.context;
	struct process *process = &live->snapshot.process;
	char *comm __free = read_line(textf("/proc/%u/comm", live->pid).s),
		   *parent_comm __free = NULL;

	*process = (struct process){ thread->start_time,
				     .pid = thread->pid,
				     thread->ns_pid,
				     live->pid,
				     .uid = proc_status_number(live->pid, "Uid:"),
				     nr_threads,
				     .cgroup = read_cgroup_of(live->via) };
	process->flags = (thread->flags & VICTIM_COMPAT ? PROCESS_COMPAT : 0) |
			 (thread->flags & VICTIM_UNDUMPABLE ? PROCESS_UNDUMPABLE : 0);
	*context = (struct process_context){
		clock_ns(CLOCK_BOOTTIME) - thread->start_boottime,
		proc_status_number(live->via, "VmRSS:") * KiB, thread->parent_pid,
		proc_status_number(live->pid, "PPid:"),
		.cwd = read_link(AT_FDCWD, textf("/proc/%u/cwd", live->via).s)
	};
	parent_comm = read_line(textf("/proc/%u/comm", context->parent_local_pid).s);
	snprintf(process->comm, COMM_LEN, "%s", comm ?: "");
	snprintf(context->parent_comm, COMM_LEN, "%s", parent_comm ?: "");
	memcpy(context->hostname, thread->hostname, HOSTNAME_LEN - 1);
	free(container__find("", process->cgroup, &context->names));
	live->arguments = (struct range){ thread->arguments[0], thread->arguments[1] };
	live->environment = (struct range){ thread->environment[0], thread->environment[1] };
}

/* A thread may be stuck with the lock on the mappings, and only SIGKILL ends a wait for that. */
static bool can_lock_mappings(const struct live_process *live)
{
	int ends[2];
	pid_t child;
	bool can;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	child = fork();
	if (!child)
		_exit(pread(live->memory, &(char){ 0 }, 1, 0) < 0);
	close(ends[1]);
	can = child > 0 && poll(&(struct pollfd){ ends[0] }, 1, LOCK_PATIENCE_MS) == 1;
	close(ends[0]);
	if (child > 0 && !kill(child, SIGKILL))
		waitpid(child, NULL, 0);
	return can;
}

static struct text link_to(const struct live_process *live, u64 start, u64 end)
{
	return textf("/proc/%u/map_files/%llx-%llx", live->via, start, end);
}

int live_process__open_module(const struct live_process *live, const struct module *module,
			      struct stat *st)
{
	int root __close = -1, fd;

	if (module->info.flags & MODULE_VDSO) {
		fd = open_vdso();
		fstat(fd, st);
		return fd;
	}
	fd = open_regular(link_to(live, module->info.start, module->info.end).s, st);
	if (fd != -EPERM)
		return fd;
	/* To follow those links takes more privilege than BPF does. */
	root = open(textf("/proc/%u/root", live->via).s, O_PATH | O_CLOEXEC);
	fd = open_regular_in(root, module->path, st);
	if (fd >= 0 && !file_id__is_current(&module->info.file, st))
		close_at(&fd);
	return fd;
}

static void add_module(struct live_process *live, const struct vma *vma)
{
	struct module *module = space__add_module(&live->snapshot.space, vma);
	struct stat st;
	int fd __close = module ? live_process__open_module(live, module, &st) : -1;

	if (vma->flags & MAPPING_EXE)
		live->snapshot.process.exe = vma->path;
	if (fd >= 0 && build_id__read(fd, &module->info.build_id))
		module->info.owner = st.st_uid;
	else if (module)
		module->info.flags |= MODULE_UNREAD;
	if (fd >= 0 && (vma->flags & MAPPING_VDSO))
		module->info.file.size = st.st_size;
}

static void add_mappings(struct live_process *live)
{
	struct space *space = &live->snapshot.space;
	struct buffer list __buffer = {};
	struct mapping mapping;
	struct cursor from;

	if (probe__list_mappings(live->probe, live->via, &list))
		return;
	for (from = cursor__of(list.data, list.size); cursor__read(&from, &mapping);) {
		char *name __free = mapping.flags & MAPPING_FILE ?
					    read_link(AT_FDCWD,
						      link_to(live, mapping.start, mapping.end).s) :
					    NULL;
		struct vma vma = { mapping.start, mapping.end, mapping.offset, mapping.file,
				   mapping.flags };

		if (name)
			vma__set_path(&vma, name);
		space__add_vma(space, vma);
	}
}

static const struct live_thread *find_with_memory(const struct buffer *list)
{
	const struct live_thread *threads = (const void *)list->data;

	for (size_t i = 0; i < list->size / sizeof(*threads); i++) {
		if (threads[i].arguments[0] && threads[i].entry.state != STATE_EXITING)
			return &threads[i];
	}
	return NULL;
}

bool live_process__has_gone(const struct live_process *live)
{
	struct buffer list __buffer = {};
	const struct live_thread *thread;

	probe__list_threads(live->probe, live->pid, &list);
	thread = find_with_memory(&list);
	return !thread || thread->start_time != live->snapshot.process.start_time ||
	       thread->arguments[0] != live->arguments.start;
}

int live_process__take(struct live_process *live, u32 pid)
{
	struct buffer list __buffer = {};
	const struct live_thread *thread;
	int err;

	*live = (struct live_process){ .pid = proc_status_number(pid, "Tgid:"), .memory = -1 };
	if (!proc_is_ours())
		return fail(-ENOENT, "/proc is not that of this pid namespace; mount it");
	if (!live->pid)
		return fail(-ESRCH, "there is no process %u", pid);
	err = probe__open(&live->probe);
	if (err)
		return err;
	describe_host(&live->snapshot);
	err = probe__list_threads(live->probe, live->pid, &list);
	if (err)
		return fail(err, "cannot list the threads of process %u: %s", pid, strerror(-err));
	thread = find_with_memory(&list);
	if (!thread)
		return fail(-ESRCH,
			    "process %u has no memory to look at: it has ended, or is a thread of "
			    "the kernel",
			    pid);
	if (list.size / sizeof(*thread) > MAX_OTHER_THREADS)
		return fail(-E2BIG, "process %u has more than %d threads", pid, MAX_OTHER_THREADS);
	live->via = thread->local_tid;
	live->memory = open(textf("/proc/%u/mem", live->via).s, O_RDONLY | O_CLOEXEC);
	if (live->memory < 0)
		return fail(-errno, "cannot read the memory of process %u: %m; run it as root",
			    pid);
	describe_process(live, thread, list.size / sizeof(*thread));
	if (can_lock_mappings(live))
		add_mappings(live);
	else
		say("warning: a thread is stuck with the lock on the mappings of process %u, so "
		    "its stacks cannot be read",
		    pid);
	live_process__add_threads(live, &list);
	if (live->snapshot.space.vmas.nr)
		snapshot__thin_mappings(&live->snapshot);
	vec__for_each(vma, &live->snapshot.space.vmas) {
		if (vma->path || (vma->flags & MAPPING_VDSO))
			add_module(live, vma);
	}
	if (live_process__has_gone(live))
		return fail(-ESRCH,
			    "process %u ended or ran exec while its threads were being copied",
			    pid);
	return 0;
}
