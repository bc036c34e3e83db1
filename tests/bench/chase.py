"""What guards and a whole chase cost, beside valgrind; and how many injected overflows a chase catches."""
import json
import os
import random
import re
import subprocess
from collections import Counter
from functools import partial
from statistics import median
from typing import Optional

from harness import ROUNDS, SEGVMON, SHIM, TOP, Command, Usage, interleave, medians, row, usage, with_variables

SEEDS = {"PERL_HASH_SEED": "0", "PYTHONHASHSEED": "0"}  # so that each run allocates the same
TRIALS = int(os.environ.get("TRIALS", 25))


def programs(n: int) -> dict[str, Command]:
    return {
        "jq": ["jq", "-n", f'[range({n}) | {{id: ., name: ("n" * (. % 90 + 1))}}] | map(tojson | fromjson) | group_by(.id % 97) | length'],
        "perl": ["perl", "-e", f'$h{{"k$_"}} = [$_, "v" x ($_ % 200)] for 1 .. {4 * n}; $n += length $h{{$_}}[1] for sort keys %h; undef %h'],
        "python3": ["/usr/bin/python3", "-Sc", f"import json\nrows = [{{'id': i, 'name': 'n' * (i % 900)}} for i in range({n})]\n"
                    "json.loads(json.dumps(sorted(rows, key=str)))"],
        "sqlite3": ["sqlite3", ":memory:", f"create table t as select value v, printf('%.*c', value % 200, 'x') || value s from generate_series(1, {4 * n});"
                    "create index i on t(s); select count(distinct upper(s)) from t"],
    }


def run(command: Command, variables: dict[str, str], timeout: Optional[float] = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env={**os.environ, **SEEDS, **variables}, timeout=timeout,
                          capture_output=True, stdin=subprocess.DEVNULL, text=True, errors="replace")


def usage_with(command: Command, variables: dict[str, str]) -> Usage:
    return usage(with_variables({**SEEDS, **variables}, command))


def shortener() -> str:
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", str(TOP / "tests/bench/shorten.c"), "-o", "shorten.so"], check=True)
    return os.path.abspath("shorten.so")


def census(command: Command, library: str) -> dict[int, int]:
    """How often it asks for each size that can be shortened."""
    found = re.findall(r"asked (\d+) (\d+)", run(command, {"LD_PRELOAD": library}).stderr)
    return {int(size): int(count) for size, count in found if int(size) > 48}


def injection(command: Command, library: str, counts: dict[int, int], chance: random.Random) -> Optional[dict[str, str]]:
    """The variables for an overflow, if it crashes the program."""
    size = chance.choice(sorted(counts))
    variables = {"LD_PRELOAD": library, "SHORTEN": f"{size} {chance.randint(1, counts[size])}"}
    try:
        return variables if run(command, variables, 20).returncode < 0 else None
    except subprocess.TimeoutExpired:
        return None


def guilty(command: Command, variables: dict[str, str]) -> Optional[dict]:
    printed = run([SEGVMON, "chase", "--json", "--", *command], variables).stdout.splitlines()
    return json.loads(printed[-1])["cause"]["guilty"] if printed and printed[-1].startswith('{"schema"') else None


def bench_guards() -> None:
    """The typical class is the median by how often it is asked for, and the hottest is the most."""
    library = shortener()
    for name, command in programs(40000).items():
        classes: Counter[int] = Counter()
        for size, count in census(command, library).items():
            classes[(size + 7) // 16 * 16 + 8] += count
        ranked = [f"guard:{usable - 15}-{usable}" for usable, _ in classes.most_common()]
        leads = {"typical class": ranked[len(ranked) // 2] + ",rate=max,others", "hottest class": ranked[0] + ",rate=max,others", "service": ranked[0]}
        ways: dict[str, dict[str, str]] = {"plain": {}, **{way: {"LD_PRELOAD": SHIM, "SEGVMON_CHASE": lead} for way, lead in leads.items()}}
        runs = interleave({way: partial(usage_with, command, variables) for way, variables in ways.items()})
        for way in leads:
            ratio = median(after.cpu / before.cpu for before, after in zip(runs["plain"], runs[way]))
            row(f"{name}, guards, {way}", f"{ratio:.2f} of its CPU", f"plain {medians(runs['plain']).cpu:.2f} s")


def bench_chase() -> None:
    """valgrind replaces the malloc that would shorten a block, so it runs the sound program."""
    library, chance = shortener(), random.Random(1)
    for name, command in programs(10000).items():
        counts = census(command, library)
        bug = next(filter(None, (injection(command, library, counts, chance) for _ in range(100))))
        runs = interleave({"ours": partial(usage_with, [SEGVMON, "chase", "--", *command], bug),
                           "theirs": partial(usage_with, ["valgrind", "-q", *command], {})}, min(ROUNDS, 3))
        ours, theirs = medians(runs["ours"]), medians(runs["theirs"])
        row(f"{name}, a whole chase", f"{ours.wall / theirs.wall:.2f} of valgrind's",
            f"{ours.wall:.1f} s and {theirs.wall:.1f} s; {ours.cpu / theirs.cpu:.2f} of its CPU; {'nothing' if ours.status else 'a line'} blamed")


def bench_catches() -> None:
    """A catch is an overflow of a block of the shortened size."""
    library, chance = shortener(), random.Random(1)
    for name, command in programs(2000).items():
        counts = census(command, library)
        bugs = list(filter(None, (injection(command, library, counts, chance) for _ in range(TRIALS))))
        missed = []
        for bug in bugs:
            found = guilty(command, bug)
            if not found or found["how"] != "overflow" or (found["block"] or {}).get("size") != int(bug["SHORTEN"].split()[0]) - 32:
                missed.append(f"{bug['SHORTEN']} ({found and found['how']})")
        row(f"{name}, overflows that crash it", f"{len(bugs) - len(missed)} of {len(bugs)} caught", ", ".join(missed))
        row(f"{name}, sound", "blamed" if guilty(command, {}) else "nothing blamed")
