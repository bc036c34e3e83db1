// SPDX-License-Identifier: GPL-2.0-only
#include "render/variables.h"

#include "base/json.h"

#define VARIABLES_COLUMN (BODY_COLUMN + 2)
#define FEW_LINES	 6

static void put_all(struct page *page, const struct variables *variables)
{
	vec__for_each(variable, &variables->list) {
		page__tab(page, VARIABLES_COLUMN);
		page__put(page, STYLE_PLAIN, "%s = ", variable->name);
		if (variable->value)
			page__put(page, STYLE_PLAIN, "%s", variable->value);
		else
			page__put(page, STYLE_FAINT, "<%s>",
				  variable->state == VARIABLE_NOT_COPIED ? "not copied" :
									   "optimised out");
		page__newline(page);
	}
}

/* Those that are known, as many to a line as fit. */
static void put_few(struct page *page, const struct variables *variables)
{
	size_t lines = 0, left_out = 0;

	vec__for_each(variable, &variables->list) {
		char *text __free = NULL;

		if (!variable->value)
			continue;
		text = xasprintf("%s = %s", variable->name, variable->value);
		if (lines && !left_out && page->column + 2 + strlen(text) <= page__width(page)) {
			page__put(page, STYLE_PLAIN, ", %s", text);
		} else if (lines == FEW_LINES) {
			left_out++;
		} else {
			if (lines++)
				page__newline(page);
			page__tab(page, VARIABLES_COLUMN);
			page__put_cut(page, STYLE_PLAIN, text, 0);
		}
	}
	if (left_out) {
		page__newline(page);
		page__tab(page, VARIABLES_COLUMN);
		page__put(page, STYLE_FAINT, "... %zu more (-v)", left_out);
	}
	if (lines)
		page__newline(page);
}

void variables__to_text(struct page *page, const struct variables *variables)
{
	if (!variables || variables->prominence == SHOWN_NEVER)
		return;
	if (page->verbose)
		put_all(page, variables);
	else if (variables->prominence == SHOWN_ALWAYS)
		put_few(page, variables);
}

void variables__to_json(struct buffer *out, const struct variables *variables)
{
	json__begin(out, "variables", '[');
	for (size_t i = 0; variables && i < variables->list.nr; i++) {
		const struct variable *variable = &variables->list.at[i];

		json__begin(out, NULL, '{');
		json__string(out, "name", variable->name);
		json__string(out, "type", variable->type);
		json__string(out, "value", variable->value);
		json__bool(out, "argument", variable->is_argument);
		json__end(out, '}');
	}
	json__end(out, ']');
}
