import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from random_networks import random_network, random_samples

import neuralsim as ns


def leaky(self_weight=0.5):
    net = ns.NeuralNetwork()
    net.add(ns.NeuronInput("x"))
    net.add(ns.Neuron("y"), output=True)
    net.connect("x", "y", 1)
    net.connect("y", "y", self_weight)
    return net


def noisy(seed, names=("a", "b", "c")):
    net = ns.NeuralNetwork(seed=seed)
    net.add(ns.NeuronInput("x"))
    for name in names:
        net.connect("x", net.add(ns.Neuron(name, ns.StochasticFunction(2)), output=True), 1)
    return net


@pytest.mark.parametrize("names", list(permutations("ab")))
def test_swapped_pair_exchanges_signals_in_any_order_of_adding(names):
    net = ns.NeuralNetwork()
    for name in names:
        net.add(ns.Neuron(name))
    net.connect(["a", "b"], ["b", "a"], 1, pattern="one_to_one")
    net["a"].signal = 1
    assert net.run(steps=2, record=["a", "b"]).tolist() == [[0, 1], [1, 0]]


def test_self_weight_halves_the_signal_at_each_step():
    net = leaky()
    assert [net.step([x])[0] for x in (1, 0, 0)] == [1, 0.5, 0.25]


def test_elman_loop_with_a_context_neuron_halves_it_at_each_frame():
    net = leaky()
    net.disconnect("y", "y")
    net.add(ns.Neuron("context"))
    net.connect("y", "context", 1, delayed=True)
    net.connect("context", "y", 0.5)
    assert [net.propagate([x])[0] for x in (1, 0, 0)] == [1, 0.5, 0.25]
    assert net([[1], [0], [0]]) == [0.25]


def test_inputs_hold_until_they_are_set_again():
    net = leaky()
    assert net.run([[1]], steps=2).ravel().tolist() == [1, 1.5]
    assert net.step() == [1.75]
    net["x"].signal = 0
    assert net.step() == [0.875]


def test_after_a_reset_a_network_behaves_like_a_fresh_copy():
    net = noisy(0)
    net.connect(net.outputs, net.outputs)
    fresh = net.copy()
    net.run([[1]], steps=1000)
    net.reset()
    assert_array_equal(net.run([[0.3]], steps=50), fresh.run([[0.3]], steps=50))


def test_noise_has_the_stated_probability_and_is_independent():
    net = noisy(1)
    for fired in (net.run([[1]], steps=20_000), net.forward(np.ones((20_000, 1)))):
        assert_allclose(fired.mean(axis=0), 1 / (1 + np.exp(-0.5)), atol=0.015)
        assert_allclose(np.corrcoef([*fired[1:].T, *fired[:-1].T]), np.eye(6), atol=0.03)


def test_noise_follows_the_seed_and_the_name_but_not_the_order_of_adding():
    def fired(net):
        return net.run([[0]], steps=64, record="a")

    assert_array_equal(fired(noisy(1)), fired(noisy(1, "cba")))
    assert (fired(noisy(1)) != fired(noisy(2))).any()
    stepped = noisy(1)
    assert_array_equal([stepped.step([0])[:1] for _ in range(64)], fired(noisy(1)))


@pytest.mark.parametrize(
    ("self_weight", "status", "period"),
    [(0.5, "settled", None), (-0.9, "settled", None), (-1, "oscillated", 2), (1, "ran out", None)],
)
def test_settle_says_how_it_ended(self_weight, status, period):
    result = leaky(self_weight).settle([1])
    assert (result.status, result.period, bool(result)) == (status, period, status == "settled")
    if result:
        assert result.outputs == pytest.approx([1 / (1 - self_weight)])


def test_a_signal_that_overflows_has_not_settled():
    assert leaky(1e200).settle([1], max_steps=50).status == "ran out"


def test_settle_finds_the_period_of_a_ring():
    net = ns.NeuralNetwork()
    ring = list(net.add_layer(7, ns.LinearFunction()))
    net.connect(ring, ring[1:] + ring[:1], 1, pattern="one_to_one")
    ring[0].signal = 1
    assert net.settle().period == 7


def test_an_unmarked_cycle_steps_but_is_named_by_frames_until_it_is_delayed():
    net = leaky()
    net.add(ns.Neuron("z"))
    net.connect(["y", "z"], ["z", "y"], 1, pattern="one_to_one")
    assert net.step([1]) == [1]
    for call in (net.propagate, net, lambda x: ns.BackPropagationTrainer(net).train([x], [0])):
        with pytest.raises(ns.CycleError, match="'y' -> 'z' -> 'y'"):
            call([1])
    assert len(net.delay_cycles()) == 2
    assert net([[1], [0], [0]]) == [1.25]


def test_clamps_nest_and_survive_a_reset():
    net = leaky()
    with net.clamped({"x": 2}):
        with net.clamped({"y": 0}):
            assert net.step([5]) == [0]
        net.reset()
        assert net.step([5]) == [2]
    assert net.step([5]) == [6]


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda n: pickle.loads(pickle.dumps(n))]
)
def test_a_copy_carries_on_alike_and_shares_nothing(duplicate):
    net = random_network(5, loops=True)
    net.run(np.ones((3, len(net.inputs))))
    twin = duplicate(net)
    assert_array_equal(twin.step(), net.step())
    before = net.parameters()
    twin.assign(before + 1)
    twin.reset()
    assert_array_equal(net.parameters(), before)
    assert net.signals.any()


def test_calls_that_leave_signals_alone_are_safe_from_many_threads():
    net = random_network(8)
    rows = random_samples(net, np.random.default_rng(0), 300)
    expected = net.copy().forward(rows)

    def ask(_):
        return np.array([net(row) for row in rows]), net.forward(rows)

    with ThreadPoolExecutor(6) as pool:
        for singly, together in pool.map(ask, range(12)):
            assert_allclose(singly, expected, atol=1e-12)
            assert_array_equal(together, expected)


def test_a_job_shared_between_threads_gives_the_same_bits_as_its_parts():
    net = ns.NeuralNetwork.layered([20, 100, 3], seed=0)
    rows = np.random.default_rng(0).normal(size=(64_000, 20))
    parts = [net.forward(part) for part in np.split(rows, 1000)]
    assert_array_equal(net.forward(rows), np.concatenate(parts))
