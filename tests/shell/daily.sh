#!/bin/bash
# Finding the crash that you want, and failing a CI job on a new one.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

record_three() {
	record 0 -- sh -c "$SCENARIOS plain_abort; $SCENARIOS made_up_address; $SCENARIOS plain_abort; true"
}

# value KEY N: of crash N.
value() { segvmon report --json --crash "$2" | jq -r ".$1"; }

test_inputs_without_i() {
	record_three
	mv segvmon.data first
	record 139 -o second -- "$SCENARIOS" made_inaccessible
	stats '.crashes == 4' first second
	segvmon script --json second | holds 'any(.type == "protect")'
	exits 0 segvmon export first --to=trace -o trace
	crashes 'map(.key) == ["abort", "wild_pointer"]' --group cause first
	crashes 'map(.count) == [2, 1]' --group first
	# As before --group took a word.
	mv second host
	crashes 'map(.count) == [2, 1, 1]' -i first --group host
}

test_last_since_and_signature() {
	local since

	record_three
	the_crash '.id == 3' --last
	the_crash '.cause.kind == "wild_pointer"' --last --signal segv
	the_crash '.id == 3' --last - <segvmon.data
	crashes '. == []' --last --cause null_call
	for since in 1h 90s '2 days ago' -1h yesterday 2020-01-01 9999w; do stats '.crashes == 3' --since="$since"; done
	stats '.crashes == 0' --since 1us
	stats '.crashes == 2' --since "$(value time 2)"
	stats '.crashes == 2' --signature "$(value signature 1)"
	stats '.crashes == 1' --signature "$(value fingerprint 2 | cut -c -6 | tr a-f A-F)"
	stats '.crashes == 3' --signature "$(value signature 1),$(value signature 2)"
	segvmon export --signature "$(value signature 1)" --last --to=events -o - | holds "map(.uuid) == [\"$(value uuid 3)\"]"
	exits 129 segvmon report --since 5
	has err 'expected an age such as'
	exits 129 segvmon report --signature null_deref
	exits 129 segvmon report --last --crash 1
}

test_list_has_a_line_for_each_crash() {
	use_stored_recordings
	segvmon report --json "$SAMPLE_3" |
		jq -r '"\(.id) \(.time[:19] | sub("T"; " ")) \(.process | "\(.comm)[\(.rootns_pid)]") \(.signal // "-") \(.cause.kind) \(.function // "?")"' >wanted
	has wanted '^2 '
	same "$(segvmon report --list "$SAMPLE_3" | sed -E 's/^ +//; s/ +/ /g')" "$(cat wanted)"
	exits 2 segvmon report --list --last --fail-on-crash "$SAMPLE_3"
	exits 129 segvmon report --list --group "$SAMPLE_3"
}

test_fingerprints_group_two_builds() {
	echo 'int *volatile null; int main(void) { return PADDING + *null; }' >bug.c
	gcc -g -DPADDING=0 bug.c -o old
	gcc -g -O2 '-DPADDING=(null = 0, 7)' bug.c -o new
	mkdir a b
	mv old a/app
	mv new b/app
	record 134 -- sh -c "a/app; b/app; exec $SCENARIOS plain_abort"
	crashes 'map(.count) == [1, 1, 1]' --group
	crashes "map(.count) == [2, 1] and (.[0] | .signature == null and .cause == \"null_deref\" and
		.fingerprint == \"$(value fingerprint 1)\" and .function == \"main\")" --group fingerprint
}

# The directories are the test's own, in a private mount namespace.
test_the_services_files_are_the_default() {
	privately --mount
	mount -t tmpfs lib /var/lib
	mount -t tmpfs cache /var/cache
	exits 1 segvmon report
	has err 'cannot read segvmon.data'
	mkdir -m 700 /var/lib/segvmon
	cp "$SCENARIOS" app
	record 139 -o /var/lib/segvmon/segvmon.data --buildid-dir /var/cache/segvmon -- ./app made_inaccessible
	rm app
	the_crash 'functions[0] == "peek"'
	the_crash 'functions[0] == "peek"' /var/lib/segvmon/segvmon.data
	exits 1 as_nobody ./segvmon-copy report
	has err 'use sudo'
	record 134 -- "$SCENARIOS" plain_abort
	the_crash '.cause.kind == "abort"'
}

