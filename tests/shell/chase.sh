#!/bin/bash
# Guards, watchpoints and the chase. The guilty lines are marked in the programs.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

BUGS=$WORKLOADS/memory_bugs
SHIM=$(dirname "$SEGVMON")/libsegvmon-heap.so
JEMALLOC=/usr/lib/$(gcc -print-multiarch)/libjemalloc.so.2
# shellcheck disable=SC2016 # for the inner shell
EACH=(sh -c 'for name; do "$0" "$name"; done; true')

chase() {
	need_root
	exits "$1" segvmon chase "${@:2}"
}

# blames NAME...: the recording's crashes are these cases, each with the line that is marked.
blames() {
	same "$(segvmon report --json | jq -r '.cause.guilty | "\(.line):\(.how)"' | xargs)" \
		"$(for name; do grep -hnoP "/\* $name \K\w+" "$TOP"/tests/workloads/{memory_bugs.c,stale_objects.cc}; done | xargs)"
}

# watch_each CHECK NAME...: records them plainly, and then each with a watchpoint on the word that it died of.
watch_each() {
	local check=$1 name id=0

	shift
	record 0 -o plain.data -- "${EACH[@]}" "$BUGS" "$@"
	for name; do
		id=$((id + 1))
		record 139 --chase "$(segvmon report -i plain.data --crash $id --json | jq -r .cause.lead)" "$BUGS" "$name"
		"$check" "$name"
	done
}

test_guards() {
	local cases=(into_neighbour after_reuse twice written_after_free moved unset)

	record 0 --chase guard:all -- "${EACH[@]}" "$BUGS" "${cases[@]}"
	blames "${cases[@]}"
	crashes 'map(.cause.guilty) | all(.allocated[0].role == "user" and .block.size > 0)
		and (.[1] | .allocated[0].function == "new_owner" and .freed[0].function == "drop")'
	crashes 'all(.cause.guilty | .line and .block == null)' --scrub
	segvmon export --to=bundle --crash 2 -o bundle
	segvmon report bundle >out
	has out 'Guilty +drop +memory_bugs.c:[0-9]+ +free\(block\)'
}

test_a_child_and_a_write_before_the_start() {
	record 0 --chase guard:all -- sh -c "$BUGS in_a_child; SEGVMON_CHASE=front:all $BUGS before_the_start; true"
	blames into_neighbour before_the_start
}

test_cxx_and_jemalloc() {
	[ -e "$JEMALLOC" ] || skip "jemalloc is not installed"
	g++ -O2 -g "$TOP/tests/workloads/stale_objects.cc" -o prog
	record 0 --chase guard:all -- sh -c "./prog deleted; ./prog grown; export LD_PRELOAD=\$LD_PRELOAD:$JEMALLOC; ./prog deleted; $BUGS sound"
	blames deleted grown deleted
}

test_overflows_of_globals_and_frames() { watch_each blames past_a_global copy_past_a_global past_a_local dead_frame; }

test_a_function_named_like_libcs() {
	strip -g "$BUGS" -o stripped
	chase 1 --runs 2 ./stripped copy_in_a_tail_call
	the_crash '.cause.guilty == null and .cause.last_writer != null'
}

is_only_shown() { the_crash '.cause.guilty == null and (.cause.last_writer[0].function | IN("set_level", "parse_into"))'; }
test_rightful_writers_are_not_blamed() { watch_each is_only_shown counted_from_one out_parameter; }

test_a_race_and_its_look_alike() {
	chase 0 "$BUGS" race
	blames race
	record 139 --chase "watch:$(grep -oP 'damaged word, at \K\w+' err)" "$BUGS" race_between_uses
	blames race_between_uses
	chase 1 --runs 3 "$BUGS" never_tested
	has out 'Last writer +clear_level'
	has err 'no guilty line in 3 runs; tried .*watch:0x'
}

test_a_bug_that_does_not_crash() {
	chase 0 "$BUGS" silent_write
	blames silent_write
	has err 'found on run 3; the first had not crashed'
	same "$(echo segvmon.data*)" segvmon.data
}

