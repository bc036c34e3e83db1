#!/bin/bash
# What is done another way on arm64, besides the crashes themselves. It runs in an arm64 guest.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

[[ ${GUEST:-} == arm64-* || $1 == --list ]] || skip "tests/guest/run runs this in an arm64 guest"

victim=$BUILD/tests/crashes/null_member

test_check() {
	exits 0 segvmon check
	has out 'This machine can record'
}

test_top() {
	exits 139 segvmon top --json -- "$victim"
	grep '^{"schema' out | holds 'length == 1 and (.[0] | .arch == "aarch64" and .cause.kind == "null_deref")'
}

test_every_fault_is_streamed() {
	record 139 --faults=all --block -- "$WORKLOADS/fault_flood" 20000 2
	stats '.faults >= 20000 and .lost == {crashes: 0, faults: 0, other: 0}'
}

# A leaf has no frame, so its stack pointer is where the mapping above begins: the alternate stack.
test_crash_at_the_top_of_a_fiber() {
	record 139 -- "$WORKLOADS/outcomes" crash_after_jump_on_fiber altstack
	the_crash '.cause.kind == "null_deref" and .frames[0].function == "bug"'
}

# The event of the faults is each CPU's own, and the last CPU has never been online.
test_all_processes_on_a_new_cpu() {
	start -a
	echo 1 >/sys/devices/system/cpu/cpu2/online
	taskset -c 2 "$victim" || true
	eventually has_crashes 1
	taskset -c 2 "$victim" || true
	finish 0 INT
	crashes 'map(.cpu) == [2, 2] and all(.cause.kind == "null_deref") and (.[1].page_faults[-3:] | length == 3 and all(.cpu == 2))'
}

test_cores() {
	local folder

	for folder in . verdicts process memory; do
		python3 "$TOP/tests/crashes/check" core "$SEGVMON" --arch aarch64 --dir "$TOP/tests/crashes/$folder" \
			--built "$BUILD/tests/crashes/$folder" >>out || true
	done
	[ "$(grep -c '^[1-9].* 0 failed' out)" = 4 ] || fail "$(cat out)"
}

run_test "$@"
