"""Proposes states by splitting those of a machine that already fits."""

from collections.abc import Iterator

import numpy as np

from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.machine import Machine, keys_of
from neuralsim.experiments.languages.regular import DEAD

MOST_SPLIT_STATES = 48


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


def by_counter_values(machine: Machine, members: Examples) -> Iterator[Integers]:
    """Replaces the counters by states, if members give them only a few values."""
    if not machine.counters:
        return
    places = members.places(machine.table)
    values = [counter.values(members, places) for counter in machine.counters]
    keys = keys_of(np.column_stack([places // members.width, *values]))
    distinct, states = np.unique(keys, return_inverse=True)
    if len(distinct) <= MOST_SPLIT_STATES // 2:
        states = (states - states[0]) % len(distinct)
        table = np.full((len(distinct), members.width), DEAD)
        table[states, members.symbols] = np.roll(states, -1)
        yield table
