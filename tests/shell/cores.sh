#!/bin/bash
# Core files as input. known-crashes.sh has their verdicts.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

known=$BUILD/tests/crashes

gist() { segvmon report --json "$@" | jq -c '[.cause.kind, .cause.expression, [.frames[].function], .signature, .fingerprint, (.threads | length)]'; }

test_what_a_core_has_and_lacks() {
	dump a.core "$known/null_member" one 'two words' ''
	the_crash '.source == "core" and .cause.confidence == "certain" and .access != null and .process.argv[1:] == ["one", "two words", ""]
		and .host == null and .cpu == null and .page_faults == [] and .registers.trapno == null and .gap_codes == ["no_history"]' a.core
	exits 0 segvmon report a.core
	has out '^  Source +null_member.c'
	same "$(cat err)" ''
}

# The pipe stalls until the line has been seen. The pager has taken standard error by the time of the report.
test_progress_gives_way_to_the_report() {
	need script
	dump a.core "$known/null_member"
	cat >slowly <<-EOF
		{ head -c 4096 a.core; timeout 60 sh -c 'until grep -qs copying screen; do sleep 0.05; done'; tail -c +4097 a.core; } |
			PERF_PAGER='sed s/^/paged:/' "$SEGVMON" report -
	EOF
	script -qefc 'sh slowly' screen >/dev/null
	has screen 'segvmon: copying the core: 0 MiB, [0-9.]+ s'
	has screen $'\033\\[Kpaged:.*Crash 1'
	lacks screen 'paged:.*segvmon: (copying|reading)'
}

test_however_it_is_packed() {
	local wanted

	dump a.core "$known/process/lock_order_abort"
	wanted=$(gist a.core)
	zstd -q a.core -o a.zst
	same "$(gist a.zst)" "$wanted"
	same "$(gist - <a.core)" "$wanted"
	same "$(gist - < <(cat a.core))" "$wanted"
	same "$(gist - < <(cat a.zst))" "$wanted"
	the_crash '.time == null and (.deadlock | length) == 2' - < <(cat a.core)
	segvmon report --group --json - < <(cat a.core) | jq -e '[.first_time, .last_tai] == [null, null]' >/dev/null
	/usr/bin/python3 -c 'import os; os.setxattr("a.zst", "user.coredump.timestamp", b"1700000000000000")' || skip "no extended attributes here"
	the_crash '.time | startswith("2023-11-14T22:13:20")' a.zst
}

test_of_gdb() {
	need gdb
	dump a.core "$known/process/throw_in_thread"
	gdb -nx -batch -ex run -ex 'generate-core-file b.core' "$known/process/throw_in_thread" >/dev/null 2>&1
	same "$(gist b.core)" "$(gist a.core)"
	the_crash '.exception.message != null' b.core
}

test_of_a_process_that_is_well() {
	need gdb
	spawn "$WORKLOADS/hangs" deadlock >ready
	eventually grep -q ready ready
	eventually sh -c "! grep -q '^State:.R' /proc/$!/task/*/status"
	gdb -nx -batch -p $! -ex 'generate-core-file a.core' >/dev/null 2>&1
	the_crash '.outcome == "running" and .signal == null and .cause.kind == "hang"' a.core
	exits 0 segvmon report --fail-on-crash a.core
	exits 0 segvmon report --group a.core
	has out '^1 snapshot in 1 group'
	has out '\(snapshot 1\)'
	mkdir all
	mv a.core all
	dump all/b.core "$known/null_member"
	exits 0 segvmon report --group all
	has out '^1 crash, 1 snapshot in 2 groups'
}

test_a_folder_of_them() {
	mkdir all
	dump all/1 "$known/null_member"
	dump all/2 "$known/null_member"
	dump all/3 "$known/double_free"
	zstd -q --rm all/2
	touch -d '1 hour ago' all/3
	echo notes >all/README
	crashes 'map(.cause.kind) == ["abort", "null_deref", "null_deref"] and (map(.uuid) | unique | length) == 3' all
	crashes 'map(.count) == [2, 1]' --group all
	exits 2 segvmon report --fail-on-crash all
	sed -n 's/.* is new: //p' err >ignored
	exits 0 segvmon report --fail-on-crash --ignore ignored all
	exits 0 segvmon export --to=bundle -o all.bundle all
	same "$(gist all.bundle)" "$(gist all)"
	same "$(gist --reexamine all.bundle)" "$(gist all)"
	crashes 'all(.scrubbed and .address == null and .source == "core")' --scrub all
	exits 1 segvmon export --to=bundle -o all/1 all/1
	has err 'will not replace'
}

test_it_needs_no_privilege() {
	need_root
	cp "$known/null_member" program
	dump a.core ./program
	chmod a+rx . a.core
	as_nobody ./segvmon-copy report --json a.core | holds '.[0].cause.kind == "null_deref" and .[0].frames[0].line > 0'
}

