#!/bin/bash
# Reading: old formats, damaged files and files that are no recordings. Needs no privilege.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
use_stored_recordings

# patch_byte FILE OFFSET VALUE
patch_byte() { printf '%b' "\\0$(printf %o "$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

test_format_1_opens_whole() {
	crashes 'map([.signal, .outcome, .cause.kind]) == [["SIGSEGV", "killed", "use_after_unmap"], ["SIGABRT", "killed", "abort"],
		["SIGSEGV", "killed", "null_deref"], ["SIGBUS", "killed", "sent_by_process"]]' -i "$SAMPLE"
	segvmon report -i "$SAMPLE" --stats --json | jq -c 'select(.cut_short == 0) | del(.cut_short)' | cmp - "${SAMPLE%.data}.stats"
	segvmon script -i "$SAMPLE" --json | holds '(map(.type) | unique) ==
		["exec", "exit", "fault", "fork", "map", "off_cpu", "protect", "signal", "tracepoint", "unmap"]'
}

test_format_1_with_its_cache() {
	local verdict='[.time, .thread.comm, .signal, .outcome, .address, .cause.kind, .signature, [.frames[].function]]'

	exits 0 segvmon report -i "$CACHED/segvmon.data" --buildid-dir "$CACHED/cache" --json
	same "$(cat err)" ''
	diff <(jq -c "$verdict" "$CACHED/verdicts.json") <(jq -c "$verdict" out)
	holds 'length == 10 and (.[0].frames[0] | .file == "./sample.c" and .line > 0)' <out
	stats '.crashes == 10 and .damaged == 0' -i "$CACHED/segvmon.data" --buildid-dir "$CACHED/cache"
}

# It holds an exit from a handler, which only its binary can tell from a long jump.
test_format_1_without_its_cache() {
	stats '.crashes == 9 and .undecided == 1 and .handled == 0' -i "$CACHED/segvmon.data"
}

test_format_2_opens_whole() {
	crashes 'map([.process.comm, .signal, .outcome, .cause.kind]) == [
		["munmap_other_th", "SIGSEGV", "killed", "use_after_unmap"], ["double_free", "SIGABRT", "killed", "abort"],
		["null_member", "SIGSEGV", "killed", "null_deref"], ["null_member", "SIGSEGV", "killed", "null_deref"],
		["kill_from_outsi", "SIGSEGV", "killed", "sent_by_process"],
		["endings", "SIGSYS", "killed", "seccomp"], ["endings", "SIGSEGV", "killed", "null_deref"],
		["outcomes", "SIGSEGV", "exited", "null_deref"], ["outcomes", "SIGSEGV", "exited", "null_deref"]]
		and (.[3].gap_codes | index("abridged")) and .[2].signature == .[3].signature
		and all(.arch == "x86_64" and .host == "example")' -i "$SAMPLE_2"
	stats '.handled == 20 and .undecided == 0 and .damaged == 0' -i "$SAMPLE_2"
	segvmon script -i "$SAMPLE_2" --json | holds '["exec", "exit", "fault", "fork", "map", "protect", "signal", "tracepoint", "unmap"]
		- map(.type) == []'
	cat "$SAMPLE" "$SAMPLE_2" >both
	stats '.crashes == 4 + 9 and .damaged == 0' -i both
}

# Of the examples and tests/runtimes/thrown.cc, under --heap. None of this needs their binaries.
test_format_2_keeps_the_whole_process() {
	crashes 'map(.cause.kind) == ["use_after_free", "sent_by_process", "abort", "null_deref"]
		and .[0].cause.culprit.comm == "reaper" and (.[1] | (.threads | length) == 3 and (.cause.summary | test("deadlocked")))
		and (.[2].last_words | test("what"))
		and .[3].script_frames[0].function == "setting_length"' -i "$WHOLE_PROCESSES"
}

# The crashes of format-2-whole.data as they are, and then scrubbed.
test_bundle_of_format_2_opens_whole() {
	local kinds='["use_after_free", "sent_by_process", "abort", "null_deref"]'

	crashes "map(select(.scrubbed | not) | .cause.kind) == $kinds and map(select(.scrubbed) | .cause.kind) == $kinds"'
		and any(.last_words // "" | test("what")) and any(.script_frames[0].function == "setting_length")' "$BUNDLE_2"
	crashes "map(select(.scrubbed | not) | .cause.kind) == $kinds" --reexamine "$BUNDLE_2"
	exits 0 segvmon report "$BUNDLE_2"
	has out '^  Freed in '
	has out '^8 crashes, nothing lost'
}

# A recording of Python, a snapshot of a deadlock, and a bundle of a core.
test_format_3_opens_whole() {
	crashes 'map([.source, .outcome, .cause.kind]) == [["recording", "killed", "null_deref"], ["snapshot", "running", "hang"],
		["core", "killed", "abort"]] and .[0].script_frames[1].function == "parse" and (.[1].deadlock | length) == 2
		and (.[2].cause.summary | test("double free"))' "$SAMPLE_3"
	crashes '.[2].cause.summary | test("double free")' --reexamine "$SAMPLE_3"
}

