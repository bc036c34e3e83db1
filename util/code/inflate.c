// SPDX-License-Identifier: GPL-2.0-only
#include "code/inflate.h"

#include <gelf.h>
#include <libdeflate.h>
#include <stdlib.h>

static void inflate_section(Elf_Scn *section, struct libdeflate_decompressor *zlib,
			    struct inflated *inflated)
{
	Elf_Data *data, *raw;
	GElf_Chdr packed;
	GElf_Shdr header;
	void *bytes;

	if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &packed) ||
	    packed.ch_type != ELFCOMPRESS_ZLIB)
		return;
	data = elf_getdata(section, NULL);
	raw = elf_rawdata(section, NULL);
	bytes = data && raw && raw->d_size > sizeof(packed) ? malloc(packed.ch_size) : NULL;
	header.sh_flags &= ~SHF_COMPRESSED;
	header.sh_size = packed.ch_size;
	if (!bytes ||
	    libdeflate_zlib_decompress(zlib, (u8 *)raw->d_buf + sizeof(packed),
				       raw->d_size - sizeof(packed), bytes, packed.ch_size, NULL) ||
	    !gelf_update_shdr(section, &header)) {
		free(bytes);
		return;
	}
	*data = *raw = (Elf_Data){ bytes, ELF_T_BYTE, EV_CURRENT, packed.ch_size, .d_align = 1 };
	vec__push(&inflated->sections, bytes);
}

void elf__inflate(Elf *elf, struct inflated *inflated)
{
	struct libdeflate_decompressor *zlib = libdeflate_alloc_decompressor();

	for (Elf_Scn *section = NULL; zlib && (section = elf_nextscn(elf, section));)
		inflate_section(section, zlib, inflated);
	libdeflate_free_decompressor(zlib);
}

void inflated__exit(struct inflated *inflated)
{
	vec__for_each(bytes, &inflated->sections)
		free(*bytes);
	vec__exit(&inflated->sections);
}
