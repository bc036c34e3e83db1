#!/bin/bash
# Values and expressions as each language writes them, and the frames of tail calls and of cgo.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

sources=$TOP/tests/naming/values

# check_values SOURCE FUNCTIONS [REPORT ARGS...]: against the source's comments.
check_values() {
	grep -oP '// \K\w+ = .*' "$sources/$1" | sort >wanted
	segvmon report --json "${@:3}" | jq -r --arg functions "$2" \
		'.frames[] | select(.function // "" | test($functions)).variables[] | "\(.name) = \(.value)"' |
		sed -E 's/0x[0-9a-f]{6,}/ADDRESS/g' | sort >got
	has wanted ' = '
	same "$(comm -23 wanted got)" ''
}

# record_each CASE...
record_each() {
	# shellcheck disable=SC2016 # for sh
	record 0 -- sh -c 'for name; do ./program $name; done; true' sh "$@"
}

# check_cxx COMPILER FLAGS...
check_cxx() {
	need "$1"
	"$@" -g -std=c++17 "$sources/values.cc" -o program
	record 139 -- ./program
	the_crash '.cause.expression == "account" and functions[0] == "describe"
		and (.cause.summary | contains("account is a null reference, and describe reads"))'
	# The frame is too far out for all that it points to to be copied.
	the_crash '.frames[2].variables[] | select(.name == "primes").value | test("^{size = 3, data = {(\\.\\.\\.|[235]|, )+}}$")'
	dump a.core ./program
	check_values values.cc '^(wrappers|containers)$' a.core
}

test_libstdcxx() {
	check_cxx g++
	# Released versions had describe[abi:cxx11] in it, and so it must stay.
	the_crash '.fingerprint == "700f72aac1ac223f"'
}

test_libcxx() { check_cxx clang++ -stdlib=libc++; }

test_rust() {
	need /usr/bin/rustc
	/usr/bin/rustc -g -C debug-assertions=off "$sources/values.rs" -o program
	record_each slice counted owned locked field chain element raw reference
	crashes 'map(.cause.expression) | (.[0] | IN(null, "rows[i]")) and .[1:4] == ["node.next", "node.next", "guard.next"]'
	crashes 'map(.cause.expression)[4:] == ["table.head.1", "(*node).next", "table.rows[i]", "*rows.add(i)", "node"]
		and (last.cause.summary | contains("node is a null reference"))'
	dump a.core ./program field
	check_values values.rs '^wrappers$' a.core
}

build_go() {
	need_root
	need go
	go build -o program "$sources/$1"
}

test_go() {
	build_go values.go
	record_each escaped element field
	crashes 'map(.cause.expression) == ["last.next", "t.rows[i]", "t.head.next"] and all(.cause.summary | contains(" is nil"))'
	check_values values.go '^main.wrappers$' --last
}

test_callbacks_through_cgo() {
	build_go callback.go
	record_each nil wild twice thread
	segvmon report --json | jq -r '[.frames[] | select(.role == "user").function] | join(" ")' >got
	diff - got <<-EOF
		main.count main.onRow main.query main.main
		main.count main.onRow onRow visit_row walk_table main.query main.main
		read_cell main.onRow onRow visit_row walk_table main.query main.onRow onRow visit_row walk_table main.query main.main
		read_cell main.onRow onRow visit_row walk_table work
	EOF
	# What lies beyond a callback is in no identity.
	crashes '.[0].fingerprint == .[1].fingerprint and .[2].fingerprint == .[3].fingerprint and .[2].signature == .[3].signature'
}

# check_tail_calls COMPILER FLAGS...
check_tail_calls() {
	need "$1"
	"$@" -O2 -g -w "$TOP/tests/naming/tail-calls.c" -o program
	./program --list >cases
	# shellcheck disable=SC2046 # many cases
	record_each $(cut -f 1 cases)
	segvmon report --json | jq -r '[.frames[] | select(.role == "user" and .function != "main")
		| .function + if .found_by == "tail_call" then "*" else "" end] | join(" ")' >got
	cut -f 2 cases | diff - got
}

test_tail_calls_of_clang() { check_tail_calls clang; }
test_tail_calls_without_a_plt() { check_tail_calls gcc -fPIC -fno-plt -gdwarf-4; }

test_tail_calls_are_in_no_identity() {
	check_tail_calls gcc
	segvmon report >text
	has text "^ +encode +tail-calls.c:$(grep -n 'return store(n + 1)' "$TOP/tests/naming/tail-calls.c" | cut -d : -f 1) \(tail call\)$"
	segvmon report --json | jq -c '[.signature, .function]' >with
	# These reach store from main, each in another way.
	crashes 'map(select(functions[0] == "store" and functions[1] != "plain").fingerprint) | length > 6 and (unique | length) == 1'
	strip -g program
	# shellcheck disable=SC2046 # many cases
	HOME=$PWD/elsewhere record_each $(cut -f 1 cases)
	HOME=$PWD/elsewhere segvmon report --json | tee without | jq -c '[.signature, .function]' | diff with -
	lacks without '"tail_call"'
}

run_test "$@"
