/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the code that parses files gets them. In the sandbox it can open none itself. */
#ifndef SEGVMON_SYMBOLS_SUPPLIER_H
#define SEGVMON_SYMBOLS_SUPPLIER_H

#include "model/module.h"
#include "sandbox/quarantine.h"

enum file_kind {
	FILE_BINARY,
	FILE_DEBUG,
	FILE_SOURCE,
	FILE_SPLIT_DWARF,
};

struct file_request {
	enum file_kind kind;
	const struct module *module; /* that the file is, or belongs to */
	/* The path of a source or a .dwo; the name in a link to a debug file; or NULL. */
	const char *name;
	/* The rest is for a debug file. */
	struct build_id id;
	const char *beside; /* the path of the file that has the link */
	u32 nr_rejected; /* how many of the first that match are of no use */
};

static inline bool is_split_dwarf_name(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && !strcmp(suffix, ".dwo");
}

struct found_file {
	int fd; /* -1 if there is none */
	char *path;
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
