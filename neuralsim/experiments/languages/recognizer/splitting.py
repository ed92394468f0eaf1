"""Proposes states that keep track of the last symbols, of remainders, or of counters' values."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.machine import Machine
from neuralsim.experiments.languages.regular import DEAD

MOST_SPLIT_STATES = 48
LONGEST_MEMORY = 4


def by_periods(machine: Machine, members: Examples) -> Iterator[Integers]:
    """Keeps track of the length, or of one symbol's count, modulo the period it has in members.

    Near misses can leave a long cycle unseen, because a shorter one rejects them all.
    """
    table, counts = machine.table, members.tallies(members.symbols, members.width)
    for steps in (np.ones(members.width, np.int64), *np.eye(members.width, dtype=np.int64)):
        period = np.gcd.reduce(np.diff(counts @ steps))
        if 1 < period <= MOST_SPLIT_STATES // machine.states:
            copies = [table + machine.states * ((at + steps) % period) for at in range(period)]
            yield np.where(table == DEAD, DEAD, copies).reshape(-1, members.width)


def by_last_symbols(alphabet: str) -> Iterator[Integers]:
    """A state for each last symbol, then for each last two, and so on."""
    endings = [""]
    for memory in range(1, LONGEST_MEMORY + 1):
        if len(endings) + len(alphabet) ** memory > MOST_SPLIT_STATES:
            return
        endings += map("".join, product(alphabet, repeat=memory))
        rows = [[endings.index((end + symbol)[-memory:]) for symbol in alphabet] for end in endings]
        yield np.array([[*row, 0] for row in rows])


def by_remainders(members: Examples) -> Iterator[Integers]:
    """Counts all symbols at once, modulo the differences between the members' counts.

    Neither training nor merging finds such states easily, because no prefix hints at the answer.
    """
    counts = members.tallies(members.symbols, members.width)[:, :-1]
    periods = _echelon(np.unique(counts - counts[0], axis=0).tolist())
    if len(periods) < counts.shape[1]:  # Then some sum of counts has no period.
        return
    states, table = [[0] * len(periods)], []
    for state in states:
        for symbol in range(len(periods)):
            target = [count + (at == symbol) for at, count in enumerate(state)]
            for column in range(len(periods)):
                target = _reduced(target, periods[column], column)
            if target not in states:
                states.append(target)
            table.append(states.index(target))
        table.append(0)
        if len(states) > MOST_SPLIT_STATES:
            return
    yield np.array(table).reshape(len(states), -1)


def _echelon(rows: list[list[int]]) -> dict[int, list[int]]:
    """Rows with the same whole-number combinations, by their first column that is not 0."""
    pivots: dict[int, list[int]] = {}
    for row in rows:
        for column in range(len(row)):
            if row[column] and column not in pivots:
                pivots[column] = row
                break
            while row[column]:  # Euclid's algorithm
                if (row := _reduced(row, pivots[column], column))[column]:
                    row, pivots[column] = pivots[column], row
    return pivots


def _reduced(row: list[int], pivot: list[int], column: int) -> list[int]:
    times = row[column] // pivot[column]
    return [own - times * other for own, other in zip(row, pivot, strict=True)]


def by_counter_values(machine: Machine, members: Examples) -> Iterator[Integers]:
    """Replaces the counters by states, if members give them only a few values."""
    if not machine.counters:
        return
    places = members.places(machine.table)
    values = [counter.values(members, places) for counter in machine.counters]
    configurations = np.column_stack([places // members.width, *values])
    keys = configurations @ 1_000_003 ** np.arange(1 + len(values))  # Faster to sort than rows.
    distinct, states = np.unique(keys, return_inverse=True)
    if len(distinct) <= MOST_SPLIT_STATES // 2:
        states = (states - states[0]) % len(distinct)
        table = np.full((len(distinct), members.width), DEAD)
        table[states, members.symbols] = np.roll(states, -1)
        yield table
