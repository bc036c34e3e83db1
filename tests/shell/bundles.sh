#!/bin/bash
# export --to=bundle, and --scrub.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

PYTHON=/usr/bin/python3
unpack() { "$BUILD/tests/unpack" <"$1"; }

# elsewhere ARGS...: segvmon on a machine with no binaries at all, not even libc, and no cache.
elsewhere() {
	rm -rf .debug app
	UNSEALED=$SEGVMON "$TOP/tests/shell/lib/sealed" "$@"
}

record_several() {
	cp "$SCENARIOS" app
	record 0 -- sh -c './app made_inaccessible; ./app handler_calls_exit; ./app sent_by_sibling; ./app plain_abort; true'
}

test_same_report_on_another_machine() {
	local how views=('' -v --json --group '--json --group=cpu' '--json --cause abort' '--last --scrub')

	record_several
	# shellcheck disable=SC2086 # several options
	for how in "${views[@]}"; do segvmon report $how | grep -v '^[0-9]* crash.*lost'; done >here
	exits 0 segvmon export --to=bundle -o all.bundle
	has err 'bundled 4 crashes .*with memory'
	# shellcheck disable=SC2086
	for how in "${views[@]}"; do elsewhere report $how all.bundle | grep -v '^[0-9]* crash.*lost'; done >there
	has there 'Protected in +mprotect'
	diff here there
	elsewhere report --json segvmon.data | holds 'all(.frames[0].function == null)'
}

test_evidence_comes_along() {
	record_several
	segvmon export --crash 1 --to=bundle -o one
	segvmon export --crash 1 --to=core -o core-here
	segvmon export --to=core -o core-there one
	cmp core-here core-there
	segvmon script --json one | holds 'any(.type == "protect")'
	same "$(segvmon report --json --reexamine one)" "$(segvmon report --json --crash 1)"
	elsewhere report --json --reexamine one | holds '.[0].frames[0].function == null'
}

test_better_symbols_at_the_other_end() {
	need strip
	strip "$SCENARIOS" -o app
	record 139 -- ./app made_inaccessible
	run_recipe bundle-share
	the_crash '.frames[0].function == null' crash.bundle
	mkdir -p "symbols$PWD"
	cp "$SCENARIOS" "symbols$PWD/app"
	run_recipe bundle-reexamine >out
	has out 'Crashed in +peek'
}

test_bundles_merge_with_anything() {
	umask 022
	record_several
	segvmon export --crash 4 --to=bundle -o last
	segvmon export --crash 1 --to=bundle --scrub -o - >first
	cat last first | segvmon report -i - >out
	has out '^Crash 2 .*app'
	crashes 'map([.id, .cause.kind, .scrubbed]) == [[1, "protection_changed", true], [2, "abort", null]]' last first
	segvmon export --to=bundle --scrub -o both last first
	crashes 'map(.scrubbed) == [true, true]' both
	same "$(stat -c %a last both | xargs)" '600 644'
	exits 0 segvmon script both
	exits 1 segvmon export --to=core -o core both
	has err 'was scrubbed'
	exits 129 segvmon export --to=core --scrub -o core
	exits 1 segvmon export --to=bundle --cause null_call -o none
	[[ ! -e none && ! -e core ]]
}

test_format_1() {
	use_stored_recordings
	segvmon export --to=bundle -o bundle --buildid-dir "$CACHED/cache" "$CACHED/segvmon.data"
	segvmon report --json --buildid-dir "$CACHED/cache" "$CACHED/segvmon.data" >wanted
	segvmon report --json bundle | cmp - wanted
	segvmon report --json --reexamine --buildid-dir "$CACHED/cache" bundle | cmp - wanted
}

# In text, as a pointer in hex or decimal, in a dump of bytes, and the number that is a secret itself.
LEAK="S3CRET|TERC3S|544552433353|533343524554|$((0x544552433353))|7391264085513|$(printf %x 7391264085513)"

# scrubbed_outputs: all that should be safe, of the recording here.
scrubbed_outputs() {
	local input how

	run_recipe bundle-post >/dev/null
	segvmon export --to=bundle -o whole
	segvmon export --to=bundle --scrub -o rescrubbed whole
	unpack public.bundle
	unpack rescrubbed
	cat ev m.prom
	for input in segvmon.data whole; do
		# shellcheck disable=SC2086 # several options
		for how in '' -v --json --group '--group --json' --fail-on-crash; do segvmon report --scrub $how $input || true; done
		segvmon export --to=events -o - $input
	done
	segvmon export --to=html --scrub --group -v -o - whole
	segvmon report -v public.bundle
}

