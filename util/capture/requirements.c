// SPDX-License-Identifier: GPL-2.0-only
#include "capture/requirements.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include "base/files.h"
#include "base/log.h"
#include "capture/features.h"
#include "capture/skeleton.h"

#define INITIAL_USER_NS 0xEFFFFFFDU
#define LOCKDOWN_REMEDY                                                                         \
	"kernel lockdown is in confidentiality mode, which forbids BPF to read kernel memory; " \
	"boot with lockdown=integrity"

static __printf(3, 4) bool find(struct buffer *finding, bool met, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buffer__vprintf(finding, format, args);
	va_end(args);
	return met;
}

static bool check_privilege(struct buffer *finding)
{
	struct stat ns;

	if (!has_capability(CAP_SYS_ADMIN) &&
	    !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return find(finding, false,
			    "recording needs privilege: run it as root with sudo, or grant CAP_BPF "
			    "and CAP_PERFMON");
	if (!stat("/proc/self/ns/user", &ns) && ns.st_ino != INITIAL_USER_NS)
		return find(finding, false,
			    "privilege inside a user namespace does not count for BPF; run it as "
			    "the host's root");
	return find(finding, true, "may load BPF programs and open perf events");
}

static bool check_kernel(struct buffer *finding)
{
	const struct kernel_features *features = kernel_features();
	struct utsname name;

	uname(&name);
	if (features->lacks)
		return find(finding, false,
			    "kernel %s is too old: it lacks %s, which came with Linux 6.1; upgrade "
			    "the kernel",
			    name.release, features->lacks);
	/* The hooks create task storage with preemption off. */
	if (features->realtime && !features->lockless_storage)
		return find(
			finding, false,
			"kernel %s has PREEMPT_RT, and an allocator that sleeps where the hooks "
			"must not, which could panic the machine; boot a real-time kernel from "
			"6.12 on, or one without PREEMPT_RT",
			name.release);
	return find(finding, true, "Linux %s", name.release);
}

static bool check_btf(struct buffer *finding)
{
	if (!kernel_features()->has_btf)
		return find(finding, false,
			    "there is no BTF at " BTF_PATH
			    "; mount /sys, or boot a kernel built with CONFIG_DEBUG_INFO_BTF=y");
	return find(finding, true, BTF_PATH);
}

static bool check_lockdown(struct buffer *finding)
{
	char *modes __free = read_line("/sys/kernel/security/lockdown");

	if (modes && strstr(modes, "[confidentiality]"))
		return find(finding, false, LOCKDOWN_REMEDY);
	return find(finding, true, "%s", modes ?: "none in sight");
}

static bool may_open_perf_events(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.exclude_kernel = 1,
	};
	int fd __close = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd >= 0 || errno != EACCES;
}

/* Only some distributions' kernels give levels above 2 a meaning, so try. */
static bool check_paranoia(struct buffer *finding)
{
	char *level __free = read_line("/proc/sys/kernel/perf_event_paranoid");

	if (!level)
		return find(finding, true, "unknown");
	if (strtol(level, NULL, 10) > 2 && !has_capability(CAP_SYS_ADMIN) &&
	    !may_open_perf_events())
		return find(finding, false,
			    "kernel.perf_event_paranoid is %s, which asks for CAP_SYS_ADMIN; run "
			    "it as root, or set it with sysctl kernel.perf_event_paranoid=2",
			    level);
	return find(finding, true, "%s", level);
}

const struct requirement requirements[] = {
	{ "privilege", check_privilege },
	{ "kernel", check_kernel },
	{ "BTF", check_btf },
	{ "lockdown", check_lockdown },
	{ "perf_event_paranoid", check_paranoia },
	{},
};

int requirements__check(void)
{
	int err = 0;

	for (const struct requirement *requirement = requirements; requirement->name;
	     requirement++) {
		struct buffer finding __buffer = {};

		if (!requirement->check(&finding))
			err = fail(-EPERM, "%s", buffer__string(&finding));
	}
	return err;
}

void explain_load_error(int err)
{
	if (err == -EPERM)
		say("the kernel refuses BPF programs; a seccomp filter or a security module may "
		    "forbid them here");
	else if (!bpf_may_read_kernel())
		say(LOCKDOWN_REMEDY);
	else
		say("this kernel does not take the BPF programs: %s; -v shows its reasons, for a "
		    "bug report",
		    strerror(-err));
}

void explain_ring_error(int err)
{
	if (err == -ENOMEM)
		say("cannot lock memory for the rings; give -m a smaller size, raise ulimit -l, or "
		    "grant CAP_IPC_LOCK");
	else if (err == -EACCES || err == -EPERM)
		say("the kernel refuses perf events; run as root, or set sysctl "
		    "kernel.perf_event_paranoid=2");
	else
		say("cannot open the perf events: %s", strerror(-err));
}
