// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options.h"
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include "base/log.h"
#include "base/parse.h"
#include "base/strings.h"
#include "model/signals.h"

struct list_option {
	const struct option *option;
	add_word_fn *add;
};

/* An option that takes one value. */
struct single {
	struct option option;
	const char *given; /* or NULL */
};

static bool helping;

/* libsubcmd exits with 129 after printing help that was asked for. */
static void exit_from_help(void)
{
	if (helping)
		_exit(0);
}

/* libsubcmd 6.1 parses the options of an OPT_PARENT(), but leaves them out of the help. */
static struct option *flatten(const struct option *option)
{
	VEC(struct option) all = {};

	for (; option; option = option->parent) {
		while (option->type != OPTION_END)
			vec__push(&all, *option++);
	}
	vec__push(&all, (struct option)OPT_END());
	return all.at;
}

static int parse_single(const struct option *guard, const char *value, int unset)
{
	struct single *single = guard->data;
	const struct option *option = &single->option;
	const char *shown = value ?: "";

	if (single->given && !strcmp(single->given, shown))
		return 0;
	if (single->given && !unset)
		bad_usage("--%s takes one value, but was given '%s' and '%s'; keep one of them",
			  option->long_name, single->given, shown);
	single->given = value;
	if (option->type == OPTION_CALLBACK)
		return option->callback(option, value, unset);
	*(const char **)option->value = value;
	return 0;
}

/* Returns the guards' state, for the caller to free. */
static struct single *guard_singles(struct option *options)
{
	struct single *singles;
	size_t nr = 0;

	while (options[nr].type != OPTION_END)
		nr++;
	singles = xzalloc((nr + 1) * sizeof(*singles));
	for (size_t i = 0; i < nr; i++) {
		if (options[i].type != OPTION_STRING &&
		    (options[i].type != OPTION_CALLBACK || options[i].defval == MAY_BE_REPEATED))
			continue;
		singles[i].option = options[i];
		options[i].type = OPTION_CALLBACK;
		options[i].callback = parse_single;
		options[i].data = &singles[i];
	}
	return singles;
}

int parse_command(int argc, const char **argv, const struct option *chained,
		  const char *const usage[], int flags)
{
	struct option *options __free = flatten(chained);
	struct single *singles __free __maybe_unused = guard_singles(options);

	if (argc == 2 && (!strcmp(argv[1], "-h") || !strcmp(argv[1], "--help"))) {
		helping = true;
		dup2(STDOUT_FILENO, STDERR_FILENO);
		atexit(exit_from_help);
		usage_with_options(usage, options);
	}
	return parse_options(argc, argv, options, usage, flags);
}

void bad_usage(const char *format, ...)
{
	struct buffer text = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	say("%s", buffer__string(&text));
	_exit(EXIT_USAGE);
}

void bad_value(const struct option *option, const char *value, const char *expected)
{
	if (option->short_name)
		bad_usage("bad value '%s' for -%c (--%s): expected %s", value, option->short_name,
			  option->long_name, expected);
	bad_usage("bad value '%s' for --%s: expected %s", value, option->long_name, expected);
}

int choose(const struct option *option, const char *value, const char *const names[])
{
	struct buffer all __buffer = {};

	for (int i = 0; names[i]; i++) {
		if (!strcasecmp(value, names[i]))
			return i;
		buffer__printf(&all, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
	}
	bad_value(option, value, buffer__string(&all));
}

static bool take_word(const char *word, void *arg)
{
	const struct list_option *list = arg;

	list->add(list->option, word);
	return true;
}

int parse_list_option(const struct option *option, const char *value, add_word_fn *add)
{
	return !parse_list(value, take_word, &(struct list_option){ option, add });
}

/* Blanks separate too, as in -p "$(pidof nginx)". */
static void add_pids(const struct option *option, const char *words)
{
	char *copy __free = xstrdup(words);
	char *rest = copy, *word;
	u64 pid;

	while ((word = strsep(&rest, " "))) {
		if (!*word && *words)
			continue;
		if (!parse_number(word, &pid) || !pid || pid > INT_MAX)
			bad_value(option, word, "ids such as 1234,5678");
		vec__push(&((struct pids *)option->value)->list, pid);
	}
}

int parse_pids_option(const struct option *option, const char *value, int unset __maybe_unused)
{
	return parse_list_option(option, value, add_pids);
}

int parse_size_option(const struct option *option, const char *value, int unset __maybe_unused)
{
	if (!parse_size(value, option->value))
		bad_value(option, value, "a size such as 4096, 64K or 4MiB");
	return 0;
}

int parse_count_option(const struct option *option, const char *value, int unset __maybe_unused)
{
	u64 *count = option->value;

	if (!parse_number(value, count) || !*count || *count > UINT_MAX)
		bad_value(option, value, "a whole number from 1");
	return 0;
}

static void add_string(const struct option *option, const char *word)
{
	/* As from a shell's unset variable. That would let --fail-on-crash pass anything. */
	if (!*word)
		bad_value(option, word, "a name");
	strings__add(option->value, "%s", word);
}

int parse_directory_option(const struct option *option, const char *value, int unset __maybe_unused)
{
	struct stat st;

	if (stat(value, &st) || !S_ISDIR(st.st_mode))
		bad_value(option, value, "a directory");
	*(const char **)option->value = value;
	return 0;
}

int parse_file_option(const struct option *option, const char *value, int unset __maybe_unused)
{
	add_string(option, value);
	return 0;
}

int parse_words_option(const struct option *option, const char *value, int unset __maybe_unused)
{
	return parse_list_option(option, value, add_string);
}

#define CORE_SIGNAL_NAMES "SEGV, BUS, ILL, FPE, ABRT, TRAP, SYS, QUIT, XCPU, XFSZ"

/* A crash may have ended by a kill, so the filter takes those, though none can be watched. */
static void add_signal(const struct option *option, const char *word)
{
	bool is_filter = !strcmp(option->long_name, "signal");
	u64 kills = is_filter ? signal_bit(SIGTERM) | signal_bit(SIGKILL) : 0;
	int signo = signal__parse(word);

	if (!signo)
		bad_value(option, word, "signals such as segv, SIGBUS or 6");
	if (!((core_signals() | kills) & signal_bit(signo)))
		bad_value(option, word,
			  kills ? "one of " CORE_SIGNAL_NAMES ", TERM or KILL" :
				  "a signal that dumps core: one of " CORE_SIGNAL_NAMES);
	*(u64 *)option->value |= signal_bit(signo);
}

int parse_signals_option(const struct option *option, const char *value, int unset __maybe_unused)
{
	return parse_list_option(option, value, add_signal);
}

const char *cache_directory(const char *chosen)
{
	static char path[PATH_MAX];
	const char *home = getenv("HOME");
	const struct passwd *user;

	if (chosen)
		return chosen;
	if (!home || !*home) {
		user = getpwuid(geteuid());
		home = user ? user->pw_dir : NULL;
	}
	return home && (size_t)snprintf(path, sizeof(path), "%s/.debug", home) < sizeof(path) ?
		       path :
		       NULL;
}
