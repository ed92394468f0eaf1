from itertools import pairwise

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from random_networks import has_delays, random_edit, random_network, random_samples
from scipy import sparse

import neuralsim as ns

seeds = st.integers(0, 2**32 - 1)
dtypes = st.sampled_from(["float64", "float32"])


def assert_agrees(actual, expected, net):
    tolerance = 1e-9 if net.dtype == "float64" else 2e-4
    assert np.asarray(actual).dtype == net.dtype
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def expected_frames(net, samples, clamps=None):
    sequences = samples if has_delays(net) else [[x] for x in samples]
    return [oracle.outputs_by_frame(net, sequence, clamps) for sequence in sequences]


@given(seeds, st.booleans(), dtypes, st.sampled_from([1, 3, 11, 40]))
def test_forward_and_call_agree_with_the_oracle(seed, loops, dtype, count):
    net = random_network(seed, loops=loops, dtype=dtype)
    samples = random_samples(net, np.random.default_rng(seed), count)
    expected = expected_frames(net, samples)
    assert_agrees(net.forward(samples), [frames[-1] for frames in expected], net)
    assert_agrees(net(samples[-1]), expected[-1][-1], net)
    assert_agrees(net(samples[0].tolist()), expected[0][-1], net)
    for frames, wanted in zip(net.forward(samples, every_frame=True), expected, strict=True):
        assert_agrees(frames, wanted, net)
    assert not net.signals.any()


@given(seeds, st.booleans(), dtypes)
def test_step_and_run_agree_with_the_oracle(seed, loops, dtype):
    net = random_network(seed, loops=loops, dtype=dtype)
    twin, signals, expected = net.copy(), oracle.rest(net), []
    rows = np.random.default_rng(seed).normal(size=(3, len(net.inputs)))
    for x in [*rows, None, None]:
        signals = oracle.step(net, signals, x)
        expected.append([signals[neuron] for neuron in net.neurons])
        assert_agrees(net.step(x), [signals[output] for output in net.outputs], net)
        assert_agrees(net.signals, expected[-1], net)
    assert_agrees(twin.run(rows, steps=5, record=twin.neurons), expected, net)


@given(seeds, st.booleans(), dtypes)
def test_propagate_agrees_with_the_oracle(seed, loops, dtype):
    net = random_network(seed, loops=loops, dtype=dtype)
    rows = np.random.default_rng(seed).normal(size=(4, len(net.inputs)))
    expected = oracle.outputs_by_frame(net, rows)
    assert_agrees(net.propagate(rows[0]), expected[0], net)
    assert_agrees(net.propagate(rows[1:]), expected[1:], net)


@given(seeds, st.booleans())
def test_every_edit_takes_effect_at_the_next_call(seed, loops):
    net, rng = random_network(seed, loops=loops), np.random.default_rng(seed)
    signals = oracle.rest(net)
    for _ in range(6):
        samples, x = random_samples(net, rng, 1), rng.normal(size=len(net.inputs))
        assert_agrees(net(samples[0]), expected_frames(net, samples)[0][-1], net)
        signals = oracle.step(net, oracle.rest(net) | signals, x)
        assert_agrees(net.step(x), [signals[output] for output in net.outputs], net)
        random_edit(net, rng)


@given(seeds, st.booleans())
def test_clamps_hold_in_every_call(seed, loops):
    net, rng = random_network(seed, loops=loops), np.random.default_rng(seed)
    clamps = {net.neurons[i]: rng.normal() for i in rng.integers(len(net.neurons), size=3)}
    samples, x = random_samples(net, rng, 7), rng.normal(size=len(net.inputs))
    with net.clamped(clamps):
        assert_agrees(
            net.forward(samples), [f[-1] for f in expected_frames(net, samples, clamps)], net
        )
        signals = oracle.step(net, oracle.rest(net, clamps), x, clamps)
        net.step(x)
        assert_agrees(net.signals, [signals[neuron] for neuron in net.neurons], net)
    assert_agrees(net(samples[0]), expected_frames(net, samples[:1])[0][-1], net)


@given(seeds, st.booleans(), dtypes)
def test_sparse_rows_give_what_dense_ones_do(seed, loops, dtype):
    net, rng = random_network(seed, loops=loops, dtype=dtype), np.random.default_rng(seed)
    dense = [rows * (rng.random(rows.shape) < 0.3) for rows in random_samples(net, rng, 20)]
    thin = (
        [sparse.csr_array(rows) for rows in dense] if loops else sparse.coo_array(np.array(dense))
    )
    assert_agrees(net.forward(thin), net.forward(dense), net)


@pytest.mark.parametrize("sizes", [[1, 1], [300, 1], [5000, 2], [7, 128, 3], [130, 257, 65, 2]])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("count", [2, 33, 1500])
def test_layers_of_any_shape_match_numpy(sizes, dtype, count):
    net = ns.NeuralNetwork.layered(sizes, output=ns.TanhFunction(), seed=0, dtype=dtype)
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(count, sizes[0])) * (rng.random((count, sizes[0])) < 0.1)
    expected, weights = rows, net.parameters()
    for sources, targets in pairwise(sizes):
        matrix, weights = np.split(weights, [sources * targets])
        expected = np.tanh(expected @ matrix.reshape(sources, targets))
    assert_agrees(net.forward(rows), expected, net)
    assert_agrees(net.forward(sparse.csr_matrix(rows)), expected, net)
