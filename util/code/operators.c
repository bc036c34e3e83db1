// SPDX-License-Identifier: GPL-2.0-only
#include "code/operators.h"

#include <dwarf.h>

struct value value__fit(struct value value)
{
	u32 unused = value.size && value.size < sizeof(u64) ? 64 - 8 * value.size : 0;

	value.known &= value.size <= sizeof(u64);
	value.bits = value.type == TYPE_SIGNED ? (u64)((s64)(value.bits << unused) >> unused) :
						 value.bits << unused >> unused;
	return value;
}

bool value__apply_unary(u8 atom, struct value *value)
{
	if (atom == DW_OP_not)
		value->bits = ~value->bits;
	else if (atom != DW_OP_neg && atom != DW_OP_abs)
		return false;
	else if (atom == DW_OP_neg || (value->type != TYPE_UNSIGNED && (s64)value->bits < 0))
		value->bits = -value->bits;
	value->known &= value->type != TYPE_OPAQUE;
	*value = value__fit(*value);
	return true;
}

static bool apply_comparison(u8 atom, struct value *left, struct value right)
{
	int order = left->type == TYPE_UNSIGNED ? compare(left->bits, right.bits) :
						  compare((s64)left->bits, (s64)right.bits);
	bool holds;

	switch (atom) {
	case DW_OP_eq:
	case DW_OP_ne:
		holds = !order == (atom == DW_OP_eq);
		break;
	case DW_OP_lt:
	case DW_OP_ge:
		holds = (order < 0) == (atom == DW_OP_lt);
		break;
	case DW_OP_gt:
	case DW_OP_le:
		holds = (order > 0) == (atom == DW_OP_gt);
		break;
	default:
		return false;
	}
	*left = (struct value){ holds, left->known };
	return true;
}

/* Of addresses, the quotient has a sign and the remainder has none. */
static u64 divide(u8 atom, struct value *left, u64 by)
{
	bool has_sign = left->type == TYPE_SIGNED ||
			(left->type == TYPE_GENERIC && atom == DW_OP_div);
	u64 a = left->bits;

	left->known &= by != 0;
	if (!by)
		return 0;
	if (!has_sign)
		return atom == DW_OP_div ? a / by : a % by;
	/* The least number divided by -1 would trap. */
	if (by == ~0ULL)
		return atom == DW_OP_div ? -a : 0;
	return atom == DW_OP_div ? (s64)a / (s64)by : (s64)a % (s64)by;
}

static u64 shift(u8 atom, struct value value, u64 by)
{
	if (atom == DW_OP_shl)
		return by < 64 ? value.bits << by : 0;
	value.type = atom == DW_OP_shra ? TYPE_SIGNED : TYPE_UNSIGNED;
	value = value__fit(value);
	if (atom == DW_OP_shra)
		return (s64)value.bits >> min(by, 63);
	return by < 64 ? value.bits >> by : 0;
}

bool value__apply_binary(u8 atom, struct value *left, struct value right)
{
	left->known &= right.known && left->type != TYPE_OPAQUE && right.type != TYPE_OPAQUE;
	switch (atom) {
	case DW_OP_plus:
		left->bits += right.bits;
		break;
	case DW_OP_minus:
		left->bits -= right.bits;
		break;
	case DW_OP_mul:
		left->bits *= right.bits;
		break;
	case DW_OP_and:
		left->bits &= right.bits;
		break;
	case DW_OP_or:
		left->bits |= right.bits;
		break;
	case DW_OP_xor:
		left->bits ^= right.bits;
		break;
	case DW_OP_div:
	case DW_OP_mod:
		left->bits = divide(atom, left, right.bits);
		break;
	case DW_OP_shl:
	case DW_OP_shr:
	case DW_OP_shra:
		left->bits = shift(atom, *left, right.bits);
		break;
	default:
		return apply_comparison(atom, left, right);
	}
	*left = value__fit(*left);
	return true;
}