test_a_fault_of_alignment_is_not_blamed() {
	record 0 --chase guard:all,align=1 -- "${EACH[@]}" "$BUGS" needs_alignment reads_whole_words silent_read
	crashes '(.[:2] | all(.cause | .guilty == null and (.evidence | any(test("less alignment"))))) and .[2].cause.guilty.how == "overflow"'
}

test_each_run_gets_a_piped_input() {
	echo crash | chase 0 "$BUGS" from_input
	blames after_reuse
	lacks err 'no guards|no line'
}

test_a_signal_ends_the_chase() {
	need_root
	spawn "$SEGVMON" chase sh -c 'echo $$ >pid; exec sleep 600' 2>log
	recorder=$!
	eventually test -s pid
	finish 143 TERM
	has log 'no guilty line in 1 run'
	[ ! -e "/proc/$(cat pid)" ] || fail "the command is still there"
}

# Under "without_markers", madvise() is as it was before Linux 6.13.
test_sound_programs_are_unharmed() {
	local way name

	for way in '' without_markers; do
		for name in sound hoard; do
			SEGVMON_CHASE=guard:all,rate=max,memory=256 LD_PRELOAD=$SHIM exits 0 "$BUGS" $way $name
			same "$(cat err)" ''
		done
		SEGVMON_CHASE=guard:all LD_PRELOAD=$SHIM exits 139 "$BUGS" $way written_after_free
	done
	SEGVMON_CHASE=front:all,rate=max LD_PRELOAD=$SHIM exits 0 prlimit --as=$((400 << 20)) "$BUGS" hoard
	[ "$(id -u)" != 0 ] || SEGVMON_CHASE=guard:all LD_PRELOAD=$SHIM exits 0 "$BUGS" locked
}

# Such a library calls glibc's free() and not the preloaded one. The plugin is found by the host's own path.
test_a_library_that_is_bound_deeply() {
	mkdir lib
	echo '#include <stdlib.h>
		#include <string.h>
		void run(void) { free(strdup("plugin")); }' | gcc -fno-builtin -shared -fPIC -x c - -o lib/plugin.so
	# shellcheck disable=SC2016 # for the loader
	echo '#include <dlfcn.h>
		int main(void) { ((void (*)(void))dlsym(dlopen("plugin.so", RTLD_NOW | RTLD_DEEPBIND), "run"))(); }' |
		gcc -x c - -Wl,-rpath,'$ORIGIN/lib' -o host
	SEGVMON_CHASE=guard:all LD_PRELOAD=$SHIM exits 0 ./host
	has err 'no more blocks are guarded'
}

test_unguarded_blocks_are_counted() {
	chase 1 --runs 2 prlimit --as=$((400 << 20)) "$BUGS" hoard
	has err 'at best [0-9]{5} blocks went unguarded, and a clean run proves nothing'
}

test_a_service() {
	printf '#!/bin/sh\nexec %s by_one\n' "$BUGS" >server
	chmod +x server
	record 134 ./server
	segvmon report >out
	has out 'segvmon chase -- .*memory_bugs by_one$'
	recipe chase-service | sed "s|/usr/lib/segvmon/[^ ]*|$SHIM|" | as_installed || true
	blames by_one
}

test_a_running_process() {
	local hot

	record 139 -o first.data "$BUGS" past_a_global
	spawn "$BUGS" hot
	hot=$!
	start --chase "watch:exe+0x$(nm "$BUGS" | sed -n 's/ D port_level//p')" -p $hot -o hot.data
	eventually grep -q 'watched only now and then' log
	finish 0 TERM
	spawn "$BUGS" waits
	kill $hot
	start --chase first.data -p $!
	: >go
	finish 0
	blames past_a_global
}

test_bad_usage() {
	exits 129 segvmon chase
	exits 129 segvmon chase -o - true
	exits 129 segvmon record --chase guard:9-1 true
	has err 'a lead such as'
	exits 129 segvmon record --chase guard:24 -p $$
	has err "LD_PRELOAD=$SHIM SEGVMON_CHASE=guard:24"
	SEGVMON_CHASE=nonsense LD_PRELOAD=$SHIM exits 0 env true
	has err 'SEGVMON_CHASE is not a lead'
}

run_test "$@"
