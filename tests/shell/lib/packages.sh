# shellcheck shell=bash
# For tests that install or package the build. They write into its folder, so they take turns.

make_in_turn() { flock "$BUILD/make.lock" make -C "$TOP" O="$BUILD" "$@"; }

# Leaves ./segvmon.deb.
make_deb() {
	{
		flock 9
		make -C "$TOP" O="$BUILD" deb
		cp "$BUILD"/segvmon_*.deb segvmon.deb
	} 9>"$BUILD/make.lock"
}
