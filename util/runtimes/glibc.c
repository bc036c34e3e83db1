// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/glibc.h"

#include <linux/futex.h>

#include "base/text.h"
#include "runtimes/frames.h"

#define MAX_MESSAGE	  1020
#define MAX_MESSAGE_PAGES 16

static enum aborter judge_caller(const struct frame *callee, const struct frame *caller)
{
	static const char *const reporters[] = { "__libc_message", "__assert_fail_base", NULL };

	if (module__is_libc(callee->module))
		return module__is_libc(caller->module) ? ABORTER_LIBC : ABORTER_PROGRAM;
	/* It is linked statically, so only a name can tell. */
	if (!caller->function)
		return ABORTER_UNKNOWN;
	return contains_any(caller->function, reporters) ? ABORTER_LIBC : ABORTER_PROGRAM;
}

enum aborter glibc__aborter(const struct stack *stack)
{
	bool named = false;

	for (size_t i = 0; i + 1 < stack->frames.nr; i++) {
		const struct frame *frame = &stack->frames.at[i];

		if (frame__is(frame, "abort"))
			return judge_caller(frame, frame + 1);
		named |= frame->function != NULL;
		/* The program's own code, with no abort() on the way to it. */
		if (named && frame[1].found_by == FOUND_BY_CFI && !frame__is_runtime(frame + 1))
			return ABORTER_PROGRAM;
	}
	return ABORTER_UNKNOWN;
}

static bool sounds_like_libc(const char *text)
{
	static const char *const phrases[] = {
		"Assertion `",	      "Unexpected error: ", "Fatal glibc error: ",
		"Fatal error: glibc", " ***: terminated",   "double free or corruption",
		"corrupted ",	      "free(): ",	    "alloc(): ",
		"chunk(): ",	      "consolidate(): ",    NULL
	};

	return contains_any(text, phrases);
}

/* glibc maps just enough pages for the message, and starts them with their size. */
static char *message_at(const struct snapshot *snapshot, u64 address)
{
	const struct vma *vma = space__vma_at(&snapshot->space, address);
	u32 size, page_size = snapshot->host.page_size;
	char text[MAX_MESSAGE + 1] = "";
	size_t copied, length;

	if ((vma && (vma->flags & (MAPPING_FILE | MAPPING_STACK | MAPPING_HEAP))) ||
	    memory__read(&snapshot->space.memory, address, &size, sizeof(size)) != sizeof(size))
		return NULL;
	copied = memory__read(&snapshot->space.memory, address + sizeof(size), text, MAX_MESSAGE);
	length = strlen(text);
	if (!size || size % page_size ||
	    size > (length < copied ? 1 : MAX_MESSAGE_PAGES) * page_size)
		return NULL;
	while (length && text[length - 1] == '\n')
		length--;
	return length ? xstrndup(text, length) : NULL;
}

char *glibc__abort_message(const struct snapshot *snapshot, enum aborter aborter)
{
	u64 page_size = snapshot->host.page_size;
	char *only __free = NULL;
	size_t nr_found = 0;

	if (aborter == ABORTER_PROGRAM)
		return NULL;
	vec__for_each(region, &snapshot->space.memory.regions) {
		for (u64 skip = -region->address % page_size; skip < region->size;
		     skip += page_size) {
			char *text = message_at(snapshot, region->address + skip);

			if (!text)
				continue;
			if (sounds_like_libc(text))
				return text;
			free(only);
			only = text;
			nr_found++;
		}
	}
	/* Strange words are libc's only if it did speak, and nothing else could be its message. */
	return aborter == ABORTER_LIBC && nr_found == 1 ? xstrdup(only) : NULL;
}

int libc__length_argument(const char *function)
{
	if (function && contains_any(function, LIST("memcpy", "memmove", "memset", "mempcpy")))
		return 2;
	return function && strstr(function, "bzero");
}

/* Only libc's own names, such as __memcpy_chk, may go on: read_title is the program's. */
static struct text stem_of(const char *function)
{
	const char *name = starts_with(function, "__") ? function + strspn(function, "_") :
							 function;
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");

	if (name == function && !is_any_of(name + length, LIST("", "64", "_unlocked")))
		return (struct text){};
	return textf("%.*s", (int)length, name);
}

int libc__written_argument(const char *function)
{
	static const char *const first[] = {
		"memcpy",   "memmove",	"mempcpy",   "memset",	"bzero",    "strcpy",  "stpcpy",
		"strncpy",  "stpncpy",	"strcat",    "strncat", "strlcpy",  "strlcat", "sprintf",
		"snprintf", "vsprintf", "vsnprintf", "gets",	"fgets",    "fread",   "wcscpy",
		"wcscat",   "wcsncpy",	"wmemcpy",   "wmemset", "strftime", NULL
	};
	struct text stem = stem_of(function ?: "");

	if (is_any_of(stem.s, LIST("read", "pread", "readlink", "recv", "recvfrom", "bcopy")))
		return 1;
	return is_any_of(stem.s, first) ? 0 : -1;
}

u32 glibc__release(struct cursor file)
{
	static const char banner[] = " release version 2.";
	const u8 *found = memmem(file.at, file.left, banner, strlen(banner));
	char number[4] = "";

	if (found)
		cursor__take(&file, found - file.at + strlen(banner));
	return found && cursor__copy(&file, number, sizeof(number) - 1) ?
		       strtoul(number, NULL, 10) :
		       0;
}

#define MUTEX_ROBUST	 0x10
#define MUTEX_INHERITS	 0x20
#define MUTEX_KNOWN_KIND 0x3b3 /* those two, the type, sharing and elision */

/* Many other things wait on a futex, so all of the mutex must make sense. */
u32 glibc__mutex_owner(const struct futex_wait *wait)
{
	const u32 *mutex = wait->words;
	u32 kind = mutex[MUTEX_KIND], owner = mutex[MUTEX_OWNER];
	bool inherits = wait->command == FUTEX_LOCK_PI || wait->command == FUTEX_LOCK_PI2;

	if (!(wait->flags & WAIT_HAS_WORDS) || !mutex[MUTEX_USERS] || (kind & ~MUTEX_KNOWN_KIND) ||
	    inherits != !!(kind & MUTEX_INHERITS))
		return 0;
	/* The kernel rewrites these kinds' lock word as the owner dies, perhaps before the copy. */
	if (inherits)
		return owner;
	if (kind & MUTEX_ROBUST)
		return (wait->value & FUTEX_TID_MASK) == owner ? owner : 0;
	return wait->value == MUTEX_CONTENDED && mutex[MUTEX_LOCK] &&
			       mutex[MUTEX_LOCK] <= MUTEX_CONTENDED ?
		       owner :
		       0;
}
