# shellcheck shell=bash
# The manual's recipes, so that tests run the very text that a reader would copy.

# recipe ID: prints the block that is headed [source#ID,LANGUAGE].
recipe() {
	grep -q "^\[source#$1," "$TOP"/Documentation/*.txt || fail "the manual has no recipe $1"
	sed -n "/^\[source#$1,/ { n; :more; n; /^----\$/q; p; b more }" "$TOP"/Documentation/*.txt
}

# as_installed: runs the script on standard input, with the program under test on the PATH.
as_installed() {
	mkdir -p "$HOME/bin"
	ln -sf "$SEGVMON" "$HOME/bin/segvmon"
	# The tests that record are root already.
	printf '#!/bin/sh\nexec "$@"\n' >"$HOME/bin/sudo"
	chmod +x "$HOME/bin/sudo"
	sed "s|/usr/share/segvmon|$TOP/packaging/fleet|g" >"$HOME/recipe"
	PATH=$HOME/bin:$PATH bash "$@" "$HOME/recipe" </dev/null
}

# run_recipe ID: every command of it must succeed.
run_recipe() { recipe "$1" | as_installed -e -o pipefail; }

# try_recipe ID: its status is that of its last command, as when it is typed.
try_recipe() { recipe "$1" | as_installed; }
