import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from random_networks import random_network, random_samples

import neuralsim as ns

WORDS, TONGUES = ["the", "og", "with", "ikke", "which", "på"], ["en", "no"] * 3


def word_network():
    return ns.NeuralNetwork.layered([29, 3, 2], transformer=ns.LetterFrequencyTransformer(), seed=0)


@pytest.mark.parametrize(("seed", "loops"), [(1, False), (2, True), (3, True)])
def test_an_empty_subclass_of_the_unit_gives_the_same_result(seed, loops):
    class Same(ns.BackPropagationUnit):
        pass

    nets = [random_network(seed, loops=loops, smooth=True) for _ in range(2)]
    inputs = random_samples(nets[0], np.random.default_rng(0), 40)
    for net, unit in zip(nets, (ns.BackPropagationUnit, Same), strict=True):
        ns.BackPropagationTrainer(net, unit=unit).train(
            inputs, np.full((40, len(net.outputs)), 0.3), 2
        )
    assert_array_equal(nets[0].parameters(), nets[1].parameters())


def test_a_unit_sees_its_deltas_and_may_send_the_error_over_other_weights():
    class Ones(ns.BackPropagationUnit):
        def send_back(self):
            super().send_back(np.ones(len(self.connections)))

    net = ns.NeuralNetwork.layered([1, 2, 1], ns.LinearFunction())
    net.assign([1, 2, 3, 4, 0, 0, 0])
    trainer = ns.BackPropagationTrainer(net, unit=Ones)
    _, gradient = trainer.loss_and_gradient([[1]], [10])
    assert [unit.neurons for unit in trainer.units] == [net.hidden, net.outputs]
    assert [unit.deltas.tolist() for unit in trainer.units] == [[[1, 1]], [[1]]]
    assert gradient.tolist() == [1, 1, 1, 2, 1, 1, 1]
    assert trainer.units[1].gradients.tolist() == [1, 2, 1]


def test_an_overridden_sample_is_called_with_vectors_and_numbers():
    class Watching(ns.BackPropagationTrainer):
        def sample(self, x, desired):
            seen.append((x.shape, desired.tolist()))
            return super().sample(x, desired)

    seen, watching = [], Watching(word_network(), shuffle=False)
    stock = ns.BackPropagationTrainer(word_network(), batch_size=1, shuffle=False)
    assert_allclose(watching.train(WORDS, TONGUES, 2).loss, stock.train(WORDS, TONGUES, 2).loss)
    assert seen == [((29,), [1, 0]), ((29,), [0, 1])] * 6
    assert_allclose(watching.net.parameters(), stock.net.parameters())
    assert watching.net.classify(["og"]) == stock.net.classify(["og"])


def test_an_overridden_epoch_is_called_and_counted():
    class Twice(ns.BackPropagationTrainer):
        def epoch(self, inputs, targets):
            super().epoch(inputs, targets)
            return super().epoch(inputs, targets)

    twice, stock = Twice(word_network()), ns.BackPropagationTrainer(word_network())
    history = twice.train(WORDS, TONGUES, epochs=3)
    stock.train(WORDS, TONGUES, epochs=6)
    assert (history.epochs, history.samples) == (3, 36)
    assert_array_equal(twice.net.parameters(), stock.net.parameters())


def test_a_trainer_of_ones_own_gets_epochs_goals_and_a_history():
    class Delta(ns.Trainer):
        def sample(self, x, desired):
            error = desired - self.net(x)
            self.net.assign(self.net.parameters() + 0.2 * error * np.append(x, 1))

    net = ns.NeuralNetwork.layered([2, 1], seed=0)
    history = Delta(net).train([[0, 0], [0, 1], [1, 0]], [1, 4, 3], until_loss=1e-12)
    assert history.converged
    assert_allclose(net.parameters(), [2, 3, 1], atol=1e-4)


def test_an_overridden_update_is_called_but_cannot_move_what_is_frozen():
    class Nudge(ns.Optimizer):
        def update(self, parameters, gradient):
            return parameters + 1

    net = ns.NeuralNetwork.layered([2, 1])
    net.assign([0, 0, 0])
    net.connections[0].frozen = True
    ns.BackPropagationTrainer(net, Nudge(), batch_size=1).epoch([[0, 1], [1, 0]], [0, 1])
    assert net.parameters().tolist() == [0, 2, 2]


def textbook_sgd(p, g, state, t):
    state["v"] = 0.9 * state.get("v", 0) + g
    return p * (1 - 0.1 * 0.01) - 0.1 * state["v"]


def textbook_adam(p, g, state, t):
    state["m"] = 0.9 * state.get("m", 0) + 0.1 * g
    state["v"] = 0.999 * state.get("v", 0) + 0.001 * g * g
    return p - 0.1 * state["m"] / (1 - 0.9**t) / (np.sqrt(state["v"] / (1 - 0.999**t)) + 1e-8)


def textbook_rprop(p, g, state, t):
    turn = np.sign(g * state.get("g", 0))
    state["size"] = state.get("size", 0.1) * np.select([turn > 0, turn < 0], [1.2, 0.5], 1)
    state["g"] = np.where(turn < 0, 0, g)
    return p - np.sign(state["g"]) * state["size"]


@pytest.mark.parametrize(
    ("optimizer", "textbook"),
    [
        (ns.SGD(0.1, 0.9, 0.01), textbook_sgd),
        (ns.Adam(0.1), textbook_adam),
        (ns.RProp(0.1), textbook_rprop),
    ],
)
def test_optimizers_follow_the_textbook_on_plain_vectors(optimizer, textbook):
    rng, state = np.random.default_rng(0), {}
    ours = theirs = rng.normal(size=21)
    for t in range(1, 12):
        gradient = rng.normal(size=21)
        ours, theirs = optimizer.update(ours, gradient), textbook(theirs, gradient, state, t)
    assert_allclose(ours, theirs)


