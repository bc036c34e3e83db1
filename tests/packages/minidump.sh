#!/bin/bash
# export --to=minidump: Breakpad's stackwalker and lldb must find the threads and stacks of the report.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

# Neither Debian nor conda-forge has Breakpad. This package is Electron's build of it.
need_breakpad() {
	local tools=$BUILD/npm/node_modules/minidump/bin/linux-x64

	need lldb
	[ "$(uname -m)" = x86_64 ] || skip "npm has Breakpad's tools for x86-64 only"
	command -v npm >/dev/null || PATH=$(from_conda nodejs)/bin:$PATH
	mkdir -p "$BUILD/npm"
	{
		flock 9
		[ -x "$tools/minidump_stackwalk" ] || at_home npm install --silent --ignore-scripts --prefix "$BUILD/npm" minidump@0.26.0
	} 9>"$BUILD/npm/lock"
	PATH=$tools:$PATH
}

add_symbols() {
	local name=${1##*/} directory

	dump_syms "$1" >symbol-file 2>/dev/null
	directory=symbols/$name/$(awk 'NR == 1 { print $4 }' symbol-file)
	mkdir -p "$directory"
	mv symbol-file "$directory/$name.sym"
}

# Each of these three prints a list for each thread, with the addresses of its frames.

by_report() { segvmon report --json "$@" | jq -c '[.threads[] | [.frames[] | select(.inlined or .found_by == "tail_call" | not).ip]]'; }

as_lists() { sed -E 's/0x0+/0x/' | jq -Rsc 'split("thread\n")[1:] | map(split("\n")[:-1])'; }

by_breakpad() {
	minidump_stackwalk dump symbols 2>breakpad.log >breakpad
	sed -En 's/^Thread .*/thread/p; s/.* (rip|pc) = (0x[0-9a-f]+).*/\2/p' breakpad | as_lists
}

by_lldb() {
	lldb --batch --core dump "$1" -o 'thread backtrace all' 2>lldb.log >backtraces
	sed -En 's/^. thread #.*/thread/p; s/^ +(\* )?frame #[0-9]+: (0x[0-9a-f]+).*/\2/p' backtraces | as_lists
}

# agree PROGRAM REPORT-ARGS...: in all of each stack, or its first $DEPTH frames. Breakpad finds
# one frame beyond _start in any dump, and lldb makes up addresses for inlined and tail calls.
agree() {
	segvmon export --to=minidump -o dump "${@:2}"
	{
		by_report "${@:2}"
		by_breakpad
		by_lldb "$1"
	} | jq -c "map(.[:${DEPTH:-null}])" >stacks
	jq -es '(.[0][0] | length) >= 4 and (map(length) | unique | length) == 1 and all(transpose[];
		. as [$report, $breakpad, $lldb] | $breakpad[:$report | length] == $report and
		($breakpad | length) <= ($report | length) + 1 and $lldb[-1] == $report[-1] and
		reduce $lldb[] as $frame ($report; if .[0] == $frame then .[1:] else . end) == [])' stacks >/dev/null ||
		fail "the report, Breakpad and lldb differ: $(cat stacks)"
}

# build SOURCE: as ./program.
build() {
	need_breakpad
	gcc -g -O1 -w -pthread "$TOP/$1" -o program
	add_symbols program
	add_symbols "$(realpath "$(gcc -print-file-name=libc.so.6)")"
}

test_a_recording() {
	build examples/null.c
	record 139 -- ./program
	agree program segvmon.data
	has breakpad 'Crash reason: +SIGSEGV /SEGV_MAPERR'
	has breakpad "Crash address: $(segvmon report --json | jq -r .address)\$"
	has backtraces 'stop reason = signal SIGSEGV'
	run_recipe export-minidump >shown 2>/dev/null
	has shown 'program!main \[null.c'
}

test_a_snapshot_a_core_and_a_recording_of_three_threads() {
	local pid

	need_cores
	build examples/deadlock.c
	start -- sh -c 'ulimit -Sc unlimited; echo $$ >pid; exec ./program'
	eventually test -s pid
	pid=$(cat pid)
	eventually is_deadlocked "$pid"
	agree program snapshot
	has breakpad DUMP_REQUESTED
	same "$(grep -c ^Thread breakpad)" 3
	kill -ABRT "$pid"
	finish 134
	agree program segvmon.data
	agree program core*
	same "$(grep -c ^Thread breakpad)" 3
}

# The copies of the environment are cut out, which leaves holes in the stack.
test_a_stack_with_holes() {
	local token=Zq8xW3vTn5Kp7LmR

	build tests/workloads/keeps_secrets.c
	TOKEN=$token record 139 -- ./program copy
	agree program segvmon.data
	lacks dump "$token"
	record 139 -- ./program marked-stack
	the_crash '.gap_codes | index("values_withheld")'
	agree program segvmon.data
}

# Its return addresses are signed. The core's crash is in a handler, and musl has no unwind rule
# that takes either tool exactly past the signal's frame.
test_arm64() {
	need_breakpad
	use_stored_recordings
	cp "$OF_ARM64"/cache/segvmon/d182*/elf checks
	add_symbols checks
	agree checks --buildid-dir "$OF_ARM64/cache" --crash 1 "$OF_ARM64/segvmon.data"
	has breakpad '^CPU: arm64'
	DEPTH=4 agree checks --buildid-dir "$OF_ARM64/cache" "$OF_ARM64/core.zst"
}

run_test "$@"
