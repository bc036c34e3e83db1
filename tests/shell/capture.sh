#!/bin/bash
# What is captured of a crash, and of whom. These also run in the guests.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# A thread gets a used slot, or none at all, or one that others then want.
test_history_with_many_threads() {
	# shellcheck disable=SC2016 # for the inner shell
	record 139 -- sh -c '"$0" 0 8; "$0" 2000 8; exec "$0" 2000 8 early' "$WORKLOADS/many_threads"
	crashes "length == 3 and ([., $(jq -sc 'map(.base)' out)] | transpose | all(.[1] as \$base | .[0] |
		[.page_faults[].cr2 | hex | . - \$base | select(. >= 0 and . < 32768)] == [range(8) * 4096]
		and .thread.rootns_tid != .process.rootns_pid))"
}

test_exec_starts_a_new_history() {
	record 139 -- "$WORKLOADS/exec_after_faults" 100 "$WORKLOADS/exec_tiny"
	the_crash '.process.comm == "exec_tiny" and (.page_faults | length < 5 and .[-1].cr2 == "0x1234"
		and all(.cr2 | startswith("0x7000") | not))'
}

test_last_64_faults() {
	record 139 -- "$WORKLOADS/fault_flood" 1000 1
	the_crash '.page_faults | length <= 64 and .[-1].cr2 == "0x1234" and .[-1].err == "0x6"'
	record 139 -- "$SCENARIOS" overflow_in_thread
	the_crash '.page_faults | length == 64 and map(.tai) == (map(.tai) | sort)'
	the_crash '.page_faults | length == 5' --history 5
	the_crash 'any(.gaps[]; test("Only 64 of .* --faults=all"))' --history 100
}

test_odd_names() {
	local k

	for k in 0 1 2 3 4 5; do
		record 139 -- "$WORKLOADS/odd_name" $k
		is_clean err
		for reader in 'report --json' 'report -v' 'report --group' script 'script --json'; do
			# shellcheck disable=SC2086 # a command and its option
			segvmon $reader >text
			is_clean text
		done
		the_crash ".thread.comm == [\"a\\\"b\", \"a\\\\qb\", \"a\\nb\", \"a\\u001b[0mb\", \"a\\ufffd\\ufffdz\", \"обработ\\ufffd\"][$k]"
	done
}

test_handled_flood_is_counted() {
	local nr=200000

	[ -z "${GUEST:-}" ] || nr=20000
	record 139 -- "$WORKLOADS/barrier" $nr
	stats ".crashes == 1 and .handled == $nr"
	the_crash '.address == "0x1234" and (.signals | length) == 2'
	crashes "map(select(.outcome == \"handled\")) | length == 1 and .[0].count == $nr and .[0].function == \"main\"" --handled
	(($(stat -c %s segvmon.data) < 1024 * 1024))
}

test_handled_then_default_elsewhere() {
	record 139 -- "$WORKLOADS/barrier" 100 same
	stats '.crashes == 1 and .handled == 100'
	the_crash '(.signals | length) == 1 and .cause.kind == "protection_changed"'
}

test_outcomes() {
	record 11 -- "$SCENARIOS" handler_calls_exit
	has err '1 crash, nothing lost'
	the_crash '.outcome == "exited"'
	stats '.handled == 0'
	record 137 -- "$SCENARIOS" handler_kills
	the_crash '.outcome == "killed" and [.signals[].signal] == ["SIGSEGV", "SIGKILL"]'
	record 134 -- "$SCENARIOS" abort_handler_returns
	the_crash '[.signals[].signal] == ["SIGABRT", "SIGABRT"]'
	record 0 -- "$SCENARIOS" recovers_often_then_exits_deeper
	has err ' 0 crashes, nothing lost'
	stats '.crashes == 0 and .handled == 6'
}

test_handler_that_hangs() {
	record 142 -- "$SCENARIOS" handler_hangs
	the_crash '.cause.kind == "null_deref" and [.signals[].signal] == ["SIGSEGV", "SIGALRM"] and any(.gaps[]; test("never finished"))'
}

test_no_stale_trap_fields() {
	record 139 -- "$SCENARIOS" forged_fault
	the_crash '.si_code == 1 and .address == null and .cause.kind == "sent_by_process"
		and ([.registers.cr2, .registers.trapno, .registers.err] | map(hex)) == [0, 0, 0]'
}

