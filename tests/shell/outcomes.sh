#!/bin/bash
# Crash, handled or undecided: every story of the outcomes workload, with more and less evidence.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# A handler that leaves for another stack is told from a long jump only by its blocked signal, if at all.
on_fiber='crash_(exits|aborts)_on_fiber'

# tell_stories 'FLAGS' TIMES RECORD-OPTIONS...: records them, and writes a line for each run to "runs".
tell_stories() {
	local flags=$1 times=$2 story i nr=0

	mkdir bin
	cp "$WORKLOADS/outcomes" bin
	# Each run has a command name of its own.
	for story in $(bin/outcomes); do
		for ((i = 0; i < times; i++)); do
			ln -s outcomes bin/$((++nr))
			echo "bin/$nr $story $flags" >>script
			echo "{\"story\": \"$story\", \"comm\": \"$nr\"}" >>told
		done
	done
	record 0 "${@:3}" -- sh -c '. ./script; true'
	rm -r bin
	segvmon report --handled --json >listed 2>err
	jq -c --slurpfile listed listed '.comm as $comm | [$listed[] | select(.process.comm == $comm)] as $own |
		.crashes = [$own[] | select(.cause) | {address, gap_codes, function: .frames[0].function}] |
		.undecided = any($own[]; .outcome == "undecided") |
		.bug_handled = any($own[]; .outcome == "handled" and .si_code == 1)' told >runs
}

# none PATTERN CONDITION: of the runs whose stories match.
none() {
	jq -c --arg stories "$1" "select(.story | test(\$stories)) | select($2)" runs >wrong
	same "$(cat wrong)" ''
}

nothing_is_wrong() {
	[ -s runs ]
	none '^clean' '.crashes != []'
	none '^crash' '(.crashes | length) != 1 and (.undecided | not)'
	none '^crash' .bug_handled
}

# nearly_all_is_decided [nodefer]
nearly_all_is_decided() {
	nothing_is_wrong
	none "^(?!$on_fiber)crash" '.undecided or .crashes[0].address != "0x0"'
	none "^clean_(?!busy|blocked_exits_on_fiber|interrupted${1:+|exits_on_fiber})" .undecided
}

list_cases() { echo {whole,abridged,no_binary,no_stack}-{plain,altstack,nodefer}; }

run_case() {
	local flags=${1#*-}

	flags=${flags#plain}
	case ${1%-*} in
	whole)
		tell_stories "$flags" 1
		nearly_all_is_decided "${flags#altstack}"
		;;
	abridged)
		tell_stories "$flags" 2 --site-limit 1/h
		nearly_all_is_decided "${flags#altstack}"
		none "^(?!$on_fiber)crash" '.crashes[0].function != "bug"'
		has runs abridged
		;;
	no_binary)
		tell_stories "$flags" 1 --buildid-size 0
		nothing_is_wrong
		has runs binary_missing
		;;
	no_stack)
		tell_stories "$flags" 1 --stack-size 0
		nothing_is_wrong
		;;
	*) fail "there is no test $1" ;;
	esac
}

test_address_sanitizer() {
	local options

	echo 'int *volatile p; int main(void) { return *p; }' >prog.c
	gcc -g -fsanitize=address prog.c -o built
	for options in '--site-limit 1/h' '--stack-size 0' '--buildid-size 0 --buildid-dir none --site-limit 1/h'; do
		cp built prog
		# shellcheck disable=SC2086,SC2016 # options and their values; for the inner shell
		record 0 $options -- sh -c 'export ASAN_OPTIONS=symbolize=0; ./prog; ./prog; ./prog
			ASAN_OPTIONS=$ASAN_OPTIONS:abort_on_error=1 ./prog; rm prog'
		crashes 'map([.signal, .outcome]) == [range(3) | ["SIGSEGV", "exited"]] + [["SIGSEGV", "killed"]]'
		stats '.handled == 0 and .undecided == 0'
	done
}

test_threads_that_crash_together_are_not_handled() {
	record 0 -- sh -c "for i in \$(seq 40); do $WORKLOADS/outcomes crash_crowd_raises; $WORKLOADS/outcomes crash_crowd_exits; done; true"
	stats '.crashes == 80 and .handled == 0 and .undecided == 0'
}

test_a_handler_that_has_forked_need_not_linger() {
	record 137 -- sh -c "for i in \$(seq 20); do $WORKLOADS/endings child_kills_at_once; done"
	stats '.crashes == 20 and .handled == 0 and .undecided == 0'
	record 137 -- "$WORKLOADS/endings" recovers_then_child_kills
	stats '.crashes == 0 and .handled == 1 and .undecided == 0'
}

test_undecided_is_said_and_listed() {
	record 1 --stack-size 0 -- "$WORKLOADS/outcomes" crash_exits
	has err '1 undecided'
	lacks err 'nothing lost'
	stats '.crashes == 0 and .handled == 0 and .undecided == 1'
	exits 0 segvmon report --handled
	has out 'SIGSEGV.*outcomes.*bug'
}

test_a_site_counts_from_its_first_signal_to_its_last() {
	local first last

	record 139 -- "$WORKLOADS/barrier" 100
	segvmon report --handled --json | grep '^{"outcome":"handled"' >site
	first=$(grep -oP '"first_tai":\K[0-9]+' site)
	last=$(grep -oP '"last_tai":\K[0-9]+' site)
	stats '.handled == 100' --time "$((first + 1)),$((last - 1))"
	stats '.handled == 0' --time ",$((first - 1))"
	stats '.handled == 0' --time "$((last + 1)),"
}

test_a_log_gets_no_address_of_a_site() {
	need gcc
	gcc -x c -o probe - <<-'END'
		#include <setjmp.h>
		#include <signal.h>
		static sigjmp_buf back;
		static void leave(int signo) { siglongjmp(back, signo); }
		int main(void) { signal(SIGSEGV, leave); if (!sigsetjmp(back, 1)) ((void (*)(void))0x12345000)(); }
	END
	record 0 -- ./probe
	exits 0 segvmon report --handled --fail-on-crash --no-scrub
	has out 'SIGSEGV.*probe.* 0x12345000'
	exits 0 segvmon report --handled --fail-on-crash
	has out 'SIGSEGV.*probe'
	lacks out 0x12345000
}

test_seccomp_kills_one_thread() {
	record 139 -- "$WORKLOADS/endings" seccomp_then_crash
	crashes 'map([.signal, .outcome, .cause.kind]) | sort == [["SIGSEGV", "killed", "null_deref"], ["SIGSYS", "killed", "seccomp"]]'
}

test_rare_abort_through_the_helpers_of_a_common_one() {
	cat >prog.c <<-'EOF'
		#include <stdlib.h>
		void helper(int depth) { if (depth) helper(depth - 1); abort(); }
		void common(void) { helper(40); }
		void rare(void) { helper(40); }
		int main(int argc, char **argv) { argc > 1 ? rare() : common(); }
	EOF
	gcc -g -O0 prog.c -o prog
	record 134 --site-limit 1/h -- sh -c './prog; ./prog; ./prog; exec ./prog rare'
	crashes 'map(functions | index("rare") != null) == [false, false, false, true] and all(functions[-1] == "_start")'
}

run_test "$@"
