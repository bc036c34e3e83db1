// SPDX-License-Identifier: GPL-2.0-only
#include "render/html/time-axis.h"

#define PAUSE_SHARE   12 /* the rest of the axis is this many times as wide as a pause */
#define MIN_GAPS_LEFT 3

static int by_time(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

static int longest_first(const void *a, const void *b)
{
	return compare(((const struct pause *)b)->length, ((const struct pause *)a)->length);
}

/* A gap is a pause if it is longer than half of all the shorter ones together. */
void time_axis__settle(struct time_axis *axis)
{
	VEC(struct pause) gaps = {};
	u64 left, busy;

	vec__sort(&axis->moments, by_time);
	busy = left = *vec__last(&axis->moments) - *axis->moments.at;
	for (const u64 *moment = axis->moments.at; moment < vec__last(&axis->moments); moment++)
		vec__push(&gaps, (struct pause){ moment[0], moment[1] - moment[0] });
	vec__sort(&gaps, longest_first);
	for (size_t i = 0; i < MAX_PAUSES && i + MIN_GAPS_LEFT < gaps.nr; i++) {
		axis->pauses[i] = gaps.at[i];
		left -= gaps.at[i].length;
		if (left && gaps.at[i].length > left / 2) {
			axis->nr_pauses = i + 1;
			busy = left;
		}
	}
	axis->pause_width = (double)busy / PAUSE_SHARE;
	axis->width = (double)busy + (double)axis->nr_pauses * axis->pause_width;
	vec__exit(&gaps);
}

double time_axis__place(const struct time_axis *axis, u64 moment)
{
	u64 busy = moment - *axis->moments.at;
	double pauses = 0;

	for (const struct pause *pause = axis->pauses; pause < axis->pauses + axis->nr_pauses;
	     pause++) {
		u64 passed = moment > pause->start ? min(moment - pause->start, pause->length) : 0;

		busy -= passed;
		pauses += (double)passed / (double)pause->length;
	}
	return axis->width > 0 ? ((double)busy + pauses * axis->pause_width) / axis->width : 1;
}

u64 time_axis__age_at(const struct time_axis *axis, double place)
{
	u64 low = *axis->moments.at, high = *vec__last(&axis->moments);

	while (low < high) {
		u64 middle = low + (high - low) / 2;

		if (time_axis__place(axis, middle) < place)
			low = middle + 1;
		else
			high = middle;
	}
	return *vec__last(&axis->moments) - low;
}
