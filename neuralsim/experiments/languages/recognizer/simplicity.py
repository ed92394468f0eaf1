"""Description length: the bits that state a machine, and those that then state its members.

The second part favours a machine that accepts little besides the members. Near misses alone
often cannot tell a^n b^n from "as many a as b".
"""

import math
from itertools import pairwise, product, starmap

import numpy as np
from numpy.typing import NDArray

from neuralsim.experiments.languages.recognizer.census import bits_by_length
from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.machine import ANY_SIGN, Counter, Machine
from neuralsim.experiments.languages.regular import DEAD

# No sampler is quite uniform, and at full weight its habits would pay for needless states.
WITNESS_WEIGHT = 0.5
#: All together count as this many members, or as this share of them if that is more.
WITNESSES, WITNESS_SHARE = 200, 0.2
#: Longer members are left out if there are enough others, because counting gets slow.
SHORT = 20
#: Repeats show that few other members exist. Of many members, each counts at most this often.
MOST_REPEATS = 4
#: Members that are this many times fewer than the strings count as repeated.
RARE = 8
END_GUARD_BITS = math.log2(ANY_SIGN - 1)
#: Where a state can do the work of a test before the end, the state is easier to read.
EARLY_GUARD_BITS = 14
#: The prior chance that a transition stays in its state, besides its share of all targets.
STAYING = 0.25
#: The price of steps that vary by state, with which a counter can mimic a few more states.
VARYING_BITS = 10


def machine_bits(machine: Machine) -> float:
    """A bit for each place, a target for each transition, and the counters.

    Symbols that act alike are described once.
    """
    states, symbols = machine.states, machine.table.shape[1] - 1
    kinds = np.array(list({*map(tuple, machine.table.T[:-1].tolist())}))
    chances = (1 - STAYING) / states + STAYING * (kinds == np.arange(states))
    table = kinds.size + states - math.fsum(np.log2(chances[kinds != DEAD]))
    sorting = (symbols - len(kinds)) * math.log2(len(kinds))
    renumberings = math.log2(math.factorial(states - 1))
    counters = sum(counter_bits(machine, counter) for counter in machine.counters)
    steps = starmap(machine.shared_step, product(machine.counters, range(symbols)))
    return float(table + sorting - renumberings + counters + VARYING_BITS * (None in steps))


def counter_bits(machine: Machine, counter: Counter) -> float:
    numbers = [counter.start]
    for symbol in range(machine.table.shape[1] - 1):
        shared = machine.shared_step(counter, symbol)
        numbers += [*counter.steps[machine.live[:, symbol], symbol]] if shared is None else [shared]
    is_guarded = counter.guards != ANY_SIGN
    guards = is_guarded[:, :-1].sum() * EARLY_GUARD_BITS + is_guarded[:, -1].sum() * END_GUARD_BITS
    return float(number_bits(np.array(numbers)).sum() + guards)


def number_bits(numbers: Integers) -> NDArray[np.float64]:
    """1 bit for 0, 3 for 1 or -1, and 2 more for each doubling."""
    return np.asarray(1 + 2 * np.log2(1 + np.abs(numbers)))


class Witnesses:
    """The short members, by which the size of a machine's language is judged."""

    def __init__(self, examples: Examples) -> None:
        members = examples.members
        longest = max(SHORT, members.lengths[:WITNESSES].max())
        self.lengths = members.lengths[members.lengths <= longest]
        most = max(MOST_REPEATS, WITNESSES // (2 * len(members)))
        least = min(MOST_REPEATS, len(examples) // (RARE * len(members)))
        repeats = members.repeats[: len(self.lengths)].clip(least, most)
        total = max(WITNESSES, WITNESS_SHARE * len(members))
        self.weights = WITNESS_WEIGHT * repeats * min(1, total / repeats.sum())
        #: Their bits without any machine.
        self.spelled = float(self.weights @ self.lengths) * math.log2(len(examples.alphabet))
        self.gaps = _gap_bits(np.bincount(self.lengths, self.weights).astype(float))

    def bits(self, machine: Machine) -> float:
        """Picks each witness from the accepted strings of its length, and pays for the gaps."""
        bits, has_members = bits_by_length(machine, self.lengths.max())
        return float(self.weights @ bits[self.lengths] + self.gaps @ has_members)


def _gap_bits(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each length, the surprise that no witness has it if members do.

    As many are expected as at the rarer of the two lengths around it. Samplers often leave out
    the shortest strings, so those lengths only break ties.
    """
    bits = np.zeros(len(weights))
    seen = np.flatnonzero(weights)
    bits[1 : seen[0]] = 0.5
    for below, above in pairwise(seen):
        bits[below + 1 : above] = min(weights[below], weights[above]) / math.log(2)
    return bits
