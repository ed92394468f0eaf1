"""A formal language: an exact test, and samplers of members and near misses."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from random import Random

from neuralsim import checks
from neuralsim.errors import DataError, LimitError, SettingError
from neuralsim.experiments.languages.edits import edited
from neuralsim.transformers import text

MOST_SYMBOLS = 10_000
MOST_STRINGS = 1_000_000
#: A sampler gives up after this many failures in a row.
PATIENCE = 2_000


class Language(ABC):
    """A set of strings. `string in language` is the exact test.

    A subclass writes `_holds`, `_lengths` and `_member`, and gets the samplers.
    """

    def __init__(self, name: str, alphabet: Iterable[str], description: str = "") -> None:
        self.name, self.description = name, description or name
        self.alphabet = text.checked_alphabet(alphabet)

    @abstractmethod
    def _holds(self, string: str) -> bool:
        """The exact test, for a string over the alphabet."""

    @abstractmethod
    def _lengths(self, most: int) -> list[int]:
        """The lengths up to `most` that members have."""

    @abstractmethod
    def _member(self, length: int, random: Random) -> str:
        """A member of one of those lengths."""

    def accepts(self, string: str) -> bool:
        """The exact test. A string with a symbol outside the alphabet is no member."""
        text.one_string(string)
        return not string.strip(self.alphabet) and self._holds(string)

    def __contains__(self, string: str) -> bool:
        return self.accepts(string)

    @property
    def has_empty_string(self) -> bool:
        return self.accepts("")

    def members(
        self, count: int, max_length: int = 12, min_length: int = 0, seed: int | None = None
    ) -> list[str]:
        """Members, with every possible length equally likely. They may repeat."""
        random, allowed = seeded(seed), _checked_lengths(min_length, max_length)
        lengths = self._lengths_within(allowed)
        return [self._member(random.choice(lengths), random) for _ in range(_checked_count(count))]

    def near_misses(
        self, count: int, max_length: int = 12, min_length: int = 0, seed: int | None = None
    ) -> list[str]:
        """Strings outside the language, each one to three edits from a member. They may repeat."""
        random, allowed = seeded(seed), _checked_lengths(min_length, max_length)
        lengths = self._lengths_within(allowed)
        return [self._near_miss(lengths, allowed, random) for _ in range(_checked_count(count))]

    def sample(
        self, count: int, max_length: int = 12, min_length: int = 0, seed: int | None = None
    ) -> tuple[list[str], list[bool]]:
        """`(strings, accepted)`: half members and half near misses, in random order."""
        random, misses = seeded(seed), _checked_count(count) // 2
        members = self.members(count - misses, max_length, min_length, random.getrandbits(64))
        others = self.near_misses(misses, max_length, min_length, random.getrandbits(64))
        rows = [(string, True) for string in members] + [(string, False) for string in others]
        random.shuffle(rows)
        return [string for string, _ in rows], [label for _, label in rows]

    def _lengths_within(self, allowed: range) -> list[int]:
        lengths = [length for length in self._lengths(allowed[-1]) if length in allowed]
        if not lengths:
            raise DataError(
                f"found no member of {self.name} with {allowed[0]} to {allowed[-1]} symbols; "
                "allow other lengths"
            )
        return lengths

    def _near_miss(self, lengths: list[int], allowed: range, random: Random) -> str:
        for attempt in range(PATIENCE):
            if attempt % 10 == 0:
                member = self._member(random.choice(lengths), random)
            string = edited(member, self.alphabet, random)
            if len(string) in allowed and not self._holds(string):
                return string
        raise DataError(
            f"found no near miss of {self.name} with {allowed[0]} to {allowed[-1]} symbols; it "
            f"accepts all or nearly all such strings over the alphabet {self.alphabet!r}"
        )

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        empty = "with" if self.has_empty_string else "without"
        return f"<Language {self.name} over {self.alphabet!r}, {empty} the empty string>"


def all_strings(alphabet: str) -> Iterator[str]:
    """Every string over the alphabet, shortest first."""
    for length in itertools.count():
        yield from map("".join, itertools.product(alphabet, repeat=length))


def seeded(seed: int | None) -> Random:
    return Random(None if seed is None else checks.whole("seed", seed, least=0))


def _checked_count(count: int) -> int:
    if checks.whole("count", count, least=0) > MOST_STRINGS:
        raise LimitError(f"a sample holds at most {MOST_STRINGS:,} strings, not {count:,}")
    return int(count)


def _checked_lengths(least: int, most: int) -> range:
    least, most = checks.whole("min_length", least, 0), checks.whole("max_length", most, 0)
    if least > most:
        raise SettingError(f"min_length ({least}) must not be above max_length ({most})")
    if most > MOST_SYMBOLS:
        raise LimitError(f"sampled strings have at most {MOST_SYMBOLS:,} symbols, not {most:,}")
    return range(least, most + 1)
