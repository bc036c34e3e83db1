// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/minidump.h"

#include <stdint.h>

#include "base/bisect.h"
#include "base/text.h"
#include "model/terms.h"
#include "render/export/minidump-format.h"

#define MAX_STACK	      (2 * MiB) /* Breakpad's older releases refuse more */
#define MAX_STACK_HOLE	      (128 * KiB)
#define REPLACEMENT_CHARACTER 0xfffd
#define FIRST_PAIRED	      0x10000 /* in UTF-16 */

/* Some regions in a row, from the first to the last. */
struct stack_span {
	const struct region *first, *last;
};

struct placed_region {
	u32 at; /* in the file */
	bool is_stack, continues_stack;
};

struct module_extent {
	u64 start, end;
};

struct minidump {
	const struct analysis *analysis;
	const struct snapshot *snapshot;
	struct buffer file;
	VEC(struct md_stream) streams;
	VEC(const struct thread *) threads; /* the report's own first */
	struct memory memory;
	struct placed_region *placed; /* one for each region */
};

static struct md_location add(struct minidump *md, const void *data, size_t size)
{
	buffer__add(&md->file, &(u64){ 0 }, -md->file.size % sizeof(u64));
	buffer__add(&md->file, data, size);
	return (struct md_location){ size, md->file.size - size };
}

static void add_stream(struct minidump *md, enum md_stream_type type, const void *data, size_t size)
{
	vec__push(&md->streams, (struct md_stream){ type, add(md, data, size) });
}

static void add_list(struct minidump *md, enum md_stream_type type, const void *items, u32 nr,
		     size_t item_size)
{
	add_stream(md, type, &nr, sizeof(nr));
	buffer__add(&md->file, items, nr * item_size);
	vec__last(&md->streams)->location.size += nr * item_size;
}

/* Frees the VEC. */
#define add_vec(md, type, v) (add_list(md, type, (v)->at, (v)->nr, sizeof(*(v)->at)), vec__exit(v))

static u32 add_string(struct minidump *md, const char *text)
{
	VEC(u16) units = {};
	u32 at, code;

	for (int length; *text; text += length ?: 1) {
		length = utf8__decode(text, &code);
		if (!length || is_control(code))
			code = REPLACEMENT_CHARACTER;
		if (code >= FIRST_PAIRED)
			vec__push(&units, 0xd800 | (code - FIRST_PAIRED) >> 10);
		vec__push(&units, code >= FIRST_PAIRED ? 0xdc00 | (code & 0x3ff) : code);
	}
	at = add(md, &(u32){ units.nr * sizeof(u16) }, sizeof(u32)).at;
	vec__push(&units, 0);
	buffer__add(&md->file, units.at, units.nr * sizeof(u16));
	vec__exit(&units);
	return at;
}

static u64 end_of(const struct region *region)
{
	return region->address + region->size;
}

/* The index of the first region that ends above @at. */
static size_t first_above(const struct memory *memory, u64 at)
{
	size_t next = vec__first_above(&memory->regions, address, at);

	return next && end_of(&memory->regions.at[next - 1]) > at ? next - 1 : next;
}

/* After an overflow the stack pointer is below all that was copied. */
static struct stack_span find_stack(const struct minidump *md, const struct thread *thread)
{
	u64 sp = thread->regs.value[md->snapshot->host.arch->sp];
	struct stack_span span = {};
	const struct vma *vma = NULL;

	for (size_t i = first_above(&md->memory, sp); i < md->memory.regions.nr; i++) {
		const struct region *region = &md->memory.regions.at[i];
		u64 from = span.last ? end_of(span.last) : sp;

		if (region->address > from && region->address - from > MAX_STACK_HOLE)
			break;
		if (!span.first)
			vma = space__vma_at(&md->snapshot->space, region->address);
		else if (end_of(region) - span.first->address > MAX_STACK ||
			 space__vma_at(&md->snapshot->space, region->address) != vma)
			break;
		span = (struct stack_span){ span.first ?: region, region };
	}
	return span;
}

static struct placed_region *place_of(const struct minidump *md, const struct region *region)
{
	return &md->placed[region - md->memory.regions.at];
}

/* A minidump cannot say which bits of a return address are a signature, and lldb stops at one. */
static u64 without_signature(const struct minidump *md, u64 word)
{
	u64 plain = host__unsigned(&md->snapshot->host, word);

	return plain != word && view__is_code(&md->analysis->facts.view, plain) ? plain : word;
}

