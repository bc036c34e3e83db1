"""What --heap costs, beside AddressSanitizer."""
import os
import subprocess
from functools import partial
from statistics import median

from harness import RECORD, ROUNDS, SHIM, TOP, Command, interleave, output, row, sound_usage, with_variables
from operations import row_of_bare
from turns import PINNED, operation, side_by_side

PROGRAMS = {
    "Python, JSON": ["python3", str(TOP / "tests/bench/loads/big_json.py")],
    "g++": ["g++", "-O2", "-w", "-S", "-o", "/dev/null", str(TOP / "tests/naming/cxx.cc")],
    "jq": ["jq", "-n", "[range(50000) | {id: ., name: tostring}] | map(tojson | fromjson) | length"],
    "Perl, a large hash": ["perl", "-e", '$h{"k$_"} = [$_, "v$_"] for 1 .. 300000; delete $h{$_} for keys %h'],
}


def bench_malloc() -> None:
    sanitized = os.path.abspath("op_cost-asan")
    subprocess.run(["gcc", "-O2", "-w", "-fsanitize=address", str(TOP / "tests/workloads/op_cost.c"), "-o", sanitized], check=True)
    row_of_bare("malloc and free, --heap", side_by_side(operation("malloc"), [*RECORD, "--heap", *operation("malloc")]))
    row_of_bare("malloc and free, AddressSanitizer", side_by_side(operation("malloc"), [sanitized, "malloc"]))


def cpu_time(command: Command, preload: str) -> float:
    assert not preload or os.path.exists(preload), f"{preload} is missing, and the loader would only warn"
    variables = {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0", "PERL_HASH_SEED": "0"}
    return sound_usage([*PINNED, *with_variables(variables, command)]).cpu


def bench_heap() -> None:
    """The programs are not rebuilt, so of AddressSanitizer they pay for the allocator and the wrappers alone."""
    libraries = {"bare": "", "ours": SHIM, "asan": output(["gcc", "-print-file-name=libasan.so"]).strip()}
    for what, command in PROGRAMS.items():
        runs = interleave({name: partial(cpu_time, command, library) for name, library in libraries.items()}, 2 * ROUNDS)
        ours, asan = (median(after / before for before, after in zip(runs["bare"], runs[name])) for name in ("ours", "asan"))
        row(f"{what}, --heap", f"{ours:.3f} of its CPU", f"AddressSanitizer {asan:.2f}; bare {median(runs['bare']):.2f} s")
