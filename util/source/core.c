// SPDX-License-Identifier: GPL-2.0-only
#include "source/core.h"

#include <signal.h>
#include <sys/procfs.h>
#include <sys/stat.h>

#include "arch/arch.h"
#include "base/files.h"
#include "base/log.h"
#include "model/limits.h"
#include "model/signals.h"

#define MAX_SEGMENTS   (256 * KiB)
#define MAX_NOTES      MiB
#define MAX_FILE_NOTE  (16 * MiB)
#define MAX_OTHER_NOTE KiB /* more than is wanted of any */
#define USUAL_UNIT     (4 * KiB) /* of memory, if the core does not say */
#define NOTE_ALIGN     4

struct note_reader {
	struct core *core;
	struct snapshot *snapshot;
	struct delivery signal;
	size_t nr_notes;
};

void core__exit(struct core *core)
{
	dump__exit(&core->dump);
	vec__exit(&core->loads);
	vec__exit(&core->files);
	buffer__exit(&core->file_note);
	buffer__exit(&core->auxv);
}

u64 core__auxiliary(const struct core *core, u64 type)
{
	struct cursor from = cursor__of(core->auxv.data, core->auxv.size);
	Elf64_auxv_t entry;

	while (cursor__read(&from, &entry) && entry.a_type != AT_NULL) {
		if (entry.a_type == type)
			return entry.a_un.a_val;
	}
	return 0;
}

static void read_files(struct core *core, struct cursor from)
{
	struct cursor ranges;
	u64 nr, unit, range[3];

	buffer__add(&core->file_note, from.at, from.left);
	from.at = core->file_note.data;
	cursor__read(&from, &nr);
	cursor__read(&from, &unit);
	ranges = cursor__slice(&from, min(nr, MAX_SEGMENTS) * sizeof(range));
	for (const char *path; cursor__read(&ranges, &range) && (path = cursor__string(&from));) {
		if (range[0] < range[1] && strlen(path) < MAX_PATH_SIZE)
			vec__push(&core->files,
				  (struct mapped_file){ range[0], range[1], range[2] * unit,
							(char *)path });
	}
}

static void read_process(struct snapshot *snapshot, struct cursor from)
{
	struct process *process = &snapshot->process;
	struct elf_prpsinfo info;

	if (!cursor__read(&from, &info))
		return;
	process->pid = process->ns_pid = process->local_pid = info.pr_pid;
	process->uid = info.pr_uid;
	memcpy(process->comm, info.pr_fname, COMM_LEN - 1);
}

/* The thread that took the signal comes first, and each one's other notes follow its status. */
static void read_note(struct note_reader *r, u32 type, struct cursor from)
{
	struct snapshot *snapshot = r->snapshot;
	struct elf_prstatus status;
	siginfo_t info;

	if (type == NT_PRSTATUS &&
	    cursor__copy(&from, &status, offsetof(struct elf_prstatus, pr_reg))) {
		vec__push(&snapshot->threads, (struct thread){ status.pr_pid, status.pr_pid,
							       .blocked = status.pr_sighold });
		if (snapshot->threads.nr == 1)
			r->signal = (struct delivery){ .signo = status.pr_cursig,
						       .flags = SIGNAL_AT_DEATH };
	} else if (type == NT_SIGINFO && snapshot->threads.nr == 1 && cursor__read(&from, &info)) {
		r->signal = (struct delivery){ .signo = info.si_signo, info.si_code };
		memcpy(r->signal.info, &info._sifields, sizeof(r->signal.info));
	} else if (type == NT_PRPSINFO) {
		read_process(snapshot, from);
	} else if (type == NT_AUXV) {
		r->core->auxv.size = 0;
		buffer__add(&r->core->auxv, from.at, from.left);
	} else if (type == NT_FILE && !r->core->file_note.size) {
		read_files(r->core, from);
	}
	if (snapshot->threads.nr)
		snapshot->host.arch->outside->read_core_note(
			type, from, vec__last(&snapshot->threads), &snapshot->host);
}

static void read_notes(struct note_reader *r, const Elf64_Phdr *segment)
{
	struct buffer value __buffer = {};
	int fd = r->core->dump.fd;
	struct {
		Elf64_Nhdr head;
		char owner[8];
	} note;

	for (u64 at = 0; at < segment->p_filesz && r->nr_notes++ < MAX_NOTES &&
			 r->snapshot->threads.nr <= MAX_OTHER_THREADS &&
			 !read_at(fd, &note, sizeof(note), segment->p_offset + at);
	     at += round_up((u64)note.head.n_descsz, NOTE_ALIGN)) {
		size_t size = min(note.head.n_descsz,
				  note.head.n_type == NT_FILE ? MAX_FILE_NOTE : MAX_OTHER_NOTE);

		at += sizeof(note.head) + round_up((u64)note.head.n_namesz, NOTE_ALIGN);
		if ((!strncmp(note.owner, "CORE", sizeof(note.owner)) ||
		     !strncmp(note.owner, "LINUX", sizeof(note.owner))) &&
		    size &&
		    !read_at(fd, buffer__reserve(&value, size), size, segment->p_offset + at))
			read_note(r, note.head.n_type, cursor__of(value.data, size));
	}
}

