/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of a struct php_layout[], as scripts/php-layouts prints them. */
/* clang-format off */
{ PHP_RELEASE(8, 0), .current_frame = 200, .function_file = 144 },
{ PHP_RELEASE(8, 1), .current_frame = 200, .function_file = 144 },
{ PHP_RELEASE(8, 2), .current_frame = 200, .function_file = 152 },
{ PHP_RELEASE(8, 3), .current_frame = 200, .function_file = 144 }, /* as OpenTelemetry's profiler has it */
{ PHP_RELEASE(8, 4), .current_frame = 200, .function_file = 168 },
{ PHP_RELEASE(8, 5), .current_frame = 224, .function_file = 168 },
