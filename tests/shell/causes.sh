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

plan_cases() {
	local name

	for name in $(list_cases); do plan_case "causes/$name" "$SCENARIOS" "$name"; done
}

run_case() {
	local build cause culprit status builds=(gcc clang static)

	need_root
	[[ -z ${RECORDED:-} || $1 != unmasked_float_division ]] || skip "QEMU does not trap on it"
	[ -z "${RECORDED:-}" ] || builds=(gcc)
	for build in "${builds[@]}"; do
		read -r _ cause culprit < <("$BUILD/tests/scenarios-$build" --list | grep "^$1 ") || continue
		if [ -n "${RECORDED:-}" ]; then
			use_recorded "causes/$1"
		else
			# The status is the scenario's, so only a new file shows that record has worked.
			rm -f segvmon.data
			status=0
			segvmon record -- "$BUILD/tests/scenarios-$build" "$1" || status=$?
			[ -s segvmon.data ] || fail "record left no file for the $build build (status $status)"
		fi
		if [ "$cause" = none ]; then
			stats '.crashes == 0'
		else
			the_crash ".cause | .kind == \"$cause\" and (.culprit.call // \"-\") == \"$culprit\"
				and (.summary | contains(\"${says[$1]:-}\"))"
		fi
	done
}

run_test "$@"
