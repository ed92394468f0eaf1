"""What is saved comes back whole, and what could not is refused."""

import enum
import gzip
import json
import math
import os
from collections import Counter

import numpy as np
import pytest

import neuralsim as ns


@pytest.mark.parametrize("seed", range(12))
def test_random_network_comes_back_whole(seed, random_network, everything, reloaded):
    net = random_network(seed)
    for neuron, signal in zip(net.neurons, [0.1, -0.0, 3.0], strict=False):
        neuron.signal = signal
    assert everything(reloaded(net)) == everything(net)


def test_empty_network_comes_back(everything, reloaded):
    net = ns.NeuralNetwork(seed=2**128 - 1)
    assert everything(reloaded(net)) == everything(net)


def test_later_random_weights_are_those_the_original_would_draw(reloaded):
    net = ns.NeuralNetwork()
    net.connect(net.add_inputs(3), net.add_layer(3, ns.TanhFunction()))
    loaded = reloaded(net)
    for each in (net, loaded):
        each.connect(each.inputs, each.add_layer(2, ns.TanhFunction()))
    assert loaded.parameters().tolist() == net.parameters().tolist()


def test_noise_goes_on_where_it_stopped(one_neuron, reloaded):
    net = one_neuron(ns.StochasticFunction())
    net.run([[0.0]] * 7)
    assert reloaded(net).run([[0.0]] * 60).tolist() == net.run([[0.0]] * 60).tolist()


def test_overflowed_signal_comes_back(one_neuron, reloaded):
    net = one_neuron(ns.LinearFunction())
    net.connection("x", "y").weight = 1e300
    net.step([-1e300])
    assert reloaded(net)["y"].signal == -math.inf


def test_chain_of_5000_neurons_needs_no_recursion(everything, reloaded):
    net = ns.NeuralNetwork(seed=0)
    chain = [*net.add_inputs(1), *net.add_layer(5000, ns.TanhFunction())]
    net.connect(chain[:-1], chain[1:], pattern="one_to_one")
    assert everything(reloaded(net)) == everything(net)


@pytest.mark.parametrize(
    "transformer",
    [
        ns.LetterFrequencyTransformer("abæ"),
        ns.NGramTransformer(64),
        ns.StringTransformerBinary("ab", 4),
        ns.StringTransformerNumeric("ab", 4),
        ns.SymbolSequenceTransformer("ab"),
        ns.TableTransformer(missing=-200),
        ns.TableTransformer().fit([{"$kg": 2, "pet": "cat"}, {"$kg": 30.5, "pet": "dog"}]),
    ],
    ids=lambda transformer: type(transformer).__name__,
)
def test_built_in_transformer_comes_back(transformer, reloaded):
    loaded = reloaded(ns.NeuralNetwork(transformer=transformer)).transformer
    assert (type(loaded), loaded.state()) == (type(transformer), transformer.state())


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -(2**80), -0.0, math.nan, -math.inf, "$int", (1, [2.0, (3,)]), {1}),
        *({"$float": "inf"}, {(1, 2): None, 3: {}}, frozenset("a"), Counter("abb")),
        *(np.float32(0.1), np.float64(2), np.int8(-3), np.bool_(True), np.str_("a")),
        *(np.array([[1.5, np.inf]], "f4"), np.zeros((0, 2)), np.array(["a", "bc"]), np.array(7)),
        *(np.array([2**64 - 1], "u8"), np.array([None, "a"], object)),
    ],
    ids=repr,
)
def test_attribute_keeps_its_value_and_type(value, reloaded):
    net = ns.NeuralNetwork()
    net.note = value
    loaded = reloaded(net).note
    assert (type(loaded), repr(loaded)) == (type(value), repr(value))


def test_subclass_comes_back_without_its_constructor_running(everything, reloaded):
    class Ring(ns.NeuralNetwork):
        def __init__(self, size):
            super().__init__(seed=1)
            self.size = size
            ring = list(self.add_layer(size, ns.TanhFunction()))
            self.connect(ring, ring[1:] + ring[:1], pattern="one_to_one")

    loaded = reloaded(Ring(4))
    assert everything(loaded) == everything(Ring(4))
    assert loaded.size == 4


def test_file_is_strict_json_and_one_weight_is_one_line(random_network, tmp_path):
    net = random_network(2)
    ns.save(net, tmp_path / "a.json")
    net.connections[5].weight = 0.25
    ns.save(net, tmp_path / "b.json")
    before, after = ((tmp_path / name).read_text("utf-8") for name in ("a.json", "b.json"))
    assert json.loads(after, parse_constant=pytest.fail)["connections"][5][2] == 0.25
    assert sum(a != b for a, b in zip(before.split("\n"), after.split("\n"), strict=True)) == 1


