"""A user's language from a function that tests a string."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from random import Random

from neuralsim.errors import ArgumentTypeError, DataError
from neuralsim.experiments.languages.edits import edited
from neuralsim.experiments.languages.language import Language, all_strings
from neuralsim.transformers import text

SHORT_STRINGS = 10_000
ATTEMPTS = 40_000


def from_function(
    test: Callable[[str], object],
    alphabet: Iterable[str],
    name: str | None = None,
    examples: Iterable[str] = (),
) -> Language:
    """The strings over `alphabet` for which `test` is true.

    Members are found by search, so they are not equally likely. Give a few `examples` of members
    if none is short.

    >>> from_function(lambda s: s.count("a") == 2 * s.count("b"), "ab").accepts("aba")
    True
    """
    if not callable(test):
        raise ArgumentTypeError(f"test must be a function of a string, not {test!r:.60}")
    return FunctionLanguage(name or getattr(test, "__name__", "test"), alphabet, test, examples)


class FunctionLanguage(Language):
    """Tries every short string, and then stretches and edits the members that it knows."""

    def __init__(
        self,
        name: str,
        alphabet: Iterable[str],
        test: Callable[[str], object],
        examples: Iterable[str],
    ) -> None:
        super().__init__(name, alphabet)
        self._test, self._examples = test, text.many_strings(examples)
        for example in self._examples:
            if example not in self:
                raise DataError(f"the example {example!r:.60} is not a member of {name}")
        self._found: tuple[int, dict[int, list[str]]] = (-1, {})

    def _holds(self, string: str) -> bool:
        return bool(self._test(string))

    def _lengths(self, most: int) -> list[int]:
        if self._found[0] != most:
            self._found = most, self._search(most)
        return sorted(self._found[1])

    def _member(self, length: int, random: Random) -> str:
        return random.choice(self._found[1][length])

    def _search(self, most: int) -> dict[int, list[str]]:
        found: dict[int, list[str]] = defaultdict(list)
        lengths: list[int] = []
        seen: set[str] = set()

        def offer(string: str) -> None:
            if len(string) <= most and string not in seen and self._holds(string):
                if len(string) not in found:
                    lengths.append(len(string))
                found[len(string)].append(string)
                seen.add(string)

        for string in (*self._examples, *islice(all_strings(self.alphabet), SHORT_STRINGS)):
            offer(string)
        random = Random(0)  # The same members every time, so that a sampler's seed decides alone.
        for _ in range(ATTEMPTS // 10):
            offer("".join(random.choices(self.alphabet, k=random.randint(0, min(most, 100)))))
        for _ in range(ATTEMPTS if lengths else 0):
            member = random.choice(found[random.choice(lengths)])
            is_edit = random.random() < 0.3
            offer(edited(member, self.alphabet, random) if is_edit else _stretched(member, random))
        return found


def _stretched(string: str, random: Random) -> str:
    """The string with a few short pieces repeated equally often, as in the pumping lemmas."""
    times = random.randint(1, 1 + len(string) // 4)
    places = [random.randint(0, len(string)) for _ in range(random.randint(1, 4))]
    for at in sorted(places, reverse=True):
        string = (
            string[:at] + string[at : at + random.choice((1, 1, 1, 2, 3))] * times + string[at:]
        )
    return string
