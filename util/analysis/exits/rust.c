// SPDX-License-Identifier: GPL-2.0-only
/* A Rust panic has unwound the whole stack by the time that main returns 101. */
#include "analysis/exits/exits.h"
#include "base/text.h"
#include "code/search.h"
#include "code/slice/sliced-frame.h"
#include "runtimes/rust-abi.h"

/* From _exit to _start, once main has returned. */
#define EXIT_FRAMES 6
/* Frames that main and its callees left in the ordinary way lie no deeper than this. */
#define START_FRAMES_SIZE 1024
#define MAX_START_CALLS	  2 /* from main to lang_start_internal */
#define MAX_CANDIDATES	  16

/* core::panic::Location, less the pointer to the file's name that comes first. */
struct rust_location {
	u64 name_length;
	u32 line, column;
};

enum unwinding { NEVER_UNWOUND, HAS_UNWOUND, HAS_UNWOUND_TO_START };

/* Where the only call of @function leads; or 0 if it has others. */
static u64 only_callee(const struct arch *arch, struct image *image, u64 function)
{
	u32 point;
	const struct slice *slice = slice__find(arch, image, function, &point);
	u64 callee = 0;

	for (point = 0; slice && point < slice->flow.steps.nr; point++) {
		const struct effect *effect = flow__effect(&slice->flow, point);

		if (effect->kind != EFFECT_CALL)
			continue;
		if (callee)
			return 0;
		callee = image__destination(image, arch, effect).address;
		if (!callee)
			return 0;
	}
	return callee;
}

/*
 * The function that catches what nothing else does, without its name; or an empty range. _start
 * passes main to libc, and main leads there by functions that each make just one call.
 */
static struct code_range find_last_catcher(const struct view *view, const struct stack *stack,
					   const struct placed_image *exe)
{
	const struct arch *arch = view->snapshot->host.arch;
	struct sliced_frame *start __cleanup(sliced_frame__delete) =
		sliced_frame__new(view, stack, vec__last(&stack->frames));
	struct code_range range;
	struct optional main;
	struct sum argument;
	u64 function;

	if (!start || stack->end != STACK_OUTERMOST || start->placed.image != exe->image)
		return (struct code_range){};
	argument = slice__register(start->slice, start->point, arch->arguments.at[0]);
	main = sliced_frame__evaluate(start, &argument, ROOT_BLOCK);
	function = main.value - exe->bias;
	for (int i = 0; main.known && i < MAX_START_CALLS; i++)
		function = only_callee(arch, exe->image, function) ?: function;
	if (!main.known || !image__function_range(exe->image, function, &range))
		return (struct code_range){};
	return (struct code_range){ range.start + exe->bias, range.end + exe->bias };
}

/* The unwinder keeps the return address of the frame that catches a panic in frames of its own. */
static enum unwinding search_dead_stack(const struct view *view, u64 sp, struct code_range catcher)
{
	enum unwinding found = NEVER_UNWOUND;

	for (u64 at = sp - RUST_DEAD_STACK; at < sp - START_FRAMES_SIZE; at += WORD_SIZE) {
		struct frame frame = { host__unsigned(&view->snapshot->host,
						      memory__word(&view->space->memory, at)),
				       .after_call = true };

		view__name(view, &frame);
		if ((frame.ip > catcher.start && frame.ip < catcher.end) ||
		    is_any_of(frame.function ?: "",
			      LIST("main", "std::rt::lang_start_internal", "std::rt::lang_start")))
			return HAS_UNWOUND_TO_START;
		if (frame.module && starts_with(path__base(frame.module->path), "libgcc_s"))
			found = HAS_UNWOUND;
	}
	return found;
}

static enum outcome judge(const struct view *view, const struct stack *stack)
{
	static const char mark[] = "RUST_BACKTRACE";
	const struct snapshot *snapshot = view->snapshot;
	struct placed_image placed;
	struct code_range catcher = {};
	enum unwinding unwinding;
	u64 address = 0;
	bool has_names;