static void add_region(struct minidump *md, const struct region *region)
{
	struct placed_region *placed = place_of(md, region);

	placed->at = md->file.size;
	buffer__add(&md->file, region->bytes, region->size);
	if (!placed->is_stack)
		return;
	for (u64 at = -region->address % WORD_SIZE; at + WORD_SIZE <= region->size;
	     at += WORD_SIZE) {
		u64 word;

		memcpy(&word, region->bytes + at, WORD_SIZE);
		word = without_signature(md, word);
		memcpy(md->file.data + placed->at + at, &word, WORD_SIZE);
	}
}

/*
 * A thread's stack must be one run of bytes, so its holes are filled with zeros. The list of
 * memory, which debuggers go by, leaves them out.
 */
static void add_memory(struct minidump *md)
{
	VEC(struct md_memory) list = {};

	vec__for_each(thread, &md->threads) {
		struct stack_span span = find_stack(md, *thread);

		for (const struct region *region = span.first; region && region <= span.last;
		     region++) {
			place_of(md, region)->is_stack = true;
			place_of(md, region)->continues_stack |= region > span.first;
		}
	}
	vec__for_each(region, &md->memory.regions) {
		size_t hole = list.nr ? region->address - end_of(region - 1) : 0;

		if (place_of(md, region)->continues_stack) {
			memset(buffer__reserve(&md->file, hole), 0, hole);
			md->file.size += hole;
		}
		if (hole || !list.nr)
			vec__push(&list,
				  (struct md_memory){ region->address, { 0, md->file.size } });
		vec__last(&list)->bytes.size += region->size;
		add_region(md, region);
	}
	add_vec(md, MD_MEMORY, &list);
}

static struct md_memory stack_of(const struct minidump *md, const struct thread *thread)
{
	struct stack_span span = find_stack(md, thread);

	if (!span.first)
		return (struct md_memory){ thread->regs.value[md->snapshot->host.arch->sp] };
	return (struct md_memory){ span.first->address,
				   { end_of(span.last) - span.first->address,
				     place_of(md, span.first)->at } };
}

static struct md_location add_context(struct minidump *md, const struct thread *thread)
{
	const struct arch *arch = md->snapshot->host.arch;
	struct buffer context __buffer = {};
	struct registers regs = thread->regs;

	if (arch->link != NO_REG)
		regs.value[arch->link] = without_signature(md, regs.value[arch->link]);
	arch->add_minidump_context(&context, &regs);
	return add(md, context.data, context.size);
}

static void add_threads(struct minidump *md)
{
	VEC(struct md_thread) list = {};
	VEC(struct md_thread_name) names = {};

	vec__for_each(entry, &md->threads) {
		const struct thread *thread = *entry;

		vec__push(&list, (struct md_thread){
					 thread->ns_tid, .thread_pointer = thread->thread_pointer,
					 stack_of(md, thread), add_context(md, thread) });
		if (thread__name(thread))
			vec__push(&names, (struct md_thread_name){ thread->ns_tid,
								   add_string(md, thread->comm) });
	}
	add_vec(md, MD_THREADS, &list);
	add_vec(md, MD_THREAD_NAMES, &names);
}

static void add_exception(struct minidump *md)
{
	const struct thread *thread = analysis__thread(md->analysis);
	const struct delivery *signal = analysis__signal(md->analysis);
	struct md_exception exception = {
		.tid = thread->ns_tid,
		.signo = signal->signo ? (u32)signal->signo : MD_DUMP_REQUESTED,
		.code = signal->code,
		.address = delivery__address(signal),
		.context = add_context(md, thread),
	};

	add_stream(md, MD_EXCEPTION, &exception, sizeof(exception));
}

/* Readers count a frame's offset from the file's first segment, and a module is only its code. */
static struct module_extent extent_of(const struct minidump *md, const struct module *module)
{
	const struct module_info *info = &module->info;
	struct module_extent extent = { info->start - info->offset, info->end };
	struct placed_image placed;

	if (symbols__place(md->analysis->symbols, module, &placed))
		return (struct module_extent){ host__page_of(&md->snapshot->host,
							     image__layout(placed.image)->start +
								     placed.bias),
					       image__layout(placed.image)->end + placed.bias };
	vec__for_each(vma, &md->snapshot->space.vmas) {
		if (info->file.ino && file_id__same_inode(&vma->file, &info->file) &&
		    !vma->offset && vma->start <= info->start)
			extent.start = vma->start;
	}
	return extent;
}

