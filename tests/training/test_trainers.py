import _thread
import math
import os
import pickle
import random
import subprocess
import sys
import threading

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import neuralsim as ns
from neuralsim.training import descent

ROWS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(90, 2))
SIDES = (POINTS @ [1, 2] > 0.5).astype(int)

TRAINERS = {
    "default": ns.BackPropagationTrainer,
    "plain": lambda net: ns.BackPropagationTrainer(net, ns.SGD(0.5), batch_size=7),
    "momentum": lambda net: ns.BackPropagationTrainer(net, ns.SGD(0.1, 0.9, weight_decay=0.01)),
    "adam": lambda net: ns.BackPropagationTrainer(net, ns.Adam(0.05, weight_decay=0.01), clip=0.1),
    "rprop": lambda net: ns.BackPropagationTrainer(net, ns.RProp(weight_decay=0.01)),
    "balanced": lambda net: ns.BackPropagationTrainer(net, balanced=True),
    "numerical": lambda net: ns.NumericalGradientTrainer(net, ns.SGD(0.1, 0.5, weight_decay=0.01)),
    "perceptron": ns.PerceptronTrainer,
}
each_trainer = pytest.mark.parametrize("new_trainer", TRAINERS.values(), ids=TRAINERS)


def small(seed=0, **options):
    return ns.NeuralNetwork.layered([2, 4, 1], output=ns.SigmoidFunction(), seed=seed, **options)


@each_trainer
def test_the_loss_falls_and_frozen_values_keep_their_bits(new_trainer):
    net = small()
    held, zero = net.connection("hidden_0", "output_0"), net.connection("input_0", "hidden_1")
    held.frozen, zero.weight = True, 0
    net["output_0"].bias, net["output_0"].bias_frozen = 0.1, True
    weight = held.weight
    history = new_trainer(net).train(POINTS, SIDES, epochs=30)
    assert history.loss[-1] < history.loss[0] / 2
    assert (held.weight, net["output_0"].bias, len(net.connections)) == (weight, 0.1, 12)


@each_trainer
def test_fifty_and_fifty_epochs_equal_a_hundred_with_a_pickle_between(new_trainer):
    whole, halved = new_trainer(small()), new_trainer(small())
    whole.train(POINTS, SIDES, epochs=100)
    halved.train(POINTS, SIDES, epochs=50)
    halved = pickle.loads(pickle.dumps(halved))
    halved.train(POINTS, SIDES, epochs=50)
    assert_array_equal(halved.net.parameters(), whole.net.parameters())


@each_trainer
def test_results_do_not_depend_on_chunks_or_callbacks(new_trainer, monkeypatch):
    whole, chunked = new_trainer(small()), new_trainer(small())
    expected = whole.train(POINTS, SIDES, epochs=3)
    monkeypatch.setattr(descent, "places_between_interrupts", lambda *_: 1)
    history = chunked.train(POINTS, SIDES, epochs=3, callback=lambda _: None, callback_every=11)
    assert_array_equal(chunked.net.parameters(), whole.net.parameters())
    assert_array_equal(history.hits, expected.hits)
    assert history.loss == expected.loss


@each_trainer
def test_a_loop_over_sample_equals_an_epoch_of_single_samples(new_trainer):
    looped, whole = new_trainer(small(labels=[0, 1])), new_trainer(small(labels=[0, 1]))
    whole.batch_size, whole.shuffle, whole.balanced = 1, False, False
    losses = [looped.sample(x, side) for x, side in zip(POINTS[:20], SIDES, strict=False)]
    assert whole.epoch(POINTS[:20], SIDES[:20]) == pytest.approx(np.mean(losses))
    assert_allclose(looped.net.parameters(), whole.net.parameters())


