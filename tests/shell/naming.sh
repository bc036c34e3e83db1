#!/bin/bash
# The bad value's name and each frame's variables, for both compilers, optimised and not.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

declare -A builds=(
	[gcc_O0]='gcc -O0' [gcc_O2]='gcc -O2' [clang_O0]='clang -O0' [clang_O2]='clang -O2'
	[gcc_pic_dwarf4]='gcc -O2 -fPIC -fno-plt -gdwarf-4' [gcc_no_pie]='gcc -O3 -fno-pie -no-pie'
)

list_cases() {
	printf '%s\n' {c,cxx}-{gcc,clang}_O{0,2} c-gcc_{pic_dwarf4,no_pie}
	[ -n "${GUEST:-}" ] || printf '%s\n' variables-{gcc,clang}_O{0,2} variables-gcc_pic_dwarf4
}

# shellcheck disable=SC2016 # for sh
all_cases='$0 --list; for name in $($0 --list | cut -f 1); do $0 $name >/dev/null; done; true'

# For arm64.
plan_cases() {
	local name build source

	for name in $(list_cases); do
		build=${builds[${name#*-}]} source=c.c
		[[ $name == c-* ]] || build=${build/gcc/g++} build=${build/clang/clang++} source=cxx.cc
		[[ $build == clang* ]] && build+=' --target=aarch64-linux-gnu' || build=aarch64-linux-gnu-$build
		# shellcheck disable=SC2086 # a compiler and its flags
		$build -g -w -pthread "$TOP/tests/naming/$source" -o "$name"
		plan_case "naming/$name" sh -c "$all_cases" "$PWD/$name"
	done
}

# compile SOURCE COMPILER FLAGS...
compile() {
	need_root
	need "$2"
	"${@:2}" -g -w -pthread "$TOP/tests/naming/$1" -o program
}

# Of all the program's cases, which the file "out" lists.
check_names() {
	segvmon report --json | jq -r --rawfile cases out '
		.process.argv[1] as $name | .cause as $cause
		| ($cases | split("\n")[] | split("\t") | select(.[0] == $name)) as [$_, $names, $says]
		| if ($names | split("|") | index($cause.expression // "null")) and ($cause.summary | contains($says))
		  then "right" else "\($name): \($cause.expression), not \($names): \($cause.summary)" end' >verdicts
	! grep -v '^right$' verdicts >&2 || fail "wrong names"
	same "$(wc -l <verdicts)" "$(wc -l <out)"
}

# variable FUNCTION NAME: its type and value.
variable() {
	jq -r --arg function "$1" --arg name "$2" \
		'.frames[] | select(.function == $function).variables[] | select(.name == $name) | "\(.type): \(.value)"' crash.json |
		sed -E 's/0x[0-9a-f]{6,}/ADDRESS/g'
}

check_variables() {
	need gdb
	record 139 -- ./program
	segvmon report --json >crash.json
	"$TOP/tests/naming/gdb-variables" crash.json -- ./program >compared || fail "$(cat compared)"
	has compared '^[23][0-9] agree'
	# A static variable is copied only if something points near it.
	same "$(grep ^missed compared | grep -vE "'s (calls|untouched)")" ''
	same "$(variable innermost point)" 'struct point *: ADDRESS {x = 9, y = 1234}'
	same "$(variable innermost text)" 'const char *: ADDRESS "two\nlines"'
	same "$(variable innermost function)" 'int (*)(int): ADDRESS <abs>'
	same "$(variable kinds packed)" 'struct packed: {low = 5, negative = -7, flag = true, corner = {x = 3, y = -4}, tag = "tag"}'
	same "$(variable kinds grid)" 'int [2][3]: {{1, 2, 3}, {4, 5, 6}}'
	same "$(variable kinds huge)" 'uint64_t: 18446744073709551614'
	same "$(variable kinds ratio)" 'volatile double: 0.1'
}

run_case() {
	local build=${builds[${1#*-}]}

	if [ -n "${RECORDED:-}" ]; then
		use_recorded "naming/$1"
		cp "$RECORDED/naming/$1/stdout" out
		check_names
		return
	fi
	# shellcheck disable=SC2086 # a compiler and its flags
	case $1 in
	c-*) compile c.c $build && record 0 -- sh -c "$all_cases" ./program && check_names ;;
	cxx-*) build=${build/gcc/g++} && compile cxx.cc ${build/clang/clang++} && record 0 -- sh -c "$all_cases" ./program && check_names ;;
	variables-*) compile variables.c $build && check_variables ;;
	esac
}

# pass_to_strings POINTER: with each of glibc's routines that this CPU can run.
pass_to_strings() {
	local no_avx512=-AVX512F,-AVX512VL
	local no_avx=$no_avx512,-AVX2,-AVX_Fast_Unaligned_Load

	compile strings.c gcc -O2 -fno-builtin
	# shellcheck disable=SC2016 # for sh
	record 0 -- sh -c 'for off; do GLIBC_TUNABLES=glibc.cpu.hwcaps=$off ./program $0; done' \
		"$1" '' "$no_avx512" "$no_avx" "$no_avx,-SSE4_2,-SSE4_1,-SSSE3"
	crashes 'length == 4 * 13 * 8 and all(.cause.expression | . == null or . == "conn->name")'
}

test_null_in_string_functions() {
	pass_to_strings 0
	crashes 'all(.cause.kind == "null_deref")'
	crashes 'all(.cause.expression or (.process.comm | test("^(text_to|compare)")))'
}

test_minus_one_in_string_functions() {
	pass_to_strings -1
	crashes 'all(.cause.kind == "error_pointer")'
}

# As container_of() makes of null. It is rounded down to where -1 is.
test_just_below_null_in_string_functions() {
	pass_to_strings -16
	crashes 'all(.cause.kind == "null_deref")'
}

test_text_shows_the_innermost_frame_and_verbose_all() {
	compile variables.c gcc -O0
	record 139 -- ./program
	segvmon report >plain
	has plain '^ +first = -42, second = 3000, sum = 2958$'
	lacks plain 'doubled ='
	segvmon report -v >verbose
	has verbose '^ +doubled = -42$'
	has verbose '^ +colour = BLUE$'
}

test_what_was_not_copied_is_unknown() {
	compile variables.c gcc -O0
	record 139 -- ./program
	segvmon report --json >crash.json
	same "$(variable main untouched)" 'volatile long int: null'
	segvmon report -v >verbose
	has verbose '^ +untouched = <not copied>$'
	record 139 --stack-size 0 -- ./program
	the_crash '[.frames[].variables[]] == []'
}

test_without_dwarf_it_says_where_the_value_was_loaded_from() {
	compile c.c gcc -O2 -s
	record 139 -- ./program members
	the_crash '.cause.expression == null and any(.cause.evidence[]; test("^The pointer was loaded from 0x.* at offset 8 from"))'
	record 139 -- ./program library_result
	the_crash '.cause.expression == null and any(.cause.evidence[]; . == "The pointer was returned by getenv.")'
}

run_test "$@"
