#!/bin/bash
# The helpers that read a target's files: they may stall or die, and they parse nothing as root.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

helper() { pgrep -P "$recorder" -x segvmon-files; }
parser() { pgrep -P "$(helper)"; }
has_parser() { helper >/dev/null && parser >/dev/null && grep -q '^Seccomp:.2' "/proc/$(parser)/status"; }
has_event() { grep -qs "\"name\":\"$1\"" events; }

test_a_stalled_file_holds_up_no_other_crash() {
	need_root
	[ -c /dev/fuse ] || skip "there is no /dev/fuse"
	cp "$SCENARIOS" stalled
	: >slow
	# The server goes with its pid namespace.
	start --events events -- unshare -mpf sh -c "$WORKLOADS/slowfs slow 50 && (exec ./stalled failed_assertion 2>>slow)
		$SCENARIOS made_up_address; until [ -e go ]; do sleep 0.02; done"
	eventually has_event stalled
	same "$(jq -r .process.executable.name events | xargs)" 'scenarios-gcc stalled'
	touch go
	finish 0
	has log 'did not answer in time'
	crashes '.[0] | any(functions[]; . == "failed_assertion") and (.gap_codes | index("last_words_unread"))'
}

test_only_the_sandbox_parses() {
	start -- sh -c "$(when_told "$SCENARIOS" made_up_address)"
	eventually has_parser
	has "/proc/$(parser)/status" '^Uid:.65534'
	has "/proc/$(parser)/status" '^CapEff:.0{16}'
	has "/proc/$(helper)/status" '^CapEff:.0{14}e4'
	need strace
	spawn strace -qq -y -e trace=read,pread64,mmap,sendfile -o calls -p "$recorder"
	eventually grep -q '^TracerPid:.[1-9]' "/proc/$recorder/status"
	touch go
	finish 139
	wait $!
	has calls signalfd
	lacks calls '</[^>]*(scenarios-gcc|libc\.so)'
}

test_a_killed_helper_is_replaced() {
	start -- sh -c "$(when_told "$SCENARIOS" failed_assertion)"
	eventually has_parser
	kill -KILL "$(helper)"
	touch go
	finish 134
	the_crash '.gaps == [] and (.last_words | test("Assertion"))'
}

test_a_program_that_is_gone_keeps_its_build_id() {
	mkdir root image
	cp "$BUILD/tests/scenarios-static" image/app
	start -- sh -c "$(when_told sh -c "unshare -m sh -c 'mount -t tmpfs none root; cp image/app root; exec chroot root /app made_up_address'; touch over")"
	go_while_stopped
	finish 0
	the_crash ".frames[0] | .function == null and .build_id == \"$(readelf -n image/app | sed -n 's/.*Build ID: //p')\""
	the_crash 'functions[0] == "peek"' --symfs image
}

test_a_program_that_is_overwritten_gets_no_other_names() {
	local other=$BUILD/tests/scenarios-clang

	start -- sh -c "for i in 1 2 3 4 5 6; do cp $SCENARIOS prog\$i; ./prog\$i made_up_address; sleep 0.0\$i; cat $other >prog\$i; done"
	finish 0
	crashes 'length == 6 and all(functions[0] | . == null or . == "peek")'
}

run_test "$@"
