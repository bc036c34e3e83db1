// SPDX-License-Identifier: GPL-2.0-only
#include "synthetic.h"
#include <elf.h>
#include <signal.h>
#include <fcntl.h>
#include "base/log.h"
#include "format/encode.h"
#include "format/format.h"
#include "code/image.h"
#include "base/text.h"

void synthetic__init(struct synthetic *s, const char *code, size_t size, u64 address)
{
	u64 regs[X86_NR_REGS] = { [ORIG_RAX] = ~0ULL,
				  [RIP] = SYNTHETIC_CODE,
				  [RSP] = SYNTHETIC_STACK + 8 * SYNTHETIC_PAGE };

	*s = (struct synthetic){
		.snapshot.host = { arch__find(EM_X86_64), SYNTHETIC_PAGE, .name = "host",
				   .stack_size = 32 * KiB, .lbr_status = "none" },
		.snapshot.process = { .pid = 100,
				      .ns_pid = 100,
				      .nr_threads = 1,
				      .comm = "victim",
				      .flags = PROCESS_MAPS_WALKED },
		.symbols.supplier = { find_file, &s->paths },
		.formats.parse = layout__parse,
	};
	s->thread = snapshot__add_ended(&s->snapshot);
	*s->thread = (struct thread){
		.tid = 100, .ns_tid = 100, .comm = "victim", .flags = THREAD_CRASHED
	};
	s->signal = vec__push(
		&s->thread->deliveries,
		(struct delivery){ SYNTHETIC_TAI, SIGSEGV, SEGV_MAPERR,
				   .trap_details = { X86_TRAP_PAGE_FAULT, X86_FAULT_USER, address },
				   .regs = registers__of(regs, X86_NR_REGS), .code_len = size });
	memcpy(s->signal->code_bytes, code, size);
	synthetic__map(s, SYNTHETIC_CODE, SYNTHETIC_PAGE, MAPPING_READ | MAPPING_EXEC);
	synthetic__map(s, SYNTHETIC_DATA, 16 * SYNTHETIC_PAGE, MAPPING_READ | MAPPING_WRITE);
	synthetic__map(s, SYNTHETIC_STACK, 16 * SYNTHETIC_PAGE,
		       MAPPING_READ | MAPPING_WRITE | MAPPING_STACK);
}

static void forget_analysis(struct synthetic *s)
{
	report__exit(&s->report);
	analysis__exit(&s->analysis);
	s->analysis = (struct analysis){};
}

void synthetic__exit(struct synthetic *s)
{
	forget_analysis(s);
	symbols__exit(&s->symbols);
	formats__exit(&s->formats);
	streamed_faults__exit(&s->streamed);
	snapshot__exit(&s->snapshot);
	vec__for_each(bytes, &s->kept)
		free(*bytes);
	vec__exit(&s->kept);
	buffer__exit(&s->encoded);
}

void synthetic__map(struct synthetic *s, u64 start, u64 size, u32 flags)
{
	struct vma added = { start, start + size, .flags = flags };
	struct vma *at = vec__push(&s->snapshot.space.vmas, added);

	for (; at > s->snapshot.space.vmas.at && at[-1].start > start; at--)
		at[0] = at[-1];
	*at = added;
}

void synthetic__memory(struct synthetic *s, u64 address, const void *bytes, size_t size)
{
	void *copy = *vec__push(&s->kept, xclone(bytes, size));

	memory__add(&s->snapshot.space.memory, address, cursor__of(copy, size));
	memory__sort(&s->snapshot.space.memory);
}

u64 synthetic__in_sample(struct synthetic *s, const char *symbol)
{
	struct modules *modules = &s->snapshot.space.modules;
	struct placed_image placed;
	u64 address;

	if (!modules->list.nr) {
		char *path = *vec__push(&s->kept,
					xasprintf("%s/tests/unit/stored/sample", getenv("TOP")));
		struct module *module = vec__push(
			&modules->list,
			(struct module){ { SYNTHETIC_CODE, SYNTHETIC_CODE + SYNTHETIC_PAGE,
					   .file.size = SIZE_UNKNOWN, .flags = MODULE_EXE },
					 path });
		int fd __close = open(path, O_RDONLY);

		build_id__read(fd, &module->info.build_id);
	}
	if (!symbols__place(&s->symbols, modules->list.at, &placed) ||
	    !image__find_symbol(placed.image, symbol, &address))
		die("the stored sample has no %s", symbol);
	return address;
}

struct record synthetic__record(struct synthetic *s)
{
	s->encoded.size = 0;
	snapshot__encode(&s->snapshot, &s->encoded);
	return (struct record){ RECORD_CRASH, FORMAT_VERSION, .data = s->encoded.data,
				.size = s->encoded.size };
}

const struct report *synthetic__analyze(struct synthetic *s)
{
	struct record record;
	const char *problem;

	forget_analysis(s);
	record = synthetic__record(s);
	analysis__open(&s->analysis, &s->symbols, &record, &problem);
	if (problem)
		die("%s", problem);
	analysis__explain(&s->analysis, &s->streamed);
	report__build(&s->report, &s->analysis,
		      &(struct report_options){ REPORT_WHOLE, .formats = &s->formats });
	return &s->report;
}

u64 next_random(u64 *state)
{
	*state ^= *state >> 12;
	*state ^= *state << 25;
	*state ^= *state >> 27;
	return *state * 0x2545f4914f6cdd1dULL >> 11;
}
