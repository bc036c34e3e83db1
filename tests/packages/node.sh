#!/bin/bash
# JavaScript's frames, judged by node's own stack traces. NODE names one more node to try.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"

script=$TOP/tests/runtimes/node/cases.js
traced=(interpreted baseline maglev optimised nested loop deoptimised callbacks awaiting timer worker module texts wide)
# As the function trace() prints them. A builtin has no file.
as_trace='.script_frames[] | select(.file) | "\(.function) \(.file):\(.line)"'

list_cases() {
	printf 'conda-%s\n' 20 22 24 25 26
	printf 'debian-%s\n' trixie forky
	[ -z "${NODE:-}" ] || echo given
}

# Sets $node to a command that runs cases.js, and readies what that needs.
use() {
	gcc -O2 -g -shared -fPIC "$TOP/tests/runtimes/node/addon.c" -o addon.node
	printf 'export function run(f, how) {\n  f(how);\n}\n' >'a module.mjs'
	case $1 in
	conda-*) node=("$(from_conda "nodejs=${1#conda-}")/bin/node") ;;
	debian-*) use_debian "${1#debian-}" ;;
	given) node=("$NODE") ;;
	esac
	node+=(--allow-natives-syntax "$script")
}

# Debian's node reads some of its modules from /usr/share, and needs the libc of its release.
use_debian() {
	local root libraries

	need_root
	root=$(SUITE=$1 WHOLE=1 "$TOP/tests/shell/lib/unpack-packages" nodejs)
	libraries=$(echo "$root"/usr/lib/*-linux-gnu "$root"/lib/*-linux-gnu | tr ' ' :)
	# shellcheck disable=SC2016 # for the inner shell
	node=(unshare --mount sh -c 'mount --bind "$0/usr/share" /usr/share && exec "$@"' "$root"
		"$(find "$root" -type f -name 'ld-linux*')" --library-path "$libraries" "$root/usr/bin/node")
}

# record_cases CASE...: one crash for each, in their order.
record_cases() {
	# shellcheck disable=SC2016 # for the inner shell
	CASES=$* record 0 -- sh -c 'for case in $CASES; do "$@" $case; done; true' sh "${node[@]}"
	segvmon report --json >reports
	same "$(wc -l <reports)" $#
}

# is_traced CASE: the report on standard input has the frames that node gives.
is_traced() {
	jq -r "$as_trace" >"$1.got"
	TRACE=1 "${node[@]}" "$1" | grep -v "^Maglev is not enabled" >"$1.wanted"
	has "$1.wanted" '^inner '
	# V8's trace has the names that a function was given as it ran; the report has those in its text.
	diff <(sed 's/^[^ ]* node:/node:/' "$1.wanted") <(sed 's/^[^ ]* node:/node:/' "$1.got") || fail "in the case $1"
}

run_case() {
	local nr

	use "$1"
	record_cases "${traced[@]}" in_script
	for nr in "${!traced[@]}"; do
		sed -n "$((nr + 1))p" reports | is_traced "${traced[nr]}"
	done
	holds 'all(.[].gap_codes[]; startswith("script_") | not)' < <(head -n -1 reports)
	tail -n 1 reports | holds '.[0].script_frames[:2] | map([.function, .line]) ==
		[["peek", '"$(line_of 'return bytes')"'], ["read", '"$(line_of 'const read')"']]'
	# The first four are one bug, in each tier.
	holds '.[:4] | all(map(.fingerprint), map(.signature); unique | length == 1 and .[0] != null)' <reports
}

line_of() { grep -n "$1" "$script" | cut -d : -f 1; }

test_node_18_gets_a_gap() {
	use debian-bookworm
	record_cases interpreted optimised
	holds 'all(.script_frames == [] and any(.gaps[]; test("No JavaScript frames: the interpreter is V8 10.2")))
		and (map(.fingerprint) | unique | length == 1 and .[0] != null)' <reports
}

test_frames_are_merged_into_the_text() {
	use conda-24
	record_cases callbacks
	segvmon report >text
	same "$(grep -oE '\b(call +addon.c|[a-z]+ +cases.js):[0-9]+' text | awk '{ print $1 }' | xargs)" 'inner load outer call first call callbacks'
	lacks text InterpreterEntryTrampoline
}

test_bugs_behind_one_native_function_are_apart() {
	use conda-24
	record_cases interpreted other anonymous another_anonymous
	holds 'all(map(.fingerprint), map(.signature); unique | length == 4)' <reports
}

test_an_abort_is_one_bug_in_each_tier() {
	use conda-20
	HOW=2 record_cases interpreted baseline optimised
	holds 'all(map(.fingerprint), map(.signature); unique | length == 1 and .[0] != null)' <reports
}

test_the_text_is_not_recorded_and_not_needed() {
	local script=$PWD/moved.js nr file

	{ printf '// %s\n' 'Words that only this script has.' && cat "$TOP/tests/runtimes/node/cases.js"; } >"$script"
	use conda-24
	record_cases optimised
	"$BUILD/tests/unpack" <segvmon.data >unpacked
	HOW=3 spawn "${node[@]}" optimised
	eventually is_paused $!
	segvmon snapshot -p $! -o snapshot.data >/dev/null
	"$BUILD/tests/unpack" <snapshot.data >of-snapshot
	for file in unpacked of-snapshot; do
		has $file 'moved\.js'
		lacks $file 'W.?o.?r.?d.?s.? .?t.?h.?a.?t|w.?h.?i.?c.?h.?e.?v.?e.?r.? .?t.?i.?e.?r'
	done
	nr=$(line_of 'fail(how) + 1')
	rm "$script"
	the_crash ".script_frames[0].line == $nr"
	the_crash ".script_frames[0].line == $nr" -i snapshot.data
}

# Its binary for Linux needs a newer N-API than node 20 has, which node meets with a null pointer.
test_a_real_addon() {
	local prefix

	prefix=$(from_conda nodejs=22)
	use conda-20
	PATH=$prefix/bin:$PATH at_home npm install --silent --ignore-scripts --prefix "$BUILD/npm" better-sqlite3@13.2.0
	export NODE_PATH=$BUILD/npm/node_modules
	record_cases sqlite
	holds '.[0].script_frames | map(select(.file | startswith("node:") | not).function)[:3] == ["getBinding", "Database", "sqlite"]' <reports
	use conda-24
	record_cases sqlite
	is_traced sqlite <reports
}

test_a_program_by_another_name() {
	use conda-24
	cp "${node[0]}" server
	export LD_LIBRARY_PATH=${node[0]%/*}/../lib
	node[0]=./server
	record_cases optimised
	is_traced optimised <reports
}

test_a_stack_that_is_too_deep() {
	use conda-24
	record_cases deep
	holds '.[0] | (.script_frames | length > 200 and .[0].function == "inner") and any(.gap_codes[]; . == "script_frames_cut")' <reports
}

is_paused() { grep -q 'pause\|sigsuspend\|poll_schedule' "/proc/$1/wchan"; }

test_snapshots_and_cores() {
	local case pid

	need_root
	use conda-26
	for case in optimised callbacks; do
		HOW=3 spawn "${node[@]}" $case
		pid=$!
		eventually is_paused $pid
		segvmon snapshot -p $pid -o snapshot.data >/dev/null
		segvmon report --json -i snapshot.data | is_traced $case
		kill -KILL $pid
	done
	need_cores
	prlimit --core=unlimited "${node[@]}" optimised || true
	segvmon report --json core* | is_traced optimised
}

# Where a thread is in a function that it runs is not known, and so it has no line.
test_a_snapshot_of_a_busy_script() {
	need_root
	use conda-24
	spawn "${node[@]}" busy >said
	eventually grep -q ready said
	eventually is_spinning $!
}

is_spinning() {
	segvmon snapshot -p "$1" -o snapshot.data >/dev/null
	segvmon report --json -i snapshot.data | jq -e '.script_frames[:2] | map([.function, .line]) |
		.[0][0] == "spin" and .[1] == ["busy", '"$(line_of ' spin();')"']' >/dev/null
}

run_test "$@"
