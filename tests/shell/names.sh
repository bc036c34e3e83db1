#!/bin/bash
# Stacks and names: every way of finding them, and never a wrong one.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# write_program FUNCTION
write_program() {
	cat >prog.c <<-EOF
		static inline __attribute__((always_inline)) int inner(volatile int *p) { return *p; }
		static __attribute__((noinline)) int $1(int *p) { return inner(p) + 1; }
		int *volatile nowhere;
		int main(void) { return $1(nowhere) + 1; }
	EOF
}

build_and_crash() {
	write_program outer
	"${@:-gcc}" -O2 -g prog.c -o prog
	record 139 -- ./prog
}

with_lines='[.frames[:3][] | [.function, .line, .inlined]] == [["inner", 1, true], ["outer", 2, false], ["main", 4, false]]
	and (.frames[0].file | endswith("/prog.c"))'
nameless='.frames[0] | .function == null and (.module | endswith("/prog")) and (.offset | hex > 0)'

test_lines_and_inlining() {
	local compiler

	for compiler in gcc 'gcc -no-pie' 'gcc -static' 'gcc -gdwarf-4 -gz' clang 'clang -no-pie' 'gcc -fuse-ld=gold' \
		'gcc -fno-asynchronous-unwind-tables'; do
		# shellcheck disable=SC2086 # a compiler and its options
		build_and_crash $compiler
		the_crash "$with_lines"
	done
	segvmon report >out
	has out 'Source +prog.c:1: +static inline'
	same "$(wc -L <out | awk '{ print $1 <= 100 }')" 1
}

test_cxx_is_demangled() {
	cat >prog.cc <<-'EOF'
		namespace db { template <class T> struct Table { __attribute__((noinline)) void get(T) { throw 1; } }; }
		int main() { db::Table<int>().get(1); }
	EOF
	g++ -O1 -g prog.cc -o prog
	record 134 -- ./prog
	the_crash '(functions | index("db::Table<int>::get") and index("std::terminate")) and (.cause.summary | test("uncaught int"))'
}

test_rust_is_demangled() {
	local scheme

	echo 'mod shop { #[inline(never)] pub fn pay(p: *const u8) -> u8 { unsafe { p.read_volatile() } } }
		fn main() { println!("{}", shop::pay(std::env::args().count() as *const u8)); }' >prog.rs
	for scheme in '' -Csymbol-mangling-version=v0; do
		RUSTC_BOOTSTRAP=1 /usr/bin/rustc -O -g ${scheme:+"$scheme"} prog.rs
		record 139 -- ./prog
		the_crash '.cause.kind == "null_deref" and (functions | index("prog::shop::pay") and index("prog::main"))'
	done
}

test_through_a_signal_frame_and_altstack() {
	record 139 -- "$SCENARIOS" crash_in_alarm_handler
	the_crash '(functions | index("crash_in_handler") and index("crash_in_alarm_handler") and index("main"))
		and any(.frames[]; .found_by == "signal_frame")'
}

test_through_the_vdso() {
	record 139 -- "$SCENARIOS" null_in_vdso
	the_crash '.frames[0].module == "[vdso]" and (functions | index("null_in_vdso") and index("main"))'
}

test_stripped_code_is_not_named_after_an_export() {
	write_program outer
	gcc -O2 -rdynamic -s prog.c -o prog
	record 139 -- ./prog
	the_crash "($nameless) and .frames[1].function == \"main\""
}

split_debug() {
	write_program outer
	gcc -O2 -g prog.c -o prog
	objcopy --only-keep-debug prog prog.dbg
	strip prog
}

test_debuglink() {
	split_debug
	objcopy --add-gnu-debuglink=prog.dbg prog
	record 139 -- ./prog
	the_crash "$with_lines"
	write_program other
	gcc -O2 -g prog.c -o prog.dbg
	the_crash "$nameless"
}

test_symfs() {
	local id

	split_debug
	record 139 --buildid-size 0 -- ./prog
	id=$(segvmon report --json | jq -r '.frames[0].build_id')
	mkdir -p "root$PWD" "root/usr/lib/debug/.build-id/${id:0:2}"
	mv prog "root$PWD"
	mv prog.dbg "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	the_crash "$nameless"
	the_crash "$with_lines" --symfs root
}

test_mini_debug_info() {
	split_debug
	objcopy -S --keep-symbol outer prog.dbg mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz prog
	record 139 -- ./prog
	the_crash '.frames[0] | .function == "outer" and .line == null'
}

test_debuginfod() {
	local id

	need debuginfod ip
	need_root
	split_debug
	id=$(readelf -n prog | sed -n 's/.*Build ID: //p')
	mkdir served
	record 139 --buildid-size 0 -- ./prog
	mv prog prog.dbg served
	the_crash "$nameless"
	# A network of its own, in which loopback is all there is.
	unshare -n bash -c "ip link set lo up
		debuginfod -F -p 8002 -d :memory: served 2>server.log &
		until curl -sfo /dev/null --noproxy '*' http://127.0.0.1:8002/buildid/$id/debuginfo &&
			curl -sfo /dev/null --noproxy '*' http://127.0.0.1:8002/buildid/$id/executable; do
			kill -0 \$! || exit
			sleep 0.05
		done
		DEBUGINFOD_URLS=http://127.0.0.1:8002 $SEGVMON report --json >out
		kill \$!"
	holds ".[0] | $with_lines" <out
}

