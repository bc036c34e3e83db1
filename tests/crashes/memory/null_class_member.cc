// SPDX-License-Identifier: GPL-2.0-only
/* A window has no child, and its layout has been moved out of its unique_ptr.
 * One method calls the child; another, given an argument, reads the layout. */
#include <memory>
#include "announce.h"

struct Widget {
	virtual int area() const = 0;
};
struct Layout {
	long rows, margin;
};

class Window
{
      public:
	KEEP int covered_area() const
	{
		return m_child->area() + m_border;
	}
	KEEP long inner_width(int width) const
	{
		return width - m_layout->margin;
	}
	KEEP std::unique_ptr<Layout> take_layout()
	{
		return std::move(m_layout);
	}

      private:
	int m_border = 2;
	Widget *m_child = nullptr;
	std::unique_ptr<Layout> m_layout = std::make_unique<Layout>();
};

int main(int argc, char **)
{
	Window window;
	auto layout = window.take_layout();

	announce(gettid(), UNKNOWN, 0);
	return argc > 1 ? window.inner_width(640) : window.covered_area();
}
