#!/bin/bash
# Which samples BPF pushes for a thread that ends with no fatal signal of its own. These also run in the guests.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

# samples 'CASE...' FILTER: of the crash samples of those cases of the workload, run in turn.
samples() {
	need_root
	# shellcheck disable=SC2016 # for the inner shell
	"$BUILD/tests/list-samples" sh -c 'for name in $1; do "$0" $name; done' "$WORKLOADS/endings" "$1" >listed 2>err
	lacks err 'no such case'
	holds "def signals: [.signals[].signo]; map(select(.type == \"crash\")) | sort_by(.tai) | $2" <listed
}

test_exec_from_a_handler() {
	samples 'handler_execs thread_handler_execs' 'map(.leader) == [true, false] and
		all(.execed and (.certain | not) and .maps_walked and signals == [11, 0] and all(.signals[1]; .code_len > 0))'
}

test_what_is_no_crash_pushes_nothing() {
	samples 'exec_fails recovers_then_execs other_recovered' 'length == 0'
}

test_ended_by_another() {
	samples 'child_kills other_exits other_execs' 'map(signals) == [[11, 9], [11, 0], [11, 0]] and
		all(.ended_by_other and (.certain or .hung | not) and .signals[1].at_death)'
}

test_ended_by_the_crash_of_another() {
	samples other_crashes 'sort_by(.leader) | map([.certain, .ended_by_other, signals]) == [[false, true, [11, 11]], [true, false, [11]]]'
}

test_a_crowd_in_handlers_is_bounded_and_counted() {
	samples crowd_parks 'length == 16'
	has listed '"lost","other":4'
}

test_seccomp() {
	# A joiner is woken before the thread's memory is captured, so the first two come in any order.
	samples 'seccomp_then_crash seccomp_last_thread' 'sort_by(.leader) | all(.certain) and
		map([.alone, signals]) == [[true, [31]], [false, [11]], [false, [31]]] and
		(.[0].signals[0] | .at_death and .syscall == 110 and .code == 1)'
}

test_site_seen() {
	samples 'handler_execs site_seen' 'map(.signals[0].site_seen) == [false, true]'
}

test_guard_pages() {
	grep -qa VMA_MAYBE_GUARD_BIT /sys/kernel/btf/vmlinux || skip "this kernel does not mark mappings that have guard pages"
	samples guard_page 'length == 1'
	holds 'any(.type == "guarded" and .start == 268435456)' <listed
}

run_test "$@"
