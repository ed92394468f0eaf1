"""Word lists, made comparable: one spelling for each word, and no word in two languages."""

import copy
import operator
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from neuralsim import checks
from neuralsim.errors import ArgumentTypeError, DataError
from neuralsim.experiments.words.sources import default_words
from neuralsim.networks.network import NeuralNetwork
from neuralsim.transformers import text
from neuralsim.transformers.letters import LetterFrequencyTransformer

#: The alphabet covers this share of each list's letters. The rest come with loan words.
COVERAGE = 0.999
LEAST_WORDS = 5
#: In a list this long, with so few capitals, they mark names. German nouns are commoner than that.
DICTIONARY_WORDS, MOST_SHARE_OF_NAMES = 10_000, 0.25
#: At most one word in this many is held back for a test.
WORDS_FOR_ONE_HELD_BACK = 5


class Examples(NamedTuple):
    words: list[str]
    languages: list[str]

    def accuracy_of(self, net: NeuralNetwork) -> float:
        """The share of the words that the network classifies rightly."""
        return sum(map(operator.eq, net.classify(self.words), self.languages)) / len(self.words)


class WordLists:
    """The words of two languages or more; by default, English and Norwegian.

    Words are lower-cased and composed. Those with a character outside the alphabet, and those in
    several lists, are left out, and `notes` counts them. `skip_names` also leaves out words that
    are written with a capital; by default, in a dictionary where few are. By default the alphabet
    is the letters that the lists use.
    """

    def __init__(
        self,
        lists: Mapping[str, Iterable[str]] | None = None,
        alphabet: str | None = None,
        skip_names: bool | None = None,
    ) -> None:
        skip_names = None if skip_names is None else checks.flag("skip_names", skip_names)
        given = _checked(default_words() if lists is None else lists)
        self.notes: list[str] = []
        folded = {name: self._distinct(name, words, skip_names) for name, words in given.items()}
        letters = _alphabet_of(folded.values()) if alphabet is None else alphabet
        self.alphabet: str = LetterFrequencyTransformer(letters).alphabet
        spelled = {name: _spelled(name, words, self.alphabet) for name, words in folded.items()}
        pairs = combinations([set(words) for words in spelled.values()], 2)
        shared = set[str]().union(*(first & second for first, second in pairs))
        #: Each language's words, sorted, so that the order of a file's lines does not matter.
        self.words = {name: sorted(w for w in spelled[name] if w not in shared) for name in given}
        for name, words in self.words.items():
            self.notes.append(
                f"{name}: {checks.counted(len(words), 'word')}, after leaving out "
                f"{len(folded[name]) - len(spelled[name]):,} with a character outside the alphabet "
                f"and {len(spelled[name]) - len(words):,} that another list has too"
            )
            if len(words) < LEAST_WORDS:
                raise DataError(f"{self.notes[-1]}; a language needs at least {LEAST_WORDS}")

    def _distinct(self, name: str, given: Iterable[str], skip_names: bool | None) -> list[str]:
        try:
            words = text.many_strings(given)
        except DataError as error:
            raise type(error)(f"{name}: {error}") from None
        if not words:
            raise DataError(f"{name}: the list is empty")
        plain = [word for word in words if word == word.lower()]
        capitals = len(words) - len(plain)
        if skip_names is None:
            skip_names = len(words) >= max(DICTIONARY_WORDS, capitals / MOST_SHARE_OF_NAMES)
        if skip_names and not plain:
            raise DataError(f"{name}: every word has a capital, so names cannot be skipped")
        if skip_names and capitals:
            self.notes.append(f"{name}: left out {capitals:,} with a capital, as names")
        return list(dict.fromkeys(text.fold(plain if skip_names else words)))

    @property
    def languages(self) -> list[str]:
        return list(self.words)

    def examples(self) -> Examples:
        """Every word, with its language."""
        examples = Examples([], [])
        for language, words in self.words.items():
            examples.words.extend(words)
            examples.languages.extend([language] * len(words))
        return examples

    def draw(self, count: int, seed: int | None = None) -> Examples:
        """Draw a language with equal chance, and then one of its words, `count` times."""
        rng, names, lists = _generator(seed), self.languages, list(self.words.values())
        chosen = rng.integers(len(lists), size=checks.whole("count", count))
        places = rng.integers(np.array([len(words) for words in lists])[chosen])
        words = [lists[i][place] for i, place in zip(chosen.tolist(), places.tolist(), strict=True)]
        return Examples(words, [names[i] for i in chosen.tolist()])

    def split(self, seed: int | None = None, most: int = 5000) -> tuple["WordLists", Examples]:
        """Lists to train on, and the words held back from them: equally many of each language."""
        rng, training, test = _generator(seed), copy.copy(self), Examples([], [])
        shortest = min(map(len, self.words.values()))
        count = min(checks.whole("most", most), shortest // WORDS_FOR_ONE_HELD_BACK)
        training.words = {}
        for language, words in self.words.items():
            column, held = np.array(words, object), rng.choice(len(words), count, replace=False)
            training.words[language] = np.delete(column, held).tolist()
            test.words.extend(column[held])
            test.languages.extend([language] * count)
        return training, test

    def __repr__(self) -> str:
        sizes = (f"{len(words):,} {language}" for language, words in self.words.items())
        return f"<WordLists: {checks.listing(sizes)}>"


def _generator(seed: int | None) -> np.random.Generator:
    return np.random.default_rng(seed if seed is None else checks.whole("seed", seed, least=0))


def _checked(lists: Mapping[str, Iterable[str]]) -> Mapping[str, Iterable[str]]:
    if not isinstance(lists, Mapping):
        raise ArgumentTypeError(f"lists must map each language to its words, not {lists!r:.60}")
    if len(lists) < 2:
        raise DataError(f"telling languages apart takes two word lists or more, not {len(lists)}")
    for name, words in lists.items():
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            raise ArgumentTypeError(
                f"{name}: expected a list of words, not {words!r:.60}; read a file with read_words"
            )
    return lists


def _alphabet_of(lists: Iterable[Collection[str]]) -> str:
    found: set[str] = set()
    for words in lists:
        counts = np.bincount(text.code_points("".join(words)))
        codes = [code for code in counts.nonzero()[0] if unicodedata.category(chr(code))[0] in "LM"]
        rarest_first = np.array(sorted(codes, key=counts.__getitem__), np.intp)
        running = counts[rarest_first].cumsum()
        found.update(map(chr, rarest_first[running > (1 - COVERAGE) * running.max(initial=0)]))
    if not found:
        raise DataError("the lists hold no letters; each needs one word a line")
    usual = [letter for letter in LetterFrequencyTransformer().alphabet if letter in found]
    return "".join([*usual, *sorted(found.difference(usual))])


def _spelled(name: str, words: list[str], alphabet: str) -> list[str]:
    is_spelled = re.compile(f"[{re.escape(alphabet)}]+").fullmatch
    kept = list(filter(is_spelled, words))
    if 2 * len(kept) < len(words):
        example = next(word for word in reversed(words) if not is_spelled(word))
        raise DataError(
            f"{name}: most entries have a character outside the alphabet, such as {example!r:.60}; "
            "give one word a line and nothing else, and check the encoding and the alphabet"
        )
    return kept
