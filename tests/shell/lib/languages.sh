# shellcheck shell=bash
# Runs the cases in tests/runtimes of Ruby, PHP and Java, and judges the frames by each runtime's own.

programs=$TOP/tests/runtimes

build_addon() { gcc -O2 -g -shared -fPIC -pthread "$programs/addon.c" -o addon.so; }

# compile_java JAVA: a JRE has the compiler too, but no command for it.
compile_java() { "$1" -XX:TieredStopAtLevel=1 -m jdk.compiler/com.sun.tools.javac.Main -d . "$programs/Cases.java"; }

# record_cases COMMAND CASE...: one after the other, each with a file for its standard error.
record_cases() {
	record 0 -- sh -c "for case in ${*:2}; do $1 \$case 2>\$case.err; done; true"
}

# frames_are_right NR [REPORT ARGS...]: of NR crashes. It leaves them in crashes.json.
# The innermost frame is the call that crashed, which the runtime had not made when it was asked.
# It gives a function in C its caller's line, and may put a class before a method.
frames_are_right() {
	local pid

	segvmon report --json "${@:2}" >crashes.json
	same "$(wc -l <crashes.json)" "$1"
	for pid in $(jq .process.ns_pid crashes.json); do
		jq -r --argjson pid "$pid" --rawfile wanted "wanted.$pid" '
			select(.process.ns_pid == $pid) | .script_frames[0].language as $language
			| ($wanted | split("\n")[:-1] | map(capture("^(?<function>.*?)(:(?<line>[0-9]*))?$"))) as $all
			| (if any(.gap_codes[]; . == "script_frames_cut") then $all[:255] else $all end) as $wanted
			| .script_frames[1:] as $got | range([$wanted, $got | length] | max)
			| [$got[.], $wanted[.]] as [$frame, $own]
			| select($frame.function != ($own.function // "" | if $language == "ruby" then sub("[A-Za-z:]+[#.]"; "") else . end)
				or ($frame.file // "<internal:" | startswith("<internal:") | not) and "\($frame.line)" != $own.line)
			| "frame \(. + 1) is \($frame), and not \($own)"' crashes.json >wrong
		[ ! -s wrong ] || fail "in process $pid: $(head -n 5 wrong)"
	done
}

# is_merged NR WORD...: the text of that crash has frames with these names, in this order.
is_merged() {
	local pattern

	pattern=$(printf '%s\n' "${@:2}" | sort -u | paste -sd '|')
	segvmon report --crash "$1" | sed -n '/^  Crashed in/,/^  Source/p' | cut -c 17- >stack
	same "$(grep -oE "^($pattern) " stack | xargs)" "${*:2}"
}
