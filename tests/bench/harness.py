"""What the benchmarks share: the programs, taking turns, and the table."""
import json
import os
import resource
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Callable, Iterator, NamedTuple, Optional, TypeVar

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", TOP / "build"))
ROUNDS = int(os.environ.get("ROUNDS", 7))
SEGVMON = str(BUILD / "segvmon")
SHIM = str(BUILD / "libsegvmon-heap.so")
SCENARIOS = str(BUILD / "tests/scenarios-gcc")
RECORD = [SEGVMON, "record"]
PERF = ["perf", "record", "-q", "-o", "perf.data", "-e", "page-faults", "-c", "1", "-d"]

Command = list[str]
T = TypeVar("T")


class Usage(NamedTuple):
    wall: float
    cpu: float
    mib: float
    mib_read: float  # from the disk
    status: int


def workload(name: str, *args: object) -> Command:
    return [str(BUILD / "tests/workloads" / name), *map(str, args)]


def with_variables(variables: dict[str, str], command: Command) -> Command:
    return ["env", *(f"{name}={value}" for name, value in variables.items()), *command]


def dump_core(command: Command) -> Optional[Path]:
    """None if core_pattern sends it elsewhere."""
    subprocess.run(["prlimit", "--core=unlimited", *command], capture_output=True)
    return next(Path().glob("core*"), None)


@contextmanager
def waiting(command: Command) -> Iterator[str]:
    """Gives the pid of a program that prints a line and then stays as it is."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as target:
        try:
            assert target.stdout and target.stdout.readline()
            time.sleep(0.5)
            yield str(target.pid)
        finally:
            target.kill()


def output(command: Command) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


def children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def usage(command: Command) -> Usage:
    """Through time(1), since a child of this process would begin with its peak of memory."""
    start, cpu = time.monotonic(), children_cpu()
    status = subprocess.call(["time", "-qo", "usage", "-f", "%M %I", *command],
                             stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall, cpu = time.monotonic() - start, children_cpu() - cpu
    kib, sectors = map(int, Path("usage").read_text().split())
    return Usage(wall, cpu, kib / 1024, sectors / 2048, status)


def sound_usage(command: Command, status: int = 0) -> Usage:
    """A command that fails is often quick, and must not pass for a fast one."""
    used = usage(command)
    assert used.status == status, f"{command} exited with {used.status}"
    return used


def medians(runs: list[Usage]) -> Usage:
    return Usage._make(map(median, zip(*runs)))


def stats(path: str = "segvmon.data") -> dict:
    return json.loads(output([SEGVMON, "report", "--stats", "--json", "-i", path]))


def interleave(trials: dict[str, Callable[[], T]], rounds: int = ROUNDS) -> dict[str, list[T]]:
    results: dict[str, list[T]] = {name: [] for name in trials}
    for number in range(rounds):
        for name in list(trials)[:: -1 if number % 2 else 1]:
            results[name].append(trials[name]())
    return results


def row(what: str, figure: str, detail: str = "") -> None:
    print(f"{what:<44} {figure:<22} {detail}", flush=True)
