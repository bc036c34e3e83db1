// SPDX-License-Identifier: GPL-2.0-only
#include "ui/account.h"

#include "analysis/identity.h"
#include "ui/gap-text.h"

void account__init(struct account *account, const struct incident *incident,
		   const struct precedent *precedent, size_t nr_faults)
{
	account->incident = incident;
	account->gaps = (struct strings){};
	formats__add_all(account->formats, &incident->crash.formats);
	if (account->is_brief)
		details__init_brief(&account->details, incident);
	else
		details__init(&account->details, incident, nr_faults);
	words__init(&account->words, incident, precedent);
	account->fingerprint = precedent->fingerprint ?: fingerprint__of(&account->details);
	gaps__to_words(&account->gaps, &account->details);
}

void account__exit(struct account *account)
{
	details__exit(&account->details);
	words__exit(&account->words);
	strings__exit(&account->gaps);
}
