"""What the tool itself costs: its start, its memory, its files, and reading them."""
import json
import os
import subprocess
import time
from functools import partial
from statistics import median

from harness import PERF, RECORD, ROUNDS, SCENARIOS, SEGVMON, TOP, Command, interleave, output, row, stats, usage, workload


def bench_file() -> None:
    flood = workload("fault_flood", 2000000, 2)
    output([*RECORD, "--faults=all", *flood])
    output([*PERF, "-m", "64M", *flood])
    faults = stats()["faults"]
    samples = output(["perf", "script", "-i", "perf.data", "-F", "tid"]).count("\n")
    ours, theirs = os.path.getsize("segvmon.data") / faults, os.path.getsize("perf.data") / samples
    row("file size, --faults=all", f"{ours / theirs:.3f} of perf's", f"{ours:.2f} bytes a fault; perf {theirs:.0f}; {stats()['lost']['faults']} lost")
    runs = interleave({"ours": partial(usage, [SEGVMON, "script"]), "perf": partial(usage, ["perf", "script", "-i", "perf.data", "-F", "+addr"])}, 3)
    ours, theirs = median(run.wall for run in runs["ours"]) / faults, median(run.wall for run in runs["perf"]) / samples
    row("script on that file", f"{theirs / ours:.1f} times perf's speed",
        f"{ours * 1e9:.0f} ns a fault, {runs['ours'][0].mib:.0f} MiB; perf {theirs * 1e9:.0f} ns, {runs['perf'][0].mib:.0f} MiB")


def bench_group() -> None:
    output([*RECORD, *workload("storm", 10000, 2)])
    runs = [usage([SEGVMON, "report", "--group"]) for _ in range(ROUNDS)]
    row(f"report --group on {stats()['crashes']} crashes", f"{median(run.cpu for run in runs):.2f} s of CPU", f"{runs[0].mib:.0f} MiB")


def bench_start() -> None:
    def until_command_runs(prefix: Command) -> float:
        start = time.time_ns()
        return (int(output([*prefix, "date", "+%s%N"])) - start) / 1e6

    times = interleave({"ours": partial(until_command_runs, RECORD), "perf": partial(until_command_runs, PERF)})
    ours, theirs = median(times["ours"]), median(times["perf"])
    row("from start until the command runs", f"{ours / theirs:.2f} of perf's", f"{ours:.0f} ms; perf {theirs:.0f}")


def bench_live() -> None:
    def delay() -> float:
        command = [SEGVMON, "top", "--json", "sh", "-c", f"sleep 0.7; {SCENARIOS} freed_large_block; exec sleep 30"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as top:
            line = top.stdout.readline() if top.stdout else b""
            now = time.clock_gettime_ns(time.CLOCK_TAI)
            top.terminate()
        return (now - json.loads(line)["tai"]) / 1e6

    delays = [delay() for _ in range(ROUNDS)]
    row("from a lone crash to its line in top", f"{median(delays):.0f} ms", f"at worst {max(delays):.0f}")


def bench_kernel_memory() -> None:
    def slab() -> int:
        return next(int(line.split()[1]) for line in open("/proc/meminfo") if line.startswith("SUnreclaim"))

    def held(prefix: Command, kind: str, count: int) -> float:
        command = [*prefix, SCENARIOS, "park", kind, str(count)]
        time.sleep(2)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parked:
            assert parked.stdin and parked.stdout
            parked.stdout.readline()
            before = slab()
            os.write(parked.stdin.fileno(), b"\n")
            parked.stdout.readline()
            return (slab() - before) / count

    for kind, what in (("threads", "thread"), ("processes", "process"), ("busy", "process that unmaps and handles")):
        kib = interleave({"bare": partial(held, [], kind, 5000), "default": partial(held, RECORD, kind, 5000)}, 3)
        row(f"kernel memory, {what}", f"{max(kib['default']) - max(kib['bare']):.1f} KiB")


def bench_idle() -> None:
    kib, wakeups, seconds = map(int, output([str(TOP / "tests/guest/run"), "6.12", str(TOP / "tests/bench/idle")]).split())
    row("idle with -a, in a 6.12 guest", f"{kib / 1024:.0f} MiB resident", f"{wakeups / seconds:.1f} wake-ups a second; all its processes, less the rings")
