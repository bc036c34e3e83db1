#!/bin/bash
# A recording and a core from arm64, read here.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
use_stored_recordings

recording=(-i "$OF_ARM64/segvmon.data" --buildid-dir "$OF_ARM64/cache")

test_it_is_explained_here() {
	crashes 'map([.outcome, .cause.kind]) == [["killed", "null_deref"], ["exited", "null_deref"], ["killed", "null_deref"],
		["killed", "pointer_authentication"], ["killed", "tag_mismatch"], ["killed", "misaligned_access"], ["killed", "unsupported_instruction"]]
		and all(.arch == "aarch64" and (.registers | has("x30") and has("pc") and (has("rip") | not)))
		and (.[0] | .cause.expression == "at" and functions[:3] == ["read_byte", "parse_field", "main"] and .gaps == []
			and (.page_faults[-1] | .cr2 == "0x0" and .function == "read_byte"))
		and (.[2] | functions | index("<signal handler called>") < index("main"))' "${recording[@]}"
	segvmon script "${recording[@]}" >events
	has events ' exec 0x[0-9a-f]+ '
	has events ' write 0x[0-9a-f]+ '
}

test_a_core_gives_what_the_recording_does() {
	local gist='[.arch, .cause.summary, [.frames[].function], .signature]'

	same "$(segvmon report --json -i "$OF_ARM64/core.zst" --buildid-dir "$OF_ARM64/cache" | jq -c "$gist")" \
		"$(segvmon report --json --crash 3 "${recording[@]}" | jq -c "$gist")"
}

test_gdb_opens_its_core() {
	need gdb-multiarch
	exits 0 segvmon export "${recording[@]}" --crash 1 --to=core -o core
	has err 'open it with: gdb-multiarch '
	eval "$(sed -n 's/^segvmon: open it with: //p' err) -batch -nx -ex bt" >out 2>&1
	has out '^#0 +read_byte \(at=(at@entry=)?0x0\)'
	has out '^#2 .* main '
}

run_test "$@"