@each_trainer
def test_ctrl_c_ends_training_and_leaves_a_usable_network(new_trainer):
    trainer = new_trainer(small())
    trainer.train(POINTS, SIDES ^ (np.arange(90) % 5 == 0), epochs=1)
    before, timer = trainer.net.parameters(), threading.Timer(0.3, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        trainer.train(POINTS, SIDES ^ (np.arange(90) % 5 == 0), epochs=10**9)
    assert trainer.history.reason == "interrupted"
    assert (trainer.net.parameters() != before).any()
    assert math.isfinite(trainer.epoch(POINTS, SIDES))


@each_trainer
@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        ([[0, 0], [1, 1, 1]], [0, 1], "row 1 has 3 values"),
        ([[0, 0], [1, None]], [0, 1], "row 1.*None"),
        ([[0, 0], [1, math.nan]], ["a", "b"], "row 1.*NaN"),
        (ROWS, [0, 1, math.nan, 0], "row 2.*NaN"),
        (ROWS, [0, 1, None, 0], "row 2.*None"),
        (ROWS, ["a", "b", None, "a"], "row 2 is None"),
        (ROWS, ["a", "b", "c", "a"], "3 labels"),
        (ROWS, [0, 1, 2, 0], "row 2 is 2.*cannot reach"),
        (ROWS, [[0, 1]] * 4, "row 0 has 2 values.*1 output"),
        (ROWS, [0, 1], "4 samples but 2 targets"),
        ([], [], "no samples"),
    ],
)
def test_bad_data_is_refused_with_its_row_before_anything_changes(
    new_trainer, inputs, targets, message
):
    net = small()
    with pytest.raises(ns.DataError if "labels" not in message else ns.WiringError, match=message):
        new_trainer(net).train(inputs, targets)
    assert_array_equal(net.parameters(), small().parameters())
    assert net.labels is None


def test_a_bad_sample_is_refused_in_the_middle_of_a_loop_too():
    trainer = ns.BackPropagationTrainer(small())
    trainer.sample([0, 1], 1)
    before = trainer.net.parameters()
    for x, desired in [
        ([0, math.nan], 1),
        ([0, 1], 2),
        ([0, 1], math.nan),
        ([0], 1),
        ([0, 1], [1, 1]),
    ]:
        with pytest.raises(ns.DataError):
            trainer.sample(x, desired)
    assert_array_equal(trainer.net.parameters(), before)


class Swish(ns.ActivationFunction):
    def __call__(self, x):
        return x / (1 + math.exp(-x))


@pytest.mark.parametrize("hidden", [Swish(), ns.TanhFunction(), ns.SigmoidFunction()], ids=repr)
def test_xor_converges_untuned_for_at_least_95_of_100_seeds(hidden):
    converged = 0
    for seed in range(100):
        net = ns.NeuralNetwork.layered([2, 4, 1], hidden, ns.SigmoidFunction(), seed=seed)
        converged += ns.BackPropagationTrainer(net).train(ROWS, XOR, until_loss=0.001).converged
    assert converged >= 95


def test_a_perceptron_learns_and_but_says_that_xor_did_not_converge():
    net = ns.PerceptronNetwork(2, seed=0)
    assert ns.PerceptronTrainer(net).train(ROWS, [0, 0, 0, 1]).converged
    assert net.forward(ROWS).ravel().tolist() == [0, 0, 0, 1]
    history = ns.PerceptronTrainer(net).train(ROWS, XOR)
    assert not history.converged and "did not converge" in repr(history)


def test_the_perceptron_rule_is_rosenblatts():
    net = ns.PerceptronNetwork(2, seed=0)
    weights = net.parameters()
    for x, side in zip(np.c_[POINTS, np.ones(90)], SIDES, strict=True):
        weights += 0.25 * (side - (weights @ x >= 0)) * x
    ns.PerceptronTrainer(net, 0.25, shuffle=False).epoch(POINTS, SIDES)
    assert_allclose(net.parameters(), weights)


