"""The labelled strings of the Languages view, and a network's answers to strings."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from neuralsim import checks
from neuralsim.errors import DataError, LimitError
from neuralsim.experiments.languages import Language
from neuralsim.experiments.languages.prefilter import tally
from neuralsim.markers import AMBIGUOUS, UNKNOWN
from neuralsim.networks.network import NeuralNetwork

EMPTY = "ε"
YES, NO, UNSURE = "YES", "NO", "don't know"
MOST_STRINGS, LONGEST_TYPED, LONGEST_TESTED = 5000, 100, 100
TESTS = 400
Labelled = list[tuple[str, bool]]
_REASONS = {UNKNOWN: "no sphere holds it", AMBIGUOUS: "spheres of both kinds hold it"}


class Answer(NamedTuple):
    word: str
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Corpus:
    rows: Labelled
    alphabet: str
    #: The longest string that the networks of fixed length read.
    longest: int
    language: Language | None = None

    def listed(self, accepted: bool) -> str:
        strings = sorted({string for string, label in self.rows if label is accepted})
        return "\n".join(string or EMPTY for string in sorted(strings, key=len))

    def exact(self, string: str) -> Answer:
        if self.language is not None:
            return Answer(YES if string in self.language else NO)
        label = dict(self.rows).get(string)
        return Answer(UNSURE, "in neither list") if label is None else Answer(YES if label else NO)

    @cached_property
    def tests(self) -> dict[str, Labelled]:
        """Distinct strings: those trained on, new ones as short as those, and longer ones."""
        known = dict(self.rows)
        tests = {"Training strings": list(known.items())}
        spans = {
            f"New strings, up to {self.longest} long": (self.longest, 0),
            f"New strings, {self.longest + 1} to {LONGEST_TESTED} long": (
                LONGEST_TESTED,
                self.longest + 1,
            ),
        }
        for name, span in spans.items() if self.language else ():
            with suppress(DataError):  # A language may have no members of those lengths.
                assert self.language is not None
                drawn = dict(zip(*self.language.sample(TESTS, *span, seed=1), strict=True))
                tests[name] = [row for row in drawn.items() if row[0] not in known]
        return {name: rows for name, rows in tests.items() if rows}


def sampled(language: Language, count: int, longest: int) -> Corpus:
    rows = list(zip(*language.sample(count, longest, seed=0), strict=True))
    return Corpus(rows, language.alphabet, longest, language)


def typed(members: str, others: str) -> Corpus:
    yes, no = (
        dict.fromkeys("" if word == EMPTY else word for word in re.findall(r"[^\s,]+", text))
        for text in (members, others)
    )
    if not yes or not no:
        raise DataError("type at least one member and one non-member")
    if both := [string or EMPTY for string in yes if string in no]:
        raise DataError(f"both lists hold {checks.listing(both)}; take it out of one")
    longest = max(map(len, yes | no))
    if len(yes | no) > MOST_STRINGS or longest > LONGEST_TYPED:
        raise LimitError(
            f"the lists take {MOST_STRINGS:,} strings of up to {LONGEST_TYPED} symbols"
        )
    rows = [(string, string in yes) for string in yes | no]
    return Corpus(rows, "".join(sorted(set("".join(yes | no)))), longest)


def answers(net: NeuralNetwork, corpus: Corpus, strings: list[str]) -> list[Answer]:
    """A string that the network cannot read is one more way not to know."""
    longest = getattr(net.transformer, "max_length", None)
    found: dict[str, Answer] = {}
    for string in strings:
        if foreign := string.strip(corpus.alphabet):
            found[string] = Answer(UNSURE, f"{foreign[0]!r} is not in the alphabet")
        elif longest is not None and len(string) > longest:
            found[string] = Answer(UNSURE, f"it reads only {longest} symbols")
    readable = [string for string in strings if string not in found]
    for string, label in zip(readable, net.classify(readable) if readable else [], strict=True):
        reason = _REASONS.get(label)
        found[string] = Answer(UNSURE, reason) if reason else Answer(YES if label else NO)
    return [found[string] for string in strings]


def score(net: NeuralNetwork, corpus: Corpus, rows: Labelled) -> Answer:
    """The share that is right, and what became of the rest."""
    given = answers(net, corpus, [string for string, _ in rows])
    guesses = [{YES: True, NO: False}.get(word) for word, _ in given]
    report = tally(guesses, [label for _, label in rows])
    rest = {UNSURE: report.parser_calls, "false NO": report.false_no, "false YES": report.false_yes}
    share = 100 * (len(rows) - sum(rest.values())) // len(rows)  # Down, so that 100% means all.
    return Answer(f"{share}% right", ", ".join(f"{n} {what}" for what, n in rest.items() if n))
