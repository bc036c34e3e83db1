// SPDX-License-Identifier: GPL-2.0-only
// One place rethrows whatever it is given, and nothing catches it.
#include <exception>
#include <stdexcept>

int main(int argc, char **)
{
	std::rethrow_exception(argc > 1 ? std::make_exception_ptr(std::out_of_range("a")) :
					  std::make_exception_ptr(std::runtime_error("a")));
}
