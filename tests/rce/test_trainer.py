import logging
import math
import pickle
import signal

import numpy as np
import pytest
import scipy.sparse

import neuralsim as ns


def grown(rows, labels, kind=ns.RCENetworkTrainer, **options):
    trainer = kind(ns.RCENetwork(seed=0))
    trainer.train(rows, labels, **options)
    return trainer


def test_a_class_added_later_keeps_what_was_learned(blobs):
    rows, labels = blobs
    is_old = labels != "a"
    trainer = grown(rows[is_old], labels[is_old])
    trainer = pickle.loads(pickle.dumps(trainer))
    trainer.train(rows[~is_old], labels[~is_old])
    assert trainer.net.labels == ("b", "c", "a")
    assert trainer.net.classify(rows) == labels.tolist()


def test_a_fresh_trainer_asks_for_the_earlier_samples_or_a_finite_radius(blobs, spheres):
    rows, labels = blobs
    net, new = grown(rows, labels).net, ([[9, 9, 9]], ["d"])
    before = spheres(net)
    with pytest.raises(ns.TrainingError, match=r"earlier samples.*max_radius"):
        ns.RCENetworkTrainer(net).train(*new)
    with pytest.raises(ns.TrainingError, match="earlier samples"):
        ns.RCENetworkTrainer(net).sample([9, 9, 9], "d")
    assert spheres(net) == before and net.labels == ("a", "b", "c")

    together, reminded, bounded = (ns.RCENetworkTrainer(net.copy()) for _ in range(3))
    together.train([*rows, *new[0]], [*labels, *new[1]])
    reminded.remember(rows, labels)
    reminded.train(*new)
    bounded.net.max_radius = 1
    bounded.train(*new)
    for trainer in (together, reminded, bounded):
        assert trainer.net.classify([*rows, *new[0]]) == [*labels, "d"]
    bounded.net.max_radius = math.inf
    with pytest.raises(ns.TrainingError, match="earlier samples"):
        bounded.train([[-9, -9, -9]], ["e"])


def test_samples_given_one_by_one_are_rechecked_by_train(blobs, spheres):
    trainer = ns.RCENetworkTrainer(ns.RCENetwork())
    changes = [trainer.sample(row, label) for row, label in zip(*blobs, strict=True)]
    assert [(each.kind, each.prototype) for each in changes[0]] == [("add", "p0")]
    assert trainer.train().converged
    assert spheres(trainer.net) == spheres(grown(*blobs).net)


@pytest.mark.parametrize("order", ["given", "shuffled"])
def test_epochs_with_a_pickle_between_equal_one_training(order, blobs, spheres):
    whole, parts = (ns.RCENetworkTrainer(ns.RCENetwork(seed=3), order) for _ in range(2))
    history, losses = whole.train(*blobs), []
    for _ in range(history.epochs):
        losses.append(parts.epoch(*blobs))
        parts = pickle.loads(pickle.dumps(parts))
    assert losses == history.loss and spheres(parts.net) == spheres(whole.net)
    assert len(parts.remembered[1]) == 150


class OwnSample(ns.RCENetworkTrainer):
    calls = 0

    def sample(self, x, desired):
        self.calls += 1
        return super().sample(x, desired)


class OwnEpoch(ns.RCENetworkTrainer):
    calls = 0

    def epoch(self, inputs, targets):
        self.calls += len(inputs)
        return super().epoch(inputs, targets)


class OwnLoop(ns.RCENetworkTrainer):
    calls = 0

    def epoch(self, inputs, targets):
        for row, label in zip(inputs, targets, strict=True):
            self.calls += 1
            self.sample(row, label)


@pytest.mark.parametrize("kind", [OwnSample, OwnEpoch, OwnLoop])
def test_overridden_methods_are_called_and_give_the_same_result(kind, blobs, spheres):
    stock, own = grown(*blobs), grown(*blobs, kind)
    assert own.calls == stock.history.samples and own.history.converged
    assert spheres(own.net) == spheres(stock.net)
    assert (own.history.loss, own.history.accuracy) == (stock.history.loss, stock.history.accuracy)
    assert [c._replace(row=0) for c in own.trace] == [c._replace(row=0) for c in stock.trace]


