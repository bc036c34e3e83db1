// SPDX-License-Identifier: GPL-2.0-only
/*
 * The page faults by time and address, in a lane for each mapping. Time is in percent of the
 * width, so that the marks and the text keep their size on any screen.
 */
#include "model/signals.h"
#include "model/terms.h"
#include "render/html/report-html.h"
#include "render/html/time-axis.h"

#include <signal.h>

#define MAX_PLOTTED	4096
#define NEAR		(1 * MiB) /* faults in no known mapping share a lane if they are this close */
#define LEFT		2.0 /* percent */
#define RIGHT		97.0
#define MARGIN		16 /* these five are in pixels */
#define LABEL_ROOM	14
#define HEIGHT_OF_FAULT 5
#define MAX_RISE	96
#define MAX_IDLE_RISE	32 /* of a lane that does not bear on the crash */
#define NR_TICKS	5

struct plot {
	struct buffer *out;
	const struct report *report;
	const struct report_fault *fatal; /* or NULL */
	VEC(const struct report_fault *) faults; /* the highest address first */
	struct time_axis axis;
	u64 end;
};

/* Its scale is from the lowest of its faults to the highest. */
struct lane {
	const struct report_fault **faults;
	size_t nr;
	u64 low, high;
	int top, rise, height;
};

static int highest_first(const void *a, const void *b)
{
	const struct report_fault *x = *(const struct report_fault *const *)a;
	const struct report_fault *y = *(const struct report_fault *const *)b;

	return compare(y->fault.address, x->fault.address) ?: compare(x, y);
}

static double x_of(const struct plot *p, u64 tai)
{
	return LEFT + (RIGHT - LEFT) * time_axis__place(&p->axis, tai);
}

static double y_of(const struct lane *lane, u64 address)
{
	if (address > lane->high)
		return 0;
	if (address < lane->low)
		return lane->height;
	return lane->top +
	       lane->rise * (double)(lane->high - address) / (double)max(lane->high - lane->low, 1);
}

/* The segments of a file share one. */
static bool share_lane(const struct report_fault *above, const struct report_fault *below)
{
	const char *name = above->mapping ?: "";

	if (*name == '/' && !strcmp(name, below->mapping ?: ""))
		return true;
	if (above->end || below->end)
		return above->start <= below->fault.address && below->end > above->fault.address;
	return !strcmp(name, below->mapping ?: "") &&
	       above->fault.address - below->fault.address <= NEAR;
}

static bool is_in_lane(const struct lane *lane, const struct report_change *change)
{
	return change->start <= lane->high && change->end > lane->low;
}

static struct lane lane_at(const struct plot *p, size_t first)
{
	struct lane lane = { p->faults.at + first, 1, .top = MARGIN };
	size_t max_rise = MAX_IDLE_RISE;

	while (first + lane.nr < p->faults.nr &&
	       share_lane(lane.faults[lane.nr - 1], lane.faults[lane.nr]))
		lane.nr++;
	lane.high = lane.faults[0]->fault.address;
	lane.low = lane.faults[lane.nr - 1]->fault.address;
	for (size_t i = 0; i < lane.nr; i++)
		max_rise = lane.faults[i]->relevance ? MAX_RISE : max_rise;
	lane.rise = lane.high > lane.low ? (int)min(lane.nr * HEIGHT_OF_FAULT, max_rise) : 0;
	vec__for_each(change, &p->report->changes) {
		if (change->is_blamed && is_in_lane(&lane, change))
			lane.top = MARGIN + LABEL_ROOM;
	}
	lane.height = lane.top + lane.rise + MARGIN;
	return lane;
}

