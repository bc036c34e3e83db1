// SPDX-License-Identifier: GPL-2.0-only
#include "capture/features.h"
#include <bpf/btf.h>
#include <fcntl.h>
#include <string.h>
#include "base/alloc.h"
#include "capture/preemption.h"

static bool has_type(const struct btf *btf, const char *name, u32 kind)
{
	return btf__find_by_name_kind(btf, name, kind) > 0;
}

/* Looks into anonymous members too. */
static bool type_has_member(const struct btf *btf, int id, const char *member)
{
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (int i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *own = &btf_members(type)[i];

		if (own->name_off ? !strcmp(btf__name_by_offset(btf, own->name_off), member) :
				    type_has_member(btf, (int)own->type, member))
			return true;
	}
	return false;
}

static bool has_member(const struct btf *btf, const char *structure, const char *member)
{
	return type_has_member(btf, btf__find_by_name_kind(btf, structure, BTF_KIND_STRUCT),
			       member);
}

/* The value of an enumerator, or -1. Many are in enums with no name, which CO-RE cannot find. */
static int enumerator(const struct btf *btf, const char *name)
{
	for (u32 id = 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		for (int i = 0; btf_is_enum(type) && i < btf_vlen(type); i++) {
			if (!strcmp(btf__name_by_offset(btf, btf_enum(type)[i].name_off), name))
				return btf_enum(type)[i].val;
		}
	}
	return -1;
}

static const char *find_lack(const struct btf *btf)
{
	if (!has_member(btf, "mm_struct", "mm_mt"))
		return "the maple tree";
	if (enumerator(btf, "BPF_FUNC_ktime_get_tai_ns") < 0)
		return "BPF's TAI clock";
	return NULL;
}

static bool preempts_hooks(const struct btf *btf)
{
	int log __close = -1;

	/* The guard that took the place of preempt_disable() around tracepoints. */
	if (!has_type(btf, "class_srcu_fast_notrace_t", BTF_KIND_TYPEDEF) ||
	    !has_member(btf, "task_struct", "rcu_read_lock_nesting"))
		return false;
	log = open(KERNEL_LOG, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return !preemption__is_off(log);
}

static void probe(struct kernel_features *features, const struct btf *btf)
{
	int guard_bit = enumerator(btf, "VMA_MAYBE_GUARD_BIT");

	*features = (struct kernel_features){
		.has_btf = true,
		.lacks = find_lack(btf),
		.direct_loads = has_type(btf, "bpf_rdonly_cast", BTF_KIND_FUNC),
		.realtime = has_member(btf, "rw_semaphore", "rwbase"),
		/* BPF's own allocator from 6.4, and then kmalloc_nolock(). */
		.lockless_storage = has_member(btf, "bpf_local_storage_map", "selem_ma") ||
				    has_type(btf, "kfree_nolock", BTF_KIND_FUNC),
		.preempts_hooks = preempts_hooks(btf),
		.vm_maybe_guard = guard_bit >= 0 && guard_bit < 64 ? 1ULL << guard_bit : 0,
	};
}

const struct kernel_features *kernel_features(void)
{
	static struct kernel_features features;

	if (!features.has_btf && kernel_btf())
		probe(&features, kernel_btf());
	return &features;
}
