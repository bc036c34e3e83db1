#!/bin/bash
# Each crash of tests/origins gets its kind, from two compilers, optimised and not, and from a core.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# judge PROGRAM [PATTERN]: the reports on standard input are of its cases, but for those that match.
judge() {
	"$1" --list | grep -v "${2:-^$}" >wanted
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

# A core does not say which memory is shared, nor what was unmapped.
test_cores() {
	local name program=$BUILD/tests/origins/gcc-O2/origins

	[ "$(uname -m)" = x86_64 ] || skip "the programs have some assembly"
	mkdir cores
	for name in $("$program" --list | cut -f 1 | grep -v ^recorded_); do
		dump "cores/core.$name" "$program" "$name"
	done
	segvmon report --json cores/* | judge "$program" ^recorded_ >wrong
	same "$(cat wrong)" ''
}

test_python() {
	local python=${PYTHON:-/usr/bin/python3}

	need "$python"
	gcc -O2 -g -shared -fPIC -I"$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
		"$TOP/tests/origins/extension.c" -o extension.so
	# shellcheck disable=SC2016 # for the inner shell
	record 0 -- sh -c 'for name; do "$0" -Sc "import extension; extension.$name(lambda: lambda: 0)"; done; true' "$python" \
		raise_without_gil null_without_gil null_into_the_api use_after_last_reference null_in_a_live_object
	crashes 'map(.cause.kind) == ["missing_gil", "null_deref", "null_deref", "use_after_free", "null_deref"]'
}

run_test "$@"
