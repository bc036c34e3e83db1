// SPDX-License-Identifier: GPL-2.0-only
/* Reads the exception of libstdc++ or libc++abi from copied memory, with no symbols. */
#include "base/text.h"
#include "runtimes/cxx-abi.h"
#include "runtimes/exception.h"
#include "runtimes/frames.h"

#define MAX_HANDLERS 1000
/* If the stack has no known end, only this much below the thread pointer is surely not stack. */
#define SURELY_LOCALS 512

static bool throws(const struct frame *frame)
{
	return frame->function &&
	       is_any_of(frame->function,
			 LIST("__cxa_throw", "__cxa_rethrow", "std::rethrow_exception",
			      "__cxa_call_terminate", "__gxx_personality_v0"));
}

/* The innermost, or NULL. */
static const struct frame *find_thrower(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (throws(frame))
			return frame;
	}
	return NULL;
}

/* The _Unwind_Exception of the caught exception that @pointer leads to, or 0. */
static u64 follow(const struct memory *memory, u64 pointer)
{
	static const u32 offsets[] = CXX_POINTER_OFFSETS;

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		u64 unwind = pointer + offsets[i], class, count;

		/* std::terminate() catches it first. The count is negative during a rethrow. */
		if (memory__read_word(memory, unwind, &class) && cxx_is_exception(class) &&
		    memory__read_word(memory, unwind - CXX_HANDLER_COUNT_OFFSET, &count) &&
		    (s32)count && llabs((s32)count) < MAX_HANDLERS)
			return unwind;
	}
	return 0;
}

/* A thread's stack may lie just beyond its locals, and point to an exception that has gone. */
static u64 find_in_locals(const struct space *space, struct thread_locals locals,
			  const struct stack *stack)
{
	u64 sp = vec__last(&stack->frames)->sp, reach = CXX_LOCALS_SEARCH, pointer, unwind;
	u64 thread_pointer = locals.pointer;
	s64 step = locals.lie_above ? 1 : -1;

	if (step < 0 && sp < thread_pointer &&
	    space__vma_at(space, sp) == space__vma_at(space, thread_pointer))
		reach = stack->end == STACK_OUTERMOST ? min(thread_pointer - sp, reach) :
							SURELY_LOCALS;
	for (u64 away = WORD_SIZE; away <= reach; away += WORD_SIZE) {
		if (memory__read_word(&space->memory, thread_pointer + step * away, &pointer) &&
		    (unwind = follow(&space->memory, pointer)))
			return unwind;
	}
	return 0;
}

/* The exception that the frame's registers lead to, if all agree; else 0. */
static u64 find_in_registers(const struct memory *memory, const struct frame *frame)
{
	u64 found = 0;

	for (int reg = 0; reg < MAX_REGS; reg++) {
		u64 unwind = registers__has(&frame->regs, reg) ?
				     follow(memory, frame->regs.value[reg]) :
				     0;

		if (unwind && found && unwind != found)
			return 0;
		found = unwind ?: found;
	}
	return found;
}

/*
 * For a runtime that has its locals on the heap: libc++abi, or one that was loaded late. If
 * the thrower has let go of the exception, the terminate handler above it has fetched it again.
 */
static u64 find_in_thrower(const struct memory *memory, const struct stack *stack)
{
	const struct frame *thrower = find_thrower(stack);
	u64 found = 0;

	for (size_t i = thrower ? thrower - stack->frames.at + 1 : 0; i-- && !found;)
		found = find_in_registers(memory, &stack->frames.at[i]);
	return found;
}

/* For the caller to free; NULL unless it is there to its end, or to @limit. */
static char *read_string(const struct memory *memory, u64 address, size_t limit)
{
	char *text __free = xzalloc(limit + 1);
	size_t copied = memory__read(memory, address, text, limit);

	if (copied < limit && strlen(text) == copied)
		return NULL;
	return strlen(text) == limit ? xasprintf("%s...", text) : xstrdup(text);
}

static char *read_type(const struct memory *memory, u64 object)
{
	u64 type, name;

	if (!memory__read_word(memory, object - CXX_UNWIND_SIZE - CXX_TYPE_OFFSET, &type) ||
	    !memory__read_word(memory, type + WORD_SIZE, &name))
		return NULL;
	return read_string(memory, name, CXX_MAX_NAME);
}

/* The standard classes' counted string, which its own header vouches for. */
static char *read_standard_message(const struct memory *memory, u64 object)
{
	u64 address, length, capacity;
	char *text __free = NULL;

	if (!memory__read_word(memory, object + WORD_SIZE, &address) ||
	    !memory__read_word(memory, address - CXX_STRING_HEADER, &length) ||
	    !memory__read_word(memory, address - CXX_STRING_HEADER + WORD_SIZE, &capacity))
		return NULL;
	if (!length || capacity < length || capacity > 2 * length + 4 * KiB)
		return NULL;
	text = read_string(memory, address, CXX_MAX_MESSAGE);
	return text && min(strlen(text), CXX_MAX_MESSAGE) == min(length, CXX_MAX_MESSAGE) ?
		       xstrdup(text) :
		       NULL;
}

