/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of a minidump. An "at" is an offset in the file. */
#ifndef SEGVMON_RENDER_EXPORT_MINIDUMP_FORMAT_H
#define SEGVMON_RENDER_EXPORT_MINIDUMP_FORMAT_H

#include "base/types.h"

#define MD_SIGNATURE	  0x504d444d /* MDMP */
#define MD_VERSION	  0xa793
#define MD_LINUX	  0x8201
#define MD_ELF_BUILD_ID	  0x4270454c /* BpEL */
#define MD_DUMP_REQUESTED 0xffffffff /* in place of a signal */
#define MD_HAS_PID	  1

enum md_stream_type {
	MD_THREADS = 3,
	MD_MODULES = 4,
	MD_MEMORY = 5,
	MD_EXCEPTION = 6,
	MD_SYSTEM = 7,
	MD_PROCESS = 15,
	MD_THREAD_NAMES = 24,
	MD_LINUX_MAPS = 0x47670009,
};

#pragma pack(push, 4)

struct md_location {
	u32 size, at;
};

struct md_header {
	u32 signature, version;
	u32 nr_streams, streams_at;
	u32 checksum, time;
	u64 flags;
};

struct md_stream {
	u32 type;
	struct md_location location;
};

struct md_memory {
	u64 address;
	struct md_location bytes;
};

struct md_thread {
	u32 tid, suspend_count, priority_class, priority;
	u64 thread_pointer;
	struct md_memory stack;
	struct md_location context;
};

struct md_thread_name {
	u32 tid;
	u64 name_at;
};

struct md_module {
	u64 start;
	u32 size, checksum, time, name_at;
	u32 version[13];
	struct md_location identity, misc;
	u64 reserved[2];
};

struct md_exception {
	u32 tid, unused;
	u32 signo, code;
	u64 nested, address;
	u64 nr_parameters, parameters[15];
	struct md_location context;
};

struct md_system {
	u16 machine, level, revision;
	u8 nr_cpus, product;
	u32 major, minor, build, platform, description_at, suites;
	u32 cpu[6];
};

struct md_process {
	u32 size, flags, pid, times[3];
};

#pragma pack(pop)

#endif
