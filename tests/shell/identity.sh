#!/bin/bash
# One bug has one identity, and two bugs have two.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# two_bugs KEYS: "./prog" and "./prog other" differ in each of those, and agree with themselves.
two_bugs() {
	record 0 -- sh -c './prog; ./prog other; ./prog; ./prog other; true'
	crashes "length == 4 and (map([$1]) | .[:2] == .[2:] and (.[:2] | transpose | all(all(. != null) and .[0] != .[1])))"
}

test_methods_of_one_name() {
	local flags

	echo 'static int *volatile null;
		namespace { struct Login { static void handle() { *null = 1; } }; struct Upload { static void handle() { *null = 2; } }; }
		int main(int argc, char **) { if (argc > 1) Upload::handle(); else Login::handle(); return *null; }' >prog.cc
	for flags in -O0 '-O1 -fno-tree-tail-merge -fno-crossjumping -fno-if-conversion'; do
		# shellcheck disable=SC2086 # several flags
		g++ -g $flags prog.cc -o prog
		two_bugs '.signature, .fingerprint'
		segvmon report --json | jq .fingerprint >>seen
	done
	crashes '.[0].frames[0] | .inlined and .function == "(anonymous namespace)::Login::handle"'
	same "$(sort -u seen | wc -l)" 2
}

test_names_that_look_like_a_runtimes() {
	local name

	for name in core::step __pyx_pf_step rust_step; do
		echo "static int *volatile null; namespace core { void step1() { *null = 1; } void step2() { *null = 2; } }
			extern \"C\" { void ${name#*::}1() { *null = 3; } void ${name#*::}2() { *null = 4; } }
			int main(int argc, char **) { void (*volatile job)() = argc > 1 ? ${name}2 : ${name}1; job(); }" >prog.cc
		g++ -O1 prog.cc -o prog
		two_bugs '.signature, .fingerprint'
		crashes "map(.function) == [\"${name}1\", \"${name}2\"]" --group
	done
}

test_a_kind_that_needs_dwarf_changes_no_signature() {
	echo 'int second(char *map) { return map[1]; }
		int last(char *text, long length) { return text[length - 1]; }
		int main(int argc, char **argv) { return argc > 1 ? last(0, 0) : second((char *)-1); }' >prog.c
	gcc prog.c -o prog
	record 0 -- sh -c './prog; ./prog other; true'
	segvmon report --json | jq .signature >without
	gcc -g prog.c -o prog
	record 0 -- sh -c './prog; ./prog other; true'
	crashes 'map(.cause | [.kind, .expression]) == [["error_pointer", "map"], ["null_deref", "text"]]'
	same "$(segvmon report --json | jq .signature)" "$(cat without)"
}

test_failed_checks_of_glog() {
	echo '#include <glog/logging.h>
		__attribute__((noinline)) void load(int port) { CHECK(port > 1024); }
		__attribute__((noinline)) void bill(int owed) { CHECK_LT(owed, 0); }
		int main(int argc, char **) { if (argc > 1) bill(argc); load(argc); }' >prog.cc
	g++ -O1 -g prog.cc -lglog -o prog
	two_bugs '.signature, .fingerprint'
	crashes 'map(.function)[:2] == ["load", "bill"] and any(.[0].frames[]; .role == "giving_up")'
	segvmon report --crash 1 >out
	has out 'Source +prog.cc:2:'
}

test_own_helpers_are_passed_over() {
	echo '#include <stdio.h>
		#include <stdlib.h>
		void stop_fatally(const char *why) { puts(why); abort(); }
		void die(const char *why) { stop_fatally(why); }
		void check(int argc) { if (argc == 1) die("one");
			if (argc == 2) die("two"); }
		void abort_job(void) { abort(); }
		void on_failure(const char *why, int argc) { if (argc == 4) abort(); }
		int main(int argc, char **argv) { check(argc); on_failure("why", argc); abort_job(); }' >prog.c
	gcc -g prog.c -o prog
	two_bugs .signature
	crashes 'all(.function == "check")'
	record 0 -- sh -c './prog 2 3; ./prog 2 3 4; true'
	crashes 'map(.function) == ["abort_job", "on_failure"]'
}

test_stripped_throws() {
	echo '#include <stdexcept>
		struct Full : std::exception { const char *what() const noexcept override { return "no room"; } };
		__attribute__((noipa)) void load() { throw Full(); }
		__attribute__((noipa)) void save() { throw Full(); }
		int main(int argc, char **) { argc > 1 ? load() : save(); }' >prog.cc
	g++ -O2 -s -static-libstdc++ -static-libgcc prog.cc -o prog
	two_bugs .signature
	crashes 'all(.exception == {type: "Full", message: "no room"} and (.cause.summary | test("uncaught Full")))'
	clang++ -O2 -w -stdlib=libc++ prog.cc -o prog
	record 134 -- ./prog
	the_crash '.exception == {type: "Full", message: "no room"}'
}

test_stripped_rust() {
	need rustc
	echo '#[inline(never)] fn pick(values: &[u32], at: usize) -> u32 { values[at] }
		#[inline(never)] fn other(values: &[u32], at: usize) -> u32 { values[at + 1] }
		fn main() { let n = std::env::args().count(); println!("{}", if n > 1 { other(&[1], n) } else { pick(&[1], n) }); }' >prog.rs
	PATH=/usr/bin:$PATH rustc -O -Cpanic=abort -Cstrip=symbols prog.rs
	two_bugs .signature
	crashes '.[0].exception.message | test("the len is 1 but the index is 1")'
}

