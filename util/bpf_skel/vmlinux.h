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
#include "constants.h"

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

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
	unsigned long private; /* unread: only the size is asked for */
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
	u64 memcg_id; /* the kernel that added this dropped the tracepoints' path argument */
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
