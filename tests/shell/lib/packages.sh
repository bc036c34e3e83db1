# shellcheck shell=bash
# For tests that install or package the build. They write into its folder, so they take turns.

make_in_turn() { flock "$BUILD/make.lock" make -C "$TOP" O="$BUILD" "$@"; }

# make_and_copy GOAL PATTERN TO: the PATTERN is of files in the build's folder.
make_and_copy() {
	{
		flock 9
		make -C "$TOP" O="$BUILD" "$1"
		# shellcheck disable=SC2086 # a pattern
		cp -a "$BUILD"/$2 "$3"
	} 9>"$BUILD/make.lock"
}

make_deb() { make_and_copy deb 'segvmon_*.deb' segvmon.deb; }

# copy_objects FOLDER: a start for another build.
copy_objects() {
	mkdir "$1"
	cp -a "$BUILD"/{util,libsegvmon-heap.so} "$BUILD"/*.{bpf.o,skel.h} "$1"
}