# keeps_no_secret COMMAND...
keeps_no_secret() {
	local kept='[.uuid, .signature, .fingerprint, .cause.kind, .cause.expression, .exception.type, .script_frames,
		(.frames, .threads[].frames, .cause.culprit.frames // [] | map([.function, .file, .line, .offset]))]'

	need_root
	TAIL=S3CRET PIN=7391264085513 segvmon record --events ev --metrics m.prom -- "$@" argvS3CRET 2>stderr || true
	segvmon report --json >whole.json
	has whole.json argvS3CRET
	scrubbed_outputs >outputs 2>&1
	has outputs '"scrubbed":true'
	lacks outputs "$LEAK"
	same "$(elsewhere report --json public.bundle | jq -c "$kept")" "$(jq -c "$kept" whole.json)"
	same "$(segvmon report --json public.bundle | jq -c 'del(.scrubbed) | keys')" "$(jq -c keys whole.json)"
}

# The directory's name is a secret too: it is the program's working directory.
test_scrub_keeps_no_secret() {
	local how

	need g++
	g++ -g -pthread -fno-stack-protector "$TOP/tests/workloads/secrets.cc" -o secrets
	mkdir cwdS3CRET
	for how in null throw libc smash pointer call compare index; do
		keeps_no_secret env -C cwdS3CRET ../secrets $how
		unpack whole >>all-memory
		cat whole.json >>all-reports
		rm ev
	done
	# So the search would have found them.
	for how in stack heap said thrown cwd; do has all-memory "${how}S3CRET"; done
	has all-reports 544552433353
	lacks all-memory 'TAIL=S3CRET'
}

test_python_is_small_and_keeps_no_secret() {
	need $PYTHON
	cat >job.py <<-'EOF'
		import ctypes, os, sys
		def log_in(password):
		    print(password, file=sys.stderr)
		    ctypes.CDLL(None).strcmp(password.encode(), None)
		log_in("python" + os.environ["TAIL"])
	EOF
	keeps_no_secret $PYTHON job.py
	has whole.json pythonS3CRET
	(($(stat -c %s whole) < 1024 * 1024)) || fail "the bundle has $(stat -c %s whole) bytes"
}

# forge JSON TEXT: a bundle with that stored report, written from segvmon-bundle(5) alone.
forge() {
	need python3
	python3 - "$@" <<-'EOF'
		import os, struct, sys, zlib
		def varint(n):
		    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)
		def section(kind, body):
		    return varint(kind) + varint(0) + varint(len(body)) + body
		data = section(128, os.fsencode(sys.argv[1])) + section(129, varint(100) + os.fsencode(sys.argv[2]))
		head = b"\x89SEGVMON" + struct.pack("<HBBIIIQQI", 2, 2, 8, len(data), len(data), 0, 1, 1, zlib.crc32(data))
		sys.stdout.buffer.write(head + struct.pack("<I", zlib.crc32(head)) + data)
	EOF
}

test_odd_bundles() {
	local how json='{"time": "2026-12-25T10:04:07Z", "signature": "00000000000000aa", "future": {"a\u001b": [1.5]},
		"process": {"comm": "\u001b[2J\u009b", "exe": "/elsewhere/app"}, "threads": [7, {"frames": 1}], "deadlock": [1],
		"frames": [{"module": "/elsewhere/app", "file": "/elsewhere/app.c", "line": 1}, null], "cause": {"kind": "of_a_later_release"}}'

	need strace
	forge "$json" $'Crash 0 \e]0;title\a\e[1mbold\e[0m \xff\r' >odd
	# shellcheck disable=SC2086 # several options
	for how in '' -v --json --group --scrub '--scrub --json'; do
		exits 0 strace -f -o calls -e trace=%file "$SEGVMON" report $how odd
		is_clean out
		lacks calls 'elsewhere|O_CREAT|O_WRONLY'
	done
	segvmon report odd >out
	has out '^Crash 1 \\x1b]0;title\\x07bold \\xff\\x0d$'
	the_crash '.id == 1 and .cause.kind == "of_a_later_release"' odd
	the_crash '.future == null' --scrub odd
	for json in '' '[]' '{"time": 1}' "${json:0:90}" "$(printf '{"a":%.0s' {1..5000})"; do
		forge "$json" text >bad
		exits 1 segvmon report bad
		has err 'damaged record was skipped: its stored report'
	done
}

test_small_bundle_takes_little_memory() {
	need python3 zstd
	python3 - >bomb <<-'EOF'
		import struct, subprocess, sys, zlib
		body = b'{"signature":"1","time":"2026-12-25","cause":{"kind":"abort"},"x":[' + b"{}," * 400000 + b"{}]}"
		data = b"\x80\x01\x00" + bytes(len(body) >> at & 127 | (at < 14) << 7 for at in (0, 7, 14)) + body
		open("data", "wb").write(data)
		packed = subprocess.check_output(["zstd", "-qc", "data"])
		head = b"\x89SEGVMON" + struct.pack("<HBBIIIQQI", 2, 2, 9, len(packed), len(data), 0, 1, 1, zlib.crc32(packed))
		sys.stdout.buffer.write(head + struct.pack("<I", zlib.crc32(head)) + packed)
	EOF
	exits 1 /usr/bin/time -o peak -f %M "$SEGVMON" report bomb
	has err 'would take more memory than a file of its size may'
	(($(tail -n 1 peak) < 100 * 1024))
}

test_bundle_of_thousands_of_threads_opens() {
	local how

	record 139 -- "$WORKLOADS/many_threads" 5000 1
	for how in '' --scrub; do
		segvmon export $how --to=bundle -o - >large
		the_crash '.threads | length > 5000' large
	done
}

run_test "$@"
