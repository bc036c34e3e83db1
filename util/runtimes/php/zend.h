/* SPDX-License-Identifier: GPL-2.0-only */
/* Where PHP's engine keeps what a backtrace needs. scripts/php-layouts checks these numbers. */
#ifndef SEGVMON_RUNTIMES_PHP_ZEND_H
#define SEGVMON_RUNTIMES_PHP_ZEND_H

#define PHP_RELEASE(major, minor) ((major) << 8 | (minor))

/* The offsets that differ between versions. */
struct php_layout {
	unsigned short version;
	/* From the mark. The size of a page of frames is in the word before. */
	unsigned short current_frame;
	unsigned short function_file;
};

/* One word of executor_globals points to itself. That is the mark, and the others are from it. */
#define GLOBALS_MARK	   288
#define GLOBALS_ERROR_TYPE (-264)
#define GLOBALS_SYMBOLS	   16
#define TYPE_OBJECT	   8
#define TYPE_ERROR	   15

/* zend_execute_data */
#define FRAME_OPLINE	0
#define FRAME_FUNCTION	24
#define FRAME_THIS	32
#define FRAME_CALL_INFO 40
#define FRAME_PREVIOUS	48
#define FRAME_SYMBOLS	56
#define CALL_IS_TOP	(1 << 17) /* native code made the call */

/* zend_op */
#define OP_DETAIL  20
#define OP_LINE	   24
#define OP_CODE	   28
#define OP_INCLUDE 73

/* zend_function, whose first byte is its kind. A script's has its first and last line too. */
#define FUNCTION_NAME	  8
#define FUNCTION_CLASS	  16
#define FUNCTION_INTERNAL 1
#define FUNCTION_USER	  2
#define FUNCTION_EVAL	  4
#define FILE_LINES	  8 /* from its file */

#define CLASS_NAME	8
#define GENERATOR_FRAME 56
#define GENERATOR_INNER 152 /* the one that it yields from */

/* zend_string, whose second 32 bits have its type among flags. */
#define STRING_LENGTH	 16
#define STRING_DATA	 24
#define STRING_TYPE	 0x16
#define STRING_TYPE_MASK (0xfffffc1fULL << 32) /* in its first word */

#endif
