// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/module-gap-text.h"
#include "base/standalone.h"

/* It passes requests on to the servers of most distributions. */
#define PUBLIC_SERVER "https://debuginfod.elfutils.org/"

static void put_identity(struct buffer *to, const struct gap *gap)
{
	const struct package *package = image__package(gap->image);
	const char *name = package->name ?: image__installed_package(gap->image);
	const struct build_id *id = &gap->module->info.build_id;

	buffer__printf(to, "%s (%s%s", gap->module->path, id->size ? "build id " : "no build id",
		       build_id__text(id).s);
	if (name)
		buffer__printf(to, ", package %s", name);
	if (package->version)
		buffer__printf(to, " %s", package->version);
	buffer__putc(to, ')');
}

/* A binary may claim any name, and the user is about to paste it into a shell. */
static bool is_package_name(const char *name)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "0123456789+._-";

	return name && name[0] != '-' && name[0] != '.' && !name[strspn(name, allowed)];
}

static void put_installer(struct buffer *to, struct image *image)
{
	const struct package *package = image__package(image);
	const char *installed = image__installed_package(image), *name = installed ?: package->name;
	const char *type = installed ? "deb" : package->type ?: "";

	if (!is_package_name(name))
		return;
	if (!strcmp(type, "deb"))
		buffer__printf(to, "`apt install %s-dbgsym` (or %s-dbg); or ", name, name);
	else if (!strcmp(type, "rpm") && strcasestr(package->os ?: "", "suse"))
		buffer__printf(to, "`zypper install %s-debuginfo`; or ", name);
	else if (!strcmp(type, "rpm"))
		buffer__printf(to, "`dnf debuginfo-install %s`; or ", name);
}

static const char *server_for(const struct gap *gap)
{
	const struct package *package = image__package(gap->image);
	const char *url = package->debuginfod ?: "", *path = gap->module->path;

	if (starts_with(url, "https://") || starts_with(url, "http://"))
		return url;
	return package->name || (starts_with(path, "/usr/") && !starts_with(path, "/usr/local/")) ?
		       PUBLIC_SERVER :
		       NULL;
}

static void put_remedies(struct buffer *to, const struct gap *gap, const char *wanted)
{
	const struct miss *miss = &image__shortage(gap->image)->search.miss;
	const char *server = gap->module->info.build_id.size ? server_for(gap) : NULL;

	if (miss->asked_server && !miss->server_failure.s[0])
		buffer__puts(to, " The debuginfod servers do not have it.");
	buffer__puts(to, " To get them, run ");
	put_installer(to, gap->image);
	if (server && !miss->asked_server && !is_standalone()) {
		buffer__puts(to, "`DEBUGINFOD_URLS=");
		buffer__put_shell_word(to, server);
		buffer__puts(to, " segvmon report`; or ");
	}
	buffer__printf(to,
		       "`segvmon report --symfs DIR`, with %s in DIR. For a bundle, add "
		       "--reexamine.",
		       wanted);
}

static void put_debug_remedies(struct buffer *to, const struct gap *gap)
{
	const char *link = image__shortage(gap->image)->link;

	if (gap->module->info.build_id.size)
		put_remedies(to, gap, "its debug file or the unstripped binary");
	else if (link)
		put_remedies(to, gap, path__base(link));
	else
		buffer__puts(to, " No debug file can be matched to it: build it with -g and "
				 "-Wl,--build-id, and keep the unstripped binary.");
}

static void put_lack(struct buffer *to, const struct gap *gap)
{
	const char *link = image__shortage(gap->image)->link ?: "?";

	buffer__printf(to, "No %s for ",
		       gap->code == GAP_binary_missing	? "names" :
		       gap->code == GAP_symbols_missing ? "symbols" :
							  "lines or variables");
	put_identity(to, gap);
	if (gap->code == GAP_binary_missing) {
		buffer__puts(to, ": no sound copy of that build was found, in --buildid-dir or "
				 "elsewhere.");
		put_remedies(to, gap, "that binary");
	} else if (gap->code == GAP_symbols_missing) {
		buffer__puts(to, ": it is stripped.");
		put_debug_remedies(to, gap);
	} else if (gap->code == GAP_shared_debug_file_missing) {
		buffer__printf(to,
			       ": part of its debug information is in dwz's shared file %s, "
			       "which was not found.",
			       link);
		put_remedies(to, gap, path__base(link));
	} else if (image__shortage(gap->image)->link || image__package(gap->image)->name ||
		   image__installed_package(gap->image)) {
		buffer__puts(to, ": its debug information was not found.");
		put_debug_remedies(to, gap);
	} else {
		buffer__puts(to, ": it has no debug information. Build it with -g, or give its "
				 "debug file with --symfs.");
	}
}

static const char *const refusals[] = {
	[REFUSED_FOR_BUILD_ID] = "it is of another build, by its build id",
	[REFUSED_FOR_CRC] = "it is of another build, by the checksum in .gnu_debuglink",
	[REFUSED_FOR_SIZE_OR_TIME] = "its size or time does not match, and there is no build id",
	[REFUSED_FOR_HEAD] = "it is of another build, by its first page",
	[REFUSED_AS_NEWER] = "it is newer than the core; if it is the same, give it with --symfs",
	[REFUSED_AS_DAMAGED] = "it is cut short, or no ELF file",
	[REFUSED_ACCESS] = "this user may not read it",
};

char *module_gap__text(const struct gap *gap)
{
	const struct found_file *search = &image__shortage(gap->image)->search;
	const char *path = gap->module->path;
	struct buffer text = {};

	switch (gap->code) {
	case GAP_file_of_another_build:
	case GAP_file_unreadable:
		return xasprintf("%s was not used for %s: %s.", search->path, path__base(path),
				 refusals[search->miss.refusal]);
	case GAP_debuginfod_failed:
		return xasprintf("debuginfod failed for %s: %s. Check DEBUGINFOD_URLS, and try "
				 "again.",
				 path__base(path), search->miss.server_failure.s);
	case GAP_debug_info_compressed:
		return xasprintf("No lines for %s: its debug sections are compressed in a way that "
				 "this libdw cannot read, such as zstd; objcopy "
				 "--decompress-debug-sections makes a copy for --symfs.",
				 path);
	case GAP_debug_info_damaged:
		return xasprintf("No lines for %s: its debug information is damaged, or unpacks to "
				 "more than a file of its size may; give a sound, uncompressed "
				 "copy with --symfs.",
				 path);
	case GAP_split_dwarf_missing:
		return xasprintf("No inlined calls or variables for %s: they are in a .dwo file, "
				 "and none of that build is where it was compiled or beside the "
				 "binary.",
				 path);
	case GAP_binary_unchecked:
		return xasprintf("The core lacks the first page of %s, so the file could not be "
				 "checked to be the build that ran.",
				 path);
	case GAP_binary_read_late:
		return xasprintf("%s was rewritten before the recorder had read it; its names are "
				 "from the new file, which has the same size.",
				 path);
	default:
		put_lack(&text, gap);
		return buffer__take_string(&text);
	}
}
