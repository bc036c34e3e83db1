// SPDX-License-Identifier: GPL-2.0-only
#include "session/bundle.h"
#include "base/clock.h"
#include "format/encode.h"
#include "model/clock-steps.h"
#include "model/limits.h"
#include "session/abridge.h"
#include "session/moved-text.h"
#include "session/noted-symbols.h"
#include "session/perf-map.h"

/* How long the cache is trusted to still have a binary. */
#define KEEP_PERIOD (10 * NSEC_PER_SEC)
/* Files to look at, in one address space, for code that has been moved. */
#define MAX_MOVED_TRIES 32

struct needed_binary {
	struct binary *binary;
	struct module_info info;
};

struct bundle {
	const struct bundler *bundler;
	struct process *process;
	struct crash crash;
	struct space unabridged;
	struct pointees pointees;
	VEC(struct needed_binary) needed;
};

static void keep(const struct bundler *bundler, struct binary *binary,
		 const struct module_info *info)
{
	if (!binary->was_read ||
	    (binary->last_kept && monotonic_ns() - binary->last_kept < KEEP_PERIOD))
		return;
	binary->last_kept = monotonic_ns();
	/* Of one that has been let go, the cache may have a spare copy. */
	if (binary->fd >= 0 && !binary__is_intact(binary))
		return;
	/* Only a file that nobody less trusted than us can have made may speak for its build id. */
	bundler->keep_binary(bundler->arg, info, binary->fd,
			     binary->in_our_root && (!binary->owner || binary->owner == geteuid()));
}

static void add_module(struct bundle *b, struct space *space, const struct module *module,
		       struct binary *binary)
{
	if ((module->info.flags & MODULE_EXE) && space == &b->crash.space)
		b->crash.process.exe = module->path;
	vec__push(&space->modules.list, *module);
	if (!(module->info.flags & MODULE_REPLACED))
		vec__push(&b->needed, (struct needed_binary){ binary, module->info });
}

/* The file has been written to since it was loaded: which build is the module's? */
static void judge_rewrite(struct module *module, const struct loaded_module *then,
			  const struct binary *binary)
{
	struct build_id now;

	if (binary != then->binary)
		module->info.flags |= MODULE_READ_LATE;
	else if (!build_id__read(binary->fd, &now) || !now.size ||
		 !build_id__equal(&now, &binary->build_id))
		module->info.flags |= MODULE_REPLACED;
	module->info.file = then->map.file;
}

static void add_mapped_module(struct bundle *b, struct space *space, const struct vma *vma)
{
	const struct loaded_module *then = process__module_at(b->process, vma->start);
	struct loaded_module now = { .map = *vma };
	struct module module;

	if (then && (space != &b->crash.space || !file_id__same_inode(&then->map.file, &vma->file)))
		then = NULL;
	if (then && then->binary->fd >= 0) {
		now.binary = then->binary;
	} else {
		now.binary = binaries__get(b->bundler->binaries, vma, vma->path ?: "",
					   b->process->root, 0);
		if (now.binary->fd < 0 && space != &b->crash.space)
			binaries__get(b->bundler->binaries, vma, vma->path ?: "", NULL, 0);
	}
	now.loaded = then ? then->loaded : 0;
	module = loaded_module__describe(&now);
	module.path = vma->path ?: module.path;
	if (then && !file_id__equal(&then->map.file, &vma->file))
		judge_rewrite(&module, then, now.binary);
	add_module(b, space, &module, now.binary);
}

static void add_vdso(struct bundle *b, struct space *space, const struct vma *vma)
{
	struct loaded_module loaded = { .map = *vma, .binary = &b->bundler->binaries->vdso };
	struct module module = loaded_module__describe(&loaded);

	module.path = "[vdso]";
	module.info.flags |= MODULE_VDSO;
	if (!(b->crash.process.flags & PROCESS_COMPAT))
		add_module(b, space, &module, loaded.binary);
}

