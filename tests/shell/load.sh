#!/bin/bash
# Storms, floods, kill -9 and a full disk: no crash goes missing in silence.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

test_storm_is_kept_whole() {
	record 0 -- "$WORKLOADS/storm" 10000 2
	has err '10000 crashes, nothing lost'
	stats '.crashes == 10000 and .lost == {crashes: 0, faults: 0, other: 0}'
}

test_stalled_recorder_counts_exactly() {
	local lost

	start -- sh -c "$(when_told sh -c "$WORKLOADS/storm 10000 2; touch over")"
	kill -STOP "$recorder"
	touch go
	until [ -e over ]; do sleep 0.2; done
	kill -CONT "$recorder"
	finish 0
	stats '.lost.crashes > 0 and .crashes + .lost.crashes == 10000'
	lost=$(segvmon report --stats --json | jq .lost.crashes)
	has log "$((10000 - lost)) crashes, $lost crashes lost"
	segvmon report --group >out
	has out "$lost crashes lost"
	segvmon report --json 2>err | jq -c '.gaps' | holds 'any(.[]; any(test("ring was full")))'
	has err "$lost crashes lost"
}

test_floods_cost_another_crash_nothing() {
	local flood

	for flood in faults signals mprotect; do
		rm -f go crashed
		start --faults=all -m 256K -- sh -c "$SCENARIOS flood $flood 2 &
			$SCENARIOS stale_read_when_told go; touch crashed; wait"
		sleep 0.3
		kill -STOP "$recorder"
		sleep 0.5
		touch go
		eventually test -e crashed
		kill -CONT "$recorder"
		finish 0
		the_crash '.cause.kind == "use_after_unmap" and (.cause.culprit | functions | index("stale_read_when_told")) and .gaps == []'
	done
}

anonymous_kib() { awk '/^RssAnon/ { print $2 }' "/proc/$recorder/status"; }

test_memory_stays_flat() {
	local early

	# Each life takes two wake-ups, which would wait behind every other test.
	start -- nice -n -5 sh -c "$BUILD/tests/scenarios-static short_lives 5000; touch warm; sleep 1;
		$BUILD/tests/scenarios-static short_lives 40000; touch over; exec sleep 60"
	eventually test -e warm
	early=$(anonymous_kib)
	((early < 10240)) || fail "it has kept $early KiB from its start"
	until [ -e over ]; do sleep 1; done
	(($(anonymous_kib) < early + 1024)) || fail "it grew from $early to $(anonymous_kib) KiB"
	finish 143 TERM
}

test_5000_threads() {
	record 139 -- "$WORKLOADS/many_threads" 5000 8
	the_crash 'functions[0] == "crash" and .gap_codes == ["thread_stacks_left_out"]'
}

is_loaded() { bpftool prog show id "$1" >/dev/null 2>&1; }
is_unloaded() { ! is_loaded "$1"; }

test_kill_9() {
	local id

	PATH=$PATH:/usr/sbin
	spawn sh -c "$(when_told sh -c "$WORKLOADS/storm 100 2; touch over; exec sleep 60")"
	start -p $!
	touch go
	eventually test -e over
	eventually has_crashes 100
	cat /proc/"$recorder"/fdinfo/* | awk '/^prog_id/ { print $2 }' >programs
	(($(wc -l <programs) > 5))
	is_loaded "$(head -n 1 programs)"
	finish 137 KILL
	stats '.crashes == 100 and .damaged == 0'
	while read -r id; do
		eventually is_unloaded "$id"
	done <programs
}

test_report_reads_a_growing_file() {
	start -- "$WORKLOADS/storm" 5000 2
	eventually test -e segvmon.data
	while kill -0 "$recorder" 2>/dev/null; do
		stats '.damaged == 0'
	done
	finish 0
}

test_full_disk() {
	need_root
	mkdir small
	exits 125 unshare -m sh -c "mount -t tmpfs -o size=256k none small
		$SEGVMON record -o small/data -- $WORKLOADS/storm 1000 2; status=\$?; cp small/data kept; exit \$status"
	has err 'No space left on device'
	exits 0 segvmon report -i kept --stats --json
	holds '.[0] | .crashes > 20 and .damaged == 0 and .cut_short == 1' <out
	has err 'kept was cut short'
}

test_other_write_errors() {
	record 125 -o /dev/full true
	has err 'No space left'
	exits 125 bash -c "ulimit -f 64; $SEGVMON record --buildid-size 0 -- $WORKLOADS/storm 200 2"
	has err 'File too large'
	stats '.crashes > 5 and .damaged == 0'
}

test_failed_start_displaces_nothing() {
	record 139 -- "$SCENARIOS" made_up_address
	record 134 -- "$SCENARIOS" plain_abort
	sha256sum segvmon.data* >sums
	exits 125 bash -c "ulimit -n 16; $SEGVMON record touch ran"
	record 125 -p 4194303
	sha256sum segvmon.data* | cmp - sums
	[ ! -e ran ]
}

test_one_file_one_recorder() {
	start -- sleep 60
	eventually test -e segvmon.data
	record 125 true
	has err 'another segvmon is recording'
}

run_test "$@"
