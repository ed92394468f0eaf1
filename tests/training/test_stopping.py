import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import neuralsim as ns

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(200, 2))
SIDES = np.where(POINTS @ [1, 2] > 0, "right", "left")


def new_trainer(hidden=4, **options):
    return ns.BackPropagationTrainer(ns.NeuralNetwork.layered([2, hidden, 2], seed=0), **options)


def test_goals_hold_for_the_weights_that_remain():
    trainer = new_trainer()
    history = trainer.train(POINTS, SIDES, until_loss=0.05)
    assert (history.reason, history.converged) == ("until_loss", True)
    assert trainer.loss_and_gradient(POINTS, SIDES)[0] <= 0.05 < history.loss[0]
    assert trainer.train(POINTS, SIDES, until_accuracy=1).reason == "until_accuracy"
    assert trainer.net.classify(POINTS) == SIDES.tolist()


def test_budgets_are_exact():
    history = new_trainer().train(POINTS, SIDES, max_samples=450)
    assert (history.samples, len(history.hits), history.epochs) == (450, 450, 3)
    assert (history.reason, history.converged) == ("max_samples", False)
    assert new_trainer().train(POINTS, SIDES, epochs=7, until_loss=0).reason == "epochs"
    assert new_trainer().train(POINTS, SIDES, epochs=0).loss == []


def test_patience_restores_the_weights_that_did_best_on_validation():
    trainer, noise = new_trainer(32, optimizer=ns.Adam(0.03)), RNG.random(200) < 0.3
    noisy = np.where(noise, np.roll(SIDES, 1), SIDES)
    held = POINTS[40:], noisy[40:]
    history = trainer.train(POINTS[:40], noisy[:40], validation=held, patience=25)
    assert history.reason == "patience"
    assert history.best_epoch == np.argmin(history.validation_loss) + 1 == history.epochs - 25
    assert trainer.loss_and_gradient(*held)[0] == pytest.approx(min(history.validation_loss))


def test_rows_that_are_held_back_are_neither_learned_nor_fitted():
    class Counting(ns.Transformer):
        size = 2

        def fit(self, items):
            self.seen = len(items)

        def transform(self, item):
            return item

    trainer = new_trainer()
    trainer.net.transformer = Counting()
    with pytest.raises(ns.ShapeError):
        trainer.train(POINTS, SIDES[:5])
    assert not hasattr(trainer.net.transformer, "seen")
    history = trainer.train(POINTS, SIDES, epochs=1, validation=0.25)
    trainer.train(POINTS, SIDES, epochs=1)
    assert (history.samples, trainer.net.transformer.seen) == (150, 150)


def test_a_callback_sees_the_hits_and_stops_the_training():
    seen = []

    def watch(history):
        seen.append(len(history.hits))
        return history.samples >= 500

    history = new_trainer(batch_size=1).train(POINTS, SIDES, callback=watch, callback_every=100)
    assert (seen, history.reason) == ([100, 200, 300, 400, 500], "callback")


def test_a_callback_may_change_the_rate_and_the_network():
    trainer, kept = new_trainer(), []

    def stop_learning(history):
        if history.epochs == 2:
            trainer.optimizer.learning_rate = 0
            trainer.net.remove("hidden_0")
            kept.append(trainer.net.parameters())

    trainer.train(POINTS, SIDES, epochs=5, callback=stop_learning)
    assert_array_equal(trainer.net.parameters(), kept[0])


def test_hits_are_the_predictions_before_each_update():
    trainer, twin = (new_trainer(batch_size=1, shuffle=False) for _ in range(2))
    twin.net.labels, expected = ["left", "right"], []
    for x, side in zip(POINTS, SIDES, strict=True):
        expected.append(twin.net.classify([x]) == [side])
        twin.sample(x, side)
    history = trainer.train(POINTS, SIDES, epochs=1)
    assert history.hits.tolist() == expected
    assert history.accuracy == [np.mean(expected)]


