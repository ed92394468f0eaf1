"""The wiring is the one truth: an edit shows in the next answer and the next training."""

import gc
import math
import pickle
import weakref

import numpy as np
import pytest

import neuralsim as ns


def by_forward(net, rows):
    fired = [np.array(net.labels, object)[row > 0] for row in net.forward(rows)]
    return [
        each[0] if len(each) == 1 else ns.AMBIGUOUS if len(each) else ns.UNKNOWN for each in fired
    ]


def hand_made(net):
    neuron = net.add(ns.Neuron("own", ns.DiscreteRBFFunction(2), basis=ns.ManhattanDistance()))
    net.connect(net.inputs[::-1], neuron, weight=[4, 1])
    net.connect(neuron, "b", weight=0.5)


EDITS = {
    "radius": lambda net: setattr(net["p0"], "radius", 1),
    "activation's radius": lambda net: setattr(net["p0"].activation, "radius", 5),
    "activation": lambda net: setattr(net["p0"], "activation", ns.DifferentialRBFFunction(1)),
    "centre": lambda net: setattr(net["p0"], "center", [1, 2]),
    "weight": lambda net: setattr(net.connection("y", "p1"), "weight", 3),
    "basis": lambda net: setattr(net["p0"], "basis", ns.ChebyshevDistance()),
    "bias": lambda net: setattr(net["p0"], "bias", 1.5),
    "no prototype": lambda net: net.remove("p0"),
    "no output": lambda net: net.remove("a"),
    "no connection": lambda net: net.disconnect("y", "p0"),
    "added": lambda net: net.add_prototype([2, 4], "c", radius=2),
    "hand-made": hand_made,
    "inhibition": lambda net: net.connect("p0", "b", weight=-1),
    "output's bias": lambda net: setattr(net["a"], "bias", 0.5),
    "labels": lambda net: setattr(net, "labels", ["b", "a"]),
}
GRID = np.mgrid[-4:8:0.5, -6:6:0.5].reshape(2, -1).T


@pytest.mark.parametrize("edit", EDITS)
def test_classify_follows_an_edit_as_the_engine_does(edit, pair):
    before = pair.net.classify(GRID)
    EDITS[edit](pair.net)
    assert before != pair.net.classify(GRID) == by_forward(pair.net, GRID)
    assert set(pair.net.classify(GRID, force=True)) <= set(pair.net.labels)


@pytest.mark.parametrize("edit", sorted(set(EDITS) - {"activation", "inhibition", "output's bias"}))
def test_training_goes_on_from_an_edit(edit, pair):
    EDITS[edit](pair.net)
    rows = np.random.default_rng(0).uniform(-4, 7, (200, 2))
    labels = np.where(rows.sum(axis=1) > 3, "b", "new").tolist()
    assert pair.train(rows, labels).converged
    assert by_forward(pair.net, rows) == labels


@pytest.mark.parametrize("edit", ["activation", "inhibition", "output's bias"])
def test_a_network_that_is_no_longer_an_or_of_spheres_is_not_trained(edit, pair):
    EDITS[edit](pair.net)
    with pytest.raises(ns.TrainingError, match=r"'p0'|'a'"):
        pair.train([[9, 9]], ["c"])
    assert pair.net.labels == ("a", "b")


@pytest.mark.parametrize("clamp", [{"x": 4}, {"p0": 0}, {"p0": 1}, {"a": 0}, {"b": 1}])
def test_classify_honours_clamps(clamp, pair):
    before = pair.net.classify(GRID)
    with pair.net.clamped(clamp):
        assert before != pair.net.classify(GRID) == by_forward(pair.net, GRID)
    assert pair.net.classify(GRID) == before


def test_training_replaces_a_silenced_prototype_and_leaves_a_held_one(pair):
    with pair.net.clamped({"p0": 0}):
        assert [(each.kind, each.center) for each in pair.train().trace] == [("add", (0, 0))]
    with pair.net.clamped({"p1": 1}):
        assert [conflict.prototype for conflict in pair.train().conflicts] == ["p1"]
    assert pair.net["p1"].radius == 3


