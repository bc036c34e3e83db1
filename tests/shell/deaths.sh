#!/bin/bash
# Deaths that are no fault: panics, sanitizers' reports, hangs and limits; and the endings that only look like them.
# shellcheck disable=SC2016 # the variables in single quotes are for inner shells and jq
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

programs=$TOP/tests/deaths
go=${GO:-go}

# run_each PROGRAM CASE...: a script that runs each with a log of its own.
run_each() { echo "for name in ${*:2}; do $1 \$name 2>\$name.log; done"; }

test_rust_panics_and_those_that_are_caught() {
	need rustc
	"${RUSTC:-/usr/bin/rustc}" -O -g "$programs/panics.rs" -o app 2>build.log
	strip -o stripped app
	record 101 -- sh -c "$(run_each ./app settle unwrap joined caught thread exit none)
		mkdir again; cd again; $(run_each ../stripped settle none exit caught thread); cd ..
		RUST_BACKTRACE=1 ./app caught 2>traced.log; ./app settle 2>/dev/null"
	stats '.crashes == 5 and .undecided == 0'
	crashes 'all(.cause.kind == "panic" and .signal == null and .outcome == "exited" and .signals == [])'
	crashes '.[:3] | map([.function, .exception.message]) == [["panics::settle", "the ledger is off by 2"],
		["panics::find_user", "called `Option::unwrap()` on a `None` value"], ["panics::main", "the worker failed: Any { .. }"]]'
	crashes '(.[:3] | map(.signature) | unique | length == 3) and (.[0].frames | last | .line == 8 and .found_by == "message")'
	crashes '.[3].exception.message == .[0].exception.message and .[3].signature != null'
	# With no message there is no place, and so no identity that could stand for another bug.
	crashes '.[4] | .function == null and .signature == null and .fingerprint == null'
	exits 2 segvmon report --fail-on-crash
	lacks out ledger
}

go_panics_with() {
	need_root
	CGO_ENABLED=0 "$1" build -o app "$programs/panics.go"
	record 2 -- sh -c "$(run_each ./app settle crowd again library index asleep map recovered exit)
		for name in settle asleep; do ./app \$name 2>/dev/null; done"
	stats '.crashes == 9 and .undecided == 0'
	crashes 'map(.function) == ["main.settle", "main.settle", "main.settle", "main.pad", "main.pick", "main.lockTwice", "main.count",
		"main.settle", "main.lockTwice"] and all(.cause.kind == "panic")'
	crashes 'map(.exception.message) | .[0] == "the ledger is out of balance" and .[7] == .[0] and (.[4] | test("out of range"))
		and .[5] == "all goroutines are asleep - deadlock!" and .[8] == .[5] and .[6] == "concurrent map writes"'
	crashes 'map(.signature) | .[0] == .[1] and .[0] == .[2] and .[0] == .[7] and .[5] == .[8] and (unique | length) == 5'
	segvmon report --crash 6 >text
	has text '^ +Goroutines .*goroutine 1 .*sync.\(\*Mutex\).Lock < main.lockTwice panics.go:28'
	has text '3 goroutines .*< main.await panics.go:22'
}

test_go_panics_and_fatal_errors() {
	need "$go"
	go_panics_with "$go"
}

test_go_dies_of_a_signal() {
	need_root
	need "$go"
	"$go" build -o app "$programs/panics.go"
	record 2 -- sh -c './app sleep 2>log & until [ -e asleep ]; do sleep 0.01; done; kill -QUIT $!; wait $!
		GOTRACEBACK=crash ./app crowd 2>/dev/null; exit 2'
	crashes '.[0] | .signal == "SIGQUIT" and .outcome == "exited" and (.last_words | test("^SIGQUIT: quit"))'
	crashes '.[1].cause | .kind == "abort" and (.summary | test("the ledger is out of balance"))'
}

