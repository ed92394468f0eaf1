"""Křivka's study of 2003: its own protocol, and the same networks on strings they never saw."""

from collections.abc import Iterable, Sequence
from functools import partial
from random import Random
from typing import Any

from neuralsim import checks
from neuralsim.errors import DataError, TrainingError
from neuralsim.experiments.languages.catalogue import STUDIED, get_language
from neuralsim.experiments.languages.classifiers import METHODS, train_classifier
from neuralsim.experiments.languages.language import Language
from neuralsim.experiments.languages.prefilter import PreFilter, tally
from neuralsim.experiments.languages.recognizer.search import learn_recognizer
from neuralsim.experiments.results import SweepResult
from neuralsim.experiments.sweeps import sweep
from neuralsim.networks.network import NeuralNetwork

Languages = Iterable[str | Language]
Rows = tuple[list[str], list[bool]]

#: The accuracies that the study printed. Back-propagation "did not train" on a*b*.
PUBLISHED = {
    "backprop": {"anbncn": 0.85, "anbn": 0.81, "(ab)*": 0.76},
    "rce": {"anbncn": 1.0, "anbn": 1.0, "(ab)*": 0.82, "a*b*": 0.77},
}
STUDY_STRINGS, STUDY_LENGTH = 16, 12
UNSEEN_STRINGS, UNSEEN_LENGTH = 200, 35
REACH_STRINGS, REACH_LENGTH = 600, 1_000
RCE_GRID: dict[str, list[Any]] = {
    "rate": [1.0, 0.75, 0.5],
    "max_radius": [float("inf"), 4.0, 2.0],
    "order": ["given", "alternating", "distant"],
}


def reconstruction(
    languages: Languages = STUDIED, seeds: int = 30, n_jobs: int | None = None
) -> SweepResult:
    """The study's protocol: 16 strings of up to 12 symbols to train, and 16 more to test."""
    grid: dict[str, list[Any]] = {"language": _each(languages), "method": ["backprop", "rce"]}
    return sweep(_as_in_the_study, grid, seeds, n_jobs=n_jobs)


def on_unseen(
    languages: Languages = STUDIED,
    seeds: int = 30,
    n_jobs: int | None = None,
    strings: int = STUDY_STRINGS,
    methods: Sequence[str] = METHODS,
) -> SweepResult:
    """Train on so many `strings` of up to 35 symbols, and test on 200 that are not among them."""
    grid = {"language": _each(languages), "method": methods}
    return sweep(
        partial(_on_unseen, count=checks.whole("strings", strings, 2)), grid, seeds, n_jobs=n_jobs
    )


def rce_settings(
    languages: Languages = STUDIED,
    seeds: int = 30,
    n_jobs: int | None = None,
    strings: int = STUDY_STRINGS,
) -> SweepResult:
    """RCE's rate, radius and order on unseen strings. Each run averages over the languages."""
    run = partial(_rce_on_all, _each(languages), checks.whole("strings", strings, 2))
    return sweep(run, RCE_GRID, seeds, n_jobs=n_jobs)


def reach(
    languages: Languages = STUDIED, seeds: int = 10, n_jobs: int | None = None
) -> SweepResult:
    """`learn_recognizer` from 600 strings of up to 12 symbols, tested up to 1,000 symbols."""
    return sweep(_reach, {"language": _each(languages)}, seeds, n_jobs=n_jobs)


def unseen_split(language: Language, count: int, seed: int) -> tuple[Rows, Rows]:
    """Training and test rows, half members, drawn from two halves of the distinct strings."""
    random, size = Random(seed), max(count, UNSEEN_STRINGS)
    training: Rows = ([], [])
    test: Rows = ([], [])
    pools = []
    for sampler in (language.near_misses, language.members):
        pool = list(dict.fromkeys(sampler(size, UNSEEN_LENGTH, seed=random.getrandbits(64))))
        if len(pool) < 2:
            raise DataError(
                f"{language.name} has too few members or near misses of up to {UNSEEN_LENGTH} "
                "symbols to keep any unseen"
            )
        random.shuffle(pool)
        pools.append(pool)
    for half, ((strings, accepted), rows) in enumerate([(training, count), (test, UNSEEN_STRINGS)]):
        accepted += random.sample([row % 2 == 0 for row in range(rows)], rows)
        halves = [pool[half::2] for pool in pools]
        strings += [random.choice(halves[label]) for label in accepted]
    return training, test


