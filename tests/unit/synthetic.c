// SPDX-License-Identifier: GPL-2.0-only
#include "synthetic.h"
#include <signal.h>
#include "base/log.h"

void synthetic__init(struct synthetic *s, const char *code, size_t size, u64 address)
{
	*s = (struct synthetic){
		.host = { .name = "host", .stack_size = 32 * KiB, .lbr_status = "none" },
		.victim = { .pid = 100,
			    .tid = 100,
			    .ns_pid = 100,
			    .ns_tid = 100,
			    .nr_threads = 1,
			    .comm = "victim",
			    .process_comm = "victim",
			    .flags = VICTIM_CERTAIN | VICTIM_MAPS_WALKED },
		.signal = { .tai = SYNTHETIC_TAI,
			    .signo = SIGSEGV,
			    .code = SEGV_MAPERR,
			    .trapno = TRAP_PAGE_FAULT,
			    .err = FAULT_USER,
			    .cr2 = address,
			    .code_len = size },
	};
	memcpy(s->signal.code_bytes, code, size);
	s->signal.regs.r[ORIG_RAX] = ~0ULL;
	s->signal.regs.r[RIP] = SYNTHETIC_CODE;
	s->signal.regs.r[RSP] = SYNTHETIC_STACK + 8 * PAGE_BYTES;
	synthetic__map(s, SYNTHETIC_CODE, PAGE_BYTES, MAPPING_READ | MAPPING_EXEC);
	synthetic__map(s, SYNTHETIC_DATA, 16 * PAGE_BYTES, MAPPING_READ | MAPPING_WRITE);
	synthetic__map(s, SYNTHETIC_STACK, 16 * PAGE_BYTES,
		       MAPPING_READ | MAPPING_WRITE | MAPPING_STACK);
}

void synthetic__exit(struct synthetic *s)
{
	incident__exit(&s->incident);
	analyzer__exit(&s->analyzer);
	buffer__exit(&s->after_signal);
	buffer__exit(&s->sections);
	buffer__exit(&s->bundle);
}

void synthetic__add(struct synthetic *s, enum section_type type, const void *payload, size_t size)
{
	bool follows_signal = type == SECTION_FAULTS || type == SECTION_BRANCHES;

	section__add(follows_signal ? &s->after_signal : &s->sections, type, SCOPE_VICTIM, payload,
		     size, NULL, 0);
}

void synthetic__map(struct synthetic *s, u64 start, u64 size, u32 flags)
{
	synthetic__add(s, SECTION_MAPPING,
		       &(struct mapping){ .start = start, .end = start + size, .flags = flags },
		       sizeof(struct mapping));
}

void synthetic__memory(struct synthetic *s, u64 address, const void *bytes, size_t size)
{
	section__add(&s->sections, SECTION_MEMORY, SCOPE_VICTIM, &address, sizeof(address), bytes,
		     size);
}

const struct buffer *synthetic__bundle(struct synthetic *s)
{
	struct buffer *to = &s->bundle;

	to->size = 0;
	section__add(to, SECTION_HOST, SCOPE_VICTIM, &s->host, sizeof(s->host), NULL, 0);
	section__add(to, SECTION_VICTIM, SCOPE_VICTIM, &s->victim, sizeof(s->victim), NULL, 0);
	section__add(to, SECTION_SIGNAL, SCOPE_VICTIM, &s->signal, sizeof(s->signal), NULL, 0);
	sections__append(to, s->after_signal.data, s->after_signal.size);
	sections__append(to, s->sections.data, s->sections.size);
	return to;
}

const struct incident *synthetic__analyze(struct synthetic *s)
{
	const char *problem;

	incident__exit(&s->incident);
	synthetic__bundle(s);
	problem = incident__open(&s->incident, &s->analyzer, s->bundle.data, s->bundle.size);
	if (problem)
		die("%s", problem);
	incident__explain(&s->incident, &s->analyzer);
	incident__detail(&s->incident, &s->analyzer);
	return &s->incident;
}

u64 next_random(u64 *state)
{
	*state ^= *state >> 12;
	*state ^= *state << 25;
	*state ^= *state >> 27;
	return *state * 0x2545f4914f6cdd1dULL >> 11;
}
