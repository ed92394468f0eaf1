"""A network in front of a costly parser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, DataError, SettingError
from neuralsim.experiments.languages.language import Language
from neuralsim.markers import UNKNOWN
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.networks.samples import listed
from neuralsim.transformers import text


@dataclass(frozen=True)
class FilterReport:
    strings: int
    parser_calls: int
    false_yes: int
    false_no: int

    @property
    def calls_saved(self) -> int:
        return self.strings - self.parser_calls

    @property
    def errors(self) -> int:
        return self.false_yes + self.false_no

    def __str__(self) -> str:
        return (
            f"{self.calls_saved:,} of {checks.counted(self.strings, 'parser call')} saved, at "
            f"{checks.counted(self.errors, 'error')}: {self.false_yes:,} false YES and "
            f"{self.false_no:,} false NO"
        )


class PreFilter:
    """Answers by the network where it knows, and otherwise by the exact `parser`.

    The network does not know a string that it cannot read, such as one that is too long. An RCE
    network says when it does not know; any other must give its answer a probability of at least
    `confidence`. The network's own answers may be wrong, and `report` counts how often.
    """

    def __init__(
        self,
        net: NeuralNetwork,
        parser: Language | Callable[[str], object],
        confidence: float = 0.9,
    ) -> None:
        self.net: NeuralNetwork = checks.instance("net", net, NeuralNetwork)
        if net.transformer is None or not net.labels or not {*net.labels} <= {False, True}:
            raise SettingError(
                "a pre-filter needs a network with a string transformer and the labels False and "
                "True, such as train_classifier returns"
            )
        self.parser = parser.accepts if isinstance(parser, Language) else parser
        if not callable(self.parser):
            raise ArgumentTypeError(f"parser must be a Language or a function, not {parser!r:.60}")
        self.confidence = checks.within("confidence", confidence, 0.5, 1)
        #: How many strings `classify` has answered, and how many of them needed the parser.
        self.answered = self.parser_calls = 0

    def classify(self, strings: Sequence[str]) -> list[bool]:
        strings = text.many_strings(listed(strings, "strings"))
        guesses = self.guesses(strings)
        answers = [
            bool(self.parser(string)) if guess is None else guess
            for string, guess in zip(strings, guesses, strict=True)
        ]
        self.answered += len(strings)
        self.parser_calls += guesses.count(None)
        return answers

    def report(self, strings: Sequence[str]) -> FilterReport:
        """What `classify` would save and get wrong. To know that, it parses every string."""
        strings = text.many_strings(listed(strings, "strings"))
        return tally(self.guesses(strings), [bool(self.parser(string)) for string in strings])

    def guesses(self, strings: Sequence[str]) -> list[bool | None]:
        """The network's own answers, with None for "don't know"."""
        strings = text.many_strings(listed(strings, "strings"))
        try:
            answers = self._answers(strings)
        except DataError:
            readable = list(filter(self._can_read, strings))
            known = dict(zip(readable, self._answers(readable), strict=True))
            answers = [known.get(string, UNKNOWN) for string in strings]
        return [bool(answer) if answer in (False, True) else None for answer in answers]

    def _answers(self, strings: list[str]) -> list[Any]:
        answers = self.net.classify(strings)
        if isinstance(self.net, RCENetwork):
            return answers
        is_sure = self.net.probabilities(strings).max(axis=1) >= self.confidence
        return [answer if sure else UNKNOWN for answer, sure in zip(answers, is_sure, strict=True)]

    def _can_read(self, string: str) -> bool:
        assert self.net.transformer is not None
        try:
            self.net.transformer.transform(string)
        except DataError:
            return False
        return True


def tally(guesses: Sequence[bool | None], truths: Sequence[bool]) -> FilterReport:
    pairs = list(zip(guesses, truths, strict=True))
    false_yes, false_no = pairs.count((True, False)), pairs.count((False, True))
    return FilterReport(len(pairs), guesses.count(None), false_yes, false_no)
