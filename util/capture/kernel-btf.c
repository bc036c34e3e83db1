// SPDX-License-Identifier: GPL-2.0-only
#include "capture/kernel-btf.h"
#include <bpf/btf.h>
#include <string.h>
#include "base/alloc.h"
#include "base/hashmap.h"

#define FLAVOUR "___" /* what follows it in a name is ours */

static struct btf *kept;

const struct btf *kernel_btf(void)
{
	if (!kept)
		kept = btf__parse_raw(BTF_PATH);
	return kept;
}

void kernel_btf__forget(void)
{
	btf__free(kept);
	kept = NULL;
}

struct excerpt {
	const struct btf *whole;
	struct btf *part;
	u32 *new_ids; /* by the id in the whole; 0 until it has been copied */
	bool has_failed;
};

static struct btf_type *copy_of(struct excerpt *excerpt, u32 id)
{
	return (struct btf_type *)btf__type_by_id(excerpt->part, excerpt->new_ids[id]);
}

static u32 copy_type(struct excerpt *excerpt, u32 id);

/* Copying a part moves the copies, so none is looked up before that. */
static void copy_parts(struct excerpt *excerpt, u32 id, const struct btf_type *type)
{
	u32 part;

	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		part = copy_type(excerpt, btf_members(type)[i].type);
		btf_members(copy_of(excerpt, id))[i].type = part;
	}
	if (btf_is_array(type)) {
		struct btf_array array = *btf_array(type);

		array.type = copy_type(excerpt, array.type);
		array.index_type = copy_type(excerpt, array.index_type);
		*btf_array(copy_of(excerpt, id)) = array;
	} else if (btf_is_mod(type) || btf_is_typedef(type)) {
		part = copy_type(excerpt, type->type);
		copy_of(excerpt, id)->type = part;
	}
}

/* Returns the new id. 0, which is void, also stands for a function or for a failure. */
static u32 copy_type(struct excerpt *excerpt, u32 id)
{
	const struct btf_type *type = btf__type_by_id(excerpt->whole, id);
	int added;

	if (!id || !type || btf_is_func_proto(type))
		return 0;
	if (excerpt->new_ids[id])
		return excerpt->new_ids[id];
	added = btf_is_ptr(type) ? btf__add_ptr(excerpt->part, 0) :
				   btf__add_type(excerpt->part, excerpt->whole, type);
	if (added < 0) {
		excerpt->has_failed = true;
		return 0;
	}
	excerpt->new_ids[id] = added;
	copy_parts(excerpt, id, type);
	return added;
}

/* A hash of the name, or 0 if no relocation can start from this type. */
static u64 root_key(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);
	const char *name, *flavour;

	if (!type->name_off ||
	    !(btf_is_composite(type) || btf_is_any_enum(type) || btf_is_typedef(type)))
		return 0;
	name = btf__name_by_offset(btf, type->name_off);
	flavour = strstr(name, FLAVOUR);
	return hash_bytes(0, name, flavour ? (size_t)(flavour - name) : strlen(name)) | 1;
}

struct btf *btf_excerpt(const struct btf *whole, const struct btf *own)
{
	u32 *new_ids __free = xzalloc(btf__type_cnt(whole) * sizeof(*new_ids));
	struct excerpt excerpt = { whole, btf__new_empty(), new_ids };
	struct hashmap wanted = {};

	if (!excerpt.part)
		return NULL;
	for (u32 id = 1; id < btf__type_cnt(own); id++) {
		u64 key = root_key(own, id);

		if (key && !hashmap__get(&wanted, key))
			hashmap__put(&wanted, key, &wanted);
	}
	for (u32 id = 1; id < btf__type_cnt(whole); id++) {
		u64 key = root_key(whole, id);

		if (key && hashmap__get(&wanted, key))
			copy_type(&excerpt, id);
	}
	hashmap__exit(&wanted, NULL);
	if (!excerpt.has_failed)
		return excerpt.part;
	btf__free(excerpt.part);
	return NULL;
}
