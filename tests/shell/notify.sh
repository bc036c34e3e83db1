#!/bin/bash
# `record` as a service of Type=notify.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# manage SOCKET: prints the first message, and whether the recording was in place by then.
manage() {
	need python3
	need_root
	rm -f listening
	cat >manager.py <<-'EOF'
		import os, socket, sys
		manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
		manager.bind(sys.argv[1].replace("@", "\0"))
		open("listening", "w").close()
		print(manager.recv(100).decode(), os.path.exists("segvmon.data"))
	EOF
	spawn python3 manager.py "$1" >told
	eventually test -e listening
}

test_crash_right_after_ready_is_recorded() {
	local target

	manage "@$PWD"
	spawn "$SCENARIOS" crash_when_told go
	target=$!
	NOTIFY_SOCKET=@$PWD spawn "$SEGVMON" record -p $target 2>log
	recorder=$!
	eventually test -s told
	touch go
	finish 0
	same "$(cat told)" 'READY=1 True'
	stats '.crashes == 1'
}

test_command_does_not_inherit_the_socket() {
	manage "$PWD/socket"
	NOTIFY_SOCKET=$PWD/socket record 0 -- env
	lacks out NOTIFY_SOCKET
	eventually test -s told
	same "$(cat told)" 'READY=1 True'
}

test_failed_start_is_not_ready() {
	manage "$PWD/socket"
	NOTIFY_SOCKET=$PWD/socket record 127 -- ./absent
	python3 -c 'import socket; socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"nothing", "socket")'
	eventually test -s told
	same "$(cat told)" 'nothing False'
}

test_absent_manager_is_a_warning() {
	NOTIFY_SOCKET=$PWD/absent record 0 true
	has err 'warning: cannot tell the service manager.*No such file'
}

run_test "$@"
