# shellcheck shell=bash
# For the scripts that run several sets of tests, and end with the totals of all.

totals=$(mktemp)
trap 'rm -f "$totals" "$totals".*.log' EXIT

# stage NAME COMMAND...: one that ends without its totals counts as a failure.
stage() {
	local start=$SECONDS

	"${@:2}" 2>&1 | sed -u "s/^/[$1] /" | tee "$totals.$1.log" || true
	tail -n 1 "$totals.$1.log" | grep -oE '[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$' >>"$totals" ||
		echo '0 passed, 1 failed, 0 skipped' >>"$totals"
	echo "[$1] took $((SECONDS - start)) s"
}

# Says again what failed, for a log that is read from its end. Its status is 1 if a test has failed.
print_totals() {
	awk 'sub(/^(\[[^]]*\] )*/, "") && !/^      / { is_failure = /^FAIL / && !seen[$0]++ } is_failure' "$totals".*.log
	awk '{ passed += $1; failed += $3; skipped += $5 }
		END { print passed " passed, " failed " failed, " skipped " skipped"; exit failed != 0 }' "$totals"
}
