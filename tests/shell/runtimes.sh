#!/bin/bash
# Python, Go, musl and unusual binaries. PYTHON and GO pick another interpreter or compiler.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

programs=$TOP/tests/runtimes
python=${PYTHON:-/usr/bin/python3}
go=${GO:-go}

list_cases() { printf 'python-%s\n' callbacks far_down coroutines in_handler threads; }

# Each thread's frames on a line, as "FUNCTION:LINE ...".
faulthandlers_threads() {
	sed -nE 's/^  File ".*", line ([0-9]+) in (.*)/\2:\1/p; s/^(Thread|Current thread|Stack) .*most recent call first.*/|/p' err |
		xargs | sed 's/^| //; s/ | /\n/g' | sort
}

run_case() {
	record 139 -- "$python" "$programs/cases.py" "${1#python-}"
	faulthandlers_threads >wanted
	has wanted '^crash:13 '
	segvmon report --json | jq -r '.threads[].script_frames | map("\(.function):\(.line)") | join(" ")' | sort >got
	# With no GIL, faulthandler shows only the thread that crashed.
	! grep -q 'Cannot show all threads' err || sed -i '/^crash:/!d' got
	diff wanted got
}

test_python_frames_are_merged_into_the_text() {
	record 139 -- "$python" "$programs/cases.py" threads
	segvmon report >text
	same "$(grep -oE '(ffi_call|[a-z<>]+ +cases.py:[0-9]+ \(Python\))' text | awk '{ print $1 }' | uniq | xargs)" 'ffi_call crash threads <module>'
	has text 'nap cases.py:[0-9]+ < deeper'
	lacks text _PyEval_EvalFrameDefault
}

test_python_in_a_container() {
	local home

	home=$("$python" -c 'import sys; print(sys.prefix)')
	mkdir inside
	record 139 -- unshare --pid --mount --fork sh -c \
		"mount --bind $home inside && inside/bin/$(basename "$python") $programs/cases.py callbacks; exit \$?"
	the_crash '.process.ns_pid != .process.rootns_pid and .script_frames[0] == {language: "python", function: "crash", file: "'"$programs"'/cases.py", line: 13}'
}

test_python_bugs_have_their_own_signatures() {
	mkdir moved
	{ echo && cat "$programs/cases.py"; } >moved/cases.py
	record 0 -- sh -c "for how in in_handler another_bug in_handler; do $python $programs/cases.py \$how; done
		$python moved/cases.py in_handler; true"
	crashes 'all(map(.signature), map(.fingerprint); .[0] != .[1] and .[0] == .[2] and .[0] == .[3] and .[0] != null)'
}

test_python_stack_that_is_too_deep() {
	record 139 -- "$python" "$programs/cases.py" deep
	the_crash '(.script_frames | length > 100 and .[0].function == "crash") and any(.gap_codes[]; . == "script_frames_cut")'
}

test_python_name_that_is_overwritten_is_unknown() {
	record 139 -- "$python" "$programs/cases.py" names_overwritten
	the_crash '[.script_frames[].function] == ["crash", null, "<module>"]'
}

test_python_of_an_unknown_version_gets_a_gap() {
	local address section

	# The same interpreter, but for the version that it declares.
	cp /usr/bin/python3 python3
	address=$((0x$(nm -D python3 | awk '$3 == "Py_Version" { print $1 }')))
	read -ra section < <(objdump -h python3 | grep ' \.rodata ')
	printf '\x63' | dd of=python3 bs=1 seek=$((address - 0x${section[3]} + 0x${section[5]} + 2)) conv=notrunc status=none
	record 139 -- env PYTHONHOME=/usr ./python3 "$programs/cases.py" callbacks
	the_crash '.script_frames == [] and any(.gaps[]; test("No Python frames: the interpreter is 3.99"))'
}

test_python_frames_are_memory_too() {
	record 139 --stack-size 0 -- "$python" "$programs/cases.py" callbacks
	the_crash '.script_frames == []'
}

# build_go OUTPUT FLAGS...
build_go() {
	need_root
	need "$go"
	"$go" build -o "$1" "${@:2}" "$programs/cases.go"
}

