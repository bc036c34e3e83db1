/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds Go's table in an ELF file, and gives its lines as DWARF's are given. */
#ifndef SEGVMON_CODE_GO_IMAGE_H
#define SEGVMON_CODE_GO_IMAGE_H

#include "code/lines.h"
#include "runtimes/go/table.h"

struct go_image {
	struct go_table table;
	struct hashmap places; /* by address */
};

/* NULL if @elf has no such table. Otherwise @elf must outlive it. */
struct go_image *go_image__new(Elf *elf);
/* Takes NULL. */
void go_image__delete(struct go_image *image);
/* NULL if no Go function is at @address, or if its Go is not understood. */
const struct source_places *go_image__source(struct go_image *image, u64 address);

#endif
