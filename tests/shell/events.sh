#!/bin/bash
# --events and --metrics: what they hold, and that no sink can hold up the recording.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

publisher() { pgrep -P "$recorder" -f -- '--viewer publish'; }
metric() { awk -v name="segvmon_$1" '$1 == name { print $2 }' m.prom; }
metric_is() { [ "$(metric "$1")" = "$2" ]; }
count_crashes() { awk '/^segvmon_crashes_total/ { sum += $2 } END { print sum }' m.prom; }
has_counted() { [ "$(count_crashes)" = "$1" ]; }
has_lines() { [ -e "$1" ] && [ "$(wc -l <"$1")" = "$2" ]; }

# start_target: it runs each line that `tell` gives it. Sets $target.
start_target() {
	mkfifo orders
	exec 7<>orders
	spawn sh orders 2>/dev/null 7>&-
	target=$!
}

tell() { echo "$*" >&7; }

test_event_agrees_with_the_report() {
	record 139 --events ev -- "$SCENARIOS" made_inaccessible
	# shellcheck disable=SC2016 # variables of jq
	cat ev <(segvmon report --json) | holds 'length == 2 and (.[0] as $e | .[1] as $r |
		[$e | .uuid, .time, .signature, .fingerprint, .host.name, .process.pid, .process.executable.path, .exception.type] ==
		[$r | .uuid, .time, .signature, .fingerprint, .host, .process.rootns_pid, .process.exe, .cause.kind]
		and ($e.frames[0] | [.build_id, .offset]) == ($r.frames[0] | [.build_id, .offset])
		and $e.process.executable.build_id.gnu == $r.frames[0].build_id and $e.code.function.name == "peek"
		and ($e.exception.message | test("mprotect in made_inaccessible"))
		and ($e.exception.stacktrace | test("^#0 peek at main.c:[0-9]+\n#1 main")))'
	run_recipe fleet-again
	cmp ev missed.jsonl
}

# More than are announced, and one that only unwinding shows to be a crash.
test_every_crash_and_nothing_else() {
	record 0 --events - --metrics m.prom -- sh -c "echo chatter; $WORKLOADS/storm 50 2
		$SCENARIOS handler_calls_exit; $SCENARIOS recovers_then_exits_deeper; true"
	holds 'length == 51 and (map(.uuid) | unique | length) == 51' <out
	has err chatter
	same "$(count_crashes) $(metric events_written_total)" '51 51'
	same "$(stat -c %a m.prom) $(echo m.prom*)" '644 m.prom'
}

# An abridged record has neither libc's message nor the map changes, and both go into a bug's identity.
test_site_limit_makes_no_new_bug() {
	local victim how ids='[.signature, .fingerprint]'

	for victim in double_free munmap_other_thread; do
		rm -f ev
		record 0 --site-limit 1/h --events ev -- sh -c "for _ in 1 2 3; do $BUILD/tests/crashes/$victim; done; true"
		holds "map(.abridged) == [false, true, true] and (map($ids) | unique | length) == 1" <ev
		# shellcheck disable=SC2086 # an option and its value
		for how in --last '--crash 2' "--pid $(tail -n 1 ev | jq .process.pid)"; do
			the_crash "$ids == $(head -n 1 ev | jq -c "$ids")" $how
		done
		head -n 1 ev | jq .fingerprint >known
		exits 0 segvmon report --stats --fail-on-crash --ignore known
		segvmon export --to=events -o - | cmp - ev
	done
}

test_with_top() {
	need_root
	exits 134 segvmon top --json --events ev --metrics m.prom -- "$SCENARIOS" plain_abort
	same "$(jq .uuid ev) $(metric 'crashes_total{cause="abort"}')" "$(jq .uuid out) 1"
}

test_line_is_bounded() {
	local name deep

	need gcc
	name=$(printf 'long_name_%.0s' {1..300})
	deep=$(printf '\1\2\3%.0s' {1..80})
	mkdir -p "$deep/$deep"
	echo "int $name(int n) { return n ? $name(n - 1) + 1 : *(volatile int *)0; } int main(void) { return $name(100); }" >"$deep/$deep/a.c"
	gcc -g "$deep/$deep/a.c" -o "$deep/$deep/"$'\xff"\n'
	record 139 --events ev --metrics m.prom -- "$deep/$deep/"$'\xff"\n'
	(($(wc -c <ev) < 8192)) || fail "the line has $(wc -c <ev) bytes"
	is_clean ev
	is_clean m.prom
	holds 'length == 1 and (.[0] | (.frames[0].function | startswith("long_name_")) and (.frames[0].build_id | length) == 40)' <ev
	has m.prom 'program="\\\\xff\\"\\\\x0a"'
}

test_file_is_rotated_without_a_signal() {
	start_target
	start -p $target --events ev
	tell "$SCENARIOS plain_abort"
	eventually has_lines ev 1
	mv ev ev.1
	tell "$SCENARIOS made_up_address"
	eventually has_lines ev 1
	: >ev
	tell "$SCENARIOS made_inaccessible"
	eventually has_lines ev 1
	finish 0 TERM
	cat ev.1 ev | holds 'map(.exception.type) == ["abort", "protection_changed"]'
}