static int by_address(const void *a, const void *b)
{
	return compare(((const Elf64_Phdr *)a)->p_vaddr, ((const Elf64_Phdr *)b)->p_vaddr);
}

static void list_extents(struct core *core, u64 file_size)
{
	u64 end = 0;

	vec__sort(&core->loads, by_address);
	vec__for_each(load, &core->loads) {
		u64 size = min(min(load->p_filesz, load->p_memsz),
			       file_size - min(load->p_offset, file_size));

		if (!size || load->p_vaddr < end)
			continue;
		vec__push(&core->dump.extents,
			  (struct extent){ load->p_vaddr, size, load->p_offset });
		end = load->p_vaddr + size;
	}
}

static const char *read_segments(struct note_reader *r, const Elf64_Ehdr *header)
{
	struct core *core = r->core;
	Elf64_Shdr overflow = { .sh_info = header->e_phnum };
	u64 end = 0;
	struct stat st;

	/* A core that is cut short has lost the count. Its first segment follows the headers. */
	if (header->e_phnum == PN_XNUM &&
	    read_at(core->dump.fd, &overflow, sizeof(overflow), header->e_shoff)) {
		Elf64_Phdr first = {};

		read_at(core->dump.fd, &first, sizeof(first), header->e_phoff);
		overflow.sh_info = (first.p_offset - header->e_phoff) / sizeof(first);
	}
	if (overflow.sh_info > MAX_SEGMENTS)
		return "it has more than 262144 segments";
	for (u64 i = 0; i < overflow.sh_info; i++) {
		Elf64_Phdr segment;

		if (read_at(core->dump.fd, &segment, sizeof(segment),
			    header->e_phoff + i * sizeof(segment)))
			break;
		if (segment.p_type == PT_NOTE)
			read_notes(r, &segment);
		else if (segment.p_type == PT_LOAD &&
			 segment.p_vaddr + segment.p_memsz > segment.p_vaddr)
			vec__push(&core->loads, segment);
		if (segment.p_filesz)
			end = max(end, segment.p_offset + segment.p_filesz);
	}
	if (fstat(core->dump.fd, &st))
		return "its size cannot be read";
	list_extents(core, st.st_size);
	r->snapshot->context.bytes_cut = end - min(end, (u64)st.st_size);
	if (r->snapshot->threads.nr > MAX_OTHER_THREADS)
		return "it has more than 32768 threads";
	if (r->snapshot->threads.nr && r->snapshot->threads.at->regs.known)
		return NULL;
	return r->snapshot->context.bytes_cut || !end ?
		       "it was cut short, and its threads are in the part that is lost; raise "
		       "ulimit -c, or make room on its disk" :
		       "it has no threads";
}

static int by_tid(const void *a, const void *b)
{
	return compare(((const struct thread *)a)->tid, ((const struct thread *)b)->tid);
}

/* A debugger also dumps a process that is well, with the signal that stopped it. */
static void add_ending(struct snapshot *snapshot, struct delivery signal, u64 utc)
{
	struct thread *first = snapshot->threads.at;

	snapshot->taken = signal.tai = utc;
	signal.cpu = CPU_UNKNOWN;
	signal.regs = first->regs;
	if (core_signals() & signal_bit(signal.signo)) {
		snapshot->nr_ended = 1;
		snapshot->process.wait_status = signal.signo;
		first->flags |= THREAD_CRASHED;
		vec__push(&first->deliveries, signal);
	}
	qsort(first + snapshot->nr_ended, snapshot->threads.nr - snapshot->nr_ended, sizeof(*first),
	      by_tid);
}

static const char *read_core(struct core *core, struct snapshot *snapshot)
{
	struct note_reader reader = { core, snapshot };
	struct process *process = &snapshot->process;
	struct host *host = &snapshot->host;
	const char *problem;
	Elf64_Ehdr header;

	if (read_at(core->dump.fd, &header, sizeof(header), 0))
		return "it was cut short in its header";
	host->arch = arch__find(header.e_machine);
	if (!host->arch || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return "only the cores of 64-bit x86-64 and arm64 programs can be read; use gdb";
	core->is_of_debugger = header.e_shnum > 1;
	problem = read_segments(&reader, &header);
	if (problem)
		return problem;
	host->page_size = core__auxiliary(core, AT_PAGESZ) ?: USUAL_UNIT;
	process->pid = process->ns_pid = process->pid ?: snapshot->threads.at->tid;
	process->nr_threads = snapshot->threads.nr;
	/* With the pid, its addresses tell it from any other run. */
	process->start_time = hash_bytes(0, core->auxv.data, core->auxv.size);
	vec__for_each(thread, &snapshot->threads) {
		if (thread->tid == process->pid)
			memcpy(thread->comm, process->comm, COMM_LEN);
	}
	add_ending(snapshot, reader.signal, core->utc);
	core__list_mappings(core, snapshot);
	core__find_arguments(core, &snapshot->space);
	return NULL;
}

int core__read(struct core *core, struct snapshot *snapshot, const char **why)
{
	*snapshot = (struct snapshot){ .host.source = SOURCE_CORE };
	return reject_if(read_core(core, snapshot), why);
}
