// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/callee.h"

#include "base/text.h"

#define MAX_SIZE  (2 * KiB)
#define MAX_DEPTH 2

static bool is_known_not_to_return(const char *name)
{
	return starts_with(name, "std::__throw_") ||
	       is_any_of(name,
			 LIST("abort", "exit", "_exit", "_Exit", "err", "errx", "pthread_exit",
			      "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk",
			      "__stack_chk_fail", "__assert_fail", "__cxa_throw", "__cxa_rethrow",
			      "_Unwind_Resume", "__chk_fail", "std::terminate"));
}

static const struct callee *find(struct flow *flow, u64 target, int depth);

/* Stops as soon as the worst is known. */
static void study(struct flow *flow, struct callee *callee, struct code_range range, int depth)
{
	u64 scratch = ~flow->arch->preserved;
	u8 code[MAX_SIZE];
	size_t size = image__read(flow->image, range.start, code, range.end - range.start);
	struct callee found = {};
	struct effect effect;

	for (size_t at = 0; at < size && !(found.returns && !(scratch & ~found.written));
	     at += effect.length) {
		bool branches, leaves;

		if (!flow->arch->decode_effect(&effect, code + at, size - at, range.start + at))
			return;
		branches = effect.kind == EFFECT_JUMP || effect.kind == EFFECT_BRANCH;
		leaves = branches && (effect.target < range.start || effect.target >= range.end);
		found.written |= effect.written;
		found.returns |= effect.kind == EFFECT_RETURN || leaves;
		if ((leaves || effect.kind == EFFECT_CALL) && (scratch & ~found.written))
			found.written |= effect.target && depth < MAX_DEPTH ?
						 find(flow, effect.target, depth + 1)->written :
						 scratch;
	}
	if (size)
		*callee = (struct callee){ found.written & scratch, found.returns };
}

static const struct callee *find(struct flow *flow, u64 target, int depth)
{
	/* With the depth in the key, no answer depends on what was asked before. */
	u64 key = hash_mix(target, depth), slot;
	struct callee *callee = hashmap__get(&flow->callees, key);
	struct code_range range;

	if (callee)
		return callee;
	callee = xclone(&(struct callee){ ~flow->arch->preserved, true }, sizeof(*callee));
	hashmap__put(&flow->callees, key, callee);
	slot = image__stub_slot(flow->image, flow->arch, target);
	if (slot && !depth) {
		char *name __free = image__import(flow->image, slot);

		callee->returns = !name || !is_known_not_to_return(name);
	} else if (!slot && image__function_range(flow->image, target, &range) &&
		   range.start == target && range.end - range.start <= MAX_SIZE) {
		study(flow, callee, range, depth);
	}
	return callee;
}

const struct callee *flow__callee(struct flow *flow, u64 target)
{
	return find(flow, target, 0);
}

char *flow__callee_name(const struct flow *flow, const struct effect *call)
{
	u64 slot = call->in_memory && call->is_relative ? call->displacement : 0;
	struct image_symbol symbol;

	if (call->target)
		slot = image__stub_slot(flow->image, flow->arch, call->target);
	if (slot)
		return image__import(flow->image, slot);
	if (call->target && image__symbol(flow->image, call->target, &symbol) && !symbol.offset)
		return xstrdup(symbol.name);
	return NULL;
}
