# shellcheck shell=bash
# What every suite of scripts/test-packages sources, in place of common.sh.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# from_conda PACKAGE...: prints the prefix of an environment that has these packages of
# conda-forge. It is kept in build/conda. Call it as: prefix=$(from_conda ...)
from_conda() {
	local name="$*" prefix

	prefix=$BUILD/conda/${name//[^a-zA-Z0-9._-]/+}
	mkdir -p "$BUILD/conda"
	{
		flock 9
		[ -e "$prefix/.complete" ] || create_environment "$prefix" "$@" >&2
	} 9>"$BUILD/conda/lock"
	echo "$prefix"
}

# at_home COMMAND...: a test's HOME is empty, and the user's settings may name a mirror.
at_home() { HOME=$(getent passwd "$(id -u)" | cut -d : -f 6) "$@"; }

create_environment() {
	command -v micromamba >/dev/null || skip_from_subshell "micromamba is not installed, and ${*:2} must come from conda-forge"
	rm -rf "$1"
	at_home micromamba create --quiet --yes --root-prefix "$BUILD/conda/root" \
		--prefix "$1" --override-channels --channel conda-forge "${@:2}" 9>&- || fail "micromamba cannot install ${*:2}"
	touch "$1/.complete"
}

# is_deadlocked PID: leaves the recording in ./snapshot.
is_deadlocked() { segvmon snapshot -p "$1" -o snapshot >/dev/null 2>&1 && segvmon report snapshot | grep -c Deadlock >/dev/null; }

# A plain skip would end only the command substitution, and the test would then fail.
skip_from_subshell() {
	echo "$*" >"$HOME/.skipped"
	kill -USR1 $$
	exit 0
}

trap 'skip "$(cat "$HOME/.skipped")"' USR1

# glibc_sysroot VERSION: prints a folder with that glibc, in lib64 and usr.
glibc_sysroot() {
	local prefix

	prefix=$(from_conda "sysroot_linux-$(uname -m | sed s/x86_//)=$1")
	echo "$prefix"/*-conda-linux-gnu/sysroot
}

# copy_source FOLDER
copy_source() { tar -C "$TOP" --exclude=./build --exclude=./.git -cf - . | tar -C "$1" -xf -; }

# build_example NAME [FLAG]...: leaves ./NAME.
build_example() { gcc -g -pthread "$TOP/examples/$1.c" "${@:2}" -o "$1"; }

# A filter for the report of examples/freed.c under --heap.
export EXPLAINS_FREED='length == 1 and (.[0] | .cause.kind == "use_after_free" and .frames[0].function == "user_id" and
	.cause.culprit.frames[0].function == "drop_idle")'

# names_who_freed [FLAG]...: of the compiler.
names_who_freed() {
	build_example freed "$@"
	record 139 --heap ./freed
	crashes "$EXPLAINS_FREED"
}