@pytest.mark.parametrize("balanced", [False, True])
def test_an_epoch_shows_each_sample_once_or_each_class_equally(balanced):
    class Recorder(ns.Trainer):
        def sample(self, x, desired):
            shown.append(int(x[0]))

    shown, net = [], ns.NeuralNetwork.layered([1, 2])
    Recorder(net, balanced=balanced, seed=0).epoch(
        np.arange(2000), ["rare"] * 20 + ["common"] * 1980
    )
    if balanced:
        assert np.mean(np.array(shown) < 20) == pytest.approx(0.5, abs=0.04)
    else:
        assert sorted(shown) == list(range(2000))
        assert abs(np.corrcoef(shown, range(2000))[0, 1]) < 0.1


def test_the_bar_is_silent_when_piped_unless_it_is_asked_for(capsys):
    new_trainer().train(POINTS, SIDES, epochs=1)
    capsys.readouterr()
    new_trainer().train(POINTS, SIDES, epochs=3)
    assert capsys.readouterr() == ("", "")
    new_trainer().train(POINTS, SIDES, epochs=3, progress=True)
    assert "100%" in capsys.readouterr().err


def test_history_plots_its_curves_and_its_hits(tmp_path):
    history = new_trainer().train(POINTS, SIDES, epochs=3, validation=0.2)
    curves = history.plot(tmp_path / "curves.png").axes[0].lines
    assert [list(line.get_ydata()) for line in curves] == [history.loss, history.validation_loss]
    history.plot_hits(tmp_path / "hits.svg", window=40)
    assert {path.name for path in tmp_path.iterdir()} == {"curves.png", "hits.svg"}


@pytest.mark.parametrize(
    "options",
    [
        {"patience": 3},
        {"epochs": -1},
        {"until_accuracy": 96},
        {"validation": 1.0},
        {"callback_every": 5},
    ],
    ids=str,
)
def test_a_senseless_setting_is_refused_by_name(options):
    with pytest.raises(ns.SettingError, match=next(iter(options))):
        new_trainer().train(POINTS, SIDES, **options)


def test_the_bar_ends_on_the_last_epoch(capsys):
    trainer = ns.BackPropagationTrainer(ns.NeuralNetwork.layered([1, 1], seed=0))
    history = trainer.train([[0], [1]], [0.5, 1.5], 3, progress=True)
    assert f"epoch 3, loss {history.loss[-1]:.4g}" in capsys.readouterr().err.split("\r")[-1]


def test_an_interrupted_history_says_so():
    def interrupt(history):
        raise KeyboardInterrupt

    trainer = ns.BackPropagationTrainer(ns.NeuralNetwork.layered([1, 1], seed=0))
    with pytest.raises(KeyboardInterrupt):
        trainer.train([[0], [1]], [0.5, 1.5], callback=interrupt)
    assert repr(trainer.history).endswith("stopped by Ctrl-C>")


INTERRUPTED_AT_RANDOM = """
import signal, numpy as np, neuralsim as ns
signal.signal(signal.SIGALRM, signal.default_int_handler)
rng = np.random.default_rng(0)
rows = rng.normal(size=(20, 2))
trainer = ns.BackPropagationTrainer(ns.NeuralNetwork.layered([2, 3, 2], seed=0))
trainer.train(rows, rows, 2, validation=(rows, rows))
for wait in rng.uniform(0.0005, 0.003, 600):
    try:
        signal.setitimer(signal.ITIMER_REAL, wait)
        trainer.train(rows, rows, 10_000, validation=(rows, rows))
    except KeyboardInterrupt:
        assert np.allclose(trainer.net.forward(rows), trainer.net.copy().forward(rows))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs setitimer")
def test_ctrl_c_at_any_moment_leaves_the_process_and_the_network_whole():
    command = [sys.executable, "-c", INTERRUPTED_AT_RANDOM]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
