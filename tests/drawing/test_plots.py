import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

import neuralsim as ns
from neuralsim.drawing.figures import add_legend, new_figure
from neuralsim.drawing.plots import plot_history, plot_hits, plot_signals

NAMES = ["$a$", "$\\nonsense{$", "_first", "a\\$b", "<&>"]


def curves(axes):
    return [line.get_xydata().tolist() for line in axes.lines]


def rendered_texts(figure):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        root = ElementTree.fromstring(figure.render("svg"))
    return {text.text for text in root.iterfind(".//{*}text")}


def test_history_counts_epochs_from_one_and_shows_only_what_it_has():
    (alone,) = plot_history([3, 2], [], [], []).axes
    assert curves(alone) == [[[1, 3], [2, 2]]]
    loss, accuracy = plot_history([3], [0.5], [4], [0.25]).axes
    assert curves(loss) == [[[1, 3]], [[1, 4]]]
    assert curves(accuracy) == [[[1, 0.5]], [[1, 0.25]]]


@pytest.mark.parametrize(
    ("loss", "scale"),
    [([1, 1e-4], "log"), ([1, 0.5], "linear"), ([1, 1e-4, 0], "linear"), ([], "linear")],
)
def test_loss_gets_a_log_scale_only_where_that_hides_nothing(loss, scale):
    figure = plot_history(loss)
    assert figure.axes[0].get_yscale() == scale
    assert "loss" in rendered_texts(figure)


@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_hits_are_averaged_in_each_window_and_in_the_remainder(dtype):
    hits = (np.random.default_rng(0).random(2500) < 0.9).astype(dtype)
    expected = [
        [end, hits[start:end].mean()] for start, end in ((0, 1000), (1000, 2000), (2000, 2500))
    ]
    np.testing.assert_allclose(curves(plot_hits(hits, 1000).axes[0])[0], expected)


def test_a_few_signals_get_a_trace_each():
    first, second = plot_signals([[1, 5], [2, 6]], ["a", "b"]).axes
    assert (curves(first), curves(second)) == ([[[1, 1], [2, 2]]], [[[1, 5], [2, 6]]])


def test_many_signals_get_a_row_each_with_the_right_name():
    values = np.random.default_rng(0).normal(size=(7, 300))
    axes = plot_signals(values, [f"n{index}" for index in range(300)]).axes[0]
    np.testing.assert_array_equal(axes.images[0].get_array(), values.T)
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names == [f"n{row}" for row in axes.get_yticks()]
    assert len(names) <= 40


def test_a_lone_spike_survives_the_shrinking_of_a_long_run():
    values = np.zeros((50_000, 12))
    values[12_345, 3] = -7
    cells = plot_signals(values, range(12)).axes[0].images[0].get_array()
    assert cells.shape[1] <= 2000
    assert cells[3].min() == -7


@pytest.mark.parametrize("copies", [1, 4])
def test_names_are_not_read_as_formulas(copies):
    figure = plot_signals(np.ones((3, 5 * copies)), NAMES * copies)
    assert set(NAMES) <= rendered_texts(figure)


def test_a_legend_keeps_every_name():
    figure, (axes,) = new_figure()
    add_legend(axes, axes.plot(np.eye(5)), NAMES)
    assert set(NAMES) <= rendered_texts(figure)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: plot_signals([[1, 2]], ["a"]), "2 columns for 1 name"),
        (lambda: plot_signals([1, 2], ["a"]), r"\[steps, neurons\]"),
        (lambda: plot_hits([1], window=0), "window must be at least 1"),
        (lambda: plot_history(["low"]), "loss must be numbers"),
        (lambda: plot_history([1], path="curve.txt"), r"end the name in \.svg"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ns.NeuralSimError, match=cause):
        call()


def test_a_plot_saves_and_shows_in_a_notebook_without_pyplot(tmp_path):
    script = (
        "import sys; from neuralsim.drawing.plots import plot_hits\n"
        "assert plot_hits([0, 1], path='a.pdf')._repr_png_()[1:4] == b'PNG'\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_signals_are_named_by_the_neurons_that_were_recorded():
    net = ns.NeuralNetwork.layered([1, 2])
    figure = plot_signals(net.run([[1], [0]]), net.outputs)
    assert [axes.get_ylabel() for axes in figure.axes] == ["output_0", "output_1"]
    with pytest.raises(ns.ArgumentTypeError, match="list of neurons or of names"):
        plot_signals([[0, 1]], "signals.png")


@pytest.mark.filterwarnings("error")
def test_the_loss_of_a_training_that_diverged_can_be_seen():
    figure = plot_history(10.0 ** np.arange(0, 309, 4))
    figure.render("png")
    low, high = figure.axes[0].get_ylim()
    assert low <= 1 and high >= 1e100
