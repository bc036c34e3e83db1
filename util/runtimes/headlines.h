/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows the lines with which runtimes begin the long reports that they print as they die. */
#ifndef SEGVMON_RUNTIMES_HEADLINES_H
#define SEGVMON_RUNTIMES_HEADLINES_H

/* The start of the last such line in @text, or NULL. */
const char *headline__find(const char *text);

#endif
