#!/bin/bash
# segvmon snapshot: the threads of a live process, which must notice nothing.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

target=''

# One letter for each thread, sorted.
states() { cat "/proc/$target"/task/*/stat | sed 's/.*) //' | cut -c 1 | sort | tr -d '\n'; }
is_in() { [ -s ready ] && [[ $(states) =~ ^$1$ ]]; }

# hang STATES MODE...
hang() {
	need_root
	rm -f ready
	spawn "${PROGRAM:-$WORKLOADS/hangs}" "${@:2}" >ready
	target=$!
	eventually is_in "$1"
}

# the_snapshot FILTER
the_snapshot() {
	exits 0 segvmon snapshot -p "$target" --json
	same "$(cat err)" ''
	holds "def in(\$name): .threads | map(select(functions | index(\$name))); length == 1 and (.[0] | $1)" <out
}

test_deadlock() {
	hang SSS deadlock
	the_snapshot '.source == "snapshot" and .outcome == "running" and .signal == null and .signals == [] and .cause.kind == "hang"
		and (.deadlock | length) == 2 and all(.threads[]; .crashed | not) and .process.argv[1] == "deadlock"
		and in("load")[0].waits_for == in("save")[0].ns_tid and in("main")[0].waits_for == in("load")[0].ns_tid'
	mv out first
	exits 0 segvmon snapshot -p "$target"
	has out '^Snapshot 1 .* running$'
	has out 'Deadlock: loader\[[0-9]+\] in load waits for a mutex that saver'
	lacks out 'Crash'
	hang SSSSS deadlock 2
	the_snapshot ".signature == $(jq .signature first) and .fingerprint == $(jq .fingerprint first)"
}

test_a_slow_holder_is_no_deadlock() {
	hang SSS slow_holder
	the_snapshot '.cause.kind == "none" and .deadlock == [] and in("load")[0].waits_for == in("hold_and_sleep")[0].ns_tid'
}

test_running_threads() {
	hang 'RR[RS]S' busy
	for _ in 1 2 3; do
		the_snapshot '.cause.kind == "none" and all(.threads[]; .frames | length >= 3)
			and (in("compute") + in("watch_clock") | map(.state)) == ["running", "running"] and (in("tick") | length) == 1'
	done
}

test_no_wait_is_interrupted() {
	switches() { cat "/proc/$target"/task/*/status | grep ctxt_switches | cksum; }
	hang 'S{1002}' idle 1000
	switches >before
	the_snapshot '(in("serve") | length == 1001 and all(.syscall | test("^epoll"))) and .gap_codes - ["debug_info_missing"] == []'
	same "$(switches)" "$(cat before)"
}

into_a_small_pipe() {
	python3 -c 'import fcntl; fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 4096)'
	"$@"
}

# More mappings than the kernel lists in one read, and more bytes than the pipe holds.
test_a_large_process_and_a_slow_reader() {
	hang SS many_mappings
	into_a_small_pipe timeout 60 "$SEGVMON" snapshot -p "$target" -o - | dd bs=1 status=none >large.data
	(($(wc -c <large.data) > 8192)) || fail "the recording is too small to show anything"
	exits 0 segvmon report --json large.data
	same "$(cat err)" ''
	holds '.[0] | (.threads | length) == 2 and .gap_codes - ["debug_info_missing"] == []' <out
}

test_an_uninterruptible_thread() {
	hang DS uninterruptible
	the_snapshot 'in("wait_for_child") | length == 1 and .[0].state == "uninterruptible"'
}

test_a_thread_that_is_stuck_with_the_lock() {
	need_root
	[ -n "${GUEST:-}" ] || skip "it would hold up every ps on the machine, so it runs in a guest"
	touch slow
	spawn unshare -mpf --kill-child sh -c "$WORKLOADS/slowfs slow 50 && echo x >slow && exec $WORKLOADS/hangs stuck_with_lock" >ready
	eventually test -s ready
	read -r target <"/proc/$!/task/$!/children" || true
	eventually is_in DSS
	exits 0 segvmon snapshot -p "$target" --json
	has err 'stuck with the lock'
	holds '.[0] | (.threads | map(.state) | sort) == ["sleeping", "sleeping", "uninterruptible"]
		and (.gap_codes | index("mappings_incomplete"))' <out
	is_in DSS
}