static struct md_module describe_module(struct minidump *md, const struct module *module,
					struct module_extent extent)
{
	const struct build_id *id = &module->info.build_id;
	struct md_module described = { extent.start, min(extent.end - extent.start, UINT32_MAX),
				       .name_at = add_string(md, module->path) };

	if (id->size) {
		described.identity = add(md, &(u32){ MD_ELF_BUILD_ID }, sizeof(u32));
		described.identity.size += id->size;
		buffer__add(&md->file, id->bytes, id->size);
	}
	return described;
}

/* The first is taken for the program. Breakpad drops the whole list if two overlap. */
static void add_modules(struct minidump *md)
{
	VEC(struct md_module) list = {};

	for (int pass = 0; pass < 2; pass++) {
		vec__for_each(module, &md->snapshot->space.modules.list) {
			bool is_exe = module->info.flags & MODULE_EXE, overlaps = false;
			struct module_extent extent;

			if (module->info.removed || is_exe != !pass)
				continue;
			extent = extent_of(md, module);
			vec__for_each(other, &list)
				overlaps |= extent.start < other->start + other->size &&
					    other->start < extent.end;
			if (!overlaps && extent.start < extent.end)
				vec__push(&list, describe_module(md, module, extent));
		}
	}
	add_vec(md, MD_MODULES, &list);
}

/* As /proc has them. */
static void add_mappings(struct minidump *md)
{
	struct buffer text __buffer = {};

	vec__for_each(vma, &md->snapshot->space.vmas) {
		buffer__printf(&text, "%llx-%llx %s%c %08llx 00:00 %llu ", vma->start, vma->end,
			       prot_text(vma->flags).s, vma->flags & MAPPING_SHARED ? 's' : 'p',
			       vma->offset, vma->file.ino);
		if (strcmp(vma__name(vma), "[anon]") != 0)
			buffer__put_escaped(&text, vma__name(vma));
		buffer__putc(&text, '\n');
	}
	if (text.size)
		add_stream(md, MD_LINUX_MAPS, text.data, text.size);
}

static void add_system(struct minidump *md)
{
	const struct host *host = &md->snapshot->host;
	char *description __free = xasprintf("Linux %s %s", host->kernel, host->arch->name);
	struct md_system system = { host->arch->minidump_machine, .platform = MD_LINUX,
				    .description_at = add_string(md, description) };
	struct md_process process = { sizeof(process), MD_HAS_PID, md->snapshot->process.ns_pid };

	add_stream(md, MD_SYSTEM, &system, sizeof(system));
	add_stream(md, MD_PROCESS, &process, sizeof(process));
}

static void gather(struct minidump *md)
{
	const struct delivery *signal = analysis__signal(md->analysis);

	vec__push(&md->threads, analysis__thread(md->analysis));
	vec__for_each(thread, &md->snapshot->threads) {
		if (thread != md->threads.at[0] && thread->regs.known)
			vec__push(&md->threads, thread);
	}
	memory__add_all(&md->memory, &md->snapshot->space.memory);
	memory__add(&md->memory, signal->ip, cursor__of(signal->code_bytes, signal->code_len));
	memory__sort(&md->memory);
	md->placed = xzalloc((md->memory.regions.nr + 1) * sizeof(*md->placed));
}

void export_minidump(struct buffer *out, const struct analysis *analysis)
{
	struct minidump md = { analysis, &analysis->snapshot };
	u64 utc = host__utc(&md.snapshot->host, analysis__signal(analysis)->tai);
	struct md_header header = { MD_SIGNATURE, MD_VERSION, .time = utc / NSEC_PER_SEC };

	gather(&md);
	add(&md, &header, sizeof(header));
	add_system(&md);
	add_exception(&md);
	add_modules(&md);
	add_mappings(&md);
	add_memory(&md);
	add_threads(&md);
	header.nr_streams = md.streams.nr;
	header.streams_at = add(&md, md.streams.at, md.streams.nr * sizeof(*md.streams.at)).at;
	memcpy(md.file.data, &header, sizeof(header));
	buffer__add(out, md.file.data, md.file.size);
	buffer__exit(&md.file);
	vec__exit(&md.streams);
	vec__exit(&md.threads);
	memory__exit(&md.memory);
	free(md.placed);
}
