#!/bin/bash
# make static: one program, copied away from the checkout with nothing beside it.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"

install_alone() {
	mkdir alone
	make_and_copy static static/segvmon alone
	SEGVMON=$PWD/alone/segvmon
}

# bare ARGS...: with ./alone as the whole file system.
bare() { env -i "$(command -v chroot)" alone /segvmon "$@"; }

# Prints the library that a command gets.
preloaded() { segvmon record --heap printenv LD_PRELOAD 2>err; }

test_needs_no_library() {
	install_alone
	readelf -hld "$SEGVMON" >elf
	has elf 'Type: +DYN'
	lacks elf 'INTERP|NEEDED'
}

# chases_an_overflow [FLAG]...: of the compiler.
chases_an_overflow() {
	build_example overflow "$@"
	exits 0 segvmon chase ./overflow
	has out 'Guilty +set_path +overflow.c'
}

still_runs() {
	build_example overflow "$@"
	record 134 --heap ./overflow
}

test_heap_and_chase() {
	install_alone
	names_who_freed -O0
	chases_an_overflow -O0
}

# with_glibc VERSION CHECK...
with_glibc() {
	local sysroot lib check

	install_alone
	sysroot=$(glibc_sysroot "$1")
	lib=$sysroot/lib64
	for check in "${@:2}"; do
		$check --sysroot="$sysroot" -B"$sysroot/usr/lib64" -L"$lib" -L"$sysroot/usr/lib64" \
			-Wl,--disable-new-dtags,-rpath,"$lib",--dynamic-linker,"$(echo "$lib"/ld-linux-*)"
	done
	LD_PRELOAD=$(preloaded) LD_TRACE_LOADED_OBJECTS=1 ./overflow >loaded
	grep -F "libc.so.6 => $lib/" loaded
	lacks loaded '=> /(usr/)?lib/'
}

test_glibc_2_28() { with_glibc 2.28 names_who_freed chases_an_overflow; }
test_glibc_2_17() { with_glibc 2.17 still_runs; }

test_report_in_an_empty_chroot() {
	install_alone
	build_example null
	record 139 -o alone/segvmon.data --buildid-dir cache ./null
	rm null
	exits 0 bare report
	has out 'Null pointer'
	has out 'No names for'
	lacks out DEBUGINFOD_URLS
	bare report <&- >closed
	cmp out closed
	mv cache alone
	bare report --buildid-dir /cache --json | holds '.[0].frames[0] | .function == "reply" and .line == 22'
	# Without /proc too, a FIFO in a binary's place is not opened.
	mkdir -p "alone$PWD"
	mkfifo "alone$PWD/null"
	exits 0 bare report
	has out 'No names for'
}

test_what_is_missing_gets_a_sentence() {
	need script
	install_alone
	build_example null -s
	record 139 -o alone/segvmon.data ./null
	DEBUGINFOD_URLS=file://$PWD/nothing exits 0 segvmon report alone/segvmon.data
	has err 'the static segvmon has no client for it; use the ordinary build'
	has out 'Null pointer'
	TERM=xterm exits 1 script -qec 'chroot alone /segvmon report --tui' /dev/null
	has out 'terminfo does not describe'
	# shellcheck disable=SC2016 # for the inner shell
	TERM=xterm exits 125 script -qec 'unshare --mount sh -c "mount -t tmpfs none /dev && exec $SEGVMON top true"' /dev/null
	has out 'without /dev/null'
	record 129 -u no-such-user
	has err "no user 'no-such-user' in /etc/passwd"
}

test_library_is_kept_and_mended() {
	local library

	need_root
	install_alone
	library=$(umask 077 && preloaded)
	same "${library%/*/*}" "$PWD"
	as_nobody test -r "$library"
	cp "$library" intact
	echo damaged >"$library"
	same "$(preloaded)" "$library"
	cmp intact "$library"
}

# falls_back_to PLACE: from ./tmp. The other places are empty ones, of a private namespace.
falls_back_to() {
	# shellcheck disable=SC2016 # for the inner shell
	exits 0 unshare --mount sh -ec 'mount -t tmpfs -o mode=755 none /var/cache
		eval "$0"
		TMPDIR=$PWD/tmp exec "$SEGVMON" record --heap printenv LD_PRELOAD' "${2:-}"
	has out "^$1/segvmon-heap-0-"
}

test_library_avoids_what_others_control() {
	local own

	need_root
	install_alone
	mkdir -m 1777 tmp
	falls_back_to "$PWD/tmp"
	own=$(echo tmp/*)
	chown 65534 "$own"
	falls_back_to /var/cache
	rm -r "$own"
	ln -s "$PWD/alone" "$own"
	falls_back_to /var/cache
	rm "$own"
	falls_back_to /var/cache 'mount -t tmpfs -o noexec none tmp'
	chmod 777 tmp
	chmod -t tmp
	falls_back_to /var/cache
	chmod 755 tmp
	chown 65534 tmp
	falls_back_to /var/cache
}

# Another user could one day plant a file at a temporary name.
test_service_is_told_of_a_lasting_file() {
	need_root
	install_alone
	# shellcheck disable=SC2016 # for the inner shell
	exits 0 unshare --mount sh -ec 'mount -t tmpfs -o mode=755 none /var/cache
		"$SEGVMON" record --heap -p $$ || ls /var/cache/*/*.so'
	has err "LD_PRELOAD=$(cat out) "
}

run_test "$@"
