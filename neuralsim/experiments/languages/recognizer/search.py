"""Learning a recognizer: where the states come from, and when to stop looking."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neuralsim.errors import LimitError, TrainingError
from neuralsim.experiments.languages.labelled import alphabet_of, checked_rows
from neuralsim.experiments.languages.recognizer import completion, kinds, merging, soft, splitting
from neuralsim.experiments.languages.recognizer.circuit import network_of
from neuralsim.experiments.languages.recognizer.examples import Examples, Integers
from neuralsim.experiments.languages.recognizer.judge import MOST_STATES_WITH_COUNTERS, Judge
from neuralsim.experiments.languages.recognizer.machine import Machine, trimmed
from neuralsim.experiments.languages.recognizer.simplicity import machine_bits
from neuralsim.experiments.languages.regular import DEAD
from neuralsim.networks.network import NeuralNetwork
from neuralsim.transformers.strings import SymbolSequenceTransformer

MOST_STATES = 64
MOST_ALPHABET = 64
MOST_SYMBOLS = 5_000_000
TRAINED_SYMBOLS = 60_000
TRAINED_COUNTERS = 3
WORTH_PROBING = 0.98
#: Larger networks are not trained, because one start would take many seconds.
MOST_TRANSITION_WEIGHTS = 5_000
#: A machine of this many bits counts as small, however few the strings are.
SMALL_BITS = 128


class Effort(NamedTuple):
    sizes: tuple[int, ...]  # the numbers of states to train
    starts: int  # for each size, with counters and without
    updates: int  # for each start
    width: int  # of the beam that merges states
    strings_a_bit: float  # with this much support, a fit ends the search


EFFORTS = (
    Effort(sizes=(2, 4, 8), starts=1, updates=500, width=4, strings_a_bit=4),
    Effort(sizes=(4, 8, 16, 32), starts=2, updates=1_000, width=40, strings_a_bit=2),
    Effort(sizes=(6, 12, 24, 48), starts=3, updates=2_000, width=400, strings_a_bit=0),
)


def learn_recognizer(
    strings: Sequence[str],
    accepted: Sequence[bool],
    seed: int | None = None,
    *,
    alphabet: Iterable[str] | None = None,
) -> NeuralNetwork:
    """A small recurrent network whose `classify` gives True or False for strings of any length.

    It is the simplest network of states and counters found that is right on all these strings.
    If there is none, a `TrainingError` says so. The `alphabet` defaults to the strings' symbols.
    """
    strings, labels = checked_rows(strings, accepted)
    symbols, seed = alphabet_of(strings, alphabet), NeuralNetwork(seed).seed
    _require_within_limits(strings, symbols)
    rng = np.random.default_rng(seed)
    examples = Examples.of(symbols, strings, labels, rng)
    if not examples.accepted.any():
        return network_of(Machine(np.full((1, examples.width), DEAD)), symbols, seed)
    judge = Judge(examples)
    judge.offer(splitting.by_last_symbols(symbols))
    judge.offer(splitting.by_remainders(examples.members))
    coarse, columns = kinds.by_kind(examples, rng)
    for effort in EFFORTS:
        if coarse.width < examples.width:
            judge.offer(table[:, columns] for table in _merged_tables(coarse, judge, effort))
        judge.offer(_trained_tables(judge, effort, rng))
        judge.offer(_merged_tables(examples, judge, effort))
        for variants in (splitting.by_periods, splitting.by_counter_values):
            judge.offer(variants(judge.best, examples.members) if judge.best else ())
        if judge.best and machine_bits(judge.best) * effort.strings_a_bit <= len(examples):
            break
    machine = judge.without_habits(_explanation(judge))
    machine = completion.with_usual_targets(machine, examples, judge.witnesses)
    return network_of(machine, symbols, seed)


def _require_within_limits(strings: list[str], alphabet: str) -> None:
    if len(alphabet) > MOST_ALPHABET:
        raise LimitError(
            f"a recognizer reads at most {MOST_ALPHABET} different symbols, not {len(alphabet):,}"
        )
    if (total := sum(map(len, strings))) > MOST_SYMBOLS:
        raise LimitError(
            f"a recognizer learns from at most {MOST_SYMBOLS:,} symbols in all, not {total:,}"
        )
    if any(string.strip(alphabet) for string in strings):
        SymbolSequenceTransformer(alphabet).transform_many(strings)  # This names the symbol.


def _trained_tables(judge: Judge, effort: Effort, rng: np.random.Generator) -> Iterator[Integers]:
    """Trains ever larger networks, until they are well past the size of the best fit."""
    examples = judge.examples.thinned(TRAINED_SYMBOLS)
    # Long strings make each update dear, so they get fewer.
    updates = math.ceil(effort.updates * min(1, 40 * len(examples) / len(examples.symbols)))
    for states in effort.sizes:
        if states**2 * len(examples.alphabet) > MOST_TRANSITION_WEIGHTS:
            return
        choices = (0, TRAINED_COUNTERS) if states <= MOST_STATES_WITH_COUNTERS else (0,)
        for counters in choices * effort.starts:
            net = soft.trained(examples, states, counters, updates, int(rng.integers(2**32)))
            yield soft.snapped(net, states)
            if not counters and _accuracy(net, examples) >= WORTH_PROBING:
                yield from soft.probed(net, examples.alphabet, MOST_STATES)
        if judge.best and 2 * judge.best.states <= states:
            return


def _accuracy(net: NeuralNetwork, examples: Examples) -> float:
    return float(np.mean(examples.accepted == net.classify(examples.strings)))


def _merged_tables(examples: Examples, judge: Judge, effort: Effort) -> Iterator[Integers]:
    width = max(4, effort.width // 8)
    yield from merging.likeliest_tables(examples.members, width, MOST_STATES_WITH_COUNTERS)
    # Strings that plain counts of symbols already reject need no states.
    one_state = trimmed(np.zeros((1, examples.width), np.int64), examples.members)
    counts = completion.with_equalities(one_state, examples)
    for rest in dict.fromkeys([examples.only(counts.answers(examples)), examples]):
        for shape in (0.0, 1.0):
            most = min(MOST_STATES, 2 * judge.best.states + 4) if judge.best else MOST_STATES
            yield from merging.smallest_tables(rest, effort.width, most, shape)


def _explanation(judge: Judge) -> Machine:
    """The best machine, unless it takes more bits than it saves and so only lists the strings."""
    examples, best = judge.examples, judge.best
    advice = "check the labels or add short strings; states and counters cannot act as a stack"
    if best is None:
        raise TrainingError(
            f"no network found of up to {MOST_STATES} states, or {MOST_STATES_WITH_COUNTERS} "
            f"states with counters, fits these {len(examples):,} different strings; {advice}"
        )
    saved = max(len(examples), judge.witnesses.spelled - judge.witnesses.bits(best))
    if machine_bits(best) > max(saved, SMALL_BITS):
        raise TrainingError(
            f"no small network fits these {len(examples):,} different strings: the simplest found "
            f"has {best.states} states and merely memorises them; {advice}"
        )
    return best
