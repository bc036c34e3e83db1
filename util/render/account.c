// SPDX-License-Identifier: GPL-2.0-only
#include "render/account.h"

#include "analysis/identity/fingerprint.h"
#include "analysis/gap-text.h"

void account__init(struct account *account, const struct analysis *analysis,
		   const struct identity *known, size_t nr_faults)
{
	account->analysis = analysis;
	account->gaps = (struct strings){};
	formats__add_all(account->formats, &analysis->snapshot.formats);
	if (account->is_brief)
		details__init_brief(&account->details, analysis);
	else
		details__init(&account->details, analysis, nr_faults);
	words__init(&account->words, analysis, known);
	account->fingerprint = known->fingerprint ?: fingerprint__of(&account->details);
	gaps__to_words(&account->gaps, &account->details);
}

void account__exit(struct account *account)
{
	details__exit(&account->details);
	words__exit(&account->words);
	strings__exit(&account->gaps);
}
