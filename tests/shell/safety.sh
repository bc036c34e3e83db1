#!/bin/bash
# The traced program is untrusted and the recorder is root.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

nasty=$'\033]0;x\a\033[2J"\\\n\xc2\x9b\xff'

all_output_is_clean() {
	local reader

	is_clean err
	for reader in report 'report -v' 'report --json' 'report --group' script; do
		# shellcheck disable=SC2086 # a command and its option
		segvmon $reader >text
		is_clean text
	done
	crashes 'length == 1'
}

# with_private_tmp SCRIPT: records it as pid 2 of a container with its own /tmp.
with_private_tmp() {
	mkdir -p root/tmp
	cp "$BUILD/tests/scenarios-static" root/prog
	(cd root && eval "$1")
	# It lives for a millisecond: --block holds it until the recorder has found its root.
	record 139 --block -- unshare -pf sh -c "chroot root /prog jit ${2:-}; exit \$?"
}

# build_asserter FILE: a program whose failed assertion is its first argument.
build_asserter() {
	printf '#include <assert.h>\nint main(int n, char **args) { __assert_fail(args[1], "a.c", n, "main"); }\n' |
		gcc -x c - -o "$1"
}

test_hostile_path_and_message() {
	build_asserter "./$nasty"
	record 134 -- sh -c 'exec "$@" 2>/dev/null' sh "./$nasty" "$nasty and more"
	all_output_is_clean
	the_crash '.cause.summary | contains("\u001b[2J\"\\\n") and contains("and more")'
}

test_hostile_symbol() {
	objcopy --redefine-sym "peek=$nasty" "$SCENARIOS" prog
	record 139 -- ./prog made_up_address
	all_output_is_clean
}

test_hostile_perf_map() {
	with_private_tmp true "'${nasty//$'\n'/}'"
	all_output_is_clean
	the_crash 'functions[0] | startswith("\u001b")'
}

test_perf_map_that_is_no_plain_file() {
	echo '0 ffffffffffff outside' >outside
	with_private_tmp 'mkfifo tmp/perf-2.map'
	the_crash 'functions[0] == null'
	with_private_tmp "ln -sf $PWD/outside tmp/perf-2.map"
	the_crash 'functions[0] == null'
	with_private_tmp 'rm tmp/perf-2.map; truncate -s 1T tmp/perf-2.map'
	the_crash 'functions[0] == null'
}

test_binary_swapped_for_a_fifo() {
	cp "$SCENARIOS" prog
	record 139 --buildid-size 0 -- ./prog made_up_address
	rm prog
	mkfifo prog
	the_crash 'functions[0] == null'
}

test_huge_binary_is_not_cached() {
	cp "$SCENARIOS" prog
	truncate -s 100G prog
	record 139 -- ./prog made_up_address
	(($(du -sm .debug | cut -f 1) < 50))
	the_crash 'functions[0] == "peek"'
}

test_cache_is_capped() {
	record 0 --buildid-size 4M -- sh -c "for i in 1 2 3 4 5 6 7 8; do
		cp $BUILD/tests/scenarios-static prog\$i; ./prog\$i made_up_address; done; true"
	(($(find .debug -name elf -printf '%s\n' | awk '{ sum += $1 } END { print sum }') <= 4 * 1024 * 1024))
	rm prog?
	the_crash 'functions[0] == "peek"' --crash 8
}

test_malformed_binary_costs_only_its_names() {
	local size seed

	size=$(stat -c %s "$SCENARIOS")
	for seed in 1 2 3 4 5 6; do
		cp "$SCENARIOS" prog$seed
		# Its debug sections, symbols and section headers are at the end.
		gzip -c "$SEGVMON" | tail -c +$((seed * 1000)) | head -c $((size / 3 / seed)) >noise || true
		dd if=noise of=prog$seed bs=1M seek=$((size - size / 3)) oflag=seek_bytes conv=notrunc status=none
	done
	record 139 -- sh -c "for p in prog?; do ./\$p made_up_address; done; $SCENARIOS made_up_address"
	crashes 'length == 7 and all(.cause.kind == "wild_pointer") and (.[6] | functions[0] == "peek")'
}

test_build_id_cannot_poison_the_cache() {
	local name

	for name in forged honest; do
		echo "__attribute__((noinline)) int $name(volatile int *p) { return *p; } int main(void) { return $name(0) + 1; }" >prog.c
		gcc -O1 prog.c -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567 -o $name
	done
	chown 65534 forged
	record 139 -- sh -c 'setpriv --reuid 65534 ./forged; ./honest'
	cmp honest .debug/.build-id/01/23456789abcdef0123456789abcdef01234567/elf
	rm forged honest
	crashes 'map(functions[0]) == ["forged", "honest"]'
}

test_no_writing_through_links() {
	need_root
	echo precious >victim
	ln -s victim segvmon.data
	record 125 true
	has err 'symbolic link'
	rm segvmon.data
	record 0 true
	ln -s victim segvmon.data.old
	mkdir elsewhere .debug
	ln -s ../elsewhere .debug/segvmon
	ln -s ../elsewhere .debug/.build-id
	record 139 -- "$SCENARIOS" made_up_address
	has err 'cannot keep binaries'
	ln -s victim core
	exits 1 segvmon export --to=core -o core
	same "$(cat victim)" precious
	same "$(ls elsewhere)" ''
}

test_source_line_is_no_way_to_read_secrets() {
	echo 'the secret' >secret.c
	chmod 600 secret.c
	printf '#line 1 "%s"\nint main(void) { return *(volatile int *)0; }\n' "$PWD/secret.c" >prog.c
	gcc -g prog.c -o prog
	record 139 -- ./prog
	segvmon report >out
	has out 'secret.c:1'
	lacks out 'the secret'
}

test_stack_size_0_copies_no_memory() {
	record 139 -- "$SCENARIOS" keep_secret
	"$BUILD/tests/unpack" <segvmon.data >plain
	has plain SECRET-SECRET
	record 139 --stack-size 0 -- "$SCENARIOS" keep_secret
	"$BUILD/tests/unpack" <segvmon.data >plain
	has plain scenarios-gcc
	lacks plain SECRET-SECRET
	build_asserter prog
	record 134 --stack-size 0 -- ./prog SECRET-SECRET
	the_crash '(.cause.summary | test("SECRET") | not) and any(.gaps[]; test("--stack-size 0"))'
}

test_viewer_keeps_only_what_its_sandbox_takes() {
	start -- sleep 60
	# CAP_KILL, CAP_SETGID and CAP_SETUID
	eventually grep -q '^CapPrm:.0*e0$' "/proc/$(viewer)/status"
}

run_test "$@"
