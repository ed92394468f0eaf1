"""Networks from neat-python compute what they did there."""

import json
import math

import numpy as np
import pytest

import neuralsim as ns


def node(key, activation="identity", aggregation="sum", bias=0.0, response=1.0):
    functions = {"activation": activation, "aggregation": aggregation}
    named = {kind: {"name": name, "custom": name == "mine"} for kind, name in functions.items()}
    return {"id": key, "type": "hidden", **named, "bias": bias, "response": response}


def export(nodes, links, kind="feedforward"):
    return {
        "format_version": "1.0",
        "network_type": kind,
        "metadata": {"fitness": -math.inf},
        "topology": {"input_keys": [-1, -2], "output_keys": [0]},
        "nodes": nodes,
        "connections": [{"from": a, "to": b, "weight": w, "enabled": w != 9} for a, b, w in links],
    }


@pytest.fixture
def imported(tmp_path):
    def read(document):
        (tmp_path / "winner.json").write_text(json.dumps(document))
        return ns.from_neat(tmp_path / "winner.json")

    return read


def random_evaluations(neat, rng, is_recurrent):
    activations = list(neat.activations.ActivationFunctionSet().functions.values())
    aggregations = neat.aggregations.AggregationFunctionSet().functions
    keys, evaluations = [5, 17, 3, 8, 1, 12, 0], []
    for place, key in enumerate(keys):
        # Node 99 is never listed, and neither is output 2.
        sources = [-1, -2, -3, 2, *([*keys, 99] if is_recurrent else keys[:place])]
        chosen = rng.permutation(sources)[: rng.integers(5)].tolist()
        usable = ["sum", "mean", "product", *["median"] * (len(chosen) <= 2)]
        usable += ["max", "min", "maxabs"] * (len(chosen) <= 1)
        functions = rng.choice(activations), aggregations[rng.choice(usable)]
        links = [(source, rng.uniform(-1, 1)) for source in chosen]
        evaluations.append((key, *functions, rng.uniform(-1, 1), rng.uniform(-1, 1), links))
    return evaluations


@pytest.mark.parametrize("kind", ["FeedForwardNetwork", "RecurrentNetwork"])
def test_random_networks_match_neat_python(kind, tmp_path):
    neat = pytest.importorskip("neat")
    exporting = pytest.importorskip("neat.export")
    for seed in range(60):
        rng = np.random.default_rng(seed)
        evaluations = random_evaluations(neat, rng, kind == "RecurrentNetwork")
        theirs = getattr(neat.nn, kind)([-1, -2, -3], [0, 1, 2], evaluations)
        exporting.export_network_json(theirs, tmp_path / "winner.json")
        frames = rng.uniform(-2, 2, (5, 3)).tolist()
        expected = [theirs.activate(frame) for frame in frames]
        ours = ns.from_neat(tmp_path / "winner.json").propagate(frames)
        np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-9)


def test_every_activation_matches_neat_python_beyond_its_caps(imported):
    neat = pytest.importorskip("neat")
    for name, theirs in neat.activations.ActivationFunctionSet().functions.items():
        ours = imported(export([node(0, name)], []))["0"].activation
        for x in (-100.0, -12.5, -3.5, -0.3, 0.0, 1e-9, 0.7, 4.0, 12.5, 100.0):
            assert ours(x) == pytest.approx(theirs(x), rel=1e-12, abs=1e-12), name


def test_response_scales_the_sum_but_not_the_bias(imported):
    links = [(-1, 0, 0.5), (-2, 0, 9)]  # The second is disabled.
    net = imported(export([node(0, "sigmoid", bias=0.1, response=-0.4)], links))
    assert net([1, 1])[0] == pytest.approx(1 / (1 + math.exp(-5 * (0.1 - 0.4 * 0.5))))


def test_inverse_of_a_saturated_sigmoid_keeps_the_cap(imported):
    net = imported(export([node(1, "sigmoid"), node(0, "inv")], [(-1, 1, 1), (1, 0, 1)]))
    assert net([-100, 0])[0] == pytest.approx(1 + math.exp(60))


def test_recurrent_signal_crosses_one_connection_a_call(imported):
    document = export([node(1), node(0)], [(-1, 1, 2), (1, 0, 3), (7, 0, 5)], "recurrent")
    frames = [[1, 0], [0, 0], [0, 0]]
    assert imported(document).propagate(frames).ravel().tolist() == [0, 6, 0]
    assert imported(document).run(frames).ravel().tolist() == [0, 6, 0]


def test_imported_network_trains_and_saves(imported, everything, reloaded):
    net = imported(export([node(1, "gauss"), node(0, "tanh")], [(-1, 1, 0.3), (1, 0, 0.2)]))
    history = ns.BackPropagationTrainer(net).train([[0, 0], [1, 0]], [0.5, -0.5], epochs=300)
    assert history.loss[-1] < history.loss[0] / 10
    assert everything(reloaded(net)) == everything(net)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (export([node(0)], [], "ctrnn"), "'ctrnn'"),
        (export([node(0, "mine")], []), "node 0: the custom activation 'mine'"),
        (export([node(0, "novel")], []), "node 0: the activation 'novel'"),
        (export([node(0, "relu", "max")], [(-1, 0, 1), (-2, 0, 1)]), "node 0.*'max' of 2 inputs"),
        (export([node(0)], [(-1, 0, math.nan)]), "must be finite"),
        (export([node(0)], [(0, 0, 1)]), "node 0 lies on a cycle"),
        (export([node(0)], [(7, 0, 1)]), "node 7, which is not listed"),
        (export([node(0)], []) | {"format_version": "2.0"}, "version 2.0"),
        ({"format": "neuralsim", "neurons": []}, "call ns.load"),
    ],
)
def test_what_cannot_be_represented_is_refused_by_name(document, message, imported):
    with pytest.raises(ns.FormatError, match=message):
        imported(document)


def test_damaged_export_is_refused_or_keeps_its_inputs(imported, mutations):
    good = export([node(1, "tanh"), node(0)], [(-1, 1, 2), (1, 0, 3), (0, 1, 1)], "recurrent")
    refused = 0
    for document in mutations(good, 400, seed=0):
        try:
            assert len(imported(document).inputs) == len(document["topology"]["input_keys"])
        except ns.FormatError:
            refused += 1
    assert refused > 200
