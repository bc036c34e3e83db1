// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/facts.h"

#include <ctype.h>
#include <signal.h>
#include "runtimes/frames.h"

bool facts__source_value(const struct facts *f, u64 *value)
{
	const struct source *source = &f->insn.source;

	*value = source->value;
	if (!source->memory)
		return source->name;
	return source->memory->known && source->size <= sizeof(*value) &&
	       memory__read(f->memory, source->memory->address, value, source->size) ==
		       source->size;
}

u64 facts__pointer(const struct facts *f)
{
	const struct operand *operand = f->operand;

	if (!operand || operand->base == NO_REG)
		return f->address;
	/* With a scale of 1, the compiler may put the pointer in either register. */
	if (operand->index != NO_REG && f->index.scale == 1 &&
	    (f->base.scale > 1 || magnitude(operand->index_value) > magnitude(operand->base_value)))
		return operand->index_value;
	return operand->base_value;
}

int facts__copy_destination(const struct facts *f)
{
	return f->in_copy && f->access == MAPPING_WRITE && frame__is_runtime(f->stack->frames.at) ?
		       f->arch->copy_destination(&f->insn) :
		       NO_REG;
}

bool facts__find_held(const struct facts *f, u64 depth,
		      bool (*test)(const struct facts *, u64 word, u64 wanted), u64 wanted,
		      u64 *found)
{
	register_list__for_each(reg, &f->arch->general) {
		*found = f->signal->regs.value[*reg];
		if (test(f, *found, wanted))
			return true;
	}
	for (u64 at = f->sp - f->arch->red_zone; at != f->sp + depth; at += WORD_SIZE) {
		if (memory__read_word(f->memory, at, found) && test(f, *found, wanted))
			return true;
	}
	return false;
}

bool is_text_byte(u8 byte)
{
	return byte < 0x80 && (isprint(byte) || byte == '\t' || byte == '\n' || byte == '\r');
}

bool facts__has_text_at(const struct facts *f, u64 address)
{
	u8 byte;

	return memory__read(f->memory, address, &byte, 1) && is_text_byte(byte);
}

u64 facts__text_from(const struct facts *f, u64 address, u64 limit)
{
	u64 length = 0;

	while (length < limit && facts__has_text_at(f, address + length))
		length++;
	return length;
}

u64 facts__text_before(const struct facts *f, u64 address, u64 limit)
{
	u64 length = 0;

	while (length < limit && facts__has_text_at(f, address - length - 1))
		length++;
	return length;
}

bool facts__may_be_heap(const struct facts *f, u64 address)
{
	const struct vma *vma = space__vma_at(f->space, address);

	if (!vma__allows(vma, MAPPING_WRITE) || (vma->flags & (MAPPING_FILE | MAPPING_STACK)))
		return false;
	vec__for_each(thread, &f->snapshot->threads) {
		if (vma__contains(vma, thread->regs.value[f->arch->sp]))
			return false;
	}
	return true;
}

const struct frame *facts__frame_at(const struct facts *f, u64 address)
{
	const struct frame *owner = NULL;

	vec__for_each(frame, &f->stack->frames) {
		if (frame->sp <= address + (frame->after_call ? 0 : f->arch->red_zone))
			owner = frame;
	}
	return owner;
}

bool facts__is_from_own_process(const struct facts *f)
{
	return f->signal->code <= 0 &&
	       delivery__sender_pid(f->signal) == f->snapshot->process.ns_pid;
}

const struct signal_sender *facts__sender(const struct facts *f)
{
	const struct process *process = &f->snapshot->process;
	const struct delivery *signal = f->signal;

	vec__for_each(sender, &f->snapshot->senders) {
		if ((signal->flags & SIGNAL_FROM_SELF) || sender->signo != signal->signo ||
		    sender->tai > signal->tai ||
		    (sender->pid == process->pid) != facts__is_from_own_process(f))
			continue;
		/* In a flood not every sender is kept, so check the id where it can be compared. */
		if (signal->code != SI_USER || process->pid != process->ns_pid ||
		    delivery__sender_pid(signal) == sender->pid)
			return sender;
	}
	return NULL;
}