static void put_name(const struct plot *p, const struct lane *lane)
{
	const struct report *report = p->report;
	const char *name = NULL;
	bool is_fatal = false;

	for (size_t i = 0; i < lane->nr; i++) {
		name = name ?: lane->faults[i]->mapping;
		is_fatal |= lane->faults[i] == p->fatal;
	}
	if (!name && is_fatal && report->signo == SIGSEGV && report->code.value == SEGV_MAPERR)
		name = "not mapped";
	buffer__puts(p->out, "<div class=name>");
	html__element(p->out, is_fatal ? "b" : "span", "%s",
		      name ? path__base(name) : "unknown mapping");
	html__element(p->out, "code", "0x%llx%s", lane->low,
		      lane->rise ? textf(" +%s", size_text(lane->high - lane->low).s).s : "");
	buffer__puts(p->out, "</div>");
}

static struct text age_text(const struct plot *p, u64 tai)
{
	return textf("-%s", duration_text(p->end - min(tai, p->end)).s);
}

static void put_band(const struct plot *p, const char *class, double left, double right, double top,
		     double bottom)
{
	buffer__printf(p->out, "<rect class=%s x=%.2f%% width=%.2f%% y=%.1f height=%.1f />", class,
		       left, right - left, top, bottom - top);
}

static void put_change(const struct plot *p, const struct lane *lane,
		       const struct report_change *change)
{
	double x = x_of(p, change->tai);
	double top = y_of(lane, change->end - 1), bottom = y_of(lane, change->start);

	/* One that ends at a fault's very address still has that fault in it. */
	top = change->end - 1 == lane->high ? 0 : top;
	bottom = change->start == lane->low ? lane->height : bottom;
	if (change->is_blamed)
		put_band(p, "gone", x, 100, top, bottom);
	buffer__printf(p->out, "<line class=\"call %s\" x1=%.2f%% x2=%.2f%% y1=%.1f y2=%.1f>",
		       change->is_blamed ? "blamed" : "", x, x, top, bottom);
	html__element(p->out, "title", "%s  %s 0x%llx..0x%llx by %s", age_text(p, change->tai).s,
		      change->call ?: "?", change->start, change->end, change->thread ?: "?");
	buffer__puts(p->out, "</line>");
	if (!change->is_blamed)
		return;
	buffer__printf(p->out, "<text class=alarm x=%.2f%% y=%d %s>", x, LABEL_ROOM,
		       x > 50 ? "dx=-5 text-anchor=end" : "dx=5");
	html__element(p->out, "tspan", "%s by %s", change->call ?: "?", change->thread ?: "?");
	buffer__puts(p->out, "</text>");
}

/* Leaves it open. Returns the element's name. */
static const char *open_mark(struct buffer *out, const char *class, double x, double y)
{
	if (!strcmp(class, "exec")) {
		buffer__printf(out, "<rect class=exec x=%.2f%% y=%.1f width=6 height=6>", x, y);
		return "rect";
	}
	buffer__printf(out, "<circle class=%s cx=%.2f%% cy=%.1f r=%d>", class, x, y,
		       strcmp(class, "fatal") ? 3 : 7);
	return "circle";
}

static void put_mark(const struct plot *p, const struct lane *lane,
		     const struct report_fault *named, const char *class)
{
	const struct page_fault *fault = &named->fault;
	const char *element = open_mark(p->out, class, x_of(p, fault->tai),
					y_of(lane, fault->address));
	char *site __free = frame__label(&named->site);

	html__element(p->out, "title", "%s  %s 0x%llx %s, in %s", age_text(p, fault->tai).s,
		      access__name(fault->kind.access) ?: "?", fault->address,
		      fault_reason_names[fault->kind.reason], site);
	buffer__printf(p->out, "</%s>\n", element);
}

static void put_lane(const struct plot *p, const struct lane *lane)
{
	buffer__puts(p->out, "<div class=lane>");
	put_name(p, lane);
	buffer__printf(p->out, "<svg height=%d>", lane->height);
	put_band(p, "band", 0, 100, 0, lane->height);
	for (const struct pause *pause = p->axis.pauses; pause < p->axis.pauses + p->axis.nr_pauses;
	     pause++)
		put_band(p, "pause", x_of(p, pause->start) + 1,
			 x_of(p, pause->start + pause->length) - 1, 0, lane->height);
	vec__for_each(change, &p->report->changes) {
		if (is_in_lane(lane, change))
			put_change(p, lane, change);
	}
	buffer__printf(p->out, "<line class=end x1=%.2f%% x2=%.2f%% y2=%d />\n", x_of(p, p->end),
		       x_of(p, p->end), lane->height);
	for (size_t i = 0; i < lane->nr; i++) {
		put_mark(p, lane, lane->faults[i],
			 access__name(lane->faults[i]->fault.kind.access) ?: "other");
		if (lane->faults[i] == p->fatal)
			put_mark(p, lane, p->fatal, "fatal");
	}
	buffer__puts(p->out, "</svg></div>\n");
}

