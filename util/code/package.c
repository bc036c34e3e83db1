// SPDX-License-Identifier: GPL-2.0-only
#include "code/package.h"
#include <json-c/json.h>
#include "base/alloc.h"
#include "base/build-id.h"

#define NOTE_OWNER "FDO"
#define NOTE_TYPE  0xcafe1a7e
#define MAX_VALUE  256

static char *value_of(struct json_object *note, const char *key)
{
	struct json_object *value = json_object_object_get(note, key);
	const char *text = json_object_get_string(value);

	return json_object_is_type(value, json_type_string) && *text ? xstrndup(text, MAX_VALUE) :
								       NULL;
}

void package__read(struct package *package, int fd)
{
	struct elf_note note = { NOTE_OWNER, NOTE_TYPE };
	char *text __free = elf_note__read(&note, fd) ? xstrndup(note.value, note.size) : NULL;
	struct json_object *parsed = text ? json_tokener_parse(text) : NULL;

	*package = (struct package){ value_of(parsed, "name") };
	if (package->name) {
		package->version = value_of(parsed, "version");
		package->type = value_of(parsed, "type");
		package->os = value_of(parsed, "os");
		package->debuginfod = value_of(parsed, "debugInfoUrl");
	}
	json_object_put(parsed);
}

void package__exit(struct package *package)
{
	free(package->name);
	free(package->version);
	free(package->type);
	free(package->os);
	free(package->debuginfod);
}
