"""What watching real work costs, as a share of that work's CPU time.

Wall time is too noisy to show 1%. So the cost is the run time of the BPF programs, as the kernel
counts it, plus the CPU time of the recorder and its helpers. perf's cost in the kernel is not
counted anywhere, so it is the work's page faults times what perf adds to one.
"""
import ctypes
import os
import platform
import shutil
import struct
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Callable, Iterator, NamedTuple

from harness import PERF, RECORD, ROUNDS, TOP, Command, interleave, output, row
from operations import under_perf

NR_BPF = {"x86_64": 321, "aarch64": 280}[platform.machine()]
BPF_ENABLE_STATS = 32
LOADS = TOP / "tests/bench/loads"
SETTLE = 0.6  # seconds: the recorder's last tick is part of its cost


class Run(NamedTuple):
    work: float
    faults: int
    programs: float
    watcher: float


@contextmanager
def counting_run_time() -> Iterator[None]:
    fd = ctypes.CDLL(None).syscall(NR_BPF, BPF_ENABLE_STATS, struct.pack("I", 0), 4)
    assert fd >= 0, "the kernel will not count the run time of BPF programs"
    yield
    os.close(fd)


def run_time_of_programs(pid: int) -> float:
    lines = [line for info in Path(f"/proc/{pid}/fdinfo").iterdir() for line in info.read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("run_time_ns:")) / 1e9


def cpu_time_of_family(pid: int, but: int) -> float:
    seconds = 0.0
    for task in Path(f"/proc/{pid}/task").iterdir():
        seconds += int((task / "schedstat").read_text().split()[0]) / 1e9
    children = map(int, output(["pgrep", "-P", str(pid)]).split())
    return seconds + sum(cpu_time_of_family(child, but) for child in children if child != but)


def watch(watcher: Command, load: Command, is_target: bool = True) -> Run:
    """Leaves out the watcher's start and end, which happen once in weeks."""
    timed = ["time", "-qo", "usage", "-f", "%U %S %R", *load]
    script = 'echo $$; read _; "$@" >/dev/null </dev/null; echo; read _'
    with subprocess.Popen([*watcher, "sh", "-c", script, "sh", *(timed if is_target else ["true"])],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        shell = int(process.stdout.readline())
        time.sleep(SETTLE / 3)
        watcher_time = -cpu_time_of_family(process.pid, shell)
        programs = -run_time_of_programs(process.pid)
        if not is_target:
            output(timed)
        os.write(process.stdin.fileno(), b"\n")
        process.stdout.readline()
        programs += run_time_of_programs(process.pid)
        time.sleep(SETTLE)
        watcher_time += cpu_time_of_family(process.pid, shell)
    user, system, faults = Path("usage").read_text().split()
    return Run(float(user) + float(system), int(faults), programs, watcher_time)


def share(what: str, load: Command) -> None:
    def percent(runs: list[Run], cost: Callable[[Run], float]) -> str:
        return f"{median(100 * cost(run) / run.work for run in runs):.2f}%"

    per_fault = under_perf("fault").added / 1e9
    subprocess.run(load, stdout=subprocess.DEVNULL, check=True)
    with counting_run_time():
        runs = interleave({"ours": partial(watch, RECORD, load), "other": partial(watch, RECORD, load, False),
                           "perf": partial(watch, PERF, load)}, min(ROUNDS, 3))
    ours = runs["ours"]
    row(what, percent(ours, lambda run: run.programs + run.watcher),
        f"BPF {percent(ours, lambda run: run.programs)}, recorder {percent(ours, lambda run: run.watcher)}; "
        f"not the target {percent(runs['other'], lambda run: run.programs)}; "
        f"perf {percent(runs['perf'], lambda run: run.watcher + run.faults * per_fault)}")


def program(name: str, *packages: str) -> str:
    """The machine's own, or else Debian's, unpacked and not installed."""
    if shutil.which(name):
        return name
    root = output([str(TOP / "tests/shell/lib/unpack-packages"), *packages]).strip()
    os.environ["LD_LIBRARY_PATH"] = f"{root}/usr/lib/{platform.machine()}-linux-gnu"
    return f"{root}/{name}" if "/" in name else f"{root}/usr/bin/{name}"


def bench_share_gcc() -> None:
    share("gcc on small C files", ["sh", "-c", 'for file in "$0"/*.c; do gcc -O2 -w -c "$file"; done', str(TOP / "tests/crashes")])


def bench_share_json() -> None:
    share("Python, building and parsing JSON", ["python3", str(LOADS / "big_json.py")])
    share("node, likewise", [program("node", "nodejs"), str(LOADS / "big-json.js")])


def bench_share_shell() -> None:
    share("a shell loop of short commands", ["sh", "-c", "for i in $(seq 400); do ls / | wc -l; date; done"])


def bench_share_failures() -> None:
    share("a loop of commands that exit with 1 and 2", ["sh", "-c", "for i in $(seq 600); do /bin/false; ls /none; done 2>/dev/null; true"])


def bench_share_pgbench() -> None:
    server = program("/usr/lib/postgresql/15/bin/postgres", "postgresql-15", "postgresql-client-15")
    share("postgres under pgbench", [str(LOADS / "pgbench"), os.path.dirname(server)])


def bench_share_jvm() -> None:
    share("a JVM that compiles and collects garbage", ["java", "-XX:-UsePerfData", str(LOADS / "Churn.java")])