test_go_1_27_panics() {
	local root

	root=$(SUITE=forky "$TOP/tests/shell/lib/unpack-packages" golang-1.27-go golang-1.27-src) || skip "Go 1.27 could not be fetched"
	GOROOT=$root/usr/lib/go-1.27 go_panics_with "$root/usr/lib/go-1.27/bin/go"
}

test_go_tests_that_fail_time_out_or_panic() {
	need_root
	need "$go"
	"$go" test -c -vet=off -o app "$programs/ledger_test.go"
	record 2 -- sh -c './app -test.run Fails; ./app -test.run Hangs -test.timeout 1s; ./app -test.run Panics'
	crashes 'map(.function | sub(".*[.]"; "")) == ["waitForever", "pick"]'
}

test_a_loop_of_panics_is_limited_and_keeps_its_identity() {
	need_root
	need "$go"
	"$go" build -o app "$programs/panics.go"
	record 2 --site-limit 1/h -- sh -c 'for name in settle settle settle index; do ./app $name 2>/dev/null; done'
	crashes 'map(any(.gap_codes[]; . == "abridged")) == [false, true, true, false] and all(.cause.kind == "panic")'
	crashes 'all(map(.signature), map(.fingerprint); .[0] == .[1] and .[0] == .[2] and .[0] != .[3] and all(. != null))'
}

sanitizers_of() {
	local kind

	for kind in address thread undefined; do
		"$1" -O1 -g -pthread -fsanitize=$kind -fno-sanitize-recover=all "$programs/sanitized.c" -o $kind
	done
	record 1 -- env {ASAN,TSAN,UBSAN}_OPTIONS=symbolize=0 sh -c "$(run_each ./address row name leak none)
		$(run_each ./undefined fee none); $(run_each ./thread race none); ./address row 2>/dev/null"
	crashes 'map([.exception.type, .function, (.exception.message | split(", by")[0] | split(":")[0])]) == [
		["AddressSanitizer", "fill_row", "heap-buffer-overflow"], ["AddressSanitizer", "copy_name", "heap-buffer-overflow"],
		["LeakSanitizer", "make_session", "detected memory leaks"],
		["UndefinedBehaviorSanitizer", "add_fee", "signed integer overflow"], ["ThreadSanitizer", "count_hit", "data race"],
		["AddressSanitizer", "fill_row", "heap-buffer-overflow"]] and all(.cause.kind == "sanitizer")'
	crashes 'map(first(.frames[] | select(.role == "user")).line) == [16, 22, 29, 35, 40, 16]'
	crashes 'map(.signature) | .[0] == .[5] and (unique | length) == 5'
	record 134 -- env ASAN_OPTIONS=symbolize=0:abort_on_error=1 ./address row
	the_crash '.cause.kind == "abort" and (.cause.summary | test("AddressSanitizer reported .heap-buffer-overflow"))'
}

test_sanitizers_of_gcc() { sanitizers_of gcc; }
test_sanitizers_of_clang() { sanitizers_of clang; }

test_ordinary_failures_leave_no_record() {
	echo 'int main(int argc, char **argv) { return atoi(argv[1]); }' | gcc -w -x c - -o app
	record 101 -- sh -c 'for status in 1 2 23 66 101; do ./app $status; sh -c "exit $status"; done'
	stats '.crashes == 0 and .undecided == 0'
	[ "$(stat -c %s segvmon.data)" -lt 1000 ] || fail "something was recorded"
}

