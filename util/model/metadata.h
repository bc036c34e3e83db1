/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording holds besides crashes and events: its header, its counts and its losses. */
#ifndef SEGVMON_MODEL_METADATA_H
#define SEGVMON_MODEL_METADATA_H

#include "model/codes.h"
#include "model/host.h"
#include "model/module.h"

/* What was not kept. A recording holds increments, so that files add up. */
struct counters {
	u64 lost_crashes, lost_faults, lost_other, late;
};

static inline void counters__add(struct counters *sum, const struct counters *more)
{
	sum->lost_crashes += more->lost_crashes;
	sum->lost_faults += more->lost_faults;
	sum->lost_other += more->lost_other;
	sum->late += more->late;
}

/* One signal at one instruction of one process. */
struct signal_site {
	u64 start_time, ip;
	u32 pid; /* 0 stands for all those that found the kernel's table full */
	int signo;
};

/* The signals that went to a handler at a site. */
struct handled_site {
	struct signal_site key;
	u64 count; /* since the site's last record */
	u64 first_tai, last_tai;
	int code;
	char comm[COMM_LEN];
	struct module module; /* its path is NULL if there is none */
};

/* A process's recent activity, for `top`. Never written to a file. */
struct process_rate {
	u64 faults, handled; /* a second */
	u32 pid;
	char comm[COMM_LEN];
};

struct tracepoint_format {
	u32 id;
	const char *name; /* SUBSYSTEM:NAME */
	const char *text; /* as tracefs has it */
};

struct tracepoint_formats {
	VEC(struct tracepoint_format) list;
};

/* Each type of record fills in only some of it. It owns its lists, but no string. */
struct metadata {
	struct host host; /* arch is NULL if there is none */
	struct tracepoint_formats formats;
	struct counters counters;
	VEC(struct handled_site) sites;
	VEC(struct process_rate) rates;
};

static inline void metadata__exit(struct metadata *metadata)
{
	vec__exit(&metadata->formats.list);
	vec__exit(&metadata->sites);
	vec__exit(&metadata->rates);
}

#endif
