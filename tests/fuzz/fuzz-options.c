// SPDX-License-Identifier: GPL-2.0-only
/* The values of options, and untrusted strings on their way out. */
#include "analysis/totals/filter.h"
#include "base/json.h"
#include "base/parse.h"
#include "fuzz.h"
#include "model/signals.h"
#include "render/page.h"

static bool take_word(const char *word, void *arg __maybe_unused)
{
	return signal__parse(word) + causes__of_kind(word) != 3;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text __free = xstrndup(size ? (const char *)data : "", size);
	struct cursor names = cursor__of(data, size);
	struct page page = { .width = size % 120 };
	struct filter filter = {};
	u64 value;

	parse_size(text, &value);
	parse_duration(text, NSEC_PER_MSEC, &value);
	parse_list(text, take_word, NULL);
	filter__parse_time(&filter, text, 1800000000 * NSEC_PER_SEC);
	free(path__from_reversed(&names, size % 2));
	json__string(&page.text, NULL, text);
	page__put_cut(&page, STYLE_PLAIN, text, 0);
	page__wrap(&page, STYLE_PLAIN, text);
	check_output(&page.text);
	page__exit(&page);
	return 0;
}