test_check_says_how_the_sandbox_is_confined() {
	need_root
	exits 0 segvmon check
	has out '^ok +sandbox'
	exits 0 setpriv --bounding-set -setuid "$SEGVMON" check
	has out '^no +sandbox +it keeps uid 0.*CAP_SETUID'
}

test_a_cpu_with_no_lbr_goes_unmentioned() {
	need_root
	exits 0 segvmon check
	grep -q 'LBR .*offers none' out || skip "this CPU has an LBR"
	record 0 true
	lacks err LBR
	record 0 -v true
	has err 'no LBR: this CPU'
}

test_fail_on_crash() {
	local how

	record 0 -- "$SCENARIOS" recovers_then_exits_deeper
	exits 0 segvmon report --fail-on-crash
	record_three
	exits 0 segvmon report
	value signature 1 >known
	for how in --json --stats --group -v; do
		exits 2 segvmon report --fail-on-crash --ignore known $how
		has err "crash 2 is new: $(value fingerprint 2) # .*wild_pointer in peek"
		has err '1 new crash, 2 ignored'
	done
	exits 2 segvmon report --fail-on-crash --ignore known - < <(cat segvmon.data)
	sed -n 's/.* is new: //p' err >>known
	exits 0 segvmon report --fail-on-crash --ignore known
	exits 0 segvmon report --fail-on-crash --cause null_call
	exits 1 segvmon report --fail-on-crash absent
	exits 129 segvmon report --ignore known
}

test_closed_output_does_not_pass_the_gate() {
	record_three
	value signature 1 >known
	exec 5> >(true)
	wait $!
	segvmon report --fail-on-crash --ignore known >&5 2>err || status=$?
	same $status 2
}

test_fingerprint_is_ignored_after_a_rebuild() {
	cp "$SCENARIOS" app
	record 134 -- ./app plain_abort
	value fingerprint 1 >by-fingerprint
	value signature 1 >by-signature
	rm app
	cp "$BUILD/tests/scenarios-clang" app
	record 134 -- ./app plain_abort
	exits 0 segvmon report --fail-on-crash --ignore by-fingerprint
	exits 2 segvmon report --fail-on-crash --ignore by-signature
}

test_ignore_file_as_people_type_it() {
	local a b text

	record_three
	a=$(value signature 1) b=$(value fingerprint 2)
	for text in "\xef\xbb\xbf$a\r\n\r\n# flaky\r\n${b^^}" "$a\r$b\r" "  0x$a # caf\xe9\n\t\"$b\",\n" \
		"$a, $b" "$a: an abort that we know\n$b\xc2\xa0\n"; do
		printf '%b' "$text" >known
		exits 0 segvmon report --fail-on-crash --ignore known
	done
	printf '%s\r\n' "$a" "$b" | iconv -t UTF-16 >known
	exits 0 segvmon report --fail-on-crash --ignore known
	for text in "$a # $b" "$a is like $b" "#$a\n$b" ''; do
		printf '%b' "$text" >known
		exits 2 segvmon report --fail-on-crash --ignore known
	done
	printf '# known\r\n\r\n%s\r\n%s\r\nnull\r\n' "$a" "${b:1}" >known
	exits 129 segvmon report --fail-on-crash --ignore known
	has err "^segvmon: known:4: '${b:1}' is not a signature"
	has err "^segvmon: known:5: 'null'"
	exits 129 segvmon report --fail-on-crash --ignore segvmon.data
	exits 129 segvmon report --fail-on-crash --ignore absent
}

# A suite that passes although a helper of one of its tests crashes.
test_ci_recipe() {
	need_root
	printf 'check:\n\t./unit fine\n\t-./unit plain_abort\n\t./unit fine\n' >Makefile
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\n[ "$1" = fine ] || exec %s "$@"\n' "$SCENARIOS" >unit
	chmod +x unit
	: >known-crashes.txt
	exits 2 try_recipe ci-job
	has out 'Abort in plain_abort at'
	has out 'Command +under make'
	sed -n 's/.* is new: //p' err >known-crashes.txt
	exits 0 try_recipe ci-job
	run_recipe ci-commands >out
	has out "^abort[[:space:]]+$SCENARIOS plain_abort$"
	printf 'check:\n\tfalse\n' >Makefile
	exits 2 try_recipe ci-job
	has err 'Error 1'
}

run_test "$@"
