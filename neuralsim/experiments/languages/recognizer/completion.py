"""From states to a machine that fits: adds the counters that help, and only those."""

from dataclasses import replace

import numpy as np

from neuralsim.experiments.languages.recognizer import counting
from neuralsim.experiments.languages.recognizer.examples import Examples
from neuralsim.experiments.languages.recognizer.machine import ANY_SIGN, Counter, Machine
from neuralsim.experiments.languages.recognizer.simplicity import (
    Witnesses,
    counter_bits,
    machine_bits,
)

MOST_COUNTERS = 6
MOST_COMPARISONS = 3


def with_equalities(plain: Machine, examples: Examples) -> Machine:
    """With a tightly guarded counter for each of the simplest equalities among the members."""
    members = examples.members
    counters = counting.equalities(plain, members)
    counters.sort(key=lambda counter: counter_bits(plain, counter))
    places = members.places(plain.table)
    tight = (counter.tightened(members, places) for counter in counters[:MOST_COUNTERS])
    return Machine(plain.table, tuple(tight))


def with_comparisons(machine: Machine, examples: Examples) -> Machine:
    """With more counters, as long as each rejects a good share of the intruders that are left."""
    members, intruders = examples.members, _intruders(machine, examples)
    for _ in range(MOST_COMPARISONS):
        counter = counting.best_comparison(machine, members, intruders) if intruders else None
        if counter is None:
            break
        counter = counter.tightened(members, members.places(machine.table))
        larger = Machine(machine.table, (*machine.counters, counter))
        left = _intruders(larger, intruders)
        if len(left) > len(intruders) * (1 - 1 / MOST_COMPARISONS):
            break
        machine, intruders = larger, left
    return machine


def _intruders(machine: Machine, examples: Examples) -> Examples:
    return examples.only(machine.answers(examples) & ~examples.accepted)


def loosened(machine: Machine, examples: Examples, witnesses: Witnesses) -> Machine:
    """Without the counters and guards that neither reject a string nor pay for their bits."""
    bits = machine_bits(machine) + witnesses.bits(machine)

    def keep_if_simpler(old: Counter, *new: Counter) -> bool:
        nonlocal machine, bits
        at = machine.counters.index(old)
        trial = replace(machine, counters=machine.counters[:at] + new + machine.counters[at + 1 :])
        if not trial.fits(examples):
            return False
        if (trial_bits := machine_bits(trial) + witnesses.bits(trial)) >= bits:
            return False
        machine, bits = trial, trial_bits
        return True

    for counter in machine.counters[::-1]:
        keep_if_simpler(counter)
    for counter in machine.counters[::-1]:
        for place in _guards_weakest_first(counter):
            if keep_if_simpler(counter, looser := counter.unguarded(place)):
                counter = looser
        keep_if_simpler(counter)
    return machine


def _guards_weakest_first(counter: Counter) -> list[int]:
    """Where guards do each other's work, a strict one or one at the end is easier to read."""
    guards, width = counter.guards.ravel().tolist(), counter.guards.shape[1]
    places: list[int] = np.flatnonzero(counter.guards != ANY_SIGN).tolist()
    return sorted(places, key=lambda at: (at % width == width - 1, -guards[at].bit_count()))
