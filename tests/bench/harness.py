"""What the benchmarks share: the programs, taking turns, and the table."""
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Callable, NamedTuple, TypeVar

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", TOP / "build"))
ROUNDS = int(os.environ.get("ROUNDS", 7))
SEGVMON = str(BUILD / "segvmon")
SCENARIOS = str(BUILD / "tests/scenarios-gcc")
RECORD = [SEGVMON, "record"]
PERF = ["perf", "record", "-q", "-o", "perf.data", "-e", "page-faults", "-c", "1", "-d"]

Command = list[str]
T = TypeVar("T")


class Usage(NamedTuple):
    wall: float
    cpu: float
    mib: float


def workload(name: str, *args: object) -> Command:
    return [str(BUILD / "tests/workloads" / name), *map(str, args)]


def output(command: Command) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


def usage(command: Command) -> Usage:
    start = time.monotonic()
    subprocess.run(["time", "-qo", "usage", "-f", "%U %S %M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall = time.monotonic() - start
    user, system, kib = map(float, Path("usage").read_text().split())
    return Usage(wall, user + system, kib / 1024)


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
