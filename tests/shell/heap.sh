#!/bin/bash
# Uses after free and their look-alikes, damage to the heap, and the library that --heap preloads.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

CASES=$WORKLOADS/heap_cases
SHIM=$(dirname "$SEGVMON")/libsegvmon-heap.so
JEMALLOC=/usr/lib/$(gcc -print-multiarch)/libjemalloc.so.2

# each NAME...: records them all, in that order, with any options in $with.
each() {
	# shellcheck disable=SC2016,SC2086 # for the inner shell; several options
	record 0 ${with:-} -- sh -c 'for name; do "$0" "$name"; done; true' "$CASES" "$@"
	crashes "length == $#"
}

freed=(free_while_walking through_a_global in_a_fast_bin deep_in_a_fast_bin cleared_by_its_destructor merged_with_the_one_before in_a_threads_arena)
look_alikes=(read_and_then_freed never_set_from_the_cache never_set_from_a_fast_bin index_into_a_freed_neighbour
	inside_a_block_made_of_freed_ones handed_out_again bad_pointer_to_free bad_pointer_to_realloc)

test_freed_blocks_of_every_kind() {
	each "${freed[@]}"
	crashes 'all(.cause.kind == "use_after_free" and .cause.culprit == null) and (.[2:] | all(.cause.confidence == "certain"))'
	segvmon report --json | jq .signature >without
	with=--heap each "${freed[@]}"
	crashes 'all(.cause.kind == "use_after_free" and .cause.culprit.ns_tid == .thread.ns_tid
		and .cause.culprit.frames[0].function == "drop" and .cause.culprit.tai < .tai)'
	same "$(segvmon report --json | jq .signature)" "$(cat without)"
}

test_look_alikes_are_not_claimed() {
	local with

	for with in '' --heap; do
		each "${look_alikes[@]}"
		crashes 'all((.cause.kind | IN("use_after_free", "heap_corruption") | not) and .cause.culprit == null)
			and (.[1].cause.evidence | any(contains("never have been set")))'
	done
	crashes '.[5].cause.evidence | any(test("in drop, and that has been handed out again"))'
}

test_damage_is_shown() {
	each written_after_free top_overwritten
	crashes '(.[0].cause | .kind == "heap_corruption" and (.summary | test("Write after free: .* 2008 bytes.*zzzzzzzz")))
		and (.[1].cause | .kind == "abort" and (.summary | test("corrupted top size.* 24 bytes.*zzzzzzzz")))'
}

# The cases of heap_damage, each with what its summary must match.
reasons() {
	cat <<-'END'
		overflow Heap overflow: the block of 24 bytes that req->path \(in serve\) points to .*long/index.html"
		terminator Heap overflow: the block of 24 bytes that req->path .*four/ch\."
		in_a_threads_arena Heap overflow: the block of 24 bytes that req->path
		of_a_global Heap overflow: the block of 40 bytes that title points to .*TTTT
		plausible_size gave up by itself.*heap is damaged.*header after (a|the) block of 24 bytes
		underflow before the start of the block of 2008 bytes
		stray_write header after a block of 24 bytes was overwritten with 0x7: .*stray
		top_long_ago top is wrong.*which block that was is not known
		past_a_freed_block Write after free: the block of 2008 bytes that line .*stale cursor
		into_a_reused_block block of 24 bytes.*left from a larger one
		link_in_a_cache write after free: a block of 56 bytes
		link_beyond_the_walk a block of 56 bytes.*or an overflow of a block before it
		link_in_a_fast_bin write after free: a block of 72 bytes
		free_of_a_constant a constant in stock, "untitled"
		free_of_a_global the global variable settings
		free_of_a_local the local variable line \(in free_of_a_local\)
		free_of_the_middle 5 bytes into (a|the) block of 104 bytes
		free_twice Double free: .* 40 bytes
		free_of_a_link use after free: .* 40 bytes
		copy_too_long strcpy .* caption, which has room for 13 bytes; it needed 22
		member_too_short strncpy .* admin\.name, which has room for 20 bytes; it needed 30
		descriptor_too_high FD_SET, FD_CLR
		smashed_canary variable label, of 12 bytes, .* 59 characters of the text "a label\\r\\nthat
		sound_heap ^Abort: the program gave up [^.]*\.$
		sound_among_threads ull pointer[^.]*\.$
	END
}

