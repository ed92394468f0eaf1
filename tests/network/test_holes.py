"""Layers that are dense but for scattered holes."""

import math

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import neuralsim as ns


def thinned(share, dtype="float64", hidden=ns.TanhFunction()):
    net = ns.NeuralNetwork.layered([21, 35, 19], hidden, seed=0, dtype=dtype)
    rng = np.random.default_rng(0)
    for connection in list(net.connections):
        if rng.random() < share:
            net.disconnect(connection.source, connection.target)
    return net


@pytest.mark.parametrize("share", [0.03, 0.5])
@pytest.mark.parametrize("count", [1, 40])
def test_outputs_agree_with_the_oracle(share, count):
    net, rows = thinned(share), np.random.default_rng(1).normal(size=(count, 21))
    expected = [oracle.outputs_by_frame(net, [row])[0] for row in rows]
    assert_allclose(net.forward(rows), expected, atol=1e-12)
    assert_allclose(net.forward(sparse.csr_array(rows)), expected, atol=1e-12)


@pytest.mark.parametrize("batch_size", [1, 40])
@pytest.mark.parametrize("clip", [None, 0.1])
def test_training_puts_no_weight_in_a_hole(batch_size, clip):
    net, rng = thinned(0.3), np.random.default_rng(1)
    rows, targets = rng.normal(size=(80, 21)), rng.normal(size=(80, 19))
    twin = net.copy()
    options = {"batch_size": batch_size, "shuffle": False, "clip": clip}
    ns.BackPropagationTrainer(net, ns.SGD(0.01), **options).epoch(rows, targets)

    trainer = ns.BackPropagationTrainer(twin)
    for at in range(0, 80, batch_size):
        batch = slice(at, at + batch_size)
        gradient = trainer.loss_and_gradient(rows[batch], targets[batch])[1]
        gradient *= min(1, (clip or math.inf) / np.linalg.norm(gradient))
        twin.assign(twin.parameters() - 0.01 * gradient)
    assert_allclose(net.parameters(), twin.parameters(), atol=1e-12)
    assert_allclose(net(rows[0]), oracle.outputs_by_frame(net, rows[:1])[0], atol=1e-12)


@pytest.mark.parametrize("count", [1, 40])
def test_infinity_does_not_cross_a_hole(count):
    net = thinned(0.3, hidden=ns.LinearFunction())
    net.hidden[0].inputs[0].weight = 1e308
    rows = np.full((count, 21), 10.0)
    expected = oracle.outputs_by_frame(net, rows[:1])[0]
    assert 0 < np.isfinite(expected).sum() < len(expected)
    assert_allclose(net.forward(rows), [expected] * count)


def test_a_memory_without_self_connections_steps_as_its_matrix():
    rng, net = np.random.default_rng(0), ns.NeuralNetwork()
    cells = net.add_layer(50, ns.TanhFunction(), output=True)
    weights, state = rng.normal(size=(50, 50)) * (1 - np.eye(50)), rng.normal(size=50)
    net.connect(cells, cells, weights)
    for cell in cells:
        net.disconnect(cell, cell)
    net.signals = state
    assert_allclose(net.step(), np.tanh(state @ weights), atol=1e-12)
