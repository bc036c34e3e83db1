// SPDX-License-Identifier: GPL-2.0-only
#include "render/html/time-axis.h"
#include "unit.h"

static void add_burst(struct time_axis *axis, u64 start, u64 step)
{
	for (u64 i = 0; i <= 10; i++)
		vec__push(&axis->moments, start + i * step);
}

static int percent(const struct time_axis *axis, u64 moment)
{
	return (int)(100 * time_axis__place(axis, moment));
}

TEST(steady_faults_get_an_even_axis)
{
	struct time_axis axis = {};

	add_burst(&axis, 5000, 100);
	time_axis__settle(&axis);
	assert_int_equal(axis.nr_pauses, 0);
	assert_int_equal(percent(&axis, 5250), 25);
	assert_int_equal(time_axis__age_at(&axis, 0.25), 750);
	vec__exit(&axis.moments);
}

TEST(an_hour_between_two_bursts_is_drawn_short)
{
	const u64 later = 3600 * NSEC_PER_SEC;
	struct time_axis axis = {};

	add_burst(&axis, later, 60);
	add_burst(&axis, 0, 60);
	time_axis__settle(&axis);
	assert_int_equal(axis.nr_pauses, 1);
	assert_int_equal(percent(&axis, 600), 46);
	assert_int_equal(percent(&axis, later), 53);
	assert_int_equal(time_axis__age_at(&axis, 0), later + 600);
	assert_int_equal(time_axis__age_at(&axis, 1), 0);
	vec__exit(&axis.moments);
}

TEST(a_clock_that_stands_still_puts_all_at_the_end)
{
	struct time_axis axis = {};

	add_burst(&axis, 7, 0);
	time_axis__settle(&axis);
	assert_int_equal(percent(&axis, 7), 100);
	vec__exit(&axis.moments);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steady_faults_get_an_even_axis),
		cmocka_unit_test(an_hour_between_two_bursts_is_drawn_short),
		cmocka_unit_test(a_clock_that_stands_still_puts_all_at_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