# gives_reasons FILE...: their crashes are those cases, in that order.
gives_reasons() {
	local name pattern summary file

	for file; do segvmon report --json "$file"; done | jq -r .cause.summary >summaries
	same "$(wc -l <summaries)" "$(reasons | wc -l)"
	while read -r name pattern && read -r summary <&3; do
		[[ $summary =~ $pattern ]] || fail "$name: $summary"
	done < <(reasons) 3<summaries
}

test_why_glibc_gave_up_from_a_recording() {
	# shellcheck disable=SC2046 # many names
	CASES=$WORKLOADS/heap_damage each $(reasons | cut -d ' ' -f 1)
	gives_reasons segvmon.data
	crashes 'all(.cause.culprit == null and (.signal != "SIGABRT" or .cause.kind == "abort"))'
	segvmon report --scrub >out
	lacks out 'index\.html|TTTT|untitled'
}

test_why_glibc_gave_up_from_a_core() {
	local name cores=()

	for name in $(reasons | cut -d ' ' -f 1); do
		dump "of_$name" "$WORKLOADS/heap_damage" "$name"
		cores+=("of_$name")
	done
	gives_reasons "${cores[@]}"
}

test_the_log_names_who_freed_what_was_written() {
	CASES=$WORKLOADS/heap_damage with=--heap each past_a_freed_block link_in_a_cache freed_deep_down
	crashes '[.[].cause.culprit | functions | map(select(. != "destroy"))[:2]] ==
		[["drop", "past_a_freed_block"], ["drop", "link_in_a_cache"], ["drop", "freed_deep_down"]]'
}

test_a_static_program_has_the_verdict_and_a_warning() {
	gcc -O2 -g -w -static -pthread "$TOP/tests/workloads/heap_cases.c" -o prog
	record 139 --heap -- ./prog in_a_fast_bin
	has err 'warning: --heap .*statically linked'
	the_crash '.cause.kind == "use_after_free" and .cause.culprit == null'
	record 139 -- ./prog written_after_free
	the_crash '.cause.kind == "heap_corruption"'
}

test_a_setuid_program_gets_a_warning() {
	need_root
	install -o 65534 -m 4755 "$CASES" prog
	record 0 --heap -- ./prog on_a_fiber
	has err 'warning: --heap .*setuid'
}

test_bad_usage() {
	exits 129 segvmon record --heap -p $$
	has err "LD_PRELOAD=$SHIM"
	exits 129 segvmon record --heap --stack-size 0 true
	has err 'stack-size 0'
	cp "$SEGVMON" alone
	exits 125 ./alone record --heap true
	has err 'needs libsegvmon-heap.so'
}

test_another_allocator_needs_the_log() {
	[ -e "$JEMALLOC" ] || skip "jemalloc is not installed"
	echo 'struct Peer { long id; };
		struct Conn { long id, port; Peer *peer; ~Conn() { *(Peer *volatile *)&peer = nullptr; } };
		__attribute__((noipa)) int hang_up(Conn *conn) { delete conn; return 1; }
		__attribute__((noipa)) long peer_id(Conn *conn) { return conn->peer->id; }
		int main(int argc, char **) { Conn *conn = new Conn{}; hang_up(conn); if (argc > 1) conn = new Conn{}; return peer_id(conn); }' >prog.cc
	g++ -O2 -g prog.cc "$JEMALLOC" -o prog
	record 139 -- ./prog
	the_crash '.cause.kind == "null_deref"'
	record 139 --heap -- ./prog
	the_crash '.cause | .kind == "use_after_free" and .confidence == "likely" and .culprit.frames[0].function == "hang_up"'
	record 139 --heap -- ./prog again
	the_crash '.cause.kind == "null_deref"'
}

test_a_service_can_preload_it() {
	spawn env LD_PRELOAD="$SHIM" sh -c "$(when_told "$CASES" in_a_fast_bin)"
	start -p $!
	touch go
	finish 0
	the_crash '.cause.culprit.call == "free"'
	segvmon report >out
	has out '^  Freed in +drop '
}