def _each(languages: Languages) -> list[Language]:
    listed = [languages] if isinstance(languages, str | Language) else languages
    return [get_language(language) for language in listed]


def _as_in_the_study(language: Language, method: str, seed: int) -> dict[str, float]:
    known, labels = language.sample(STUDY_STRINGS, STUDY_LENGTH, seed=2 * seed)
    strings, truths = language.sample(STUDY_STRINGS, STUDY_LENGTH, seed=2 * seed + 1)
    options: dict[str, Any] = {"alphabet": language.alphabet, "max_length": STUDY_LENGTH}
    hidden = 30 if language.name == "anbncn" else 50
    net = train_classifier(known, labels, method, seed=seed, hidden=hidden, **options)
    guesses = PreFilter(net, language, confidence=0.5).guesses
    members = [string for string, truth in zip(strings, truths, strict=True) if truth]
    return {
        "training right": _shares(guesses(known), labels)["right"],
        "test right": _shares(guesses(strings), truths)["right"],
        "test members seen": sum(member in known for member in members) / len(members),
    }


def _on_unseen(language: Language, method: str, count: int, seed: int) -> dict[str, float]:
    return _tested(language, unseen_split(language, count, seed), method, seed=seed)


def _rce_on_all(
    languages: list[Language], count: int, seed: int, **settings: Any
) -> dict[str, float]:
    splits = [(language, unseen_split(language, count, seed)) for language in languages]
    runs = [_tested(*split, "rce", seed=seed, **settings) for split in splits]
    return {name: sum(run[name] for run in runs) / len(runs) for name in runs[0]}


def _tested(
    language: Language, split: tuple[Rows, Rows], method: str, **options: Any
) -> dict[str, float]:
    training, (strings, truths) = split
    net = train_classifier(
        *training, method, alphabet=language.alphabet, max_length=UNSEEN_LENGTH, **options
    )
    guesses = PreFilter(net, language, confidence=0.5).guesses(strings)
    return _shares([*map(bool, guesses)] if method == "rce-one-class" else guesses, truths)


def _shares(guesses: Sequence[bool | None], truths: list[bool]) -> dict[str, float]:
    report = tally(guesses, truths)
    counts = {
        "right": report.calls_saved - report.errors,
        "false YES": report.false_yes,
        "false NO": report.false_no,
        "don't know": report.parser_calls,
    }
    return {name: count / report.strings for name, count in counts.items()}


def recognizer_of(language: Language, seed: int) -> NeuralNetwork | None:
    """The recognizer that `reach` tests for this seed, or None if nothing fits."""
    training = language.sample(REACH_STRINGS, STUDY_LENGTH, seed=3 * seed)
    try:
        return learn_recognizer(*training, seed, alphabet=language.alphabet)
    except TrainingError:
        return None


def _reach(language: Language, seed: int) -> dict[str, float]:
    if (net := recognizer_of(language, seed)) is None:
        return {"exact": False, **dict.fromkeys(("errors", "states", "counters"), float("nan"))}
    errors = 0
    for offset, longest in enumerate((UNSEEN_LENGTH, REACH_LENGTH), 1):
        strings, truths = language.sample(400, longest, seed=3 * seed + offset)
        errors += tally(net.classify(strings), truths).errors
    sizes = {layer.name: len(layer) for layer in net.layers}
    return {"exact": errors == 0, "errors": errors} | {
        name: sizes.get(name, 0) for name in ("states", "counters")
    }
