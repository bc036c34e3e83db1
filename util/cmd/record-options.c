// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/record-options.h"
#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include "base/log.h"
#include "base/parse.h"
#include "base/strings.h"
#include "base/text.h"
#include "capture/preload.h"
#include "capture/requirements.h"
#include "chase/clues.h"
#include "model/limits.h"
#include "model/signals.h"
#include "store/buildid-cache.h"

#define DEFAULT_OFF_CPU	    (500 * NSEC_PER_MSEC)
#define DEFAULT_SITE_PERIOD (60 * NSEC_PER_SEC)
#define MAX_RING_SIZE	    GiB

/* What needs a second look once all is parsed. */
struct pending {
	bool all, off_cpu, verbose;
	u64 max_files;
	const char *chase;
	struct strings tracepoints;
};

static int parse_faults(const struct option *option, const char *value, int unset __maybe_unused)
{
	*(enum fault_mode *)option->value = choose(option, value,
						   (const char *[]){ "last", "all", "none", NULL });
	return 0;
}

static int parse_lbr(const struct option *option, const char *value, int unset __maybe_unused)
{
	*(enum lbr_mode *)option->value = choose(option, value,
						 (const char *[]){ "user", "all", "off", NULL });
	return 0;
}

static int parse_stack_size(const struct option *option, const char *value, int unset)
{
	struct capture_options *capture = option->value -
					  offsetof(struct capture_options, stack_size);

	parse_size_option(option, value, unset);
	if (capture->stack_size > MAX_STACK_SIZE)
		bad_value(option, value, "at most 1M");
	capture->stack_size_is_given = true;
	return 0;
}

/* As in perf, a bare number counts pages. */
static int parse_ring_size(const struct option *option, const char *value, int unset)
{
	u64 *size = option->value;

	if (parse_number(value, size))
		*size = min(*size, MAX_RING_SIZE) * getpagesize();
	else
		parse_size_option(option, value, unset);
	if (!*size || *size > MAX_RING_SIZE)
		bad_value(option, value, "a number of pages, or a size such as 4M, up to 1G");
	return 0;
}

static int parse_threshold(const struct option *option, const char *value, int unset __maybe_unused)
{
	u64 *ns = option->value;

	if (!parse_duration(value, NSEC_PER_MSEC, ns))
		bad_value(option, value, "milliseconds, such as 500 or 0.2");
	*ns = max(*ns, 1);
	return 0;
}

static bool set_limit(u64 *limit, u64 value)
{
	if (*limit && *limit != value)
		bad_usage("--switch-output takes one size and one time; keep one of each");
	*limit = value;
	return value;
}

/* As in perf, 5m is minutes and 5M is mebibytes. */
static bool add_switch(const char *word, void *arg)
{
	struct rotation_rule *rule = arg;
	u64 size, period;
	bool is_size = parse_size(word, &size);

	if (!strcasecmp(word, "signal")) {
		rule->on_signal = true;
		return true;
	}
	if (!(is_size && strchr(word, 'M')) && parse_duration(word, 0, &period))
		return set_limit(&rule->period, period);
	return is_size && set_limit(&rule->size, size);
}

static int parse_switch(const struct option *option, const char *value, int unset __maybe_unused)
{
	if (!parse_list(value ?: "signal", add_switch, option->value))
		bad_value(option, value,
			  "a size such as 64M, a time such as 30s, 10m or 1h, or 'signal'");
	return 0;
}

static int parse_site_limit(const struct option *option, const char *value,
			    int unset __maybe_unused)
{
	struct recorder_options *options = option->value;
	const char *slash = strchrnul(value, '/');
	char *count __free = xstrndup(value, slash - value);
	char *period __free = xasprintf("%s%s", slash[0] && isalpha((u8)slash[1]) ? "1" : "",
					slash + !!*slash);
	u64 number;

	options->site_period = DEFAULT_SITE_PERIOD;
	if (!parse_number(count, &number) || number > ~0U ||
	    (*slash &&
	     (!parse_duration(period, 0, &options->site_period) || !options->site_period)))
		bad_value(option, value, "a count, and a time if not a minute: 10, 10/h or 5/30s");
	options->site_count = number;
	return 0;
}

