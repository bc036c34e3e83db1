#!/bin/bash
# A command that leaves a daemon behind.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# Its daemon crashes when told, and it exits with 3 at once.
launcher() { echo "setsid $SCENARIOS crash_when_told go & echo \$! >daemon; exit 3"; }
tear_down() { touch go; }
command_has_ended() { [ -s daemon ] && ! pgrep -P "$recorder" -x sh >/dev/null; }

test_warns_of_descendants() {
	record 3 -- sh -c "$(launcher)"
	has err "warning: sh has ended, but 1 descendant is still running.*\[$(cat daemon)\].*--follow"
	kill "$(cat daemon)"
	record 0 -- sh -c 'true | cat; sleep 0.1 & wait'
	lacks err warning
}

test_record_follows() {
	start --follow -- sh -c "$(launcher)"
	eventually command_has_ended
	touch go
	finish 3
	lacks log warning
	the_crash 'functions[0] == "peek"'
}

test_top_follows() {
	watch_with "$SEGVMON" top --json --follow --block -- sh -c "$(launcher)" >shown
	eventually command_has_ended
	touch go
	finish 3
	holds 'length == 1' <shown
}

test_interrupt_leaves_the_daemon_running() {
	start --follow -- sh -c "$(launcher)"
	eventually command_has_ended
	finish 3 TERM
	has log 'still running, unwatched'
	kill "$(cat daemon)"
}

test_needs_a_command() {
	exits 129 segvmon record --follow -p $$
	has err 'follow is for a command'
}

run_test "$@"
