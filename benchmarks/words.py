"""neuralsim against lingua on single English and Norwegian words: accuracy, and words a second.

It needs the packages lingua-language-detector and wordfreq, and Debian's wamerican-large and
wnorwegian.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import neuralsim as ns
from benchmarks.harness import seconds_of
from benchmarks.report import hardware, versions
from neuralsim.experiments.results import markdown_table

DICTIONARIES = Path("/usr/share/dict")
COMMON_WORDS = 50_000
ROUNDS, SECONDS_A_TURN = 5, 0.3

Classifier = Callable[[list[str]], list[Any]]


class Lingua:
    """lingua, limited to the two languages, with its models loaded beforehand."""

    def __init__(self, is_accurate: bool = True) -> None:
        from lingua import Language, LanguageDetectorBuilder

        self.names = {Language.ENGLISH: "English", Language.BOKMAL: "Norwegian", None: None}
        builder = LanguageDetectorBuilder.from_languages(Language.ENGLISH, Language.BOKMAL)
        builder = builder if is_accurate else builder.with_low_accuracy_mode()
        self.detector = builder.with_preloaded_language_models().build()

    def classify(self, words: list[str]) -> list[str | None]:
        return [self.names[each] for each in self.detector.detect_languages_in_parallel_of(words)]


def common_words(alphabet: str) -> ns.WordLists:
    """From another source than the dictionaries: wordfreq counts subtitles, the web and more."""
    from wordfreq import top_n_list

    codes = {"English": "en", "Norwegian": "nb"}
    return ns.WordLists({name: top_n_list(codes[name], COMMON_WORDS) for name in codes}, alphabet)


def accuracies(lists: ns.WordLists, common: ns.WordLists, lingua: Lingua, seed: int) -> dict:
    training, held_back = lists.split(seed)
    models = {"neuralsim": ns.learn_words(training, seed), "lingua": lingua}
    known = set(training.examples().words)
    new = {name: set(words) - known for name, words in common.words.items()}
    tests = {
        "Debian's words, held back": held_back,
        "wordfreq's common words": common.split(seed)[1],
        "Those of them that neuralsim never saw": ns.WordLists(new).split(seed)[1],
    }
    return {
        f"{test}/{name}": examples.accuracy_of(model)
        for test, examples in tests.items()
        for name, model in models.items()
    }


def accuracy_table(lists: ns.WordLists, seeds: int) -> str:
    trial = partial(accuracies, lists, common_words(lists.alphabet), Lingua())
    row = ns.sweep(trial, seeds=seeds)[0]
    tests = dict.fromkeys(name.partition("/")[0] for name in row)
    sides = ("neuralsim", "lingua")
    cells = [[test, *(f"{row[f'{test}/{side}']:.1%}" for side in sides)] for test in tests]
    return markdown_table(["Test words", *sides], cells)


def speed_table(lists: ns.WordLists) -> str:
    training, test = lists.split(0)
    net, accurate, rough = ns.learn_words(training, 0), Lingua(), Lingua(is_accurate=False)
    order = np.random.default_rng(0).permutation(len(test.words))
    words = [test.words[place] for place in order]
    # lingua's own calls are timed, without the step that turns its answers into names.
    entries: dict[str, tuple[Any, Classifier]] = {
        "neuralsim, all words in one call": (net, net.classify),
        "lingua, all words in one call": (
            accurate,
            accurate.detector.detect_languages_in_parallel_of,
        ),
        "lingua in its low-accuracy mode, one call": (
            rough,
            rough.detector.detect_languages_in_parallel_of,
        ),
        "neuralsim, a call for each word": (net, lambda words: [net.classify([w]) for w in words]),
        "lingua, a call for each word": (
            accurate,
            lambda words: list(map(accurate.detector.detect_language_of, words)),
        ),
    }
    turns = [[_seconds(run, words) for _, run in entries.values()] for _ in range(ROUNDS)]
    cells = [
        [name, *(f"{len(words) / each:,.0f}" for each in seconds), f"{test.accuracy_of(model):.1%}"]
        for (name, (model, _)), seconds in zip(entries.items(), np.min(turns, axis=0), strict=True)
    ]
    header = ["From raw strings", "Words a second", "Words a CPU second", "Right"]
    return markdown_table(header, cells)


def _seconds(run: Classifier, words: list[str]) -> Any:
    """The best time on the clock and on all threads together. Load barely moves the second."""
    found, end = [], time.perf_counter() + SECONDS_A_TURN
    while time.perf_counter() < end:
        start = time.process_time()
        found.append((seconds_of(partial(run, words)), time.process_time() - start))
    return np.min(found, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.words", description=__doc__)
    parser.add_argument("--english", type=Path, default=DICTIONARIES / "american-english-large")
    parser.add_argument("--norwegian", type=Path, default=DICTIONARIES / "bokmaal", help="Latin-1")
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    try:
        english, norwegian = ns.read_words(given.english), ns.read_words(given.norwegian, "latin-1")
        lists = ns.WordLists({"English": english, "Norwegian": norwegian}, skip_names=True)
        print(accuracy_table(lists, given.seeds), speed_table(lists), sep="\n\n")
    except (ImportError, OSError, ns.NeuralSimError) as error:
        parser.error(f"{error} (--help lists what is needed)")
    print(f"\n{hardware()}; {versions('neuralsim', 'lingua-language-detector', 'wordfreq')}.")


if __name__ == "__main__":
    main()