test_no_behaviour_changes() {
	local name

	for name in observe on_a_fiber threads_and_forks; do
		same "$(LD_PRELOAD=$SHIM "$CASES" $name 2>&1; echo $?)" "$("$CASES" $name; echo 0)"
	done
	[ ! -e "$JEMALLOC" ] || LD_PRELOAD=$SHIM:$JEMALLOC "$CASES" threads_and_forks
}

test_it_stays_within_32_mib() {
	# shellcheck disable=SC2016 # for the shell that is recorded
	local size='while read -r key kib _; do [ "$key" != VmSize: ] || echo "$kib"; done </proc/$$/status'

	(($(LD_PRELOAD=$SHIM sh -c "$size") - $(sh -c "$size") < 32 * 1024))
}

test_a_plugin_keeps_its_own_operators() {
	echo '#include <cstdio>
		#include <cstdlib>
		#include <new>
		void *operator new(std::size_t size) { std::puts("own new"); return std::malloc(size); }
		extern "C" int run() { int *volatile p = new int; delete p; try { char *volatile q = new (std::align_val_t(64)) char[1UL << 62]; return !q; }
			catch (std::bad_alloc &) { return std::puts("caught") < 0; } }' >plugin.cc
	echo '#include <dlfcn.h>
		int main(void) { return dlerror() || ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))(); }' >host.c
	g++ -O2 -shared -fPIC plugin.cc -o plugin.so
	gcc host.c -o host
	same "$(LD_PRELOAD=$SHIM ./host 2>&1; echo $?)" $'own new\ncaught\n0'
}

test_a_sanitized_program_still_starts() {
	gcc -g -w -fsanitize=address -pthread "$TOP/tests/workloads/heap_cases.c" -o prog
	exits 1 env LD_PRELOAD="$SHIM" ./prog in_a_fast_bin
	has err 'AddressSanitizer: heap-use-after-free'
	sed -n '/previously allocated/,/^$/p' err >allocation
	has allocation '#1 .* in make '
}

test_a_live_array_where_freed_blocks_lay() {
	# shellcheck disable=SC2016 # for the inner shell
	record 139 --heap -- sh -c 'for seed in $(seq 40); do "$0" $seed; done' "$WORKLOADS/live_array"
	crashes 'length == 40 and all(.cause | .kind == "null_deref" and .culprit == null)'
}

test_a_program_may_confine_itself() {
	local how as_user=(prlimit --memlock=8388608 setpriv --bounding-set -ipc_lock env LD_PRELOAD="$SHIM")

	need_root
	for how in strict strict_by_number no_counter lock; do
		exits 0 "${as_user[@]}" "$WORKLOADS/confined" $how
	done
	exits 1 "${as_user[@]}" "$WORKLOADS/confined" lock_too_much
	LD_PRELOAD=$SHIM exits 0 "$WORKLOADS/confined" lock
}

test_a_descendant_may_use_musl() {
	need musl-gcc
	echo '#include <stdlib.h>
		int main(void) { void *volatile block = realloc(calloc(1, 8), 99); free(block); return !aligned_alloc(64, 64); }' >prog.c
	musl-gcc prog.c -o prog
	exits 0 env LD_PRELOAD="$SHIM" ./prog
	same "$(cat err)" ''
}

test_what_is_not_to_be_dumped_is_not_followed() {
	echo '#include <string.h>
		#include <sys/mman.h>
		static char *filled(char with) { return memset(mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), with, 4096); }
		int main(void) {
			char *volatile *keys = (void *)filled(0), *volatile *volatile held = keys;
			keys[0] = filled(0xf1); keys[1] = filled(0xf2);
			madvise(keys[1], 4096, MADV_DONTDUMP);
			return *(volatile char *)(long)(!held + !keys[1]); }' >prog.c
	gcc prog.c -o prog
	record 139 -- ./prog
	"$BUILD/tests/unpack" <segvmon.data | od -An -v -tx1 -w65536 >bytes
	has bytes '( f1){100}'
	lacks bytes '( f2){40}'
}

run_test "$@"
