#!/bin/bash
# The process that parses binaries: what it may do, and what its death costs.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# is_confined PARENT UID
is_confined() {
	local child

	child=$(pgrep -P "$1")
	cp "/proc/$child/status" status
	has status "^Uid:(.$2){4}\$"
	has status '^Seccomp:.2$'
	has status '^NoNewPrivs:.1$'
	has status '^CapPrm:.0{16}$'
	find "/proc/$child/fd" -type l -printf '%l\n' >held
	lacks held 'segvmon.data|pipe:|/dev/|anon_inode|memfd'
}

# reads_confined UID COMMAND...: the command reads a recording from a pipe, which stays open.
reads_confined() {
	local reader

	rm -f pipe shown
	mkfifo pipe
	"${@:2}" report --json -i - <pipe >shown 2>err &
	reader=$!
	exec 3>pipe
	cat segvmon.data >&3
	eventually test -s shown
	is_confined $reader "$1"
	exec 3>&-
	wait $reader
	holds '.[0] | functions[0] == "peek"' <shown
	same "$(cat err)" ''
}

test_reader() {
	cp "$SCENARIOS" prog
	cp "$SEGVMON" segvmon-copy
	record 139 -- ./prog made_up_address
	reads_confined 65534 "$SEGVMON"
	reads_confined 4321 setpriv --reuid 4321 --regid 4321 --clear-groups ./segvmon-copy
	# No other user exists in this namespace.
	reads_confined 0 unshare --map-root-user "$SEGVMON"
}

test_viewers() {
	local command

	for command in record 'top --stdio'; do
		# shellcheck disable=SC2086 # a command and its option
		watch_with "$SEGVMON" $command -- sh -c "$SCENARIOS made_up_address; exec sleep 60" >shown
		eventually grep -q 'ild pointer' shown log
		is_confined "$(viewer)" 65534
		finish 143 TERM
	done
}

test_recorder_with_file_capabilities() {
	need_root
	need setcap
	cp "$SEGVMON" capable
	cp "$SCENARIOS" prog
	chown 4321 .
	setcap cap_bpf,cap_perfmon,cap_sys_admin,cap_sys_ptrace,cap_dac_read_search,cap_ipc_lock,cap_sys_nice=ep capable ||
		skip "this file system has no file capabilities"
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "this file system ignores file capabilities"
	watch_with setpriv --reuid 4321 --regid 4321 --clear-groups ./capable record -- sh -c './prog made_up_address; exec sleep 60'
	eventually grep -q 'ild pointer' log
	has "/proc/$(viewer)/status" '^CapPrm:.0{16}$'
	is_confined "$(viewer)" 4321
	finish 143 TERM
	the_crash 'functions[0] == "peek"'
}

# spoilt HOW ARGS...: runs segvmon with a libelf that goes wrong on ./bad.
spoilt() {
	[ -e spoil.so ] || gcc -shared -fPIC "$TOP/tests/shell/lib/spoil-parser.c" -o spoil.so
	SPOIL=$1 SPOILT_SIZE=$(stat -c %s bad) LD_PRELOAD=$PWD/spoil.so "$SEGVMON" "${@:2}"
}

good_and_bad=(env -u LD_PRELOAD sh -c './good made_up_address; ./bad made_up_address; ./good made_up_address; true')

prepare_good_and_bad() {
	cp "$SCENARIOS" good
	cp "$BUILD/tests/scenarios-clang" bad
	record 0 --faults=all -- "${good_and_bad[@]}"
}

only_bad_is_nameless() {
	holds 'map(functions[0]) == ["peek", null, "peek"] and all(.cause.kind == "wild_pointer")' <out
	same "$(grep -c 'made the parser crash or hang' err)" 1
}

test_parser_can_open_nothing() {
	prepare_good_and_bad
	exits 0 spoilt open report --json
	holds 'map(functions[0]) == ["peek", "peek", "peek"]' <out
}

test_hung_parser_costs_the_names_of_one_file() {
	prepare_good_and_bad
	exits 0 spoilt hang report --json
	only_bad_is_nameless
}

test_dead_parser_costs_the_names_of_one_file() {
	prepare_good_and_bad
	exits 0 spoilt crash report --json
	only_bad_is_nameless
	exits 0 spoilt crash script --json
	has err 'made the parser crash'
	holds 'map(select(.type == "fault" and .function == "peek") | .comm) | unique == ["good"]' <out
	exits 0 spoilt crash export --to=core --crash 2 -o core
	same "$(head -c 4 core)" $'\x7fELF'
	exits 0 spoilt crash export --to=trace -o -
	holds 'length == 1' <out
	exits 0 spoilt crash top --json -- "${good_and_bad[@]}"
	only_bad_is_nameless
	exits 0 spoilt crash record -- "${good_and_bad[@]}"
	same "$(grep -c 'ild pointer' err)" 3
	has err '3 crashes, nothing lost'
}

test_parser_killed_between_crashes_costs_nothing() {
	watch_with "$SEGVMON" top --json -- sh -c "$SCENARIOS made_up_address; $(when_told "$SCENARIOS" made_up_address)" >shown
	eventually test -s shown
	kill -KILL "$(pgrep -P "$(viewer)")"
	touch go
	finish 139
	holds 'map(functions[0]) == ["peek", "peek"]' <shown
}

# shows_source WANTED: whether both readers that print a source line print this one.
shows_source() {
	segvmon report >out
	has out 'source.c:1'
	same "$(grep -c 'the line' out)" "$1"
	exits 139 segvmon top --stdio -- ./prog
	has out 'source.c:1'
	same "$(grep -c 'the line' out)" "$1"
}

test_source_line_only_if_the_owner_could_open_it() {
	need_root
	mkdir dir
	echo 'the line' >dir/real.c
	ln -s dir/real.c source.c
	touch -d yesterday dir/real.c
	printf '#line 1 "%s"\nint main(void) { return *(volatile int *)0; }\n' "$PWD/source.c" | gcc -g -x c - -o prog
	chown 4321 prog
	record 139 -- ./prog
	shows_source 1
	chmod 700 dir
	shows_source 0
	chown 4321 dir
	shows_source 1
	chmod 640 dir/real.c
	shows_source 0
	chown 4321 dir/real.c
	shows_source 1
}

run_test "$@"
