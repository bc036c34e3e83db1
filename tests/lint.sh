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
	sources '*.c' '*.cc' '*.h' | xargs clang-format --dry-run -Werror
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
	sources '*.c' '*.cc' | grep -E '^tests/(bench|crashes|workloads|naming|origins|deaths|packages|runtimes|shell)/|^examples/' | grep -Ev '/arm64/|\.bpf\.c$' |
		tidy '-Wno-unknown-attributes -Itests/crashes'
	sources '*.c' | grep '^tests/crashes/arm64/' | tidy '-Itests/crashes --target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include'
}

test_warnings_of_gcc() { make -C "$TOP" O="$BUILD" strict-gcc; }
test_warnings_of_clang() { make -C "$TOP" O="$BUILD" strict-clang; }

test_shellcheck() {
	cd "$TOP"
	sources '*' | xargs grep -lE '^(#!/bin/(ba)?sh|# shellcheck shell=)' | xargs -P "$(nproc)" -n 20 shellcheck -x
}

test_python_types() {
	cd "$TOP"
	sources '*' | xargs grep -l '^#!/usr/bin/env python3' |
		MYPYPATH=tests/bench xargs -n 1 mypy --disallow-untyped-defs --cache-dir "$HOME/mypy"
}

# Each directory of util/, and those that it may include. segvmon-design(7) says what they are.
layers() {
	cat <<-EOF
		base
		model base
		arch base model
		heap_shim model arch runtimes
		bpf_skel model arch runtimes heap_shim
		sandbox base
		runtimes base model arch
		format base model arch sandbox
		store base model format
		capture base model arch runtimes heap_shim bpf_skel
		code base model arch sandbox runtimes
		source base model arch runtimes format capture code
		analysis base model runtimes format code
		render base model runtimes format analysis
		read base model arch sandbox runtimes format store code source analysis render
		record base model arch sandbox runtimes heap_shim bpf_skel format store capture source analysis render read
		chase base heap_shim capture analysis read record
		cmd base model sandbox format store capture render read record chase
	EOF
}

# Prints "FROM TO" for each directory of util/ that includes another.
includes() {
	(cd "$TOP/util" && grep -roP '^#\s*include "(\.\./)*\K\w+(?=/)' .) |
		sed -E 's|^\./([^/]+)/.*:|\1 |' | awk '$1 != $2' | sort -u
}

test_includes_point_one_way() {
	local from to

	same "$(layers | cut -d ' ' -f 1 | sort)" "$(find "$TOP/util" -mindepth 1 -maxdepth 1 -type d -printf '%P\n' | sort)"
	includes >found
	has found '^model base$'
	while read -r from to; do
		layers | grep -qE "^$from( .*)? $to( |$)" || fail "util/$from must not include $to/"
	done <found
}

test_includes_make_no_circle() {
	includes | tsort >order || fail "directories include one another"
	layers | awk '{ for (i = 2; i <= NF; i++) print $1, $i }' | tsort >order || fail "the layers allow a circle"
}

# The compiler's list, so that an include by way of another header counts too.
test_only_the_recorder_knows_the_wire() {
	cd "$TOP"
	# shellcheck disable=SC2046 # many flags
	find util/{model,analysis,render,format,code} -name '*.[ch]' -print0 |
		xargs -0 gcc -MM $(make_variable PROJECT_CFLAGS) >"$HOME/headers"
	has "$HOME/headers" 'util/model/snapshot\.h'
	lacks "$HOME/headers" 'bpf_skel/'
}

# portable_code: "FILE:LINE" for all that must suit any CPU, without comments and strings.
# Strings are let off because JSON's keys, such as "rip", cannot change.
portable_code() {
	cd "$TOP"
	# shellcheck disable=SC2016 # for perl
	find builtin-segvmon.c util -name '*.[ch]' ! -path 'util/arch/*' ! -path 'util/bpf_skel/*/*' ! -name vmlinux.h \
		! -name constants.h ! -name decode-1.c ! -name format-1.h -print0 |
		xargs -0 perl -0777 -ne 's{^#include "(.*)"}{$1}gm; s{/\*.*?\*/|\x27(\\.|[^\x27])\x27|"(\\.|[^"\\])*"}{}gs;
			print map { "$ARGV:$_\n" } split /\n/'
}

test_the_cpu_stays_in_arch() {
	local registers='(orig_)?r([a-d]x|[sd]i|[sbi]p|[89]|1[0-5])|orig_ax|[re]flags|cr2|fsbase|pstate|esr|arm64_\w+'
	local page='(4096|0x1000|4095|0xfff)U?L*'

	(portable_code) >code
	has code '^util/model/snapshot\.h:struct snapshot '
	! grep -iE ":.*(\b($registers|x86_\w+)\b|arch/(x86|arm64)/|__(x86_64|aarch64)__)" code || fail "ask struct arch for registers"
	! grep -E 'trap(\.|->|_)(number|nr) *[!=<>]=? *[0-9]|trap_details\[[0-9]|\btrapno\b' code ||
		fail "use enum trap_kind, and no trap's number"
	# A limit or a buffer may happen to be that large, if it has a name that says so.
	! grep -E ":.*(\b($page)\b|(page|PAGE).*\b4 \* KiB|>> 12\b|[^1] << 12\b)" code | grep -vP ':#define (MAX_\w+|(?!\w*PAGE)\w+)\s' ||
		fail "use the host's page_size, or PAGE_BYTES in BPF"
}

test_stored_recordings_are_read_sealed() {
	cd "$TOP"
	! grep -rnI --exclude-dir=data --exclude-dir=lib 'tests/dat[a]' tests scripts ||
		fail "call use_stored_recordings, and name them as it does"
}

# Each option that a command's help lists is in its manual page.
test_manual_has_every_option() {
	local command option

	for command in record report chase snapshot top script export check; do
		sed -n "s|^include::\(.*\)\[\]|$TOP/Documentation/\1|p" "$TOP/Documentation/segvmon-$command.txt" |
			xargs cat "$TOP/Documentation/segvmon-$command.txt" >page
		for option in $(segvmon $command -h | grep -oP '^ +(-., )?\K--[a-z-]+'); do
			has page "$option\\b"
		done
	done
}

run_test "$@"
