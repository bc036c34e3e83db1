// SPDX-License-Identifier: GPL-2.0-only
#include "model/module.h"

#include "base/hashmap.h"

u64 module__identity(const struct module *module)
{
	const struct module_info *info = &module->info;
	u64 hash = hash_bytes(info->owner | (u64)info->head_crc << 32, &info->file,
			      sizeof(info->file));

	return hash_bytes(hash, info->build_id.bytes, info->build_id.size) ?: 1;
}

static u64 end_of_life(const struct module *module)
{
	return module->info.removed ?: ~0ULL;
}

const struct module *modules__find(const struct modules *modules, u64 address, u64 tai)
{
	const struct module *best = NULL;

	/* Of those that were there then or since, the first to go. */
	vec__for_each(module, &modules->list) {
		if (!module__contains(module, address) || tai < module->info.loaded ||
		    end_of_life(module) < tai)
			continue;
		if (!best || end_of_life(module) < end_of_life(best))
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

const struct module *modules__find_exe(const struct modules *modules)
{
	vec__for_each(module, &modules->list) {
		if ((module->info.flags & MODULE_EXE) && !module->info.removed)
			return module;
	}
	return NULL;
}
