// SPDX-License-Identifier: GPL-2.0-only
#include "code/unwind-go.h"

void goroutine__find(struct goroutine *goroutine, const struct snapshot *snapshot,
		     struct registers *regs)
{
	const struct arch *arch = snapshot->host.arch;

	*goroutine = (struct goroutine){};
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries) {
			if (delivery->sp != regs->value[arch->sp] ||
			    delivery->ip != regs->value[arch->ip])
				continue;
			*goroutine = thread->goroutine;
			if (delivery->flags & SIGNAL_BEGAN_PANIC) {
				regs->value[arch->sp] += goroutine->shift;
				regs->value[arch->fp] += goroutine->shift;
			}
			return;
		}
	}
}

static enum cfi_result step_to_goroutine(const struct arch *arch, struct goroutine *goroutine,
					 struct registers *caller)
{
	if (!goroutine->sp)
		return CFI_OUT_OF_MEMORY;
	registers__set(caller, arch->ip, goroutine->ip);
	registers__set(caller, arch->sp, goroutine->sp);
	goroutine->sp = 0;
	return CFI_STEPPED;
}

/*
 * With a link register, a function saves that at the bottom of its frame, if it has one. A signal
 * handler that makes up a call first saves it likewise, in a frame of the least size.
 */
static enum cfi_result step_to_caller(const struct arch *arch, const struct memory *memory,
				      const struct frame *frame, u32 size, bool is_made_up,
				      struct registers *caller)
{
	u64 sp = frame->sp + size, ip, link;

	if (!size && registers__has(&frame->regs, arch->link))
		ip = frame->regs.value[arch->link];
	else if (!memory__read_word(memory, arch->link == NO_REG ? sp : frame->sp, &ip))
		return CFI_OUT_OF_MEMORY;
	if (arch->link != NO_REG && is_made_up) {
		if (memory__read_word(memory, sp, &link))
			registers__set(caller, arch->link, link);
		sp += arch->stack_alignment;
	}
	registers__set(caller, arch->ip, ip);
	registers__set(caller, arch->sp, sp + arch->call_push);
	return CFI_STEPPED;
}

enum cfi_result go__step(const struct view *view, const struct memory *memory,
			 const struct frame *frame, struct goroutine *goroutine,
			 struct registers *caller, enum go_link *link)
{
	const struct arch *arch = view->snapshot->host.arch;
	u64 address = frame->offset - frame->after_call;
	const struct go_table *table;
	struct go_function function;
	struct placed_image placed;
	u32 size;

	*link = GO_CALLED;
	table = symbols__place(view->symbols, frame->module, &placed) ?
			image__go_table(placed.image) :
			NULL;
	if (!table || !go_table__find(table, address, &function) ||
	    !go_table__frame_size(table, &function, address, &size))
		return CFI_NO_RULE;
	*link = go__link_of(function.name, function.is_outermost);
	*caller = (struct registers){};
	if (*link == GO_STARTS_AFRESH)
		return CFI_OUTERMOST;
	if (*link == GO_LEFT_GOROUTINE)
		return step_to_goroutine(arch, goroutine, caller);
	return step_to_caller(arch, memory, frame, size, *link == GO_INTERRUPTS, caller);
}
