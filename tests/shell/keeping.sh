#!/bin/bash
# No recording loses a crash in silence, whatever is done to its file.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

CRASH="$SCENARIOS null_in_memcpy"

# The file may get its final name between the shell's listing of the directory and the deletion.
test_deleted_file_is_put_back() {
	record 0 -- sh -c "$CRASH; rm -f segvmon.data* segvmon.data; $CRASH; true"
	has err 'segvmon.data was deleted or replaced, and has been put back'
	stats '.crashes == 2 and .cut_short == 0'
}

test_file_whose_directory_is_deleted_is_rescued() {
	mkdir folder
	record 125 -o folder/a.data -- sh -c "$CRASH; until [ -e folder/a.data ]; do sleep 0.02; done; rm -r folder"
	has err 'cannot be put back'
	has err "$(echo "$PWD"/a.data.*)"
	stats '.crashes == 1' a.data.*
}

test_moved_file_is_named_where_it_is() {
	record 0 -- sh -c "until mv segvmon.data moved 2>/dev/null; do sleep 0.02; done; $CRASH; true"
	has err "was moved to $PWD/moved"
	stats '.crashes == 1' moved
}

test_emptied_file_counts_its_crashes_as_lost() {
	start -- sh -c "$CRASH; $(when_told true)"
	eventually has_crashes 1
	: >segvmon.data
	touch go
	finish 125
	has log '1 crash lost'
	exits 2 segvmon report --fail-on-crash
}

test_quiet_runs_keep_an_earlier_crash() {
	record 139 -- "$SCENARIOS" null_in_memcpy
	for _ in 1 2 3; do record 0 -- true; done
	stats '.crashes == 1' segvmon.data*
	same "$(echo segvmon.data* | wc -w)" 3
}

test_killed_recorder_leaves_a_file_that_says_so() {
	spawn sh -c "$(when_told sh -c "$CRASH; exec sleep 600")"
	start -p $!
	touch go
	eventually has_crashes 1
	# One that is still being written is not cut short.
	stats '.cut_short == 0'
	finish 137 KILL
	eventually flock -n segvmon.data true
	stats '.crashes == 1 and .cut_short == 1'
	segvmon report --json | jq -r .fingerprint >known
	exits 1 segvmon report --fail-on-crash --ignore known
	has err 'cut short'
	lacks out 'nothing lost'
}

test_every_ignore_file_counts() {
	record 139 -- sh -c "$CRASH; exec $SCENARIOS made_inaccessible"
	segvmon report --json --crash 1 | jq -r .signature >first
	segvmon report --json --crash 2 | jq -r .signature >second
	exits 2 segvmon report --fail-on-crash --ignore second
	exits 0 segvmon report --fail-on-crash --ignore first --ignore second
	exits 129 segvmon report --since 1h --since 2h
	has err "'1h' and '2h'"
}

run_test "$@"
