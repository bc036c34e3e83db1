#!/bin/bash
# make image and the Containerfile: other tools unpack each, and runc records a crash with it.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"

make_image() {
	need_root
	need buildah runc skopeo umoci
	make_and_copy image segvmon-image.tar .
}

# run_bundle ARGS...: they follow the image's entrypoint. ./work is its /work.
run_bundle() {
	jq --arg work "$PWD/work" '.process |= (.terminal = false | .cwd = "/work" | .args += $ARGS.positional |
			.capabilities[] += ["CAP_BPF", "CAP_PERFMON", "CAP_SYS_ADMIN", "CAP_SYS_PTRACE", "CAP_IPC_LOCK",
				"CAP_DAC_READ_SEARCH", "CAP_SETUID", "CAP_SETGID"]) |
		.root.readonly = true | del(.linux.resources) |
		.mounts += [{destination: "/work", source: $work, options: ["bind"]}]' --args -- "$@" <unpacked.json >bundle/config.json
	runc --root "$PWD/runc" run --bundle bundle "segvmon-test-$$"
}

# explains_a_crash IMAGE: as skopeo names it.
explains_a_crash() {
	skopeo copy --quiet "$1" oci:layout:test
	umoci unpack --image layout:test bundle
	mv bundle/config.json unpacked.json
	mkdir work
	build_example null -static
	mv null work
	exits 139 run_bundle record --buildid-dir cache ./null
	rm work/null
	run_bundle report --buildid-dir cache --json |
		holds 'length == 1 and (.[0] | .cause.kind == "null_deref" and .frames[0].function == "reply")'
}

test_oci_archive() {
	make_image
	explains_a_crash oci-archive:segvmon-image.tar
	same "$(stat -c %a bundle/rootfs/tmp)" 1777
	cp work/segvmon.data bundle/rootfs/work
	TERM=xterm-256color exits 0 script -qec 'chroot bundle/rootfs /usr/bin/segvmon report --tui /work/segvmon.data' /dev/null <<<q
}

test_as_docker_loads_it() {
	make_image
	explains_a_crash "docker-archive:segvmon-image.tar:localhost/segvmon:$(segvmon --version | grep -oP ' \K[0-9.]+(?=[+ ])')"
}

test_same_files_give_the_same_image() {
	make_image
	mv segvmon-image.tar first
	make_image
	cmp first segvmon-image.tar
}

# The first stage would pull Debian and build everything again, so this build stands in for it.
test_containerfile() {
	local settings='.config | {Entrypoint, Env}'
	local buildah=(buildah --root "$PWD/storage" --runroot "$PWD/run" --storage-driver vfs)

	make_image
	mkdir -p context built/src/build/image
	make_and_copy image-root image/root built/src/build/image
	"${buildah[@]}" build --isolation chroot --pull-never --build-arg BUILDER=scratch --build-context build="$PWD/built" \
		-f "$TOP/Containerfile" -t oci-archive:built.tar context
	explains_a_crash oci-archive:built.tar
	same "$(skopeo inspect --config oci-archive:built.tar | jq "$settings")" \
		"$(skopeo inspect --config oci-archive:segvmon-image.tar | jq "$settings")"
}

run_test "$@"
