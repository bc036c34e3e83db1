/* SPDX-License-Identifier: GPL-2.0-only */
/* Interpreted frames, and what it takes to add a language: one struct interpreter. */
#ifndef SEGVMON_RUNTIMES_SCRIPT_H
#define SEGVMON_RUNTIMES_SCRIPT_H

#include "model/frame.h"
#include "model/invocation.h"
#include "model/snapshot.h"
#include "runtimes/objects.h"

/* What a binary exports. Each returns false for what it does not have. */
struct exports {
	bool (*has)(void *arg, const char *name);
	bool (*read_word)(void *arg, const char *name, u64 *word);
	/* Copies what follows the first @text among its constants. */
	bool (*find_text)(void *arg, const char *text, char *to, size_t size);
	void *arg;
};

struct script;
struct stack_writer;

struct script_source {
	const struct memory *memory;
	const struct pthread_layout *pthread;
	struct walk_roots roots;
	u32 version;
	const struct snapshot *snapshot;
	const struct memory *constants; /* what its binaries have at each address */
	u64 tai;
	bool has_faulted; /* at the instruction that the roots have */
};

/* A version is major << 8 | minor. */
struct interpreter {
	enum language language;
	const char *name, *title; /* for scripts, and for people */
	u16 oldest, newest; /* the versions that are understood */
	bool (*knows)(u32 version); /* in place of those two, if they are no range */
	const char *known; /* then their list, for people */
	const char *engine; /* what the versions are of, if that is not the interpreter */
	const char *loop; /* the native function that runs each entry */
	/* These two return 0 if they cannot tell. A prerelease has UNSETTLED_VERSION added. */
	u32 (*version_by_exports)(const struct exports *exports);
	u32 (*version_by_path)(const char *path);
	/* Whether a native frame is the interpreter's, and no extension's. */
	bool (*owns)(const struct frame *frame);
	/* It has a JIT. Then a frame is glue if another tier would have called by another way. */
	bool compiles;
	bool (*is_glue)(const struct frame *frame); /* or NULL */
	/* Whether a source file comes with the interpreter. */
	bool (*is_library)(const char *file);
	/* Adds the shapes of every version that it understands. */
	void (*describe)(struct object_map *map, const struct pthread_layout *pthread);
	/* Gives a thread's frames to script__add() or script__add_frame(). */
	void (*read)(struct script *script, const struct script_source *from);
	/* Only script__add() needs it. 0 if @table does not tell. */
	u32 (*line_of)(const struct invocation *invocation, struct cursor table);
	/* If it writes its stack as it dies. Then it has no versions, and no objects are read. */
	const struct stack_writer *writer;
};

#define UNSETTLED_VERSION (1U << 16)

extern const struct interpreter python_interpreter, node_interpreter, php_interpreter,
	ruby_interpreter, java_interpreter;
/* All of them, and then NULL. */
extern const struct interpreter *const interpreters[];
/* The shapes of one interpreter, or with NULL of them all. For the caller to free. */
struct object_map *interpreter__map(const struct interpreter *interpreter,
				    const struct pthread_layout *pthread);
/* By its name for scripts, which may be NULL; or NULL. */
const struct interpreter *interpreter__find(const char *name);
bool interpreter__is_loaded(const struct interpreter *interpreter, const struct space *space);
/* The "8.2" that @text begins with, and then what follows in *@rest, unless that is NULL; or 0. */
u32 interpreter__parse_version(const char *text, const char **rest);

struct script_frame {
	char *function, *file; /* each may be NULL */
	u32 line, first_line; /* 0 if unknown */
	/* Its function's text, and 1 + its place in that: in characters or lines; or all 0. */
	u32 start, size, offset;
	bool is_library;
	bool is_anonymous; /* so only its text tells it from others in its file */
	/* It is the outermost of a run, which one native frame has. */
	bool ends_run;
	u64 anchor; /* then an address in that frame, or 0 */
};

/* All zeros is empty. */
struct script {
	const struct interpreter *interpreter;
	VEC(struct script_frame) frames; /* innermost first */
	bool is_cut; /* it has more, further out */
	bool is_closed; /* to further invocations */
	bool lacks_inlined; /* a JIT may have inlined calls that are not among them */
	u32 nr_invocations;
};

/*
 * Adds the next of a thread's invocations, whose texts are in @texts. Nothing is added after
 * one that is missing or out of place.
 */
void script__add(struct script *script, const struct invocation *invocation,
		 const struct memory *texts);
/* Adds a frame that is already decoded, and takes over its strings. */
void script__add_frame(struct script *script, struct script_frame frame);
/* A string whose characters are @width bytes each, or UTF-16, as UTF-8. For the caller to free. */
char *script__to_utf8(struct cursor from, u32 width);
void script__exit(struct script *script);

/* The first frame outside the language's library; else the first; else NULL. */
const struct script_frame *script__own_frame(const struct script *script);
/* It points into @script. Of NULL, it is all zeros. */
struct frame script__as_frame(const struct script *script, const struct script_frame *frame);
/* How many frames are in the function of @frame. */
size_t script__count_calls(const struct script *script, const struct script_frame *frame);
/* Whether @frame is the innermost of at least @repeats in its function. */
bool script__begins_cycle(const struct script *script, const struct script_frame *frame,
			  size_t repeats);

/* The first frames of @native, which are the same whichever tier of a JIT called. Takes NULL. */
struct stack interpreter__steady_callees(const struct interpreter *interpreter,
					 const struct stack *native);
/* Fills @placed with its frames, which point into it. Each says where in @native it belongs. */
void script__place(const struct script *script, struct stack *native, struct stack *placed);

#endif
