#!/bin/bash
# The recipes of the manual and the README that no other test has.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

test_every_recipe_has_a_test() {
	local name

	awk '$0 == "----" && (inside = !inside) && last !~ /^\[source#/ { print FILENAME ":" FNR } { last = $0 }' \
		"$TOP"/Documentation/*.txt >unnamed
	same "$(cat unnamed)" ''
	grep -ohP '^\[source#\K[\w-]+' "$TOP"/Documentation/*.txt | sort >names
	has names ci-job
	same "$(uniq -d names)" ''
	while read -r name; do
		grep -rqwI -- "${name%-shown}" "$TOP"/tests/{shell,guest,packages} || fail "no test runs the recipe $name"
	done <names
}

# both NAME PATTERN...: the report that the tutorial shows, and the real one in "out", have these lines.
both() {
	local pattern

	recipe "$1-shown" >shown
	for pattern in "${@:2}"; do
		has shown "$pattern"
		has out "$pattern"
	done
}

# follow NAME PATTERN...
follow() {
	need_root
	need gcc
	[ -e examples ] || cp -r "$TOP/examples" .
	try_recipe "$1" >out 2>err || fail "$(cat err)"
	both "$@"
}

shown_in_readme() { awk -v wanted="$1" '/^```/ { inside = $0 == "```text" && ++nr == wanted; next } inside' "$TOP/README.md"; }

test_tutorial_null() {
	follow tutorial-null 'Null pointer.*req->conn->peer' 'Crashed in +reply +null.c:' 'status = 200' 'Last words +peer of'
	shown_in_readme 1 | diff - shown
}

test_tutorial_chase() {
	follow tutorial-chase 'Heap overflow: a write' 'Guilty +set_path +overflow.c:18' 'Allocated in +new_request'
	shown_in_readme 2 | diff - shown
}

test_tutorial_use_after_free() {
	follow tutorial-freed '[Uu]se after free.*session' 'Crashed in +user_id +freed.c:' 'Freed in ' 'drop_idle +freed.c:' reaper
}

test_hangs() {
	follow hangs-snapshot '^Snapshot 1 ' 'Deadlock: loader' 'load +deadlock.c:' 'saver.*< save deadlock.c:' 'mutex that saver'
}

test_tutorial_python() {
	need /usr/bin/python3
	follow tutorial-python 'Null pointer' strlen 'setting_length +lookup.py:10' 'main +lookup.py:14'
}

tmux() { command tmux -S "$HOME/tmux" "$@"; }
tear_down() { [ ! -e tmux ] || tmux kill-server; }
screen_has() { tmux capture-pane -p >out && grep -q "$1" out; }

test_tutorial_tui() {
	need tmux gcc
	need_root
	gcc -g "$TOP/examples/null.c" -o null
	gcc -g -pthread "$TOP/examples/freed.c" -o freed
	# This sets up the PATH, and leaves the script in the file "recipe".
	recipe tutorial-tui | as_installed -n
	tmux new-session -d -x 88 -y 24 "PATH=$HOME/bin:\$PATH bash recipe"
	eventually screen_has 'Crashed in'
	both tutorial-tui '4 crashes' '^ +3 .*null_deref +null +reply' '^ +1 .*use_after_free +freed +user_id' 'Null pointer' 'q quit'
}

# program NAME COMMAND
program() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

test_record_examples() {
	local line

	need_root
	program server "exec $SCENARIOS made_up_address"
	program flaky-test "exec $SCENARIOS made_inaccessible"
	program start-daemon "(sleep 0.2; exec $SCENARIOS plain_abort) &"
	spawn sh -c "until grep -qs 'watching pid' err; do sleep 0.02; done; exec ./server"
	echo $! >server.pid
	recipe record-examples >lines
	while read -r line; do
		as_installed <<<"$line" >out 2>err || true
		has err '^segvmon: 1 crash, nothing lost'
	done <lines
	has out 'Crashed in +peek'
}

test_readme_usage() {
	need_root
	program server "exec $SCENARIOS made_inaccessible"
	dump core "$SCENARIOS" made_inaccessible
	spawn "$WORKLOADS/hangs" deadlock >ready
	eventually test -s ready
	# The second block. The first is tested in package.sh.
	awk '/^```/ { inside = $0 == "```sh" && ++nr == 2; next } inside' "$TOP/README.md" | pid=$! as_installed >out 2>err
	lacks err 'Usage|cannot|not found'
	same "$(grep -c 'Crashed in  *peek' out)" 3
	has out '^Snapshot 1 '
}

test_cores() {
	dump core "$SCENARIOS" made_inaccessible
	mkdir bin coredump
	program bin/coredumpctl 'cat core'
	zstd -q core -o coredump/core.scenarios.zst
	run_recipe cores-read >out
	same "$(grep -c 'Crashed in  *peek' out)" 2
	has out '^1 crash in 1 group'
}

test_containers() {
	need_root
	mkdir image
	: >err
	spawn unshare -mpf --kill-child sh -c "mount -t tmpfs x image; cp $SCENARIOS image/app; echo >up
		until grep -q watching err; do sleep 0.02; done; image/app made_up_address; true"
	eventually test -e up
	pid=$(pgrep -P $!) run_recipe containers-record >out 2>err
	has out 'pid 1 in its namespace'
	the_crash 'functions[0] == "peek" and .process.ns_pid != .process.rootns_pid'
}

test_several_machines() {
	local host

	need_root
	cp "$SCENARIOS" app
	for host in web1 web2; do
		mkdir $host
		exits 139 unshare --uts sh -c "hostname $host && exec $SEGVMON record -o $host/segvmon.data --buildid-dir cache ./app made_up_address"
	done
	rm app
	run_recipe service-several >out
	has out '^ +1 +web1 +wild_pointer +app +peek'
	has out '^ +1 +web2 '
}

# One build serves both recipes.
test_contributors_recipes() {
	local step

	need_root
	mkdir tree
	tar -C "$TOP" --exclude=./build --exclude=./.git -cf - . | tar -C tree -xf -
	cd tree
	copy_objects build
	for step in add-cause-row add-cause-rule add-cause-tests add-cause-scenario \
		add-evidence-bpf add-evidence-model add-evidence-format add-evidence-json; do
		run_recipe $step
	done
	env -u MAKEFLAGS make -s KERNEL_OUT="${KERNEL_OUT:-$BUILD/kernel}" CFLAGS=-O0 \
		all build/tests/{unit/test-causes,unit/test-format,scenarios-gcc}
	SEGVMON=$PWD/build/segvmon
	GUEST=1 BUILD=$PWD/build tests/run build/tests/unit/test-{causes,format} tests/shell/causes.sh:privileged_instruction
	record 139 -- taskset -c 0 sh -c "timeout 0.2 yes >/dev/null & while kill -0 \$!; do :; done 2>/dev/null; exec $SCENARIOS privileged_instruction"
	the_crash '.cause.kind == "privileged_instruction" and .process.preemptions > 0' --scrub
}

run_test "$@"