test_a_handler_that_raises_again() {
	local how

	cat >handler.c <<-'EOF'
		#include <signal.h>
		#include <stdlib.h>
		#include <string.h>
		static char *how, room[65536];
		static void on_signal(int signo) {
			signal(signo, SIG_DFL);
			strstr(how, "abort") ? abort() : (void)raise(signo);
		}
		__attribute__((noipa)) int bug(int *p) { return strstr(how, "failed") ? (abort(), 0) : strstr(how, "sent") ? raise(SIGSEGV) + 1 : p[2]; }
		int main(int argc, char **argv) {
			struct sigaction action = { .sa_handler = on_signal };
			how = argv[1];
			action.sa_flags = (strstr(how, "info") ? SA_SIGINFO : 0) | (strstr(how, "at_once") ? SA_NODEFER : 0) | (strstr(how, "alt") ? SA_ONSTACK : 0);
			sigaltstack(&(stack_t){ room, 0, sizeof(room) }, NULL);
			sigaction(strstr(how, "failed") ? SIGABRT : SIGSEGV, &action, NULL);
			return bug(NULL) + 1;
		}
	EOF
	gcc -O2 -g handler.c -o handler
	for how in {plain,info,alt}-{later,at_once,abort}; do
		dump "$how" ./handler "$how"
		the_crash '.signal == "SIGSEGV" and .address == "0x8" and .cause.expression == "p" and functions[:2] == ["bug", "main"]
			and (.signals | length) == 2' "$how"
	done
	dump failed ./handler failed-at_once
	the_crash '.cause.kind == "abort" and (functions | index("on_signal") | not)' failed
	dump sent ./handler sent-at_once
	the_crash '.cause.kind == "sent_by_process" and .address == null' sent
}

# It mostly comes as a page fault ends, and then the frame's flags are those of a fault too.
test_a_crash_in_the_handler_of_a_timer() {
	cat >timer.c <<-'EOF'
		#include <setjmp.h>
		#include <signal.h>
		#include <sys/mman.h>
		#include <unistd.h>
		static sigjmp_buf probed;
		static void on_probe(int signo) { signal(signo, SIG_DFL); siglongjmp(probed, 1); }
		static void on_timer(int signo) { *(volatile int *)8 = signo; }
		int main(int argc, char **argv) {
			char *area = mmap(0, 1 << 30, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
			if (argc > 1 && !sigsetjmp(probed, 1) && signal(SIGSEGV, on_probe) != SIG_ERR)
				*(volatile int *)16 = 0;
			signal(SIGALRM, on_timer);
			ualarm(1000, 0);
			for (long at = 0;; at = (at + 4096) % (1 << 30))
				(void)*(volatile char *)&area[at];
		}
	EOF
	gcc -g timer.c -o timer
	mkdir all
	for nr in 1 2 3 4; do
		dump all/$nr ./timer
		dump all/$nr-probed ./timer probe
	done
	crashes 'length == 8 and all(.address == "0x8" and functions[0] == "on_timer" and (.signals | length) == 1)' all
}

test_a_handler_with_a_fault_of_its_own() {
	local how

	cat >nested.c <<-'EOF'
		#include <signal.h>
		#include <string.h>
		#include <sys/mman.h>
		static char *how;
		static void on_signal(int signo) { if (strstr(how, "gives_up")) __builtin_trap(); *(volatile int *)16 = signo; }
		int main(int argc, char **argv) {
			volatile char *sealed = mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			how = argv[1];
			for (int signo = SIGILL; signo <= SIGSEGV; signo++)
				sigaction(signo, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESETHAND }, 0);
			if (strstr(how, "trap"))
				__builtin_trap();
			return strstr(how, "barrier") ? sealed[0] : *(volatile char *)8;
		}
	EOF
	gcc -g nested.c -o nested
	for how in trap barrier null trap-gives_up; do dump $how ./nested $how; done
	the_crash '.address == "0x10" and functions[:3] == ["on_signal", "<signal handler called>", "main"]' trap
	the_crash '.address == "0x10" and functions[0] == "on_signal"' barrier
	the_crash '.address == "0x8" and functions[0] == "main" and (.gap_codes | index("handler_faulted"))' null
	the_crash '.cause.kind == "trap_instruction" and functions[0] == "main"' trap-gives_up
}

test_go_faults_and_panics() {
	local how

	need go
	go build -ldflags='-s -w' -o app "$TOP/tests/runtimes/cases.go"
	for how in stack_moves wild beside_parked recovered_then_panic recovered_in_deferred; do
		GOTRACEBACK=crash dump $how ./app $how
	done
	the_crash '.signal == "SIGSEGV" and .cause.kind == "null_deref" and .address == "0x8" and .exception.type == "panic"
		and (.gap_codes | index("registers_lost"))' stack_moves
	the_crash '.cause.kind == "wild_pointer" and .address == "0x7a5500001008" and .exception.type == "fatal error"' wild
	the_crash '.goroutines | map([.waits_in, (functions | index("main.awaitJob") != null)]) == [["runtime.chanrecv1", true]]' beside_parked
	the_crash '.signal == "SIGABRT" and .address == null' recovered_then_panic
	# The goroutine's notes are of the later fault, which it has survived.
	the_crash '.signal == "SIGABRT" and .address == null' recovered_in_deferred
}

