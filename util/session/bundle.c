// SPDX-License-Identifier: GPL-2.0-only
#include "session/bundle.h"
#include "arch/x86/regs.h"
#include "base/clock.h"
#include "base/log.h"
#include "session/perf-map.h"

/* How long the cache is trusted to still have a binary. */
#define KEEP_PERIOD (10 * NSEC_PER_SEC)

struct bundler {
	struct session *session;
	struct process *process;
	struct crash crash; /* as far as BPF gave it */
	struct buffer *added; /* the sections that the recorder adds */
	const char *exe;
	bool brief;
};

static void keep(struct session *session, struct binary *binary, const struct module_info *info)
{
	if (!binary->was_read ||
	    (binary->last_kept && monotonic_ns() - binary->last_kept < KEEP_PERIOD))
		return;
	binary->last_kept = monotonic_ns();
	/* Of one that has been let go, the cache may have a spare copy. */
	if (binary->fd >= 0 && !binary__is_intact(binary))
		return;
	/* Only a file that nobody less trusted than us can have made may speak for its build id. */
	session->sink.keep_binary(session->sink.arg, info, binary->fd,
				  binary->in_our_root &&
					  (!binary->owner || binary->owner == geteuid()));
}

static void add_module(struct bundler *b, enum scope scope, const struct module *module,
		       struct binary *binary)
{
	u64 ip = regs__ip(&crash__death(&b->crash)->signal.regs);

