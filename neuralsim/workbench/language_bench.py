"""The work of the Languages view."""

from asyncio import Future
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import neuralsim as ns
from neuralsim import checks
from neuralsim.errors import DataError, LimitError, NeuralSimError
from neuralsim.experiments.languages import LANGUAGES, from_regex, train_classifier
from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench import corpus as corpora
from neuralsim.workbench import fields
from neuralsim.workbench.benches import Bench
from neuralsim.workbench.corpus import EMPTY, MOST_STRINGS, Answer, Corpus
from neuralsim.workbench.fields import Field

METHODS = {"RCE": "rce", "Back-propagation": "backprop", "Recurrent recognizer": None}
PATTERN, OWN = "Regular expression", "My own strings"
LONGEST_SAMPLED, LONGEST_TRIED = 40, 10_000


class Trained(NamedTuple):
    corpus: Corpus
    net: NeuralNetwork
    scores: list[Answer]


@dataclass(frozen=True)
class Column:
    answer: Answer
    size: str
    scores: list[Answer]


@dataclass(frozen=True)
class LanguageSnapshot:
    controls: list[Field]
    string: str
    alphabet: str
    exact: Answer | None
    #: The name of each set of test strings, and its size.
    tests: list[Answer]
    #: For each method that is trained on the present strings.
    columns: dict[str, Column]


class LanguageBench(Bench[LanguageSnapshot]):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.pattern, self.count, self.longest = "anbn", "a(ba)*", 600, 12
        self.string = "aaabbb"
        #: The texts of the members and the non-members, for each language that was typed.
        self.typed = {OWN: ["", ""]}
        self.trained: dict[str, Trained] = {}
        #: The methods that are being trained, each in a thread of its own.
        self.training: dict[str, Future[Trained]] = {}
        self._corpus: Corpus | None = None

    @property
    def corpus(self) -> Corpus:
        if self._corpus is None and self.name in self.typed:
            self._corpus = corpora.typed(*self.typed[self.name])
        elif self._corpus is None:
            language = from_regex(self.pattern) if self.name == PATTERN else LANGUAGES[self.name]
            self._corpus = corpora.sampled(language, self.count, self.longest)
        return self._corpus

    def change(self, name: str, value: object) -> None:
        """What was typed stays, even if no strings can be made of it yet."""
        setattr(self, name, value)
        self._corpus = None

    def retype(self, which: int, text: str) -> None:
        """Editing a sampled language's lists makes a language of its own."""
        lists = self._lists()
        lists[which] = text
        name = self.name if self.name in self.typed else f"{self.name}, edited"
        self.typed[name] = lists
        self.change("name", name)

    def try_string(self, string: str) -> None:
        if len(string) > LONGEST_TRIED:
            raise LimitError(f"a string to try can have up to {LONGEST_TRIED:,} symbols")
        self.string = string

    def network(self, method: str) -> NeuralNetwork:
        if method not in self._current():
            raise DataError(f"train {method} first")
        return self.trained[method].net.copy()

    def snapshot(self) -> LanguageSnapshot:
        try:
            corpus = self.corpus
        except NeuralSimError as problem:
            return LanguageSnapshot(
                list(self._controls(str(problem))), self.string, "", None, [], {}
            )
        string = self.string if " " in corpus.alphabet else self.string.strip()
        string = "" if string == EMPTY else string
        columns = {
            method: Column(
                corpora.answers(each.net, corpus, [string])[0],
                checks.counted(len(each.net.neurons) - len(each.net.inputs), "neuron"),
                each.scores,
            )
            for method, each in self._current().items()
        }
        tests = [
            Answer(
                name, f"{len(rows):,}, of them {sum(label for _, label in rows):,} in the language"
            )
            for name, rows in corpus.tests.items()
        ]
        controls, alphabet = list(self._controls("")), " ".join(corpus.alphabet)
        return LanguageSnapshot(
            controls, self.string, alphabet, corpus.exact(string), tests, columns
        )

    def _current(self) -> dict[str, Trained]:
        return {name: each for name, each in self.trained.items() if each.corpus is self._corpus}

    def _lists(self) -> list[str]:
        if self.name in self.typed:
            return self.typed[self.name]
        return [self._corpus.listed(label) if self._corpus else "" for label in (True, False)]

    def _controls(self, problem: str) -> Iterator[Field]:
        names = [*LANGUAGES, PATTERN, *self.typed]
        yield fields.heading("Strings to learn from")
        yield fields.choice("Language", self.name, names, partial(self.change, "name"))
        if self.name == PATTERN:
            yield Field("text", "Pattern", self.pattern, partial(self.change, "pattern"))
        about = LANGUAGES[self.name].description if self.name in LANGUAGES else ""
        yield fields.note(about.replace("^n", "ⁿ").replace(">=", "≥"))
        yield Field("problem", "", fields.sentence(problem))
        for which, text in enumerate(self._lists()):
            yield Field(
                "lines", ("Members", "Non-members")[which], text, partial(self.retype, which)
            )
        yield fields.note(f"Put lines, spaces or commas between strings. {EMPTY} is the empty one.")
        if self.name not in self.typed:
            yield self._counter("Strings drawn", "count", 2, MOST_STRINGS)
            yield self._counter("Longest", "longest", 1, LONGEST_SAMPLED)

    def _counter(self, label: str, name: str, least: int, most: int) -> Field:
        def apply(text: str) -> None:
            self.change(name, fields.parsed_count(label, text, least, most))

        return Field("text", label, str(getattr(self, name)), apply, half=True)


def train(corpus: Corpus, method: str) -> Trained:
    """It touches no bench, so the view goes on answering while this runs."""
    strings, accepted = zip(*corpus.rows, strict=True)
    learn: Callable[..., NeuralNetwork] = (
        partial(train_classifier, method=kind, max_length=corpus.longest)
        if (kind := METHODS[method])
        else ns.learn_recognizer
    )
    net = learn(strings, accepted, seed=0, alphabet=corpus.alphabet)
    return Trained(
        corpus, net, [corpora.score(net, corpus, rows) for rows in corpus.tests.values()]
    )
