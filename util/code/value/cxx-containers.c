// SPDX-License-Identifier: GPL-2.0-only
/*
 * The containers of libstdc++ and libc++. The types of their nodes are seldom in the DWARF, so
 * those layouts, which are part of each library's ABI, are given here.
 */
#include "base/text.h"
#include "code/value/printer.h"

#define GNU_DEQUE_BLOCK	 512
#define LLVM_DEQUE_BLOCK (4 * KiB)

#define MAX_HEIGHT 64
/* A longer one is damaged, or has not been constructed yet, and its elements would be made up. */
#define MAX_LENGTH (1ULL << 40)

/* What a container holds: a key alone, or a pair. */
struct element {
	const struct datum *container;
	Dwarf_Die key, mapped;
	u64 size; /* of the key */
	u64 alignment, mapped_offset;
};

/* A library's linked container. */
struct linking {
	const char *first, *count; /* paths to the first node, or the root, and to the size */
	u8 next; /* in a tree, the right child */
	u8 left;
	u8 end; /* of the links; the element follows them */
};

/* Only a string has a size that its type does not give, and that is made of words. */
static u64 alignment_of(struct printer *p, Dwarf_Die type)
{
	return type__alignment(cxx__complete(p, type)) ?: WORD_SIZE;
}

static bool element__init(struct element *e, struct printer *p, const struct datum *d, bool is_pair)
{
	*e = (struct element){ d, type__template_argument(d->type, 0) };
	e->size = cxx__size(p, e->key);
	e->alignment = alignment_of(p, e->key);
	if (!is_pair)
		return e->size;
	e->mapped = type__template_argument(d->type, 1);
	e->mapped_offset = round_up(e->size, alignment_of(p, e->mapped));
	e->alignment = max(e->alignment, alignment_of(p, e->mapped));
	return e->size && cxx__size(p, e->mapped);
}

/* Returns false if the list has ended. */
static bool put_element(struct printer *p, const struct element *e, struct list *list, u64 address)
{
	if (list->length > MAX_LENGTH || !list__next_at(p, list, address))
		return false;
	buffer__puts(p->out, e->mapped.addr ? "{" : "");
	put_item_at(p, e->container, e->key, address);
	if (e->mapped.addr) {
		buffer__puts(p->out, ", ");
		put_item_at(p, e->container, e->mapped, address + e->mapped_offset);
		buffer__putc(p->out, '}');
	}
	return true;
}

static void begin(struct printer *p, const struct list *list)
{
	buffer__printf(p->out, "{size = %llu, data = {", list->length);
}

static void end(struct printer *p, const struct list *list)
{
	list__end(p, list);
	buffer__puts(p->out, "}}");
}

static bool put_vector(struct printer *p, const struct element *e)
{
	const struct datum *d = e->container;
	struct datum begin;
	struct object first;
	u64 start, finish, length;

	/* That of a vector<bool> is no pointer. */
	if (!datum__find(p, d, "_M_impl._M_start|__begin_", &begin) ||
	    type__tag(begin.type) != DW_TAG_pointer_type ||
	    !datum__read(&begin, &start, sizeof(start)) ||
	    !datum__word(p, d, "_M_impl._M_finish|__end_", &finish))
		return false;
	length = (finish - start) / e->size;
	if (length > MAX_LENGTH || (finish - start) % e->size) {
		buffer__printf(p->out, "{begin = 0x%llx, end = 0x%llx}", start, finish);
		return true;
	}
	buffer__printf(p->out, "{size = %llu, data = ", length);
	if (length && !printer__fetch(p, &first, start, 1)) {
		buffer__printf(p->out, "0x%llx", start);
	} else if (type__is_plain_character(e->key)) {
		put_string_at(p, start, length);
	} else {
		buffer__putc(p->out, '{');
		put_items_at(p, d, e->key, start, length);
		buffer__putc(p->out, '}');
	}
	buffer__putc(p->out, '}');
	return true;
}

/* An array of pointers to blocks of elements. */
struct deque {
	u64 blocks, per_block, first, length;
};

static bool read_gnu_deque(struct printer *p, const struct element *e, struct deque *deque)
{
	static const char *const ends[] = { "_M_impl._M_start", "_M_impl._M_finish" };
	u64 block[2], index[2], at, first;
	struct datum iterator;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!datum__find(p, e->container, ends[i], &iterator) ||
		    !datum__word(p, &iterator, "_M_node", &block[i]) ||
		    !datum__word(p, &iterator, "_M_cur", &at) ||
		    !datum__word(p, &iterator, "_M_first", &first))
			return false;
		index[i] = (at - first) / e->size;
	}
	*deque = (struct deque){ block[0], max(GNU_DEQUE_BLOCK / e->size, 1), index[0] };
	deque->length = (block[1] - block[0]) / WORD_SIZE * deque->per_block + index[1] - index[0];
	return true;
}

static bool read_llvm_deque(struct printer *p, const struct element *e, struct deque *deque)
{
	deque->per_block = max(LLVM_DEQUE_BLOCK / e->size, 16);
	return datum__word(p, e->container, "__map_.__begin_", &deque->blocks) &&
	       datum__word(p, e->container, "__start_", &deque->first) &&
	       datum__word(p, e->container, "__size_", &deque->length);
}

