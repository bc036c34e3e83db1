#!/bin/bash
# make dist: the checksums, and the two archives, each used as the manual says.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

make_dist() {
	need_root
	need rpmbuild
	git config --global --add safe.directory '*'
	git -C "$TOP" rev-parse HEAD >/dev/null 2>&1 || skip "this is not a git checkout"
	make_and_copy dist 'dist/*' .
}

test_checksums() {
	make_dist
	sha256sum --check --strict SHA256SUMS
	same "$(awk '{ print $2 }' SHA256SUMS)" "$(ls -d segvmon*)"
	same "$(wc -l <SHA256SUMS)" 5
}

test_binary_archive() {
	make_dist
	mkdir local
	recipe install-archive | sed "s|/usr/local|$PWD/local|" | as_installed -e
	has local/lib/systemd/system/segvmon.service '^ExecStart=/usr/local/bin/segvmon '
	SEGVMON=$PWD/local/bin/segvmon names_who_freed -O0
}

test_source_archive() {
	make_dist
	mkdir source
	tar -C source --strip-components=1 -xf "$(grep -oP 'segvmon-[^-]+\.tar\.gz' SHA256SUMS)"
	env -u MAKEFLAGS make -s -C source KERNEL_OUT="$BUILD/kernel" CFLAGS=-O0 install prefix="$PWD/usr"
	rm -r source
	SEGVMON=$PWD/usr/bin/segvmon names_who_freed -O0
}

run_test "$@"
