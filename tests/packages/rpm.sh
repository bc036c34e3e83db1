#!/bin/bash
# make rpm: rpm itself installs, upgrades and removes it, in a root of its own.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"

in_root() { rpm --root "$PWD/root" "$@"; }

# The root has a shell for the package's scripts, and a systemctl that notes what it is asked.
install_rpm() {
	need_root
	need rpm rpmbuild
	make_and_copy rpm 'segvmon-*.rpm' segvmon.rpm
	mkdir -p root/{bin,dev,run/systemd/system}
	cp "$("$TOP/tests/shell/lib/unpack-packages" busybox-static)/bin/busybox" root/bin/sh
	printf '#!/bin/sh\necho "$*" >>/asked\n' >root/bin/systemctl
	chmod +x root/bin/systemctl
	same "$(rpm -qp --requires segvmon.rpm | grep -v '^rpmlib' | sort -u | xargs)" '/bin/sh /usr/bin/kill'
	in_root --install --nodeps segvmon.rpm
	SEGVMON=$PWD/root/usr/bin/segvmon
}

test_explains_a_crash() {
	install_rpm
	in_root --verify --nodeps segvmon
	names_who_freed -O0
	record 0 --heap printenv LD_PRELOAD
	same "$(cat out)" "$PWD/root/usr/lib/segvmon/libsegvmon-heap.so"
	has root/usr/share/man/man7/segvmon-install.7 'rpm'
	has root/usr/share/doc/segvmon/NOTICES 'libzydis'
}

test_service() {
	local unit=root/usr/lib/systemd/system/segvmon.service

	need systemd-analyze
	install_rpm
	has $unit '^ExecStart=/usr/bin/segvmon record -a '
	sed "s|/usr/bin/segvmon|$SEGVMON|" $unit >segvmon.service
	exits 0 systemd-analyze verify --man=no segvmon.service
	same "$(cat err)" ''
	same "$(cat root/asked)" daemon-reload

	in_root --reinstall --nodeps segvmon.rpm
	has root/asked '^try-restart segvmon.service$'
	lacks root/asked 'stop|able'

	in_root --erase segvmon
	has root/asked '^stop segvmon.service$'
	has root/asked ' disable segvmon.service$'
	same "$(find root -name '*segvmon*')" ''
}

run_test "$@"
