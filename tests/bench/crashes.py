"""What one crash costs."""
import json
import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

from harness import BUILD, RECORD, ROUNDS, Command, interleave, output, row, workload


def samples(command: Command, kind: str) -> list[dict]:
    """Of several crashes under one recorder."""
    script = f'for _ in $(seq {ROUNDS}); do "$@"; done'
    lines = output([str(BUILD / "tests/list-samples"), "sh", "-c", script, "sh", *command]).splitlines()
    return [sample for sample in map(json.loads, lines) if sample["type"] == kind]


def bench_interrupts() -> None:
    for what, mappings, threads in (("a small process", 0, 0), ("500 mappings", 470, 0), ("2,000 mappings", 1970, 0), ("60,000 mappings", 60000, 0),
                                    ("100 threads", 0, 100), ("5,000 threads", 0, 5000), ("both of the largest", 50000, 5000)):
        times = [crash["ns"] / 1e6 for crash in samples(workload("large_process", mappings, threads, 0), "crash")]
        row(f"interrupts off, {what}", f"{median(times):.2f} ms", f"at worst {max(times):.2f}")


def bench_heap_search() -> None:
    """A sound heap is the worst, since the search goes on until its time is up."""
    for what, command in (("an abort with a large heap", ["perl", "-e", '$h{$_} = [$_] for 1 .. 100000; kill ABRT => $$']),
                          ("an abort in Python", [sys.executable, "-c", "import decimal, json, os, unittest; os.abort()"]),
                          ("a null pointer among busy threads", workload("heap_damage", "sound_among_threads"))):
        times = [crash["ns"] / 1e6 for crash in samples(command, "crash")]
        row(f"interrupts off, {what}", f"{median(times):.2f} ms", f"at worst {max(times):.2f}")


def bench_pointers() -> None:
    for what, command in (("C", [str(BUILD / "tests/scenarios-gcc"), "freed_large_block"]),
                          ("Python", [sys.executable, "-c", "import ctypes; ctypes.string_at(1)"])):
        chases = samples(command, "chase")
        row(f"following pointers, {what}", f"{median(chase['ns'] for chase in chases) / 1e3:.0f} us", f"{chases[0]['bytes']} bytes")
        row(f"looking for interpreted frames, {what}", f"{median(chase['runtime_ns'] for chase in chases) / 1e3:.1f} us")


def bench_core() -> None:
    """The workload prints how long after the fault its parent's wait() returned."""
    def crash(prefix: Command, core_limit: int, written: str) -> tuple[float, int]:
        limit = partial(resource.setrlimit, resource.RLIMIT_CORE, (core_limit, resource.RLIM_INFINITY))
        lines = subprocess.run([*prefix, *workload("large_process", 0, 0, 1024)], preexec_fn=limit, capture_output=True).stdout
        files = list(Path().glob(written))
        size = sum(file.stat().st_blocks * 512 for file in files)
        for file in files:
            os.unlink(file)
        return float(lines) / 1e6, size

    if "/" in Path("/proc/sys/kernel/core_pattern").read_text():
        row("a crash of 1 GiB", "skipped", "this machine's core_pattern leads elsewhere")
        return
    runs = interleave({"bare": partial(crash, [], 0, "core*"), "segvmon": partial(crash, RECORD, 0, "segvmon.data"),
                       "a core dump": partial(crash, [], resource.RLIM_INFINITY, "core*")}, min(ROUNDS, 5))
    for name, results in runs.items():
        row(f"a crash of 1 GiB until wait(), {name}", f"{median(ms for ms, _ in results):.0f} ms", f"{results[0][1] // 1024} KiB written")
