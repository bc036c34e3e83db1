// SPDX-License-Identifier: GPL-2.0-only
/* The DWARF expression evaluator, on bytes that libdw decodes from a small ELF file in memory. */
#include <dwarf.h>

#include "code/expression.h"
#include "unit.h"

#define BIAS	   0x1000
#define CFA	   0x2000
#define FRAME_BASE 0x3000
#define OBJECT	   0x4000
#define TLS	   0x5000
#define WORD_AT_SP 0x1122334455667788ULL
#define INDEXED	   0x77

/* Where the entries are in the unit. */
enum { INT8 = 17, UINT16 = 20, DOUBLE = 23, UINT64 = 26, DOUBLER = 29, ENDLESS = 33, SUBJECT = 38 };
/* DWARF's numbers. */
enum { DWARF_RAX = 0, DWARF_RBX = 3, DWARF_RDI = 5, DWARF_XMM0 = 17 };

#define LIT(n)	  (DW_OP_lit0 + (n))
#define MINUS(n)  DW_OP_const1s, (u8)(-(n))
#define JUMP(n)	  (u8)(n), (u8)((n) < 0 ? 0xff : 0)
#define NOT_KNOWN DW_OP_breg0 + DWARF_RBX, 0

/* clang-format off */
static struct file {
	Elf64_Ehdr header;
	Elf64_Shdr sections[5];
	char names[48];
	u8 abbrev[32], addr[16], info[128];
} file = {
	.header = { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		    ET_DYN, EM_X86_64, EV_CURRENT, .e_shoff = offsetof(struct file, sections),
		    .e_shentsize = sizeof(Elf64_Shdr), .e_shnum = 5, .e_shstrndx = 1 },
	.sections = {
		{},
		{ 0, SHT_STRTAB, 0, 0, offsetof(struct file, names), sizeof(file.names) },
		{ 1, SHT_PROGBITS, 0, 0, offsetof(struct file, abbrev), sizeof(file.abbrev) },
		{ 15, SHT_PROGBITS, 0, 0, offsetof(struct file, addr), sizeof(file.addr) },
		{ 27, SHT_PROGBITS, 0, 0, offsetof(struct file, info), sizeof(file.info) },
	},
	.names = "\0.debug_abbrev\0.debug_addr\0.debug_info",
	.abbrev = {
		1, DW_TAG_compile_unit, 1, DW_AT_addr_base, DW_FORM_sec_offset, 0, 0,
		2, DW_TAG_base_type, 0, DW_AT_byte_size, DW_FORM_data1,
					DW_AT_encoding, DW_FORM_data1, 0, 0,
		3, DW_TAG_variable, 0, DW_AT_location, DW_FORM_exprloc, 0, 0,
	},
	.addr = { 12, 0, 0, 0, 5, 0, 8, 0, INDEXED },
	.info = {
		sizeof(file.info) - 4, 0, 0, 0, 5, 0, DW_UT_compile, 8, 0, 0, 0, 0,
		1, 8, 0, 0, 0,
		[INT8] = 2, 1, DW_ATE_signed,
		[UINT16] = 2, 2, DW_ATE_unsigned,
		[DOUBLE] = 2, 8, DW_ATE_float,
		[UINT64] = 2, 8, DW_ATE_unsigned,
		[DOUBLER] = 3, 2, LIT(2), DW_OP_mul,
		[ENDLESS] = 3, 3, DW_OP_call2, ENDLESS, 0,
		[SUBJECT] = 3,
	},
};
/* clang-format on */

struct result {
	bool is_sound, is_known;
	u64 value;
	struct location location;
};

static struct result evaluate(const u8 *bytes, size_t size)
{
	struct registers regs = {}, entry_regs = {};
	struct result result = {};
	struct memory memory = {};
	Dwarf_Attribute attribute;
	struct expression_context context = {
		arch__find(EM_X86_64),
		&memory,
		&regs,
		&entry_regs,
		BIAS,
		{ CFA, true },
		{ FRAME_BASE, true },
		{ OBJECT, true },
		{ TLS, true },
		&attribute,
	};
	u64 word = WORD_AT_SP;
	Dwarf_Op *ops;
	Dwarf *dwarf;
	Dwarf_Die die;
	size_t nr;
	Elf *elf;

