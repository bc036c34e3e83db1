"""Compares the cost of an operation with and without a watcher, in turns of 20 ms.

A shared machine changes its speed within seconds, by more than what is measured. So a trial is
the median over pairs of neighbouring turns. Where a process happens to lie in memory can shift all
of its turns alike, so a figure is the median of several trials, each with new processes.
"""
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import Callable, Iterator, NamedTuple, ParamSpec

from harness import BUILD, ROUNDS, Command, interleave, workload

PAIRS = 12
PINNED = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]

Turn = Callable[[], float]
P = ParamSpec("P")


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
    spread: float = 0  # half the distance between the quartiles of the trials' ratios


def compare(bare: Turn, watched: Turn) -> Cost:
    turns = interleave({"bare": bare, "watched": watched}, PAIRS)
    pairs = list(zip(turns["bare"], turns["watched"]))
    return Cost(median(turns["bare"]), median(after - before for before, after in pairs), median(after / before for before, after in pairs))


def in_trials(trial: Callable[P, Cost]) -> Callable[P, Cost]:
    def measure(*args: P.args, **kwargs: P.kwargs) -> Cost:
        costs = sorted((trial(*args, **kwargs) for _ in range(ROUNDS)), key=lambda cost: cost.ratio)
        return costs[ROUNDS // 2]._replace(spread=(costs[3 * ROUNDS // 4].ratio - costs[ROUNDS // 4].ratio) / 2)

    return measure


def operation(op: str) -> Command:
    return workload("op_cost", op)


@contextmanager
def talking_to(*commands: Command) -> Iterator[list[Dialogue]]:
    with ExitStack() as stack:
        dialogues = [Dialogue(command) for command in commands]
        for dialogue in dialogues:
            stack.callback(dialogue.close)
        yield dialogues


@in_trials
def side_by_side(bare: Command, watched: Command) -> Cost:
    """For a watcher that costs other processes nothing."""
    with talking_to([*PINNED, *bare], [*PINNED, *watched]) as (first, second):
        second.cost()
        return compare(first.cost, second.cost)


@in_trials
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


@in_trials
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
