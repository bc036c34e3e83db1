// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/reading-options.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/log.h"

#define SHORTEST_ID 4

static void add_cause(const struct option *option, const char *word)
{
	u64 causes = causes__of_kind(word);

	if (!causes)
		bad_value(option, word,
			  "causes such as null_deref or use_after_unmap; segvmon-causes(7) lists "
			  "them");
	*(u64 *)option->value |= causes;
}

static int parse_causes(const struct option *option, const char *value, int unset __maybe_unused)
{
	return parse_list_option(option, value, add_cause);
}

static void check_start(const struct filter *filter, u64 earlier)
{
	if (earlier && filter->from.ns != earlier)
		bad_usage("--since and --time both give a start; keep one of them");
	if (filter->from.is_utc && filter->from.ns > clock_ns(CLOCK_REALTIME))
		say("warning: %s UTC is in the future; a time is in UTC unless it names a zone",
		    date_text(filter->from.ns).s);
}

static int parse_span(const struct option *option, const char *value, int unset __maybe_unused)
{
	struct filter *filter = option->value;
	u64 start = filter->from.ns;

	if (!filter__parse_time(filter, value, clock_ns(CLOCK_REALTIME)))
		bad_value(
			option, value,
			"START,END in that order, each a UTC date such as 2026-12-25 or "
			"2026-12-25T10:04, an age such as 1h, or TAI seconds; either may be empty");
	check_start(filter, start);
	return 0;
}

static int parse_since(const struct option *option, const char *value, int unset __maybe_unused)
{
	struct filter *filter = option->value;
	u64 start = filter->from.ns;

	if (!filter__parse_since(filter, value, clock_ns(CLOCK_REALTIME)))
		bad_value(option, value,
			  "an age such as 30m, 1h30m or '2 days ago', 'today', a UTC date such as "
			  "2026-12-25 or '2026-12-25 10:04', or @ and seconds since 1970");
	check_start(filter, start);
	return 0;
}

static void add_id(const struct option *option, const char *word)
{
	if (!id_list__add(option->value, word, SHORTEST_ID))
		bad_value(option, word,
			  "a signature or fingerprint: its 16 hex digits, or the first 4 or more");
}

static int parse_ids(const struct option *option, const char *value, int unset __maybe_unused)
{
	return parse_list_option(option, value, add_id);
}

int parse_grouping(const struct option *option, const char *value, int unset __maybe_unused)
{
	const char *names[NR_GROUP_KEYS + 1] = {};
	struct reading *reading = option->value;

	for (int key = 0; key < NR_GROUP_KEYS; key++)
		names[key] = group_key__name(key);
	reading->is_grouped = true;
	reading->group_by = value ? choose(option, value, names) : GROUP_SIGNATURE;
	return 0;
}

static bool is_group_key(const char *word)
{
	for (int key = 0; key < NR_GROUP_KEYS; key++) {
		if (!strcasecmp(word, group_key__name(key)))
			return true;
	}
	return false;
}

int join_group_key(int argc, const char **argv, struct text *joined)
{
	bool has_inputs = false;

	for (int i = 1; i < argc; i++)
		has_inputs |= starts_with(argv[i], "-i") || starts_with(argv[i], "--input");
	for (int i = 1; i + 1 < argc && strcmp(argv[i], "--") != 0; i++) {
		if (strcmp(argv[i], "--group") != 0 || !is_group_key(argv[i + 1]) ||
		    (has_inputs && !access(argv[i + 1], F_OK)))
			continue;
		*joined = textf("--group=%s", argv[i + 1]);
		argv[i] = joined->s;
		memmove(argv + i + 1, argv + i + 2, (argc - i - 1) * sizeof(*argv));
		return argc - 1;
	}
	return argc;
}

static bool is_of_service(const char *path)
{
	char *real __free = realpath(path, NULL), *home __free = realpath(SERVICE_DIR, NULL);

	return real && home && starts_with(real, home) &&
	       (!real[strlen(home)] || real[strlen(home)] == '/');
}

static void choose_defaults(struct reading *reading)
{
	struct search_paths *paths = &reading->analyzer.broker.paths;
	struct stat st;

	if (!reading->paths.list.nr && lstat(DEFAULT_FILE, &st) && !stat(SERVICE_DIR, &st)) {
		say("reading the service's recordings, in " SERVICE_DIR);
		strings__add(&reading->paths, SERVICE_DIR);
	} else if (!reading->paths.list.nr) {
		strings__add(&reading->paths, DEFAULT_FILE);
	}
	if (!paths->cache && is_of_service(reading->paths.list.at[0]))
		paths->cache = SERVICE_CACHE;
	paths->cache = cache_directory(paths->cache);
}

void reading__parse(struct reading *reading, int argc, const char **argv, const struct option *own,
		    const char *const usage[])
{
	struct search_paths *paths = &reading->analyzer.broker.paths;
	struct filter *filter = &reading->filter;
	const struct option shared[] = {
		OPT_LIST('i', "input", &reading->paths, "file",
			 "a recording, a core, a directory of them, or -; may be repeated",
			 parse_file_option),
		OPT_LIST(0, "pid", &filter->pids, "pids", "only these processes",
			 parse_pids_option),
		OPT_LIST(0, "tid", &filter->tids, "tids", "only these threads", parse_pids_option),
		OPT_LIST(0, "comms", &filter->comms, "names",
			 "only processes or threads of these names", parse_words_option),
		OPT_LIST(0, "signal", &filter->signals, "list",
			 "only crashes that began with these signals", parse_signals_option),
		OPT_LIST(0, "cause", &filter->causes, "kinds", "only crashes with these causes",
			 parse_causes),
		OPT_VALUE(0, "time", filter, "start,end", "only this span of time", parse_span),
		OPT_VALUE(0, "since", filter, "age|date", "only from then on, such as 1h",
			  parse_since),
		OPT_LIST(0, "signature", &filter->ids, "ids",
			 "only crashes with these signatures or fingerprints", parse_ids),
		OPT_BOOLEAN(0, "last", &reading->only_last, "only the latest crash"),
		OPT_BOOLEAN(0, "reexamine", &reading->analyzer.reexamine,
			    "explain a bundle afresh, with the binaries at hand"),
		OPT_SYMFS(&paths->symfs),
		OPT_STRING(0, "buildid-dir", &paths->cache, "dir",
			   "where the recorder kept binaries (~/.debug)"),
		OPT_BOOLEAN('v', "verbose", &reading->verbose, "show everything, unfolded"),
		OPT_PARENT(own),
	};

	argc = parse_command(argc, argv, shared, usage, 0);
	if (reading->only_last && reading->only_crash)
		bad_usage("choose one of --last and --crash");
	for (int i = 0; i < argc; i++)
		strings__add(&reading->paths, "%s", argv[i]);
	choose_defaults(reading);
	paths->debuginfod = true;
	log__set_verbose(reading->verbose);
}
