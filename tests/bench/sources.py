"""What a user waits for: the report of a core beside gdb's backtraces, and a snapshot beside its peers."""
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path
from typing import Callable

from harness import BUILD, RECORD, SEGVMON, TOP, Command, Usage, dump_core, interleave, medians, output, row, sound_usage, waiting, workload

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


def describe(used: Usage) -> str:
    return f"{used.wall * 1000:.0f} ms, {used.mib:.0f} MiB" + (f", {used.mib_read:.0f} MiB read" if used.mib_read >= 1 else "")


def compare(what: str, own: Command, peers: dict[str, Command], measure: Callable[[Command], Usage] = sound_usage) -> None:
    runs = interleave({name: partial(measure, command) for name, command in {"segvmon": own, **peers}.items()})
    ours = medians(runs["segvmon"])
    for peer in peers:
        theirs = medians(runs[peer])
        row(f"{what}, beside {peer}", f"{theirs.wall / ours.wall:.1f} times as fast", f"{describe(ours)}; {describe(theirs)}")


def cold_usage(files: list[str], command: Command) -> Usage:
    """With an empty build-id cache, and with these files out of the page cache. Libraries and the tools stay in it."""
    shutil.rmtree(Path.home() / ".debug", ignore_errors=True)
    for path in files:
        with open(path, "rb") as file:
            os.fdatasync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    used = sound_usage(command)
    assert used.mib_read, "nothing was read from a disk; set TMPDIR to a directory on one"
    return used


def compare_on_crash(what: str, program: str, also_cold: bool = False) -> None:
    core = dump_core([program])
    if not core:
        row(f"core of {what}", "skipped", "core_pattern sends cores elsewhere")
        return
    report, peers = [SEGVMON, "report", str(core)], {"gdb": [*GDB, "thread apply all bt full", program, str(core)]}
    compare(f"core of {what}", report, peers)
    if also_cold:
        output([*RECORD, program])
        cold = partial(cold_usage, [program, str(core), "segvmon.data"])
        compare("  from a cold cache", report, peers, cold)
        compare("  its recording, from a cold cache", [SEGVMON, "report"], peers, cold)
    core.unlink()


def bench_cores() -> None:
    compare_on_crash("a small program", str(BUILD / "tests/crashes/null_member"))
    subprocess.run(["g++", "-g", "-O1", "-c", "-xc++", "-", "-o", "heavy.o"], input=HEAVY_UNIT, text=True, check=True)
    subprocess.run(["g++", "-g", "-O2", "-pthread", f"-I{TOP}/tests/crashes", TOP / "tests/crashes/process/throw_in_thread.cc",
                    *["heavy.o"] * COPIES, "-Wl,-z,muldefs", "-o", "large"], check=True)
    compare_on_crash(f"{Path('large').stat().st_size >> 20} MiB of C++", "./large", also_cold=True)


def switches(pid: str) -> int:
    return sum(int(line.split()[1]) for status in Path(f"/proc/{pid}/task").glob("*/status")
               for line in status.read_text().splitlines() if "ctxt_switches" in line)


def bench_snapshot() -> None:
    """Its threads wait in pause(), which a debugger's stop does not end."""
    with waiting(workload("hangs", "paused", 1000)) as pid:
        tools = {"segvmon": [SEGVMON, "snapshot", "-p", pid], "eu-stack": ["eu-stack", "-p", pid],
                 "gdb": [*GDB, "thread apply all bt", "-p", pid]}
        for name, command in tools.items():
            before = switches(pid)
            sound_usage(command)
            row(f"threads woken by {name}", f"{switches(pid) - before} times")
        compare("snapshot of 1,000 threads", tools.pop("segvmon"), tools)
