#!/bin/bash
# make install, the Debian package, and a fresh clone: each works away from the checkout.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"

# works PROGRAM
works() {
	SEGVMON=$1 record 139 -- "$SCENARIOS" made_inaccessible
	SEGVMON=$1 the_crash '.cause.kind == "protection_changed"'
}

test_install() {
	need perf systemd-analyze
	make_in_turn install prefix="$PWD/usr"
	PATH=$PWD/usr/bin:$PATH exits 139 perf segvmon record -- "$SCENARIOS" made_up_address
	PATH=$PWD/usr/bin:$PATH perf segvmon report --json | holds 'length == 1'
	same "$(find usr/share/man -name 'segvmon*' | wc -l)" "$(find "$TOP/Documentation" -name 'segvmon*.txt' | wc -l)"
	has usr/share/man/man1/segvmon-record.1 'switch'
	diff -r -x segvmon.yaml usr/share/segvmon "$TOP/packaging/fleet"
	cmp usr/share/segvmon/segvmon.yaml "$TOP/packaging/kubernetes/segvmon.yaml"
	exits 0 systemd-analyze verify --man=no usr/lib/systemd/system/segvmon.service
	same "$(cat err)" ''
	exits 0 systemd-analyze security --offline=true --threshold=40 usr/lib/systemd/system/segvmon.service
}

# The unit's own options, on a command in place of the machine.
test_service_options() {
	local options

	options=$(sed -n '/^ExecStart=/,/[^\\]$/p' "$TOP/packaging/segvmon.service.in" | tr -d '\\\n' |
		sed 's|.* record -a||; s|/var/lib/segvmon|.|; s|/var/cache/segvmon|cache|; s|--events journal|--events ev|')
	# shellcheck disable=SC2086 # many options
	record 139 $options -- "$SCENARIOS" made_up_address
	the_crash '.gaps == []' --buildid-dir cache
	holds 'length == 1' <ev
}

# completions WORD...: of the last.
completions() {
	# shellcheck source=packaging/segvmon.bash
	. "$TOP/packaging/segvmon.bash"
	COMP_WORDS=("$SEGVMON" "$@")
	COMP_CWORD=$#
	_segvmon
	echo "${COMPREPLY[*]}"
}

test_completion() {
	same "$(completions re)" 'record report'
	same "$(completions record --switch-m)" --switch-max-files
	same "$(completions report --gr)" --group
	same "$(completions export --to "=" c)" core
}

test_deb() {
	make_deb
	dpkg-deb -f segvmon.deb Depends >depends
	has depends libbpf1
	lacks depends 'clang|gcc\b|-dev|bpftool'
	dpkg-deb -x segvmon.deb root
	has root/lib/systemd/system/segvmon.service '^ExecStart=/usr/bin/segvmon '
	same "$(find root -name '*.wants')" ''
	works "$PWD/root/usr/bin/segvmon"
}

# newer_than VERSION FILE: the symbols that it takes from a later glibc.
newer_than() { nm -D --undefined-only "$2" | awk -F '[ @]+|GLIBC_2[.]' -v minor="${1#2.}" '/@GLIBC_2/ && $NF + 0 >= minor + 1 { print $3 }'; }

test_needs_no_new_glibc() {
	[ "$(getconf GNU_LIBC_VERSION)" = 'glibc 2.36' ] || skip "a later glibc's headers ask for later symbols"
	newer_than 2.33 "$SEGVMON" >symbols
	has symbols '^__libc_start_main$'
	same "$(newer_than 2.34 "$SEGVMON")" ''
	# These only moved into libc. The static program's copy finds them where they were.
	same "$(newer_than 2.17 "$BUILD/libsegvmon-heap.so" | xargs)" 'dladdr dlerror dlsym pthread_getcpuclockid'
}

test_lintian() {
	need lintian
	make_deb
	exits 0 lintian --fail-on error,warning segvmon.deb
	same "$(cat out)" ''
}

test_clone_and_demo() {
	need_root
	git -c safe.directory="$TOP" -C "$TOP" rev-parse HEAD >/dev/null 2>&1 || skip "this is not a git checkout"
	git config --global --add safe.directory '*'
	git clone -q "file://$TOP" clone
	# What has just been compiled is not compiled again, unless the clone lacks a file that it took.
	copy_objects clone/build
	find clone/build -exec touch -r clone/.git/index {} +
	KERNEL_OUT=$BUILD/kernel exits 0 clone/scripts/demo
	has out 'Null pointer'
	has out 'Crashed in +reply'
	has out 'Guilty +set_path'
	mv clone/build/segvmon .
	rm -rf clone
	works "$PWD/segvmon"
}

run_test "$@"