	registers__set(&regs, RAX, 0x1ff);
	registers__set(&regs, RSP, SYNTHETIC_STACK);
	registers__set(&entry_regs, RDI, 42);
	registers__set(&entry_regs, RSP, SYNTHETIC_STACK);
	memory__add(&memory, SYNTHETIC_STACK, cursor__of(&word, sizeof(word)));
	file.info[SUBJECT + 1] = size;
	memcpy(&file.info[SUBJECT + 2], bytes, size);

	elf_version(EV_CURRENT);
	elf = elf_memory((char *)&file, sizeof(file));
	dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	assert_non_null(dwarf_attr(dwarf_offdie(dwarf, SUBJECT, &die), DW_AT_location, &attribute));
	assert_int_equal(dwarf_getlocation(&attribute, &ops, &nr), 0);
	result.is_sound = expression__locate(ops, nr, &context, &result.location);
	result.is_known = expression__compute(ops, nr, &context, &result.value);
	dwarf_end(dwarf);
	elf_end(elf);
	memory__exit(&memory);
	return result;
}

#define EVALUATE(...) evaluate((const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))

static void check(struct result result, bool is_sound, bool is_known, u64 value, int line)
{
	if (result.is_sound != is_sound || result.is_known != is_known ||
	    (is_known && result.value != value))
		fail_msg("line %d: sound %d, known %d, value %#llx", line, result.is_sound,
			 result.is_known, result.value);
}

#define gives(value, ...) check(EVALUATE(__VA_ARGS__), true, true, value, __LINE__)
#define is_unknown(...)	  check(EVALUATE(__VA_ARGS__), true, false, 0, __LINE__)
#define is_malformed(...) check(EVALUATE(__VA_ARGS__), false, false, 0, __LINE__)

TEST(constants)
{
	gives(31, LIT(31));
	gives(0xff, DW_OP_const1u, 0xff);
	gives(-1, DW_OP_const1s, 0xff);
	gives(-2, DW_OP_const2s, 0xfe, 0xff);
	gives(0x80000000, DW_OP_const4u, 0, 0, 0, 0x80);
	gives(1ULL << 56, DW_OP_const8u, 0, 0, 0, 0, 0, 0, 0, 1);
	gives(128, DW_OP_constu, 0x80, 1);
	gives(-1, DW_OP_consts, 0x7f);
	gives(BIAS + 8, DW_OP_addr, 8, 0, 0, 0, 0, 0, 0, 0);
	gives(BIAS + INDEXED, DW_OP_addrx, 0);
	gives(INDEXED, DW_OP_constx, 0);
	is_unknown(DW_OP_addrx, 9);
}

TEST(registers_and_bases)
{
	gives(0x1fe, DW_OP_breg0, 0x7f);
	gives(0x201, DW_OP_bregx, DWARF_RAX, 2);
	gives(FRAME_BASE - 8, DW_OP_fbreg, 0x78);
	gives(CFA, DW_OP_call_frame_cfa);
	gives(OBJECT, DW_OP_push_object_address);
	gives(TLS + 4, LIT(4), DW_OP_form_tls_address);
	is_unknown(NOT_KNOWN);
	is_unknown(DW_OP_bregx, DWARF_XMM0, 0);
	is_unknown(NOT_KNOWN, DW_OP_GNU_push_tls_address);
}

TEST(memory)
{
	gives(WORD_AT_SP, DW_OP_breg7, 0, DW_OP_deref);
	gives(0x6677, DW_OP_breg7, 1, DW_OP_deref_size, 2);
	is_unknown(DW_OP_breg7, 1, DW_OP_deref);
	is_unknown(DW_OP_breg7, 0, DW_OP_deref_size, 9);
	is_unknown(NOT_KNOWN, DW_OP_deref);
	is_unknown(LIT(0), DW_OP_breg7, 0, DW_OP_xderef);
}

