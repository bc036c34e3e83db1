/* SPDX-License-Identifier: GPL-2.0-only */
/* The package that a binary says it is from, in its .note.package. */
#ifndef SEGVMON_CODE_PACKAGE_H
#define SEGVMON_CODE_PACKAGE_H

/* Each may be NULL. Without a name, all are. */
struct package {
	char *name, *version;
	char *type, *os; /* such as "rpm" and "fedora" */
	char *debuginfod; /* the URL of a server that has its debug files */
};

void package__read(struct package *package, int fd);
void package__exit(struct package *package);

#endif
