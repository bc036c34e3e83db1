/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the analyzer and its sandbox say to each other. They are one program, so structs
 * go as they are. Each request gets one reply, before which the child may ask for files.
 */
#ifndef SEGVMON_READ_PROTOCOL_H
#define SEGVMON_READ_PROTOCOL_H

#include "analysis/report/head.h"
#include "code/supplier.h"
#include "source/dump.h"

enum message_type {
	ASK_ABOUT_CRASH, /* struct crash_request; a report's head, or the rendering */
	ASK_FOR_NAME, /* struct name_request and a path; struct name_reply and the name, if any */
	ASK_FOR_LAYOUT, /* a tracepoint's format; struct field_layout[] */
	/* These two come with a descriptor of the memory. Each gets a reason, or "" and data. */
	ASK_FOR_OUTLINE, /* struct dump_request; a core's record, with no memory */
	ASK_TO_COLLECT, /* struct dump_request and an outline; the record, with memory */
	ASK_TO_CLOSE_FILES,
	ASK_FOR_FILE, /* by the child: struct file_wish and two strings; a struct found_file */
	REPLY,
	REPLY_SHORT_OF_FILES, /* a reply that may be wrong: the child ran out of descriptors */
};

enum depth {
	DEPTH_OUTCOME, /* only whether it is a crash, and whose */
	DEPTH_CAUSE,
	DEPTH_RENDERING,
};

enum rendering_kind {
	RENDER_TEXT,
	RENDER_JSON,
	RENDER_HTML, /* its part of a page */
	RENDER_CORE,
	RENDER_MINIDUMP,
	RENDER_PROGRAM_PATH,
	RENDER_EVENT,
	RENDER_JOURNAL,
	RENDER_FINGERPRINT, /* a u64 */
	RENDER_BUNDLED, /* the data of its record in a bundle */
};

struct rendering {
	enum rendering_kind kind;
	u64 id;
	u64 history; /* how many faults to list, or 0 for those in the record */
	size_t width;
	bool colour, verbose;
};

/* If it is about a new crash, that and the two lists of streamed faults follow. */
struct crash_request {
	enum depth depth;
	struct rendering rendering;
	struct identity known;
	bool is_new, retry_missing, scrub, reexamine;
	u16 version;
	size_t size, stored_size, nr_nearby, nr_older;
};

struct dump_request {
	enum source_kind source;
	u64 utc; /* of a core, or 0 */
	struct range arguments, environment; /* of a live process */
};

struct name_request {
	struct module_info module;
	u64 ip;
};

struct name_reply {
	u64 offset, function_offset;
};

/* The module is named by its identity, so the child can ask only for those of the request. */
struct file_wish {
	u32 kind, nr_rejected, crc;
	u64 module;
	struct build_id id;
};

#endif
