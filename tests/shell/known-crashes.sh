#!/bin/bash
# The labelled crashes of tests/crashes: victim, registers, history, cause, stack and culprit.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# Each is NAME or FOLDER/NAME. A guest is too slow for the interpreters and the compilers.
list_cases() {
	local truth

	cd "$TOP/tests/crashes"
	for truth in truth.json */truth.json; do
		jq -r --arg folder "${truth%truth.json}" 'to_entries[] | select(env.GUEST == null or
			(.value | .command == null and .cc == null and (.host_only | not))) | $folder + .key' "$truth"
	done
}

run_case() {
	local folder

	need_root
	folder=crashes/$(dirname "$1")
	/usr/bin/python3 "$TOP/tests/crashes/check" explain "$SEGVMON" "$(basename "$1")" \
		--dir "$TOP/tests/$folder" --built "$BUILD/tests/$folder" >out || true
	! grep -q ' 1 skipped' out || skip "it cannot be set up on this machine"
	has out '^1 passed, 0 failed'
}

run_test "$@"
