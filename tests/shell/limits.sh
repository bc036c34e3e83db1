#!/bin/bash
# Past a stated limit, a reader refuses quickly and in little memory.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# refuses WHAT MESSAGE
refuses() {
	use_stored_recordings
	"$BUILD/tests/oversized" "$1" >big
	cat "$SAMPLE" >>big
	exits 1 bash -c "ulimit -v 200000; exec timeout 10 $SEGVMON report -i big --json"
	has err "$2"
	holds 'length == 4' <out
}

test_record_size() { refuses record 'over the limit of 16 MiB'; }
test_unpacked_size() { refuses unpacked 'more than the limit of 32 MiB'; }
test_mappings() { refuses mappings 'more than 16384 mappings'; }
test_newer_version() { refuses version 'format version 4 is newer'; }

test_frames() {
	record 139 --stack-size 1M -- "$SCENARIOS" overflow_in_thread
	exits 0 bash -c "ulimit -v 200000; exec timeout 10 $SEGVMON report --json"
	holds '.[0] | (.frames | length) == 1024 and any(.gaps[]; test("innermost 1024"))' <out
}

run_test "$@"
