#!/bin/bash
# The recorder goes on while its standard error, its viewer or its cache is stuck or dead.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

has_other_viewer() { viewer >/dev/null && [ "$(viewer)" != "$1" ]; }
is_blocked_in() { grep -q "$1" "/proc/$(viewer)/wchan"; }
has_lines() { (($(grep -c -- "$2" "$1") >= $3)); }

# start_target SCRIPT: it runs when told, and then lives on.
start_target() {
	spawn sh -c "$(when_told sh -c "$1; touch over; exec sleep 600")" 2>/dev/null
	target=$!
}

kill_viewer() {
	local old

	old=$(viewer)
	kill -KILL "$old"
	eventually has_other_viewer "$old"
}

# The FIFO "pipe" stays open as descriptor 8.
open_pipe() { mkfifo pipe && exec 8<>pipe; }
fill_pipe() { tr '\0' '\n' </dev/zero | dd of=pipe bs=1 oflag=nonblock 2>/dev/null || true; }

record_with_full_stderr() {
	need_root
	open_pipe
	fill_pipe
	spawn "$SEGVMON" record "$@" 2>pipe 8<&-
	recorder=$!
	eventually test -e segvmon.data
}

test_unread_stderr_costs_no_crash() {
	start_target "$WORKLOADS/storm 40 1"
	record_with_full_stderr -p $target
	touch go
	eventually has_crashes 40
	# Others share the description, and must not find it non-blocking.
	(((8#$(awk '/^flags/ { print $2 }' "/proc/$recorder/fdinfo/2") & 8#4000) == 0))
	finish 0 TERM
}

count_rotated() { find . -name 'segvmon.data.2*' | wc -l; }
has_rotated() { (($(count_rotated) >= $1)); }

test_dropped_messages_are_counted() {
	local dropped

	start_target "$WORKLOADS/storm 2500 1"
	record_with_full_stderr -v --block --switch-output=1 -p $target
	touch go
	eventually has_rotated 2499
	spawn cat pipe >said 8<&-
	finish 0 TERM
	eventually grep -q ' in segvmon.data$' said
	dropped=$(grep -oP 'dropped \K[0-9]+(?= messages)' said | paste -sd +)
	((dropped > 0))
	# Each file had its line. A few more were about other things.
	dropped=$((dropped + $(grep -c 'rotated to' said) - $(count_rotated)))
	((dropped >= 0 && dropped < 20)) || fail "the count is off by $dropped"
}

test_next_viewer_takes_up_the_crashes() {
	start_target "$SCENARIOS made_up_address; $BUILD/tests/crashes/handler_exits"
	start -p $target
	kill -STOP "$(viewer)"
	touch go
	eventually has_crashes 2
	kill_viewer
	finish 0 TERM
	has log 'warning: .* died \(Killed\); starting another'
	same "$(grep -c 'SIGSEGV' log)" 2
	has log '^segvmon: 2 crashes, nothing lost'
}

test_new_viewer_has_nothing_of_the_recorder() {
	start -- sleep 600
	kill_viewer
	eventually grep -q '^CapPrm:.0*e0$' "/proc/$(viewer)/status"
	find "/proc/$(viewer)/fd" -type l -printf '%l\n' >held
	lacks held 'anon_inode|segvmon.data|socket|/log$'
	lacks "/proc/$(viewer)/maps" 'perf_event|bpf-map'
	same "$(ps -o ni= -p "$(viewer)" | xargs)" "$(nice)"
	finish 143 TERM
}

test_stopped_viewer_is_given_up_on() {
	start_target "$BUILD/tests/crashes/handler_exits"
	start -p $target
	kill -STOP "$(viewer)"
	touch go
	eventually has_crashes 1
	finish 0 TERM
	has log 'warning: the last crashes were not shown'
	has log '0 crashes, 1 undecided'
}

test_top_says_which_lost_crashes_were_never_judged() {
	start_target "$SCENARIOS made_up_address; $BUILD/tests/crashes/handler_exits"
	watch_with "$SEGVMON" top --stdio -p $target >shown
	kill -STOP "$(viewer)"
	touch go
	eventually test -e over
	finish 0 TERM
	has log '0 crashes, 2 crashes lost; 1 lost one may have been handled$'
}

test_top_numbers_on_after_a_restart() {
	start_target "$SCENARIOS made_up_address; until [ -e again ]; do sleep 0.02; done; $SCENARIOS plain_abort"
	watch_with "$SEGVMON" top --stdio -p $target >shown
	touch go
	eventually grep -q '^Crash 1 ' shown
	eventually is_blocked_in poll
	kill_viewer
	touch again
	eventually grep -q '^Crash 2 .*SIGABRT' shown
	finish 0 TERM
	same "$(grep -c '^Crash [0-9]' shown)" 2
	has log '2 crashes, nothing lost'
}

test_crash_that_outlives_two_viewers_is_counted_as_lost() {
	open_pipe
	fill_pipe
	start_target "$SCENARIOS made_up_address; $SCENARIOS plain_abort"
	watch_with "$SEGVMON" top --json -p $target >pipe 8<&-
	touch go
	eventually test -e over
	for _ in 1 2; do
		eventually is_blocked_in pipe_w
		kill_viewer
	done
	spawn cat pipe >shown 8<&-
	eventually grep -q SIGABRT shown
	finish 0 TERM
	holds 'map(.signal) == ["SIGABRT"]' <shown
	has log '1 crash, 1 crash lost'
}

test_stuck_cache_costs_no_crash() {
	mkdir -p .debug/segvmon
	exec 9<.debug/segvmon
	flock 9
	start_target "$WORKLOADS/storm 40 1"
	start -p $target 9<&-
	touch go
	eventually has_crashes 40
	eventually has_lines log SIGSEGV 10
	finish 0 TERM
	has log 'warning: the cache in .* is stuck'
	has log '40 crashes, nothing lost'
}

run_test "$@"
