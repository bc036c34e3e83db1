#!/bin/bash
# For the guest with 6.1-rt, which recording could panic.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

[ "${GUEST:-}" = 6.1-rt ] || [ "$1" = --list ] || skip "this is for tests/guest/run 6.1-rt"

test_record_refuses() {
	record 125 touch ran
	has err 'PREEMPT_RT.*boot a real-time kernel from 6\.12'
	same "$(wc -l <err)" 1
	[ ! -e ran ]
}

test_check_says_why() {
	exits 1 segvmon check
	has out '^FAIL +kernel .*PREEMPT_RT'
	lacks out 'BPF and rings'
}

run_test "$@"