	if (stack->frames.nr > EXIT_FRAMES || stack__has(stack, "main"))
		return OUTCOME_HANDLED;
	if (!symbols__place(view->symbols, modules__find_exe(&snapshot->space.modules), &placed))
		return OUTCOME_UNDECIDED;
	if (!image__search(placed.image, cursor__of(mark, strlen(mark)), &address))
		return OUTCOME_HANDLED;
	if (!snapshot->space.memory.regions.nr || (snapshot->process.flags & PROCESS_COMPAT))
		return OUTCOME_UNDECIDED;
	has_names = image__find_symbol(placed.image, "main", &address);
	if (!has_names)
		catcher = find_last_catcher(view, stack, &placed);
	unwinding = search_dead_stack(view, stack->frames.at->sp, catcher);
	if (unwinding == HAS_UNWOUND_TO_START)
		return OUTCOME_EXITED;
	if (!snapshot__lost_evidence(snapshot) &&
	    (has_names || catcher.end ||
	     (!unwinding && image__layout(placed.image)->needs_libraries)))
		return OUTCOME_HANDLED;
	return rust__find_report_of_main(snapshot) ? OUTCOME_EXITED : OUTCOME_UNDECIDED;
}

/* A linker may leave a pointer to its relocation, which has the place, a type and the value. */
static u64 pointer_at(const struct image *image, u64 place)
{
	u64 pointer = 0, at = 0;

	image__read(image, place, &pointer, sizeof(pointer));
	if (!pointer && image__search(image, cursor__of(&place, sizeof(place)), &at))
		image__read(image, at + 2 * sizeof(u64), &pointer, sizeof(pointer));
	return pointer;
}

/* Returns the address of the constant that stands for a place in the source, or 0. */
static u64 find_location(const struct image *image, const char *file,
			 const struct rust_location *location)
{
	char *name __free = xzalloc(location->name_length + 1);
	u64 at = 0;

	for (int i = 0; i < MAX_CANDIDATES &&
			image__search(image, cursor__of(location, sizeof(*location)), &at);
	     i++, at++) {
		if (image__read(image, pointer_at(image, at - WORD_SIZE), name,
				location->name_length) == location->name_length &&
		    !strcmp(name, file))
			return at - WORD_SIZE;
	}
	return 0;
}

/* Cuts "src/main.rs:6:5" down to the file's name. */
static bool parse_place(char *place, struct rust_location *location)
{
	u32 *const numbers[] = { &location->column, &location->line };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		char *colon = strrchr(place, ':');

		if (!colon)
			return false;
		*numbers[i] = strtoul(colon + 1, NULL, 10);
		*colon = '\0';
	}
	location->name_length = strlen(place);
	return *place;
}

/* The code that passes a panic's place to the runtime is the code that panicked. */
static bool find_panicker(const struct view *view, const char *place, struct frame *found)
{
	const struct module *exe = modules__find_exe(&view->space->modules);
	char *file __free = xstrdup(place);
	struct placed_image placed;
	struct rust_location location;
	u64 constant, at = 0;

	if (!parse_place(file, &location) || !symbols__place(view->symbols, exe, &placed))
		return false;
	constant = find_location(placed.image, file, &location);
	for (int i = 0;
	     constant && i < MAX_CANDIDATES &&
	     image__find_reference(placed.image, view->snapshot->host.arch, constant, &at);
	     i++, at++) {
		struct frame frame = { at + placed.bias, .found_by = FOUND_BY_MESSAGE };

		view__name(view, &frame);
		if (!found->module)
			*found = frame;
		/* It has been inlined into several. */
		found->is_guess |= frame.function && !frame__is(found, frame.function);
	}
	return found->module;
}

static void explain(const struct view *view, struct stack *stack, struct exception *exception)
{
	struct frame frame = {};

	rust__read_panic(exception, view->snapshot);
	if (!exception->place || !find_panicker(view, exception->place, &frame)) {
		stack__acquit(stack);
		return;
	}
	stack->frames.nr = 0;
	vec__push(&stack->frames, frame);
	stack->end = STACK_UNWOUND;
}

const struct exit_kind rust_exit = { judge, explain };