static void check_usage(const struct recorder_options *options, const struct pending *pending)
{
	const struct target *target = &options->capture.target;
	bool has_pids = target->pids.list.nr,
	     to_stdout = options->output && !strcmp(options->output, "-");

	if (options->rotation.on_signal && options->command &&
	    add_switch(*options->command, &(struct rotation_rule){}))
		bad_usage("'%s' would be run as a command; write --switch-output=%s",
			  *options->command, *options->command);
	if (pending->all + has_pids + !!target->cgroup + !!target->user + !!options->command > 1)
		bad_usage("choose one target: a command, -p, -G, -u or -a");
	if (options->follow && !options->command)
		bad_usage("--follow is for a command; the other targets need no such option");
	if (options->heap && !options->command)
		bad_usage("--heap is for a command; for a service, set LD_PRELOAD=%s in its own "
			  "environment, and record it without --heap",
			  preload__library_for_service());
	if (options->heap && !options->capture.stack_size)
		bad_usage("--heap needs the target's memory, which --stack-size 0 forbids");
	if (options->capture.block && !options->command && !has_pids)
		bad_usage(
			"--block is for a command or -p only: it would hold up the whole machine");
	if (rotation__is_on(&options->rotation) && (!options->output || to_stdout))
		bad_usage("--switch-output needs a file; give one with -o");
	if (pending->max_files && !rotation__is_on(&options->rotation))
		bad_usage("--switch-max-files needs --switch-output");
	if (options->output && !*options->output)
		bad_usage("-o needs the name of a file");
	if (to_stdout && options->viewer.kind != VIEWER_ANNOUNCE)
		bad_usage("top shows crashes on standard output; give -o the name of a file");
	if (to_stdout && isatty(STDOUT_FILENO))
		bad_usage("a recording is binary; pipe it into segvmon report -i -, or give -o a "
			  "file");
}

/* The file itself need not exist yet. For the caller to free. */
static char *full_path(const char *path)
{
	char *copy __free = xstrdup(path), *directory __free = realpath(dirname(copy), NULL);

	return xasprintf("%s/%s", directory ?: "", directory ? path__base(path) : path);
}

static bool is_same_file(const char *one, const char *other)
{
	char *first __free = one ? full_path(one) : NULL;
	char *second __free = other ? full_path(other) : NULL;

	return first && second && !strcmp(first, second);
}

static void check_sinks(const struct recorder_options *options)
{
	const char *events = options->viewer.events, *metrics = options->viewer.metrics;

	if (events && !*events)
		bad_usage("--events needs the name of a file, - or journal");
	if (events && strchr(events, ':') && !strpbrk(events, "./"))
		bad_usage("--events names where crashes go; for the tracepoint %s, use -e", events);
	if (metrics && (!*metrics || !strcmp(metrics, "-")))
		bad_usage("--metrics needs the name of a file, such as segvmon.prom");
	if (events && !strcmp(events, "-") && options->viewer.kind != VIEWER_ANNOUNCE)
		bad_usage("top shows crashes on standard output; give --events the name of a file");
	if (is_same_file(events, options->output) || is_same_file(metrics, options->output) ||
	    is_same_file(events, metrics))
		bad_usage("-o, --events and --metrics each need a place of their own");
}

/* A running process can only be watched. Returns 0, or the exit status. */
static int read_lead(struct lead *lead, const char *path, const struct recorder_options *options)
{
	struct clues clues;

	if (access(path, F_OK))
		bad_usage(
			"bad value '%s' for --chase: expected a recording, a core, or a lead such "
			"as guard:17-24",
			path);
	if (clues__read(&clues, path, options->cache_dir))
		return EXIT_RECORDER_FAILED;
	if (!clues.id)
		bad_usage("%s has no crash to take a lead from; try --chase guard:all", path);
	if (clues.head.has_guilty)
		bad_usage("%s names the guilty line already; see segvmon report -i %s", path, path);
	*lead = clues.head.plan->kind ? *clues.head.plan : lead__of_all(LEAD_GUARD);
	for (int i = 0; i < MAX_LEADS && !options->command && lead__guards(lead); i++)
		*lead = clues.head.plan[i].kind == LEAD_WATCH ? clues.head.plan[i] : *lead;
	say("the lead is %s", lead__text(lead).s);
	return 0;
}

static int take_aim(struct recorder_options *options, const char *value)
{
	struct lead *lead = &options->capture.aim.lead;
	int status;

	if (!options->command && options->capture.target.pids.list.nr != 1)
		bad_usage("--chase is for a command, or for one process with -p");
	if (!options->capture.stack_size)
		bad_usage("--chase needs the target's memory, which --stack-size 0 forbids");
	status = lead__parse(lead, value) ? 0 : read_lead(lead, value, options);
	if (lead__guards(lead) && !options->command)
		bad_usage("guards cannot be put into a running process; restart it with "
			  "LD_PRELOAD=%s " LEAD_VARIABLE "=%s, and record it without --chase",
			  preload__library_for_service(), lead__text(lead).s);
	options->heap |= lead__guards(lead);
	return status;
}

