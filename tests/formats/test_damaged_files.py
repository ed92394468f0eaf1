"""A damaged file gives a clear error, or loads as the network that it describes."""

import gzip
import json

import numpy as np
import pytest

import neuralsim as ns
from neuralsim.formats import json_files


@pytest.fixture
def path(random_network, tmp_path):
    net = random_network(4)
    net.transformer = ns.TableTransformer().fit([[1, "a"], [2, "b"], [None, "a"]])
    net.note = {"array": np.eye(2), 1: ("a", {2})}
    ns.save(net, tmp_path / "net.json")
    return tmp_path / "net.json"


def loads_as_described(path):
    try:
        net = ns.load(path)
    except (ns.FormatError, ns.LimitError) as error:
        assert path.name in str(error)
        return False
    content = path.read_bytes()
    document = json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)
    assert [neuron.name for neuron in net] == [entry["name"] for entry in document["neurons"]]
    rows = [[c.source.name, c.target.name, c.weight] for c in net.connections]
    assert rows == [[*row[:2], float(row[2])] for row in document["connections"]]
    return True


def test_changed_values_are_refused_or_obeyed(path, mutations):
    outcomes = []
    for document in mutations(json.loads(path.read_bytes()), 800, seed=0):
        path.write_text(json.dumps(document))
        outcomes.append(loads_as_described(path))
    assert 0 < sum(outcomes) < len(outcomes) / 2


@pytest.mark.parametrize("name", ["net.json", "net.json.gz"])
def test_changed_bytes_are_refused_or_obeyed(name, path):
    ns.save(ns.load(path), path := path.with_name(name))
    good, rng, outcomes = path.read_bytes(), np.random.default_rng(1), []
    for _ in range(200):
        at = rng.integers(len(good))
        path.write_bytes(good[:at] + rng.bytes(rng.integers(2)) + good[at + rng.integers(1, 3) :])
        outcomes.append(loads_as_described(path))
    assert not all(outcomes)


@pytest.mark.parametrize("name", ["net.json", "net.json.gz"])
def test_truncated_file_is_refused(name, path):
    ns.save(ns.load(path), path := path.with_name(name))
    good = path.read_bytes()
    for length in range(0, len(good) - 2, len(good) // 40):
        path.write_bytes(good[:length])
        with pytest.raises(ns.FormatError, match=r"cut short|empty|not UTF-8"):
            ns.load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2, "novel": 0', "version 2.*install a newer"),
        ('"format": "neuralsim"', '"network_type": "feedforward"', "call ns.from_neat"),
        ('["x", "y", 1.0]', '["x", "z", 1.0]', "connection 1: the target 'z' is unknown"),
        ('["x", "y", 1.0]', '["y", "x", 1.0]', "nothing can connect into the input 'x'"),
        ('["x", "y", 1.0]', '["x", "y", 1], ["x", "y", 2]', "'x' to 'y' is asked for twice"),
        ('["x", "y", 1.0]', '["x", "y", NaN]', "NaN, which is not a JSON number"),
        ('["x", "y", 1.0]', '["x", "y", 1e999]', "must be finite"),
        ('["x", "y", 1.0]', '["x", "y", "1"]', "the weight must be a number"),
        ('["x", "y", 1.0]', '["x", "y", 1, "delay"]', "perhaps .frozen. and .delayed."),
        ('"name": "y"', '"name": "x"', "two neurons are named 'x'"),
        ('"bias": 0.0', '"bias": 0, "bias": 1', "'bias' comes twice"),
        ('"bias": 0.0', '"bias": 0, "bais": 1', "neuron 'y': it should not hold 'bais'"),
        ('{"steepness": 1.0}', "{}", "attributes of a SigmoidFunction are steepness"),
        ('"class": "SigmoidFunction"', '"class": "system"', "no ActivationFunction named"),
        ('"dtype"', '"attributes": {"_wiring": 0}, "dtype"', "'_wiring' cannot be among"),
        ("1.0}", '{"$activation": "SigmoidFunction"}}', "holds itself"),
        ('"labels": null', '"labels": ' + "[" * 100_000, "nests too deeply"),
    ],
    ids=lambda text: text[:24],
)
def test_message_names_the_damage(old, new, message, one_neuron, path):
    ns.save(one_neuron(ns.SigmoidFunction()), path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ns.FormatError, match=message):
        ns.load(path)


def test_gzip_bomb_is_refused_before_it_is_unpacked(path):
    path.write_bytes(gzip.compress(b" " * 10_000_000) * 20)
    with pytest.raises(ns.LimitError, match="more than 100 times its size"):
        ns.load(path)


def test_network_that_packs_like_a_bomb_still_loads(path, monkeypatch):
    monkeypatch.setattr(json_files, "SMALL_BYTES", 1000)
    net = ns.NeuralNetwork()
    net.add(ns.Neuron("n" * 200_000))
    ns.save(net, path.with_suffix(".gz"))
    assert "n" * 200_000 in ns.load(path.with_suffix(".gz"))


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_VALUES"])
def test_saving_and_loading_have_the_same_limits(limit, path, monkeypatch):
    net = ns.load(path)
    monkeypatch.setattr(json_files, limit, 300)
    with pytest.raises(ns.LimitError, match="limit for a file is 300"):
        ns.load(path)
    with pytest.raises(ns.LimitError, match="limit for a file is 300"):
        ns.save(net, path)
