/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Included first in each file of the library that the static program carries. From 2.38 on,
 * glibc's headers give strtoull() a name that no earlier glibc has.
 */
__asm__(".set __isoc23_strtoull, strtoull");