test_unread_pipe_costs_only_counted_events() {
	local written

	start_target
	mkfifo pipe
	exec 8<>pipe
	start -p $target --events pipe --metrics m.prom
	tell "$WORKLOADS/storm 200 2 >/dev/null"
	eventually has_counted 200
	finish 0 TERM
	stats '.crashes == 200 and .lost.crashes == 0'
	written=$(metric events_written_total)
	((written > 0 && written < 200)) || fail "$written were written"
	same "$(metric events_dropped_total)" $((200 - written))
	has log "warning: $((200 - written)) events were not written"
	head -n "$written" <&8 | holds "length == $written"
}

test_late_reader_gets_everything() {
	start_target
	mkfifo pipe
	start -p $target --events pipe --metrics m.prom
	tell "$WORKLOADS/storm 100 2 >/dev/null"
	eventually has_counted 100
	head -n 100 pipe | holds 'map(.uuid) | unique | length == 100'
	finish 0 TERM
	lacks log warning
}

test_full_disk_leaves_whole_lines_and_recovers() {
	privately --mount
	mkdir small
	mount -t tmpfs -o size=256k small small
	head -c 248k /dev/zero >small/filler
	start_target
	start -p $target --events small/ev --metrics m.prom
	tell "$WORKLOADS/storm 20 2 >/dev/null"
	eventually has_counted 20
	has log 'cannot write events: No space left'
	rm small/filler
	eventually has_lines small/ev 20
	finish 0 TERM
	holds 'map(.uuid) | unique | length == 20' <small/ev
}

test_stuck_or_killed_publisher() {
	local first

	start_target
	start -p $target --events ev --metrics m.prom
	tell "$SCENARIOS plain_abort"
	eventually metric_is 'crashes_total{cause="abort"}' 1
	first=$(publisher)
	kill -STOP "$first"
	tell "$SCENARIOS plain_abort"
	eventually has_crashes 2
	kill -KILL "$first"
	eventually metric_is 'crashes_total{cause="abort"}' 2
	finish 0 TERM
	holds 'map(.uuid) | length == 2 and .[0] != .[1]' <ev
}

test_lost_crashes_reach_the_metrics_and_fail_a_job() {
	local lost

	start_target
	start -p $target -m 64K --events ev --metrics m.prom
	kill -STOP "$recorder"
	tell "$WORKLOADS/storm 300 2 >/dev/null; touch over"
	eventually test -e over
	kill -CONT "$recorder"
	finish 0 TERM
	lost=$(metric 'lost_total{what="crashes"}')
	stats ".lost.crashes == $lost and $lost > 0 and .crashes == $(count_crashes) and .crashes + $lost == 300"
	jq .signature ev >known
	exits 2 segvmon report --stats --fail-on-crash --ignore known
	has err "$lost crashes were lost"
	has err '0 new crashes'
}

# The socket is the test's own. tests/guest/service-checks has the real journal.
test_journal_entry() {
	need python3
	need_root
	cat >journal.py <<-'EOF'
		import socket, subprocess, sys
		journal = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
		journal.bind("/run/systemd/journal/socket")
		subprocess.call(sys.argv[1:])
		sys.stdout.buffer.write(journal.recv(65536, socket.MSG_DONTWAIT))
	EOF
	cp "$SCENARIOS" $'x\nPRIORITY=7'
	exits 0 unshare --mount sh -c "mount -t tmpfs run /run; $SEGVMON record --events journal true; echo status \$? >&2
		mkdir -p /run/systemd/journal; python3 journal.py $SEGVMON record --events journal ./x* made_inaccessible"
	has err 'cannot reach the journal'
	has err 'status 125'
	same "$(grep ^PRIORITY out)" PRIORITY=3
	has out '^MESSAGE=x\\x0aPRIORITY=7\[[0-9]+\] SIGSEGV: Protection changed'
	has out '^SEGVMON_FUNCTION=peek$'
	sed -n 's/^SEGVMON_EVENT=//p' out | holds '.[0].exception.type == "protection_changed"'
}

test_sinks_that_cannot_work() {
	record 0 true
	cp segvmon.data before
	ln -s victim link
	record 125 --events link touch ran
	has err 'symbolic link'
	record 125 --metrics link touch ran
	has err 'not a regular file'
	record 125 --events absent/ev touch ran
	has err 'cannot write events to absent/ev: No such'
	record 125 --metrics absent/m.prom touch ran
	record 125 --events before touch ran
	has err 'is a recording'
	record 129 --events ./segvmon.data touch ran
	record 129 --events - -o - touch ran
	record 129 --events sched:sched_switch touch ran
	has err 'use -e'
	exits 129 segvmon top --events - touch ran
	[[ ! -e ran && ! -e victim ]]
	cmp before segvmon.data
}

test_process_substitution() {
	record 134 --events >(cat >ev) -- "$SCENARIOS" plain_abort
	eventually has_lines ev 1
}

run_test "$@"
