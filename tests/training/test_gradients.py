import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from random_networks import Wave, has_delays, random_network, random_samples
from scipy import sparse
from scipy.special import expit, log_softmax

import neuralsim as ns

seeds = st.integers(0, 2**32 - 1)


def central_differences(net, loss, places, h=1e-6):
    start, slopes = net.parameters(), []
    for place in places:
        values = []
        for sign in (1, -1):
            net.assign(start + sign * h * (np.arange(len(start)) == place))
            values.append(loss())
        slopes.append((values[0] - values[1]) / (2 * h))
    net.assign(start)
    return slopes


def assert_gradient_agrees(trainer, inputs, targets, loss, rng):
    value, gradient = trainer.loss_and_gradient(inputs, targets)
    assert value == pytest.approx(loss(), rel=1e-9)
    places = rng.permutation(len(gradient))[:25]
    assert_allclose(gradient[places], central_differences(trainer.net, loss, places), atol=2e-6)


@given(seeds, st.booleans(), st.sampled_from([1, 3, 20, 45]))
def test_gradient_agrees_with_central_differences(seed, loops, count):
    net, rng = random_network(seed, loops=loops, smooth=True), np.random.default_rng(seed)
    inputs, targets = (
        random_samples(net, rng, count),
        rng.uniform(0, 0.5, (count, len(net.outputs))),
    )

    def loss():
        return ((net.forward(inputs) - targets) ** 2).sum() / 2 / count

    assert_gradient_agrees(ns.BackPropagationTrainer(net), inputs, targets, loss, rng)


@given(seeds, st.sampled_from([1, 20]))
def test_targets_at_every_frame_with_gaps_and_clamps(seed, count):
    net, rng = random_network(seed, loops=True, smooth=True), np.random.default_rng(seed)
    inputs = random_samples(net, rng, count)
    numbers = [rng.uniform(0, 0.5, (len(each), len(net.outputs))) for each in inputs]
    asked = [rng.random(each.shape) < 0.7 for each in numbers]
    asked[0][0, 0] = True
    targets = [np.where(a, n, ns.NO_TARGET).tolist() for a, n in zip(asked, numbers, strict=True)]

    def loss():
        rows = zip(net.forward(inputs, every_frame=True), numbers, asked, strict=True)
        return sum((((y - t) * a) ** 2).sum() for y, t, a in rows) / 2 / count

    with net.clamped({net.neurons[rng.integers(len(net.neurons))]: 0.3}):
        assert_gradient_agrees(ns.BackPropagationTrainer(net), inputs, targets, loss, rng)


def binary(p, t):
    return -(t * np.log(p) + (1 - t) * np.log(1 - p)).sum()


@pytest.mark.parametrize("count", [2, 37])
@pytest.mark.parametrize(
    ("output", "loss", "formula"),
    [
        (ns.LinearFunction(), None, lambda y, t: -(t * log_softmax(y, axis=1)).sum()),
        (ns.LinearFunction(), ns.BinaryCrossEntropy(), lambda y, t: binary(expit(y), t)),
        (ns.LinearFunction(), ns.SquaredError(), lambda y, t: ((y - t) ** 2).sum() / 2),
        (ns.SigmoidFunction(1.7), None, binary),
        (ns.PiecewiseLinearFunction(-9, 9), None, binary),
        (ns.TanhFunction(), None, lambda y, t: ((y - (2 * t - 1)) ** 2).sum() / 2),
    ],
)
def test_each_loss_is_its_textbook_formula(output, loss, formula, count):
    net = ns.NeuralNetwork.layered([5, 7, 3], output=output, seed=1, labels=["a", "b", "c"])
    net.connect(net.outputs[0], net.outputs[2])
    rng = np.random.default_rng(0)
    rows, classes = rng.normal(size=(count, 5)), rng.integers(3, size=count)
    trainer, labels = ns.BackPropagationTrainer(net, loss=loss), [net.labels[i] for i in classes]
    expected = lambda: formula(net.forward(rows), np.eye(3)[classes]) / count  # noqa: E731
    assert_gradient_agrees(trainer, rows, labels, expected, rng)


