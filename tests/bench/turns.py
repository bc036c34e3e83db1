"""Compares the cost of an operation with and without a watcher, in turns of 20 ms.

A shared machine changes its speed within seconds, by more than what is measured. So each figure
is the median over many pairs of neighbouring turns.
"""
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles
from typing import Callable, Iterator, NamedTuple

from harness import BUILD, ROUNDS, Command, interleave, workload

PAIRS = 8 * ROUNDS
PINNED = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]

Turn = Callable[[], float]


class Dialogue:
    """A program that answers each line with a line."""

    def __init__(self, command: Command) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)

    def listen(self) -> str:
        assert self.process.stdout
        line = self.process.stdout.readline().decode()
        assert line, f"{self.process.args!r} has ended"
        return line

    def ask(self) -> str:
        assert self.process.stdin
        self.process.stdin.write(b"\n")
        return self.listen()

    def cost(self) -> float:
        while not (line := self.ask())[0].isdigit():
            continue
        return float(line)

    def close(self) -> None:
        self.process.communicate()


class Cost(NamedTuple):
    bare: float
    added: float
    ratio: float
    spread: float  # half the distance between the ratio's quartiles


def compare(bare: Turn, watched: Turn) -> Cost:
    turns = interleave({"bare": bare, "watched": watched}, PAIRS)
    pairs = list(zip(turns["bare"], turns["watched"]))
    low, ratio, high = quantiles(after / before for before, after in pairs)
    return Cost(median(turns["bare"]), median(after - before for before, after in pairs), ratio, (high - low) / 2)


def operation(op: str) -> Command:
    return workload("op_cost", op)


@contextmanager
def talking_to(*commands: Command) -> Iterator[list[Dialogue]]:
    with ExitStack() as stack:
        dialogues = [Dialogue(command) for command in commands]
        for dialogue in dialogues:
            stack.callback(dialogue.close)
        yield dialogues


def side_by_side(bare: Command, watched: Command) -> Cost:
    """For a watcher that costs other processes nothing."""
    with talking_to([*PINNED, *bare], [*PINNED, *watched]) as (first, second):
        second.cost()
        return compare(first.cost, second.cost)


def switching(op: str, switch: Callable[[int], Command], is_target: bool = True) -> Cost:
    """For hooks that all processes pass. switch(pid) is a program such as tests/tools/switched.c."""
    held = ["sh", "-c", 'read _; echo; exec "$@"', "sh", *PINNED, *operation(op)]
    with talking_to(held, ["cat"]) as (load, bystander), talking_to(switch((load if is_target else bystander).process.pid)) as (hooks,):
        state = hooks.listen()
        load.ask()
        load.cost()

        def turn(wanted: str) -> float:
            nonlocal state
            if state != wanted:
                state = hooks.ask()
            return load.cost()

        return compare(lambda: turn("detached\n"), lambda: turn("attached\n"))


def restarting(op: str, watcher: Callable[[int], Command]) -> Cost:
    """For a watcher that must be started for each turn. watcher(pid) prints a line once it is at work."""
    with talking_to([*PINNED, *operation(op)]) as (load,):
        load.cost()

        def watched() -> float:
            with subprocess.Popen(watcher(load.process.pid), stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
                assert process.stdout and process.stdout.readline()
                cost = load.cost()
                assert process.poll() is None, f"{process.args!r} has ended"
                process.send_signal(signal.SIGINT)
                process.communicate()
            return cost

        return compare(load.cost, watched)


def our_hooks(pid: int) -> Command:
    return [str(BUILD / "tests/switched"), str(pid)]


def empty_hooks(_pid: int) -> Command:
    return [str(BUILD / "tests/attached"), str(BUILD / "tests/floor.bpf.o")]