test_go_panics() {
	need go
	echo 'package main
		import ("os"; "runtime/debug")
		func bill() { panic("out of balance") }
		func login() { panic("no user") }
		func main() { debug.SetTraceback("crash"); if len(os.Args) > 1 { login() }; bill() }' >prog.go
	go build prog.go
	two_bugs '.signature, .fingerprint'
	crashes '.[0] | any(functions[]; . == "main.bill") and .exception.message == "out of balance"'
}

test_source_line_is_not_a_system_headers() {
	echo '#include <string.h>
		int main(int argc, char **argv) { char to[64]; memcpy(to, argv[argc], argc * 32); return to[argc]; }' >prog.c
	gcc -O2 -g -D_FORTIFY_SOURCE=2 prog.c -o prog
	record 139 -- ./prog
	the_crash 'any(.frames[]; .role == "support" and (.file | tostring | test("string_fortified")))'
	segvmon report >out
	has out 'Source +prog.c:2:'
}

# burst COMMAND: it runs while the recorder is stopped, on one CPU.
burst() {
	start -m 64K -- sh -c "$(when_told taskset -c 0 sh -c "$1; touch over")"
	go_while_stopped
	finish 0
	rm go over
}

test_a_shed_crash_is_no_new_bug() {
	record 0 -o one -- "$WORKLOADS/workers" 1
	segvmon report -i one --json | jq -r .fingerprint >known
	burst "$WORKLOADS/workers 8"
	crashes 'length == 8 and any(.gap_codes | index("evidence_shed"))
		and (map([.signature, .fingerprint]) | unique | length == 1 and all(.[0][]; . != null))'
	exits 0 segvmon report --fail-on-crash --ignore known
	same "$(segvmon report --json --last | jq .signature)" "$(segvmon report --json -i one | jq .signature)"
}

test_a_shed_crash_hides_no_new_bug() {
	record 0 -o one -- "$WORKLOADS/workers" 1
	segvmon report -i one --json | jq -r .fingerprint >known
	burst "$WORKLOADS/workers 5; $SCENARIOS failed_assertion; $WORKLOADS/heap_cases cleared_by_its_destructor"
	crashes '.[5] | .signature == null and .fingerprint == null'
	crashes '.[6].cause | .kind == "use_after_free" or .confidence == "likely"'
	crashes 'any(.key == "unknown" and .signature == null)' --group
	exits 2 segvmon report --fail-on-crash --ignore known
	has err 'crash 6 may be new'
	segvmon export --crash 6 --to=bundle -o bundle
	the_crash '.signature == null' -i bundle
}

test_site_limit_goes_by_the_real_stack() {
	echo '#include <stdlib.h>
		void warm_up(int depth) { if (depth) warm_up(depth - 1); }
		void check(void) { volatile char message[1024]; message[0] = 0; abort(); }
		int main(int argc, char **argv) { warm_up(argc > 1 ? atoi(argv[1]) : 0); check(); }' >prog.c
	gcc prog.c -o prog
	# shellcheck disable=SC2016 # for the inner shell
	record 0 --site-limit 3/h -- sh -c 'for depth in $(seq 12); do ./prog $depth; done; true'
	crashes 'length == 12 and (map(.signature) | unique | length == 1) and (map(select(.gap_codes | index("abridged") | not)) | length == 3)'
}

test_abridged_crashes_of_a_stripped_static_program() {
	echo '#include <cassert>
		#include <stdexcept>
		int main(int argc, char **) { assert(argc == 1); throw std::runtime_error("no"); }' >prog.cc
	g++ -O2 -s -static prog.cc -o prog
	record 0 --site-limit 1/h -- sh -c './prog; ./prog other; ./prog; ./prog other; true'
	crashes '(map(.signature) | .[:2] == .[2:] and .[0] != .[1]) and all(.[2:][]; .gap_codes | index("abridged"))'
}

test_a_wrapper_is_no_second_crash() {
	need strace
	record 139 -- timeout 60 unshare -f "$SCENARIOS" made_up_address
	has err '^segvmon: 1 crash, nothing lost'
	the_crash '.process.comm == "scenarios-gcc"' --last
	record 134 -- strace -o /dev/null "$SCENARIOS" plain_abort
	the_crash '.process.comm == "scenarios-gcc"'
}

test_a_parent_that_aborts_has_crashed() {
	echo '#include <stdlib.h>
		#include <sys/wait.h>
		#include <unistd.h>
		int main(void) { if (fork()) wait(0); abort(); }' >prog.c
	gcc prog.c -o prog
	record 134 -- ./prog
	has err '^segvmon: 2 crashes, nothing lost'
	record 139 -- sh -c "$SCENARIOS plain_abort; kill -SEGV \$\$"
	stats '.crashes == 2'
}

test_a_librarys_bug_in_two_programs() {
	echo 'int *volatile null; int main(void) { return *null; }' | gcc -shared -fPIC -xc - -o libbug.so
	gcc "$PWD/libbug.so" -o alpha
	cp alpha omega
	record 139 -- sh -c './alpha; ./omega'
	the_crash '.count == 2 and .comm == null and .programs == ["alpha", "omega"]' --group
	segvmon report --group >out
	has out '2 programs'
	has out '^ +in alpha, omega$'
}

test_every_output_names_the_same_place() {
	need /usr/bin/python3
	printf '%s\n' 'import ctypes' 'def parse(): ctypes.string_at(8, 16)' 'parse()' >job.py
	record 139 --events events -- /usr/bin/python3 job.py
	segvmon export --scrub --to=bundle -o bundle
	the_crash '.function == "parse"' --group
	the_crash '.function == "parse" and (.summary | test("under parse at job.py:2"))' --group -i bundle
	holds '.[0].code.function.name == "parse"' <events
}

run_test "$@"
