"""A user's language from a regular expression."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from neuralsim import checks
from neuralsim.errors import LimitError, SettingError
from neuralsim.experiments.languages.language import Language
from neuralsim.experiments.languages.regular import RegularLanguage
from neuralsim.transformers import text

MOST_STATES = 2_000
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


def from_regex(
    pattern: str, alphabet: Iterable[str] | None = None, name: str | None = None
) -> Language:
    """The strings that `pattern` matches in full. By default its characters are the alphabet.

    >>> language = from_regex("a(ba)*")
    >>> "aba" in language, language.members(1, max_length=5, min_length=5)
    (True, ['ababa'])
    """
    checks.instance("pattern", pattern, str)
    try:
        tree = _parser.parse(pattern)
        if tree.state.flags & ~(re.UNICODE | re.VERBOSE):
            raise _unsupported(pattern, "a flag")
        symbols = text.checked_alphabet(
            _alphabet_of(pattern, tree) if alphabet is None else alphabet
        )
        graph = _Graph(pattern, symbols)
        end = graph.sequence(_without_anchors(tree), 0)
    except (re.error, OverflowError, RecursionError) as error:
        raise SettingError(f"{pattern!r:.60} is not a regular expression: {error}") from None
    table, subsets = graph.determinised()
    accepting = [state for state, subset in enumerate(subsets) if end in subset]
    return RegularLanguage(name or pattern, symbols, table, accepting, f"matches {pattern}")


class _Graph:
    """A nondeterministic automaton. Each piece of the pattern leads from one node to another."""

    def __init__(self, pattern: str, alphabet: str) -> None:
        self.pattern, self.alphabet, self._nodes = pattern, alphabet, count(1)
        #: (node, symbol) -> nodes, where the symbol "" is a free move.
        self.moves: dict[tuple[int, str], list[int]] = defaultdict(list)

    def sequence(self, pieces: Any, node: int) -> int:
        for kind, value in pieces:
            node = self._piece(kind.name, value, node)
        return node

    def _piece(self, kind: str, value: Any, node: int) -> int:
        if kind == "SUBPATTERN" and not value[1]:
            return self.sequence(value[3], node)
        if kind == "BRANCH":
            return self._joined([self.sequence(branch, node) for branch in value[1]])
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            return self._repeated(value[0], value[1], value[2], node)
        if kind == "LITERAL" and chr(value) not in self.alphabet:
            raise SettingError(f"{chr(value)!r} is not in the alphabet {self.alphabet!r}")
        if kind not in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            raise _unsupported(self.pattern, "a back-reference, look-around, inner anchor or flag")
        end = self._joined([])
        for symbol in self.alphabet:
            if _matches(kind, value, symbol):
                self.moves[node, symbol].append(end)
        return end

    def _repeated(self, least: int, most: int, body: Any, node: int) -> int:
        for _ in range(least):
            node = self._joined([self.sequence(body, node)])
        if most == _parser.MAXREPEAT:
            loop = self._joined([node])
            self.moves[self.sequence(body, loop), ""].append(loop)
            return self._joined([loop])
        ends = [node]
        for _ in range(most - least):
            ends.append(self._joined([self.sequence(body, ends[-1])]))
        return self._joined(ends)

    def _joined(self, ends: list[int]) -> int:
        node = next(self._nodes)
        if node > 3 * MOST_STATES:
            raise _too_large(self.pattern)
        for end in ends:
            self.moves[end, ""].append(node)
        return node

    def _closure(self, nodes: list[int]) -> frozenset[int]:
        found = set()
        while nodes:
            if (node := nodes.pop()) not in found:
                found.add(node)
                nodes += self.moves.get((node, ""), ())
        return frozenset(found)

    def determinised(self) -> tuple[list[list[int]], list[frozenset[int]]]:
        """The subset construction: a table of transitions, and the nodes behind each state."""
        subsets = [self._closure([0])]
        states, table = {subsets[0]: 0}, []
        for subset in subsets:
            row = []
            for symbol in self.alphabet:
                moves = [to for node in subset for to in self.moves.get((node, symbol), ())]
                if (target := self._closure(moves)) not in states:
                    states[target] = len(subsets)
                    subsets.append(target)
                row.append(states[target])
            table.append(row)
            if len(subsets) > MOST_STATES:
                raise _too_large(self.pattern)
        return table, subsets


def _matches(kind: str, value: Any, symbol: str) -> bool:
    if kind == "IN":
        hits = [_matches(part.name, each, symbol) for part, each in value if part.name != "NEGATE"]
        return not any(hits) if value[0][0].name == "NEGATE" else any(hits)
    if kind == "CATEGORY":
        is_in = re.match(_CATEGORIES[value.name.rpartition("_")[2]], symbol) is not None
        return is_in != ("_NOT_" in value.name)
    if kind == "RANGE":
        return bool(value[0] <= ord(symbol) <= value[1])
    return symbol != "\n" if kind == "ANY" else (ord(symbol) == value) == (kind == "LITERAL")


def _without_anchors(tree: Any) -> list[Any]:
    """The whole string must match anyway, so ^ and $ at the ends add nothing."""
    pieces = list(tree)
    for place, anchor in ((0, "AT_BEGINNING"), (-1, "AT_END")):
        if pieces and pieces[place][0].name == "AT" and pieces[place][1].name.startswith(anchor):
            del pieces[place]
    return pieces


def _alphabet_of(pattern: str, tree: Any) -> set[str]:
    symbols = set(_characters(tree))
    if "" in symbols or not 0 < len(symbols) <= 256:
        raise SettingError(f"{pattern!r:.60} does not list its characters; give an alphabet")
    return symbols


def _characters(part: Any) -> Iterator[str]:
    """Every character that the pattern spells out, and "" for each open set such as a dot."""
    if not isinstance(part, _parser.SubPattern | list | tuple) or not len(part):
        return
    kind = getattr(part[0], "name", None)
    if kind in ("LITERAL", "RANGE"):
        low, high = part[1] if kind == "RANGE" else (part[1], part[1])
        yield from map(chr, range(low, high + 1))
    elif kind in ("ANY", "NOT_LITERAL", "NEGATE", "CATEGORY"):
        yield from "0123456789" if getattr(part[1], "name", "") == "CATEGORY_DIGIT" else [""]
    else:
        for each in part:
            yield from _characters(each)


def _unsupported(pattern: str, what: str) -> SettingError:
    return SettingError(f"{pattern!r:.60} has {what}; use from_function with re.fullmatch for it")


def _too_large(pattern: str) -> LimitError:
    return LimitError(f"{pattern!r:.60} needs too many states; the limit is {MOST_STATES:,}")
