#!/bin/bash
# Each scenario of tests/scenarios gets its cause and culprit, however it was compiled.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# The figures that these must state, whatever code the compiler chose.
declare -A says=(
	[negative_index]='an index of -5000000'
	[negative_fill]='an unsigned -'
	[number_for_a_string]='the number 1500'
	[big_frame_below_recursion]='one big frame'
)

list_cases() { "$SCENARIOS" --list | cut -d ' ' -f 1; }

# builds_with NAME: a guest has time for one of them.
builds_with() {
	local build

	for build in "$BUILD"/tests/scenarios-{gcc,clang,static}; do
		[[ -z ${GUEST:-} || $build == *gcc ]] || continue
		! "$build" --list | grep -x "$1 .*" >/dev/null || echo "$build"
	done
}

# shellcheck disable=SC2016 # for the inner shell
run_each=(sh -c 'for program; do "$program" "$0"; done; true')

plan_cases() {
	local name programs

	for name in $(list_cases); do
		mapfile -t programs < <(builds_with "$name")
		plan_case "causes/$name" "${run_each[@]}" "$name" "${programs[@]}"
	done
}

run_case() {
	local cause culprit programs

	need_root
	[[ -z ${GUEST:-} || $1 != unmasked_float_division ]] || skip "QEMU does not trap on it"
	read -r _ cause culprit < <("$SCENARIOS" --list | grep "^$1 ")
	mapfile -t programs < <(builds_with "$1")
	if [ -n "${RECORDED:-}" ]; then
		use_recorded "causes/$1"
	else
		record 0 -- "${run_each[@]}" "$1" "${programs[@]}"
	fi
	if [ "$cause" = none ]; then
		stats '.crashes == 0'
	else
		crashes "length == ${#programs[@]} and (map(.process.rootns_pid) | unique | length) == length and all(.cause |
			.kind == \"$cause\" and (.culprit.call // \"-\") == \"$culprit\" and (.summary | contains(\"${says[$1]:-}\")))"
	fi
}

run_test "$@"
