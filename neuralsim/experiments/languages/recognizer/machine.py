"""What a snapped network computes: an automaton whose steps may move and test counters."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.spans import Bytes, Longs
from neuralsim.engine.structs import Struct
from neuralsim.experiments.languages.recognizer.examples import Examples, Flags, Integers
from neuralsim.experiments.languages.regular import DEAD

# A guard is the set of signs that a counter may have, as bits.
NEGATIVE, ZERO, POSITIVE = 1, 2, 4
ANY_SIGN = NEGATIVE | ZERO | POSITIVE


def sign_bits(values: Integers) -> Integers:
    bits: Integers = 1 << (np.sign(values) + 1)
    return bits


sign_bit: Any = inline(sign_bits)  # the same for one value, in kernels


@dataclass(frozen=True, eq=False)
class Counter:
    """Each place of the table first checks its guard, and then adds its step."""

    start: int
    steps: Integers
    guards: Integers

    def values(self, examples: Examples, places: Integers) -> Integers:
        """The counter's value just before each symbol."""
        moves = self.steps.take(places)
        before = moves.cumsum() - moves
        return np.asarray(before - before[examples.starts][examples.rows] + self.start)

    def passes(self, examples: Examples, places: Integers) -> Flags:
        passes = np.ones(len(examples), np.uint8)
        arrays: dict[str, Any] = {
            "steps": self.steps.ravel(),
            "guards": self.guards.ravel(),
            "places": places,
            "starts": examples.starts,
            "ends": examples.ends,
            "passes": passes,
        }
        _check(_Checks(np.dtype(float), start=self.start, **arrays))
        return passes.view(bool)

    def tightened(self, members: Examples, places: Integers) -> "Counter":
        """With guards that allow only the signs that members have."""
        seen = np.zeros((self.steps.size, ANY_SIGN), np.int64)
        signs = sign_bits(self.values(members, places))
        seen[places, signs] = signs
        guards = seen.sum(axis=1).reshape(self.steps.shape)
        return replace(self, guards=np.where(guards > 0, guards, ANY_SIGN))

    def unguarded(self, places: list[int]) -> "Counter":
        guards = self.guards.copy()
        guards.put(places, ANY_SIGN)
        return replace(self, guards=guards)


class _Checks(Struct):
    steps: Longs
    guards: Longs
    places: Longs
    starts: Longs
    ends: Longs
    passes: Bytes
    start: int


@kernel
def _check(checks: _Checks) -> None:
    for row in range(len(checks.passes)):
        value = checks.start
        for at in range(checks.starts[row], checks.ends[row] + 1):
            place = checks.places[at]
            if place == DEAD or not checks.guards[place] & sign_bit(value):
                checks.passes[row] = 0
                break
            value += checks.steps[place]


@dataclass(frozen=True, eq=False)
class Machine:
    table: Integers
    counters: tuple[Counter, ...] = ()

    @property
    def states(self) -> int:
        return len(self.table)

    @property
    def live(self) -> Flags:
        live: Flags = self.table != DEAD
        return live

    def answers(self, examples: Examples) -> Flags:
        places = examples.places(self.table)
        answers: Flags = places[examples.ends] != DEAD
        for counter in self.counters:
            answers &= counter.passes(examples, places)
        return answers

    def fits(self, examples: Examples) -> bool:
        return bool((self.answers(examples) == examples.accepted).all())

    def shared_step(self, counter: Counter, symbol: int) -> int | None:
        """The step for a symbol, if it is the same in every state."""
        steps = set(counter.steps[self.live[:, symbol], symbol].tolist()) or {0}
        return steps.pop() if len(steps) == 1 else None


def trimmed(table: Integers, members: Examples) -> Machine:
    """The transitions that members take, with the states numbered from the start outwards.

    Where a member needs a transition that the table lacks, it stays in its state.
    """
    full = np.where(table == DEAD, np.arange(len(table))[:, None], table)
    full[:, -1] = 0
    is_used = np.bincount(members.places(full), minlength=full.size).reshape(full.shape) > 0
    used = np.where(is_used, full, DEAD)
    order, rows = [0], used.tolist()
    for state in order:
        order += [to for to in dict.fromkeys(rows[state]) if to != DEAD and to not in order]
    numbers = np.full(len(table) + 1, DEAD)
    numbers[order] = np.arange(len(order))
    return Machine(numbers[used[order]])