@pytest.mark.parametrize("kind", [OwnSample, OwnEpoch, OwnLoop])
def test_overridden_methods_still_obey_callbacks_and_report_conflicts(kind, blobs):
    history = grown(*blobs, kind, callback=lambda _: True, callback_every=10).history
    assert (history.reason, history.epochs) == ("callback", 1)
    assert [each.row for each in grown([[0], [0], [1]], list("aba"), kind).conflicts] == [0, 1]


def test_a_rule_of_ones_own_ends_when_it_stops_editing():
    class OnlyAdds(ns.RCENetworkTrainer):
        def sample(self, x, desired):
            if self.net.classify([x]) != [desired]:
                self.net.add_prototype(x, desired, radius=1)

    history = grown([[0], [0.5], [5]], ["a", "a", "b"], OnlyAdds).history
    assert history.converged and history.loss == [2 / 3, 0]


def test_budgets_and_callbacks_stop_it_without_claiming_convergence(blobs):
    assert grown(*blobs, epochs=1).history.reason == "epochs"
    history = grown(*blobs, max_samples=160).history
    assert (history.samples, history.epochs, history.converged) == (160, 2, False)
    seen = []
    history = grown(
        *blobs, callback=lambda h: seen.append(h.samples) or h.samples == 200, callback_every=40
    ).history
    assert seen == [40, 80, 120, 160, 200] and history.reason == "callback"


def test_half_a_quiet_pass_is_not_convergence(pair):
    history = pair.train([[0, 0], [1, 0]], ["a", "b"], max_samples=1)
    assert history.loss == [0] and history.reason == "max_samples"


def test_until_accuracy_is_checked_on_the_final_network(blobs):
    trainer = grown(*blobs, until_accuracy=0.9)
    assert trainer.history.converged
    assert np.mean(np.array(trainer.net.classify(blobs[0]), object) == blobs[1]) >= 0.9


def test_validation_rows_are_marked_and_never_learned(blobs):
    rows, labels = blobs
    trainer = grown(rows[:100], labels[:100], validation=(rows[100:], labels[100:]))
    right = np.array(trainer.net.classify(rows[100:]), object) == labels[100:]
    assert trainer.history.validation_accuracy[-1] == right.mean()
    assert len(trainer.remembered[1]) == 100
    assert len(grown(*blobs, validation=0.2).remembered[1]) == 120


def test_remembered_samples_can_be_validated_with_a_pair_but_not_a_share(pair):
    assert pair.train(validation=([[0, 1], [9, 9]], ["a", "a"])).validation_accuracy == [0.5]
    with pytest.raises(ns.NeuralSimError):
        pair.train(validation=0.5)


@pytest.mark.parametrize(("name", "value"), [("order", "random"), ("shuffle", 1), ("balanced", 1)])
def test_an_order_that_cannot_take_effect_is_refused(name, value, pair):
    with pytest.raises(ns.SettingError, match="'shuffled'"):
        setattr(pair, name, value)


def test_an_edit_in_a_callback_is_repaired_before_training_ends(blobs):
    trainer = grown(*blobs)

    def enlarge(history):
        if history.epochs == 1:
            trainer.net.prototypes[0].radius = 100

    assert trainer.train(callback=enlarge).epochs > 1
    assert trainer.net.classify(blobs[0]) == blobs[1].tolist()


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ([[0, 0], [1, math.nan]], ["a", "b"], "row 1.*NaN"),
        ([[0, 0], [1]], ["a", "b"], "row 1 has 1 value"),
        ([[0, 0], [1, None]], ["a", "b"], "row 1"),
        ([[0, 0], [1, 1]], ["a", None], "label of row 1"),
        ([[0, 0], [1, 1]], ["a", ns.UNKNOWN], "label of row 1"),
        ([[0, 0], [1, 1]], [[1, 0], [0, 1]], "label of row 0"),
        ([[0, 0], [1, 1]], ["a"], "2 samples but 1 label"),
        ([[0, 0], [1, 1]], None, "a label for each sample"),
        (["ab", "cd"], ["a", "b"], "transformer"),
        ([], [], "no samples"),
        (None, None, "no samples"),
    ],
)
def test_bad_data_is_refused_before_anything_changes(rows, labels, message):
    trainer = ns.RCENetworkTrainer(ns.RCENetwork())
    with pytest.raises(ns.NeuralSimError, match=message):
        trainer.train(rows, labels)
    assert (trainer.net.neurons, trainer.net.labels, trainer.remembered[1]) == ((), None, [])