static char *read_message(const struct memory *memory, u64 object, const char *mangled)
{
	u64 address;

	if (!strcmp(mangled, "PKc") || !strcmp(mangled, "Pc") ||
	    starts_with(mangled, "NSt7__cxx1112basic_stringIc"))
		return memory__read_word(memory, object, &address) ?
			       read_string(memory, address, CXX_MAX_MESSAGE) :
			       NULL;
	return read_standard_message(memory, object);
}

static void read_exception(struct exception *exception, const struct memory *memory, u64 unwind,
			   type_demangler *demangle)
{
	u64 object = unwind + CXX_UNWIND_SIZE, class;
	char *mangled __free = NULL;

	memory__read_word(memory, unwind, &class);
	if (cxx_is_dependent(class) &&
	    !memory__read_word(memory, unwind - cxx_primary_offset(class), &object))
		return;
	mangled = read_type(memory, object);
	/* gcc puts a star before the name of a type that is local to its file. */
	exception->type = mangled ? demangle(mangled + (*mangled == '*')) : NULL;
	exception->message = read_message(memory, object, mangled ?: "");
}

/* Whether @text is the last line, with its end. */
static bool is_last_line(const char *text)
{
	return *text && strcspn(text, "\n") + 1 == strlen(text);
}

static bool read_report_of_libstdcxx(struct exception *said, const char *last_words)
{
	static const char opening[] = "terminate called after throwing an instance of '",
			  what[] = "'\n  what():  ";
	const char *type = find_last(last_words, opening), *end = type ? strstr(type, "'\n") : NULL;

	if (!end || end < type + strlen(opening))
		return false;
	if (starts_with(end, what) && is_last_line(end + strlen(what)))
		said->message = xstrndup(end + strlen(what), strlen(end + strlen(what)) - 1);
	else if (!is_last_line(end))
		return false;
	said->type = xstrndup(type + strlen(opening), end - type - strlen(opening));
	return true;
}

/* "terminating with", or since LLVM 15 "terminating due to". */
static bool read_report_of_libcxx(struct exception *said, const char *last_words)
{
	static const char opening[] = " uncaught exception of type ";
	const char *line = find_last(last_words, "terminating "),
		   *type = line && is_last_line(line) ? strstr(line, opening) : NULL, *end;

	if (!type)
		return false;
	type += strlen(opening);
	end = strstr(type, ": ");
	said->type = xstrndup(type, end ? (size_t)(end - type) : strlen(type) - 1);
	if (end)
		said->message = xstrndup(end + 2, strlen(end + 2) - 1);
	return true;
}

/* The runtime prints what(), which a class may override. It must be the last thing said. */
static bool read_report(struct exception *exception, const char *last_words)
{
	struct exception said __cleanup(exception__exit) = {};

	if (!read_report_of_libstdcxx(&said, last_words) &&
	    !read_report_of_libcxx(&said, last_words))
		return false;
	if (exception->type && strcmp(exception->type, said.type) != 0)
		return false;
	exception->type = exception->type ?: xstrdup(said.type);
	if (said.message) {
		free(exception->message);
		exception->message = xstrdup(said.message);
	}
	return true;
}

const char *cxx__why_terminated(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (frame__is(frame, "__cxa_pure_virtual"))
			return "a pure virtual function was called, on an object that is being "
			       "constructed or destroyed, or has been destroyed";
		if (is_any_of(frame->function ?: "",
			      LIST("std::thread::~thread", "std::thread::operator=",
				   "std::__1::thread::~thread", "std::__1::thread::operator=")))
			return "a std::thread was destroyed or assigned to, and had been neither "
			       "joined nor detached";
	}
	return NULL;
}

void cxx__find_exception(struct exception *exception, const struct snapshot *snapshot,
			 struct thread_locals locals, const struct stack *stack,
			 type_demangler *demangle)
{
	const struct memory *memory = &snapshot->space.memory;
	u64 unwind = find_in_locals(&snapshot->space, locals, stack) ?:
								       find_in_thrower(memory, stack);
	bool is_thrown = find_thrower(stack);

	if (!unwind && !is_thrown)
		return;
	exception->kind = is_thrown || stack__has(stack, "std::terminate") ? EXCEPTION_UNCAUGHT :
									     EXCEPTION_CURRENT;
	if (unwind)
		read_exception(exception, memory, unwind, demangle);
	/* A stripped program has no frame to show it, but it has reported the one in memory. */
	if ((exception->kind == EXCEPTION_UNCAUGHT ||
	     (exception->type && !stack__place(stack)->function)) &&
	    read_report(exception, snapshot->last_words.text))
		exception->kind = EXCEPTION_UNCAUGHT;
}