test_perf_map() {
	record 139 -- "$SCENARIOS" jit 'Compiled::method (hot)'
	rm "/tmp/perf-$(segvmon report --json | jq .process.ns_pid).map"
	the_crash 'functions[:2] == ["Compiled::method (hot)", "jit"] and .frames[1].found_by == "frame_pointer"'
	the_crash '.frames[1].variables | any(.type == "const unsigned char [12]")'
}

test_binary_replaced_after_the_crash() {
	build_and_crash
	write_program impostor
	gcc -O2 -g prog.c -o prog
	the_crash "$with_lines"
	same "$(find .debug/.build-id -type l -exec test -f '{}/elf' ';' -print | wc -l)" 3
	rm -r .debug
	the_crash "($nameless) and any(.gaps[]; test(\"No names for .*/prog\"))"
}

test_binary_deleted_while_it_ran() {
	cp "$SCENARIOS" prog
	spawn ./prog crash_when_told go
	eventually grep -q prog "/proc/$!/comm"
	rm prog
	start -p $!
	touch go
	finish 0
	the_crash 'functions[0] == "peek" and (functions | index("main"))'
}

test_container_that_is_gone() {
	mkdir inside
	record 139 -- unshare -mpf --mount-proc sh -c \
		"mount -t tmpfs none inside; cp $SCENARIOS inside/prog; inside/prog freed_large_block; exit \$?"
	[ ! -e inside/prog ]
	the_crash '.process.ns_pid < 10 and functions[0] == "peek" and (.cause.culprit | functions | index("main"))'
}

test_chroot_is_resolved_in_its_own_root() {
	mkdir -p root/bin
	cp "$BUILD/tests/scenarios-static" root/bin/sh
	# It would otherwise be gone, with its root, before a busy machine has woken the recorder.
	record 139 --block -- chroot root /bin/sh made_up_address
	rm -r root
	the_crash '.process.exe == "/bin/sh" and functions[0] == "peek"'
}

test_overlayfs() {
	need_root
	mkdir lower upper work merged
	cp "$SCENARIOS" lower/prog
	unshare -m mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work merged || skip "no overlayfs here"
	record 139 -- unshare -m sh -c \
		'mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work merged; merged/prog made_up_address; exit $?'
	rm lower/prog
	the_crash '(.process.exe | endswith("/merged/prog")) and functions[0] == "peek"'
}

test_library_rewritten_with_another_build() {
	echo 'int old_entry(void) { return 1; }' >old.c
	echo 'int pad(int x) { return x * 7; } int new_entry(void) { return 2; }' >new.c
	echo '#include <stdlib.h>
		int old_entry(void);
		int main(void) { old_entry(); system("sleep 0.3; : >lib.so"); return old_entry(); }' >prog.c
	gcc -shared -fPIC old.c -o lib.so
	gcc -shared -fPIC new.c -o new.so
	gcc prog.c ./lib.so -o prog
	record 135 -- ./prog
	cp new.so lib.so
	the_crash '.cause.kind == "library_overwritten" and .frames[0].function == null'
}

test_touched_library_is_not_blamed() {
	echo 'int get(int *p) { return *p; }' >lib.c
	echo '#include <stdlib.h>
		int get(int *);
		int main(int argc, char **argv) { get(&argc); system("sleep 0.1; touch lib.so"); return get(0); }' >prog.c
	gcc -shared -fPIC lib.c -o lib.so
	gcc prog.c ./lib.so -o prog
	record 139 -- ./prog
	the_crash '.cause.kind == "null_deref" and functions[0] == "get"'
}

test_recursion_is_folded() {
	record 139 -- "$SCENARIOS" overflow_in_thread
	segvmon report >out
	has out 'the last 1 frame, [0-9]+ more times'
	(($(grep -c '^ *descend ' out) < 3))
	segvmon report -v >out
	(($(grep -c '^ *descend ' out) > 100))
}

# Below the stack pointer lie the frames of earlier calls too.
test_only_the_function_that_returned_is_named() {
	[ "$(uname -m)" = x86_64 ] || skip "the program has some assembly"
	cat >prog.c <<-'EOF'
		#include <unistd.h>
		__attribute__((noinline)) long earlier(void) { return getpid() + getppid(); }
		__attribute__((naked)) void leaf(void) { asm("movq $0x4141, (%rsp); inc %rbx; ret"); }
		__attribute__((noinline)) void parse(void) { long n = getpid(); ((volatile long *)__builtin_dwarf_cfa())[-1] = n + earlier() ? 0x4141 : 0; }
		int main(int argc, char **argv) { earlier(); argc > 1 ? leaf() : parse(); }
	EOF
	gcc -O1 -Wl,-z,now prog.c -o prog
	record 139 -- sh -c './prog; ./prog leaf'
	crashes 'map([.frames[1:][].function]) == [["parse"], []]'
}

test_sender_in_another_program() {
	record 134 -- sh -c "$SCENARIOS crash_when_told go & until grep -q scenarios /proc/\$!/comm; do sleep 0.02; done
		/bin/kill -ABRT \$!; wait \$!"
	the_crash '.cause.kind == "sent_by_process" and (.cause.culprit | .comm == "kill" and functions[0] == "kill")'
}

run_test "$@"