static void add_remembered_module(struct bundle *b, const struct loaded_module *loaded)
{
	struct binary *binary = loaded->binary;
	struct module module;

	/* If it was let go, this opens it again, provided that it is still in its place. */
	if (binary->fd < 0 && binary->was_read)
		binaries__get(b->bundler->binaries, &loaded->map, binary->path, b->process->root,
			      0);
	module = loaded_module__describe(loaded);
	add_module(b, &b->crash.space, &module, binary);
}

/* Adds @vma as the code of the file that @beside maps, if it stands in that code's place. */
static bool add_moved_module(struct bundle *b, struct space *space, const struct vma *vma,
			     const struct vma *beside, u32 *tries_left)
{
	struct loaded_module moved = {};
	struct module module;

	if (!beside || !*tries_left)
		return false;
	--*tries_left;
	moved.binary = binaries__get(b->bundler->binaries, beside, beside->path, b->process->root,
				     0);
	if (moved.binary->fd < 0 ||
	    !moved_text__place(&b->crash, vma, beside, moved.binary->fd, &moved.map))
		return false;
	module = loaded_module__describe(&moved);
	module.path = beside->path;
	module.info.flags |= MODULE_MOVED;
	add_module(b, space, &module, moved.binary);
	return true;
}

static void add_mapped_modules(struct bundle *b, struct space *space)
{
	u32 tries_left = MAX_MOVED_TRIES;

	vec__for_each(vma, &space->vmas) {
		if (space == &b->crash.space &&
		    (add_moved_module(b, space, vma, moved_text__file_beside(space, vma, -1),
				      &tries_left) ||
		     add_moved_module(b, space, vma, moved_text__file_beside(space, vma, 1),
				      &tries_left)))
			continue;
		if (vma__allows(vma, MAPPING_EXEC | MAPPING_FILE))
			add_mapped_module(b, space, vma);
		else if (vma->flags & MAPPING_VDSO)
			add_vdso(b, space, vma);
	}
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct vma *)a)->start, ((const struct vma *)b)->start);
}

/* Fills in the code that BPF had no time to look for, from what it has seen being loaded. */
static void add_skipped_code(struct bundle *b)
{
	struct space *space = &b->crash.space;
	VEC(struct vma) skipped = {};

	vec__for_each(loaded, &b->process->history->modules) {
		const struct vma *above = space__vma_above(space, loaded->map.start);

		if (!loaded->removed && !space__vma_at(space, loaded->map.start) &&
		    (!above || above->start >= loaded->map.end))
			vec__push(&skipped, loaded->map)->path = xstrdup(loaded->binary->path);
	}
	vec__for_each(vma, &skipped)
		vec__push(&space->vmas, *vma);
	vec__sort(&space->vmas, by_start);
	vec__exit(&skipped);
}

static void add_modules(struct bundle *b)
{
	bool walked = b->crash.process.flags & PROCESS_MAPS_WALKED;

	if (b->crash.process.flags & PROCESS_MAPS_SKIPPED)
		add_skipped_code(b);
	add_mapped_modules(b, &b->crash.space);
	vec__for_each(sender, &b->crash.senders)
		add_mapped_modules(b, &sender->space);
	/* Those since unloaded, and those whose mappings were shed. */
	vec__for_each(loaded, &b->process->history->modules) {
		if (loaded->removed ||
		    (!walked && !space__vma_at(&b->crash.space, loaded->map.start)))
			add_remembered_module(b, loaded);
	}
}

