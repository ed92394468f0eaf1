"""Files of format version 1 must load for good. Never write the ones in data/ again."""

import json
import math
import re
from pathlib import Path

import pytest

import neuralsim as ns

DATA = Path(__file__).parent / "data"


class Softsign(ns.ActivationFunction):
    def __call__(self, x):
        return x / (self.knee + abs(x))


def test_recurrent_network_of_version_1_loads():
    net = ns.load(DATA / "version_1_recurrent.json")
    assert (net.seed, net.labels, net.note) == (2**70, (False, "ja"), (1, {2: math.inf}))
    assert net.parameters().tolist() == [0.1, -2.0, 0.5, 1.0, 1.0, 0.25, 0.0, -0.5]
    assert [c.frozen for c in net.connections] == [False, False, False, True, True]
    assert [neuron.name for neuron in net.layers[1]] == ["gate", "mémoire"]
    assert net["mémoire"].signal == 0.125
    first = 0.35 / (3 + 0.35)
    second = (0.5 * first - 1.75) / (3 + abs(0.5 * first - 1.75))
    assert net("b")[0] == pytest.approx(1 / (1 + math.exp(-2 * (second - 0.5))))


def test_rce_network_of_version_1_loads():
    net = ns.load(DATA / "version_1_rce.json")
    assert (type(net), net.dtype, net.rate) == (ns.RCENetwork, "float32", 0.5)
    assert [prototype.radius for prototype in net.prototypes] == [1.0, math.inf]
    assert net.classify([{"kg": 2, "pet": "cat"}, {"kg": 30, "pet": "dog"}]) == [ns.AMBIGUOUS, 2]


def test_damaged_rce_file_is_refused_or_can_be_saved_again(mutations, tmp_path):
    path, refused = tmp_path / "net.json", 0
    for document in mutations(json.loads((DATA / "version_1_rce.json").read_bytes()), 400, seed=0):
        path.write_text(json.dumps(document))
        try:
            net = ns.load(path)
        except ns.FormatError:
            refused += 1
        else:
            ns.save(net, path)
    assert 200 < refused < 400


def test_file_shown_in_the_manual_loads(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")
    (tmp_path / "net.json").write_text(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    assert ns.load(tmp_path / "net.json")([[0.5]]).tolist() == [0.5]
