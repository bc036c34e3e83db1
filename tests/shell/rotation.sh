#!/bin/bash
# Bounding the disk: rotation, reopening, and the limit on a crash loop.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

count_files() { find logs -type f | wc -l; }
has_files() { (($(count_files) >= $1)); }

test_storm_is_held_once_by_the_files_together() {
	local file

	mkdir logs
	record 0 -o logs/data --switch-output=256K -- "$WORKLOADS/storm" 3000 2
	has_files 10
	segvmon report --json -i logs | jq -c .address | holds 'length == 3000 and (unique | length) == 3000'
	for file in logs/*; do
		stats '.crashes > 0 and .damaged == 0' -i "$file"
		(($(stat -c %s "$file") < 300 * 1024))
	done
}

test_max_files() {
	mkdir logs
	record 0 -o logs/data --switch-output=64K --switch-max-files 3 -- "$WORKLOADS/storm" 500 1
	same "$(count_files)" 3
	crashes '.[-1].address == "0x11f3"' -i logs
	# A restart keeps the last run's file, and counts the ones before it.
	record 0 -o logs/data --switch-output=64K --switch-max-files 3 true
	same "$(count_files)" 3
	crashes '.[-1].address == "0x11f3"' -i logs
}

test_by_signal_and_by_time() {
	mkdir logs
	start -o logs/data --switch-output=signal -- sh -c "$SCENARIOS made_up_address; $(when_told "$SCENARIOS" plain_abort)"
	eventually has_crashes 1 -i logs
	kill -USR2 "$recorder"
	eventually has_files 2
	touch go
	finish 134
	the_crash '.signal == "SIGABRT"' -i logs/data
	rm logs/*
	# A file with nothing in it is not rotated.
	record 0 -o logs/data --switch-output=0.3s -- sh -c "$SCENARIOS made_up_address; sleep 2.5"
	same "$(count_files)" 2
}

test_hangup_reopens() {
	start -- sh -c "$SCENARIOS made_up_address; $(when_told "$SCENARIOS" plain_abort)"
	eventually has_crashes 1
	mv segvmon.data moved
	kill -HUP "$recorder"
	eventually test -e segvmon.data
	touch go
	finish 134
	the_crash '.signal == "SIGSEGV"' -i moved
	the_crash '.signal == "SIGABRT"'
}

test_crash_loop_keeps_small_records() {
	record 0 -o full -- "$WORKLOADS/storm" 500 2
	record 134 --site-limit 5/h -- sh -c "$WORKLOADS/storm 500 2; exec $SCENARIOS plain_abort"
	(($(stat -c %s segvmon.data) * 2 < $(stat -c %s full) && $(stat -c %s segvmon.data) < 501 * 1024))
	crashes 'length == 501 and (map(select(.page_faults != [])) | length) == 6 and .[-1].gaps == []
		and (.[250] | .cause.kind != "unknown" and functions[0] == "main" and functions[-1] == "_start" and any(.gaps[]; test("--site-limit")))'
	crashes '.[:500] | map([.process.exe, [.frames[].module]]) | unique | length == 1'
	crashes 'map(.count) == [500, 1]' --group
}

test_crash_loop_does_not_rotate_the_rare_crash_away() {
	mkdir logs
	record 0 -o logs/data --site-limit 5/h --switch-output=64K --switch-max-files 4 -- \
		sh -c "$SCENARIOS plain_abort; $WORKLOADS/storm 3000 2"
	same "$(count_files)" 4
	the_crash 'functions | index("plain_abort")' -i logs --signal abrt
}

test_quiet_restarts_push_no_crash_out() {
	local limit

	for limit in 0 10/h; do
		rm -rf logs && mkdir logs
		record 134 -o logs/data --switch-output=16M --switch-max-files 2 --site-limit $limit -- "$SCENARIOS" plain_abort
		for _ in 1 2 3; do
			record 0 -o logs/data --switch-output=16M --switch-max-files 2 --site-limit $limit true
		done
		same "$(count_files)" 2
		the_crash '.signal == "SIGABRT"' -i logs
	done
}

has_new_file() { [ "$(stat -c %i logs/data 2>/dev/null || echo "$1")" != "$1" ]; }

test_quiet_rotations_push_no_crash_out() {
	local inode

	mkdir logs
	start -o logs/data --switch-output=signal --switch-max-files 3 -- sh -c "$SCENARIOS plain_abort; exec sleep 60"
	eventually has_crashes 1 -i logs
	for _ in 1 2 3 4 5; do
		inode=$(stat -c %i logs/data)
		kill -USR2 "$recorder"
		eventually has_new_file "$inode"
	done
	finish 143 TERM
	same "$(count_files)" 3
	the_crash '.signal == "SIGABRT"' -i logs
}

test_restart_still_tells_repeats_from_the_rare_crash() {
	local options=(-o logs/data --site-limit 5/h --switch-output=64K --switch-max-files 4)

	mkdir logs
	record 0 "${options[@]}" -- sh -c "$SCENARIOS plain_abort; $WORKLOADS/storm 1000 1"
	record 0 "${options[@]}" -- "$WORKLOADS/storm" 1000 1
	the_crash 'functions | index("plain_abort")' -i logs --signal abrt
}

run_test "$@"
