#!/bin/bash
# The whole process: its threads, last words, exceptions and surroundings, and what is kept private.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

WHOLE=$WORKLOADS/whole_process

unpacked() { "$BUILD/tests/unpack" <segvmon.data >unpacked; }

test_5000_threads_are_listed_and_the_odd_one_has_its_stack() {
	record 139 -- "$WHOLE" crowd 5000
	the_crash '(.threads | length == 5001) and (.gap_codes | index("thread_stacks_left_out"))
		and (.threads[1:] | all(.state == "sleeping"))
		and (.threads[] | select(.comm == "odd") | .syscall == "clock_nanosleep" and (functions | index("odd_one_out")))'
	segvmon report >out
	has out 'odd_one_out'
	(($(wc -l <out) < 80))
}

test_a_small_ring_sheds_the_other_threads_first() {
	need taskset
	# The recorder cannot drain while it is stopped.
	start -m 128K -- taskset -c 0 sh -c "$(when_told "$WHOLE" crowd 1000)"
	kill -STOP "$recorder"
	touch go
	eventually grep -q ') Z ' "/proc/$(pgrep -P "$recorder" -x whole_process || eventually pgrep -P "$recorder" -x whole_process)/stat"
	finish 139 CONT
	the_crash 'functions[0] == "crash" and (functions | index("main")) and (.gap_codes | index("evidence_shed") | not)
		and (.gap_codes | index("thread_stacks_left_out"))'
}

test_an_ordinary_threaded_exit_leaves_nothing() {
	record 0 -- "$WHOLE" clean_exit
	stats '.crashes == 0 and .undecided == 0'
	(($(stat -c %s segvmon.data) < 1024))
}

test_a_lone_thread_makes_a_small_record() {
	record 139 -- "$WHOLE" alone
	(($(stat -c %s segvmon.data) < 32768))
	record 139 -- /usr/bin/python3 -c 'import ctypes; ctypes.string_at(0)'
	(($(stat -c %s segvmon.data) < 32768))
}

test_two_hangs_get_two_fingerprints() {
	record 134 -- sh -c "$WHOLE hang saver; $WHOLE hang flusher; $WHOLE hang saver"
	crashes 'all(.deadlock | length == 2) and all(.cause.kind == "sent_by_process" and (.cause.summary | test("deadlocked") and (test("innocent") | not)))
		and (map(.fingerprint) | .[0] == .[2] and .[0] != .[1]) and (map(.uuid) | unique | length == 3)'
}

test_surroundings() {
	mkdir 'a dir'
	record 139 -- sh -c "cd 'a dir'; $WHOLE alone 'two words' ''; exit \$?"
	the_crash "(.process | .argv[1:] == [\"alone\", \"two words\", \"\"] and .cwd == \"$PWD/a dir\"
		and .parent.comm == \"sh\" and .uptime_ns > 0)"
	segvmon report >out
	has out "alone 'two words' ''"
}

test_a_deep_stack_is_followed_to_its_end() {
	record 134 -- "$WHOLE" deep
	the_crash '(functions | index("main")) and .gaps == []'
	record 134 --stack-size 32K -- "$WHOLE" deep
	the_crash '.gap_codes == ["stack_not_copied"]'
}

test_last_words_are_the_last_whole_lines() {
	record 134 -- "$WHOLE" speak 1000
	the_crash '.last_words | length <= 4096 and length > 4000 and startswith("line 8") and endswith("line 999 of what it had to say\n")'
	record 134 -- "$WHOLE" speak 0
	the_crash '.last_words == null'
}

test_last_words_of_a_pipe_have_their_end_or_are_unread() {
	record 0 -- sh -c "for lines in 100 200 300 450 600 1200; do $WHOLE drained \$lines; done; true"
	crashes 'length == 6 and .[0].last_words and all(if .last_words then .last_words | endswith("the end\n")
		else .gap_codes | index("last_words_unread") end)'
}

test_the_environment_is_never_recorded() {
	local command

	export DB_PASSWORD=hunter2-3f9c1b7e-swordfish
	for command in "$WHOLE alone" "$WHOLE crowd 4" "$WHOLE deep" "exec bash -c 'kill -SEGV \$\$'" \
		"/usr/bin/python3 -c 'import ctypes, os; ctypes.memmove(0, os.environb[b\"DB_PASSWORD\"], 1)'"; do
		rm -f segvmon.data
		segvmon record -- sh -c "$command" 2>err || true
		stats '.crashes == 1'
		unpacked
		lacks unpacked 'hunter2|swordfish'
	done
}

test_stack_size_0_copies_no_memory() {
	record 134 --stack-size 0 -- "$WHOLE" speak 3 private-argument
	the_crash '.last_words == null and .process.argv == []'
	unpacked
	lacks unpacked 'private-argument|had to say'
}

test_rust_panic() {
	need /usr/bin/rustc
	echo 'fn check(n: usize) { if n > 0 { panic!("{} jobs are left", n + 6); } }
		fn main() { check(std::env::args().count()); }' >prog.rs
	/usr/bin/rustc -g -C panic=abort prog.rs
	record 134 -- ./prog
	the_crash '.exception.message == "7 jobs are left" and (.cause.summary | contains("7 jobs are left"))'
	segvmon report | sed -n 1,12p >out
	has out 'prog::check'
}

test_exceptions_of_both_libraries() {
	local compiler

	echo '#include <stdexcept>
		#include <string>
		struct Full : std::runtime_error { using runtime_error::runtime_error; };
		int main(int argc, char **) {
			std::exception_ptr kept;
			try { throw Full("pool " + std::to_string(argc)); } catch (...) { if (argc == 1) throw; kept = std::current_exception(); }
			std::rethrow_exception(kept);
		}' >prog.cc
	for compiler in g++ 'clang++ -stdlib=libc++' 'g++ -static'; do
		$compiler -O2 prog.cc -o prog
		record 134 -- sh -c './prog 2>/dev/null; ./prog again 2>/dev/null'
		crashes 'map(.exception) == [{type: "Full", message: "pool 1"}, {type: "Full", message: "pool 2"}]
			and all(.cause.summary | contains("uncaught Full"))'
	done
}

test_the_core_has_every_thread_and_no_stale_global() {
	local command

	need gdb
	record 139 -- "$WHOLE" crowd 3
	exits 0 segvmon export --to=core -o 'my core'
	command=$(sed -n 's/^segvmon: open it with: //p' err)
	eval "$command -batch -nx -ex 'thread apply all bt' -ex 'print banner' -ex 'print generation'" >out 2>&1 || true
	same "$(grep -c '^Thread ' out)" 4
	has out ' odd_one_out '
	has out '"a constant"'
	lacks out '= 1111'
	has out '= 2222|Cannot access memory'
}

run_test "$@"
