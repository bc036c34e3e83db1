// SPDX-License-Identifier: GPL-2.0-only
#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cases.h"

struct Layout {
	long rows, margin;
	std::vector<int> widths;
};

struct Widget {
	virtual int area() const = 0;
	virtual Layout *layout() const = 0;
};

struct Bare : Widget {
	int area() const override;
	Layout *layout() const override;
};

int Bare::area() const
{
	return 0;
}

Layout *Bare::layout() const
{
	return HIDE((Layout *)nullptr);
}

struct Named {
	std::string name = "window";
	Layout *inherited = nullptr;
};

struct Window : Named {
	Widget *child = nullptr;
	std::unique_ptr<Layout> owned;
	std::shared_ptr<Layout> shared;
	std::vector<Layout *> pages{ nullptr, nullptr, nullptr };
	std::vector<std::unique_ptr<Layout>> kept = std::vector<std::unique_ptr<Layout>>(3);
	std::array<Layout *, 4> fixed{};

	KEEP long margin() const
	{
		return inherited->margin;
	}
};

namespace settings
{
Window *main_window;
}

KEEP long method(Window *window)
{
	return window->margin() + 1;
}

KEEP long null_this(Window *window)
{
	return window->margin() + 2;
}

KEEP long virtual_call(Window &window)
{
	return window.child->area() + 1;
}

KEEP long virtual_result(Widget *widget)
{
	return widget->layout()->margin;
}

KEEP long unique(Window *window)
{
	return window->owned->margin;
}

KEEP long shared(Window *window)
{
	return window->shared->margin;
}

KEEP long unique_reference(const std::unique_ptr<Layout> &layout)
{
	return layout->margin;
}

KEEP long in_vector(Window *window, size_t i)
{
	return window->pages[i]->margin + (long)i;
}

KEEP long in_map(std::map<long, Layout *> &by_rows, Layout *like)
{
	return by_rows[like->rows]->margin;
}

KEEP long unique_in_vector(Window *window, size_t i)
{
	return window->kept[i]->margin + (long)i;
}

KEEP long in_array(Window *window, size_t i)
{
	return window->fixed[i]->margin + (long)i;
}

KEEP long range_loop(Window *window)
{
	long sum = 0;

	for (Layout *page : window->pages)
		sum += HIDE(page->margin);
	return sum;
}

KEEP long inside_the_library(Window *window)
{
	return (long)window->inherited->widths.size();
}

KEEP long in_namespace()
{
	return settings::main_window->inherited->rows;
}

KEEP long vector_index(std::vector<int> &values, size_t count)
{
	return values[count * 2] + (long)count;
}

KEEP long last_byte(std::vector<char> &bytes)
{
	return bytes.back();
}

KEEP long last_number(std::vector<int> &numbers)
{
	return numbers.back();
}

KEEP long byte_before_end(std::vector<char> &bytes)
{
	return *(bytes.end() - 1);
}

KEEP long from_the_end(std::vector<char> &bytes)
{
	return *bytes.rbegin();
}

/* This one may hold what mmap returned. */
KEEP long owned_mapping(std::unique_ptr<char> &mapping)
{
	return *mapping;
}

static long failed_mapping(char *address)
{
	std::unique_ptr<char> mapping(address);

	return owned_mapping(mapping);
}

#define INLINED __attribute__((always_inline))

struct Tally {
	long total;

	INLINED void add(long n)
	{
		total = n;
	}
};

/* In Tally::add, "this" is another pointer. */
struct Ledger {
	long id;
	Tally own, *shared;

	KEEP long to_member(long n)
	{
		own.add(n);
		return n;
	}

	KEEP long to_pointee(long n)
	{
		shared->add(n);
		return n;
	}
};

static long member_method(Ledger *ledger)
{
	return ledger->to_member(HIDE(3));
}

static long pointee_method(Ledger *ledger)
{
	return ledger->to_pointee(HIDE(3));
}

int main(int argc, char **argv)
{
	Window object, *window = HIDE(&object);
	std::vector<int> values(4), no_numbers;
	std::vector<char> no_bytes;
	std::map<long, Layout *> by_rows;
	Layout layout = {};
	Ledger ledger = {};
	Bare bare;

	wanted = argv[argc - 1];
	settings::main_window = window;
	CASE(method, "this->inherited", "Window::margin reads its field margin", window);
	CASE(null_this, "this", "this is null, and Window::margin", HIDE((Window *)nullptr));
	CASE(member_method, "this", "this is null, and Ledger::to_member", HIDE((Ledger *)nullptr));
	CASE(pointee_method, "this", "total; it came from this->shared in Ledger::to_pointee",
	     HIDE(&ledger));
	CASE(virtual_call, "window.child", "its table of virtual functions", *window);
	CASE(virtual_result, "widget->layout()|null", "", HIDE((Widget *)&bare));
	CASE(unique, "window->owned", "window->owned is null", window);
	CASE(shared, "window->shared", "", window);
	CASE(unique_reference, "layout", "", window->owned);
	CASE(in_vector, "window->pages[i]", "", window, HIDE(1));
	CASE(unique_in_vector, "window->kept[i]", "", window, HIDE(1));
	CASE(in_map, "by_rows[like->rows]|null", "", by_rows, HIDE(&layout));
	CASE(in_array, "window->fixed[i]", "", window, HIDE(1));
	CASE(range_loop, "page", "", window);
	CASE(inside_the_library, "window->inherited", "", window);
	CASE(in_namespace, "settings::main_window->inherited", "");
	CASE(vector_index, "values[2 * count]|&values[2 * count]", "", values, HIDE(1L << 35));
	CASE(last_byte, "&bytes.back()|bytes.end()", "Null pointer: ", no_bytes);
	CASE(last_number, "&numbers.back()|numbers.end()", "Null pointer: ", no_numbers);
	CASE(byte_before_end, "bytes.end()|null", "Null pointer: ", no_bytes);
	CASE(from_the_end, "bytes.end()|null", "Null pointer: ", no_bytes);
	CASE(failed_mapping, "mapping|&*mapping|null", "error pointer: ", HIDE((char *)-1));
	return 0;
}