test_an_overflow_with_no_room_for_the_handler() {
	cat >deep.c <<-'EOF'
		#include <signal.h>
		#include <unistd.h>
		__attribute__((noipa)) int descend(volatile int n) { return descend(n + 1) + n; }
		int main(void) { signal(SIGSEGV, _exit); return descend(0); }
	EOF
	gcc -O1 -g deep.c -o deep
	dump a.core ./deep
	the_crash '.cause.kind == "stack_overflow" and functions[0] == "descend"' a.core
}

test_cut_short() {
	local size

	dump a.core "$known/null_member"
	LIMIT=100000 dump b.core "$known/null_member"
	the_crash '.cause.kind == "null_deref" and .cause.confidence == "likely" and .frames[0].line > 0 and .process.argv == []
		and (.gap_codes | index("core_truncated")) and .signature == null' b.core
	exits 0 segvmon report b.core
	has out '^1 crash, 1 core cut short'
	zstd -qc a.core | head -c -2000 >b.zst
	the_crash '.gap_codes | index("core_truncated")' b.zst
	for size in 20 100 1000; do
		head -c $size a.core >short
		exits 1 segvmon report short
		has err 'cannot read the core short: it was cut short'
	done
}

test_a_binary_of_another_build() {
	local flags

	for flags in -Wl,--build-id -Wl,--build-id=none; do
		echo 'int first(int *p) { return *p; } int main(void) { return first(0); }' | gcc -xc -g "$flags" - -o program
		dump a.core ./program
		the_crash 'functions[0] == "first"' a.core
		mkdir -p kept
		cp program kept
		echo 'int other(int *p) { return *p + 1; } int main(void) { return other(0); }' | gcc -xc -g "$flags" - -o program
		the_crash 'functions[0] == null and (.gaps | any(test("/program was not used")))' a.core
		the_crash 'functions[0] == "first"' a.core --symfs kept 2>/dev/null
	done
}

test_a_large_sparse_core() {
	cat >large.c <<-'EOF'
		#include <sys/mman.h>
		int main(void) {
			int **far = (int **)mmap(0, 20UL << 30, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) + (2UL << 30);
			far[1] = (int *)far;
			return **far;
		}
	EOF
	gcc -g large.c -o large
	dump a.core ./large
	(($(stat -c %s a.core) > 20 << 30))
	/usr/bin/time -o used -f %M "$SEGVMON" report --json a.core | holds '.[0].cause.kind == "null_deref"'
	(($(cat used) < 200 << 10))
}

test_more_mappings_than_a_record_has() {
	cat >many.c <<-'EOF'
		#include <sys/mman.h>
		int main(void) {
			char *area = mmap(0, 20000UL << 16, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			for (long i = 0; i < 20000; i += 2)
				mprotect(area + (i << 16), 1 << 16, PROT_NONE);
			return area[10001L << 16] = 1;
		}
	EOF
	gcc -g many.c -o many
	dump a.core ./many
	the_crash '.cause.kind == "write_readonly" and functions[0] == "main"' a.core
}

test_the_environment_is_never_shown() {
	local core

	cat >leaky.c <<-'EOF'
		#include <stdlib.h>
		#include <string.h>
		int main(int argc, char **argv, char **envp) {
			char *first = envp[0], *token = getenv("TOKEN"), *copy = strdup(token), *own = strdup("own text"), local[64];
			strcpy(local, token);
			argv[0][strlen(argv[0])] = ' ';
			return *(int *)0;
		}
	EOF
	gcc -g leaky.c -o leaky
	dump a.core env -i TOKEN=token-S3CRET-value ./leaky word
	head -c -16384 a.core >b.core
	for core in a.core b.core; do
		segvmon report -v $core >all
		segvmon export --to=bundle -o - $core 2>/dev/null | "$BUILD/tests/unpack" >>all
		lacks all 'S3CRET|TOKEN='
	done
	the_crash '.frames[0].variables[] | select(.name == "own") | .value | test("own text")' a.core
}

test_of_an_export() {
	dump a.core "$known/write_rodata"
	segvmon export --to=core -o b.core a.core
	the_crash "functions == $(segvmon report --json a.core | jq -c '[.frames[].function]')"'
		and .cause.kind != "wild_pointer" and (.gap_codes | index("mappings_incomplete"))' b.core
}

test_of_another_kind_of_program() {
	dump a.core "$known/null_member"
	printf '\x01' | dd of=a.core bs=1 seek=4 conv=notrunc status=none
	exits 1 segvmon report a.core
	has err 'only the cores of 64-bit x86-64 and arm64 programs'
}

run_test "$@"
