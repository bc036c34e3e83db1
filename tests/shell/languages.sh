#!/bin/bash
# The frames of Debian's Ruby, PHP and Java. tests/packages/languages.sh has more cases and versions.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/languages.sh
. "$TOP/tests/shell/lib/languages.sh"

test_ruby() {
	local run="ruby --disable-gems $programs/cases.rb"

	need ruby
	build_addon
	record 0 -- sh -c "$run callback 2>log; $run blocks 2>>log; $run blocks 2>&1 | cat >/dev/null"
	frames_are_right 1 --crash 1
	frames_are_right 1 --crash 2
	is_merged 1 read_field crash call_back callback
	the_crash ".script_frames == [] and any(.gaps[]; test(\"No Ruby frames.*a pipe loses it\"))
		and .signature == $(jq .signature crashes.json)" --crash 3
}

test_php() {
	need php
	build_addon
	record_cases "php $programs/cases.php" callback methods generators
	frames_are_right 3
	holds 'map(.fingerprint) | unique | length == 3' <crashes.json
	is_merged 1 read_field read_field call_back call_back
}

# Its log is on a file system that goes with the container.
test_java() {
	need java
	build_addon
	compile_java java
	mkdir logs
	record 134 -- unshare --mount sh -c 'mount -t tmpfs none logs &&
		exec java -XX:-UsePerfData -XX:ErrorFile=logs/%p.log -cp . Cases callback >/dev/null'
	frames_are_right 1
	holds ".[0] | .crash_log == \"$PWD/logs/\(.process.ns_pid).log\"" <crashes.json
	is_merged 1 Java_Cases_readField Cases.onItem Java_Cases_callBack Cases.main
	segvmon export --to=bundle --scrub -o scrubbed
	the_crash '.crash_log == null and .script_frames[-1].function == "Cases.main"' scrubbed
}

run_test "$@"