	if ((module->info.flags & MODULE_EXE) && scope == SCOPE_VICTIM)
		b->exe = module->path;
	if (b->brief &&
	    (scope != SCOPE_VICTIM || ip < module->info.start || ip >= module->info.end))
		return;
	module__encode(module, scope, b->added);
	if (!(module->info.flags & MODULE_REPLACED))
		keep(b->session, binary, &module->info);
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

static void add_mapped_module(struct bundler *b, enum scope scope, const struct vma *vma)
{
	const struct loaded_module *then = process__module_at(b->process, vma->map.start);
	struct loaded_module now = { .map = vma->map };
	struct module module;

	if (then &&
	    (scope != SCOPE_VICTIM || !file_id__same_inode(&then->map.file, &vma->map.file)))
		then = NULL;
	if (then && then->binary->fd >= 0) {
		now.binary = then->binary;
	} else {
		now.binary = binaries__get(&b->session->binaries, &vma->map, vma->path ?: "",
					   b->process->root, 0);
		if (now.binary->fd < 0 && scope != SCOPE_VICTIM)
			binaries__get(&b->session->binaries, &vma->map, vma->path ?: "", NULL, 0);
	}
	now.loaded = then ? then->loaded : 0;
	module = loaded_module__describe(&now);
	module.path = vma->path ?: module.path;
	if (then && !file_id__equal(&then->map.file, &vma->map.file))
		judge_rewrite(&module, then, now.binary);
	add_module(b, scope, &module, now.binary);
}

static void add_vdso(struct bundler *b, enum scope scope, const struct vma *vma)
{
	struct loaded_module loaded = { .map = vma->map, .binary = &b->session->binaries.vdso };
	struct module module = loaded_module__describe(&loaded);

	module.path = "[vdso]";
	module.info.flags |= MODULE_VDSO;
	if (!(b->crash.victim.flags & VICTIM_COMPAT))
		add_module(b, scope, &module, loaded.binary);
}

static void add_remembered_module(struct bundler *b, const struct loaded_module *loaded)
{
	struct binary *binary = loaded->binary;
	struct module module;

	/* If it was let go, this opens it again, provided that it is still in its place. */
	if (binary->fd < 0 && binary->was_read && !b->brief)
		binaries__get(&b->session->binaries, &loaded->map, binary->path, b->process->root,
			      0);
	module = loaded_module__describe(loaded);
	add_module(b, SCOPE_VICTIM, &module, binary);
}

static void add_modules(struct bundler *b)
{
	bool walked = b->crash.victim.flags & VICTIM_MAPS_WALKED;

	for (int scope = 0; scope < NR_SCOPES; scope++) {
		vec__for_each(vma, &b->crash.spaces[scope].vmas) {
			if (vma__allows(vma, MAPPING_EXEC | MAPPING_FILE))
				add_mapped_module(b, scope, vma);
			else if (vma->map.flags & MAPPING_VDSO)
				add_vdso(b, scope, vma);
		}
	}
	/* Those since unloaded, and those whose mappings were shed. */
	vec__for_each(loaded, &b->process->history->modules) {
		if (loaded->removed ||
		    (!walked && !space__vma_at(crash__space(&b->crash), loaded->map.start)))
			add_remembered_module(b, loaded);
	}
}

static void add_timeline(struct bundler *b, const struct thread *thread)
{
	vec__for_each(event, &thread->events)
		section__add(b->added, SECTION_EVENTS, SCOPE_VICTIM, event->data, event->size, NULL,
			     0);
	if (thread->events.nr)
		sections__append(b->added, b->session->formats.data, b->session->formats.size);
}

static void gather(struct bundler *b, const struct sample *sample, const struct thread *thread,
		   struct buffer *to)
{
	to->size = 0;
	sections__append(to, sample + 1, sample->size);
	sections__append(to, thread->evidence.data, thread->evidence.size);
	vec__for_each(sections, &b->process->history->kept_changes)
		sections__append(to, sections->data, sections->size);
	for (int scope = 0; b->process->senders && scope < NR_SCOPES; scope++) {
		const struct buffer *sections = &b->process->senders[scope].sections;

		sections__append(to, sections->data, sections->size);
	}
}

/* Starts again with only the victim and its signals. */
static void abridge(struct bundler *b, struct buffer *to)
{
	struct victim victim = b->crash.victim;

	victim.flags &= ~VICTIM_MAPS_WALKED;
	to->size = 0;
	section__add(to, SECTION_VICTIM, SCOPE_VICTIM, &victim, sizeof(victim), NULL, 0);
	vec__for_each(delivery, &b->crash.deliveries)
		section__add(to, SECTION_SIGNAL, SCOPE_VICTIM, &delivery->signal,
			     sizeof(delivery->signal), NULL, 0);
}

static void add_context(struct bundler *b, const struct crash_site *site)
{
	const struct session *session = b->session;

	section__add(b->added, SECTION_HOST, SCOPE_VICTIM, &session->host, sizeof(session->host),
		     NULL, 0);
	section__add(b->added, SECTION_SITE, SCOPE_VICTIM, site, sizeof(*site), NULL, 0);
	if (b->exe)
		section__add(b->added, SECTION_EXE, SCOPE_VICTIM, b->exe, strlen(b->exe) + 1, NULL,
			     0);
	if (session->steps.nr)
		section__add(b->added, SECTION_CLOCK_STEPS, SCOPE_VICTIM, session->steps.at,
			     session->steps.nr * sizeof(*session->steps.at), NULL, 0);
}

static u8 flags_of(const struct bundler *b, enum site_verdict verdict)
{
	return (crash__is_undecided(&b->crash) ? RECORD_UNDECIDED : 0) |
	       (b->crash.victim.flags & VICTIM_CERTAIN ? RECORD_CERTAIN : 0) |
	       (b->session->host.flags & HOST_ALL_FAULTS ? RECORD_STREAMED : 0) |
	       (verdict == SITE_NEW ? RECORD_RARE : 0);
}

void session__emit_bundle(struct session *session, const struct sample *sample)
{
	const struct thread *thread = threads__get(&session->threads, sample);
	struct bundler b = {
		.session = session,
		.process = processes__get(&session->processes, sample->pid, sample->start_time),
		.added = &session->added,
	};
	struct record record = { .type = RECORD_CRASH, .tai = sample->tai };
	struct buffer *bundle = &session->bundle;
	struct crash_site site = {};
	enum site_verdict verdict;

	gather(&b, sample, thread, bundle);
	if (crash__decode(&b.crash, bundle->data, bundle->size)) {
		say("warning: the crash of process %u could not be put together", sample->pid);
		session->lost_crashes++;
		goto out;
	}
	b.process->local_pid = b.crash.victim.local_pid;
	site.id = crash__site(&b.crash);
	verdict = site_limit__admit(&session->limit, site.id, b.crash.victim.process_comm,
				    monotonic_ns());
	site.brief = b.brief = verdict == SITE_OVER_RATE;

	b.added->size = 0;
	add_modules(&b);
	add_context(&b, &site);
	record.flags = flags_of(&b, verdict);
	record.first_tai = crash__first_tai(&b.crash);
	if (b.brief) {
		abridge(&b, bundle);
	} else {
		add_timeline(&b, thread);
		if (b.process->root && b.process->root->dir >= 0)
			perf_map__add(b.process->root->dir, &b.crash, b.added);
		if (!(record.flags & RECORD_STREAMED))
			record.nr_faults = crash__count_faults(&b.crash);
	}
	sections__append(bundle, b.added->data, b.added->size);
	record.data = bundle->data;
	record.size = bundle->size;
	session->sink.record(session->sink.arg, &record);
	/* The reader takes the crash's own signals off their counts, so those must not lag. */
	if (b.crash.deliveries.nr > 1)
		session->source.want_handled_counts(session->source.arg);
out:
	crash__exit(&b.crash);
	threads__remove(&session->threads, sample->tid);
}
