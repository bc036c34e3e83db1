// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/noted-symbols.h"

#include "arch/arch.h"
#include "base/files.h"
#include "model/limits.h"
#include "record/helper/elf-file.h"

#define MAX_SYMTAB_BYTES (16 * MiB) /* for one crash */
#define SYMBOLS_AT_ONCE	 2048
#define MAX_NAME	 4096
/* Of each stack, as much as may hold the frames that a signature takes. */
#define PLACES_OF_CRASHED 96
#define PLACES_OF_OTHER	  24
#define MAX_WAITERS	  16

/* @code has the mappings of the process, and @memory the stack. */
static void add_stack(struct symbol_noter *noter, const struct space *code,
		      const struct memory *memory, const struct registers *regs, size_t nr)
{
	const struct arch *arch = noter->snapshot->host.arch;
	u64 sp = regs->value[arch->sp], word;

	vec__push(&noter->places, regs->value[arch->ip]);
	if (registers__has(regs, arch->link))
		vec__push(&noter->places,
			  host__unsigned(&noter->snapshot->host, regs->value[arch->link]));
	/* After an overflow, the stack begins above the stack pointer. */
	vec__for_each(region, &memory->regions) {
		if (region->address + region->size > sp) {
			sp = max(sp, region->address) & -WORD_SIZE;
			break;
		}
	}
	for (; nr && memory__read_word(memory, sp, &word); sp += WORD_SIZE) {
		word = host__unsigned(&noter->snapshot->host, word);
		if (vma__allows(space__vma_at(code, word), MAPPING_EXEC)) {
			vec__push(&noter->places, word);
			nr--;
		}
	}
}

static int by_value(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

void symbol_noter__init(struct symbol_noter *noter, struct snapshot *snapshot,
			struct strings *names)
{
	const struct space *own = &snapshot->space;
	size_t nr_waiters = 0;

	*noter = (struct symbol_noter){ snapshot, names, .bytes_left = MAX_SYMTAB_BYTES };
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(signal, &thread->deliveries)
			add_stack(noter, own, &own->memory, &signal->regs, PLACES_OF_CRASHED);
	}
	vec__for_each(sender, &snapshot->senders)
		add_stack(noter, sender->pid == snapshot->process.pid ? own : &sender->space,
			  &sender->space.memory, &sender->regs, PLACES_OF_OTHER);
	/* Those that may be in a deadlock. */
	snapshot__for_each_other(thread, snapshot) {
		if (thread->wait.address && thread->wait.value && nr_waiters++ < MAX_WAITERS)
			add_stack(noter, own, &own->memory, &thread->regs, PLACES_OF_OTHER);
	}
	vec__sort(&noter->places, by_value);
}

void symbol_noter__exit(struct symbol_noter *noter)
{
	vec__exit(&noter->places);
}

/* Whether a place lies from @start to @end. A return address may be just past its function. */
static bool has_place_in(const struct symbol_noter *noter, u64 start, u64 end)
{
	size_t low = 0, high = noter->places.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (noter->places.at[middle] < start)
			low = middle + 1;
		else
			high = middle;
	}
	return low < noter->places.nr && noter->places.at[low] <= end;
}

bool symbol_noter__wants(const struct symbol_noter *noter, const struct module_info *module)
{
	return has_place_in(noter, module->start, module->end);
}

static bool find_bias(const struct elf_headers *elf, const struct module_info *module, u64 *bias)
{
	for (const Elf64_Phdr *load = elf->loads; load < elf->loads + elf->nr_loads; load++) {
		*bias = module->start - module->offset + load->p_offset - load->p_vaddr;
		if ((load->p_flags & PF_X) && module->offset < load->p_offset + load->p_filesz &&
		    load->p_offset < module->offset + module->end - module->start)
			return true;
	}
	return false;
}

static bool is_code_symbol(const Elf64_Sym *symbol)
{
	int type = ELF64_ST_TYPE(symbol->st_info);

	return symbol->st_size && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

static void note(struct symbol_noter *noter, const struct module_info *module, int fd,
		 const Elf64_Shdr *names, const Elf64_Sym *symbol)
{
	size_t size = min(names->sh_size - min(names->sh_size, symbol->st_name), MAX_NAME);
	char name[MAX_NAME + 1] = "";

	if (noter->snapshot->noted_symbols.nr == MAX_NOTED_SYMBOLS ||
	    read_at(fd, name, size, names->sh_offset + symbol->st_name) || !*name)
		return;

	vec__push(&noter->snapshot->noted_symbols,
		  (struct noted_symbol){ module->file.ino, module->file.dev,
					 ELF64_ST_BIND(symbol->st_info) == STB_LOCAL,
					 symbol->st_value, symbol->st_size,
					 strings__keep(noter->names, xstrdup(name)) });
}

void symbol_noter__add(struct symbol_noter *noter, const struct module_info *module, int fd)
{
	Elf64_Sym *batch __free = NULL;
	Elf64_Shdr symbols, names;
	struct elf_headers elf;
	size_t nr_tried = 0;
	u64 bias;

	if (fd < 0 || !symbol_noter__wants(noter, module) || !elf_headers__read(&elf, fd) ||
	    !find_bias(&elf, module, &bias) || !elf_headers__find_symtab(&elf, &symbols, &names) ||
	    symbols.sh_size > noter->bytes_left)
		return;
	noter->bytes_left -= symbols.sh_size;
	batch = xzalloc(SYMBOLS_AT_ONCE * sizeof(*batch));
	for (u64 at = 0; at < symbols.sh_size; at += SYMBOLS_AT_ONCE * sizeof(*batch)) {
		size_t nr = min((symbols.sh_size - at) / sizeof(*batch), SYMBOLS_AT_ONCE);

		if (read_at(fd, batch, nr * sizeof(*batch), symbols.sh_offset + at))
			return;
		for (const Elf64_Sym *symbol = batch; symbol < batch + nr; symbol++) {
			u64 start = bias + symbol->st_value;

			if (is_code_symbol(symbol) &&
			    has_place_in(noter, max(start, module->start),
					 min(start + symbol->st_size, module->end)) &&
			    nr_tried++ < MAX_NOTED_SYMBOLS)
				note(noter, module, fd, &names, symbol);
		}
	}
}
