#!/bin/bash
# Each crash of tests/origins gets its kind, from two compilers, optimised and not, and from a core.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# judge PROGRAM [PATTERN]: the reports on standard input are of its cases that match, one each.
judge() {
	"$1" --list | grep -E "${2:-.}" >wanted
	jq -rs --rawfile wanted wanted --arg program "$1" '
		(map(select(.process.argv[0] == $program) | {key: .process.argv[1], value: .cause}) | from_entries) as $got |
		$wanted | split("\n")[] | select(. != "") | split("\t") as [$name, $kind, $says] | $got[$name] |
		select(.kind != $kind or (.summary | test($says) | not)) | "\($program) \($name): \(.summary)"'
}

test_recordings() {
	local program programs=("$BUILD"/tests/origins/*/origins)

	[ "$(uname -m)" = x86_64 ] || skip "the programs have some assembly"
	# shellcheck disable=SC2016 # for the inner shell
	record 0 -- sh -c 'for program; do for name in $("$program" --list | cut -f 1); do "$program" "$name"; done; done; true' \
		sh "${programs[@]}"
	segvmon report --json >reports
	for program in "${programs[@]}"; do judge "$program" <reports; done >wrong
	same "${#programs[@]} builds$(cat wrong)" "4 builds"
}

run_test "$@"
