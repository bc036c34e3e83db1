#!/bin/bash
# Each scenario of tests/scenarios gets its cause and culprit, however it was compiled.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

list_cases() { "$SCENARIOS" --list | cut -d ' ' -f 1; }

run_case() {
	local build cause culprit builds=(gcc clang static)

	need_root
	[ -z "${GUEST:-}" ] || builds=(gcc)
	for build in "${builds[@]}"; do
		read -r _ cause culprit < <("$BUILD/tests/scenarios-$build" --list | grep "^$1 ") || continue
		segvmon record -- "$BUILD/tests/scenarios-$build" "$1" || true
		if [ "$cause" = none ]; then
			stats '.crashes == 0'
		else
			the_crash ".cause.kind == \"$cause\" and (.cause.culprit.call // \"-\") == \"$culprit\""
		fi
	done
}

run_test "$@"
