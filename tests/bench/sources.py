#!/usr/bin/env python3
"""What a user waits for: the report of a core beside gdb's backtraces, and a snapshot beside its peers."""
import subprocess
import time
from pathlib import Path
from statistics import median

from harness import BUILD, SEGVMON, TOP, Command, interleave, row, usage, workload

GDB = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex"]
COPIES = 100
HEAVY_UNIT = """
#include <bits/stdc++.h>
std::string describe(std::map<std::string, std::vector<std::regex>> &rules, std::future<std::filesystem::path> &path)
{
	std::ostringstream text;
	for (auto &rule : rules[path.get()])
		text << std::regex_replace("text", rule = std::regex("(.)"), "$1");
	return text.str();
}
"""


def compare(what: str, own: Command, peers: dict[str, Command]) -> None:
    results = interleave({name: (lambda command=command: usage(command))  # type: ignore[misc]
                          for name, command in {"segvmon": own, **peers}.items()})
    wall = {name: median(run.wall for run in runs) for name, runs in results.items()}
    mib = {name: median(run.mib for run in runs) for name, runs in results.items()}
    for peer in peers:
        row(f"{what}, beside {peer}", f"{wall[peer] / wall['segvmon']:.1f} times as fast",
            f"{wall['segvmon'] * 1000:.0f} ms and {mib['segvmon']:.0f} MiB; {wall[peer] * 1000:.0f} ms and {mib[peer]:.0f} MiB")


def compare_on_core(what: str, program: str) -> None:
    subprocess.run(["prlimit", "--core=unlimited", program], capture_output=True)
    core = next(Path().glob("core*"), None)
    if not core:
        row(what, "skipped", "core_pattern sends cores elsewhere")
        return
    compare(what, [SEGVMON, "report", str(core)], {"gdb": [*GDB, "thread apply all bt full", program, str(core)]})
    core.unlink()


def bench_cores() -> None:
    compare_on_core("core of a small program", str(BUILD / "tests/crashes/null_member"))
    subprocess.run(["g++", "-g", "-O1", "-c", "-xc++", "-", "-o", "heavy.o"], input=HEAVY_UNIT, text=True, check=True)
    subprocess.run(["g++", "-g", "-O2", "-pthread", f"-I{TOP}/tests/crashes", TOP / "tests/crashes/process/throw_in_thread.cc",
                    *["heavy.o"] * COPIES, "-Wl,-z,muldefs", "-o", "large"], check=True)
    compare_on_core(f"core of {Path('large').stat().st_size >> 20} MiB of C++", "./large")


def switches(pid: int) -> int:
    return sum(int(line.split()[1]) for status in Path(f"/proc/{pid}/task").glob("*/status")
               for line in status.read_text().splitlines() if "ctxt_switches" in line)


def bench_snapshot() -> None:
    """Its threads wait in pause(), which a debugger's stop does not end."""
    with subprocess.Popen(workload("hangs", "paused", 1000), stdout=subprocess.PIPE) as target:
        assert target.stdout and target.stdout.readline()
        time.sleep(0.5)
        pid = str(target.pid)
        tools = {"segvmon": [SEGVMON, "snapshot", "-p", pid], "eu-stack": ["eu-stack", "-p", pid],
                 "gdb": [*GDB, "thread apply all bt", "-p", pid]}
        for name, command in tools.items():
            before = switches(target.pid)
            usage(command)
            row(f"threads woken by {name}", f"{switches(target.pid) - before} times")
        compare("snapshot of 1,000 threads", tools.pop("segvmon"), tools)
        target.kill()
