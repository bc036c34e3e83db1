#!/bin/bash
# Tests that run on the machine, and each boot a guest of their own.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"

# boot_systemd service|boot
boot_systemd() {
	local kernel

	need qemu-system-x86_64 /lib/systemd/systemd
	kernel=$("$TOP/tests/guest/kernel" 6.1)
	make_deb
	mkdir guest
	mv segvmon.deb guest
	cp "$SCENARIOS" guest/crasher
	gcc -g -pthread "$TOP/examples/freed.c" -o guest/freed
	xz -dcf "$(find "$kernel/" -name 'overlay.ko*')" >guest/overlay.ko
	cp "$TOP"/tests/guest/service* "$TOP"/tests/shell/lib/{common,recipes}.sh guest
	cp -r "$TOP/Documentation" guest
	TIMEOUT=540 "$TOP/tests/guest/boot" "$kernel" guest exec ./service-init "$1"
}

test_service_under_systemd() { boot_systemd service; }
test_a_boot_and_a_shutdown() { boot_systemd boot; }

# shellcheck disable=SC2016 # for either machine's shell
read_both='for folder; do for reader in "report --json" "report -v" script; do
	"$0" $reader -i "$folder/segvmon.data" --buildid-dir "$folder/cache"; done; done | sed "s/\"version\":{[^}]*}//"'

test_either_build_gives_the_same_report() {
	need_root
	use_stored_recordings
	[ -x "$TOP/build/arm64/segvmon" ] || skip "scripts/cross-arm64 has not been run"
	TZ=UTC sh -c "$read_both" "$SEGVMON" "$CACHED" "$OF_ARM64" >here 2>/dev/null
	(cd "$TOP" && tests/guest/run arm64-6.12 sh -c "{ $read_both; } 2>/dev/null" build/arm64/segvmon "$CACHED" "$OF_ARM64") >there
	has here '"arch":"x86_64"'
	has here '"arch":"aarch64"'
	diff here there
}

run_test "$@"
