#!/bin/bash
# Many crashes: signatures, groups, filters and several inputs.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

five_bugs() {
	record 0 -o "$1" -- sh -c "for i in 1 2 3 4 5; do
		$SCENARIOS crash_at_depth \$((i * i * $2)); $SCENARIOS overflow_in_libc; $SCENARIOS plain_abort
		$SCENARIOS other_abort; $SCENARIOS freed_large_block; done; true"
}

test_five_bugs_make_five_groups() {
	mkdir all
	five_bugs all/a 1
	five_bugs all/b 300
	crashes 'map(.count) == [10, 10, 10, 10, 10] and (map(.signature) | unique | length) == 5' --group -i all/b -i all/a
	crashes 'length == 50 and map(.tai) == (map(.tai) | sort) and map(.id) == [range(1; 51)]' -i all/b -i all/a
	crashes 'map([.key, .count])[0] == ["abort", 20] and length == 4' --group=cause -i all
	crashes 'map(.count) == [50]' --group=host -i all
	crashes 'map(.comm) == ["scenarios-gcc"]' --group=comm -i all
	cat all/b all/a >joined
	crashes 'length == 50 and map(.tai) == (map(.tai) | sort)' -i joined
	segvmon report -i all >out
	same "$(head -n 1 out)" '50 crashes in 5 groups'
}

test_signature_needs_no_debug_information() {
	mkdir one two
	cp "$SCENARIOS" one/prog
	objcopy --strip-debug "$SCENARIOS" two/prog
	record 0 -- sh -c 'one/prog failed_assertion; two/prog failed_assertion; true'
	crashes 'map(.count) == [2]' --group
}

test_by_cpu() {
	local cpu

	cpu=$(($(nproc) - 1))
	record 0 -- sh -c "for i in 1 2 3; do taskset -c $cpu $SCENARIOS made_up_address; done; true"
	crashes "map([.cpu, .count]) == [[$cpu, 3]]" --group=cpu
}

test_filters() {
	local second

	record 0 -- sh -c "$SCENARIOS made_up_address; $WORKLOADS/odd_name 0; $SCENARIOS plain_abort; true"
	segvmon report --json --crash 2 >second.json
	second=$(jq .process.rootns_pid second.json)
	the_crash ".process.rootns_pid == $second" --pid "$second"
	the_crash ".thread.rootns_tid == $second" --tid "1,$second"
	the_crash '.address == "0x1234"' --comms 'a"b'
	the_crash '.signal == "SIGABRT"' --signal abrt
	crashes 'map(.cause.kind) == ["wild_pointer", "abort"]' --cause wild_pointer,abort
	crashes 'length == 2 and .[0].address == "0x1234"' --time "$(jq -r .time second.json),"
	crashes 'length == 2 and .[1].address == "0x1234"' --time ",$(grep -oP '"tai":\K[0-9]+' second.json | head -n 1)"
	exits 1 segvmon report --crash 4
	has err 'no crash 4'
}

# Each record takes a read, and each read a millisecond more, so the whole is long enough.
test_progress_on_a_terminal() {
	need script strace
	record 0 -- "$WORKLOADS/storm" 300 2
	script -qefc "strace -f -o /dev/null -e inject=pread64:delay_enter=1000 $SEGVMON report --group" screen >/dev/null
	has screen 'reading record [0-9]+ of'
	has screen '300 crashes in 1 group'
	script -qefc "strace -o /dev/null -e inject=pread64:delay_enter=1000 $SEGVMON export --to=events -o events" screen >/dev/null
	has screen 'reading record [0-9]+ of'
}

test_colour_only_on_a_terminal() {
	need script
	use_stored_recordings
	TERM=xterm script -qec "$SEGVMON report -i $SAMPLE" screen >/dev/null
	has screen $'\033\\[1;31m'
	NO_COLOR=1 TERM=xterm script -qec "$SEGVMON report -i $SAMPLE" screen >/dev/null
	lacks screen $'\033\\[1'
}

run_test "$@"
