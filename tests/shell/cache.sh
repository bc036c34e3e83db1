#!/bin/bash
# The build-id cache, and how long files are held.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

cache_kib() { du -sk "${1:-.debug}" | cut -f 1; }

# padded NAME SIZE: a program of that size, with a build id of its own, that crashes in main.
padded() {
	echo 'int main(void) { return *(volatile int *)0; }' >prog.c
	gcc prog.c -Wl,--build-id=uuid -o "$1"
	truncate -s "$2" "$1"
}

# in_own_mounts SIZE: starts the calling test again in a mount namespace, with a tmpfs on "disk".
in_own_mounts() {
	privately --mount
	mkdir disk
	mount -t tmpfs -o "size=$1" none disk
}

test_eviction_takes_the_link_too() {
	local i

	for i in 1 2 3 4 5 6; do padded prog$i 2M; done
	# shellcheck disable=SC2016 # for the command's shell
	record 0 --buildid-size 8M -- sh -c 'for p in prog?; do ./$p; done; true'
	(($(cache_kib) <= 8192))
	same "$(find .debug -xtype l)" ''
	rm prog?
	crashes 'map(functions[0]) | first == null and last == "main"'
}

test_clears_up_after_others() {
	local entry

	record 139 -- "$SCENARIOS" made_up_address
	entry=$(dirname "$(find .debug -name elf -size +1000k | head -n 1)")
	mkdir -p .debug/segvmon/abcd-0-1-1-1-1 .debug/.build-id/ab
	touch .debug/segvmon/abcd-0-1-1-1-1/partial "$entry/partial.77"
	ln -s ../../segvmon/abef-0-1-1-1-1 .debug/.build-id/ab/ef
	ln -s ../../usr/bin/of-perf .debug/.build-id/ab/01
	record 139 -- "$SCENARIOS" made_up_address
	same "$(find .debug -name 'partial*' -o -name 'abcd-*' -o -xtype l)" .debug/.build-id/ab/01
}

is_copying() { [ -n "$(find .debug -size +20M -newer stamp 2>/dev/null)" ]; }

test_within_its_size_after_kill_9() {
	local i

	for i in 1 2 3 4; do
		padded big$i 100M
		touch stamp
		start --buildid-size 210M -- sh -c "./big$i; sleep 1"
		until is_copying; do kill -0 "$recorder"; done
		finish 137 KILL
		(($(cache_kib) <= 210 * 1024))
	done
	record 139 --buildid-size 210M -- ./big1
	same "$(find .debug -name 'partial*')" ''
}

test_entries_are_not_listed_for_each_binary() {
	need strace
	mkdir -p .debug/segvmon
	seq -f '.debug/segvmon/%040.0f-0-1-1-0-1' 1000 | tee entries | xargs mkdir
	sed 's,$,/elf,' entries | xargs touch
	record 139 -- "$SCENARIOS" made_up_address
	padded prog 1M
	exits 139 strace -f -b execve -o calls -e trace=%file "$SEGVMON" record -- ./prog
	has calls 'rename.*"partial"'
	lacks calls '-0-1-1-0-1'
}

test_two_recorders_share_the_size() {
	local i

	for i in 1 2 3 4 5 6; do padded a$i 2M && padded b$i 2M; done
	# shellcheck disable=SC2016 # for the command's shell
	{
		start -o a --buildid-size 10M -- sh -c "$(when_told sh -c 'for p in a?; do ./$p; done; true')"
		record 0 -o b --buildid-size 10M -- sh -c 'touch go; for p in b?; do ./$p; done; true'
	}
	finish 0
	(($(cache_kib) <= 10 * 1024))
}

test_gives_way_to_the_recording() {
	local i

	in_own_mounts 8M
	for i in 1 2 3 4 5 6; do padded prog$i 1M; done
	# shellcheck disable=SC2016 # for the command's shell
	record 0 -o disk/data --buildid-dir disk/cache -- sh -c 'for p in prog?; do ./$p; done; true'
	(($(cache_kib disk/cache) > 4096 && $(cache_kib disk/cache) <= 7168))
	# Something else takes the rest, so that even the first write finds no room.
	cat /dev/zero >disk/other 2>/dev/null || true
	record 0 -o disk/data --buildid-dir disk/cache -- "$WORKLOADS/storm" 1000 1
	stats '.crashes + .lost.crashes == 1000 and .damaged == 0' -i disk/data
}

test_top_lets_go_of_a_crashed_program() {
	in_own_mounts 8M
	cp "$SCENARIOS" disk/prog
	watch_with "$SEGVMON" top --json --buildid-size 0 -- sh -c 'disk/prog made_up_address; exec sleep 600' >shown
	eventually grep -q '"peek"' shown
	eventually umount disk
	finish 143 TERM
}

holds_plugin() { [ -n "$(find "/proc/$recorder/fd" -lname '*plugin.so*' 2>/dev/null)" ]; }
has_let_go() { ! holds_plugin; }

# Records a program that has unloaded plugin.so, and calls into it when told.
start_with_unloaded_plugin() {
	echo 'void gone(void) {}' >plugin.c
	gcc -shared -fPIC plugin.c -o plugin.so
	cat >host.c <<-'EOF'
		#include <dlfcn.h>
		#include <unistd.h>
		static void await(const char *file) { while (access(file, F_OK)) usleep(10000); }
		int main(void)
		{
			void *plugin = dlopen("./plugin.so", RTLD_NOW);
			void (*gone)(void) = dlsym(plugin, "gone");

			await("unload");
			dlclose(plugin);
			await("go");
			gone();
		}
	EOF
	gcc host.c -o host
	start -- ./host
	eventually holds_plugin
	touch unload
}

tear_down() { touch unload go; }

test_unloaded_library_is_let_go_and_keeps_its_names() {
	start_with_unloaded_plugin
	rm plugin.so
	eventually has_let_go
	same "$(find .debug -name elf -printf '%m\n')" 400
	touch go
	finish 139
	the_crash 'functions[0] == "gone"'
	same "$(find .debug -name elf -perm 400)" ''
}

test_unloaded_library_is_opened_again_for_a_crash() {
	start_with_unloaded_plugin
	eventually has_let_go
	rm -r .debug
	touch go
	finish 139
	rm plugin.so
	the_crash 'functions[0] == "gone"'
}

run_test "$@"
