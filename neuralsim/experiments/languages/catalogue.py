"""The languages that come with the library."""

from collections.abc import Mapping
from random import Random
from types import MappingProxyType

from neuralsim import checks
from neuralsim.experiments.languages.language import Language
from neuralsim.experiments.languages.regular import DEAD, RegularLanguage


class EqualRuns(Language):
    """A run of each symbol in alphabet order, all of one length n >= 1."""

    def _holds(self, string: str) -> bool:
        return string != "" and string == self._of_length(len(string))

    def _lengths(self, most: int) -> list[int]:
        return list(range(len(self.alphabet), most + 1, len(self.alphabet)))

    def _member(self, length: int, random: Random) -> str:
        return self._of_length(length)

    def _of_length(self, length: int) -> str:
        return "".join(symbol * (length // len(self.alphabet)) for symbol in self.alphabet)


class Brackets(Language):
    """Balanced brackets. The members of one length are equally likely."""

    def _holds(self, string: str) -> bool:
        depth = 0
        for symbol in string:
            depth += 1 if symbol == "(" else -1
            if depth < 0:
                return False
        return depth == 0

    def _lengths(self, most: int) -> list[int]:
        return list(range(0, most + 1, 2))

    def _member(self, length: int, random: Random) -> str:
        depth, symbols = 0, []
        for left in range(length, 0, -1):
            # The share of the balanced endings that begin by closing, from the ballot numbers.
            closes = random.random() < depth * (left + depth + 2) / (2 * left * (depth + 1))
            symbols.append(")" if closes else "(")
            depth += -1 if closes else 1
        return "".join(symbols)


def _tomita(number: int, description: str, table: list[list[int]], *accepting: int) -> Language:
    return RegularLanguage(f"tomita{number}", "01", table, accepting, description)


def _reber() -> Language:
    arcs = [
        {"B": 1}, {"T": 2, "P": 3}, {"S": 2, "X": 4}, {"T": 3, "V": 5},
        {"X": 3, "S": 6}, {"P": 4, "V": 6}, {"E": 7}, {},
    ]  # fmt: skip
    table = [[state.get(symbol, DEAD) for symbol in "BEPSTVX"] for state in arcs]
    return RegularLanguage("reber", "BEPSTVX", table, [7], "Reber's grammar, from B to E")


_ALL = (
    EqualRuns("anbncn", "abc", "a^n b^n c^n, n >= 1"),
    EqualRuns("anbn", "ab", "a^n b^n, n >= 1"),
    RegularLanguage("(ab)*", "ab", [[1, DEAD], [DEAD, 0]], [0], "ab, any number of times"),
    RegularLanguage("a*b*", "ab", [[0, 1], [DEAD, 1]], [0, 1], "no a after a b"),
    _tomita(1, "1*", [[DEAD, 0]], 0),
    _tomita(2, "(10)*", [[DEAD, 1], [0, DEAD]], 0),
    _tomita(
        3,
        "no odd run of 1s is directly followed by an odd run of 0s",
        [[0, 1], [2, 0], [3, DEAD], [2, 1]],
        *(0, 1, 3),
    ),
    _tomita(4, "no 000", [[1, 0], [2, 0], [DEAD, 0]], 0, 1, 2),
    _tomita(5, "even numbers of 0s and of 1s", [[1, 2], [0, 3], [3, 0], [2, 1]], 0),
    _tomita(6, "the numbers of 0s and 1s differ by a multiple of 3", [[1, 2], [2, 0], [0, 1]], 0),
    _tomita(7, "0*1*0*1*", [[0, 1], [2, 1], [2, 3], [DEAD, 3]], 0, 1, 2, 3),
    Brackets("dyck1", "()", "balanced brackets"),
    _reber(),
)

#: Every built-in language, by name.
LANGUAGES: Mapping[str, Language] = MappingProxyType({each.name: each for each in _ALL})
#: The four of the study.
STUDIED = ("anbncn", "anbn", "(ab)*", "a*b*")


def get_language(language: str | Language) -> Language:
    """The built-in language of this name. A `Language` is returned as it is."""
    if isinstance(language, Language):
        return language
    return LANGUAGES[checks.one_of("language", language, LANGUAGES)]
