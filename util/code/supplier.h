/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the code that parses files gets them. In the sandbox it can open none itself. */
#ifndef SEGVMON_CODE_SUPPLIER_H
#define SEGVMON_CODE_SUPPLIER_H

#include "base/text.h"
#include "model/module.h"
#include "sandbox/quarantine.h"

/* How many times its own size a file may take in memory. DWARF packs to a fifth or so. */
#define MAX_FILE_EXPANSION 24

enum file_kind {
	FILE_BINARY,
	FILE_DEBUG,
	FILE_SOURCE,
	FILE_SPLIT_DWARF,
	FILE_SHARED_DEBUG, /* dwz's */
	FILE_PACKAGE, /* no file: the path is the name of the installed package, if any */
};

struct file_request {
	enum file_kind kind;
	const struct module *module; /* that the file is, or belongs to */
	/* The path of a source or a .dwo; the name in a link to a debug file; or NULL. */
	const char *name;
	/* The rest is for a debug file. */
	struct build_id id;
	const char *beside; /* the path of the file that links to a shared one */
	u32 crc; /* in the link */
	u32 nr_rejected; /* how many of the first that match are of no use */
};

static inline bool is_split_dwarf_name(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && !strcmp(suffix, ".dwo");
}

enum refusal {
	NOT_REFUSED,
	REFUSED_FOR_BUILD_ID,
	REFUSED_FOR_CRC,
	REFUSED_FOR_SIZE_OR_TIME,
	REFUSED_FOR_HEAD,
	REFUSED_AS_NEWER,
	REFUSED_AS_DAMAGED,
	REFUSED_ACCESS,
};

/* How a search came to nothing. */
struct miss {
	enum refusal refusal; /* of the first file that was in the right place */
	bool asked_server;
	struct text server_failure; /* empty if the servers only lack the file */
};

struct found_file {
	int fd; /* -1 if there is none */
	char *path; /* and then that of the file that was refused, if any */
	struct miss miss;
};

static inline void found_file__exit(struct found_file *file)
{
	close_at(&file->fd);
	free(file->path);
	file->path = NULL;
}

struct supplier {
	struct found_file (*open)(void *arg, const struct file_request *request);
	void *arg;
	struct quarantine *quarantine; /* may be NULL */
};

#endif