/* Before a long pause all ages would read the same, so those count on from the first. */
static struct text tick_text(const struct plot *p, double place)
{
	u64 age = time_axis__age_at(&p->axis, place), first = time_axis__age_at(&p->axis, 0);

	if (place > 0 && first - age < first / 10)
		return textf("+%s", duration_text(first - age).s);
	return textf("-%s", duration_text(age).s);
}

static void put_axis(const struct plot *p)
{
	buffer__puts(p->out, "<div class=lane><div></div><svg height=18>");
	for (int tick = 0; tick < NR_TICKS - 1 && p->axis.width > 0; tick++) {
		double place = (double)tick / (NR_TICKS - 1);

		buffer__printf(p->out, "<text class=%s x=%.2f%% y=13 text-anchor=%s>%s</text>",
			       tick % 2 ? "minor" : "major",
			       tick ? LEFT + (RIGHT - LEFT) * place : 0, tick ? "middle" : "start",
			       tick_text(p, place).s);
	}
	html__element(p->out, "text class=alarm x=100% y=13 text-anchor=end", "%s",
		      signal_text(p->report->signo).s);
	buffer__puts(p->out, "</svg></div>\n");
}

static void put_key(const struct plot *p, const char *class, const char *meaning)
{
	buffer__puts(p->out, "<span><svg>");
	buffer__printf(p->out, "</%s></svg> %s</span>", open_mark(p->out, class, 50, 7), meaning);
}

static void put_caption(const struct plot *p)
{
	buffer__puts(p->out, "<figcaption>");
	put_key(p, "read", "read");
	put_key(p, "write", "write");
	put_key(p, "exec", "exec");
	if (p->fatal)
		put_key(p, "fatal", "the fatal access");
	if (p->report->changes.nr)
		buffer__puts(p->out, "<span><svg><line class=call x1=10 x2=10 y2=14 /></svg> "
				     "unmapped or protected</span>");
	buffer__printf(p->out,
		       "<br>The thread's last %s. Addresses rise upwards, and each mapping has its "
		       "own scale.",
		       count_text(p->faults.nr, "page fault", "page faults").s);
	if (p->axis.nr_pauses)
		buffer__printf(p->out, " A grey column is a pause, drawn short; the longest is %s.",
			       duration_text(p->axis.pauses->length).s);
	buffer__puts(p->out, "</figcaption>");
}

void report__plot_faults(struct buffer *out, const struct report *report)
{
	struct plot p = { out, report, report->ends_in_fault ? vec__last(&report->faults) : NULL };

	p.end = p.fatal ? p.fatal->fault.tai : report->tai;
	vec__push(&p.axis.moments, p.end);
	vec__for_each_reverse(fault, &report->faults) {
		if (p.faults.nr == MAX_PLOTTED)
			break;
		vec__push(&p.faults, fault);
		vec__push(&p.axis.moments, fault->fault.tai);
	}
	vec__for_each(change, &report->changes)
		vec__push(&p.axis.moments, change->tai);
	vec__sort(&p.faults, highest_first);
	time_axis__settle(&p.axis);
	buffer__puts(out, "<figure class=faults>\n");
	for (size_t first = 0; first < p.faults.nr;) {
		struct lane lane = lane_at(&p, first);

		put_lane(&p, &lane);
		first += lane.nr;
	}
	put_axis(&p);
	put_caption(&p);
	buffer__puts(out, "</figure>\n");
	vec__exit(&p.faults);
	vec__exit(&p.axis.moments);
}
