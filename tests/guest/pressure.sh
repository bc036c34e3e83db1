#!/bin/bash
# What can hang a kernel or make it skip a hook: short memory, and a busy neighbour.
# It needs a small guest, whose log tests/guest/boot searches: MEM=512 tests/guest/run ...
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

[ -n "${GUEST:-}" ] || [ "$1" = --list ] || skip "this could hang the machine; tests/guest/run runs it in a guest"

# From here on the page cache is full, and any allocation may wake kswapd.
squeeze_memory() {
	local large=/usr/src/linux-source-6.1.tar.xz

	[ -e $large ] || skip "$large is not installed"
	spawn "$WORKLOADS/memory_hog" 96 $large >hog
	eventually grep -q full hog
}

test_busy_neighbours_cost_no_crash_and_no_cause() {
	local script

	# shellcheck disable=SC2016 # for the inner shell
	script=$(when_told sh -c 'for mode in unmap exit fork realtime; do "$0" $mode; done' "$WORKLOADS/busy_neighbour")
	start -- sh -c "$script"
	squeeze_memory
	touch go
	finish 0
	kill %%
	stats '.crashes == 400 and .lost.crashes == 0'
	crashes 'all(.cause == "use_after_unmap") and (map(.count) | add) == 400' --group
}

test_off_cpu_of_old_threads() {
	local sleepers waking

	spawn "$WORKLOADS/sleepers" 2000 >wakings
	sleepers=$!
	eventually grep -q asleep wakings
	start -p $sleepers --off-cpu --off-cpu-thresh 100 -m 1M
	squeeze_memory
	# A span needs both of its ends inside the recording.
	for waking in 1 2; do
		kill -USR1 $sleepers
		eventually grep -q "woken $waking" wakings
		sleep 2
	done
	finish 0 INT
	segvmon script --json | holds 'map(select(.type == "off_cpu").tid) | unique | length >= 1000'
}

# Without tracefs, 7.x gets the programs that it can preempt.
test_skipped_runs_are_owned_up_to() {
	local record=(as_nobody --inh-caps '+bpf,+perfmon' --ambient-caps '+bpf,+perfmon' ./segvmon-copy)

	[ "$GUEST" = 7.x ] || skip "this kernel preempts no hook"
	chmod 777 .
	cp "$WORKLOADS/busy_neighbour" prog
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	exits 0 "${record[@]}" check
	has out '^no +unbroken hooks .*tracefs'
	exits 0 "${record[@]}" record -o own ./prog unmap
	has err 'warning: the kernel has skipped'
	lacks err 'nothing lost'
	stats '.lost.other > 0' -i own
	crashes 'map(select(.cause.kind != "use_after_unmap")) | length > 0 and all(any(.gaps[]; test("skipped runs")))' -i own
}

run_test "$@"