static bool assemble(struct bundle *b)
{
	const struct bundler *bundler = b->bundler;
	struct crash *crash = &b->crash;
	bool has_events = false;

	crash->host = *bundler->host;
	vec__for_each(captured, &b->process->captured) {
		const struct thread *thread = *captured;

		if (!wire__add_thread(crash, &b->pointees,
				      cursor__of(thread->evidence.data, thread->evidence.size)))
			return false;
		vec__for_each(event, &thread->events)
			vec__push(&vec__last(&crash->threads)->events, *event);
		has_events |= thread->events.nr;
	}
	for (size_t i = 0; has_events && i < bundler->formats->list.nr; i++)
		vec__push(&crash->formats.list, bundler->formats->list.at[i]);
	b->process->local_pid = crash->process.local_pid;
	add_modules(b);
	wire__add_context(crash, &b->pointees,
			  cursor__of(b->process->context.data, b->process->context.size));
	pointees__add_to(&b->pointees, crash);
	crash->last_words = error_output__last_words(&b->process->error_output);
	crash__thin_deep_stack(crash);
	space__sort_memory(&crash->space);
	/* With many threads and large stacks, the reader must still accept it. */
	if (crash->space.regions.nr > MAX_CRASH_REGIONS) {
		crash->process.nr_shed += crash->space.regions.nr - MAX_CRASH_REGIONS;
		crash->space.regions.nr = MAX_CRASH_REGIONS;
	}
	vec__for_each(sender, &crash->senders)
		space__sort_memory(&sender->space);
	crash__undo_clock_steps(crash, bundler->steps, bundler->nr_steps);
	crash__settle_changes(crash);
	return true;
}

static enum site_verdict apply_limit(struct bundle *b)
{
	struct crashed_process *process = &b->crash.process;
	enum site_verdict verdict;

	if (!b->bundler->limit->count)
		return SITE_WITHIN_RATE;
	process->location = crash__location(&b->crash);
	verdict = site_limit__admit(b->bundler->limit, process->location, process->comm,
				    monotonic_ns());
	if (verdict == SITE_OVER_RATE)
		b->unabridged = crash__abridge(&b->crash);
	return verdict;
}

static void keep_binaries(const struct bundle *b)
{
	bool abridged = b->crash.process.flags & PROCESS_ABRIDGED;

	vec__for_each(needed, &b->needed) {
		if (!abridged ||
		    modules__find(&b->crash.space.modules, needed->info.start, needed->info.loaded))
			keep(b->bundler, needed->binary, &needed->info);
	}
}

static void note_symbols(struct bundle *b, struct strings *names)
{
	struct symbol_noter noter;

	symbol_noter__init(&noter, &b->crash, names);
	vec__for_each(needed, &b->needed)
		symbol_noter__add(&noter, &needed->info, needed->binary->fd);
	symbol_noter__exit(&noter);
}

static struct record record_of(const struct crash *crash, enum site_verdict verdict)
{
	bool streamed = crash->host.flags & HOST_ALL_FAULTS;

	return (struct record){
		.type = RECORD_CRASH,
		.flags = (crash__needs_unwinding(crash) ? RECORD_NEEDS_UNWINDING : 0) |
			 (crash__is_certain(crash) ? RECORD_CERTAIN : 0) |
			 (streamed ? RECORD_STREAMED : 0) | (verdict == SITE_NEW ? RECORD_RARE : 0),
		.nr_faults = streamed ? 0 : crash__count_faults(crash),
		.first_tai = crash__first_tai(crash),
		.tai = crashed_thread__end(vec__last(&crash->threads))->tai,
	};
}

bool bundler__make(const struct bundler *bundler, struct process *process, struct buffer *to,
		   struct record *record)
{
	struct strings names = {};
	struct bundle b = { bundler, process };
	bool sound = assemble(&b);
	enum site_verdict verdict;

	if (sound) {
		verdict = apply_limit(&b);
		keep_binaries(&b);
		if (verdict != SITE_OVER_RATE && process->root && process->root->dir >= 0)
			perf_map__add(process->root->dir, &b.crash, &names);
		if (verdict != SITE_OVER_RATE)
			note_symbols(&b, &names);
		crash__withhold(&b.crash, &b.pointees.withheld);
		*record = record_of(&b.crash, verdict);
		to->size = 0;
		crash__encode(&b.crash, to);
		record->data = to->data;
		record->size = to->size;
	}
	crash__exit(&b.crash);
	space__exit(&b.unabridged);
	pointees__exit(&b.pointees);
	vec__exit(&b.needed);
	strings__exit(&names);
	return sound;
}
