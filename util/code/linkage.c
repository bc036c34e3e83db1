// SPDX-License-Identifier: GPL-2.0-only
#include "code/linkage.h"

#include <elf.h>

#include "code/demangle.h"

#define MAX_RELOCATIONS MiB
#define MAX_NAME	512
#define MAX_STUB	24
#define BATCH		256

/* .eh_frame_hdr, in the only encodings that linkers use. */
struct unwind_index {
	u8 version, frame_encoding, count_encoding, table_encoding;
	s32 frame;
	u32 count;
};

struct unwind_entry {
	s32 function, fde; /* from the start of the index */
};

struct fde {
	u32 length, cie;
	s32 start; /* from this field */
	u32 size;
};

static bool find_fde(struct image *image, u64 address, struct code_range *range)
{
	u64 at = image__layout(image)->unwind_index, table = at + sizeof(struct unwind_index);
	struct unwind_entry entry, found = {};
	struct unwind_index index;
	struct fde fde;

	if (!at || !image__read_into(image, at, &index) ||
	    index.count_encoding != DW_EH_PE_udata4 ||
	    index.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	for (u64 low = 0, high = index.count; low < high;) {
		u64 middle = (low + high) / 2;

		if (!image__read_into(image, table + middle * sizeof(entry), &entry))
			return false;
		if (at + entry.function <= address) {
			found = entry;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	if (!found.fde || !image__read_into(image, at + found.fde, &fde))
		return false;
	*range = (struct code_range){ at + found.function, at + found.function + fde.size };
	return at + found.fde + offsetof(struct fde, start) + fde.start == range->start &&
	       address < range->end;
}

bool image__function_range(struct image *image, u64 address, struct code_range *range)
{
	struct image_symbol symbol;

	if (find_fde(image, address, range))
		return true;
	if (!image__symbol(image, address, &symbol))
		return false;
	range->start = address - symbol.offset;
	range->end = range->start + symbol.size;
	return true;
}

/* All zeros if a table of relocations has none for @slot. */
static Elf64_Rela find_relocation(struct image *image, u64 table, u64 first, u64 nr, u64 slot)
{
	Elf64_Rela batch[BATCH];

	for (u64 at = first; at < min(nr, first + MAX_RELOCATIONS); at += BATCH) {
		size_t size = image__read(image, table + at * sizeof(*batch), batch,
					  min(nr - at, BATCH) * sizeof(*batch));

		for (size_t i = 0; i < size / sizeof(*batch); i++) {
			if (batch[i].r_offset == slot)
				return batch[i];
		}
	}
	return (Elf64_Rela){};
}

bool image__is_constant(struct image *image, u64 address)
{
	return address >= image__layout(image)->relro_start &&
	       address < image__layout(image)->relro_end;
}

u64 image__own_target(struct image *image, u64 slot)
{
	const struct image_layout *layout = image__layout(image);

	if (!image__is_constant(image, slot))
		return 0;
	return find_relocation(image, layout->tags[DT_RELA], 0, layout->nr_relative, slot).r_addend;
}

char *image__imported_symbol(struct image *image, u64 slot)
{
	const u64 *tags = image__layout(image)->tags;
	char name[MAX_NAME] = {};
	Elf64_Sym symbol;
	Elf64_Rela found;

	found = find_relocation(image, tags[DT_JMPREL], 0, tags[DT_PLTRELSZ] / sizeof(found), slot);
	if (!found.r_offset)
		found = find_relocation(image, tags[DT_RELA], image__layout(image)->nr_relative,
					tags[DT_RELASZ] / sizeof(found), slot);
	if (found.r_addend || !ELF64_R_SYM(found.r_info) ||
	    !image__read_into(image, tags[DT_SYMTAB] + ELF64_R_SYM(found.r_info) * sizeof(symbol),
			      &symbol))
		return NULL;
	image__read(image, tags[DT_STRTAB] + symbol.st_name, name, sizeof(name) - 1);
	return *name ? xstrdup(name) : NULL;
}

char *image__import(struct image *image, u64 slot)
{
	char *symbol __free = image__imported_symbol(image, slot);

	return symbol ? demangle(symbol) : NULL;
}

/* It jumps through the slot; or loads from the slot's page, and jumps to what it got. */
u64 image__stub_slot(struct image *image, const struct arch *arch, u64 address)
{
	struct effect effect, page = { .to = NO_REG }, load = { .to = NO_REG };
	u8 code[MAX_STUB];
	size_t size = image__read(image, address, code, sizeof(code));

	for (size_t at = 0; arch->decode_effect(&effect, code + at, size - at, address + at);
	     at += effect.length) {
		bool uses_page = page.to != NO_REG && effect.base == page.to &&
				 effect.index == NO_REG;

		if (effect.kind == EFFECT_JUMP && effect.in_memory)
			return effect.is_relative && page.to == NO_REG ? effect.displacement : 0;
		if (effect.kind == EFFECT_JUMP && load.to != NO_REG && effect.base == load.to)
			return page.displacement + load.displacement;
		if (effect.kind == EFFECT_SUM && effect.is_relative && page.to == NO_REG)
			page = effect;
		else if (effect.kind == EFFECT_LOAD && uses_page && load.to == NO_REG)
			load = effect;
		else if (effect.kind != EFFECT_NONE &&
			 !(effect.kind == EFFECT_SUM && uses_page && load.to != NO_REG))
			break;
	}
	return 0;
}

struct destination image__destination(struct image *image, const struct arch *arch,
				      const struct effect *effect)
{
	u64 slot = effect->in_memory && effect->is_relative ? effect->displacement : 0, own;

	if (effect->target)
		slot = image__stub_slot(image, arch, effect->target);
	if (!slot)
		return (struct destination){ effect->target };
	/* Code that avoids the PLT goes by the GOT, and any other such slot is a variable. */
	if (!effect->target && !image__is_constant(image, slot))
		return (struct destination){};
	own = effect->target ? 0 : image__own_target(image, slot);
	return (struct destination){ own, own ? 0 : slot };
}

struct destination image__called_before(struct image *image, const struct arch *arch, u64 address)
{
	const struct image_layout *layout = image__layout(image);
	u8 code[MAX_CALL_LENGTH];
	struct effect effect;

	if (!image__read_into(image, address - sizeof(code), &code))
		return (struct destination){};
	for (size_t length = 1; length <= sizeof(code); length++) {
		if (arch->decode_effect(&effect, code + sizeof(code) - length, length,
					address - length) &&
		    effect.length == length && effect.kind == EFFECT_CALL &&
		    (effect.target ? effect.target >= layout->start && effect.target < layout->end :
				     effect.is_relative))
			return image__destination(image, arch, &effect);
	}
	return (struct destination){};
}

bool image__tls_offset(struct image *image, const struct arch *arch, s64 *offset)
{
	const struct image_layout *layout = image__layout(image);
	Elf64_Phdr segment;

	for (u64 i = 0; i < layout->nr_headers &&
			image__read_into(image, layout->headers + i * sizeof(segment), &segment);
	     i++) {
		if (segment.p_type == PT_TLS) {
			*offset = arch->tls_offset(segment.p_memsz, segment.p_align);
			return true;
		}
	}
	return false;
}
