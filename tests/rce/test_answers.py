import math
import tracemalloc
from collections import Counter

import numpy as np
import pytest

import neuralsim as ns

BASES = [ns.EuclideanDistance(), ns.ManhattanDistance(), ns.ChebyshevDistance()]


@pytest.fixture
def net(blobs):
    net = ns.RCENetwork(max_radius=2)
    ns.RCENetworkTrainer(net).train(*blobs)
    return net


@pytest.fixture
def queries():
    return np.random.default_rng(1).normal(0.5, 1.6, (400, 3))


def test_force_keeps_definite_answers_and_otherwise_follows_the_votes(net, queries):
    plain, forced = net.classify(queries), net.classify(queries, force=True)
    assert {ns.UNKNOWN, ns.AMBIGUOUS} < set(plain)
    spheres = [(p.center, p.radius, p.label) for p in net.prototypes]
    for query, answer, chosen in zip(queries, plain, forced, strict=True):
        votes, fired = Counter(), set()
        for center, radius, label in spheres:
            distance = math.dist(query, center)
            votes[label] += math.exp(-2.5 * (distance / radius) ** 2) / radius**2
            fired |= {label} if distance < radius else set()
        assert chosen == max(fired or votes, key=votes.get)
        assert answer in (chosen, ns.UNKNOWN, ns.AMBIGUOUS)


def test_probabilities_sum_to_one_and_favour_the_forced_answer(net, queries):
    shares = net.probabilities(queries)
    assert np.allclose(shares.sum(axis=1), 1) and shares.min() >= 0
    assert [net.labels[at] for at in shares.argmax(axis=1)] == net.classify(queries, force=True)


def test_force_gives_the_nearer_class_far_from_every_sphere(pair):
    assert pair.net.classify([[-1e9, 0], [1e9, 5]], force=True) == ["a", "b"]
    assert np.isfinite(pair.net.probabilities([[1e300, 1e300]])).all()


def test_an_untrained_network_says_what_it_lacks():
    with pytest.raises(ns.WiringError, match="train it"):
        ns.RCENetwork().classify([[0]])
    assert ns.RCENetwork(1).classify([[0]]) == [ns.UNKNOWN]
    with pytest.raises(ns.WiringError, match="no prototypes"):
        ns.RCENetwork(1, labels=["a"]).classify([[0]], force=True)


def test_a_bad_query_is_refused_with_its_row(pair):
    with pytest.raises(ns.DataError, match=r"row 1.*'y' is NaN"):
        pair.net.classify([[0, 0], [0, math.nan]])
    assert pair.net.classify([]) == []