def test_training_sees_a_clamped_input_but_remembers_the_sample(pair):
    with pair.net.clamped({"y": 20}):
        pair.train([[9, 9]], ["c"])
    assert pair.net["p2"].center.tolist() == [9, 20]
    assert pair.remembered[0][-1].tolist() == [9, 9]


def test_a_removed_class_is_forgotten_and_a_renamed_one_is_not(pair):
    pair.net.remove("a")
    pair.net.labels = ["renamed"]
    assert not pair.train().trace and pair.remembered[1] == ["renamed"]
    assert [p.label for p in pair.net.prototypes] == [None, "renamed"]


def test_remembered_samples_follow_a_removed_input_but_not_a_new_one(pair):
    pair.net.remove("y")
    pair.train([[2]], ["c"])
    assert pair.net.classify([[0], [2], [4]]) == ["a", "c", "b"]
    pair.net.add(ns.NeuronInput("z"))
    with pytest.raises(ns.TrainingError, match="new input 'z'"):
        pair.train([[1, 1]], ["a"])


def test_prototypes_that_share_an_activation_shrink_alone(pair):
    pair.net["p1"].activation = pair.net["p0"].activation
    pair.train([[-1, 0]], [ns.COUNTEREXAMPLE])
    assert [p.radius for p in pair.net.prototypes] == [1, 3]


def test_a_radius_set_below_min_radius_does_not_grow(pair):
    pair.net.min_radius, pair.net["p0"].radius = 1, 0.5
    pair.train([[0.25, 0]], [ns.COUNTEREXAMPLE])
    assert pair.net["p0"].radius == 0.5


def test_new_settings_apply_to_new_prototypes(pair):
    pair.net.max_radius, pair.net.basis = 2, ns.ChebyshevDistance()
    pair.train([[20, 20], [21.5, 21.5]], ["c", "c"])
    assert [(p.radius, p.basis) for p in pair.net.prototypes[2:]] == [(2, ns.ChebyshevDistance())]


def test_a_copy_and_a_pickle_are_independent_networks(pair, spheres):
    for other in (pair.net.copy(), pickle.loads(pickle.dumps(pair.net))):
        assert spheres(other) == [([0, 0], 3, "a"), ([4, 0], 3, "b")] and other.max_radius == 3
        other["p0"].radius = 1
        assert (other.classify([[-2, 0]]), pair.net.classify([[-2, 0]])) == ([ns.UNKNOWN], ["a"])


def test_a_network_is_freed_after_classifying():
    net = ns.RCENetwork(1)
    prototype = weakref.ref(net.add_prototype([0], "a"))
    net.classify([[0]])
    del net
    gc.collect()
    assert prototype() is None


def test_labels_that_look_alike_or_like_a_neuron_each_get_an_output():
    net, labels = ns.RCENetwork(["x"]), [1, "1", "x", "", "p0"]
    ns.RCENetworkTrainer(net).train([[0], [1], [2], [3], [4]], labels)
    assert net.classify([[0], [1], [2], [3], [4]]) == labels


@pytest.mark.parametrize(
    "settings",
    [
        {"rate": 0},
        {"rate": 1.5},
        {"min_radius": 0},
        {"max_radius": math.nan},
        {"min_radius": 2, "max_radius": 1},
        {"basis": ns.WeightedSum()},
        {"basis": ns.ManhattanDistance},
    ],
)
def test_bad_settings_are_refused_whenever_they_are_set(settings):
    with pytest.raises(ns.NeuralSimError, match=next(iter(settings))):
        ns.RCENetwork(**settings)
    net = ns.RCENetwork()
    with pytest.raises(ns.NeuralSimError):
        for name, value in settings.items():
            setattr(net, name, value)


def test_a_centre_is_assigned_whole_and_checked(pair):
    with pytest.raises(ValueError, match="read-only"):
        pair.net["p0"].center[0] = 1
    with pytest.raises(ns.ShapeError, match="2 inputs"):
        pair.net["p0"].center = [1, 2, 3]
    with pytest.raises(ns.SettingError, match="finite"):
        pair.net.add_prototype([1, math.nan], "c")
    assert pair.net.labels == ("a", "b")
