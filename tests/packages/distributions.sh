#!/bin/bash
# The ordinary build, on other distributions than Debian 12.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=scripts/private-apt.sh
. "$TOP/scripts/private-apt.sh"

# unpack_debian SUITE ROOT PACKAGE...: with all that they depend on. No script of theirs runs.
unpack_debian() {
	local root=$2 deb

	[ "$(cat "$root/.packages" 2>/dev/null)" != "${*:3}" ] || return 0
	rm -rf "$root"
	mkdir -p "$root"
	private_apt "$PWD/apt" "$(dpkg --print-architecture)" "$1"
	apt-get -c apt/conf -qq -y --download-only --no-install-recommends install '?essential' mawk "${@:3}"
	for deb in apt/archives/{base-files_,}*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$root"
	done
	ln -s gcc "$root/usr/bin/cc"
	ln -s mawk "$root/usr/bin/awk"
	echo "${*:3}" >"$root/.packages"
}

# inside ROOT COMMAND...: in this directory, which is /mnt there.
inside() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -ec 'for dir in dev proc sys; do mount --rbind /$dir "$0/$dir"; done
		mkdir -p "$0/mnt"
		mount --bind . "$0/mnt"
		exec chroot "$0" env -i -C /mnt HOME=/mnt PATH=/usr/sbin:/usr/bin "$@"' "$@"
}

test_debian_13() {
	local root=$BUILD/packages/debian-13 packages

	need_root
	read -ra packages < <("$TOP/scripts/install-deps" list debian)
	unpack_debian trixie "$root" "${packages[@]}"
	has "$root/usr/lib/os-release" '^VERSION_ID="13"'
	copy_source .
	same "$(inside "$root" scripts/install-deps list)" "${packages[*]}"
	inside "$root" make -k WERROR=-Werror install prefix=/mnt/usr
	inside "$root" gcc -g -pthread examples/freed.c -o freed
	exits 139 inside "$root" usr/bin/segvmon record --heap ./freed
	inside "$root" usr/bin/segvmon report --json | holds "$EXPLAINS_FREED"
}

# That of RHEL 9. It must have each header that we include, and each symbol.
test_glibc_2_34() {
	local sysroot

	sysroot=$(glibc_sysroot 2.34)
	(cd "$TOP" && grep -rhE '^#include <(sys|bits|gnu)/|^#include <[a-z]+\.h>' util builtin-segvmon.c --exclude-dir=bpf_skel) |
		sed 's/.*<\(.*\)>.*/\1/' | sort -u >headers
	dpkg -L libc6-dev | sed -En 's,^/usr/include/([a-z0-9_]+-linux-gnu/)?,,p' | grep -xFf headers >of-glibc
	has of-glibc '^sys/mman.h$'
	(cd "$sysroot/usr/include" && xargs ls) <of-glibc

	printf '#!/bin/sh\nexec %s --library-path %s %s "$@"\n' "$(echo "$sysroot"/lib64/ld-linux-*)" \
		"$sysroot/lib64:/usr/lib/$(gcc -print-multiarch)" "$SEGVMON" >old-segvmon
	chmod +x old-segvmon
	build_example null
	record 139 ./null
	SEGVMON=$PWD/old-segvmon the_crash '.cause.kind == "null_deref" and .frames[0].function == "reply"'
}

run_test "$@"
