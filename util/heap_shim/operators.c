// SPDX-License-Identifier: GPL-2.0-only
/*
 * C++'s operators new and delete. The standard library's go through malloc() and free(), and are
 * passed straight on. An allocator's own, such as jemalloc's, do not, and are logged or guarded
 * here.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "heap_shim/guards.h"

/* clang-format off */
#define NEWS(X) \
	X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
	X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define DELETES(X) \
	X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) \
	X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
	X(_ZdaPv) X(_ZdaPvm) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) \
	X(_ZdaPvmSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
/* clang-format on */

/* Each takes up to three words, which are passed on whether they mean anything or not. */
typedef void *operator_fn(void *first, size_t second, size_t third);

#define AS_INDEX(name) INDEX##name,
enum { NEWS(AS_INDEX) DELETES(AS_INDEX) NR_OPERATORS };

static struct real_operator {
	operator_fn *call;
	bool is_the_allocators;
} real[NR_OPERATORS];

static const struct real_operator *real_operator(int index)
{
	if (!real[index].call)
		shim__start();
	return &real[index];
}

#define AS_NEW(name)                                                                              \
	EXPORTED operator_fn name;                                                                \
	void *name(void *first, size_t second, size_t third)                                      \
	{                                                                                         \
		const struct real_operator *next = real_operator(INDEX##name);                    \
		void *block;                                                                      \
                                                                                                  \
		if (!next->is_the_allocators || (!shim.log && !guards__are_on()))                 \
			return next->call(first, second, third);                                  \
		block = GUARDED((size_t)first, strstr(#name, "align") ? second : 0);              \
		return block ?: log__allocation(next->call(first, second, third), (size_t)first); \
	}
NEWS(AS_NEW) /* NOLINT */

#define AS_DELETE(name)                                                        \
	EXPORTED operator_fn name;                                             \
	void *name(void *first, size_t second, size_t third)                   \
	{                                                                      \
		const struct real_operator *next = real_operator(INDEX##name); \
                                                                               \
		if (next->is_the_allocators && guards__have(first)) {          \
			guards__free(first, THIS_CALLER, 0);                   \
			return NULL;                                           \
		}                                                              \
		if (next->is_the_allocators)                                   \
			log__free(first, THIS_CALLER, 0);                      \
		return next->call(first, second, third);                       \
	}
DELETES(AS_DELETE) /* NOLINT */

static const struct {
	const char *name;
	operator_fn *own;
} rows[NR_OPERATORS] = {
#define AS_ROW(name) { #name, name },
	NEWS(AS_ROW) DELETES(AS_ROW)
};

extern const char __ehdr_start[] __attribute__((visibility("hidden"))); /* NOLINT */

/* glibc's loader relocates these entries, and musl's does not. */
static void *own_table(long tag)
{
	const Elf64_Dyn *entry = _DYNAMIC;
	__u64 base = (__u64)__ehdr_start;

	while (entry->d_tag != tag)
		entry++;
	return (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
}

/*
 * A C++ library that is loaded later would have its calls bound to the operators here that have no
 * real one, and they could not find it. The loader passes over a symbol whose value is 0.
 */
static void withdraw_the_rest(void)
{
	/* The linker puts the names just after the symbols. */
	Elf64_Sym *symbols = own_table(DT_SYMTAB), *end = own_table(DT_STRTAB);
	char *start = (char *)((__u64)symbols & -getauxval(AT_PAGESZ));

	if (mprotect(start, (char *)end - start, PROT_READ | PROT_WRITE))
		return;
	for (int i = 0; i < NR_OPERATORS; i++) {
		for (Elf64_Sym *symbol = symbols; !real[i].call && symbol < end; symbol++) {
			if (__ehdr_start + symbol->st_value == (const char *)rows[i].own)
				symbol->st_value = 0;
		}
	}
	mprotect(start, (char *)end - start, PROT_READ);
}

/* A failed lookup is slow, and so is dladdr(), so the plain new speaks for the rest at first. */
void operators__start(const void *free)
{
	const void *plain = dlsym(RTLD_NEXT, rows[0].name);
	bool has_own = plain && is_in_same_object(plain, free), lacks_some = false;

	for (int i = 0; i < NR_OPERATORS && plain; i++) {
		real[i].call = (operator_fn *)dlsym(RTLD_NEXT, rows[i].name);
		real[i].is_the_allocators = has_own && is_in_same_object(real[i].call, free);
	}
	for (int i = 0; i < NR_OPERATORS; i++)
		lacks_some |= !real[i].call;
	if (lacks_some)
		withdraw_the_rest();
}
