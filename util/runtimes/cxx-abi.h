/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of an exception in libstdc++ and libc++abi, for the BPF programs and the reader. */
#ifndef SEGVMON_RUNTIMES_CXX_ABI_H
#define SEGVMON_RUNTIMES_CXX_ABI_H

#include <linux/types.h>

/* The thrown object follows an _Unwind_Exception, which follows the runtime's own header. */
#define CXX_UNWIND_SIZE 32
#define CXX_HEADER_SIZE 96 /* at most */

/* How far these lie before the _Unwind_Exception. */
#define CXX_TYPE_OFFSET		 80
#define CXX_HANDLER_COUNT_OFFSET 40

/* From a pointer that the runtime holds to the _Unwind_Exception: libstdc++, libc++abi, either. */
#define CXX_POINTER_OFFSETS \
	{                   \
		80, 96, 0   \
	}

/* How far below the thread pointer the runtime's thread-local storage is looked for. */
#define CXX_LOCALS_SEARCH 16384

/* std::runtime_error and std::logic_error keep a length, a capacity and a count before the text. */
#define CXX_STRING_HEADER 24
#define CXX_MAX_NAME	  256
#define CXX_MAX_MESSAGE	  512

/* An _Unwind_Exception begins with its class, whose last byte says whether it is dependent. */
#define CXX_CLASS_GNU	0x474e5543432b2b00ULL /* "GNUCC++" */
#define CXX_CLASS_CLANG 0x434c4e47432b2b00ULL /* "CLNGC++" */

static inline int cxx_is_exception(__u64 class)
{
	return (class & ~1ULL) == CXX_CLASS_GNU || (class & ~1ULL) == CXX_CLASS_CLANG;
}

/* std::rethrow_exception() makes one that only points to the object of another. */
static inline int cxx_is_dependent(__u64 class)
{
	return (class & 1) != 0;
}

static inline __u64 cxx_primary_offset(__u64 class)
{
	return (class & ~1ULL) == CXX_CLASS_GNU ? 80 : 88;
}

#endif
