#!/bin/bash
# What is made for other people holds no values, and a program's wish not to be dumped is respected.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

KEEPER=$WORKLOADS/keeps_secrets
KEY=VAULT-7717

unpack() { "$BUILD/tests/unpack" <segvmon.data >bytes; }

test_the_log_of_a_job_has_names_and_no_values() {
	record 139 -- "$KEEPER" plain --token=planted
	mv err job.log
	exits 2 segvmon report --fail-on-crash
	cat out err >>job.log
	has job.log 'segvmon: keeps_secrets\[[0-9]+\] SIGSEGV: Null pointer \(login->session\) in check'
	has job.log "Program +$KEEPER,"
	has job.log 'Command +under segvmon'
	lacks job.log "$KEY|planted|0x[0-9a-f]{8}"
	exits 2 segvmon report --fail-on-crash --no-scrub -v
	has out "$KEY"
	has out planted
	exits 2 segvmon report --fail-on-crash --json
	has out planted
}

test_an_exceptions_text_stays_out_of_the_log() {
	echo '#include <stdexcept>
		int main(int, char **argv) { throw std::runtime_error(argv[1]); }' >thrower.cc
	g++ -g thrower.cc -o thrower
	record 134 -- sh -c 'exec ./thrower planted 2>private'
	has err 'SIGABRT: Abort in main.*std::runtime_error'
	lacks err planted
}

test_memory_that_is_not_to_be_dumped() {
	local mode

	for mode in undumpable marked-stack; do
		record 139 -- "$KEEPER" $mode
		the_crash 'functions[:2] == ["check", "with_key"] and .cause.kind == "null_deref"
			and (.gap_codes | index("values_withheld"))'
		unpack
		lacks bytes "$KEY"
	done
}

# The kernel turns dumps off for it too, but that is not the program's wish.
test_a_daemon_that_drops_root_keeps_its_values() {
	local mode

	for mode in plain changed-uid; do
		record 139 -- "$KEEPER" $mode
		the_crash '.gap_codes | index("values_withheld") | not'
		unpack
		has bytes "$KEY"
	done
}

test_copies_of_the_environment() {
	local token

	for token in Zq8xW3vTn5Kp7LmR /q8xW3vTn5Kp7+LmR2sYd9Bc4 hunter2 k9z пароль-от-базы; do
		TOKEN=$token record 139 -- "$KEEPER" copy
		the_crash '.cause.expression == "login->session"'
		segvmon export --to=core -o core 2>/dev/null
		segvmon export --to=minidump -o minidump
		! grep -aqF -e "$token" core minidump || fail "the core or the minidump has $token"
	done
}

test_a_scrubbed_bundle_holds_only_what_is_shown() {
	local text

	mkdir private-project
	cp "$TOP/tests/workloads/keeps_secrets.c" private-project
	gcc -O2 -g -pthread "$PWD/private-project/keeps_secrets.c" -o keeper
	record 139 -- ./keeper marked-stack
	segvmon export --scrub --to=bundle -o public
	segvmon report -v public | tr -d ' \n' >shown
	segvmon report --json public | jq -r '[.. | strings | select(contains("/"))] | unique[]' >paths
	has paths private-project
	while read -r text; do grep -qF -e "$text" shown || fail "-v does not show $text"; done <paths
}

test_units_of_other_managers() {
	local container top=cgroups/test$$.slice

	need_root
	container=docker-$(printf 'ab%.0s' {1..32}).scope
	mkdir cgroups
	# shellcheck disable=SC2016 # for the inner shells
	unshare -m bash -ec 'mount -t cgroup2 none cgroups
		trap "find $0 -depth -type d -exec rmdir {} +" EXIT
		mkdir -p "$@"
		"$SEGVMON" record --events events -- sh -c "for group; do (echo 0 >\$group/cgroup.procs; exec $SCENARIOS null_in_memcpy); done; true" sh "$@"' \
		"$top" "$top/$container/system.slice/web.service" "$top/user@1000.service/app.slice/mail.service" "$top/db.service"
	crashes 'map(.process | [.unit, .inner_unit]) ==
		[["'"$container"'", "web.service"], ["user@1000.service", "mail.service"], ["db.service", null]]'
	holds 'sort_by(.time) | map(.service.name) == [null, "user@1000.service", "db.service"]' <events
}

run_test "$@"