def test_gz_suffix_gives_the_same_text_gzipped(random_network, everything, tmp_path):
    net = random_network(0)
    ns.save(net, tmp_path / "net.json")
    ns.save(net, str(tmp_path / "net.json.GZ"))
    unpacked = gzip.decompress((tmp_path / "net.json.GZ").read_bytes())
    assert unpacked == (tmp_path / "net.json").read_bytes()
    assert everything(ns.load(tmp_path / "net.json.GZ")) == everything(net)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_resaved_by_an_editor_loads(encoding, random_network, everything, tmp_path):
    net, path = random_network(1), tmp_path / "net.json"
    ns.save(net, path)
    tidied = json.dumps(json.loads(path.read_bytes()), indent=4, sort_keys=True)
    path.write_text(tidied, encoding, newline="\r\n")
    assert everything(ns.load(path)) == everything(net)


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 2


class Spiking(ns.Neuron):
    pass


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda net: setattr(net, "labels", list(Colour)), "labels: a Colour"),
        (lambda net: net.add(Spiking("s")), "'s' is a Spiking"),
        (lambda net: net.add(ns.Neuron("\udc80")), "not valid Unicode"),
        (lambda net: setattr(net, "hook", print), "attribute 'hook'"),
        (lambda net: setattr(net, "step", 3), "would not load again: 'step'"),
        (lambda net: setattr(net, "loop", holding_itself()), "holds itself"),
        (lambda net: vars(net["y"].activation).update(extra=1), "would not load again.*extra"),
    ],
)
def test_refusal_leaves_the_earlier_file(spoil, message, one_neuron, tmp_path):
    net, path = one_neuron(ns.TanhFunction()), tmp_path / "net.json"
    ns.save(net, path)
    earlier = path.read_bytes()
    spoil(net)
    with pytest.raises(ns.FormatError, match=message):
        ns.save(net, path)
    assert path.read_bytes() == earlier


def test_write_that_fails_midway_leaves_the_earlier_file(random_network, tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "net.json"
    path.write_text("earlier")
    net, limits = random_network(0), resource.getrlimit(resource.RLIMIT_FSIZE)
    ns.save(net, tmp_path / "warm.json")
    (tmp_path / "warm.json").unlink()
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"net\.json"):
            ns.save(net, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_through_a_link_keeps_the_link_and_the_mode(tmp_path):
    (path := tmp_path / "net.json").touch(0o600)
    (link := tmp_path / "latest.json").symlink_to(path)
    ns.save(ns.NeuralNetwork(seed=5), link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777, ns.load(path).seed) == (True, 0o600, 5)


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        ns.save(ns.NeuralNetwork(seed=5), pipe)
        assert json.loads(reader.read())["seed"] == 5
    assert pipe.is_fifo()


def test_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "net.json").write_text("earlier")
    path.chmod(0o444)
    # The superuser may write to any file, so answer as for its owner.
    monkeypatch.setattr(os, "access", lambda name, _: bool(name.stat().st_mode & 0o200))
    with pytest.raises(PermissionError, match=r"net\.json"):
        ns.save(ns.NeuralNetwork(), path)
    assert path.read_text() == "earlier"


def test_perceptron_keeps_its_class(everything, reloaded):
    net = ns.PerceptronNetwork(["a", "b"], labels=[False, True])
    assert everything(reloaded(net)) == everything(net)


def test_rce_network_comes_back_with_its_settings_and_infinite_radii(everything, reloaded):
    net = ns.RCENetwork(2, rate=0.9, min_radius=0.01, basis=ns.ManhattanDistance())
    net.add_prototype([0, 0], "near", radius=1.5)
    net.add_prototype([4, 0], 7)
    loaded = reloaded(net)
    assert everything(loaded) == everything(net)
    assert (loaded.rate, loaded.min_radius, loaded.max_radius) == (0.9, 0.01, math.inf)
    assert loaded.basis == ns.ManhattanDistance()
    assert [(p.label, p.radius) for p in loaded.prototypes] == [("near", 1.5), (7, math.inf)]
    assert loaded.classify([[0, 1], [1, 1]]) == [ns.AMBIGUOUS, 7]
    assert everything(ns.from_networkx(ns.to_networkx(net))) == everything(net)


def test_swapped_arguments_are_refused(tmp_path):
    with pytest.raises(ns.ArgumentTypeError, match="the network must be"):
        ns.save(tmp_path / "net.json", ns.NeuralNetwork())
