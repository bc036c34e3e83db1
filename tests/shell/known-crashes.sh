#!/bin/bash
# The labelled crashes of tests/crashes: victim, registers, history, cause, stack and culprit.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# A guest is too slow for the interpreters.
list_cases() { jq -r "to_entries[] | select(env.GUEST == null or .value.command == null) | .key" "$TOP/tests/crashes/truth.json"; }

run_case() {
	need_root
	/usr/bin/python3 "$TOP/tests/crashes/check" explain "$SEGVMON" "$1" --built "$BUILD/tests/crashes" >out || true
	! grep -q ' 1 skipped' out || skip "it cannot be set up on this machine"
	has out '^1 passed, 0 failed'
}

run_test "$@"
