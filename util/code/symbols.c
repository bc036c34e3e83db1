// SPDX-License-Identifier: GPL-2.0-only
#include "code/symbols.h"

#define MAX_IMAGES	256
#define FILES_PER_IMAGE 3

void symbols__exit(struct symbols *symbols)
{
	void *image;

	hashmap__for_each(image, &symbols->images)
		image__delete(image);
	hashmap__exit(&symbols->images, NULL);
}

void symbols__trim(struct symbols *symbols)
{
	static long open_max;

	/* Half of them stay free, for the next crash. */
	open_max = open_max ?: sysconf(_SC_OPEN_MAX);
	if (symbols->images.nr > (size_t)min(open_max / 2 / FILES_PER_IMAGE, MAX_IMAGES))
		symbols__exit(symbols);
}

static bool drop_if_missing(void *image, void *arg __maybe_unused)
{
	if (!image__is_missing(image))
		return false;
	image__delete(image);
	return true;
}

void symbols__retry_missing(struct symbols *symbols)
{
	hashmap__prune(&symbols->images, drop_if_missing, NULL);
}

bool symbols__place(struct symbols *symbols, const struct module *module,
		    struct placed_image *placed)
{
	const struct module_info *info = module ? &module->info : NULL;
	void *image;
	u64 key;

	if (!info)
		return false;
	key = module__identity(module);
	image = hashmap__get(&symbols->images, key);
	if (!image) {
		image = image__open(&symbols->supplier, module);
		hashmap__put(&symbols->images, key, image);
	}
	placed->image = image;
	if (image__is_broken(image))
		return false;
	/* All that we know of the file that was loaded is its size. */
	if ((info->flags & MODULE_READ_LATE) && image__layout(image)->file_size != info->file.size)
		return false;
	return image__bias(image, info, &placed->bias);
}

void symbols__name(struct symbols *symbols, struct frame *frame)
{
	struct image_symbol symbol;
	struct placed_image placed;

	if (!frame->module)
		return;
	frame->offset = frame__file_offset(frame);
	if (!symbols__place(symbols, frame->module, &placed))
		return;
	frame->offset = frame->ip - placed.bias;
	if (!image__symbol(placed.image, frame->offset - frame->after_call, &symbol))
		return;
	frame->function = symbol.name;
	frame->function_offset = symbol.offset + frame->after_call;
	frame->symbol = symbol.raw;
	frame->tagged = symbol.tagged;
	frame->own_name = symbol.own;
	frame->beside_libc = image__layout(placed.image)->needs_libraries;
}

void symbols__add_source(struct symbols *symbols, const struct stack *stack,
			 bool (*skip)(const struct module *module), struct stack *full)
{
	struct placed_image placed;

	*full = (struct stack){ .end = stack->end };
	vec__for_each(frame, &stack->frames) {
		const struct source_places *places = NULL;

		if (symbols__place(symbols, frame->module, &placed) &&
		    !(skip && skip(frame->module)))
			places = image__source(placed.image, frame->offset - frame->after_call);
		if (!places || !places->list.nr) {
			vec__push(&full->frames, *frame);
			continue;
		}
		vec__for_each(place, &places->list) {
			struct frame *added = vec__push(&full->frames, *frame);

			added->inlined = place != vec__last(&places->list);
			if (added->inlined || !frame->function) {
				added->function = place->function;
				added->tagged = place->tagged;
			}
			added->file = place->file;
			added->line = place->line;
		}
	}
}

const struct module *view__module(const struct view *view, u64 address)
{
	const struct module *found = modules__find(&view->space->modules, address, view->tai);

	if (found || vma__allows(space__vma_at(view->space, address), MAPPING_EXEC))
		return found;
	vec__for_each(module, &view->space->modules.list) {
		if (module__contains(module, address) && module->info.removed &&
		    module->info.removed <= view->tai &&
		    (!found || module->info.removed > found->info.removed))
			found = module;
	}
	return found;
}

const struct package *view__package(const struct view *view)
{
	static const struct package unknown;
	struct placed_image placed;

	if (!symbols__place(view->symbols, modules__find_exe(&view->space->modules), &placed))
		return &unknown;
	return image__package(placed.image);
}

bool view__is_code(const struct view *view, u64 address)
{
	return view__module(view, address) ||
	       vma__allows(space__vma_at(view->space, address), MAPPING_EXEC);
}

static void learn_noted_symbols(const struct view *view, const struct module *module)
{
	struct placed_image placed;

	if (!symbols__place(view->symbols, module, &placed) ||
	    image__layout(placed.image)->file_size == module->info.file.size)
		return;
	vec__for_each(symbol, &view->snapshot->noted_symbols) {
		if (symbol->ino == module->info.file.ino && symbol->dev == module->info.file.dev)
			image__learn(placed.image, symbol);
	}
}

void view__name(const struct view *view, struct frame *frame)
{
	u64 address = frame->ip - frame->after_call;

	frame->module = view__module(view, address);
	learn_noted_symbols(view, frame->module);
	symbols__name(view->symbols, frame);
	if (frame->function || view->space != &view->snapshot->space)
		return;
	vec__for_each(symbol, &view->snapshot->jit_symbols) {
		if (address - symbol->start < symbol->size) {
			frame->function = symbol->name;
			frame->function_offset = frame->ip - symbol->start;
		}
	}
}

size_t view__read_constant(const struct view *view, u64 address, void *to, size_t size)
{
	size_t got = memory__read(&view->space->memory, address, to, size);
	struct placed_image placed;

	vec__for_each(module, &view->space->modules.list) {
		if (!got && !module->info.removed && address - module->info.start + GiB < 2 * GiB &&
		    symbols__place(view->symbols, module, &placed))
			got = image__read(placed.image, address - placed.bias, to, size);
	}
	return got;
}

size_t view__read_code(const struct view *view, u64 address, void *to, size_t size)
{
	struct placed_image placed;

	if (memory__read(&view->space->memory, address, to, size) == size)
		return size;
	if (!symbols__place(view->symbols, view__module(view, address), &placed))
		return 0;
	return image__read(placed.image, address - placed.bias, to, size);
}

bool view__follows_call(const struct view *view, u64 address)
{
	u8 before[MAX_CALL_LENGTH];

	if (!view__is_code(view, address))
		return false;
	return view__read_code(view, address - sizeof(before), before, sizeof(before)) ==
		       sizeof(before) &&
	       view->snapshot->host.arch->ends_with_call(before);
}

bool view__is_sigreturn(const struct view *view, u64 address)
{
	u8 code[MAX_SIGRETURN_LENGTH];

	return view__read_code(view, address, code, sizeof(code)) == sizeof(code) &&
	       view->snapshot->host.arch->is_sigreturn(code);
}
