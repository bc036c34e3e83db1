"""How much longer each command takes for ten times the threads, the heap, the crashes or the faults."""
import signal
import subprocess
from pathlib import Path
from typing import Callable, Iterator

from harness import RECORD, ROUNDS, SEGVMON, TOP, Command, Usage, dump_core, row, sound_usage, stats, waiting, workload

ABORTED = 128 + signal.SIGABRT
SITES = 2000

Steps = Iterator[tuple[str, Usage]]


def best(command: Command, status: int = 0) -> Usage:
    """The quickest of up to three runs, or of as many as begin within a second."""
    runs: list[Usage] = []
    while len(runs) < min(ROUNDS, 3) and sum(run.wall for run in runs) < 1:
        runs.append(sound_usage(command, status))
    return min(runs)


def compare(what: str, steps: Callable[[int], Steps], size: int) -> None:
    """A size of 1 gives the fixed cost, which hides some of the growth. Where it is most of the time, the rest is noise."""
    fixed, small, large = (dict(steps(nr)) for nr in (1, size, 10 * size))
    row(f"{size:,} {what}, then ten times as many", "", "seconds for 1 and for each of those")
    for name, once in small.items():
        least, tenfold = fixed[name].wall, large[name]
        growth = f"{(tenfold.wall - least) / (once.wall - least):.1f} without the fixed cost" if once.wall > 2 * least else "mostly a fixed cost"
        row(f"  {name}", f"{tenfold.wall / once.wall:.1f} times as long",
            f"{least:.2f}, {once.wall:.2f}, {tenfold.wall:.2f}; {growth}; {once.mib:.0f} MiB, then {tenfold.mib:.0f}")


def exports(formats: str, path: str = "segvmon.data", of: str = "") -> Steps:
    for to in formats.split():
        yield f"export --to={to}{of}", best([SEGVMON, "export", f"--to={to}", "-o", "exported", path])


def build(source: Path, level: str) -> str:
    subprocess.run(["gcc", level, "-g", "-pthread", source, "-o", source.stem], check=True)
    return f"./{source.stem}"


def of_process(command: Command) -> Steps:
    yield "record --heap", best([*RECORD, "--heap", *command], ABORTED)
    yield "report", best([SEGVMON, "report"])
    yield from exports("bundle core html minidump")
    if core := dump_core(command):
        yield "report of a core", best([SEGVMON, "report", str(core)])
        # Twice, since a virtual machine's first use of so much memory slows even cat.
        piped = ["sh", "-c", 'cat "$1" | "$0" report -', SEGVMON, str(core)]
        yield "the same from a pipe", min(best(piped), best(piped))
        yield from exports("bundle", str(core), " of a core")
        core.unlink()
    with waiting([*command, "wait"]) as pid:
        yield "snapshot", best([SEGVMON, "snapshot", "-p", pid])
    yield "chase", best([SEGVMON, "chase", "--", *command])


def bench_more_threads() -> None:
    program = build(TOP / "tests/bench/grown.c", "-O2")
    compare("threads", lambda nr: of_process([program, str(nr), "0"]), 1500)


def bench_more_heap() -> None:
    program = build(TOP / "tests/bench/grown.c", "-O2")
    compare("blocks", lambda nr: of_process([program, "0", str(nr)]), 3000000)


def of_crashes(command: Command, count: int) -> Steps:
    yield "record --block", sound_usage([*RECORD, "--block", *command])
    assert stats()["crashes"] == count, f"crashes were lost: {stats()}"
    for view in ("", "--list", "--group", "--group=fingerprint"):
        yield f"report {view}", best([SEGVMON, "report", *view.split()])
    yield from exports("bundle events html perf trace")


def bench_more_crashes() -> None:
    compare("crashes", lambda nr: of_crashes(workload("storm", nr, 2), nr), 700)


def bench_more_bugs() -> None:
    """Each crash is in a function of its own, so there are as many groups."""
    Path("bugs.c").write_text(
        "#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>\n"
        + "".join(f"void bug{nr}(int *p) {{ *p = {nr}; }}\n" for nr in range(SITES))
        + "void (*bugs[])(int *) = { " + ", ".join(f"bug{nr}" for nr in range(SITES)) + " };\n"
        "int main(int argc, char **argv) { for (int i = 0; i < atoi(argv[1]); i++) if (fork()) wait(0); else bugs[i](0); }\n")
    program = build(Path("bugs.c"), "-O0")
    compare("different crashes", lambda nr: of_crashes([program, str(nr)], nr), SITES // 10)


def bench_more_faults() -> None:
    def steps(nr: int) -> Steps:
        yield "record --faults=all", sound_usage([*RECORD, "--block", "--faults=all", *workload("fault_flood", max(nr, 2), 2)], 128 + signal.SIGSEGV)
        assert not stats()["lost"]["faults"], f"faults were lost: {stats()}"
        yield "script", best([SEGVMON, "script"])

    compare("faults", steps, 600000)
