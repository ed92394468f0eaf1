"""Targets that could be read in two ways, and rows that are held back."""

import math

import numpy as np
import pytest

import neuralsim as ns

ROWS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def test_a_lone_tanh_has_no_classes_until_it_has_labels():
    net = ns.NeuralNetwork.layered([2, 4, 1], output=ns.TanhFunction(), seed=0)
    with pytest.raises(ns.WiringError, match="no labels"):
        net.classify(ROWS)
    net.labels = [0, 1]
    with pytest.raises(ns.DataError, match="flat list"):
        ns.BackPropagationTrainer(net).train(ROWS, np.array(XOR)[:, None])
    ns.BackPropagationTrainer(net).train(ROWS, XOR)
    assert net.classify(ROWS) == XOR


def test_a_sign_perceptron_answers_in_its_own_signals():
    net = ns.PerceptronNetwork(2, activation=ns.SignFunction(), seed=0)
    ns.PerceptronTrainer(net).train(ROWS, [-1, 1, 1, 1])
    assert net.classify(ROWS) == [-1, 1, 1, 1]


def test_a_perceptron_explains_the_update_that_it_makes():
    net = ns.PerceptronNetwork(2)
    net.assign([1, 1, 0])
    update = ns.PerceptronTrainer(net, learning_rate=0.25).explain([1, 2], 0)
    assert [row.new for row in (*update.connections, *update.biases)] == [0.75, 0.5, -0.25]


def test_whole_labels_for_as_many_frames_as_outputs_are_labels():
    sequences, found = np.random.default_rng(0).normal(size=(2, 3, 1)), []
    for labels in ([0, 1, 2], ["a", "b", "c"]):
        net = ns.NeuralNetwork.layered([1, 2, 3], seed=0, labels=labels)
        net.connect(net.hidden, net.hidden)
        targets = [[labels[i] for i in row] for row in ([0, 1, 2], [2, 2, 1])]
        found.append(ns.BackPropagationTrainer(net).loss_and_gradient(sequences, targets)[0])
    assert found[0] == found[1]


@pytest.mark.parametrize("seed", range(4))
def test_a_bad_row_keeps_its_number_when_a_share_is_held_back(seed):
    rows, labels = [*ROWS, [1, math.nan], *ROWS], list("abababaaa")
    for trainer in (
        ns.BackPropagationTrainer(ns.NeuralNetwork.layered([2, 2], seed=seed)),
        ns.RCENetworkTrainer(ns.RCENetwork(seed=seed)),
    ):
        with pytest.raises(ns.DataError, match=r"^in row 4,"):
            trainer.train(rows, labels, validation=0.4)
        with pytest.raises(ns.DataError, match=r"validation rows, in row 4,"):
            trainer.train(ROWS, labels[:4], validation=(rows, labels))


@pytest.mark.parametrize("seed", range(8))
def test_no_class_is_held_back_whole(seed):
    net = ns.NeuralNetwork.layered([2, 3], seed=seed)
    ns.BackPropagationTrainer(net).train(ROWS * 3, list("aaaaabbbbbbc"), 1, validation=0.5)
    assert net.labels == ("a", "b", "c")


@pytest.mark.parametrize("sizes", [(1000, 0.1), (1, 1000)])
def test_a_trainer_goes_on_to_targets_of_another_size(sizes):
    net = ns.NeuralNetwork.layered([1, 4, 1], seed=0)
    trainer, inputs = ns.BackPropagationTrainer(net), np.array([-1, 0, 1])
    for size in sizes:
        trainer.train(inputs, size * (inputs + 2))
    assert net.forward(inputs).ravel() == pytest.approx(size * (inputs + 2), rel=0.02)


@pytest.mark.parametrize(("no", "yes"), [("no", "yes"), (0, 1)])
def test_a_sample_without_a_target_is_neither_right_nor_wrong(no, yes):
    net = ns.NeuralNetwork.layered([1, 1], output=ns.SigmoidFunction())
    net.assign([5, 0])
    rows, targets = [[-1], [1], [1], [1], [1]], [no, no, yes, ns.NO_TARGET, ns.NO_TARGET]
    trainer = ns.BackPropagationTrainer(net, ns.SGD(1e-9), seed=0)
    history = trainer.train(rows, targets, epochs=2, validation=(rows, targets))
    assert history.accuracy == history.validation_accuracy == [2 / 3, 2 / 3]
    assert (len(history.hits), history.hits.sum()) == (6, 4)
