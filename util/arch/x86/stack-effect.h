/* SPDX-License-Identifier: GPL-2.0-only */
/* The decode_stack_effect() of x86-64. */
#ifndef SEGVMON_ARCH_X86_STACK_EFFECT_H
#define SEGVMON_ARCH_X86_STACK_EFFECT_H

#include "arch/stack-effect.h"

bool x86__decode_stack_effect(struct stack_effect *effect, const u8 *bytes, size_t size,
			      u64 address);

#endif
