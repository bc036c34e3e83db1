/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of this machine's packages a file is from. Few of Debian's binaries say so themselves. */
#ifndef SEGVMON_CODE_DPKG_H
#define SEGVMON_CODE_DPKG_H

/* The package's name, for the caller to free; or NULL. */
char *dpkg__owner(const char *path);

#endif
