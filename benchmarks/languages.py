"""How often learn_recognizer is right on long strings, and how much CPU time it takes.

The languages and samplers are written here, apart from the library's.
"""

import argparse
import re
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from itertools import product
from random import Random
from statistics import median
from typing import Any

import neuralsim as ns
from benchmarks.report import hardware, versions
from neuralsim.experiments.results import markdown_table

LONGEST = 1_000


class Runs:
    """Each part repeated as often as `shape(n, m)` says. Both n and m are at least 1."""

    def __init__(self, parts: str, shape: Callable[[int, int], Any]) -> None:
        self.parts, self.shape = parts.split(), shape
        self.alphabet = "".join(sorted(set("".join(self.parts))))

    def accepts(self, string: str) -> bool:
        if not (match := re.fullmatch("".join(f"((?:{part})+)" for part in self.parts), string)):
            return False
        counts = tuple(map(str.count, match.groups(), self.parts))
        return any(self.shape(n, m) == counts for n, m in product(counts, repeat=2))

    def member(self, longest: int, random: Random) -> str:
        while True:
            counts = self.shape(random.randint(1, longest), random.randint(1, longest))
            if counts and len(string := "".join(map(str.__mul__, self.parts, counts))) <= longest:
                return string


class Walk:
    """`step(state, symbol's place)` leads from 0 to a final state, and never through None."""

    def __init__(
        self, alphabet: str, step: Callable[[int, int], int | None], is_final: Callable[[int], bool]
    ) -> None:
        self.alphabet, self.step, self.is_final = alphabet, step, is_final
        self.sources: dict[int, dict[tuple[int, str], None]] = defaultdict(dict)

    def accepts(self, string: str) -> bool:
        state: int | None = 0
        for symbol in string:
            state = None if state is None else self.step(state, self.alphabet.index(symbol))
        return state is not None and self.is_final(state)

    @cached_property
    def shares(self) -> list[dict[int, float]]:
        """For each length, the relative number of strings that end in each state."""
        shares = [{0: 1.0}]
        for _ in range(LONGEST):
            after, total = defaultdict[int, float](float), sum(shares[-1].values())
            for (state, share), (at, symbol) in product(
                shares[-1].items(), enumerate(self.alphabet)
            ):
                if (target := self.step(state, at)) is not None:
                    after[target] += share / total
                    self.sources[target][state, symbol] = None
            shares.append(after)
        return shares

    def member(self, longest: int, random: Random) -> str:
        """Uniform over the lengths, and then over the members of that length."""
        while True:
            length = random.randint(0, longest)
            if ends := {end: n for end, n in self.shares[length].items() if self.is_final(end)}:
                break
        (state,), symbols = random.choices(list(ends), list(ends.values())), []
        for shares in reversed(self.shares[:length]):
            arcs = list(self.sources[state])
            ((state, symbol),) = random.choices(arcs, [shares.get(arc[0], 0) for arc in arcs])
            symbols.append(symbol)
        return "".join(reversed(symbols))


def automaton(alphabet: str, rows: str, finals: str) -> Walk:
    """A word of `rows` gives one state's targets as digits, with "-" for none."""
    table = [[None if target == "-" else int(target) for target in row] for row in rows.split()]
    return Walk(alphabet, lambda state, at: table[state][at], lambda state: str(state) in finals)