def test_a_million_rows_need_no_table_of_distances(net, queries):
    rows = np.tile(queries, (2500, 1))
    expected = net.classify(queries, force=True)
    tracemalloc.start()
    answers = net.classify(rows, force=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert answers == expected * 2500
    assert peak < 100e6 < 8 * len(rows) * len(net.prototypes)


def test_explain_names_the_prototypes_behind_an_answer(pair):
    net = pair.net
    both, neither = net.explain([2.5, 0]), net.explain([0, 4])
    assert (both.answer, both.forced) == (ns.AMBIGUOUS, "b")
    assert both.firing == ((net["p1"], "b", 1.5, 3), (net["p0"], "a", 2.5, 3))
    assert (neither.answer, neither.firing, neither.nearest[0].distance) == (ns.UNKNOWN, (), 4)
    assert "fires:  p1 ('b') at distance 1.5, radius 3" in str(both)


def test_the_report_counts_every_kind_of_answer(pair):
    rows = [[0, 0], [0, 1], [5, 0], [2, 0], [9, 9], [9, 9], [4, 0], [0, 0]]
    truths = ["a", "a", "a", "b", "b", ns.COUNTEREXAMPLE, ns.COUNTEREXAMPLE, "unseen"]
    report = pair.net.report(rows, truths)
    assert (report.answered, report.accuracy) == (5 / 8, 2 / 5)
    assert (report.unknown, report.ambiguous) == (2 / 8, 1 / 8)
    assert report.truths == ("a", "b", "unseen", ns.COUNTEREXAMPLE)
    assert report.answers == ("a", "b", "unseen", ns.UNKNOWN, ns.AMBIGUOUS)
    table = [[2, 1, 0, 0, 0], [0, 0, 0, 1, 1], [1, 0, 0, 0, 0], [0, 1, 0, 1, 0]]
    assert report.confusion.tolist() == table
    assert str(ns.RCEReport.of(["a", "b"], truths, pair.net.classify(rows))) == str(report)
    assert pair.net.report(rows, truths, force=True).answered == 1
    assert math.isnan(pair.net.report([[9, 9]], ["a"]).accuracy)


@pytest.mark.parametrize("basis", BASES)
def test_removing_redundant_prototypes_changes_no_training_answer_and_leaves_none(basis):
    rng = np.random.default_rng(2)
    rows = rng.integers(0, 25, (400, 2))
    labels = (rows.sum(axis=1) + rng.integers(4, size=400) > 25).astype(int)
    net = ns.RCENetwork(basis=basis)
    trainer = ns.RCENetworkTrainer(net)
    trainer.train(rows, labels)
    answers, count = net.classify(rows), len(net.prototypes)
    removed = trainer.remove_redundant()
    assert removed and len(net.prototypes) == count - len(removed)
    assert ns.AMBIGUOUS in answers and net.classify(rows) == answers
    for prototype in net.prototypes:
        with net.clamped({prototype: 0}):
            assert net.classify(rows) != answers


def test_a_trainer_that_has_not_seen_the_samples_removes_nothing(net):
    with pytest.raises(ns.TrainingError, match="remember"):
        ns.RCENetworkTrainer(net).remove_redundant()


@pytest.mark.parametrize("basis", BASES)
def test_regions_are_the_answers_in_a_plane_and_outlines_are_their_edges(basis, blobs):
    net = ns.RCENetwork(list("uvw"), basis=basis, max_radius=2)
    ns.RCENetworkTrainer(net).train(*blobs)
    plane = net.regions(blobs[0], dimensions=("w", 0), at=[0, 0.7, 0], resolution=30)
    xs, ys = np.meshgrid(plane.xs, plane.ys)
    answers = np.array([*plane.labels, ns.AMBIGUOUS, ns.UNKNOWN], object)[plane.codes]
    points = np.stack([ys, np.full_like(xs, 0.7), xs], axis=-1).reshape(-1, 3)
    assert answers.ravel().tolist() == net.classify(points)
    power, inside = [2, 1, np.inf][BASES.index(basis)], np.zeros(xs.shape, bool)
    for each in plane.outlines:
        inside |= np.linalg.norm([xs - each.x, ys - each.y], power, axis=0) < each.radius
    assert np.array_equal(inside, plane.codes != -1)


@pytest.mark.parametrize(
    "view",
    [
        {"dimensions": (0, 0)},
        {"dimensions": (0, 3)},
        {"dimensions": ("p0", 1)},
        {"dimensions": 1},
        {"at": [0]},
        {"bounds": [(1, 0), (0, 1)]},
        {"resolution": 10**6},
    ],
)
def test_a_bad_view_is_refused_by_name(view, net):
    with pytest.raises(ns.NeuralSimError, match=next(iter(view))):
        net.regions(**view)


def test_the_plot_names_classes_and_regions_as_plain_text(tmp_path):
    net, rows = ns.RCENetwork(["$x$", "y"]), [[0, 0], [1, 1], [0, 2]]
    labels = ["_a", r"$\oops$", ns.COUNTEREXAMPLE]
    ns.RCENetworkTrainer(net).train(rows, labels, epochs=1)
    (axes,) = net.plot(rows, labels, tmp_path / "net.png", resolution=20).axes
    names = [text.get_text() for text in axes.get_legend().get_texts()]
    assert names == [r"\$\oops\$", "_a", "counterexample", "centre", "unknown", "ambiguous"]
    assert (tmp_path / "net.png").read_bytes().startswith(b"\x89PNG")


def test_a_network_without_prototypes_plots_as_unknown(tmp_path):
    net = ns.RCENetwork(2)
    net.plot(path=tmp_path / "empty.svg")
    assert (net.regions(resolution=4).codes == -1).all()


def test_the_plane_around_two_samples_shows_their_spheres_whole():
    net = ns.RCENetwork()
    history = ns.RCENetworkTrainer(net).train([[0, 0], [1, 0]], ["a", "b"])
    (left, right), (bottom, top) = net.regions(resolution=2).bounds
    assert left < -1 and right > 2 and bottom < -1 and top > 1
    assert ", converged" in repr(history)
    assert repr(net.explain([-0.5, 0])).startswith("'a'\n  fires:  p0 ('a') at distance 0.5")