@given(seeds, st.booleans(), st.sampled_from([1, 32]), st.sampled_from(["float64", "float32"]))
def test_plain_descent_moves_against_the_gradient(seed, loops, batch, dtype):
    net = random_network(seed, loops=loops, smooth=True, dtype=dtype)
    rng = np.random.default_rng(seed)
    for neuron in (*net.hidden, *net.outputs):
        neuron.bias_frozen = False
    inputs, targets = (
        random_samples(net, rng, batch),
        rng.uniform(0, 0.5, (batch, len(net.outputs))),
    )
    trainer = ns.BackPropagationTrainer(net, ns.SGD(0.3), batch_size=batch)
    loss, gradient = trainer.loss_and_gradient(inputs, targets)
    expected = net.parameters() - 0.3 * gradient
    assert trainer.epoch(inputs, targets) == pytest.approx(loss, rel=1e-5)
    assert_allclose(net.parameters(), expected, atol=1e-12 if dtype == "float64" else 1e-5)


@given(seeds)
def test_sequences_of_different_lengths_do_not_disturb_each_other(seed):
    net, rng = random_network(seed, loops=True, smooth=True), np.random.default_rng(seed)
    for neuron in (*net.hidden, *net.outputs):
        if isinstance(neuron.activation, Wave):  # Its numerical slope would magnify rounding.
            neuron.activation = ns.TanhFunction()
    inputs, targets = random_samples(net, rng, 9), rng.uniform(0, 0.5, (9, len(net.outputs)))
    find = ns.BackPropagationTrainer(net).loss_and_gradient
    alone = np.mean([find([x], [t])[1] for x, t in zip(inputs, targets, strict=True)], axis=0)
    assert has_delays(net)
    assert_allclose(find(inputs, targets)[1], alone, atol=1e-12)
    assert_allclose(find(inputs[::-1], targets[::-1])[1], alone, atol=1e-12)


@pytest.mark.parametrize("sizes", [[40, 3], [3000, 2], [70, 130, 65, 4]])
@pytest.mark.parametrize("batch", [1, 50])
def test_sparse_rows_train_like_dense_ones(sizes, batch):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(120, sizes[0])) * (rng.random((120, sizes[0])) < 0.05)
    targets, nets = rng.normal(size=(120, sizes[-1])), []
    for inputs in (rows, sparse.csr_array(rows)):
        nets.append(ns.NeuralNetwork.layered(sizes, seed=0))
        ns.BackPropagationTrainer(nets[-1], ns.SGD(0.002), batch_size=batch).epoch(inputs, targets)
    assert_allclose(nets[0].parameters(), nets[1].parameters(), atol=1e-12)


@pytest.mark.parametrize("count", [1, 12])
def test_truncation_treats_the_state_before_the_window_as_given(count):
    net = ns.NeuralNetwork.layered([2, 5, 1], seed=0)
    net.connect(net.hidden, net.hidden)
    rng = np.random.default_rng(0)
    sequence, signals = rng.normal(size=(8, 2)), oracle.rest(net)
    for x in sequence[:5]:
        signals = oracle.frame(net, signals, x)

    def loss():
        state = signals
        for x in sequence[5:]:
            state = oracle.frame(net, state, x)
        return (state[net.outputs[0]] - 0.4) ** 2 / 2

    trainer = ns.BackPropagationTrainer(net, truncation=3)
    assert_gradient_agrees(trainer, [sequence] * count, [0.4] * count, loss, rng)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("central", "tolerance"), [(False, 1e-5), (True, 1e-8)])
def test_numerical_gradient_agrees_with_the_exact_one(central, tolerance, dtype):
    net, rng = random_network(3, loops=True, smooth=True, dtype=dtype), np.random.default_rng(0)
    twin = random_network(3, loops=True, smooth=True)
    twin.assign(net.parameters())
    inputs = [each.astype(dtype) for each in random_samples(net, rng, 6)]
    targets = rng.uniform(0, 0.5, (6, len(net.outputs))).astype(dtype)
    numerical = ns.NumericalGradientTrainer(net, central=central).loss_and_gradient(inputs, targets)
    exact = ns.BackPropagationTrainer(twin).loss_and_gradient(inputs, targets)
    assert_allclose(numerical[1], exact[1], atol=tolerance)


@pytest.mark.parametrize("optimizer", [ns.SGD(0.05), ns.Adam(0.01)], ids=repr)
def test_a_long_run_of_single_samples_equals_its_short_parts(optimizer):
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(size=(1200, 5)), rng.random((1200, 3))
    whole, parts = (ns.NeuralNetwork.layered([5, 7, 3], seed=0) for _ in range(2))
    ns.BackPropagationTrainer(whole, optimizer, batch_size=1, shuffle=False).epoch(rows, targets)
    trainer = ns.BackPropagationTrainer(parts, optimizer, batch_size=1, shuffle=False)
    for first in range(0, 1200, 400):
        trainer.epoch(rows[first : first + 400], targets[first : first + 400])
    assert whole.parameters().tolist() == parts.parameters().tolist()
