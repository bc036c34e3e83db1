/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One binary, opened once for all the crashes that have it. Addresses are the ELF
 * file's own. Its parts load on first use; a malformed one just gives no answers.
 */
#ifndef SEGVMON_CODE_IMAGE_H
#define SEGVMON_CODE_IMAGE_H

#include "code/cfi.h"
#include "code/debug-files.h"
#include "code/lines.h"
#include "code/package.h"
#include "model/snapshot.h"
#include "runtimes/go/table.h"

struct image;

struct image_layout {
	u64 start, end; /* of all its segments */
	u64 relro_start, relro_end; /* the loader rounds both down to a page */
	u64 entry, headers, nr_headers;
	u64 dynamic, debug_slot; /* the latter is where DT_DEBUG's value goes; 0 if none */
	u64 tags[DT_NUM], gnu_hash; /* the values in the dynamic section; 0 for one that it lacks */
	u64 nr_relative; /* of its relocations, which come first */
	u64 file_size;
	u64 unwind_index; /* .eh_frame_hdr, or 0 */
	bool needs_libraries;
};

struct image_symbol {
	const char *name;
	u64 offset, size;
	bool own; /* the file that ran had it */
	const char *raw; /* NULL if it is not from a symbol table */
	const char *tagged; /* the name with its ABI tags; NULL if it has none */
};

struct code_range {
	u64 start, end;
};

/* What a higher layer has worked out from the binary, and is freed with it. */
struct image_cache {
	struct hashmap by_address;
	void (*release)(void *value);
};

/* It is broken if the binary is missing, malformed or in quarantine. @supplier must outlive it. */
struct image *image__open(const struct supplier *supplier, const struct module *module);
void image__delete(struct image *image);

const char *image__path(const struct image *image);
bool image__is_missing(const struct image *image);
bool image__is_broken(const struct image *image);
const struct image_layout *image__layout(const struct image *image);
/* What to add to the file's addresses to get those of @module's process. */
bool image__bias(const struct image *image, const struct module_info *module, u64 *bias);
/* Copies what the file has at @address. Returns how many bytes that is. */
size_t image__read(const struct image *image, u64 address, void *to, size_t size);
/* Whether it has filled all of *@to. */
#define image__read_into(image, address, to) \
	(image__read(image, address, to, sizeof(*(to))) == sizeof(*(to)))
/* The first address from @address on in a segment that has all the PF_ @flags; or ~0. */
u64 image__next_loaded(const struct image *image, u64 address, u32 flags);

bool image__symbol(struct image *image, u64 address, struct image_symbol *symbol);
bool image__find_symbol(struct image *image, const char *name, u64 *address);
/* Takes a symbol that the file had as it ran, in case this copy has been stripped. */
void image__learn(struct image *image, const struct noted_symbol *symbol);
/* 36 if it is the library of glibc 2.36; else 0. */
u32 image__glibc_release(struct image *image);
/* NULL if it has no Go in it. */
const struct go_table *image__go_table(const struct image *image);
/* Looks for its debug files, unless that has been done. */
const struct shortage *image__shortage(struct image *image);
const struct package *image__package(const struct image *image);
/* The package of this machine that has this very build at the module's path; or NULL. */
const char *image__installed_package(struct image *image);
/* NULL or empty if there is no debug information for @address. */
const struct source_places *image__source(struct image *image, u64 address);
enum cfi_result image__unwind(struct image *image, u64 address,
			      const struct expression_context *callee, struct registers *caller);
/* The code that shares a row of the unwind table with @address. */
bool image__unwind_row(struct image *image, u64 address, struct code_range *range);

/* For those who read DIEs themselves: NULL without DWARF. Either way, call image__leave() after. */
struct lines *image__enter(struct image *image);
void image__leave(struct image *image);
/* The slices of its functions. */
struct image_cache *image__routines(struct image *image);

#endif
