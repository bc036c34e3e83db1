#!/bin/bash
# The whole timeline: --faults=all, --block, --off-cpu, -e, script and export.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

is_running() { grep -qs "$1" /proc/"$(pgrep -P "$recorder" -x "$1" | head -n 1)"/comm; }

are_both_ready() { [ "$(grep -cx ready log)" = 2 ]; }

# Stops the recorder, and only then lets a flood of two threads through its gate.
stall_and_flood() {
	eventually are_both_ready
	kill -STOP "$recorder"
	touch gate
}

# is_held PID
is_held() { grep -qs 'tracing stop' "/proc/$1"/task/*/status; }

# The flood's own faults: those of its worker threads in their loop.
count_flood() { segvmon script | grep -c ' fault: write .* run+0x'; }

test_block_loses_no_fault() {
	start --faults=all --block -m 256K -- "$WORKLOADS/fault_flood" 400000 2 gate
	stall_and_flood
	eventually is_held "$(pgrep -P "$recorder" -x fault_flood)"
	kill -CONT "$recorder"
	finish 139
	stats '.crashes == 1 and .lost == {crashes: 0, faults: 0, other: 0}'
	same "$(count_flood)" 400000
}

test_block_loses_no_crash() {
	start --block -m 256K -- "$WORKLOADS/storm" 5000 2
	eventually is_running storm
	sleep 0.1
	kill -STOP "$recorder"
	sleep 2
	kill -CONT "$recorder"
	finish 0
	stats '.crashes == 5000 and .lost == {crashes: 0, faults: 0, other: 0}'
}

test_without_block_kept_plus_counted_is_all() {
	local flood=(setarch -R "$WORKLOADS/fault_flood" 400000 2 gate) all

	touch gate
	record 139 --faults=all --block -- "${flood[@]}"
	all=$(segvmon report --stats --json | jq .faults)
	rm gate
	start --faults=all -m 256K -- "${flood[@]}"
	stall_and_flood
	eventually pgrep -P "$recorder" -r Z -x fault_flood
	kill -CONT "$recorder"
	finish 139
	# The few faults outside the loop vary from run to run.
	stats ".lost.faults > 100000 and (.faults + .lost.faults - $all | fabs) < 20"
	segvmon script --json | grep '"lost"' | holds "map(.faults) | add == $(segvmon report --stats --json | jq .lost.faults)"
	has log 'page faults lost'
}

test_block_is_unseen_and_survives_kill() {
	local parent child

	spawn "$SCENARIOS" watch_for_stops go "$WORKLOADS/fault_flood" 400000 2 gate >seen 2>>log
	parent=$!
	eventually pgrep -P "$parent"
	child=$(pgrep -P "$parent")
	start --faults=all --block -m 256K -p "$child"
	touch go
	stall_and_flood
	eventually is_held "$child"
	finish 137 KILL
	wait "$parent"
	has seen '"faults":400000'
	lacks seen stopped
}

test_block_leaves_job_control_alone() {
	local child

	start --block -- sh -c ': >stopping; kill -STOP $$; echo resumed' >seen
	child=$(grep -oP '\(pid \K[0-9]+' log)
	eventually test -e stopping
	eventually grep -qi '^State:.t' "/proc/$child/status"
	sleep 0.5
	[ ! -s seen ]
	kill -CONT "$child"
	finish 0
	has seen resumed
}

test_script_is_in_order() {
	record 139 --faults=all -- "$WORKLOADS/fault_flood" 200000 4
	segvmon script >events
	cut -d ' ' -f 1 events | sort -c
	same "$(count_flood)" 200000
	same "$(grep -oP ' [0-9]+/[0-9]+ \K[a-z]+' events | sort -u | xargs)" 'exec exit fault fork map protect signal unmap'
	segvmon script -i - <segvmon.data | cmp - events
	segvmon script -i <(cat segvmon.data) | cmp - events
}

test_script_of_a_default_recording() {
	record 0 -- sh -c "$SCENARIOS made_inaccessible & $SCENARIOS plain_abort; wait"
	segvmon script --json | holds 'map(.tai) == (map(.tai) | sort) and (map(select(.type == "signal")) | length) == 2
		and any(.type == "protect" and .prot == "---") and any(.type == "fault" and .function == "peek")'
	segvmon script --json --cause abort | holds '(map(.pid) | unique | length) == 1 and any(.signal == "SIGABRT")'
	segvmon script --json --comms nobody | holds 'length == 0'
}

test_long_history() {
	record 139 --faults=all -- "$SCENARIOS" overflow_in_thread
	the_crash '.page_faults | length == 64'
	the_crash '.page_faults | length == 1000 and map(.tai) == (map(.tai) | sort) and (map(.cr2) | unique | length) == 1000' --history 1000
	the_crash '.page_faults | length == 1000' --history 1000 -i <(cat segvmon.data)
}

test_race_reads_as_a_story() {
	record 139 --faults=all --off-cpu-thresh 50 -- "$SCENARIOS" unmapped_while_asleep
	# shellcheck disable=SC2016 # a variable of jq
	the_crash '.cause.culprit.rootns_tid as $other | [.timeline[] | select(.tid == $other and (.cr2 // .address) == "0x300100000000") | .type] == ["fault", "unmap"]
		and ([.cause.evidence[] | capture("was blocked for (?<ms>[0-9]+) ms, during which thread .* called munmap").ms | tonumber][0] as $ms
			| $ms >= 100 and any(.timeline[]; (.duration_ns // 0) / 1e6 - $ms | fabs < 1))'
}

# In real time, or a busy machine would split a sleep in two, or make it longer.
test_off_cpu_threshold() {
	record 139 --off-cpu --off-cpu-thresh 200 -- chrt -f 1 "$SCENARIOS" sleep_then_crash
	the_crash '[.timeline[] | select(.type == "off_cpu")] | length == 1 and (.[0] | .duration_ns >= 399e6 and .state == "blocked")'
	record 139 --off-cpu -- chrt -f 1 "$SCENARIOS" sleep_then_crash
	the_crash '.timeline == []'
	record 139 --off-cpu --off-cpu-thresh 0.5 -- chrt -f 1 "$SCENARIOS" sleep_then_crash
	the_crash '[.timeline[] | select(.duration_ns >= 49e6)] | length >= 2'
}

test_tracepoints() {
	spawn "$SCENARIOS" flood signals 30
	record 139 -e signal:signal_deliver -e 'sched:sched_process_e*' -- "$SCENARIOS" made_up_address
	the_crash 'any(.timeline[]; .name == "sched:sched_process_exec" and .fields.pid == .tid)'
	# shellcheck disable=SC2016 # a variable of jq
	segvmon script --json | holds '[.[] | select(.name == "signal:signal_deliver")] as $seen | ($seen | length) == 1 and $seen[0].fields.sig == 11
		and (map(select(.type == "signal"))[0].tai - $seen[0].tai | fabs) < 1e8'
	record 129 -e sched:no_such_thing true
	has err "unknown tracepoint 'sched:no_such_thing'"
}

test_core_in_gdb() {
	need gdb
	echo '#include <string.h>
		int measure(const char *text, int width) { int doubled = 2 * width; return strlen(text) + doubled; }
		int main(void) { return measure(0, 21); }' >prog.c
	for linking in -pie -no-pie -static; do
		gcc -O0 -g $linking prog.c -o prog
		record 139 -- ./prog
		segvmon export --to=core -o core
		(($(stat -c %s core) < 100000))
		gdb -batch -nx -ex bt -ex 'info registers rdi' -ex 'frame function measure' -ex 'info locals' prog core >out 2>&1
		has out 'terminated with signal SIGSEGV'
		has out '#1 .* measure \(text=0x0, width=21\)'
		has out '#2 .* main \(\)'
		has out '^rdi +0x0 '
		has out 'doubled = 42'
	done
}

test_export_to_perf() {
	need perf
	record 139 --faults=all -- "$WORKLOADS/fault_flood" 5000 2
	segvmon export --to=perf -o perf.data
	perf script -i perf.data -F comm,ip,sym,addr >out
	same "$(wc -l <out)" "$(segvmon report --stats --json | jq .faults)"
	same "$(grep -c 'fault_flood .* run$' out)" 5000
	perf report -i perf.data --stdio >out
	has out '9[0-9.]+% +fault_flood +fault_flood +\[\.\] run'
	record 139 -- "$SCENARIOS" made_up_address
	segvmon export --to=perf -o perf.data
	perf script -i perf.data -F +addr >out
	has out 'page-faults.* 123456789000 .* peek\+'
}

test_export_to_trace() {
	record 139 --faults=all --off-cpu-thresh 50 -- "$SCENARIOS" unmapped_while_asleep
	segvmon export --to=trace -o trace.json
	holds '.[0].traceEvents | (map(select(.name == "thread_name") | .tid) | unique | length) == 2
		and any(.ph == "X" and .dur > 99000) and any(.name == "SIGSEGV") and all(.ph == "M" or .ts >= 0)' <trace.json
	exits 1 segvmon export --to=trace -o segvmon.data
	exits 1 segvmon export --to=core --crash 2 -o core
	[ ! -e core ]
}

run_test "$@"
