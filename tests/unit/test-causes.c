// SPDX-License-Identifier: GPL-2.0-only
/* For each row of CAUSES, a crash that it must explain, and a look-alike that it must not claim. */
#include "base/files.h"
#include "causes/example.h"

static VEC(struct example) examples;

void example__add(struct example example)
{
	vec__push(&examples, example);
}

#define AS_RULE(name, ...) rule_##name,
#define AS_NAME(name, ...) #name,
static rule_fn *const rules[] = { CAUSES(AS_RULE) };
static const char *const names[] = { CAUSES(AS_NAME) };

static bool example__holds(const struct example *example)
{
	struct finding unused = {};
	struct synthetic s;
	bool holds;

	example->build(&s);
	holds = diagnose(&s)->id == example->cause && strstr(s.report.cause.summary, example->says);
	if (!holds)
		print_error("%s: %s\n", example->name, s.report.cause.summary);
	if (example->look_alike != CAUSE_unknown &&
	    rules[example->look_alike](&s.analysis.facts, &unused) > SUPPORT_OUTWEIGHED) {
		print_error("%s: rule_%s() applies\n", example->name, names[example->look_alike]);
		holds = false;
	}
	synthetic__exit(&s);
	return holds;
}

TEST(each_example_gets_its_cause_and_not_its_look_alike)
{
	size_t nr_wrong = 0;

	vec__for_each(example, &examples)
		nr_wrong += !example__holds(example);
	assert_int_equal(nr_wrong, 0);
}

TEST(each_cause_has_examples_for_and_against)
{
	/* These need a binary. origins.sh and deaths.sh have real crashes for and against them. */
	static const enum cause_id real[] = {
		CAUSE_missing_return,  CAUSE_missing_gil,  CAUSE_interposed, CAUSE_missing_argument,
		CAUSE_layout_mismatch, CAUSE_stray_load,   CAUSE_overflow,   CAUSE_dead_frame,
		CAUSE_foreign,	       CAUSE_freed_object, CAUSE_panic,	     CAUSE_sanitizer
	};
	bool wins[NR_CAUSES] = {}, loses[NR_CAUSES] = {};

	for (size_t i = 0; i < ARRAY_SIZE(real); i++)
		wins[real[i]] = loses[real[i]] = true;
	vec__for_each(example, &examples)
		wins[example->cause] = loses[example->look_alike] = true;
	for (int id = 0; id < NR_CAUSES; id++) {
		if (!wins[id] || !loses[id])
			fail_msg("no EXAMPLE has %s as its %s", names[id],
				 wins[id] ? "look-alike" : "cause");
	}
}

TEST(each_kind_is_in_the_manual)
{
	char *path __free = xasprintf("%s/Documentation/segvmon-causes.txt", getenv("TOP") ?: ".");
	struct buffer page __buffer = {};

	assert_int_equal(read_file(path, MiB, &page), 0);
	for (int id = 0; id < NR_CAUSES; id++) {
		char *entry __free = xasprintf("\n%s::", cause__kind(id));

		if (!strstr(buffer__string(&page), entry))
			fail_msg("%s has no entry for %s", path, cause__kind(id));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_example_gets_its_cause_and_not_its_look_alike),
		cmocka_unit_test(each_cause_has_examples_for_and_against),
		cmocka_unit_test(each_kind_is_in_the_manual),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
