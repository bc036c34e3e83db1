"""What one operation of the target costs."""
from functools import cache

from harness import PERF, RECORD, Command, row, stats
from turns import Cost, empty_hooks, operation, our_hooks, restarting, side_by_side, switching

BPFTRACE = 'tracepoint:exceptions:page_fault_user /pid == $1/ { @last[tid] = (nsecs, args->address, args->ip); } i:ms:200 { print(""); }'


def bpftrace(pid: int) -> Command:
    script = 'mount -t tracefs none /sys/kernel/tracing; exec bpftrace -q -B line -e "$0" "$1" 2>/dev/null'
    return ["unshare", "-m", "sh", "-c", script, BPFTRACE, str(pid)]


@cache
def under_perf(op: str) -> Cost:
    return side_by_side(operation(op), [*PERF, *operation(op)])


def row_of_perf(what: str, op: str, cost: Cost, note: str = "") -> None:
    perf = under_perf(op)
    row(what, f"{(cost.ratio - 1) / (perf.ratio - 1):.2f} of perf's", f"{cost.added:+.0f} ns; perf {perf.added:+.0f}, bare {cost.bare:.0f}{note}")


def row_of_bare(what: str, cost: Cost) -> None:
    row(what, f"{cost.ratio:.3f} of bare", f"{cost.added:+.0f} ns; bare {cost.bare:.0f}; spread {cost.spread:.3f}")


def rows_of_floor(op: str) -> None:
    row_of_bare("  in a process that is not the target", switching(op, our_hooks, is_target=False))
    row_of_bare("  with empty programs on the same hooks", switching(op, empty_hooks))


def against_bare(what: str, op: str) -> None:
    row_of_bare(what, switching(op, our_hooks))
    rows_of_floor(op)


def against_perf(what: str, op: str) -> None:
    row_of_perf(what, op, switching(op, our_hooks))
    rows_of_floor(op)


def bench_fault() -> None:
    against_perf("page fault", "fault")


def bench_fault_variants() -> None:
    def recording(faults: str) -> Cost:
        return restarting("fault", lambda pid: [*RECORD, f"--faults={faults}", "-p", str(pid)])

    row_of_perf("page fault, bpftrace keeping the last one", "fault", restarting("fault", bpftrace))
    row_of_perf("page fault, --faults=all", "fault", recording("all"), f"; {stats()['lost']['faults']} lost")
    row_of_bare("page fault, --faults=none", recording("none"))


def bench_map() -> None:
    against_perf("mmap and munmap", "map")


def bench_protect() -> None:
    against_bare("a pair of mprotects", "protect")


def bench_syscall() -> None:
    row_of_bare("any other system call", switching("syscall", our_hooks))


def bench_signal() -> None:
    against_bare("handled SIGSEGV", "signal")


def bench_thread() -> None:
    against_bare("a thread's life", "thread")


def bench_fork() -> None:
    against_bare("fork and exit", "fork")


def bench_exec() -> None:
    against_bare("fork, exec and exit", "exec")
