/* SPDX-License-Identifier: GPL-2.0-only */
/* The subcommands. Each takes its arguments, with its name first, and returns the exit status. */
#ifndef SEGVMON_CMD_BUILTIN_H
#define SEGVMON_CMD_BUILTIN_H

int cmd_record(int argc, const char **argv);
int cmd_report(int argc, const char **argv);
int cmd_chase(int argc, const char **argv);
int cmd_snapshot(int argc, const char **argv);
int cmd_top(int argc, const char **argv);
int cmd_script(int argc, const char **argv);
int cmd_export(int argc, const char **argv);
int cmd_check(int argc, const char **argv);

#endif