TEST(the_stack)
{
	gives(9, LIT(3), DW_OP_dup, DW_OP_mul);
	gives(1, LIT(1), NOT_KNOWN, DW_OP_drop, DW_OP_nop);
	gives(1, LIT(1), LIT(2), DW_OP_over);
	gives(1, LIT(1), LIT(2), LIT(3), DW_OP_pick, 2);
	gives(4, LIT(1), LIT(5), DW_OP_swap, DW_OP_minus);
	gives(2, LIT(1), LIT(2), LIT(3), DW_OP_rot);
	gives(1, LIT(1), LIT(2), LIT(3), DW_OP_rot, DW_OP_drop);
	gives(3, LIT(1), LIT(2), LIT(3), DW_OP_rot, DW_OP_drop, DW_OP_drop);
	is_malformed(DW_OP_drop);
	is_malformed(LIT(1), DW_OP_pick, 1);
	is_malformed(LIT(1), DW_OP_plus);
	is_malformed(LIT(1), DW_OP_skip, JUMP(-4));
}

TEST(arithmetic)
{
	gives(5, MINUS(5), DW_OP_abs);
	gives(-5, LIT(5), DW_OP_neg);
	gives(~5ULL, LIT(5), DW_OP_not);
	gives(7, LIT(5), LIT(2), DW_OP_plus);
	gives(133, LIT(5), DW_OP_plus_uconst, 0x80, 1);
	gives(4, LIT(12), LIT(6), DW_OP_and);
	gives(14, LIT(12), LIT(6), DW_OP_or);
	gives(10, LIT(12), LIT(6), DW_OP_xor);
	gives(-3, MINUS(7), LIT(2), DW_OP_div);
	gives(1, MINUS(7), LIT(2), DW_OP_mod);
	gives(1ULL << 63, LIT(1), DW_OP_const1u, 63, DW_OP_shl, MINUS(1), DW_OP_div);
	gives(0, LIT(1), DW_OP_const1u, 64, DW_OP_shl);
	gives(~0ULL >> 1, MINUS(1), LIT(1), DW_OP_shr);
	gives(-1, MINUS(8), DW_OP_const1u, 99, DW_OP_shra);
	is_unknown(LIT(1), LIT(0), DW_OP_div);
	is_unknown(LIT(1), LIT(0), DW_OP_mod);
	is_unknown(LIT(1), NOT_KNOWN, DW_OP_plus);
}

