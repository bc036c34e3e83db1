// SPDX-License-Identifier: GPL-2.0-only
#include "read/known-identities.h"

#define MAX_PREFIXES_KEPT (256 * 1024UL)

struct entry {
	struct identity known;
	bool is_ambiguous;
};

void known_identities__exit(struct known_identities *identities)
{
	hashmap__exit(&identities->by_prefix, free);
}

void known_identities__add(struct known_identities *identities, const struct report_head *head,
			   u64 fingerprint)
{
	const struct signature *signature = &head->signature;

	if (signature->is_unsure)
		return;
	for (u32 i = signature->first_telling; i < signature->nr_prefixes; i++) {
		struct entry *entry = hashmap__get(&identities->by_prefix, signature->prefixes[i]);

		if (entry) {
			entry->is_ambiguous |= entry->known.signature != signature->value;
		} else if (identities->by_prefix.nr < MAX_PREFIXES_KEPT) {
			entry = xzalloc(sizeof(*entry));
			hashmap__put(&identities->by_prefix, signature->prefixes[i], entry);
		} else {
			return;
		}
		entry->known = (struct identity){ signature->value, fingerprint, head->cause };
	}
}

struct identity known_identities__find(const struct known_identities *identities,
				       const struct report_head *head)
{
	const struct signature *own = &head->signature;
	const struct entry *entry = own->nr_prefixes ?
					    hashmap__get(&identities->by_prefix,
							 own->prefixes[own->nr_prefixes - 1]) :
					    NULL;

	return entry && !entry->is_ambiguous ? entry->known : (struct identity){};
}
