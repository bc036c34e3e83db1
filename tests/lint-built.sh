#!/bin/bash
# The part of the lint that builds something: the recipes of segvmon-contributing(7), and the package.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

# One build serves both recipes.
test_contributors_recipes() {
	local step

	need_root
	mkdir tree
	tar -C "$TOP" --exclude=./build --exclude=./.git -cf - . | tar -C tree -xf -
	cd tree
	for step in add-cause-row add-cause-rule add-cause-tests add-cause-scenario \
		add-evidence-bpf add-evidence-model add-evidence-format add-evidence-json; do
		run_recipe $step
	done
	env -u MAKEFLAGS make -s KERNEL_OUT="${KERNEL_OUT:-$BUILD/kernel}" CFLAGS=-O0 \
		all build/tests/{unit/test-causes,unit/test-format,scenarios-gcc}
	SEGVMON=$PWD/build/segvmon
	GUEST=1 BUILD=$PWD/build tests/run build/tests/unit/test-{causes,format} tests/shell/causes.sh:privileged_instruction
	record 139 -- taskset -c 0 sh -c "timeout 0.2 yes >/dev/null & while kill -0 \$!; do :; done 2>/dev/null; exec $SCENARIOS privileged_instruction"
	the_crash '.cause.kind == "privileged_instruction" and .process.preemptions > 0' --scrub
}

test_lintian() {
	need lintian
	make_deb
	exits 0 lintian --fail-on error,warning segvmon.deb
	same "$(cat out)" ''
}

run_test "$@"
