#!/bin/bash
# Runs each libFuzzer target from a fixed seed: briefly, or for FUZZ_SECONDS.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
use_stored_recordings

list_cases() { basename -s .c "$TOP"/tests/fuzz/fuzz-*.c; }

# Crashes whose binaries stay in place, so that what is mutated meets real DWARF and a real heap.
record_live_seeds() {
	local program

	gcc -O2 -g -w -pthread "$TOP/tests/naming/c.c" -o ../named
	# shellcheck disable=SC2016 # for sh
	"$BUILD/segvmon" record -o ../live.data sh -c 'for name in $($0 --list | cut -f 1); do $0 $name; done; true' ../named
	cat ../live.data
	for program in "$BUILD"/tests/crashes/memory/{freed_{twice,list_node,small_block},overflow_then_malloc}; do
		"$BUILD/segvmon" record --heap -o ../live.data "$program" >&2 || cat ../live.data
	done
}

stored_seeds() { cat "$SAMPLE" "$SAMPLE_2" "$OF_ARM64/segvmon.data" "$WHOLE_PROCESSES" "$SAMPLE_3"; }
split_into_records() { "$BUILD/sanitized/tests/unpack" --split; }

seed_corpus() {
	case $1 in
	fuzz-file) cp "$SAMPLE" "$SAMPLE_2" "$CACHED/segvmon.data" . ;;
	fuzz-core)
		zstd -qd "$OF_ARM64/core.zst" -o arm64
		for nr in 1 2; do segvmon export -i "$WHOLE_PROCESSES" --to=core --crash $nr -o $nr 2>/dev/null; done
		;;
	fuzz-records) stored_seeds | split_into_records ;;
	fuzz-bundle) (stored_seeds && if [ "$(id -u)" = 0 ]; then record_live_seeds 2>../seeds.log; fi) | split_into_records ;;
	fuzz-target-files)
		head -c 2048 /bin/true >elf
		printf '400000 20 first\n0x400020 0x10 second one\n' >map
		;;
	fuzz-stored-report) segvmon report --json -i "$SAMPLE_2" | split -l 1 ;;
	fuzz-runtimes)
		printf 'package main\nfunc main() {}\n' >../empty.go
		go build -o ../empty ../empty.go
		objcopy -O binary -j .gopclntab ../empty go-table
		cp "$TOP"/tests/fuzz/written/* .
		cat "$TOP"/tests/unit/stored/node-*.data | split_into_records
		;;
	fuzz-code) objcopy -O binary -j .text /bin/true ../text && head -c 512 ../text >code ;;
	fuzz-options) echo -n '2026-12-25T10:04:07.1Z,1798178201.5' >span && echo -n '1.5MiB, segv' >list ;;
	esac
}

# A count and not a time, so that a busy machine tries the same inputs. Each takes a few seconds.
declare -A runs=([fuzz-bundle]=800 [fuzz-core]=1000 [fuzz-file]=3000 [fuzz-options]=20000 [fuzz-stored-report]=3000)

run_case() {
	local length=("-runs=${runs[$1]:-6000}")

	[ -z "${FUZZ_SECONDS:-}" ] || length=("-max_total_time=$FUZZ_SECONDS")
	mkdir corpus
	(cd corpus && seed_corpus "$1")
	"$BUILD/sanitized/tests/fuzz/$1" -seed=1 "${length[@]}" -timeout=20 -close_fd_mask=2 \
		-artifact_prefix="$BUILD/sanitized/$1-" corpus 2>log || fail "$(tail -n 60 log)"
	has log '^Done [0-9]+ runs'
}

run_test "$@"
