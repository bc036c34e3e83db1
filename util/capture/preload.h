/* SPDX-License-Identifier: GPL-2.0-only */
/* --heap: gets the library that logs frees into a command. */
#ifndef SEGVMON_CAPTURE_PRELOAD_H
#define SEGVMON_CAPTURE_PRELOAD_H

/* The library's path, for the caller to free; or logs the error and returns NULL. */
char *preload__find_library(void);
/* A path that lasts, to advise just before exiting; or the bare name. */
const char *preload__library_for_service(void);
/* Why @command will not take the library, to follow its name in a sentence; or NULL. */
const char *preload__obstacle(const char *command);
/*
 * The value of LD_PRELOAD for @command, for the caller to free. It warns if that program will not
 * take the library, and gives NULL if the attempt would do harm.
 */
char *preload__for_command(const char *library, const char *command);

#endif
