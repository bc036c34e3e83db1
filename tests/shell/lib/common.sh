# shellcheck shell=bash
# What every shell test sources first. It ends with: run_test "$@"
set -eu -o pipefail

export HOME=$PWD TMPDIR=$PWD DEBUGINFOD_URLS='' LC_ALL=C.UTF-8 PERF_PAGER=cat
export WORKLOADS=$BUILD/tests/workloads SCENARIOS=$BUILD/tests/scenarios-gcc
export GOCACHE=$BUILD/tests/go-cache
ulimit -Sc 0
skipping='' status=0 recorder='' test_name='' recorded_case=()
# Bash gives 2 for a syntax error, which must not pass for a skip.
trap '[[ $? == 0 || -n $skipping ]] || exit 1' EXIT

segvmon() { "$SEGVMON" "$@" "${recorded_case[@]}"; }

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*"
	skipping=1
	exit 2
}

need() {
	local program

	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

need_root() { [ "$(id -u)" = 0 ] || skip "recording needs root"; }

dumps_cores() { [ "$(cat /proc/sys/kernel/core_pattern)" = core ]; }
need_cores() { dumps_cores || skip "core_pattern sends cores elsewhere"; }

# dump FILE COMMAND...: its core, by the kernel, of at most $LIMIT bytes.
dump() {
	need_cores
	{ prlimit --core="${LIMIT:-unlimited}" "${@:2}" || true; } >/dev/null 2>&1
	find . -maxdepth 1 -regex '\./core\(\.[0-9]+\)?' ! -path "./$1" -exec mv {} "$1" \;
	[ -s "$1" ] || fail "line ${BASH_LINENO[0]}: '${*:2}' left no core"
}

# privately OPTION: starts the test again, in the namespace that this option of unshare makes.
privately() {
	need_root
	[ -n "${IS_PRIVATE:-}" ] || IS_PRIVATE=1 exec unshare "$1" bash "$0" "$test_name"
}

# The one way to the stored recordings. From here on, segvmon sees none of the machine's binaries.
use_stored_recordings() {
	export SAMPLE=$TOP/tests/data/format-1.data CACHED=$TOP/tests/data/format-1-cached
	export SAMPLE_2=$TOP/tests/data/format-2.data OF_ARM64=$TOP/tests/data/arm64
	export WHOLE_PROCESSES=$TOP/tests/data/format-2-whole.data
	export BUNDLE_2=$TOP/tests/data/format-2.bundle SAMPLE_3=$TOP/tests/data/format-3.data
	export UNSEALED=$SEGVMON SEGVMON=$TOP/tests/shell/lib/sealed
}

# A recorder is slow to start, so tests/cases has one run many cases. A test file lists them
# with a function plan_cases, and then finds them in $RECORDED.

# plan_case NAME COMMAND...
plan_case() { jq -cn --arg name "$1" '{$name, argv: $ARGS.positional}' --args -- "${@:2}"; }

# use_recorded NAME: from here on, segvmon reads that case alone.
use_recorded() { read -ra recorded_case <"$RECORDED/$1/source"; }

# same GOT WANTED
same() { [ "$1" = "$2" ] || fail "line ${BASH_LINENO[0]}: got '$1', wanted '$2'"; }

# has FILE PATTERN
has() { grep -aEq -- "$2" "$1" || fail "line ${BASH_LINENO[0]}: no '$2' in $1: $(head -c 2000 "$1")"; }

# lacks FILE PATTERN: a file that is missing fails too.
lacks() {
	local result=0

	grep -aEq -- "$2" "$1" || result=$?
	[ $result = 1 ] || fail "line ${BASH_LINENO[0]}: '$2' in $1: $(grep -aE -- "$2" "$1" 2>&1 | head -n 3)"
}

# exits STATUS COMMAND...: its output goes to out and err.
exits() {
	local wanted=$1

	shift
	status=0
	"$@" >out 2>err || status=$?
	[ "$status" = "$wanted" ] || fail "line ${BASH_LINENO[0]}: '$*' gave $status, not $wanted: $(head -c 2000 err)"
}

# record STATUS ARGS...
record() {
	need_root
	exits "$1" segvmon record "${@:2}"
}

# holds FILTER: of the JSON lines on standard input, as one array.
holds() {
	# shellcheck disable=SC2016 # a variable of jq
	local defs='def hex: ltrimstr("0x") | explode | reduce .[] as $c (0; . * 16 + ($c | if . > 96 then . - 87 else . - 48 end));
		def functions: [.frames[].function];'

	cat >holds.json
	jq -es "$defs $1" holds.json >/dev/null ||
		fail "line ${BASH_LINENO[*]:0:2}: not true: $1
of: $(jq -c 'del(.version, .registers, .page_faults) | (.frames, .cause.culprit?.frames? | arrays) |= map(.function)' holds.json 2>&1 | head -c 3000 | fold -w 250)"
}

# crashes FILTER [REPORT ARGS...]
crashes() { segvmon report --json "${@:2}" | holds "$1"; }

# the_crash FILTER [REPORT ARGS...]: there is exactly one.
the_crash() { crashes "length == 1 and (.[0] | $1)" "${@:2}"; }

stats() { crashes ".[0] | $1" --stats "${@:2}"; }

# eventually COMMAND...
eventually() {
	local deadline=$((SECONDS + 60)) tries=0

	# A guest's clock may be stepped meanwhile, so both must have run out.
	until "$@"; do
		((++tries < 1000 || SECONDS < deadline)) || fail "line ${BASH_LINENO[0]}: never true: $*"
		sleep 0.02
	done
}

# spawn COMMAND...: in the background, and ended with the test. $! is its pid.
spawn() {
	"$@" &
}

# watch_with COMMAND...: starts a recorder, and waits until it is watching.
watch_with() {
	need_root
	: >log
	spawn "$@" 2>>log
	recorder=$!
	eventually is_watching
}

is_watching() {
	grep -q '^segvmon: watching' log && return
	kill -0 "$recorder" 2>/dev/null || grep -q '^segvmon: watching' log || fail "the recorder failed: $(cat log)"
	return 1
}

start() { watch_with "$SEGVMON" record "$@"; }

viewer() { pgrep -P "$recorder" -f -- --viewer; }

# finish STATUS [SIGNAL]
finish() {
	[ -z "${2:-}" ] || kill -"$2" "$recorder"
	status=0
	wait "$recorder" || status=$?
	[ "$status" = "$1" ] || fail "line ${BASH_LINENO[0]}: the recorder gave $status, not $1: $(cat log)"
}

# when_told COMMAND...: prints a script for sh -c that runs it once the file "go" exists.
when_told() { echo "until [ -e go ]; do sleep 0.02; done; exec ${*@Q}"; }

# go_while_stopped: the recorder is stopped from the file "go" until the command has made the file "over".
go_while_stopped() {
	kill -STOP "$recorder"
	touch go
	eventually test -e over
	kill -CONT "$recorder"
}

has_crashes() { [ "$(segvmon report --stats --json "${@:2}" 2>/dev/null | jq .crashes)" = "$1" ]; }

# A copy of the program that any user can reach.
as_nobody() {
	[ -e segvmon-copy ] || cp "$SEGVMON" segvmon-copy
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# Valid UTF-8, with no control character but the newline.
is_clean() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null || fail "$1 is not UTF-8"
	! grep -aqP '[\x00-\x09\x0b-\x1f\x7f\x{80}-\x{9f}]' "$1" || fail "$1 has a control character"
}

clean_up() {
	local result=$? pid

	for pid in $(jobs -p); do
		kill -KILL "$pid" 2>/dev/null || true
	done
	! declare -F tear_down >/dev/null || tear_down || true
	[ -z "$skipping" ] || exit 2
	exit $((result != 0))
}

# With a function list_cases, each name that it prints is also a test, run by run_case.
run_test() {
	case $1 in
	--list)
		sed -n 's/^test_\([a-z0-9_]*\)() .*/\1/p' "$0"
		! declare -F list_cases >/dev/null || list_cases
		return
		;;
	--plan)
		plan_cases
		return
		;;
	--list-cases)
		list_cases
		return
		;;
	esac
	test_name=$1
	trap clean_up EXIT
	trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
	set -E
	if declare -F "test_$1" >/dev/null; then "test_$1"; else run_case "$1"; fi
}