def test_the_first_training_fits_the_transformer_and_names_the_inputs():
    table = {"size": [1.0, 2.0, 8.0], "colour": ["red", "red", "blue"]}
    net = ns.RCENetwork(transformer=ns.TableTransformer())
    with pytest.raises(ns.ShapeError):
        ns.RCENetworkTrainer(net).train(table, ["small"])
    assert not net.transformer.fitted
    OwnSample(net).train(table, ["small", "small", "big"])
    assert [each.name for each in net.inputs] == list(net.transformer.names)
    assert net.classify(table) == ["small", "small", "big"]


def test_sparse_rows_give_the_same_network(blobs, spheres):
    sparse = scipy.sparse.csr_array(blobs[0])
    net = grown(sparse, blobs[1]).net
    assert spheres(net) == spheres(grown(*blobs).net)
    assert net.classify(sparse) == blobs[1].tolist()


def test_the_trainer_keeps_its_own_copy_of_the_samples(blobs):
    rows = blobs[0].copy()
    trainer = grown(rows, blobs[1])
    rows[:] = 0
    assert np.array_equal(trainer.remembered[0], blobs[0])


def test_ctrl_c_while_wiring_leaves_whole_prototypes_and_training_goes_on(blobs, monkeypatch):
    trainer, wiring = ns.RCENetworkTrainer(ns.RCENetwork()), "neuralsim.neurons.wiring.Wiring.link"
    link = type(trainer.net._wiring).link

    def interrupted_link(*arguments):
        signal.raise_signal(signal.SIGINT)
        return link(*arguments)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(wiring, interrupted_link)
            trainer.train(*blobs)
    finally:
        signal.signal(signal.SIGINT, before)
    assert trainer.history.reason == "interrupted"
    assert len(trainer.net.connections) == 4 * len(trainer.net.prototypes) > 0
    assert trainer.train().converged and trainer.net.classify(blobs[0]) == blobs[1].tolist()


def test_the_trace_tells_each_change_and_logs_it(caplog):
    with caplog.at_level(logging.DEBUG, "neuralsim.rce"):
        trace = grown([[0, 0], [3, 4]], ["a", "b"]).trace
    lines = [
        "epoch 1, row 0 ('a'): add p0 at (0, 0) with radius inf",
        "epoch 1, row 1 ('b'): shrink p0 from inf to 5",
        "epoch 1, row 1 ('b'): add p1 at (3, 4) with radius inf",
        "epoch 2, row 0 ('a'): shrink p1 from inf to 5",
    ]
    assert str(trace).splitlines() == lines and [change.step for change in trace] == [1, 2, 2, 3]
    assert [each.message for each in caplog.records if each.levelno == logging.DEBUG] == lines


def test_a_replay_gives_the_network_as_it_stood(blobs, spheres):
    rows, labels = blobs
    trainer = grown(rows[:20], labels[:20])
    states = [spheres(trainer.net)]
    trainer.train(
        rows[20:40],
        [*labels[20:39], "new"],
        callback=lambda _: states.append(spheres(trainer.net)),
        callback_every=1,
    )
    for step in range(0, len(states), 7):
        assert spheres(trainer.trace.replay(step)) == states[step]
    assert [p.name for p in trainer.trace.replay().hidden] == [p.name for p in trainer.net.hidden]
