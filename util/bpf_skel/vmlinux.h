/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel types that the BPF programs use, trimmed to the fields that they
 * read. CO-RE finds the real offsets; a ___suffix names another version's layout.
 * Each must exist in every kernel, or libbpf searches the modules for it.
 */
#ifndef SEGVMON_VMLINUX_H
#define SEGVMON_VMLINUX_H

#include <stdbool.h>
#include <linux/bpf.h>
#include <linux/types.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define VM_PROT		0x7
#define VM_EXEC		0x4
#define VM_MAYSHARE	0x80
#define VM_UFFD_MISSING 0x200
#define VM_PFNMAP	0x400
#define VM_UFFD_WP	0x1000
#define VM_DONTDUMP	0x4000000
#define VM_IO		0x4000

#define MMF_DUMPABLE_MASK 0x3
#define AT_BASE		  7
#define AT_EUID		  12
#define AT_SECURE	  23

#define EINTR		      4
#define ENOSPC		      28
#define ERESTARTSYS	      512
#define ERESTART_RESTARTBLOCK 516

#define TASK_INTERRUPTIBLE   0x1
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED	     0x4
#define TASK_TRACED	     0x8
#define TASK_RTLOCK_WAIT     0x1000
#define TASK_FROZEN	     0x8000

#define FUTEX_CMD_MASK	  0x7f
#define FUTEX_TID_MASK	  0x3fffffff
#define FUTEX_WAIT	  0
#define FUTEX_LOCK_PI	  6
#define FUTEX_WAIT_BITSET 9
#define FUTEX_LOCK_PI2	  13
#define FUTEX_WAITING_COMMANDS \
	(1 << FUTEX_WAIT | 1 << FUTEX_LOCK_PI | 1 << FUTEX_WAIT_BITSET | 1 << FUTEX_LOCK_PI2)

#define MM_FILEPAGES  0
#define MM_ANONPAGES  1
#define MM_SHMEMPAGES 3

#define S_IFMT	 0170000
#define S_IFSOCK 0140000
#define S_IFREG	 0100000
#define S_IFCHR	 0020000
#define S_IFIFO	 0010000

#define FMODE_WRITE		0x2
#define MINORBITS		20
#define PTY_SLAVE_MAJOR		136
#define N_TTY			0
#define PIPE_BUF_FLAG_CAN_MERGE 0x10

#define PF_EXITING  0x4
#define PF_SIGNALED 0x400
#define PF_KTHREAD  0x200000

#define SIGNAL_GROUP_EXIT 0x4
#define SIGNAL_UNKILLABLE 0x40

#define LOCK_OWNER_FLAGS 7ULL /* in the low bits of the task's address */

#define SECCOMP_MODE_DEAD 3
#define SYS_SECCOMP	  1 /* an si_code */
#define SI_KERNEL	  0x80

#define SIGQUIT	 3
#define SIGILL	 4
#define SIGTRAP	 5
#define SIGABRT	 6
#define SIGBUS	 7
#define SIGFPE	 8
#define SIGKILL	 9
#define SIGSEGV	 11
#define SIGTERM	 15
#define SIGCHLD	 17
#define SIGURG	 23
#define SIGXCPU	 24
#define SIGXFSZ	 25
#define SIGWINCH 28
#define SIGSYS	 31

#define RLIMIT_CPU    0
#define RLIMIT_FSIZE  1
#define RLIMIT_RTTIME 15
#define RLIM_INFINITY (~0ULL)

#define SEND_SIG_PRIV 1 /* as a siginfo pointer: from the kernel */

#define SIG_DFL	   0
#define SIG_IGN	   1
#define SA_ONSTACK 0x08000000
#define SA_NODEFER 0x40000000

#define PROT_READ	   0x1
#define PROT_WRITE	   0x2
#define PROT_EXEC	   0x4
#define MAP_FIXED	   0x10
#define MREMAP_MAYMOVE	   0x1
#define MREMAP_FIXED	   0x2
#define MADV_DONTFORK	   10
#define MADV_DOFORK	   11
#define MADV_GUARD_INSTALL 102

