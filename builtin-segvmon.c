// SPDX-License-Identifier: GPL-2.0-only
/* segvmon: a flight recorder for native crashes. Also runs as `perf segvmon`. */
#include <fcntl.h>
#include <stdio.h>
#include <subcmd/pager.h>
#include "base/version.h"
#include "cmd/builtin.h"
#include "cmd/options.h"

static const struct command {
	const char *name;
	int (*run)(int argc, const char **argv);
	const char *purpose;
} commands[] = {
	{ "record", cmd_record, "capture crashes, and what led to them, to a file" },
	{ "report", cmd_report, "explain the crashes in a recording, or a core file" },
	{ "chase", cmd_chase, "run a command again, until the line of its memory bug is found" },
	{ "snapshot", cmd_snapshot, "show where the threads of a live process are" },
	{ "top", cmd_top, "watch crashes live" },
	{ "script", cmd_script, "print every recorded event, in order" },
	{ "export", cmd_export,
	  "share a crash as a bundle or a page, or convert it for other tools" },
	{ "check", cmd_check, "say what this machine allows, and how to fix the rest" },
};

static void print_usage(FILE *to)
{
	fputs("usage: segvmon [--version] [--help] COMMAND [ARGS]\n\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "   %-8s %s\n", commands[i].name, commands[i].purpose);
	fputs("\nSee 'segvmon COMMAND -h', or 'man segvmon'.\n", to);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	}
	bad_usage("'%s' is not a command; see 'segvmon --help'", name);
}

/* Or the recording could become descriptor 2, and get our messages. A command finds them closed. */
static void reserve_standard_fds(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) != fd &&
		    open("/", O_PATH | O_CLOEXEC) != fd)
			exit(1);
	}
}

int main(int argc, const char **argv)
{
	reserve_standard_fds();
	pager_init("PERF_PAGER");
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version")) {
		printf("segvmon %s (%s)\n", version_rev, version_date);
		return 0;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		if (argc > 2)
			return find_command(argv[2])->run(2,
							  (const char *[]){ argv[2], "-h", NULL });
		print_usage(stdout);
		return 0;
	}
	return find_command(argv[1])->run(argc - 1, argv + 1);
}
