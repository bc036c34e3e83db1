#!/bin/bash
# A reader's counts are right or it says that they are not, whatever the input and the limits.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# limited FILES ARGS...: segvmon, with that many descriptors at most.
limited() { (ulimit -n "$1" && segvmon "${@:2}"); }

# For the stored recording that comes with its binaries.
cached() { segvmon "$@" --buildid-dir "$CACHED/cache"; }

test_more_recordings_than_descriptors() {
	mkdir files
	record 0 -o files/segvmon.data --switch-output=1K -- "$WORKLOADS/storm" 200 1
	(($(find files -type f | wc -l) > 128)) || fail "too few files to prove anything"
	exits 0 limited 64 report -i files --group --json
	holds 'map(.count) | add == 200' <out
	exits 1 limited 12 report -i files --stats
	has err 'ulimit -n'
}

test_more_binaries_than_descriptors() {
	local i reader

	for i in $(seq 80); do cp "$WORKLOADS/storm" "storm-$i"; done
	# shellcheck disable=SC2016 # for that shell
	record 0 -- sh -c 'for storm in storm-*; do ./$storm 1 1; done'
	crashes 'length == 80 and all(.frames[0].function == "main")'
	for reader in 'report --json' 'report --group' script; do
		# shellcheck disable=SC2086 # a command and its options
		exits 0 limited 48 $reader
		# shellcheck disable=SC2086
		segvmon $reader | cmp - out
	done
}

test_one_crash_with_too_many_binaries() {
	local fd

	record 139 -- "$SCENARIOS" made_up_address
	segvmon report --json >whole
	# Inherited descriptors leave ever less room. The report is whole until it says that it is not.
	ulimit -n 64
	for ((fd = 3; fd < 62; fd++)); do
		eval "exec $fd</dev/null"
		((fd > 50)) || continue
		segvmon report --json >out 2>err || break
		cmp whole out
	done
	has err 'ulimit .*-n'
}

test_compressed_in_a_directory() {
	use_stored_recordings
	mkdir logs
	cp "$CACHED/segvmon.data" logs/crashes
	echo 'not ours' | gzip >logs/syslog.1.gz
	ln -s nowhere logs/link
	exits 0 cached report -i logs --stats --json
	same "$(cat err)" ''

	xz <"$SAMPLE" >logs/crashes.2.xz
	exits 0 cached report -i logs --stats --json
	has err 'crashes.2.xz was left out.*xzcat'

	gzip <"$SAMPLE" >logs/crashes.1.gz
	exits 1 cached report -i logs --stats --json
	has err 'crashes.1.gz is compressed with gzip'
	holds '.[0].crashes == 10' <out
}

test_same_recording_twice() {
	local reader input

	use_stored_recordings
	mkdir copies
	cp "$CACHED/segvmon.data" once
	cp once copies/whole
	# As from a backup that was made while the recorder was still writing.
	head -c 9000 once >copies/earlier
	cat once once >joined
	for reader in 'report --stats --json' 'report --json' script; do
		# shellcheck disable=SC2086 # a command and its options
		cached $reader -i once >wanted
		for input in joined copies 'once copies/whole'; do
			# shellcheck disable=SC2086
			exits 0 cached $reader -i $input
			# The torn copy counts as a file that was cut short.
			[ "$input" != copies ] || sed -i 's/"cut_short":1/"cut_short":0/' out
			cmp out wanted
			has err 'counted once'
		done
	done
	exits 0 cached report --stats --json -i <(cat joined)
	holds '.[0].crashes == 10' <out
	has err 'counted once'
}

test_counters_and_faults_twice() {
	record 139 --faults=all -- "$SCENARIOS" made_up_address
	cp segvmon.data copy
	segvmon report --stats --json >wanted
	holds '.[0].faults > 0' <wanted
	segvmon report --stats --json -i segvmon.data copy | cmp - wanted
}

# The ten crashes are all within 10:16 UTC on 2026-12-25.
test_time_spans() {
	local span wanted

	use_stored_recordings
	while read -r wanted span; do
		stats ".crashes == $wanted" -i "$CACHED/segvmon.data" --buildid-dir "$CACHED/cache" --time "$span"
	done <<-EOF
		10 2026-12-25,2026-12-25
		0 2026-12-24,2026-12-24
		0 2026-12-26,2026-12-26
		10 20261225,20261225
		0 20261226
		10 ,20261226
		0 ,20261224
		10 2026-12-25T10:16,2026-12-25T10:16
		0 ,2026-12-25T10:15
		10 1798193700,1798193900.5
	EOF
	for span in 2026 202612 20261232 2026-02-30 202612251016 1798193760000; do
		exits 129 segvmon report -i "$CACHED/segvmon.data" --time "$span"
		has err "bad value '$span' for --time"
	done
}

# peak_kib ARGS...
peak_kib() {
	/usr/bin/time -o peak -f %M "$SEGVMON" "$@" >out
	tail -n 1 peak
}

# The histories of one parent's children all begin with the parent's mappings, and so overlap.
test_memory_for_each_crash() {
	local reader few many

	need /usr/bin/time
	record 0 -o few -- "$WORKLOADS/storm" 600 1
	record 0 -o many -- "$WORKLOADS/storm" 3600 1
	for reader in 'export --to=perf -o -' 'export --to=trace -o -' 'script --json'; do
		# shellcheck disable=SC2086 # a command and its options
		few=$(peak_kib $reader -i few) many=$(peak_kib $reader -i many)
		(((many - few) / 3000 < 2)) || fail "$reader took $few KiB, and then $many KiB"
	done
	holds 'map(select(.type == "signal").si_addr) | length == 3600 and (unique | length) == 3600' <out
	grep -oP '"tai":\K[0-9]+' out | sort -c -n
	# A pipe's crashes are listed one at a time, so none of them is let go and read again.
	segvmon script --json -i <(cat many) | sort | cmp - <(sort out)
}

test_help_has_own_options() {
	local pair

	for pair in report:--group report:--input script:--json export:--to record:--faults; do
		exits 0 segvmon "${pair%:*}" -h
		has out " ${pair#*:}\\b"
	done
	exits 129 segvmon report --no-such-option
	has err ' --stats\b'
}

run_test "$@"