def test_a_hidden_neuron_without_inputs_contributes_and_its_bias_learns():
    net = ns.NeuralNetwork()
    net.add(ns.Neuron("constant", ns.TanhFunction(), bias=1))
    net.add(ns.Neuron("out"), output=True).bias_frozen = True
    net.connect("constant", "out", 1, frozen=True)
    assert net([]) == pytest.approx([math.tanh(1)])
    ns.BackPropagationTrainer(net, ns.SGD(1)).train([[]], [0.2], until_loss=1e-14)
    assert net["constant"].bias == pytest.approx(math.atanh(0.2), abs=1e-6)


def test_the_same_trainer_carries_on_after_a_neuron_is_removed():
    def elman():
        net = small()
        net.connect(net.hidden, net.hidden)
        return ns.BackPropagationTrainer(net, ns.SGD(0.1, momentum=0.9), batch_size=30)

    sequences, sides, trainer = POINTS.reshape(30, 3, 2), SIDES[::3], elman()
    before = trainer.net.parameters()
    trainer.epoch(sequences, sides)
    last_step, goner = trainer.net.parameters() - before, trainer.net.hidden[1]
    stays = [goner not in (each.source, each.target) for each in trainer.net.connections]
    stays += [each is not goner for each in trainer.net.neurons[2:]]
    trainer.net.remove(goner)
    gradient = trainer.loss_and_gradient(sequences, sides)[1]
    expected = trainer.net.parameters() + 0.9 * last_step[stays] - 0.1 * gradient
    trainer.epoch(sequences, sides)
    assert_allclose(trainer.net.parameters(), expected)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    "optimizer", [ns.SGD(1e6), ns.SGD(1e6, momentum=0.5), ns.SGD(1e30)], ids=repr
)
def test_divergence_names_the_epoch_and_keeps_the_last_finite_weights(optimizer, dtype):
    def trainer():
        net = ns.NeuralNetwork.layered([2, 3, 1], ns.LinearFunction(), seed=0, dtype=dtype)
        return ns.BackPropagationTrainer(net, optimizer, batch_size=1, shuffle=False)

    whole, singly = trainer(), trainer()
    with pytest.raises(ns.DivergenceError, match="in epoch 1"):
        whole.train(POINTS, POINTS[:, 0])
    with pytest.raises(ns.DivergenceError):
        for x in POINTS:
            last = singly.net.parameters()
            singly.sample(x, x[0])
    assert np.isfinite(last).all()
    assert_array_equal(whole.net.parameters(), last)


class Stairs(ns.ActivationFunction):
    def __call__(self, x):
        return math.floor(x)


@pytest.mark.parametrize("new_trainer", [ns.BackPropagationTrainer, ns.NumericalGradientTrainer])
@pytest.mark.parametrize(
    "flat",
    [
        ns.ThresholdFunction(),
        ns.SignFunction(),
        ns.StochasticFunction(),
        ns.DiscreteRBFFunction(1),
        Stairs(),
    ],
    ids=repr,
)
def test_training_through_a_flat_function_is_refused_by_name_until_it_is_frozen(flat, new_trainer):
    net = small()
    net["hidden_2"].activation = flat
    with pytest.raises(ns.TrainingError, match="'hidden_2'"):
        new_trainer(net).train(ROWS, XOR)
    net["hidden_2"].bias_frozen = True
    for connection in net["hidden_2"].inputs:
        connection.frozen = True
    history = new_trainer(net).train(POINTS, SIDES, epochs=20)
    assert history.loss[-1] < history.loss[0]


def test_one_seed_gives_one_result_in_any_process():
    code = """
import neuralsim as ns
net = ns.NeuralNetwork.layered([2, 4, 3], seed=7)
ns.BackPropagationTrainer(net, batch_size=1).train([[0, 1], [1, 0], [1, 1]], ["x", "yy", "z"], 5)
print(net.parameters().tolist(), net.labels)"""
    environments = [os.environ | {"PYTHONHASHSEED": seed} for seed in "12"]
    assert (
        len({subprocess.check_output([sys.executable, "-c", code], env=e) for e in environments})
        == 1
    )