@pytest.mark.parametrize(("dtype", "target"), [("float64", 50), ("float32", 50), ("float32", 1e18)])
def test_clipping_limits_the_length_of_the_gradient(dtype, target):
    net = ns.NeuralNetwork.layered([2, 1], dtype=dtype)
    net.assign([0, 0, 0])
    ns.BackPropagationTrainer(net, ns.SGD(1), clip=2).sample([300, 400], target)
    assert_allclose(net.parameters(), np.array([300, 400, 1]) * 2 / np.sqrt(250_001), rtol=1e-5)


def test_explain_matches_a_calculation_on_paper_and_changes_nothing():
    net = ns.NeuralNetwork()
    net.add(ns.NeuronInput("<x>"))
    net.add(ns.Neuron("h", ns.SigmoidFunction(), bias=-1))
    net.add(ns.Neuron("y", bias=0.5), output=True)
    net.connect(["<x>", "h"], ["h", "y"], [0.5, 3], pattern="one_to_one")
    table = ns.BackPropagationTrainer(net, ns.SGD(0.1)).explain([2], 1)
    assert table.loss == 0.5
    assert table.neurons == ((0, "<x>", None, 2, None), (0, "h", 0, 0.5, 0.75), (0, "y", 2, 2, 1))
    assert [row[:2] for row in table.connections] == [("<x>", "h"), ("h", "y")]
    assert_allclose([row[2:] for row in table.connections], [(1.5, 0.5, 0.35), (0.5, 3, 2.95)])
    assert_allclose([row[2:] for row in table.biases], [(0.75, -1, -1.075), (1, 0.5, 0.4)])
    assert net.parameters().tolist() == [0.5, 3, -1, 0.5] and not net.signals.any()
    assert "<x> -> h    1.500000    0.500000    0.350000" in str(table)
    assert "<x>" not in table._repr_html_()
    assert "0.75" in net.draw(deltas=table.deltas).svg()


def parameter_rows(table):
    return table.connections + table.biases


def test_explain_gives_the_true_slopes_when_targets_are_large():
    rows = np.random.default_rng(0).normal(size=(50, 2))
    net = ns.NeuralNetwork.layered([2, 2, 1], seed=0)
    trainer = ns.BackPropagationTrainer(net)
    trainer.train(rows, 5000 + 1000 * rows[:, 0], 3)
    table = trainer.explain(rows[0], 5000)
    assert table.deltas["output_0"] == pytest.approx(net(rows[0])[0] - 5000)
    gradient = trainer.loss_and_gradient(rows[:1], [5000])[1]
    assert_allclose([row.gradient for row in parameter_rows(table)], gradient)
    assert "in units of the targets' spread" in str(table)
    trainer.sample(rows[0], 5000)
    assert_allclose([row.new for row in parameter_rows(table)], net.parameters())


def test_explain_leaves_the_state_of_a_unit_alone():
    class Noisy(ns.BackPropagationUnit):
        def __init__(self, neurons, connections):
            super().__init__(neurons, connections)
            self.rng = np.random.default_rng(0)

        def find_deltas(self):
            super().find_deltas()
            assert self.neurons[0] is net[self.neurons[0].name]
            self.deltas = self.deltas + self.rng.normal(size=self.deltas.shape)

    net = ns.NeuralNetwork.layered([2, 2, 1], seed=0)
    trainer = ns.BackPropagationTrainer(net, ns.SGD(0.1), unit=Noisy)
    table = trainer.explain([1, 2], 3)
    trainer.sample([1, 2], 3)
    assert_allclose([row.new for row in parameter_rows(table)], net.parameters())


def test_the_numerical_trainer_explains_its_own_gradient():
    net = ns.NeuralNetwork.layered([1, 1])
    net.assign([1, 0])
    table = ns.NumericalGradientTrainer(net, h=0.5).explain([2], 1)
    # The loss is 0.5. It is 2 with the weight nudged, and 1.125 with the bias nudged.
    assert_allclose([row[2:] for row in parameter_rows(table)], [[3, 1, 0.7], [1.25, 0, -0.125]])
    assert (table.loss, table.deltas) == (0.5, {"output_0": 1})
    assert net.parameters().tolist() == [1, 0]


def test_explain_names_the_perceptron_rule_and_spells_control_characters():
    net = ns.PerceptronNetwork(["two\nlines"])
    text = str(ns.PerceptronTrainer(net, 0.5).explain([1], 1))
    assert "(the perceptron rule, learning_rate=0.5)" in text
    assert "two\\nlines -> output_0" in text


def test_explain_foretells_the_next_update_through_time_and_with_memory():
    net = random_network(4, loops=True, smooth=True)
    trainer, desired = ns.BackPropagationTrainer(net), [0.3] * len(net.outputs)
    sequence = np.random.default_rng(0).normal(size=(3, len(net.inputs)))
    trainer.sample(sequence, desired)
    table = trainer.explain(sequence, desired)
    rows = table.connections + table.biases
    assert_allclose(
        [row.gradient for row in rows], trainer.loss_and_gradient([sequence], [desired])[1]
    )
    assert trainer.sample(sequence, desired) == table.loss
    assert_array_equal([row.new for row in rows], net.parameters())
    assert len(table.neurons) == 3 * len(net.neurons)
