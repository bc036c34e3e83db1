// SPDX-License-Identifier: GPL-2.0-only
/* Any interleaving of rings comes out sorted, once each, within the memory cap. */
#include "record/assembly/ordered-events.h"
#include "unit.h"

#define NR_RINGS_TESTED 6
#define NR_ITEMS	3000
#define NR_SEEDS	200
#define MAX_DELAY	50

struct item {
	u64 tai;
	u32 id, ring;
};

struct trial {
	struct ordered_events oe;
	u64 random;
	VEC(struct item) rings[NR_RINGS_TESTED];
	VEC(struct item) delivered;
	size_t peak;
};

static void collect(void *arg, const void *head, const void *record)
{
	struct trial *trial = arg;
	const struct item *item = record;

	assert_int_equal(*(const u32 *)head, item->ring);
	vec__push(&trial->delivered, *item);
}

static void queue(struct trial *trial, u64 epoch, const struct item *items, size_t nr)
{
	ordered_events__queue(&trial->oe, epoch,
			      &(struct ordered_run){ &items->ring, sizeof(u32), items,
						     sizeof(*items), nr });
	trial->peak = max(trial->peak, trial->oe.size);
}

/* Drains the rings in any order, in runs of any length. Recent items may not be visible yet. */
static void drain(struct trial *trial, u64 now)
{
	size_t first = next_random(&trial->random);

	for (size_t i = 0; i < NR_RINGS_TESTED; i++) {
		typeof(trial->rings[0]) *ring = &trial->rings[(first + i) % NR_RINGS_TESTED];
		u64 visible = now - next_random(&trial->random) % MAX_DELAY;

		while (ring->nr && ring->at[0].tai <= visible) {
			size_t nr = 1;

			while (nr < min(ring->nr, 8) && ring->at[nr].tai <= visible &&
			       next_random(&trial->random) % 3)
				nr++;
			queue(trial, 0, ring->at, nr);
			ring->nr -= nr;
			memmove(ring->at, ring->at + nr, ring->nr * sizeof(*ring->at));
		}
	}
}

/* Returns how many items came after a later one. */
static size_t run(struct trial *trial, u64 seed, size_t cap)
{
	bool seen[NR_ITEMS] = {};
	u64 now = 1000, latest = 0;
	size_t inversions = 0;

	*trial = (struct trial){ .random = seed };
	ordered_events__init(&trial->oe, cap, collect, trial);
	for (u32 id = 0; id < NR_ITEMS; id++) {
		u32 ring = next_random(&trial->random) % NR_RINGS_TESTED;

		now += next_random(&trial->random) % 3;
		vec__push(&trial->rings[ring], (struct item){ now, id, ring });
		if (next_random(&trial->random) % 40)
			continue;
		drain(trial, now);
		ordered_events__flush(&trial->oe, 0, now - MAX_DELAY);
	}
	drain(trial, now + MAX_DELAY);
	ordered_events__flush(&trial->oe, 0, ~0ULL);
	assert_int_equal(trial->delivered.nr, NR_ITEMS);
	vec__for_each(item, &trial->delivered) {
		assert_false(seen[item->id]);
		seen[item->id] = true;
		inversions += item->tai < latest;
		latest = max(latest, item->tai);
	}
	assert_true(trial->peak <= cap);
	assert_int_equal(trial->oe.size, 0);
	assert_int_equal(trial->oe.nr_late, inversions);
	for (int i = 0; i < NR_RINGS_TESTED; i++)
		vec__exit(&trial->rings[i]);
	vec__exit(&trial->delivered);
	ordered_events__exit(&trial->oe);
	return inversions;
}

TEST(any_interleaving_comes_out_sorted)
{
	struct trial trial;

	for (u64 seed = 1; seed <= NR_SEEDS; seed++)
		assert_int_equal(run(&trial, seed, MiB), 0);
}

TEST(the_cap_costs_order_but_no_record)
{
	struct trial trial;
	size_t late = 0;

	for (u64 seed = 1; seed <= NR_SEEDS; seed++)
		late += run(&trial, seed, KiB);
	assert_true(late > 0);
}

TEST(an_old_epoch_never_waits_for_the_new_clock)
{
	struct trial trial = {};

	ordered_events__init(&trial.oe, MiB, collect, &trial);
	queue(&trial, 1, &(struct item){ .tai = 10, .id = 1 }, 1);
	queue(&trial, 1, &(struct item){ .tai = 10, .id = 2 }, 1);
	queue(&trial, 1, &(struct item){ .tai = 11, .id = 3 }, 1);
	queue(&trial, 0, &(struct item){ .tai = 9000, .id = 0 }, 1);
	ordered_events__flush(&trial.oe, 1, 10);
	assert_int_equal(trial.delivered.nr, 3);
	for (u32 id = 0; id < 3; id++)
		assert_int_equal(trial.delivered.at[id].id, id);
	assert_int_equal(trial.oe.nr_late, 0);
	assert_int_equal(ordered_events__next_tai(&trial.oe), 11);
	vec__exit(&trial.delivered);
	ordered_events__exit(&trial.oe);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_interleaving_comes_out_sorted),
		cmocka_unit_test(the_cap_costs_order_but_no_record),
		cmocka_unit_test(an_old_epoch_never_waits_for_the_new_clock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