test_pid_target_with_family() {
	local family

	spawn "$SCENARIOS" family go
	family=$!
	spawn "$SCENARIOS" crash_when_told go
	eventually grep -q . "/proc/$family/task/$family/children"
	start -p "$family"
	touch go
	finish 0
	crashes "length == 3 and (map(.address) | sort) == [\"0x1234\", \"0x5678\", \"0xa\"]
		and .[2].process.rootns_pid == $family and .[2].thread.rootns_tid != $family
		and all(functions | any(. == \"peek\" or . == \"poke\"))"
}

# The child deletes its own task storage, which leaves it as if its fork had found none.
test_a_child_whose_fork_was_missed() {
	cat >missed.py <<-'END'
		import os, subprocess, sys
		if not os.fork():
		    fd = os.pidfd_open(os.getpid())
		    if 0 in [subprocess.call(["bpftool", "map", "delete", "id", id, "key", str(fd), "0", "0", "0"], pass_fds=[fd]) for id in sys.argv[1:]]:
		        os.abort()
		else:
		    os.wait()
	END
	# shellcheck disable=SC2016 # for the inner shell
	PATH=$PATH:/usr/sbin record 0 -- sh -c 'exec /usr/bin/python3 missed.py $(grep -sl "^map_type:.29$" /proc/$PPID/fdinfo/* | xargs sed -n "s/^map_id://p")'
	the_crash '.cause.kind == "abort" and (functions | index("abort"))'
}

test_namespace_ids() {
	record 139 -- unshare -pf sh -c "$SCENARIOS null_in_memcpy; exit \$?"
	the_crash '.process.ns_pid == 2 and .thread.ns_tid == 2 and .process.rootns_pid > 2'
}

test_namespace_init() {
	need_root
	segvmon record -- unshare -pf "$SCENARIOS" failed_assertion || true
	crashes 'map(select(.process.ns_pid == 1)) | length == 1 and (.[0].cause | .kind == "abort" and (.summary | test("the answer")))'
}

test_recorder_in_a_pid_namespace() {
	need_root
	exits 139 unshare -pf --mount-proc sh -c "$SEGVMON record -- $SCENARIOS null_in_memcpy; exit \$?"
	the_crash '.process.ns_pid < 10 and .process.rootns_pid > 10 and (functions | index("main"))'
	exits 139 unshare -pf sh -c "$SEGVMON record -- $SCENARIOS null_in_memcpy; exit \$?"
	the_crash 'functions | index("main")'
}

test_exec_from_a_second_thread() {
	record 139 -- "$SCENARIOS" exec_from_thread
	the_crash '.cause.kind == "null_deref" and (functions | index("main")) and .gaps == []'
}

test_vfork() {
	record 0 -- "$SCENARIOS" crash_in_vfork
	the_crash '.cause.kind == "null_deref" and functions[:2] == ["peek", "crash_in_vfork"]'
}

test_32_bit_process() {
	need_root
	"$WORKLOADS/exec_tiny-32" 2>/dev/null || [ $? = 139 ] || skip "this kernel runs no 32-bit programs"
	record 139 -- "$WORKLOADS/exec_tiny-32"
	the_crash '.address == "0x1234" and .cause.kind == "null_deref" and functions == ["_start"] and any(.gaps[]; test("32-bit"))'
}

test_two_recorders() {
	record 139 -o outer -- "$SEGVMON" record -o inner -- "$SCENARIOS" made_inaccessible
	the_crash '.cause.kind == "protection_changed"' -i outer
	the_crash '.cause.kind == "protection_changed"' -i inner
}

test_faults_none() {
	record 134 --faults=none -- "$SCENARIOS" failed_assertion
	the_crash '.page_faults == [] and any(.gaps[]; test("--faults=none")) and (.cause.summary | test("the answer"))'
}

test_chosen_signals() {
	record 139 --signals abrt,7 -- "$SCENARIOS" null_in_memcpy
	stats '.crashes == 0'
	record 134 --signals SIGSEGV -- "$SCENARIOS" handler_aborts
	the_crash '[.signals[].signal] == ["SIGSEGV", "SIGABRT"]'
}

test_30000_mappings() {
	record 139 -- "$SCENARIOS" many_mappings 30000
	the_crash '.cause.kind == "use_after_unmap" and (functions | index("main")) and .gaps == []'
}

test_sender_with_60000_mappings() {
	record 0 -- "$WORKLOADS/big_sender"
	the_crash '.cause | .kind == "sent_by_process" and (.culprit | functions | index("end_child") and index("main"))'
}

# Up to 512 all are pushed, up to 2,048 all are looked at, and beyond that few are.
test_the_number_of_mappings_changes_no_report() {
	local mappings

	for mappings in 10 1000 60000; do
		# shellcheck disable=SC2016 # for the shell that is recorded
		record 0 -- sh -c 'for how in "" protected unmapped overflow; do "$0" "$1" 3 0 "$how"; done' "$WORKLOADS/large_process" $mappings
		crashes 'map(.cause.kind) == ["null_deref", "protection_changed", "use_after_unmap", "stack_overflow"]'
		segvmon report --json | jq -c '[.signature, .cause.confidence, .gap_codes - ["changes_dropped"],
			(.threads | map(select(any(.frames[]; .function == "sleep_for_ever"))) | length)]' >"report-$mappings"
	done
	lacks report-10 ',[^3]]$'
	diff report-10 report-1000
	diff report-10 report-60000
}

test_pid_reuse() {
	record 0 -- unshare -pf --mount-proc "$SCENARIOS" reuse_pid
	crashes 'map(.process.ns_pid) == [501, 501] and map(.cause.kind) == ["use_after_unmap", "wild_pointer"]
		and (.[1].page_faults | map(select(.cr2 == "0x100000000")) | length == 1)'
}

test_all_faults_and_block() {
	record 139 --faults=all --block -m 16K -- "$WORKLOADS/fault_flood" 20000 2
	stats '.faults >= 20000 and .lost == {crashes: 0, faults: 0, other: 0}'
	segvmon script --json | holds 'map(select(.type == "map" and .length == 1048576)) | length == 2'
}

test_off_cpu_and_tracepoint() {
	record 139 --off-cpu --off-cpu-thresh 300 -e sched:sched_process_exec -- "$SCENARIOS" sleep_then_crash
	segvmon script --json | holds 'any(.type == "off_cpu" and .duration_ns >= 399e6)
		and any(.name == "sched:sched_process_exec" and (.fields.filename | endswith("scenarios-gcc")))'
}

test_every_program_loads() {
	local lbr=()

	need_root
	# The LBR's program needs this symbol, which takes CONFIG_KALLSYMS_ALL.
	! grep -qw cpu_hw_events /proc/kallsyms || lbr=(--lbr)
	"${LOADER:-$BUILD/tests/load-everything}" "${lbr[@]}"
}

# Linux allows 512 bytes and 8 frames, and an older verifier counts more than a newer one.
test_programs_have_room_to_spare() {
	local object

	for object in "$BUILD"/segvmon{,-6.1}.bpf.o; do
		"$TOP/tests/tools/bpf-depths" "$object" >depths
		has depths 'stage_plan'
		awk '$1 > 416 || $2 > 6' depths >too-deep
		lacks too-deep .
	done
}

test_features_count_and_not_the_version() {
	need_root
	exits 139 setarch --uname-2.6 "$SEGVMON" record -- "$SCENARIOS" made_up_address
	the_crash 'functions[0] == "peek"'
	# The same kernel, but for one name in its BTF.
	LC_ALL=C sed 's/\x00mm_mt\x00/\x00mm_rb\x00/' /sys/kernel/btf/vmlinux >btf
	exits 125 unshare -m sh -c "mount --bind btf /sys/kernel/btf/vmlinux && exec $SEGVMON record true"
	has err 'too old.*maple tree.*6\.1'
}

test_lbr_or_the_reason() {
	record 139 -- "$SCENARIOS" null_in_memcpy
	the_crash '(.lbr | length > 0) == (.lbr_status == "ok") and .lbr_status != ""'
	record 139 --lbr=off -- "$SCENARIOS" null_in_memcpy
	lacks err 'no LBR'
	the_crash '.lbr == [] and (.lbr_status | test("--lbr=off"))'
}

test_lbr_on_hardware() {
	need_root
	segvmon check >out
	grep -q '^ok  *LBR' out || skip "this CPU or hypervisor has no LBR"
	record 139 -- "$SCENARIOS" made_up_address
	the_crash '.lbr_status == "ok" and any(.lbr[]; .to_function == "peek")'
}

run_test "$@"
