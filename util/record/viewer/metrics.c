// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

/* The exporter runs as a user of its own. */
#define METRICS_MODE  0644
#define RECORDING     "recording"
#define HEARTBEAT     "heartbeat_timestamp_seconds"
#define STALE_SECONDS 60

void metrics__add_crash(struct metrics *metrics, const struct report_head *head)
{
	struct signature_metric *slot = metrics->signatures;
	u64 signature = report_head__signature(head);

	metrics->crashes[head->cause]++;
	if (!signature)
		return;
	for (size_t i = 0; i < MAX_METRIC_SIGNATURES; i++) {
		struct signature_metric *other = &metrics->signatures[i];

		if (other->last_utc && other->signature == signature) {
			slot = other;
			break;
		}
		slot = other->last_utc < slot->last_utc ? other : slot;
	}
	/* The labels of a series stay as they were, though another program may have the bug too. */
	if (!slot->last_utc || slot->signature != signature) {
		*slot = (struct signature_metric){ signature, .cause = head->cause };
		memcpy(slot->comm, head->process_comm, sizeof(slot->comm));
	}
	slot->last_utc = head->tai - (u64)head->tai_offset * NSEC_PER_SEC;
}

static void put_family(struct buffer *out, const char *name, const char *type, const char *help)
{
	buffer__printf(out, "# HELP segvmon_%s %s\n# TYPE segvmon_%s %s\n", name, help, name, type);
}

static struct text seconds_text(u64 ns)
{
	return textf("%llu.%03llu", ns / NSEC_PER_SEC, ns % NSEC_PER_SEC / NSEC_PER_MSEC);
}

/* One byte of bad UTF-8 would cost the whole file. */
static void put_label_value(struct buffer *out, const char *value)
{
	struct buffer safe __buffer = {};

	buffer__put_escaped(&safe, value);
	for (const char *at = buffer__string(&safe); *at; at++)
		buffer__printf(out, *at == '\\' || *at == '"' ? "\\%c" : "%c", *at);
}

/* Every kind is there from the start, so that its first crash is a rise. */
static void put_crashes(struct buffer *out, const struct metrics *metrics)
{
	put_family(out, "crashes_total", "counter", "Crashes since the recorder started.");
	for (int id = 0; id < NR_CAUSES; id++) {
		u64 alike = causes__of_kind(cause__kind(id)), count = 0;

		if (id != __builtin_ctzll(alike))
			continue;
		for (int other = id; other < NR_CAUSES; other++)
			count += alike >> other & 1 ? metrics->crashes[other] : 0;
		buffer__printf(out, "segvmon_crashes_total{cause=\"%s\"} %llu\n", cause__kind(id),
			       count);
	}
}

static void put_signatures(struct buffer *out, const struct metrics *metrics)
{
	const struct signature_metric *first = metrics->signatures, *end = first, *at;

	while (end < first + MAX_METRIC_SIGNATURES && end->last_utc)
		end++;
	put_family(out, "last_crash_timestamp_seconds", "gauge",
		   "When the signature last crashed.");
	for (at = first; at < end; at++)
		buffer__printf(out,
			       "segvmon_last_crash_timestamp_seconds{signature=\"%016llx\"} %s\n",
			       at->signature, seconds_text(at->last_utc).s);
	put_family(out, "signature_info", "gauge", "The cause and program of its first crash.");
	for (at = first; at < end; at++) {
		buffer__printf(
			out, "segvmon_signature_info{signature=\"%016llx\",cause=\"%s\",program=\"",
			at->signature, cause__kind(at->cause));
		put_label_value(out, at->comm);
		buffer__puts(out, "\"} 1\n");
	}
}

static void put_counter(struct buffer *out, const char *name, const char *help, u64 count)
{
	put_family(out, name, "counter", help);
	buffer__printf(out, "segvmon_%s %llu\n", name, count);
}

static void put_time(struct buffer *out, const char *name, const char *help, u64 utc)
{
	put_family(out, name, "gauge", help);
	buffer__printf(out, "segvmon_%s %s\n", name, seconds_text(utc).s);
}

static void metrics__to_text(struct buffer *out, const struct metrics *metrics)
{
	put_crashes(out, metrics);
	put_signatures(out, metrics);
	put_counter(out, "undecided_total", "Ends that may or may not have been crashes.",
		    metrics->undecided);
	put_family(out, "lost_total", "counter", "What found no room in the rings.");
	buffer__printf(out,
		       "segvmon_lost_total{what=\"crashes\"} %llu\n"
		       "segvmon_lost_total{what=\"faults\"} %llu\n"
		       "segvmon_lost_total{what=\"other\"} %llu\n",
		       metrics->losses.lost_crashes, metrics->losses.lost_faults,
		       metrics->losses.lost_other);
	put_counter(out, "skipped_total", "Crashes that came too fast to be counted or sent.",
		    metrics->nr_skipped);
	put_counter(out, "events_written_total", "Events that their sink took.",
		    metrics->events_written);
	put_counter(out, "events_dropped_total", "Events that it did not.",
		    metrics->events_dropped);
	put_time(out, "start_time_seconds", "When the recorder started.", metrics->start_utc);
	put_time(out, HEARTBEAT, "When the recorder last drained its rings.",
		 metrics->heartbeat_utc);
	put_family(out, RECORDING, "gauge",
		   "1 from when the probes are live until recording ends.");
	buffer__printf(out, "segvmon_" RECORDING " %llu\n", metrics->is_recording);
}

int metrics__write(const struct metrics *metrics, const char *path)
{
	/* The exporter reads only the names that end in .prom. */
	char *temporary __free = xasprintf("%s.new-XXXXXX", path);
	struct buffer text __buffer = {};
	int fd __close = -1, err;
	struct stat st;

	if (!lstat(path, &st) && !S_ISREG(st.st_mode))
		return S_ISDIR(st.st_mode) ? -EISDIR : -EEXIST;
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	metrics__to_text(&text, metrics);
	err = write_all(fd, text.data, text.size);
	if (!err && (fchmod(fd, METRICS_MODE) || rename(temporary, path)))
		err = -errno;
	if (err)
		unlink(temporary);
	return err;
}

/* The whole part of a series' value, or -1. */
static s64 value_of(const char *text, const char *name)
{
	struct text key = textf("\nsegvmon_%s ", name);
	const char *line = strstr(text, key.s);

	return line ? strtoll(line + strlen(key.s), NULL, 10) : -1;
}

int metrics__check(const char *path)
{
	struct buffer text __buffer = {};
	struct stat st;
	int err = !stat(path, &st) && !S_ISREG(st.st_mode) ? -EINVAL : read_file(path, MiB, &text);
	s64 is_recording = value_of(buffer__string(&text), RECORDING);
	s64 age = (s64)(clock_ns(CLOCK_REALTIME) / NSEC_PER_SEC) -
		  max(value_of(buffer__string(&text), HEARTBEAT), 0);

	if (err && err != -EINVAL)
		return fail(err,
			    "cannot read %s: %s; is a recorder running with that for --metrics?",
			    path, strerror(-err));
	if (is_recording < 0)
		return fail(-EINVAL, "%s has no recorder's metrics; name the file of its --metrics",
			    path);
	if (!is_recording)
		return fail(-EAGAIN, "the recorder has not begun, or has ended; see its log");
	if (age > STALE_SECONDS)
		return fail(-ETIME, "the recorder has been silent for %lld s; see its log", age);
	return 0;
}
