"""Times neuralsim and its peers in turns, after checking that they compute the same thing."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

THREAD_COUNTS = sorted({1, min(4, os.cpu_count() or 1), os.cpu_count() or 1})
SECONDS_A_TURN = 0.05
SECONDS_A_RACE = 8.0
#: A thread pool spins for a while after its work, and would slow whoever comes next.
SECONDS_OF_REST = 0.1
#: A peer that takes this long, and ten times as long as another, is not timed again.
HOPELESS_SECONDS = 0.3


@dataclass(frozen=True)
class Options:
    rounds: int = 5
    #: The UCI letter data, or None for generated data of its shape.
    letters: Path | None = None


@dataclass(frozen=True)
class Contender:
    name: str
    #: The work that is timed. It is called many times, and must not return before it is done.
    run: Callable[[], Any]
    #: Turns what the first `run` returned into the answer that is compared. It is not timed.
    answer: Callable[[Any], Any] = np.array
    #: Holds a setting, such as a thread count, around the runs. It is not timed.
    setting: Callable[[], AbstractContextManager[Any]] = nullcontext


#: Sets a peer up, in each of the ways that may be its fastest. An ImportError skips it.
Peer = Callable[[], Iterable[Contender]]


@dataclass(frozen=True)
class Outcome:
    """A line of the table."""

    work: str
    ours: str
    target: str
    is_met: bool
    peer: str = ""
    ratio: str = ""
    #: Every contender's time.
    details: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


class DisagreementError(Exception):
    """A peer's answer is not ours, so their times cannot be compared."""


def close(tolerance: float = 1e-4, start: Any = 0.0) -> Callable[[Any, Any], bool]:
    """Agreement relative to how far our answer is from `start`, so that doing nothing fails."""

    def agree(ours: Any, theirs: Any) -> bool:
        if np.shape(ours) != np.shape(theirs):
            return False
        return bool(np.linalg.norm(ours - theirs) < tolerance * np.linalg.norm(ours - start))

    return agree


def race(
    options: Options,
    work: str,
    ours: Contender,
    peers: Sequence[Peer],
    *,
    target: float,
    per: tuple[int, str] = (1, ""),
    agree: Callable[[Any, Any], bool] = close(),
) -> Outcome:
    """`per` is how many of what one run handles. `agree(ours, theirs)` compares the answers."""
    rivals, missing = _set_up(peers)
    contenders = [ours, *rivals]
    answers, best = map(list, zip(*map(_first_run, contenders), strict=True))
    for rival, answer in zip(rivals, answers[1:], strict=True):
        if not agree(answers[0], answer):
            raise DisagreementError(f"{work}: {rival.name} and {ours.name} give different answers")
    _take_turns(contenders, best, options.rounds)

    times = [duration(seconds / per[0]) for seconds in best]
    details = [f"{each.name}: {text}" for each, text in zip(contenders, times, strict=True)]
    work, goal = (f"{work}, per {per[1]}" if per[1] else work), f"{target:g}x"
    if not rivals:
        return Outcome(work, times[0], goal, False, "none installed", "", details, missing)
    fastest = 1 + int(np.argmin(best[1:]))
    ratio = best[fastest] / best[0]
    peer, shown = details[fastest], f"{ratio:.2f}x"
    return Outcome(work, times[0], goal, ratio >= target, peer, shown, details, missing)


def seconds_of(run: Callable[[], Any]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def duration(seconds: float) -> str:
    for unit, size in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)]:
        if seconds >= size:
            return f"{seconds / size:#.3g}".rstrip(".") + f" {unit}"
    return f"{seconds * 1e9:#.3g}".rstrip(".") + " ns"


def _set_up(peers: Sequence[Peer]) -> tuple[list[Contender], list[str]]:
    rivals: list[Contender] = []
    missing = []
    for peer in peers:
        try:
            rivals += peer()
        except ImportError as error:
            missing.append(error.name or str(error))
    return rivals, missing


def _first_run(contender: Contender) -> tuple[Any, float]:
    with contender.setting():
        start = time.perf_counter()
        returned = contender.run()
        seconds = time.perf_counter() - start
    return contender.answer(returned), seconds


def _take_turns(contenders: list[Contender], best: list[float], rounds: int) -> None:
    """Lower each one's best time. A noisy moment then hits all alike, and the best ignores it."""
    deadline = time.perf_counter() + SECONDS_A_RACE
    gc.collect()
    for done in range(rounds):
        if done >= 2 and time.perf_counter() > deadline:
            return
        for place, contender in enumerate(contenders):
            if place and best[place] > max(HOPELESS_SECONDS, 10 * min(best[1:])):
                continue
            time.sleep(SECONDS_OF_REST)
            with contender.setting():
                end = time.perf_counter() + SECONDS_A_TURN
                while time.perf_counter() < end:
                    best[place] = min(best[place], seconds_of(contender.run))