def random_automaton(states: int, alphabet: str) -> Walk:
    """The first symbol leads through all states in a ring, and the others lead anywhere."""
    random = Random(states)
    table = [
        [(state + 1) % states, *random.choices(range(states), k=len(alphabet) - 1)]
        for state in range(states)
    ]
    finals = random.sample(range(states), states // 2)
    return Walk(alphabet, lambda state, at: table[state][at], finals.__contains__)


Language = Runs | Walk

LISTED: dict[str, Language] = {
    "a^n b^n c^n": Runs("a b c", lambda n, m: (n, n, n)),
    "a^n b^n": Runs("a b", lambda n, m: (n, n)),
    "(ab)*": automaton("ab", "1- -0", "0"),
    "a*b*": automaton("ab", "01 -1", "01"),
    "Tomita 1": automaton("01", "-0", "0"),
    "Tomita 2": automaton("01", "-1 0-", "0"),
    "Tomita 3": automaton("01", "01 20 3- 21", "013"),
    "Tomita 4": automaton("01", "10 20 -0", "012"),
    "Tomita 5": automaton("01", "12 03 30 21", "0"),
    "Tomita 6": automaton("01", "12 20 01", "0"),
    "Tomita 7": automaton("01", "01 21 23 -3", "0123"),
    "Dyck-1": Walk(")(", lambda q, at: q + 1 if at else q - 1 if q else None, lambda q: q == 0),
}
OTHERS: dict[str, Language] = {
    "a^n b^2n": Runs("a b", lambda n, m: (n, 2 * n)),
    "a^n b^m, n > m": Runs("a b", lambda n, m: n > m and (n, m)),
    "a^n b^m, n != m": Runs("a b", lambda n, m: n != m and (n, m)),
    "a^n b^m c^n": Runs("a b c", lambda n, m: (n, m, n)),
    "a^n b^m c^(n+m)": Runs("a b c", lambda n, m: (n, m, n + m)),
    "(ab)^n c^n": Runs("ab c", lambda n, m: (n, n)),
    "a^n b^n a^n": Runs("a b a", lambda n, m: (n, n, n)),
    "a^n b^m c^n d^m": Runs("a b c d", lambda n, m: (n, m, n, m)),
    "a^n b^n c^n d^n": Runs("a b c d", lambda n, m: (n, n, n, n)),
    "as many a as b": Walk("ab", lambda q, at: q + 1 - 2 * at, lambda q: q == 0),
    "more a than b": Walk("ab", lambda q, at: q + 1 - 2 * at, lambda q: q > 0),
    "twice as many a as b, any c": Walk("abc", lambda q, at: q + (1, -2, 0)[at], lambda q: q == 0),
    "a in fives": Walk("abc", lambda q, at: (q + (at == 0)) % 5, lambda q: q == 0),
    "ends in abb": automaton("ab", "10 12 13 10", "3"),
    "no symbol twice in a row, of 8": Walk(
        "abcdefgh", lambda q, at: None if q == at + 1 else at + 1, lambda q: True
    ),
    "decimal multiples of 3": Walk("0123456789", lambda q, at: (q + at) % 3, lambda q: q == 0),
    "contains abba": automaton("ab", "10 12 13 40 44", "4"),
    "binary multiples of 7": Walk("01", lambda q, at: (2 * q + at) % 7, lambda q: q == 0),
    "random, 5 states": random_automaton(5, "abc"),
    "random, 10 states": random_automaton(10, "ab"),
    "random, 16 states": random_automaton(16, "ab"),
    "4th last is b (16 states)": Walk("ab", lambda q, at: (2 * q + at) % 16, lambda q: q >= 8),
    "a and b in fours (16 states)": Walk(
        "ab", lambda q, at: (q + 4) % 16 if at else q - q % 4 + (q + 1) % 4, lambda q: q == 0
    ),
}


def near_miss(language: Language, member: Callable[[], str], longest: int, random: Random) -> str:
    while True:
        string = member()
        for _ in range(random.choice((1, 1, 1, 2))):
            at, symbol = random.randint(0, len(string)), random.choice(language.alphabet)
            added, removed = random.choice([(symbol, 0), (symbol, 1), ("", 1)])
            string = string[:at] + added + string[at + removed :]
        if len(string) <= longest and not language.accepts(string):
            return string


def halves(
    language: Language, member: Callable[[], str], count: int, longest: int, random: Random
) -> list[str]:
    misses = [near_miss(language, member, longest, random) for _ in range(count // 2)]
    return [member() for _ in range(count // 2)] + misses


def even(language: Language, count: int, longest: int, random: Random) -> list[str]:
    """Half members and half near misses, with repeats."""
    return halves(language, lambda: language.member(longest, random), count, longest, random)


def distinct(language: Language, count: int, longest: int, random: Random) -> list[str]:
    """No repeats and no empty string, which leaves a sparse language a handful of members."""
    return list(filter(None, dict.fromkeys(even(language, count, longest, random))))


def skewed(
    pick: Callable[..., str], language: Language, count: int, longest: int, random: Random
) -> list[str]:
    """Each member is the shortest, or the longest, of three."""

    def member() -> str:
        return pick((language.member(longest, random) for _ in range(3)), key=len)

    return halves(language, member, count, longest, random)


def lopsided(language: Language, count: int, longest: int, random: Random) -> list[str]:
    """Each member is the one of three that has most of one symbol for its length."""
    liked = random.choice(language.alphabet)

    def member() -> str:
        drawn = [language.member(longest, random) for _ in range(3)]
        return max(drawn, key=lambda string: (string.count(liked) + 0.5) / (len(string) + 1))

    return halves(language, member, count, longest, random)


def noise(language: Language, count: int, longest: int, random: Random) -> list[str]:
    """No near misses: a fifth are members, and the rest are random strings."""
    lengths = random.choices(range(longest + 1), k=count - count // 5)
    strings = ["".join(random.choices(language.alphabet, k=length)) for length in lengths]
    return strings + [language.member(longest, random) for _ in range(count // 5)]


Sampler = Callable[[Language, int, int, Random], list[str]]
SAMPLERS: dict[str, Sampler] = {
    "even": even,
    "distinct": distinct,
    "short": partial(skewed, min),
    "long": partial(skewed, max),
    "lopsided": lopsided,
    "noise": noise,
}


def measured(language: Language, count: int, longest: int, seeds: int) -> list[str]:
    tests = [*even(language, 600, 40, Random(-1)), *even(language, 200, LONGEST, Random(-2))]
    tests = list(filter(None, tests))  # A sample without the empty string need not settle it.
    truths = list(map(language.accepts, tests))
    errors, sizes, seconds = [], set(), []
    for seed in range(seeds):
        strings = [*SAMPLERS.values()][seed % len(SAMPLERS)](language, count, longest, Random(seed))
        accepted, start = list(map(language.accepts, strings)), time.process_time()
        try:
            net = ns.learn_recognizer(strings, accepted, seed)
        except ns.TrainingError:
            continue
        finally:
            seconds.append(time.process_time() - start)
        errors.append(sum(map(bool.__ne__, net.classify(tests), truths)))
        layers = {layer.name: len(layer) for layer in net.layers}
        sizes.add((layers["states"], layers.get("counters", 0)))
    return [
        f"{errors.count(0)} of {seeds}",
        ", ".join(f"{states} + {counters}" for states, counters in sorted(sizes)),
        f"{median(seconds):.1f}",
        f"{max(seconds):.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.languages", description=__doc__)
    parser.add_argument("--others", action="store_true", help="languages that are not built in")
    parser.add_argument("--strings", type=int, default=600)
    parser.add_argument("--length", type=int, default=12)
    parser.add_argument("--seeds", type=int, default=12, help="they take the samplers in turn")
    parser.add_argument("--only", default="", help="a regular expression for languages' names")
    given = parser.parse_args()
    ns.learn_recognizer(["ab", "a"], [True, False], 0)  # Loads the kernels before any timing.
    rows = [
        [f"`{name}`", *measured(language, given.strings, given.length, given.seeds)]
        for name, language in (OTHERS if given.others else LISTED).items()
        if re.search(given.only, name)
    ]
    header = ["language", "seeds without error", "states + counters", "median s", "longest s"]
    print(markdown_table(header, rows))
    print(f"\n{hardware()}; {versions('neuralsim')}.")


if __name__ == "__main__":
    main()