# Or a stored recording could come to depend on the machine that made it.
test_recorded_paths_are_out_of_sight() {
	local path

	for path in /usr/bin/dash /usr/lib/x86_64-linux-gnu/libc.so.6 "$TOP/Makefile"; do
		exits 1 segvmon report -i "$path"
		has err 'No such file'
	done
}

test_json_has_every_key() {
	crashes '.[0] | (keys_unsorted[:28] == ["schema", "version", "host", "id", "tai", "time", "cpu", "process", "thread", "signal", "si_code",
		"outcome", "signals", "address", "access", "registers", "page_faults", "lbr", "lbr_status", "instruction", "frames", "cause",
		"timeline", "signature", "gaps", "gap_codes", "related", "arch"])
		and .cause.confidence == "certain"
		and (.process | keys_unsorted[:6] | sort) == ["cgroup", "comm", "exe", "ns_pid", "rootns_pid", "uid"]
		and (.process | .argv == [] and .parent == null) and .last_words == null and (.threads | length == 1)
		and (.page_faults[0] | keys) == ["cpu", "cr2", "err", "function", "ip", "mapping", "tai"]
		and (.frames[0] | keys) == ["build_id", "file", "found_by", "function", "inlined", "ip", "line", "module", "offset", "role", "variables"]
		and (.cause.culprit | keys) == ["call", "comm", "frames", "ns_tid", "rootns_pid", "rootns_tid", "tai"]
		and (.registers | length) == 21 and (.time | test("^20..-..-..T..:..:..[.][0-9]{9}Z$"))' -i "$SAMPLE"
}

test_every_reader_takes_it() {
	local reader

	for reader in report 'report -v' 'report --handled' 'report --group=cpu' 'report --history 500' script \
		'export --to=trace -o -'; do
		# shellcheck disable=SC2086 # a command and its options
		exits 0 segvmon $reader -i "$SAMPLE" -i "$SAMPLE_2"
		is_clean out
		same "$(cat err)" ''
	done
	exits 0 segvmon export -i "$SAMPLE" --to=core --crash 2 -o core
	exits 0 segvmon export -i "$SAMPLE" --to=perf -o perf.data
	same "$(head -c 8 perf.data)" PERFILE2
}

test_torn_end_is_a_warning() {
	head -c -5 "$SAMPLE" >torn
	exits 0 segvmon report -i torn --json
	has err 'last record is torn'
	holds 'length == 4' <out
}

test_damage_costs_one_bundle() {
	local offset

	cp "$SAMPLE" damaged
	offset=$(LC_ALL=C grep -abo -P 'SEGVMON\x01\x00\x02' damaged | head -n 1 | cut -d : -f 1)
	patch_byte damaged $((offset + 200)) 0
	patch_byte damaged $((offset + 201)) 1
	exits 1 segvmon report -i damaged --json
	has err 'damaged'
	holds 'length == 3' <out
	exits 1 segvmon report -i damaged --stats --json
	holds '.[0].damaged == 1' <out
}

test_joined_with_cat() {
	cat "$SAMPLE" "$CACHED/segvmon.data" >both
	stats '.crashes == 4 + 10 and .damaged == 0' -i both --buildid-dir "$CACHED/cache"
	stats '.crashes == 4 + 10' -i - --buildid-dir "$CACHED/cache" <both
}

test_other_files_are_named() {
	local file

	: >empty
	echo 'PERFILE2 and so on' >perf.data
	cp /bin/true program
	gzip <"$SAMPLE" >packed
	echo 'just words' >words
	cp "$SAMPLE" newer
	patch_byte newer 8 9
	for file in 'empty:is empty' 'perf.data:is a perf.data' 'program:ELF program' 'packed:gzip' 'words:not a segvmon recording' \
		'newer:format version 9 is newer' 'absent:No such file' '/dev/zero:not a segvmon recording'; do
		exits 1 segvmon report -i "${file%%:*}"
		has err "${file#*:}"
		exits 1 segvmon script -i "${file%%:*}"
	done
}

test_write_error_and_closed_pipe() {
	segvmon report -i "$SAMPLE" >/dev/full 2>err && fail "it wrote to a full disk"
	has err 'No space left'
	segvmon script -i "$SAMPLE" --json 2>err | true
	same "$(cat err)" ''
}

run_test "$@"
