// SPDX-License-Identifier: GPL-2.0-only
#include "read/precedents.h"

#define MAX_PREFIXES_KEPT (256 * 1024UL)

struct entry {
	struct precedent precedent;
	bool is_ambiguous;
};

void precedents__exit(struct precedents *precedents)
{
	hashmap__exit(&precedents->by_prefix, free);
}

void precedents__add(struct precedents *precedents, const struct digest *digest, u64 fingerprint)
{
	const struct signature *signature = &digest->signature;

	for (u32 i = signature->first_telling; i < signature->nr_prefixes; i++) {
		struct entry *entry = hashmap__get(&precedents->by_prefix, signature->prefixes[i]);

		if (entry) {
			entry->is_ambiguous |= entry->precedent.signature != signature->value;
		} else if (precedents->by_prefix.nr < MAX_PREFIXES_KEPT) {
			entry = xzalloc(sizeof(*entry));
			hashmap__put(&precedents->by_prefix, signature->prefixes[i], entry);
		} else {
			return;
		}
		entry->precedent = (struct precedent){ signature->value, fingerprint,
						       digest->cause };
	}
}

struct precedent precedents__find(const struct precedents *precedents, const struct digest *digest)
{
	const struct signature *own = &digest->signature;
	const struct entry *entry = own->nr_prefixes ?
					    hashmap__get(&precedents->by_prefix,
							 own->prefixes[own->nr_prefixes - 1]) :
					    NULL;

	return entry && !entry->is_ambiguous ? entry->precedent : (struct precedent){};
}