TEST(comparisons)
{
	static const struct {
		u8 atom;
		bool less, equal, greater;
	} table[] = {
		{ DW_OP_lt, 1, 0, 0 }, { DW_OP_le, 1, 1, 0 }, { DW_OP_eq, 0, 1, 0 },
		{ DW_OP_ge, 0, 1, 1 }, { DW_OP_gt, 0, 0, 1 }, { DW_OP_ne, 1, 0, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		gives(table[i].less, MINUS(1), LIT(1), table[i].atom);
		gives(table[i].equal, LIT(1), LIT(1), table[i].atom);
		gives(table[i].greater, LIT(1), MINUS(1), table[i].atom);
		is_unknown(LIT(1), NOT_KNOWN, table[i].atom);
	}
}

TEST(control_flow)
{
	gives(1, LIT(1), DW_OP_skip, JUMP(1), LIT(2));
	gives(1, LIT(1), LIT(9), DW_OP_bra, JUMP(1), LIT(2));
	gives(2, LIT(1), LIT(0), DW_OP_bra, JUMP(1), LIT(2));
	gives(0, LIT(9), LIT(1), DW_OP_minus, DW_OP_dup, DW_OP_bra, JUMP(-6));
	gives(12, LIT(3), DW_OP_call2, DOUBLER, 0, DW_OP_call4, DOUBLER, 0, 0, 0);
	is_unknown(LIT(1), NOT_KNOWN, DW_OP_bra, JUMP(1), LIT(2));
	is_malformed(DW_OP_skip, JUMP(-3));
	is_malformed(DW_OP_call2, ENDLESS, 0);
	/* Into the middle of an operation. */
	is_malformed(LIT(1), DW_OP_skip, JUMP(1), DW_OP_const1u, 2, LIT(3));
}

TEST(types)
{
	gives(-1, DW_OP_regval_type, DWARF_RAX, INT8);
	gives(0x7788, DW_OP_breg7, 0, DW_OP_deref_type, 2, UINT16);
	gives(0, DW_OP_const_type, UINT16, 2, 0xff, 0xff, DW_OP_plus_uconst, 1);
	gives(0xffff, DW_OP_const_type, INT8, 1, 0xff, DW_OP_convert, UINT16, DW_OP_convert, 0);
	gives(0, MINUS(1), DW_OP_convert, UINT64, LIT(1), DW_OP_convert, UINT64, DW_OP_lt);
	gives(WORD_AT_SP, DW_OP_breg7, 0, DW_OP_deref_type, 8, DOUBLE, DW_OP_reinterpret, UINT64);
	is_unknown(DW_OP_breg7, 0, DW_OP_deref_type, 8, DOUBLE, DW_OP_convert, UINT64);
	is_unknown(DW_OP_breg7, 0, DW_OP_deref_type, 8, DOUBLE, DW_OP_dup, DW_OP_plus);
}

TEST(entry_values)
{
	gives(42, DW_OP_entry_value, 1, DW_OP_reg0 + DWARF_RDI);
	gives(43, DW_OP_GNU_entry_value, 2, DW_OP_breg0 + DWARF_RDI, 1);
	is_unknown(DW_OP_entry_value, 1, DW_OP_reg0 + DWARF_RAX);
	/* Memory may have changed since. */
	is_unknown(DW_OP_entry_value, 3, DW_OP_breg7, 0, DW_OP_deref);
	is_unknown(DW_OP_GNU_parameter_ref, SUBJECT, 0, 0, 0);
}

TEST(places)
{
	gives(0x1ff, DW_OP_reg0);
	gives(0x1ff, DW_OP_regx, DWARF_RAX);
	gives(7, LIT(7), DW_OP_stack_value);
	gives(0x0201, DW_OP_implicit_value, 2, 1, 2);
	is_unknown(DW_OP_reg0 + DWARF_RBX);
	is_unknown(DW_OP_regx, DWARF_XMM0);
	is_unknown(DW_OP_implicit_pointer, SUBJECT, 0, 0, 0, 0);
}

TEST(pieces)
{
	struct result result = EVALUATE(DW_OP_reg0, DW_OP_piece, 4, DW_OP_piece, 2, DW_OP_fbreg, 0,
					DW_OP_piece, 8, LIT(5), DW_OP_stack_value, DW_OP_bit_piece,
					3, 1);
	const struct location_piece *piece = result.location.pieces;

	assert_int_equal(result.location.nr_pieces, 4);
	assert_true(piece[0].kind == LOCATION_REGISTER && piece[0].bit_size == 32);
	assert_true(piece[1].kind == LOCATION_UNKNOWN && piece[1].bit_size == 16);
	assert_true(piece[2].kind == LOCATION_MEMORY && piece[2].number == FRAME_BASE);
	assert_true(piece[3].kind == LOCATION_VALUE && piece[3].number == 5);
	assert_true(piece[3].bit_size == 3 && piece[3].bit_offset == 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(constants),	cmocka_unit_test(registers_and_bases),
		cmocka_unit_test(memory),	cmocka_unit_test(the_stack),
		cmocka_unit_test(arithmetic),	cmocka_unit_test(comparisons),
		cmocka_unit_test(control_flow), cmocka_unit_test(types),
		cmocka_unit_test(entry_values), cmocka_unit_test(places),
		cmocka_unit_test(pieces),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