test_hangs() {
	record 0 -- "$WORKLOADS/stops" lock-die-term lock-die-kill lock-note-both held-block-both spin-block-both idle-note-both \
		parent-note-both join-die-term
	crashes 'length == 8 and all(.cause.kind == "hang" and .outcome == "killed")'
	crashes 'map({ (.process.comm): [.function, .signal, (.deadlock | length)] }) | add == {
		"lock-die-term": ["load", "SIGTERM", 2], "lock-die-kill": ["load", "SIGKILL", 2], "lock-note-both": ["load", "SIGKILL", 2],
		"held-block-both": ["save", "SIGKILL", 0], "spin-block-both": ["spin", "SIGKILL", 0], "idle-note-both": ["rest", "SIGKILL", 0],
		"parent-note-bot": ["spin", "SIGKILL", 0], "join-die-term": ["be_victim", "SIGTERM", 2] }'
	crashes 'map(.process.comm) | sort == ["join-die-term", "lock-die-term"]' --signal term
	crashes 'map(select(.function == "load")) | all(map(.signature), map(.fingerprint); unique | length == 1 and .[0] != null)'
	crashes '.[] | select(.process.comm == "spin-block-both") | .cause | .culprit.comm == "stops" and
		(.summary | test("still running in spin. stops\\[[0-9]+\\] ended it with SIGKILL, [0-9.]+ m?s after asking"))'
}

test_stops_that_are_no_hangs() {
	record 0 -- "$WORKLOADS/stops" held-die-term held-die-kill spin-die-term idle-die-kill idle-deaf-both idle-obey-both idle-note-rush \
		init-die-both init-again-both
	stats '.crashes == 0 and .undecided == 0'
}

test_a_deadlock_among_1000_threads_keeps_its_stacks() {
	record 0 -- "$WORKLOADS/stops" crowd-die-term
	the_crash '.deadlock as $cycle | [.threads[] | select(.ns_tid | IN($cycle[])) | first(.frames[] | select(.role == "user")).function]
		| sort == ["load", "save"]'
}

test_limits_and_quit() {
	record 131 -- env --default-signal=XFSZ,QUIT sh -c 'prlimit --fsize=4096 head -c 9999 /dev/zero >big
		prlimit --cpu=1:9 sh -c "while :; do :; done" & prlimit --cpu=1 sh -c "while :; do :; done"; wait
		prlimit --fsize=4096 env --ignore-signal=XFSZ head -c 9999 /dev/zero >big
		sh -c "trap \"exit 0\" QUIT; kill -QUIT \$\$"; kill -QUIT $$'
	crashes 'map([.signal, .cause.kind]) | sort == [["SIGKILL", "resource_limit"], ["SIGQUIT", "sent_by_process"],
		["SIGXCPU", "resource_limit"], ["SIGXFSZ", "resource_limit"]]'
	crashes '(.[0].cause.summary | test("limit of 4 KiB on its size")) and all(.[1:3][]; .cause.summary | test("limit of 1(.0+)? s on CPU time"))'
}

test_last_words_from_standard_output() {
	cat >talk.sh <<-'END'
		echo start; for i in 1 2 3 4 5; do echo retrying; done; printf "$1"; kill -SEGV $$
	END
	record 139 -- sh -c 'sh talk.sh "giving up\n" >a 2>/dev/null; sh talk.sh "\1\2\3" >b 2>/dev/null; sh talk.sh "" >/dev/null 2>c
		{ echo of another; sleep 0.1; sh -c "echo unseen >&2; kill -SEGV \$\$" 2>/dev/null; } >d'
	crashes 'map([.last_words, .last_words_stream]) ==
		[["start\nretrying\n[repeated 4 more times]\ngiving up\n", "stdout"], [null, null], [null, null], [null, null]]'
}

test_last_words_keep_the_headline_of_a_long_dump() {
	cat >dump <<-'END'
		echo "panic: not followed by a dump"; i=0; while [ $((i += 1)) -le 300 ]; do echo "log line $i"; done
		printf 'panic: out of balance\n\ngoroutine 1 [running]:\n'
		i=0; while [ $((i += 1)) -le 3000 ]; do echo "frame $i"; done; kill -ABRT $$
	END
	record 134 -- sh -c 'exec sh dump 2>log >&2'
	the_crash '.last_words | startswith("panic: out of balance\n") and test("\n\\[[0-9]+ lines left out\\]\n") and endswith("frame 3000\n")
		and length < 7300'
	segvmon report >text
	has text 'Last words +panic: out of balance'
	has text 'frame 3000'
}

run_test "$@"