static int finish(struct recorder_options *options, const struct pending *pending)
{
	struct capture_options *capture = &options->capture;
	int err;

	if (options->output && !strcmp(options->output, "/dev/stdout"))
		options->output = "-";
	if (options->viewer.events && !strcmp(options->viewer.events, "/dev/stdout"))
		options->viewer.events = "-";
	check_usage(options, pending);
	check_sinks(options);
	log__set_verbose(pending->verbose);
	log__set_failure_status(EXIT_RECORDER_FAILED);
	if (pending->off_cpu && !capture->off_cpu_ns)
		capture->off_cpu_ns = DEFAULT_OFF_CPU;
	options->rotation.max_files = pending->max_files;
	options->rotation.spare_rare = options->site_count;
	options->cache_dir = cache_directory(options->cache_dir);
	options->viewer.cache = options->cache_dir;
	if (pending->chase && take_aim(options, pending->chase))
		return EXIT_RECORDER_FAILED;
	err = target__resolve(&capture->target);
	if (!err && requirements__check())
		return EXIT_RECORDER_FAILED;
	for (size_t i = 0; i < pending->tracepoints.list.nr && !err; i++)
		err = tracepoints__add(&capture->tracepoints, pending->tracepoints.list.at[i]);
	if (err)
		return err == -EINVAL ? EXIT_USAGE : EXIT_RECORDER_FAILED;
	return 0;
}

int recorder_options__parse(struct recorder_options *options, int argc, const char **argv,
			    const struct option *own, const char *const usage[])
{
	struct capture_options *capture = &options->capture;
	struct pending pending = {};
	const struct option shared[] = {
		OPT_BOOLEAN('a', "all-cpus", &pending.all, "watch every process (the default)"),
		OPT_LIST('p', "pid", &capture->target.pids, "pids",
			 "watch these processes and their descendants", parse_pids_option),
		OPT_STRING('G', "cgroup", &capture->target.cgroup, "name",
			   "watch this cgroup and those below it"),
		OPT_STRING('u', "uid", &capture->target.user, "user",
			   "watch this user's processes"),
		OPT_BOOLEAN(0, "follow", &options->follow,
			    "go on until the command's last descendant has ended"),
		OPT_BOOLEAN(0, "heap", &options->heap,
			    "log the command's frees, to name who freed a block"),
		OPT_STRING(0, "chase", &pending.chase, "file|lead",
			   "guard blocks or watch a word, as a crash's lead says"),
		OPT_STRING('o', "output", &options->output, "file", "write the recording here"),
		OPT_STRING(0, "events", &options->viewer.events, "file|-|journal",
			   "write a line of JSON for each crash, with no values in it"),
		OPT_STRING(0, "metrics", &options->viewer.metrics, "file",
			   "keep a Prometheus textfile up to date"),
		OPT_VALUE(0, "faults", &capture->faults, "last|all|none",
			  "which page faults to keep (last)", parse_faults),
		OPT_BOOLEAN(0, "block", &capture->block,
			    "make the target wait rather than lose an event"),
		OPT_BOOLEAN(0, "off-cpu", &pending.off_cpu, "record long spans off the CPU"),
		OPT_VALUE(0, "off-cpu-thresh", &capture->off_cpu_ns, "ms",
			  "the shortest such span (500); implies --off-cpu", parse_threshold),
		OPT_LIST('e', "event", &pending.tracepoints, "tracepoint",
			 "add SUBSYSTEM:NAME to the timeline", parse_words_option),
		OPT_VALUE(0, "lbr", &capture->lbr, "user|all|off",
			  "which last branches to record (user)", parse_lbr),
		OPT_LIST(0, "signals", &capture->signals, "list", "the signals to watch",
			 parse_signals_option),
		OPT_VALUE(0, "stack-size", &capture->stack_size, "size",
			  "how much stack to copy (32K); 0 copies no memory", parse_stack_size),
		OPT_VALUE('m', "mmap-pages", &capture->ring_size, "size", "the size of each ring",
			  parse_ring_size),
		{ .type = OPTION_CALLBACK,
		  .long_name = "switch-output",
		  .value = &options->rotation,
		  .argh = "size|time|signal",
		  .help = "start a new file at this size, after this time, or on SIGUSR2",
		  .callback = parse_switch,
		  .defval = MAY_BE_REPEATED,
		  .flags = PARSE_OPT_OPTARG | PARSE_OPT_NONEG },
		OPT_VALUE(0, "switch-max-files", &pending.max_files, "n",
			  "keep this many files in all", parse_count_option),
		OPT_VALUE(0, "site-limit", options, "n[/time]",
			  "keep only small records of a site past this rate", parse_site_limit),
		OPT_STRING(0, "buildid-dir", &options->cache_dir, "dir",
			   "keep crashed binaries here (~/.debug)"),
		OPT_VALUE(0, "buildid-size", &options->cache_size, "size",
			  "the most to keep there (4G); 0 keeps none", parse_size_option),
		OPT_BOOLEAN('v', "verbose", &pending.verbose,
			    "say more, such as why BPF was refused"),
		OPT_PARENT(own),
	};
	int status;

	capture->stack_size = DEFAULT_STACK_SIZE;
	options->cache_size = DEFAULT_CACHE_SIZE;
	if (parse_command(argc, argv, shared, usage, PARSE_OPT_STOP_AT_NON_OPTION))
		options->command = argv;
	status = finish(options, &pending);
	strings__exit(&pending.tracepoints);
	return status;
}

void recorder_options__exit(struct recorder_options *options)
{
	vec__exit(&options->capture.target.pids.list);
	tracepoints__exit(&options->capture.tracepoints);
}
