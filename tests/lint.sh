#!/bin/bash
# Format, static analysis, warnings from both compilers, and the direction of includes.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# sources PATTERN...
sources() {
	local pattern

	for pattern; do
		find . -path ./build -prune -o -path ./.git -prune -o -type f -name "$pattern" -printf '%P\n'
	done
}

make_variable() { make -s -f Makefile.perf O="$BUILD" "print-$1"; }

# tidy FLAGS: the files are on standard input.
tidy() {
	# shellcheck disable=SC2086 # many flags
	xargs -P "$(nproc)" -I '{}' clang-tidy --quiet '{}' -- $1 2>/dev/null
}

test_clang_format() {
	cd "$TOP"
	sources '*.c' '*.h' | xargs clang-format --dry-run -Werror
}

test_clang_tidy() {
	cd "$TOP"
	sources '*.c' | grep -Ev '^tests/|^examples/|\.bpf\.c$|/ring\.c$' | tidy "$(make_variable PROJECT_CFLAGS)"
	echo util/capture/ring.c | tidy "$(make_variable PROJECT_CFLAGS) $(make_variable LIBPERF_CFLAGS)"
	sources '*.bpf.c' | tidy "$(make_variable BPF_CFLAGS)"
}

test_clang_tidy_of_tests() {
	cd "$TOP"
	sources '*.c' | grep -E '^tests/(unit|fuzz|tools)/' | tidy "$(make_variable PROJECT_CFLAGS)"
	sources '*.c' | grep '^tests/scenarios/' | tidy -D_GNU_SOURCE
	sources '*.c' | grep -E '^tests/(crashes|workloads)/|^examples/' | tidy -Wno-unknown-attributes
}

test_warnings_of_gcc() { make -C "$TOP" O="$BUILD" strict-gcc; }
test_warnings_of_clang() { make -C "$TOP" O="$BUILD" strict-clang; }

test_shellcheck() {
	cd "$TOP"
	sources '*' | xargs grep -lE '^(#!/bin/(ba)?sh|# shellcheck shell=)' | xargs shellcheck -x
}

test_python_types() {
	cd "$TOP"
	sources '*' | xargs grep -l '^#!/usr/bin/env python3' | xargs -n 1 mypy --disallow-untyped-defs --cache-dir "$HOME/mypy"
}

test_includes_point_one_way() {
	local layer allowed

	cd "$TOP/util"
	while read -r layer allowed; do
		! grep -rE '^#include "[a-z_]+/' "$layer" | grep -Ev "\"(${layer}|${allowed// /|})/" || fail "$layer includes from above"
	done <<-EOF
		base base
		model base bpf_skel
		arch base bpf_skel model
		capture base bpf_skel model arch
		format base bpf_skel model arch
		store base bpf_skel model arch format
		session base bpf_skel model arch
		symbols base bpf_skel model arch
		analysis base bpf_skel model arch symbols
		ui base bpf_skel model arch symbols analysis
		export base bpf_skel model arch symbols analysis ui
	EOF
}

test_stored_recordings_are_read_sealed() {
	cd "$TOP"
	! grep -rnI --exclude-dir=data --exclude-dir=lib 'tests/dat[a]' tests scripts ||
		fail "call use_stored_recordings, and name them as it does"
}

# Each option that a command's help lists is in its manual page.
test_manual_has_every_option() {
	local command option

	for command in record report top script export check; do
		sed -n "s|^include::\(.*\)\[\]|$TOP/Documentation/\1|p" "$TOP/Documentation/segvmon-$command.txt" |
			xargs cat "$TOP/Documentation/segvmon-$command.txt" >page
		for option in $(segvmon $command -h | grep -oP '^ +(-., )?\K--[a-z-]+'); do
			has page "$option\\b"
		done
	done
}

run_test "$@"
