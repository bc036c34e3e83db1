#!/bin/bash
# What changes or watches a whole machine, and so runs only in a guest.
# The guest has three CPUs, of which the last has never been online.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

[ -n "${GUEST:-}" ] || [ "$1" = --list ] || skip "this would change the machine; tests/guest/run runs it in a guest"

crash() { "$@" "$SCENARIOS" made_up_address 2>/dev/null || true; }

test_all_processes() {
	spawn "$SCENARIOS" crash_when_told go
	start -a
	touch go
	crash
	eventually has_crashes 2
	finish 0 INT
	crashes 'all(functions[0] == "peek")'
}

test_all_is_the_default() {
	start
	has log 'watching all processes'
	crash
	finish 0 TERM
	stats '.crashes == 1'
}

test_cgroup_v1() {
	local id group

	id=$(printf 'ab%.0s' {1..32})
	mkdir named
	mount -t cgroup -o none,name=systemd none named
	for group in system.slice/web.service "docker/$id"; do
		mkdir -p "named/$group"
		record 139 -- sh -c "echo 0 >named/$group/cgroup.procs; exec $SCENARIOS null_in_memcpy"
		segvmon report --json >>all
		rmdir "named/$group"
	done
	umount named
	holds 'map(.process | [.unit, .container_id]) == [["web.service", null], [null, "'"$id"'"]]' <all
}

test_cgroup() {
	local name

	mkdir -p /sys/fs/cgroup/{watched/below,other}
	for name in watched /watched /sys/fs/cgroup/watched/; do
		start -G $name
		# shellcheck disable=SC2016 # for the inner shell
		crash sh -c 'echo $$ >/sys/fs/cgroup/watched/below/cgroup.procs; exec "$@"' sh
		# shellcheck disable=SC2016
		crash sh -c 'echo $$ >/sys/fs/cgroup/other/cgroup.procs; exec "$@"' sh
		crash
		finish 0 INT
		the_crash '.process.cgroup == "/watched/below" and functions[0] == "peek"'
	done
}

test_user() {
	cp "$SCENARIOS" prog
	start -u nobody
	crash
	SCENARIOS=./prog crash as_nobody
	finish 0 INT
	the_crash '.process.uid == 65534 and functions[0] == "peek"'
}

test_off_cpu_of_old_threads_for_each_kind_of_target() {
	local target sleepers waking=0

	spawn "$WORKLOADS/sleepers" 10 >wakings
	sleepers=$!
	eventually grep -q asleep wakings
	for target in -a -uroot -G/; do
		start $target --off-cpu-thresh 100
		for _ in 1 2; do
			kill -USR1 $sleepers
			eventually grep -q "woken $((++waking))" wakings
			sleep 0.5
		done
		finish 0 INT
		segvmon script --json | holds "map(select(.type == \"off_cpu\" and .pid == $sleepers).tid) | unique | length == 11"
	done
}

test_clock_steps_lose_and_delay_nothing() {
	local step nr=0

	start -a --faults=all
	for step in '-1 hour' '+1 hour' '+1 hour' 37 0; do
		rm -f go unmapped
		spawn "$SCENARIOS" stale_read_when_told go
		eventually test -e unmapped
		if [[ $step = *hour ]]; then date -s "$step"; else "$SCENARIOS" set_tai_offset "$step"; fi
		touch go
		eventually has_crashes $((++nr))
	done
	finish 0 INT
	stats '.lost == {crashes: 0, faults: 0, other: 0}'
	crashes 'all(.cause.kind == "use_after_unmap" and (.tai - .cause.culprit.tai | . > 0 and . < 15e9)
		and (.page_faults | map(.tai) | . == sort))
		and (.[3] | .tai / 1e9 - (.time[:19] + "Z" | fromdate) | floor) == 37'
	segvmon script --json | grep '"clock"' | holds 'map(.step_ns / 1e9 | round) | length == 5 and .[3:] == [37, -37] and .[0] < -3590'
}

test_cpu_hotplug() {
	local cpu=/sys/devices/system/cpu

	start -a
	echo 0 >$cpu/cpu1/online
	crash
	echo 1 >$cpu/cpu1/online
	crash taskset -c 1
	crash taskset -c 1
	echo 1 >$cpu/cpu2/online
	crash taskset -c 2
	crash taskset -c 2
	finish 0 INT
	echo 0 >$cpu/cpu2/online
	crashes 'map(.cpu) == [0, 1, 1, 2, 2] and all(.gaps == [])'
	stats '.lost == {crashes: 0, faults: 0, other: 0}'
}

# with_capabilities LIST COMMAND...
with_capabilities() { as_nobody --inh-caps "$1" --ambient-caps "$1" "${@:2}"; }

test_least_capabilities() {
	chmod 777 .
	cp "$SCENARIOS" prog
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	exits 139 with_capabilities +bpf,+perfmon ./segvmon-copy record -o own ./prog made_inaccessible
	the_crash '.cause.kind == "protection_changed" and functions[0] == "peek"' -i own
}

test_service_capabilities() {
	local list

	list=$(sed -n 's/^CapabilityBoundingSet=//p' "$TOP/packaging/segvmon.service.in" | xargs | tr 'A-Z ' 'a-z,' | sed 's/cap_/+/g')
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	mkdir -m 700 private
	cp "$SCENARIOS" private/prog
	chown -R 65534 private
	watch_with setpriv --bounding-set "-all,$list" "$SEGVMON" record -a
	SCENARIOS=private/prog crash as_nobody
	finish 0 INT
	rm -r private
	the_crash 'functions[0] == "peek"'
}

test_paranoid_is_diagnosed() {
	chmod 777 .
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	exits 125 with_capabilities +bpf,+perfmon ./segvmon-copy record true
	has err 'perf_event_paranoid is 3.*sysctl'
	exits 1 with_capabilities +bpf,+perfmon ./segvmon-copy check
	has out 'FAIL.*perf_event_paranoid'
}

# read_status KEY: into value. Like idle, it starts no process, which would wake the recorder.
read_status() {
	local key

	while read -r key value _; do
		[ "$key" != "$1:" ] || return 0
	done <"/proc/$recorder/status"
}

idle() { read -rt "$1" <>silence || true; }

test_idle_recorder_is_small_and_quiet() {
	local before value

	mkfifo silence
	start -a
	idle 2
	read_status voluntary_ctxt_switches
	before=$value
	idle 5
	read_status voluntary_ctxt_switches
	((value - before <= 25))
	read_status RssAnon
	((value < 32 * 1024))
	finish 0 INT
	(($(stat -c %s segvmon.data) < 1024))
}

# Last: only a reboot undoes it.
test_lockdown_is_diagnosed() {
	echo confidentiality >/sys/kernel/security/lockdown
	record 125 true
	has err 'lockdown.*integrity'
	exits 1 segvmon check
	has out 'FAIL.*lockdown'
	exits 125 unshare -m sh -c "umount /sys/kernel/security; $SEGVMON record true"
	has err 'lockdown'
	same "$(wc -l <err)" 1
}

run_test "$@"
