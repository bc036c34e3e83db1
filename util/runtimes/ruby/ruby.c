// SPDX-License-Identifier: GPL-2.0-only
/* CRuby: which frames and files are its own. */
#include "runtimes/ruby/ruby.h"

#include <ctype.h>

#include "base/text.h"

static bool owns(const struct frame *frame)
{
	const char *name = frame->module ? path__base(frame->module->path) : "";

	return starts_with_any(name, LIST("libruby.", "libruby-")) ||
	       (starts_with(name, "ruby") && (!name[4] || isdigit((u8)name[4]))) ||
	       (starts_with(name, "libruby") && isdigit((u8)name[7]));
}

/*
 * A method in C has no file. Gems lie inside the library's directory; of those, fiddle and ffi only
 * pass calls on.
 */
static bool is_library(const char *file)
{
	return !*file || starts_with(file, "<internal:") ||
	       contains_any(file, LIST("/lib/fiddle", "/lib/ffi/")) ||
	       (contains_any(file, LIST("/lib/ruby/", "/lib64/ruby/", "/usr/share/ruby/")) &&
		!contains_any(file, LIST("/gems/", "/site_ruby/", "/vendor_ruby/")));
}

const struct interpreter ruby_interpreter = {
	.language = LANGUAGE_RUBY,
	.name = "ruby",
	.title = "Ruby",
	.loop = "rb_vm_exec",
	.owns = owns,
	.is_library = is_library,
	.writer = &ruby_backtrace,
};
