// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/totals/id-list.h"

#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

#define MAX_FILE_SIZE	(16 * MiB)
#define MAX_COMPLAINTS	10
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"
/* What may stand around an id. With the quotes, jq's output will do as it is. */
#define SEPARATORS " \t\f\v,;:\"'`"

bool id_list__add(struct id_list *ids, const char *word, size_t min_digits)
{
	size_t nr, shift;

	word += strncasecmp(word, "0x", 2) ? 0 : 2;
	nr = strspn(word, "0123456789abcdefABCDEF");
	if (word[nr] || !nr || nr < min_digits || nr > CRASH_ID_DIGITS)
		return false;
	shift = 4 * (CRASH_ID_DIGITS - nr);
	vec__push(&ids->list,
		  (struct crash_id){ strtoull(word, NULL, 16) << shift, ~0ULL << shift });
	return true;
}

bool id_list__have(const struct id_list *ids, u64 id)
{
	vec__for_each(known, &ids->list) {
		if (id && (id & known->mask) == known->value)
			return true;
	}
	return false;
}

/* As PowerShell writes a file. iconv() would need a module that the static program cannot load. */
static void convert_from_utf16(struct buffer *text)
{
	size_t high = text->data[0] == 0xff;
	struct buffer converted = {};

	if (text->size % 2)
		return;
	for (size_t i = 0; i < text->size; i += 2) {
		u16 unit = text->data[i + high] << 8 | text->data[i + !high];

		/* No id has any other character, and notes are not kept. */
		buffer__add(&converted,
			    &(u8){ unit < 0x80			  ? unit :
				   unit == 0xfeff || unit == 0xa0 ? ' ' :
								    '?' },
			    1);
	}
	buffer__exit(text);
	*text = converted;
}

/* Files that were joined with cat have a mark on later lines too. */
static void blank_out(char *line, const char *invisible)
{
	while ((line = strstr(line, invisible)))
		memset(line, ' ', strlen(invisible));
}

/* Ids, and then any note. Returns NULL, or the first word if that is no id. */
static const char *take_line(struct id_list *ids, char *line)
{
	const char *first, *word;
	char *rest;

	blank_out(line, BYTE_ORDER_MARK);
	blank_out(line, NO_BREAK_SPACE);
	*strchrnul(line, '#') = '\0';
	word = first = strtok_r(line, SEPARATORS, &rest);
	while (word && id_list__add(ids, word, CRASH_ID_DIGITS))
		word = strtok_r(NULL, SEPARATORS, &rest);
	return word == first ? first : NULL;
}

int id_list__load(struct id_list *ids, const char *path)
{
	struct buffer text __buffer = {};
	int err = read_file(path, MAX_FILE_SIZE, &text), nr_wrong = 0;
	const char *at;

	if (err)
		return fail(err, "cannot read %s for --ignore: %s", path, strerror(-err));
	if (starts_with(buffer__string(&text), "\xff\xfe") ||
	    starts_with(buffer__string(&text), "\xfe\xff"))
		convert_from_utf16(&text);
	at = buffer__string(&text);
	if (strlen(at) != text.size || text.size >= MAX_FILE_SIZE)
		return fail(
			-EINVAL,
			"%s is no list for --ignore; give a text file in UTF-8, with a signature "
			"or fingerprint on each line",
			path);
	for (size_t nr = 1; *at && nr_wrong < MAX_COMPLAINTS; nr++) {
		size_t length = strcspn(at, "\r\n");
		char *line __free = xstrndup(at, length);
		const char *wrong = take_line(ids, line);

		if (wrong)
			say("%s:%zu: '%.40s' is not a signature or fingerprint, which has 16 hex "
			    "digits; start a comment with #",
			    path, nr, wrong);
		nr_wrong += !!wrong;
		at += length;
		at += starts_with(at, "\r\n") ? 2 : !!*at;
	}
	return nr_wrong ? -EINVAL : 0;
}
