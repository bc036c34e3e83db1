#!/bin/bash
# What of a crash's context takes a whole machine: the OOM killer, a frozen thread, the journal.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

[ -n "${GUEST:-}" ] || [ "$1" = --list ] || skip "this would change the machine; tests/guest/run runs it in a guest"

WHOLE=$WORKLOADS/whole_process

test_oom_kill_names_the_limit() {
	local group=/sys/fs/cgroup/small.slice

	mkdir -p $group/app.service
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	echo +memory >$group/cgroup.subtree_control
	echo 48M >$group/memory.max
	record 137 -- sh -c "echo \$\$ >$group/app.service/cgroup.procs; exec $WHOLE hoard"
	the_crash '.cause.kind == "out_of_memory" and .signal == "SIGKILL" and .outcome == "killed"
		and (.cause.summary | contains("/small.slice reached its limit of 48 MiB"))
		and .process.memory_limit_bytes == 50331648 and .process.unit == "app.service"
		and ([.threads[] | functions[]] | index("hoard") and index("odd_one_out"))'
	# shellcheck disable=SC2016 # for the inner shell
	record 137 -- sh -c 'kill -KILL $$'
	stats '.crashes == 0'
}

test_a_thread_that_cannot_die_does_not_hold_up_the_record() {
	local thread

	mkdir /run/freezer
	ln -s /run/freezer freezer
	mount -t cgroup -o freezer none freezer 2>/dev/null || skip "this kernel has no cgroup v1 freezer"
	mkdir freezer/ice
	start -- "$WHOLE" when_told
	eventually test -e started
	thread=$(grep -lx odd /proc/"$(pgrep -x whole_process)"/task/*/comm | cut -d / -f 5)
	echo "$thread" >freezer/ice/tasks
	echo FROZEN >freezer/ice/freezer.state
	eventually grep -qx FROZEN freezer/ice/freezer.state
	touch go
	eventually has_crashes 1
	test -e "/proc/$thread"
	the_crash '.threads[] | select(.comm == "odd") | .state == "uninterruptible" and (functions | index("odd_one_out"))'
	echo THAWED >freezer/ice/freezer.state
	finish 139
}

# An emulated journalctl is slower than the recorder will wait, until its files are in memory.
journal_answers() {
	segvmon record -- systemd-cat "$WHOLE" speak 3 2>/dev/null || true
	segvmon report --json | jq -e .last_words >/dev/null
}

test_last_words_from_the_journal() {
	need systemd-cat
	[ -s /etc/machine-id ] || skip "journald needs a machine id"
	mkdir -p /run/systemd/journal /run/log/journal
	[ ! -d /var/log ] || mount -t tmpfs none /var/log
	spawn /lib/systemd/systemd-journald
	eventually test -S /run/systemd/journal/stdout
	echo 'words of another' | systemd-cat
	eventually journal_answers
	the_crash '.last_words_source == "journal" and (.last_words | startswith("line 0 ") and endswith("line 2 of what it had to say\n"))'
	rm -r /run/systemd/journal
}

run_test "$@"
