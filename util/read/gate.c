// SPDX-License-Identifier: GPL-2.0-only
#include "read/gate.h"

#include "base/log.h"

#define MAX_LISTED 20

void gate__exit(struct gate *gate)
{
	vec__exit(&gate->known.list);
	groups__exit(&gate->fresh);
	hashmap__exit(&gate->fingerprints, NULL);
}

int gate__load(struct gate *gate, const struct strings *paths)
{
	int err = 0;

	vec__for_each(path, &paths->list)
		err = id_list__load(&gate->known, *path) ?: err;
	return err;
}

void gate__judge(struct gate *gate, struct reading *reading, struct crash *crash, u64 id)
{
	u64 signature = crash->head.signature.value, fingerprint;

	if (!outcome__is_crash(crash->head.outcome))
		return;
	if (reading__is_among(reading, crash, &gate->known)) {
		gate->nr_known++;
		return;
	}
	gate->nr_new++;
	if (groups__add(&gate->fresh, &crash->head, id)->count > 1)
		return;
	fingerprint = analyzer__fingerprint(&reading->analyzer, crash);
	if (fingerprint)
		hashmap__put(&gate->fingerprints, signature, (void *)(size_t)fingerprint);
}

/* It ends with the line to add to the file. A fingerprint is better: it outlives a rebuild. */
static void list_new(const struct gate *gate, const struct group *group)
{
	u64 fingerprint = (size_t)hashmap__get(&gate->fingerprints, group->signature);
	struct text more = group->count > 1 ? textf(", with %llu more like it,", group->count - 1) :
					      (struct text){};

	if (group->is_unsure)
		say("crash %llu%s may be new: what would tell is missing, and its report says what",
		    group->first_id, more.s);
	else
		say("crash %llu%s is new: %016llx # %s: %s in %s", group->first_id, more.s,
		    fingerprint ?: group->signature, group->comm, cause__kind(group->cause),
		    group->place);
}

int gate__conclude(struct gate *gate, const struct tally *tally)
{
	u64 lost = tally->losses.lost_crashes;

	for (size_t i = 0; i < min(gate->fresh.list.nr, MAX_LISTED); i++)
		list_new(gate, gate->fresh.list.at[i]);
	if (gate->nr_new && gate->hides_values)
		say("arguments and values are left out of this log; --no-scrub shows them");
	if (lost)
		say("%s lost while recording, and may be new; record with --block",
		    count_text(lost, "crash was", "crashes were").s);
	if (gate->nr_new || gate->nr_known)
		say("%s, %llu ignored", count_text(gate->nr_new, "new crash", "new crashes").s,
		    gate->nr_known);
	if (gate->nr_new || lost)
		return EXIT_NEW_CRASH;
	if (tally->cut_short)
		return fail(1, "a recording that was cut short cannot show that nothing new "
			       "crashed; record again");
	return 0;
}