def test_global_random_state_is_never_touched():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002

    before = states()
    ns.BackPropagationTrainer(small(None), balanced=True).train(ROWS, XOR, 3)
    assert states() == before


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-9), (5e5, 1e5), (1e6, 1), (-3e12, 1e12)])
def test_regression_answers_in_the_targets_own_units(offset, scale):
    targets = offset + scale * np.sin(POINTS @ [1, 0.5])
    net = ns.NeuralNetwork.layered([2, 16, 1], seed=0)
    history = ns.BackPropagationTrainer(net).train(POINTS, targets)
    assert np.abs(net.forward(POINTS).ravel() - targets).mean() < 0.05 * scale
    assert history.loss[-1] < 0.01 * scale**2 and math.isnan(history.accuracy[-1])


def test_labels_are_taken_sorted_from_the_first_training_and_then_enforced():
    net = ns.NeuralNetwork.layered([2, 3], seed=0)
    trainer = ns.BackPropagationTrainer(net)
    assert trainer.train(ROWS[1:], np.array([30, 10, 20]), until_accuracy=1).converged
    assert net.labels == (10, 20, 30) and net.classify(ROWS[1:]) == [30, 10, 20]
    with pytest.raises(ns.DataError, match="row 1 is 40"):
        trainer.train(ROWS[:2], [10, 40])


def test_labels_may_be_given_for_each_frame():
    net = ns.NeuralNetwork.layered([1, 2], seed=0)
    net.disconnect("input_0", "output_1")
    net.connect("input_0", "output_1", delayed=True)
    bits = [RNG.choice([-1, 1], (length, 1)) for length in (3, 5, 4, 6)]
    echoes = [[ns.NO_TARGET, *("up" if bit > 0 else "down" for bit in each[:-1])] for each in bits]
    assert ns.BackPropagationTrainer(net).train(bits, echoes, until_accuracy=1).converged
    assert net.classify([[[1], [-1]], [[-1], [1]]]) == ["up", "down"]


@pytest.mark.parametrize("optimizer", [ns.SGD(0.01), ns.Adam()], ids=repr)
def test_threads_change_no_bit_of_a_training_or_a_run(optimizer, monkeypatch):
    rows, results = RNG.normal(size=(300, 200)), []
    for threads in (1, 2, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        net = ns.NeuralNetwork.layered([200, 1500, 250, 3], seed=0)
        for neuron in net.hidden[::7]:
            neuron.activation = ns.SigmoidFunction()
        net.connect(net.inputs[:3], net.hidden[-3:], pattern="one_to_one")
        ns.BackPropagationTrainer(net, optimizer, batch_size=50).epoch(rows, rows[:, :3])
        net.connect(net.hidden[:900], net.hidden[:900])
        results.append(np.append(net.parameters(), net.run(rows)))
    assert_array_equal(results[0], results[1])
    assert_array_equal(results[0], results[2])


def test_numerical_training_in_float32_does_not_depend_on_where_a_call_ends():
    rows = np.random.default_rng(0).normal(size=(40, 2))
    nets = [ns.NeuralNetwork.layered([2, 3, 1], dtype="float32", seed=0) for _ in range(2)]
    for net, calls in zip(nets, ([4], [1, 3]), strict=True):
        trainer = ns.NumericalGradientTrainer(net)
        for epochs in calls:
            trainer.train(rows, rows[:, 0], epochs)
    assert nets[0].parameters().tolist() == nets[1].parameters().tolist()


def test_a_nudge_of_zero_is_refused_when_it_is_assigned():
    trainer = ns.NumericalGradientTrainer(ns.NeuralNetwork.layered([1, 1]))
    with pytest.raises(ns.SettingError, match="h must be"):
        trainer.h = 0