test_a_stopped_process_stays_so() {
	hang SS idle
	kill -STOP "$target"
	eventually is_in TT
	the_snapshot 'in("serve")[0].state == "stopped"'
	is_in TT
}

test_the_first_thread_has_ended() {
	hang SZ first_has_ended
	the_snapshot '(functions | index("serve")) and (.threads | map(.state) | sort) == ["exiting", "sleeping"]'
}

test_its_recording() {
	cp "$WORKLOADS/hangs" program
	PROGRAM=./program hang SSS deadlock
	rm program
	exits 0 segvmon snapshot -p "$target" -o hung.data
	mv out printed
	segvmon snapshot -p "$target" -o - | segvmon report --json - | holds 'length == 1 and .[0].cause.kind == "hang"'
	kill "$target"
	exits 0 segvmon report hung.data
	same "$(head -n -1 out)" "$(cat printed)"
	has out '^1 snapshot, nothing lost'
	the_crash 'functions | index("load")' hung.data
	exits 0 segvmon report --fail-on-crash hung.data
	stats '.crashes == 0' hung.data
	exits 0 segvmon export --to=bundle --scrub -o hung.bundle hung.data
	exits 0 segvmon report --fail-on-crash hung.bundle
	has out 'deadlocked: loader'
	exits 0 segvmon export --to=events -o - hung.data
	same "$(cat out)" ''
}

test_secrets() {
	local mode

	for mode in key dontdump_key undumpable_key; do
		TOKEN=token-S3CRET-value hang SS $mode
		exits 0 segvmon snapshot --json -p "$target" -o $mode.data
		has out hold_key
		"$BUILD/tests/unpack" <$mode.data >>out
		lacks out S3CRET
		if [ $mode = key ]; then has out made-up-KEY-1234; else lacks out KEY-1234; fi
	done
}

test_python() {
	need_root
	spawn /usr/bin/python3 -c 'import time
def wait_for_job(): print(flush=True); time.sleep(600)
wait_for_job()' >ready
	target=$!
	eventually is_in S
	the_snapshot '.script_frames | map([.function, .line]) == [["wait_for_job", 2], ["<module>", 3]]'
}

test_goroutines() {
	[ -z "${GUEST:-}" ] || skip "a guest is too slow to build Go"
	need go
	go build -ldflags='-s -w' -o app "$TOP/tests/runtimes/cases.go"
	PROGRAM=./app hang 'S+' parked
	the_snapshot '.goroutines | map(.waits_in) == ["time.Sleep", "runtime.chanrecv1"]'
}

test_in_other_namespaces() {
	need_root
	mkdir inner
	# shellcheck disable=SC2016 # for sh
	spawn unshare -mpf --kill-child sh -c 'mount -t tmpfs x inner; cp "$0" inner; exec inner/hangs deadlock' "$WORKLOADS/hangs" >ready
	eventually test -s ready
	target=$(pgrep -P $!)
	eventually is_in SSS
	the_snapshot '.process.ns_pid == 1 and (.deadlock | length == 2 and max < 10) and (in("save") | length) == 1'
}

# ends_at CALL: the target is killed as the snapshot makes its first system call of that name.
ends_at() {
	hang SS idle
	ASAN_OPTIONS=detect_leaks=0 gdb -batch -return-child-result -ex "tcatch syscall $1" -ex run \
		-ex "shell kill -KILL $target; while grep -qs VmRSS /proc/$target/task/*/status; do sleep 0.02; done" \
		-ex continue --args "$SEGVMON" snapshot -p "$target"
}

test_a_process_that_ends_meanwhile() {
	need gdb
	exits 1 ends_at pipe2
	has err 'ended or ran exec while its threads were being copied'
	exits 0 ends_at socketpair
	has err 'warning: process [0-9]+ has just ended'
	has out ' serve'
}

test_refusals() {
	exits 129 segvmon snapshot
	has err 'name one process with -p'
	exits 129 segvmon snapshot -p 1,2
	need_root
	exits 1 segvmon snapshot -p 4194303 -o none.data
	has err 'there is no process 4194303'
	[ ! -e none.data ]
	hang SS idle
	exits 1 as_nobody ./segvmon-copy snapshot -p "$target"
	has err 'needs privilege'
	exits 1 segvmon snapshot -p "$target" -o absent/hung.data
	has err 'absent/hung.data'
}

run_test "$@"
