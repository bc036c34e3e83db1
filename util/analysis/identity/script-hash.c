// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/identity/script-hash.h"

#include "base/text.h"

u64 hash_script_function(const struct script_frame *frame)
{
	return hash_string(hash_string(0, frame->function), path__base(frame->file ?: ""));
}

u64 hash_script(u64 hash, const struct script *script)
{
	const struct script_frame *first = script__own_frame(script);
	int used = 0;

	if (!first)
		return hash;
	hash = hash_mix(hash, first->size ? first->offset :
			      first->line ? first->line - first->first_line :
					    0);
	for (const struct script_frame *frame = first;
	     frame <= vec__last(&script->frames) && used < SIGNATURE_FRAMES; frame++) {
		if (frame->is_library && !first->is_library)
			continue;
		hash = hash_mix(hash, hash_script_function(frame));
		used++;
		if (script__count_calls(script, frame) > 1)
			break;
	}
	return hash;
}

u64 hash_script_cycle(u64 hash, const struct script *script)
{
	u64 sum = 0;

	for (size_t i = 0; i < min(script->frames.nr, CYCLE_SEARCH); i++) {
		if (script__begins_cycle(script, &script->frames.at[i], CYCLE_REPEATS))
			sum += hash_script_function(&script->frames.at[i]);
	}
	return sum ? hash_mix(hash, sum) : hash_script(hash, script);
}
