// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/identity/frame-hash.h"

#include "base/text.h"
#include "runtimes/frames.h"

u64 hash_frame(const struct frame *frame, bool exact)
{
	if (!frame->module)
		return hash_string(0, frame->function);
	if (frame->own_name)
		return hash_mix(hash_string(0, frame__identity(frame)),
				exact ? frame->function_offset : 0);
	if (frame->module->info.build_id.size)
		return hash_mix(hash_bytes(0, &frame->module->info.build_id,
					   sizeof(struct build_id)),
				frame__file_offset(frame));
	return hash_mix(hash_string(0, path__base(frame->module->path)), frame__file_offset(frame));
}

struct stack stack__steady_part(const struct stack *stack)
{
	struct stack sure = stack__sure_part(stack);

	return sure.frames.nr && !frame__is_runtime(stack__place(&sure)) ? sure : *stack;
}

u64 hash_frames(u64 hash, const struct stack *stack, struct reach reach)
{
	size_t used = 0;

	for (size_t i = 0; i < stack->frames.nr && used < reach.wanted; i++) {
		u64 function;

		if (frame__is_runtime(&stack->frames.at[i]))
			continue;
		hash = hash_mix(hash, hash_frame(&stack->frames.at[i], used++ < reach.exact));
		function = hash_frame(&stack->frames.at[i], false);
		/* Skip recursion; and what lies beyond deep recursion may not have been copied. */
		for (size_t outer = i + 1; outer < stack->frames.nr; outer++) {
			if (hash_frame(&stack->frames.at[outer], false) == function)
				return hash;
		}
	}
	if (!used && stack->frames.nr && stack->frames.at[0].module)
		hash = hash_mix(hash, hash_frame(stack->frames.at, true));
	return hash;
}

u64 hash_stack(u64 hash, const struct stack *stack, size_t nr_exact)
{
	struct stack steady = stack__steady_part(stack);

	return hash_frames(hash, &steady, (struct reach){ SIGNATURE_FRAMES, nr_exact });
}

u64 hash_cycle(const struct stack *stack)
{
	size_t nr = stack->frames.nr;
	u64 *functions __free = xzalloc(nr * sizeof(u64));
	u64 sum = 0;

	for (size_t i = 0; i < nr; i++)
		functions[i] = frame__is_runtime(&stack->frames.at[i]) ?
				       0 :
				       hash_frame(&stack->frames.at[i], false);
	for (size_t i = 0; i < min(nr, CYCLE_SEARCH); i++) {
		u64 function = functions[i];
		int repeats = 0;

		for (size_t j = i; function && j < nr; j++) {
			repeats += functions[j] == function;
			functions[j] = functions[j] == function ? 0 : functions[j];
		}
		sum += repeats >= CYCLE_REPEATS ? function : 0;
	}
	return sum;
}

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
