"""Rows 13 and 14: growing an RCE network on the letter data, and classifying with it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import neuralsim as ns
from benchmarks.harness import Contender, Options, Outcome, race
from benchmarks.letters import Letters, letter_data
from benchmarks.peers import peer

UNKNOWN, AMBIGUOUS = -1, -2


def _grown(data: Letters) -> ns.RCENetwork:
    net = ns.RCENetwork()
    ns.RCENetworkTrainer(net).train(data.inputs, data.labels)
    return net


def _spheres(net: ns.RCENetwork) -> Any:
    """A row for each prototype: its centre, its radius and the place of its label."""
    labels = list(net.labels or ())
    return np.array([[*p.center, p.radius, labels.index(p.label)] for p in net.prototypes])


def _training(options: Options) -> Iterator[Outcome]:
    data = letter_data(options)
    ours = Contender("neuralsim", lambda: _grown(data), _spheres)
    classes = np.unique(data.labels, return_inverse=True)[1]
    work, floor = f"RCE training on {data.name}, float64", ns.RCENetwork().min_radius
    for skips, note in [(False, ""), (True, ", against a loop with our shortcut")]:
        loop = peer("rce_loops", "grow", data.inputs, classes, floor, skips)
        yield race(options, work + note, ours, [loop], target=10, agree=np.array_equal)


def _classifying(options: Options) -> Iterator[Outcome]:
    data = letter_data(options)
    net, rows = _grown(data), data.test_inputs
    codes = {label: place for place, label in enumerate(net.labels or ())}
    codes |= {ns.UNKNOWN: UNKNOWN, ns.AMBIGUOUS: AMBIGUOUS}
    ours = Contender(
        "neuralsim", lambda: net.classify(rows), lambda got: np.array([codes[a] for a in got])
    )
    faiss, work = peer("faiss", "classify", _spheres(net), rows), f"RCE `classify` on {data.name}"
    yield race(options, work, ours, [faiss], target=2, per=(len(rows), "row"), agree=_agree)


def _agree(ours: Any, theirs: Any) -> bool:
    """A search for one prototype cannot see that a second class fires; all else must be equal."""
    codes, sees_every_class = theirs
    is_excused = (ours == AMBIGUOUS) & (codes >= 0) & (not sees_every_class)
    return bool(((ours == codes) | is_excused).all())


ROWS = {"13": _training, "14": _classifying}
