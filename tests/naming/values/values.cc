// SPDX-License-Identifier: GPL-2.0-only
// Crashes with the C++ library's classes in its frames. A comment gives a variable's right value.
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#define KEEP	 extern "C" __attribute__((noinline))
#define USE(...) use(0, __VA_ARGS__)

struct Tariff {
	long cents;
};

struct Account {
	long id;
	Tariff *tariff;
};

namespace mine
{
template <typename T> struct optional {
	T fallback;
};
} // namespace mine

KEEP void use(int, ...)
{
	asm volatile("" ::: "memory");
}

// It returns a string, which gives its name an ABI tag.
__attribute__((noinline)) std::string describe(Account &account)
{
	return std::string(1, (char)account.tariff->cents);
}

KEEP void wrappers(Account &account, const std::shared_ptr<Tariff> &passed)
{
	std::optional<int> some = 4711; // some = 4711
	std::optional<int> none; // none = nullopt
	std::optional<std::optional<int>> nested(std::in_place); // nested = {nullopt}
	std::optional<std::string> label = "short"; // label = "short"
	std::variant<long, std::string> route = "relay"; // route = {index = 1, value = "relay"}
	std::variant<long, int> twin = 7L; // twin = {index = 0, value = 7}
	std::unique_ptr<Tariff> owned(new Tariff{ 12 }); // owned = ADDRESS {cents = 12}
	std::unique_ptr<void, void (*)(void *)> empty(nullptr, free); // empty = nullptr
	std::shared_ptr<Tariff> shared = passed; // shared = ADDRESS {cents = 99}
	std::weak_ptr<Tariff> weak = passed; // weak = ADDRESS
	std::string text = "too long to lie inside it"; // text = "too long to lie inside it"
	std::string_view part(text.data(), 3); // part = "too"
	std::array<short, 2> pair = { 1, 2 }; // pair = {1, 2}
	std::tuple<int, char, long> row = { 1, 'x', 3 }; // row = {1, 120 'x', 3}
	std::atomic<int> counter(5); // counter = 5
	mine::optional<int> namesake = { 3 }; // namesake = {fallback = 3}

	USE(&some, &none, &nested, &label, &route, &twin, &owned, &empty, &shared, &weak, &text,
	    &part, &pair, &row, &counter, &namesake);
	describe(account);
	USE(&passed);
}

KEEP void containers(Account &account)
{
	std::vector<std::string> words = { "a", "b" }; // words = {size = 2, data = {"a", "b"}}
	// stock = {size = 2, data = {{"figs", 1}, {"pears", 2}}}
	std::map<std::string, int> stock = { { "pears", 2 }, { "figs", 1 } };
	// wide = {size = 1, data = {{119 'w', ?}}}
	std::map<char, long double> wide = { { 'w', 0 } };
	std::map<int, int> nothing; // nothing = {size = 0, data = {}}
	std::set<int> primes = { 5, 2, 3 }; // primes = {size = 3, data = {2, 3, 5}}
	// names = {size = 1, data = {{7, "seven"}}}
	std::unordered_map<int, std::string> names = { { 7, "seven" } };
	std::unordered_set<long> seen = { 9 }; // seen = {size = 1, data = {9}}
	std::list<int> queue = { 8, 9 }; // queue = {size = 2, data = {8, 9}}
	std::deque<int> backlog = { 3, 4, 5 }; // backlog = {size = 2, data = {4, 5}}
	std::list<int> ring = { 1 }; // ring = {size = 1, data = {1}}
	std::vector<int> smashed; // smashed = {begin = 0x30, end = 0x10}
	std::list<int> endless = { 1 }; // endless = {size = 18446744073709551615, data = {...}}
	long bounds[] = { 0x30, 0x10 };

	backlog.pop_front();
	memcpy((void *)&smashed, bounds, sizeof(bounds));
	((long *)&endless)[2] = -1;
	// Both libraries have a node's two links just before its value.
	((void **)&ring.front())[-1] = ((void **)&ring.front())[-2] = (void **)&ring.front() - 2;
	USE(&words, &stock, &wide, &nothing, &primes, &names, &seen, &queue, &backlog, &ring,
	    &smashed, &endless);
	wrappers(account, std::make_shared<Tariff>(Tariff{ 99 }));
}

int main()
{
	Account *volatile account = nullptr;

	containers(*account);
}