test_go_fatal_faults() {
	local how

	build_go app
	for how in field goroutine stack_moves after_recovered; do
		record 2 -- ./app $how
		the_crash '.cause.kind == "null_deref" and .address == "0x8" and .exception.type == "panic"'
		# Go's own traceback is the judge of what was inlined.
		the_crash "functions[0] == \"$(sed -n 's/^\(main\.[a-zA-Z]*\)(.*/\1/p' err | head -n 1)\""
	done
	stats '.handled == 100 and .undecided == 0'
	record 2 -- ./app nil_func
	the_crash '.cause.kind == "null_deref" and functions[:2] == ["main.callBack", "main.main"]'
	record 2 -- ./app wild
	the_crash '.cause.kind == "wild_pointer" and .address == "0x7a5500001008" and .exception.type == "fatal error"'
	record 134 -- env GOTRACEBACK=crash ./app goroutine
	the_crash '.signal == "SIGSEGV" and .outcome == "killed" and any(functions[:2][]; . == "main.valueOf")'
}

test_go_recovered_faults_stay_handled() {
	build_go app
	record 2 -- ./app exit_in_deferred
	stats '.crashes == 0 and .undecided == 0 and .handled == 1'
	record 2 -- ./app recovered_then_panic
	stats '.undecided == 0 and .handled == 1'
	the_crash '.cause.kind == "panic" and .exception.message == "no fault did this"'
}

test_go_stripped_or_not() {
	mkdir full stripped
	build_go full/app
	build_go stripped/app -ldflags='-s -w'
	record 2 -- sh -c 'full/app field; stripped/app field; stripped/app other_field'
	crashes 'map([.signature, [.frames[] | [.function, .line]]]) | .[0] == .[1] and .[0][0] != .[2][0]'
}

test_musl_aborts_have_callers_and_signatures() {
	local link

	need musl-gcc
	for link in -static -pie; do
		musl-gcc -O2 -g $link "$programs/aborts.c" -o app
		record 0 -- sh -c './app; ./app thread; ./app callback; ./app; true'
		crashes 'map(functions - [null] | map(select(test("^(check_quota|worker|compare_keys|sort_keys|main)")) | sub("\\..*"; "")))
			== [["check_quota", "main"], ["check_quota", "worker"], ["compare_keys", "sort_keys", "main"], ["check_quota", "main"]]'
		crashes '(map(.signature) | .[0] == .[3] and (unique | length) == 3) and all(any(.frames[]; .found_by == "scan"))'
		segvmon report -v >text
		has text '\(scanned\)'
	done
}

test_two_types_of_exception_have_two_signatures() {
	need g++
	g++ -O2 -g "$programs/thrown.cc" -o app
	record 0 -- sh -c './app; ./app other; ./app; true'
	crashes 'map(.signature) | .[0] != .[1] and .[0] == .[2]'
}

test_a_stripped_copy_gives_the_same_signature() {
	local signature

	gcc -O2 -g -pthread "$programs/aborts.c" -o app
	record 134 --buildid-size 0 -- ./app callback
	signature=$(segvmon report --json | jq .signature)
	strip -o app.stripped app
	mv app.stripped app
	the_crash ".signature == $signature and all(.frames[]; .file // \"\" | test(\"aborts\") | not)"
}

test_a_missing_binary_makes_no_new_signature() {
	gcc -O2 -g -pthread "$programs/aborts.c" -o app
	record 134 --buildid-size 0 -- ./app callback
	the_crash '.signature != null'
	rm app
	the_crash '.signature == null and .fingerprint == null and any(.gap_codes[]; . == "binary_missing")'
}

test_debug_information_that_cannot_be_read_is_a_gap() {
	gcc -O2 -g -pthread "$programs/aborts.c" -o app
	objcopy --compress-debug-sections=zstd app
	record 134 -- ./app
	# A newer libdw reads it.
	the_crash 'any(.frames[]; .file // "" | test("aborts")) != any(.gap_codes[]; . == "debug_info_compressed")'
	gcc -O2 -g -gsplit-dwarf -pthread "$programs/aborts.c" -o split
	record 134 -- ./split
	the_crash '.gap_codes == []'
	rm ./*.dwo
	the_crash '.gap_codes == ["split_dwarf_missing"] and any(.frames[]; .function == "main" and .line != null)'
}

run_test "$@"
