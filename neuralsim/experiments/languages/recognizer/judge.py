"""Keeps the simplest machine that fits, of all the tables of states that it is offered."""

import math
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from neuralsim.experiments.languages.recognizer import completion
from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.machine import Machine, trimmed
from neuralsim.experiments.languages.recognizer.simplicity import Witnesses, machine_bits
from neuralsim.experiments.languages.regular import DEAD

MOST_STATES_WITH_COUNTERS = 10
#: A table is tried on about this many symbols first, and on all only if it fits those.
SCREENED_SYMBOLS = 6_000
#: The bits of the smallest counter of any use.
COUNTER_BITS = 8
#: A fit that is this far behind the best may still overtake it by losing states.
PROMISING = 25
SIMPLIFIED = 2
#: A sampler's habits alone may save this share of the members' bits, up to so many bits of each.
HABIT_SHARE, HABIT_BITS = 0.12, 0.3


class Fit(NamedTuple):
    bits: float
    machine: Machine


class Judge:
    def __init__(self, examples: Examples) -> None:
        self.examples, self.witnesses = examples, Witnesses(examples)
        self.best: Machine | None = None
        self.bits = math.inf
        self._screen = examples.thinned(SCREENED_SYMBOLS)
        self._plain_fits: list[Machine] = []
        self._tried: set[tuple[bytes, bool, bool]] = set()

    def offer(self, tables: Iterable[Integers]) -> None:
        """Complete each table, and then simplify the best few."""
        fits = [fit for table in tables if (fit := self._fitted(table, may_count=True))]
        for fit in sorted(fits, key=lambda fit: fit.bits)[:SIMPLIFIED]:
            if not fit.machine.counters or fit.bits <= self.bits + PROMISING:
                self._simplify(fit)

    def without_habits(self, machine: Machine) -> Machine:
        """A smaller fit without counters, if the machine's other parts only mirror the sampler."""
        bits, size = self.witnesses.bits(machine), machine_bits(machine)
        limit = bits + min(HABIT_SHARE * bits, HABIT_BITS * self.witnesses.weights.sum())
        smaller = [
            other
            for other in self._plain_fits
            if other.states < machine.states
            and machine_bits(other) < size
            and self.witnesses.bits(other) < limit
        ]
        return min(smaller, key=machine_bits, default=machine)

    def _simplify(self, fit: Fit | None) -> None:
        """Move to a neighbour for as long as there is a simpler one."""
        while fit:
            bits, machine = fit
            tables = _neighbours(machine.table, rewires=machine is self.best)
            fits = (self._fitted(table, bool(machine.counters), bits) for table in tables)
            fit = next((fit for fit in fits if fit and fit.bits < bits - 1e-6), None)

    def _fitted(self, table: Integers, may_count: bool, limit: float = math.inf) -> Fit | None:
        """The machine with these states, unless it does not fit or is surely over the `limit`."""
        machine = self._completed(table, may_count, self._screen)
        if machine and self._screen is not self.examples:
            machine = self._completed(table, may_count, self.examples)
        if machine is None:
            return None
        if machine.counters:
            least = machine_bits(Machine(machine.table)) + self.witnesses.bits(machine)
            if least > min(limit - COUNTER_BITS, self.bits + PROMISING):
                return None
            machine = completion.loosened(machine, self.examples, self.witnesses)
        machine = completion.generalised(machine, self.examples, self.witnesses)
        fit = Fit(machine_bits(machine) + self.witnesses.bits(machine), machine)
        if not machine.counters:
            self._plain_fits.append(machine)
        if fit.bits < self.bits:
            self.bits, self.best = fit
        return fit

    def _completed(self, table: Integers, may_count: bool, examples: Examples) -> Machine | None:
        """A machine with these states that fits, unless they were tried before."""
        plain = trimmed(table, examples.members)
        key = (plain.table.tobytes(), may_count, examples is self.examples)
        if key in self._tried:
            return None
        machine = self._with_counters(plain, examples) if may_count else plain
        is_fit = machine.fits(examples)
        if not is_fit or examples is self.examples:
            self._tried.add(key)
        return machine if is_fit else None

    def _with_counters(self, plain: Machine, examples: Examples) -> Machine:
        if plain.states > MOST_STATES_WITH_COUNTERS:
            return plain
        machine = completion.with_equalities(plain, examples)
        if machine.fits(examples) or not self._has_room_for_counter(plain):
            return machine
        return completion.with_comparisons(machine, examples)

    def _has_room_for_counter(self, plain: Machine) -> bool:
        bits = machine_bits(plain) + COUNTER_BITS
        if self.best is None or bits < machine_bits(self.best):
            return True
        return bits + self.witnesses.bits(plain) < self.bits


def _neighbours(table: Integers, rewires: bool) -> Iterator[Integers]:
    """Tables in which one state takes over from another, or one transition leads elsewhere."""
    for gone, heir in permutations(range(len(table) - 1, -1, -1), 2):
        if gone:
            merged = table.copy()
            merged[heir] = np.where(table[heir] == DEAD, table[gone], table[heir])
            yield np.where(merged == gone, heir, merged)
    if rewires and len(table) <= MOST_STATES_WITH_COUNTERS:
        for state, symbol in np.argwhere(table[:, :-1] != DEAD):
            for target in range(len(table)):
                rewired = table.copy()
                rewired[state, symbol] = target
                yield rewired
