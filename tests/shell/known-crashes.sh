#!/bin/bash
# The labelled crashes of tests/crashes: victim, registers, history, cause, stack and culprit.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

arch=x86_64 built=$BUILD
[[ ${GUEST:-} != arm64-* ]] || arch=aarch64 built=$TOP/build/arm64

# Each is NAME or FOLDER/NAME. A guest is too slow for the commands, such as java.
list_cases() {
	local truth

	cd "$TOP/tests/crashes"
	for truth in truth.json */truth.json; do
		[[ $truth != arm64/* || $arch == aarch64 ]] || continue
		jq -r --arg folder "${truth%truth.json}" \
			'to_entries[] | select(env.GUEST == null or .value.command == null) | $folder + .key' "$truth"
	done
}

# why_not CASE: if it is not for this architecture.
why_not() { jq -r ".$(basename "$1").$arch | strings" "$TOP/tests/crashes/$(dirname "$1")/truth.json"; }

# check LEVEL FOLDER NAME...
check() {
	/usr/bin/python3 "$TOP/tests/crashes/check" "$1" "$SEGVMON" "${@:3}" --arch $arch \
		--dir "$TOP/tests/crashes/$2" --built "$built/tests/crashes/$2" ${RECORDED:+--recorded "$RECORDED"}
}

plan_cases() {
	local folder names

	list_cases | sed '/\//! s|^|./|' | awk -F / '{ of[$1] = of[$1] " " $2 } END { for (folder in of) print folder of[folder] }' |
		while read -r folder names; do
			# shellcheck disable=SC2086 # many names
			check plan "$folder" $names
		done
}

run_case() {
	need_root
	[ -z "$(why_not "$1")" ] || skip "$(why_not "$1")"
	check explain "$(dirname "$1")" "$(basename "$1")" >out || true
	! grep -q ' 1 skipped' out || skip "it cannot be set up on this machine"
	has out '^1 passed, 0 failed'
}

run_test "$@"
