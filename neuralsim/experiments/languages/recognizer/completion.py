"""From states to a machine that fits: adds the counters that help, and only those."""

from itertools import combinations

import numpy as np

from neuralsim.experiments.languages.recognizer import counting
from neuralsim.experiments.languages.recognizer.examples import Examples
from neuralsim.experiments.languages.recognizer.machine import ANY_SIGN, Machine
from neuralsim.experiments.languages.recognizer.simplicity import (
    EARLY_GUARD_BITS,
    END_GUARD_BITS,
    Witnesses,
    counter_bits,
    machine_bits,
)
from neuralsim.experiments.languages.regular import DEAD

MOST_COUNTERS = 6
MOST_COMPARISONS = 3
#: Members may miss a transition by chance if it adds fewer bits than this to all of them.
CHANCE_BITS = 6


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
    bits = witnesses.bits(machine)

    def adopt(trial: Machine, allowance: float) -> bool:
        nonlocal machine, bits
        if not trial.fits(examples) or (trial_bits := witnesses.bits(trial)) >= bits + allowance:
            return False
        machine, bits = trial, trial_bits
        return True

    def drop_guards(places: list[tuple[int, int]], price: float) -> None:
        """Most guards are idle, so they are tried together, and then by halves."""
        counters = [
            counter.unguarded([at for owner, at in places if owner == index])
            for index, counter in enumerate(machine.counters)
        ]
        trial = Machine(machine.table, tuple(counters))
        if places and not adopt(trial, price) and len(places) > 1:
            drop_guards(places[: len(places) // 2], price)
            drop_guards(places[len(places) // 2 :], price)

    def drop_counters() -> None:
        for counter in machine.counters[::-1]:
            others = tuple(other for other in machine.counters if other is not counter)
            adopt(Machine(machine.table, others), counter_bits(machine, counter))

    drop_guards(_guards(machine, at_end=False), EARLY_GUARD_BITS)
    drop_counters()
    if machine.live[:, -1].sum() > 1 or _guards(machine, at_end=False):
        drop_guards(_guards(machine, at_end=True), END_GUARD_BITS)
        drop_counters()
    return machine


def _guards(machine: Machine, at_end: bool) -> list[tuple[int, int]]:
    """(counter, place), weakest first: of guards that do one job, the strict one reads best."""
    width = machine.table.shape[1]
    found = [
        (-guard.bit_count(), -index, at)
        for index, counter in enumerate(machine.counters)
        for at, guard in enumerate(counter.guards.ravel().tolist())
        if guard != ANY_SIGN and (at % width == width - 1) == at_end
    ]
    return [(-index, at) for _, index, at in sorted(found)]


def generalised(machine: Machine, examples: Examples, witnesses: Witnesses) -> Machine:
    """Symbols that act alike wherever members show both, such as digits, fill each other's gaps."""
    if machine.counters:
        return machine
    bits, best, pooled = machine_bits(machine) + witnesses.bits(machine), machine, machine.table
    for symbol, other in combinations(range(examples.width - 1), 2):
        one, two = pooled[:, symbol], pooled[:, other]
        is_shared = (one != DEAD) & (two != DEAD)
        if (one == two).all() or not is_shared.any() or (one != two)[is_shared].any():
            continue
        is_alike = (pooled == one[:, None]).all(axis=0) | (pooled == two[:, None]).all(axis=0)
        is_alike[-1] = False
        trial = Machine(np.where(is_alike, np.maximum(one, two)[:, None], pooled))
        if trial.fits(examples):
            pooled = trial.table
            if (trial_bits := machine_bits(trial) + witnesses.bits(trial)) < bits:
                best, bits = trial, trial_bits
    return best


def with_usual_targets(machine: Machine, examples: Examples, witnesses: Witnesses) -> Machine:
    """Fills the gaps that are there by chance, if most states agree on where the symbol leads.

    With many symbols, no member may happen to go on from a rare state with each of them.
    """
    if machine.counters:
        return machine
    bits = witnesses.bits(machine)
    allowance = CHANCE_BITS * min(0.25, witnesses.weights.sum() / len(examples.members))
    for state, symbol in np.argwhere(~machine.live[:, :-1]):
        votes = np.bincount(machine.table[machine.live[:, symbol], symbol], minlength=1)
        if 2 * votes.max() >= max(machine.states, 3):
            trial = Machine(machine.table.copy())
            trial.table[state, symbol] = votes.argmax()
            if trial.fits(examples) and (trial_bits := witnesses.bits(trial)) < bits + allowance:
                machine, bits = trial, trial_bits
    return machine