#define OVERLAYFS_SUPER_MAGIC 0x794c7630

enum maple_type {
	maple_leaf_64 = 1,
	maple_range_64,
	maple_arange_64,
};

enum cgroup_subsys_id {
	memory_cgrp_id,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

#include "cpu-types.h"

typedef struct {
	int counter;
} atomic_t;

typedef struct {
	u32 val;
} kuid_t;

typedef struct {
	unsigned long sig[1];
} sigset_t;

struct sigaction {
	void *sa_handler;
	unsigned long sa_flags;
};

struct k_sigaction {
	struct sigaction sa;
};

struct sighand_struct {
	struct k_sigaction action[64];
};

typedef struct {
	s64 counter;
} atomic64_t;

struct rw_semaphore {
	atomic64_t owner;
};

struct rt_mutex_base {
	struct task_struct *owner;
};

struct rwbase_rt {
	struct rt_mutex_base rtmutex;
};

struct rw_semaphore___rt {
	struct rwbase_rt rwbase;
};

struct seccomp {
	int mode;
};

struct list_head {
	struct list_head *next;
};

struct task_io_accounting {
	u64 wchar;
};

struct rlimit {
	unsigned long rlim_cur, rlim_max;
};

struct task_cputime_atomic {
	atomic64_t utime, stime;
};

struct thread_group_cputimer {
	struct task_cputime_atomic cputime_atomic;
};

struct signal_struct {
	struct rlimit rlim[16];
	struct thread_group_cputimer cputimer;
	atomic_t live;
	int nr_threads;
	struct list_head thread_head;
	struct task_io_accounting ioac;
	struct mm_struct *oom_mm;
	int group_exit_code;
	unsigned int flags;
	struct task_struct *group_exec_task;
	struct rw_semaphore exec_update_lock;
};

struct uid_gid_extent {
	u32 first, lower_first, count;
};

struct uid_gid_map {
	struct uid_gid_extent extent[5];
	u32 nr_extents;
};

struct user_namespace {
	struct uid_gid_map uid_map;
};

struct cred {
	kuid_t uid;
	kuid_t euid;
	struct user_namespace *user_ns;
};

struct ns_common {
	unsigned int inum;
};

struct new_utsname {
	char nodename[65];
};

struct uts_namespace {
	struct new_utsname name;
};

struct nsproxy {
	struct uts_namespace *uts_ns;
};

struct pid_namespace {
	struct task_struct *child_reaper;
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct kernfs_node {
	struct kernfs_node *parent;
	const char *name;
	u64 id;
};

struct kernfs_node___6_15 {
	struct kernfs_node *__parent;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	int level;
	struct kernfs_node *kn;
	struct cgroup_root *root;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
	struct list_head cgrp_links;
};

struct cgrp_cset_link {
	struct cgroup *cgrp;
	struct list_head cgrp_link;
};

struct page_counter {
	atomic64_t usage;
	unsigned long max;
};

struct mem_cgroup {
	struct cgroup_subsys_state css;
	struct page_counter memory;
};

struct super_block {
	u32 s_dev;
	unsigned long s_magic;
};

struct timespec64 {
	s64 tv_sec;
	long tv_nsec;
};

struct inode {
	unsigned short i_mode;
	unsigned int i_nlink;
	u32 i_rdev;
	struct super_block *i_sb;
	unsigned long i_ino;
	s64 i_size;
	struct timespec64 i_mtime;
};

struct inode___6_7 {
	struct timespec64 __i_mtime;
};

struct inode___6_11 {
	s64 i_mtime_sec;
	u32 i_mtime_nsec;
};

struct qstr {
	const unsigned char *name;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
	struct super_block *d_sb;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	unsigned int f_mode;
	s64 f_pos;
	void *private_data;
};

struct fdtable {
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct page {
	unsigned long private;
};

struct pipe_buffer {
	struct page *page;
	unsigned int offset, flags; /* the length follows the offset */
};

struct pipe_inode_info {
	unsigned int head, tail, ring_size;
	struct page *tmp_page;
	struct pipe_buffer *bufs;
};

struct pipe_inode_info___6_15 {
	struct page *tmp_page[2];
};

struct anon_pipe_prealloc {
	struct page *pages[8];
	unsigned int count;
};

struct pipe_inode_info___7_3 {
	struct anon_pipe_prealloc prealloc;
};

struct tty_buffer {
	struct tty_buffer *next;
	unsigned int used; /* the bytes follow the struct */
};

struct tty_bufhead {
	struct tty_buffer *head, *tail;
};

struct tty_port {
	struct tty_bufhead buf;
};

struct tty_ldisc_ops {
	int num;
};

struct tty_ldisc {
	struct tty_ldisc_ops *ops;
};

struct tty_struct {
	struct tty_ldisc *ldisc;
	struct tty_struct *link;
	void *disc_data;
	struct tty_port *port;
};

struct tty_file_private {
	struct tty_struct *tty;
};

struct n_tty_data {
	unsigned long read_head;
	u8 read_buf[4096];
};

struct fs_struct {
	struct path root, pwd;
};

struct maple_tree {
	void *ma_root;
};

typedef struct {
	void *vdso;
} mm_context_t;

struct percpu_counter {
	s64 count;
};

struct mm_rss_stat {
	atomic64_t count[4];
};

struct mm_struct___6_1 {
	struct mm_rss_stat rss_stat;
	unsigned long flags;
};

struct mm_struct___6_18 {
	struct {
		unsigned long __mm_flags[1];
	} flags;
};

struct mm_struct {
	void *pgd;
	struct maple_tree mm_mt;
	int map_count;
	unsigned long total_vm;
	unsigned long start_code, end_code, end_data, start_data, start_brk, brk, start_stack;
	unsigned long arg_start, arg_end, env_start, env_end;
	unsigned long saved_auxv[1];
	struct percpu_counter rss_stat[4];
	mm_context_t context;
	struct file *exe_file;
};

struct vm_area_struct {
	unsigned long vm_start, vm_end, vm_flags, vm_pgoff;
	struct anon_vma *anon_vma;
	struct file *vm_file;
};

struct vm_struct {
	struct page **pages;
};

struct task_struct {
	struct bpf_local_storage *bpf_storage;
	unsigned int __state;
	void *stack;
	int exit_state;
	unsigned int flags;
	int on_cpu;
	unsigned long nvcsw, nivcsw;
	struct mm_struct *mm;
	int exit_code;
	unsigned int in_execve : 1;
	u32 pid, tgid;
	struct task_struct *real_parent, *group_leader;
	struct pid *thread_pid;
	struct list_head thread_node;
	int *clear_child_tid;
	u64 start_time, start_boottime;
	const struct cred *cred;
	char comm[16];
	struct fs_struct *fs;
	struct files_struct *files;
	struct nsproxy *nsproxy;
	struct signal_struct *signal;
	struct sighand_struct *sighand;
	sigset_t blocked, real_blocked;
	unsigned long sas_ss_sp, sas_ss_size;
	struct seccomp seccomp;
	struct task_io_accounting ioac;
	struct css_set *cgroups;
	struct vm_struct *stack_vm_area;
	struct thread_struct thread;
};

enum task_dumpable {
	TASK_DUMPABLE_OFF,
};

struct task_exec_state {
	enum task_dumpable dumpable;
};

struct task_struct___7_3 {
	struct task_exec_state *exec_state;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task_vma {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
	struct vm_area_struct *vma;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

struct trace_event_raw_mmap_lock_acquire_returned {
	u64 memcg_id; /* a marker: the kernel that added it dropped the tracepoints' path argument
		       */
	bool write, success;
};

struct trace_event_raw_mmap_lock {
	bool write;
};

struct trace_event_raw_vm_unmapped_area {
	unsigned long addr;
};

struct trace_event_raw_sched_process_fork {
	s32 child_pid;
};

#pragma clang attribute pop

/* The head of a siginfo, which is ABI. */
struct siginfo_head {
	s32 signo, error, code, pad;
	u64 fields[2];
};

#endif
