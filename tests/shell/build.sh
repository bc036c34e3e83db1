#!/bin/bash
# Builds with other kernel sources than Debian 12's, and records a crash with each result.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"

# Not optimised, to save time: what differs is the kernel's libraries, which have their own flags.
make_here=(env -u MAKEFLAGS make -C "$TOP" O="$PWD/build" CFLAGS=-O0)

# Leaves in ./build all that takes nothing from the kernel's source.
copy_the_rest() {
	copy_objects build
	rm -r build/util/{cmd,capture/ring.o}
	same "$(cd "$TOP" && grep -rlE '#include <(subcmd|perf|api|internal)/' util | grep -v '^util/cmd/')" util/capture/ring.c
}

the_build_works() {
	SEGVMON=$PWD/build/segvmon
	record 139 -- "$SCENARIOS" made_inaccessible
	the_crash '.cause.kind == "protection_changed"'
	exits 0 segvmon report -h
	same "$(grep -c -e ' --group' out)" 1
}

test_kernel_src_7x() {
	local tree

	need_root
	tree=$("$TOP/tests/shell/lib/kernel-source")
	has "$tree/Makefile" '^VERSION = ([7-9]|[1-9][0-9])$'
	copy_the_rest
	"${make_here[@]}" KERNEL_SRC="$tree"
	the_build_works
}

# Ubuntu's linux-source has the archive in a folder, and a link to it in /usr/src.
test_bzip2_archive_in_usr_src() {
	local name=linux-source-7.0.0 tree

	need_root
	need bzip2
	tree=$("$TOP/tests/shell/lib/kernel-source")
	copy_the_rest
	mkdir -p "src/$name"
	tar -cjf "src/$name/$name.tar.bz2" -C "$tree" --transform "s|^|$name/|S" tools/{lib,include,build,scripts,arch}
	ln -s "$name/$name.tar.bz2" src
	unshare --mount sh -c 'mount --bind src /usr/src && exec "$@"' - "${make_here[@]}" >made
	has made "UNPACK +/usr/src/$name.tar.bz2"
	the_build_works
}

run_test "$@"