static bool put_deque(struct printer *p, const struct element *e)
{
	struct deque deque;
	struct list list;
	u64 block;

	if (!read_gnu_deque(p, e, &deque) && !read_llvm_deque(p, e, &deque))
		return false;
	list = (struct list){ deque.length };
	begin(p, &list);
	for (u64 i = deque.first;
	     printer__fetch_word(p, deque.blocks + i / deque.per_block * WORD_SIZE, &block) &&
	     put_element(p, e, &list, block + i % deque.per_block * e->size);
	     i++)
		continue;
	end(p, &list);
	return true;
}

/* @both has libstdc++'s way and libc++'s. Returns the one that the container has, or NULL. */
static const struct linking *read_head(struct printer *p, const struct element *e,
				       const struct linking both[2], u64 *node, struct list *list)
{
	for (const struct linking *way = both; way < both + 2; way++) {
		if (datum__word(p, e->container, way->first, node) &&
		    datum__word(p, e->container, way->count, &list->length))
			return way;
	}
	return NULL;
}

static bool put_chain(struct printer *p, const struct element *e, const struct linking both[2])
{
	struct list list = {};
	u64 node;
	const struct linking *way = read_head(p, e, both, &node, &list);

	if (!way)
		return false;
	begin(p, &list);
	while (put_element(p, e, &list, node + round_up(way->end, e->alignment)) &&
	       printer__fetch_word(p, node + way->next, &node))
		continue;
	end(p, &list);
	return true;
}

static bool put_list(struct printer *p, const struct element *e)
{
	static const struct linking both[] = {
		{ "_M_impl._M_node._M_next", "_M_impl._M_node._M_size", .next = 0, .end = 16 },
		{ "__end_.__next_", "__size_alloc_|__size_", .next = 8, .end = 16 },
	};

	return put_chain(p, e, both);
}

static bool put_hash_table(struct printer *p, const struct element *e)
{
	static const struct linking both[] = {
		{ "_M_h._M_before_begin", "_M_h._M_element_count", .next = 0, .end = 8 },
		{ "__table_.__p1_|__table_.__first_node_", "__table_.__p2_|__table_.__size_",
		  .next = 0, .end = 16 },
	};

	return put_chain(p, e, both);
}

/* In order. A recording has the nodes near the root, so "..." stands for each run of the others. */
static void put_nodes(struct printer *p, const struct element *e, const struct linking *way,
		      u64 node, struct list *list)
{
	u64 path[MAX_HEIGHT], left;
	bool is_in_gap = false, has_gaps = false;
	size_t height = 0;

	while (node || height) {
		if (node && height < MAX_HEIGHT &&
		    printer__fetch_word(p, node + way->left, &left)) {
			path[height++] = node;
			node = left;
			continue;
		}
		is_in_gap |= node != 0;
		if (!height)
			break;
		node = path[--height];
		has_gaps |= is_in_gap;
		if (is_in_gap && list->length <= MAX_LENGTH && list__next(p, list))
			buffer__puts(p->out, "...");
		is_in_gap = false;
		if (!put_element(p, e, list, node + round_up(way->end, e->alignment)) ||
		    !printer__fetch_word(p, node + way->next, &node))
			return;
	}
	/* The last has been written, so what the count falls short by was in the gaps. */
	if (has_gaps && !is_in_gap)
		list->length = list->nr_written;
}

static bool put_tree(struct printer *p, const struct element *e)
{
	static const struct linking both[] = {
		{ "_M_t._M_impl._M_header._M_parent", "_M_t._M_impl._M_node_count", .left = 16,
		  .next = 24, .end = 32 },
		{ "__tree_.__pair1_|__tree_.__end_node_", "__tree_.__pair3_|__tree_.__size_",
		  .left = 0, .next = 8, .end = 25 },
	};
	struct list list = {};
	u64 root;
	const struct linking *way = read_head(p, e, both, &root, &list);

	if (!way)
		return false;
	begin(p, &list);
	put_nodes(p, e, way, root, &list);
	end(p, &list);
	return true;
}

bool cxx__put_container(struct printer *p, const struct datum *d, const char *name)
{
	static const struct {
		const char *prefix;
		bool (*put)(struct printer *p, const struct element *e);
		bool has_pairs;
	} classes[] = {
		{ "vector<", put_vector },
		{ "deque<", put_deque },
		{ "list<", put_list },
		{ "set<", put_tree },
		{ "multiset<", put_tree },
		{ "map<", put_tree, true },
		{ "multimap<", put_tree, true },
		{ "unordered_set<", put_hash_table },
		{ "unordered_multiset<", put_hash_table },
		{ "unordered_map<", put_hash_table, true },
		{ "unordered_multimap<", put_hash_table, true },
	};
	struct element e;

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (starts_with(name, classes[i].prefix))
			return element__init(&e, p, d, classes[i].has_pairs) &&
			       classes[i].put(p, &e);
	}
	return false;
}
