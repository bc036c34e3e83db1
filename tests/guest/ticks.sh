#!/bin/bash
# A kernel that has no better clock than its tick, so that a crash and its evidence have one time.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

grep -qx jiffies /sys/devices/system/clocksource/*/current_clocksource || [ "$1" = --list ] ||
	skip "this takes a kernel that was booted with clocksource=jiffies"

test_a_crash_keeps_its_evidence() {
	record 0 -- sh -c "for _ in 1 2 3 4 5 6 7 8; do $WORKLOADS/whole_process speak 3 || :; done"
	crashes 'length == 8 and all(.gaps == [] and (.last_words | endswith("line 2 of what it had to say\n")))'
}

run_test "$@"
