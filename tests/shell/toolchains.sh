#!/bin/bash
# Older and newer runtimes than Debian 12's, from its other releases.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# fetch SUITE PACKAGE...: sets $root.
fetch() { root=$(SUITE=$1 "$TOP/tests/shell/lib/unpack-packages" "${@:2}") || skip "$2 of Debian $1 could not be fetched"; }

# frees_are_seen_with SUITE
frees_are_seen_with() {
	local lib

	fetch "$1" libc6 libc6-dev
	lib=$(dirname "$(find "$root" -name libc.so.6)")
	gcc -O2 -g -w -nostdlib "$root"/usr/lib/*/{Scrt1,crti}.o "$TOP/tests/workloads/heap_cases.c" "$lib"/{libpthread.so.0,libc.so.6} \
		"$root"/usr/lib/*/{libc_nonshared.a,crtn.o} "$lib"/ld-linux-*.so.2 -Wl,-rpath,"$lib",--dynamic-linker,"$(echo "$lib"/ld-linux-*.so.2)" -o prog
	# shellcheck disable=SC2016 # for the inner shell
	record 0 -- sh -c 'for name; do ./prog $name; done; true' - in_a_fast_bin deep_in_a_fast_bin \
		merged_with_the_one_before in_a_threads_arena read_and_then_freed never_set_from_a_fast_bin inside_a_block_made_of_freed_ones
	crashes 'map(.cause.kind == "use_after_free") == [true, true, true, true, false, false, false]'
}

test_glibc_2_31() { frees_are_seen_with bullseye; }
test_glibc_2_43() { frees_are_seen_with forky; }

# replace_text FILE OLD NEW: the two are of one length.
replace_text() { perl -0777 -pi -e "s/\\Q$2\\E/$3/g" "$1"; }

test_a_glibc_of_the_future() {
	cp "$(gcc -print-file-name=libc.so.6)" libc.so.6
	replace_text libc.so.6 "release version $(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)" 'release version 2.99'
	record 139 -- env LD_LIBRARY_PATH=. "$WORKLOADS/heap_cases" in_a_fast_bin
	the_crash '.cause.confidence == "likely" and any(.gaps[]; test("glibc 2.99"))'
}

test_another_allocator_makes_a_null_unsure() {
	need musl-gcc
	echo '#include <stdlib.h>
		int *volatile global;
		__attribute__((noipa)) int first_of(int **list) { return **list; }
		int main(int argc, char **argv) { return argc > 1 ? first_of(calloc(1, atoi(argv[1]))) : *global; }' >prog.c
	musl-gcc -O2 -g prog.c -o prog
	record 139 -- sh -c './prog 8192; ./prog 8; ./prog'
	crashes 'map([.cause.kind, .cause.confidence, any(.gap_codes[]; . == "allocator_unknown")]) ==
		[["null_deref", "likely", true], ["null_deref", "likely", true], ["null_deref", "certain", false]]'
}

test_go_1_27_and_later() {
	need_root
	fetch forky golang-1.27-go golang-1.27-src
	GOROOT=$root/usr/lib/go-1.27 CGO_ENABLED=0 "$root/usr/lib/go-1.27/bin/go" build -ldflags='-s -w' \
		-o app "$TOP/tests/runtimes/inlined.go"
	record 2 -- ./app
	the_crash '[.frames[:3][] | [.function, .line]] == [["main.left", 9], ["main.admit", 12], ["main.main", 14]] and .gaps == []'
	if dumps_cores; then
		GOTRACEBACK=crash record 134 -- prlimit --core=unlimited ./app
		the_crash ".cause.kind == \"null_deref\" and .signature == $(segvmon report --json | jq .signature)" core*
	fi
	cp app future
	replace_text future go1.27 go1.99
	record 2 -- ./future
	the_crash '.cause.confidence == "likely" and any(.gaps[]; test("Go 1.99")) and all(.frames[]; .line == null) and functions[0] == "main.admit"'
}

run_test "$@"
