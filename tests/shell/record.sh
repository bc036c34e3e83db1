#!/bin/bash
# `record` as a command: its child, its signals, its file and its options.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

test_command_keeps_its_io_and_status() {
	# The masks are read by the process itself: a shell blocks every signal while it starts another.
	local inherited='ls /proc/self/fd; ulimit -n; nice; exec grep -E "^Sig(Blk|Ign)" /proc/self/status'

	echo hello >input
	record 7 -- sh -c 'cat; exit 7' <input
	same "$(cat out)" hello
	record 0 -- sh -c "$inherited"
	sh -c "$inherited" >bare
	has bare '^SigBlk'
	same "$(cat out)" "$(cat bare)"
}

test_command_that_cannot_run() {
	record 139 -- "$SCENARIOS" null_in_memcpy
	cp segvmon.data before
	record 127 -- ./absent
	has err 'absent: command not found'
	touch plain
	record 126 -- ./plain
	cmp segvmon.data before
	same "$(echo segvmon.data*)" segvmon.data
}

test_file_is_private_and_previous_is_kept() {
	umask 0
	record 139 -- "$SCENARIOS" null_in_memcpy
	record 0 -- true
	same "$(stat -c %a segvmon.data segvmon.data.old | xargs)" '600 600'
	stats '.crashes == 1' -i segvmon.data.old
	same "$(find .debug ! -type l -perm /077)" ''
}

test_pipe() {
	need_root
	{ segvmon record -o - -- sh -c "echo chatter; exec $SCENARIOS null_in_memcpy" 2>err || true; } |
		the_crash '.cause.kind == "null_deref"' -i -
	has err '^chatter$'
}

test_interrupt_drains() {
	local signal

	for signal in INT TERM; do
		rm -f go crashed
		spawn sh -c "$SCENARIOS crash_when_told go; touch crashed; exec sleep 60"
		start -p $!
		touch go
		eventually test -e crashed
		finish 0 $signal
		has log '1 crash, nothing lost'
		stats '.crashes == 1 and .damaged == 0'
	done
}

test_own_recording_needs_no_privilege() {
	record 139 -- "$SCENARIOS" null_in_memcpy
	exits 1 as_nobody ./segvmon-copy report
	has err 'Permission denied.*sudo'
	chown 65534 segvmon.data
	exits 0 as_nobody ./segvmon-copy report
	has out 'Null pointer'
}

test_diagnoses() {
	local command

	need_root
	for command in check 'record true'; do
		# shellcheck disable=SC2086 # a command and its argument
		{
			as_nobody ./segvmon-copy $command >unprivileged 2>&1 && fail "it ran without privilege"
			unshare -m sh -c "mount -t tmpfs none /sys/kernel/btf; $SEGVMON $command" >blind 2>&1 && fail "it ran without BTF"
		}
		has unprivileged 'needs privilege.*sudo'
		has blind 'no BTF.*CONFIG_DEBUG_INFO_BTF'
		lacks unprivileged watching
	done
	exits 125 as_nobody ./segvmon-copy record true
	exits 0 segvmon check
	# Features decide, and not the version.
	exits 0 setarch --uname-2.6 "$SEGVMON" check
}

test_values_as_people_type_them() {
	local value

	for value in segv SIGSEGV 11 'sigsegv, bus'; do
		record 139 --signals "$value" -- "$SCENARIOS" null_in_memcpy
		stats '.crashes == 1' --signal "$value"
	done
	for value in 4M 4m 4MiB 1024 0.5M; do
		record 0 -m $value true
	done
}

test_bad_usage_names_the_value() {
	local line

	while read -r line; do
		# shellcheck disable=SC2086 # options and their values
		exits 129 segvmon ${line%% => *}
		has err "${line##* => }"
	done <<-'EOF'
		record --signals segv,sgev true => 'sgev' for --signals
		record --signals kill true => 'kill' for --signals
		record -m 4Q true => '4Q' for -m
		record --stack-size 2G true => '2G' for --stack-size
		record --faults=some true => last, all or none
		record --lbr=on true => 'on' for --lbr
		record --off-cpu-thresh soon true => 'soon'
		record --switch-output=often true => 'often'
		record --switch-output 16M true => write --switch-output=16M
		top --symfs nowhere true => 'nowhere' for --symfs
		snapshot --symfs nowhere -p 1 => 'nowhere' for --symfs
		record --switch-max-files 3 true => needs --switch-output
		record -p 12x => '12x' for -p
		record -u no-such-user => no user 'no-such-user'
		record -p 1 true => one target
		record --block -a => --block is for a command or -p
		record --block -u root => --block is for a command or -p
		report --cause bad_luck => 'bad_luck'
		report --comms= => '' for --comms
		report --time yesterday => 'yesterday'
		report --group=colour => 'colour'
		report --crash 0 => '0' for --crash
		report --nonsense => nonsense
		export -o x => --to=bundle, core
		recrod => 'recrod' is not a command
	EOF
	[ ! -e segvmon.data ]
}

test_missing_targets() {
	record 125 -p 4194303
	has err 'no process 4194303'
	record 125 -G no/such/group
	has err 'cgroup'
}

test_help() {
	local command

	for command in record report top script export check; do
		exits 0 segvmon $command --help
		has out "segvmon $command"
	done
}

test_under_strace_and_gdb() {
	need strace gdb
	need_root
	segvmon record -- strace -o /dev/null "$SCENARIOS" made_inaccessible || true
	crashes 'map(select(.process.comm == "scenarios-gcc") | .cause.kind) == ["protection_changed"]'
	segvmon record -- gdb -batch -ex run -ex continue --args "$SCENARIOS" made_inaccessible
	the_crash '.cause.kind == "protection_changed"'
	# Killed while stopped: the signal was never delivered.
	segvmon record -- gdb -batch -ex run -ex kill --args "$SCENARIOS" made_inaccessible
	stats '.crashes == 0'
}

run_test "$@"
