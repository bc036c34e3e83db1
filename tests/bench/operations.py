"""What one operation of the target costs."""
import os
import subprocess
from functools import partial
from typing import Callable

from harness import BUILD, PERF, RECORD, TOP, Command, interleave, output, row, stats, workload

BPFTRACE = "tracepoint:exceptions:page_fault_user /pid == cpid/ { @last[tid] = (nsecs, args->address, args->ip); }"

Runner = Callable[[Command], str]


def under(*prefix: str) -> Runner:
    return lambda command: output([*prefix, *command])


def under_bpftrace(command: Command) -> str:
    script = 'mount -t tracefs none /sys/kernel/tracing; exec bpftrace -e "$0" -c "$1"'
    return output(["unshare", "-m", "sh", "-c", script, BPFTRACE, " ".join(command)])


def beside_recorder(command: Command) -> str:
    with subprocess.Popen([*RECORD, "sh", "-c", "echo; read _"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as recorder:
        assert recorder.stdout
        recorder.stdout.readline()
        return output(command)


def op_costs(op: str, runners: dict[str, Runner]) -> dict[str, float]:
    """The best of the rounds: noise only ever adds."""

    def measure(run: Runner) -> float:
        lines = run(workload("op_cost", op)).splitlines()
        return next((float(line) for line in lines if line.replace(".", "").isdigit()), float("nan"))

    trials: dict[str, Callable[[], float]] = {name: partial(measure, run) for name, run in {"bare": under(), **runners}.items()}
    return {name: min(costs) for name, costs in interleave(trials).items()}


def row_of_perf(what: str, costs: dict[str, float], name: str, note: str = "") -> None:
    added, perf = costs[name] - costs["bare"], costs["perf"] - costs["bare"]
    row(what, f"{added / perf:.2f} of perf's", f"+{added:.0f} ns; perf +{perf:.0f}, bare {costs['bare']:.0f}{note}")


def row_of_bare(what: str, costs: dict[str, float], name: str) -> None:
    row(what, f"{costs[name] / costs['bare']:.3f} of bare", f"{costs[name] - costs['bare']:+.0f} ns; bare {costs['bare']:.0f}")


def against_bare(what: str, op: str) -> None:
    costs = op_costs(op, {"default": under(*RECORD), "other": beside_recorder})
    row_of_bare(what, costs, "default")
    row_of_bare("  in a process that is not the target", costs, "other")


def bench_fault() -> None:
    costs = op_costs("fault", {"perf": under(*PERF), "default": under(*RECORD), "other": beside_recorder})
    row_of_perf("page fault", costs, "default")
    row_of_bare("  in a process that is not the target", costs, "other")


def bench_fault_variants() -> None:
    costs = op_costs("fault", {
        "floor": under(str(BUILD / "tests/attached"), str(BUILD / "tests/floor.bpf.o")),
        "perf": under(*PERF),
        "bpftrace": under_bpftrace,
        "all": under(*RECORD, "--faults=all", "-o", "all.data"),
        "none": under(*RECORD, "--faults=none"),
    })
    row_of_perf("page fault, an empty tp_btf program", costs, "floor")
    row_of_perf("page fault, bpftrace keeping the last one", costs, "bpftrace")
    row_of_perf("page fault, --faults=all", costs, "all", f"; {stats('all.data')['lost']['faults']} lost")
    row_of_bare("page fault, --faults=none", costs, "none")


def bench_map() -> None:
    row_of_perf("mmap and munmap", op_costs("map", {"perf": under(*PERF), "default": under(*RECORD)}), "default")


def bench_protect() -> None:
    against_bare("a pair of mprotects", "protect")


def bench_syscall() -> None:
    row_of_bare("any other system call", op_costs("syscall", {"default": under(*RECORD)}), "default")


def bench_signal() -> None:
    against_bare("handled SIGSEGV", "signal")


def bench_thread() -> None:
    against_bare("a thread's life", "thread")


def bench_fork() -> None:
    against_bare("fork and exit", "fork")


def bench_exec() -> None:
    against_bare("fork, exec and exit", "exec")


def bench_malloc() -> None:
    sanitized = os.path.abspath("op_cost-asan")
    subprocess.run(["gcc", "-O2", "-w", "-fsanitize=address", str(TOP / "tests/workloads/op_cost.c"), "-o", sanitized], check=True)
    costs = op_costs("malloc", {"heap": under(*RECORD, "--heap"), "asan": lambda command: output([sanitized, *command[1:]])})
    row_of_bare("malloc and free, --heap", costs, "heap")
    row_of_bare("malloc and free, AddressSanitizer", costs, "asan")


def bench_heap() -> None:
    """jq is bound by malloc. It is not rebuilt, so of AddressSanitizer it pays for the allocator alone."""
    def cpu(*prefix: str) -> float:
        jq = ["jq", "-n", "[range(200000) | {id: ., name: tostring}] | map(tojson | fromjson) | length"]
        return sum(map(float, output([*prefix, "time", "-o", "/dev/stdout", "-f", "%U %S", *jq]).split()[-2:]))

    asan = output(["gcc", "-print-file-name=libasan.so"]).strip()
    runs = interleave({"plain": partial(cpu, *RECORD), "--heap": partial(cpu, *RECORD, "--heap"),
                       "AddressSanitizer": partial(cpu, "env", f"LD_PRELOAD={asan}", "ASAN_OPTIONS=detect_leaks=0")})
    for name in ("--heap", "AddressSanitizer"):
        row(f"jq, {name}", f"{min(runs[name]) / min(runs['plain']):.2f} of its CPU", f"{min(runs[name]):.2f} s")
