"""The compiled rule against the rule as a textbook gives it."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest

import neuralsim as ns

BASES = [ns.EuclideanDistance(), ns.ManhattanDistance(), ns.ChebyshevDistance()]
PRECISIONS = ["float64", "float32"]


def distances(basis, point, centers):
    gaps = (point - np.array(centers, point.dtype).reshape(-1, len(point))).T
    if basis == ns.ChebyshevDistance():
        return abs(gaps).max(axis=0).tolist()
    if basis == ns.ManhattanDistance():
        return sum(abs(gap) for gap in gaps).tolist()
    return np.sqrt(sum(gap * gap for gap in gaps)).tolist()


def plain_rule(rows, labels, basis, rate=1.0, max_radius=math.inf, min_radius=1e-12):
    """The spheres as (centre, radius, label), and the hits of each pass."""
    centers, radii, owners, hits, has_changed = [], [], [], [], True
    while has_changed:
        has_changed = False
        for row, label in zip(rows, labels, strict=True):
            fired = set()
            for at, distance in enumerate(distances(basis, row, centers)):
                if distance < radii[at]:
                    fired.add(owners[at])
                    if owners[at] != label and max(rate * distance, min_radius) < radii[at]:
                        radii[at], has_changed = max(rate * distance, min_radius), True
            hits.append(fired == {label} - {ns.COUNTEREXAMPLE})
            if label not in fired and label is not ns.COUNTEREXAMPLE:
                centers.append(row.tolist())
                radii.append(max_radius)
                owners.append(label)
                has_changed = True
    return list(zip(centers, radii, owners, strict=True)), hits


def plain_answer(spheres, basis, point):
    found = distances(basis, point, [center for center, _, _ in spheres])
    return read({label for d, (_, r, label) in zip(found, spheres, strict=True) if d < r})


def read(fired):
    return fired.pop() if len(fired) == 1 else ns.AMBIGUOUS if fired else ns.UNKNOWN


def draw(rng, count, width, is_whole, dtype):
    shape = (count, width)
    return (rng.integers(0, 6, shape) if is_whole else rng.normal(0, 2, shape)).astype(dtype)


@pytest.mark.parametrize(
    ("basis", "dtype", "is_whole", "seed"),
    list(product(BASES, PRECISIONS, [True, False], range(3))),
)
def test_training_classify_and_step_agree_with_the_plain_rule(
    basis, dtype, is_whole, seed, spheres
):
    rng = np.random.default_rng([seed, basis.code, is_whole])
    settings = [{}, {"rate": 0.7}, {"rate": 0.9, "max_radius": 4.0, "min_radius": 1.1}][seed]
    width = int(rng.integers(2, 9))
    rows, queries = (draw(rng, count, width, is_whole, dtype) for count in (220, 80))
    labels = [["a", 7, "c", ns.COUNTEREXAMPLE][at] for at in rng.integers(4, size=len(rows))]
    net = ns.RCENetwork(basis=basis, dtype=dtype, **settings)
    history = ns.RCENetworkTrainer(net).train(rows, labels)

    expected, hits = plain_rule(rows, labels, basis, **settings)
    assert spheres(net) == expected
    assert history.converged and history.hits.tolist() == hits

    points = np.vstack([rows, queries])
    answers = [plain_answer(expected, basis, point) for point in points]
    assert net.classify(points) == answers
    for outputs in (net.forward(points), [net.run([point], steps=2)[1] for point in points]):
        assert [read(set(np.array(net.labels, object)[row > 0])) for row in outputs] == answers
    for point, answer in zip(points[::10], answers[::10], strict=True):
        net.step(point)
        assert read(set(np.array(net.labels, object)[net.step() > 0])) == answer

    for row, label, answer in zip(rows, labels, answers, strict=False):
        others = [other for other, its in zip(rows, labels, strict=True) if its != label]
        if min(distances(basis, row, others)) >= net.min_radius:
            assert answer == (ns.UNKNOWN if label is ns.COUNTEREXAMPLE else label)
    wrong = [
        row
        for row, (label, answer) in enumerate(zip(labels, answers, strict=False))
        if answer != (ns.UNKNOWN if label is ns.COUNTEREXAMPLE else label)
    ]
    assert [conflict.row for conflict in history.conflicts] == wrong


@pytest.mark.parametrize("dtype", PRECISIONS)
def test_a_radius_between_two_floats_of_the_network_is_kept_apart_from_both(dtype):
    net = ns.RCENetwork(1, dtype=dtype)
    prototype = net.add_prototype([0], "in", radius=1.0)
    assert net.classify([[1]]) == [ns.UNKNOWN]
    prototype.radius = math.nextafter(1, 2)
    assert net.classify([[1]]) == ["in"] and net([1]).tolist() == [1]


def test_identical_samples_with_different_labels_are_reported_and_ambiguous(caplog):
    net = ns.RCENetwork(min_radius=0.25, rate=0.5)
    history = ns.RCENetworkTrainer(net).train([[1, 1], [1, 1], [5, 5]], ["a", "b", "a"])
    assert history.converged
    assert [p.radius for p in net.prototypes[:2]] == [0.25, 0.25]
    assert history.conflicts == [(0, "a", "p1", "b", 0), (1, "b", "p0", "a", 0)]
    assert net.classify([[1, 1], [5, 5]]) == [ns.AMBIGUOUS, "a"]
    assert "2 samples cannot be told from another class" in caplog.text


def test_counterexamples_shrink_and_add_nothing():
    net = ns.RCENetwork()
    ns.RCENetworkTrainer(net).train([[5], [0], [-3]], [ns.COUNTEREXAMPLE, "yes", ns.COUNTEREXAMPLE])
    assert net.labels == ("yes",) and [p.radius for p in net.prototypes] == [3]
    assert net.classify([[2.9], [3]]) == ["yes", ns.UNKNOWN]


def test_counterexamples_alone_give_a_network_that_knows_nothing():
    net = ns.RCENetwork()
    assert ns.RCENetworkTrainer(net).train([[1, 2]], [ns.COUNTEREXAMPLE]).converged
    assert net.classify([[1, 2]]) == [ns.UNKNOWN]


def test_training_ends_when_distances_overflow():
    net, rows = ns.RCENetwork(), [[1e308, 0], [-1e308, 0], [0, 1e308]]
    assert ns.RCENetworkTrainer(net).train(rows, ["a", "b", "c"]).converged
    assert net.classify(rows) == ["a", "b", "c"]
    assert net.classify([[0, -1e308]], force=True)[0] in net.labels


def test_classes_take_turns_in_the_alternating_order():
    trainer = ns.RCENetworkTrainer(ns.RCENetwork(), "alternating")
    trainer.epoch(np.arange(6)[:, None], list("bbbaca"))
    assert trainer.trace.rows.tolist() == [0, 3, 4, 1, 5, 2]


def test_the_distant_order_takes_the_sample_farthest_from_those_taken():
    trainer = ns.RCENetworkTrainer(ns.RCENetwork(), "distant")
    trainer.epoch([[1], [0], [10], [4], [0]], list("aabba"))
    assert trainer.trace.rows.tolist() == [2, 1, 3, 0, 4]


def test_the_seed_governs_the_shuffled_order(blobs):
    def rows(seed):
        trainer = ns.RCENetworkTrainer(ns.RCENetwork(), "shuffled", seed=seed)
        return trainer.train(*blobs, epochs=1).trace.rows.tolist()

    assert rows(1) == rows(1) != rows(2)
    assert sorted(rows(1)) == list(range(150))


@pytest.mark.parametrize("order", ["shuffled", "alternating", "distant"])
def test_every_order_learns_every_sample(order, blobs):
    net = ns.RCENetwork(seed=0)
    ns.RCENetworkTrainer(net, order).train(*blobs)
    assert net.classify(blobs[0]) == blobs[1].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_a_prototype_wired_by_hand_answers_for_its_output(seed):
    net = ns.RCENetwork(max_radius=1, seed=seed)
    ns.RCENetworkTrainer(net).train(pd.DataFrame({"u": [0], "v": [0]}), ["a"])
    prototype = net.add(ns.NeuronRCE("far", radius=2))
    net.connect(["u", "v"], prototype, weight=[5, 9])
    net.connect(prototype, net.outputs[0])
    assert net.classify(pd.DataFrame({"v": [9, 5], "u": [5, 9]})) == ["a", ns.UNKNOWN]
