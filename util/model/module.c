// SPDX-License-Identifier: GPL-2.0-only
#include "model/module.h"

bool module__decode(struct module *module, struct cursor *from)
{
	cursor__read(from, &module->info);
	module->path = cursor__string(from);
	return !from->overrun && module->info.build_id.size <= BUILD_ID_MAX;
}

void module__encode_payload(const struct module *module, struct buffer *to)
{
	buffer__add(to, &module->info, sizeof(module->info));
	buffer__add(to, module->path, strlen(module->path) + 1);
}

void module__encode(const struct module *module, enum scope scope, struct buffer *to)
{
	section__add(to, SECTION_MODULE, scope, &module->info, sizeof(module->info), module->path,
		     strlen(module->path) + 1);
}

const struct module *modules__find(const struct modules *modules, u64 address, u64 tai)
{
	const struct module *best = NULL;

	/* Of those that were there then or since, the first to go. */
	vec__for_each(module, &modules->list) {
		const struct module_info *info = &module->info;

		if (address < info->start || address >= info->end || tai < info->loaded ||
		    (info->removed && info->removed < tai))
			continue;
		if (!best || info->removed - 1 < best->info.removed - 1)
			best = module;
	}
	return best;
}

char *module__cache_entry(const struct module_info *info)
{
	return xasprintf(CACHE_SUBDIR "/%s-%u-%x-%llu-%llu-%llu",
			 info->build_id.size ? build_id__text(&info->build_id).s : "none",
			 info->owner, info->file.dev, info->file.ino, info->file.size,
			 info->file.mtime);
}
