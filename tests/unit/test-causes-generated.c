// SPDX-License-Identifier: GPL-2.0-only
/* The rules that read the history, on crashes of random size, direction and stride. */
#include "causes.h"

#define NR_SEEDS 500
#define BLOCK	 UNMAPPED

/* A walk through a block of memory, from one end. */
struct walk {
	u64 seed, random;
	u64 size, stride;
	bool down;
};

static u64 pick(struct walk *walk, u64 least, u64 most)
{
	return least + next_random(&walk->random) % (most - least + 1);
}

/* Each power of two is as likely as any other. */
static u64 pick_scale(struct walk *walk, u64 least_bits, u64 most_bits)
{
	u64 power = 1ULL << pick(walk, least_bits, most_bits - 1);

	return pick(walk, power, 2 * power);
}

static struct walk walk__of(u64 seed)
{
	struct walk walk = { seed, seed * 0x9e3779b97f4a7c15ULL };

	walk.down = pick(&walk, 0, 1);
	walk.stride = pick_scale(&walk, 0, 17);
	walk.size = pick_scale(&walk, 3, 9) * (walk.stride / PAGE + 1) * PAGE;
	return walk;
}

static u64 walk__at(const struct walk *walk, u64 step)
{
	return walk->down ? BLOCK + walk->size - 1 - step * walk->stride :
			    BLOCK + step * walk->stride;
}

/* The first step that lies outside the block. */
static u64 walk__end(const struct walk *walk)
{
	return walk__at(walk, (walk->size + walk->stride - 1) / walk->stride);
}

/* The start of the @size bytes that lie beyond the block. */
static u64 walk__beyond(const struct walk *walk, u64 size)
{
	return walk->down ? BLOCK - size : BLOCK + walk->size;
}

static void walk__take_faults(const struct walk *walk, struct synthetic *s)
{
	for (u64 done = 0; done < walk->size;) {
		u64 step = (done + walk->stride - 1) / walk->stride;

		if (step * walk->stride < walk->size)
			add_fault(s, walk__at(walk, step), SYNTHETIC_CODE);
		done = (step * walk->stride / PAGE + 1) * PAGE;
	}
}

/* Ends the history with the crash's own fault, and the test's use of @s. */
static void expect(const struct walk *walk, struct synthetic *s, enum cause_id id, enum call blamed)
{
	const struct finding *cause;

	add_fault(s, s->signal->trap_details[X86_CR2], SYNTHETIC_CODE);
	cause = diagnose(s);
	if (cause->id != id || cause->culprit.call != blamed)
		fail_msg("seed %llu, %llu bytes %s by %llu: %s", walk->seed, walk->size,
			 walk->down ? "down" : "up", walk->stride, s->report.cause.summary);
	synthetic__exit(s);
}

#define FOR_EACH_WALK(name)                                              \
	static void name##_once(struct walk *walk, struct synthetic *s); \
	TEST(name)                                                       \
	{                                                                \
		for (u64 seed = 1; seed <= NR_SEEDS; seed++) {           \
			struct walk walk = walk__of(seed);               \
			struct synthetic s;                              \
                                                                         \
			name##_once(&walk, &s);                          \
		}                                                        \
	}                                                                \
	static void name##_once(struct walk *walk, struct synthetic *s)

static void start_overrun(const struct walk *walk, struct synthetic *s)
{
	start_write(s, STORE_BYTE, walk__end(walk), walk__end(walk));
	synthetic__map(s, BLOCK, walk->size, RW);
}

FOR_EACH_WALK(a_walk_off_a_mapping_is_an_overrun)
{
	start_overrun(walk, s);
	walk__take_faults(walk, s);
	expect(walk, s, CAUSE_overrun, CALL_NONE);
}

FOR_EACH_WALK(an_overrun_does_not_blame_the_neighbours_unmap)
{
	start_overrun(walk, s);
	add_change(s, CALL_MUNMAP, walk__beyond(walk, MiB), MiB);
	walk__take_faults(walk, s);
	expect(walk, s, CAUSE_overrun, CALL_NONE);
}

FOR_EACH_WALK(an_overrun_does_not_blame_the_making_of_a_guard)
{
	u64 size = (walk->stride / PAGE + pick_scale(walk, 0, 10)) * PAGE;

	start_overrun(walk, s);
	refuse(s, walk__beyond(walk, size), size, 0);
	add_change(s, CALL_MPROTECT, walk__beyond(walk, size), size);
	walk__take_faults(walk, s);
	expect(walk, s, CAUSE_overrun, CALL_NONE);
}

/* The history may have forgotten the stale pointer's page, and must infer its use. */
FOR_EACH_WALK(a_swept_block_is_known_after_its_place_is_reused)
{
	u64 stale = walk__at(walk, pick(walk, 0, (walk->size - 1) / walk->stride));

	start_write(s, STORE_BYTE, stale, stale);
	walk__take_faults(walk, s);
	add_change(s, CALL_MUNMAP, BLOCK, walk->size);
	refuse(s, BLOCK, walk->size, MAPPING_READ);
	expect(walk, s, CAUSE_unmapped, CALL_MUNMAP);
}

FOR_EACH_WALK(a_page_that_the_sweep_never_reached_blames_nobody)
{
	u64 start = walk->down ? BLOCK - MiB : BLOCK;
	u64 unused = walk__beyond(walk, MiB) + pick(walk, 0, MiB - 1);

	start_write(s, STORE_BYTE, unused, unused);
	walk__take_faults(walk, s);
	add_change(s, CALL_MUNMAP, start, walk->size + MiB);
	refuse(s, start, walk->size + MiB, MAPPING_READ);
	expect(walk, s, CAUSE_readonly, CALL_NONE);
}

FOR_EACH_WALK(an_index_of_any_sign_and_size_is_bad)
{
	u64 distance = pick_scale(walk, 15, 36), index = walk->down ? -distance : distance;

	start_read(s, LOAD_INT_AT, SYNTHETIC_DATA, SYNTHETIC_DATA + 4 * index);
	REG(s, RSI) = index;
	expect(walk, s, CAUSE_bad_index, CALL_NONE);
}

/* A fiber's stack, above a guard that the last frame may jump. */
FOR_EACH_WALK(a_frame_of_any_size_overflows)
{
	u64 guard = pick_scale(walk, 0, 6) * PAGE, sp = BLOCK - 8 * pick_scale(walk, 0, 24);

	start_write(s, PUSH, 0, sp - 8);
	REG(s, RSP) = sp;
	REG(s, RBP) = BLOCK + 64;
	synthetic__map(s, BLOCK, walk->size, RW);
	add_change(s, CALL_MPROTECT, BLOCK - guard, guard);
	synthetic__map(s, BLOCK - guard, guard, 0);
	s->signal->code = sp - 8 >= BLOCK - guard ? SEGV_ACCERR : SEGV_MAPERR;
	expect(walk, s, CAUSE_stack_overflow, CALL_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_walk_off_a_mapping_is_an_overrun),
		cmocka_unit_test(an_overrun_does_not_blame_the_neighbours_unmap),
		cmocka_unit_test(an_overrun_does_not_blame_the_making_of_a_guard),
		cmocka_unit_test(a_swept_block_is_known_after_its_place_is_reused),
		cmocka_unit_test(a_page_that_the_sweep_never_reached_blames_nobody),
		cmocka_unit_test(an_index_of_any_sign_and_size_is_bad),
		cmocka_unit_test(a_frame_of_any_size_overflows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
