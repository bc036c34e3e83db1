// SPDX-License-Identifier: GPL-2.0-only
/* Beyond a vector's end, and beyond a function's. */
#include <vector>
#include "case.h"

struct Item {
	long id, weight;
};

static std::vector<Item *> *make_items()
{
	auto *items = new std::vector<Item *>(8);

	items->resize(3);
	return items;
}

static KEEP long weigh(const std::vector<Item *> &items, long i)
{
	return items[i]->weight;
}

static KEEP long weigh_and_drop_last(std::vector<Item *> &items)
{
	Item *last = items[items.size() - 1];

	items.pop_back();
	return *(volatile long *)&last->weight;
}

CASE(past_a_vector, "bad_index", "index of 5, past the end of a vector of 3 elements")
{
	return weigh(*make_items(), number(5));
}

CASE(null_in_a_vector, "null_deref", "is null")
{
	return weigh(*make_items(), number(2));
}

CASE(null_that_a_vector_has_dropped, "null_deref", "is null")
{
	return weigh_and_drop_last(*make_items());
}

namespace flat
{
struct Node {
	Item *spare, *item;
};
} // namespace flat

namespace deep
{
struct Node {
	Item *item, *spare, *parent;
};
} // namespace deep

static KEEP long weigh_node(flat::Node *node)
{
	return node->item->weight + (long)node;
}

CASE(null_beside_a_namesake, "null_deref", "node->item")
{
	Item item;
	deep::Node other = {};
	flat::Node nodes[2] = { { &item } };

	hide(&other);
	return weigh_node(nodes);
}

/* Unoptimised, such a function returns any value, or traps. */
#ifdef __OPTIMIZE__

#define IN_ORDER(nr) KEEP __attribute__((weak, section(".text.sorted." #nr)))

IN_ORDER(1) bool set_weight(Item *item, long weight)
{
	item->weight = weight;
}

IN_ORDER(2) long add_weight(Item *item, Item *other)
{
	return item->weight += other->weight;
}

IN_ORDER(3) bool announce(long value)
{
	number(value);
}

IN_ORDER(4) long twice(long value)
{
	return 2 * value;
}

IN_ORDER(5) long give_up(long code)
{
	exit(code);
}

IN_ORDER(6) long weight_of(Item *item)
{
	return item->weight;
}

IN_ORDER(7) long weigh_all(Item **items, long nr, volatile long *total)
{
	for (long i = 0; i < nr; i++)
		*total = items[i]->weight;
}

CASE(into_the_next_function, "missing_return", "set_weight .* into add_weight")
{
	Item item;

	return set_weight(&item, number(2750));
}

CASE(with_a_frame_left_behind, "missing_return", "announce ran off")
{
	return announce(number(1));
}

CASE(loop_without_its_end, "missing_return", "weigh_all has no return")
{
	Item item;
	auto copy = static_cast<Item **>(hide(calloc(3, sizeof(Item *))));
	volatile long total;

	copy[0] = copy[1] = copy[2] = &item;
	return weigh_all(copy, number(3), &total) + (long)hide(copy);
}

static KEEP long serve(Item **items)
{
	for (;;)
		number(items[number(4)]->weight + (long)items);
}

CASE(null_in_a_function_that_serves_for_ever, "null_deref", "null")
{
	return serve(static_cast<Item **>(hide(calloc(8, sizeof(Item *)))));
}

CASE(null_after_a_function_that_exits, "null_deref", "item is null")
{
	long (*volatile call)(Item *) = weight_of;

	return call(static_cast<Item *>(hide(nullptr)));
}

#endif
