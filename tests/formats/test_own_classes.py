"""Users' activations and transformers load as themselves, or not at all."""

import gc
import json
import math
import random
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

import neuralsim as ns


class Swish(ns.ActivationFunction):
    def __init__(self, beta):
        self.beta = beta

    def __call__(self, x):
        return x / (1 + math.exp(-self.beta * x))


@dataclass(frozen=True, slots=True)
class Leaky(ns.ActivationFunction):
    slope: float

    def __call__(self, x):
        return max(x, self.slope * x)


class Doubled(ns.ActivationFunction):
    def __init__(self, inner):
        self.inner = inner

    def __call__(self, x):
        return 2 * self.inner(x)


class Centred(ns.Transformer):
    size = 2

    def fit(self, items):
        self.mean = np.mean(items, axis=0)
        return super().fit(items)

    def transform(self, item):
        return np.subtract(item, self.mean)


def scaled_by(factor):
    class Scaled(ns.ActivationFunction):
        def __call__(self, x):
            return factor * x

    return Scaled


def shifted_by(offset):
    class Shifted(ns.Transformer):
        size = 1

        def transform(self, item):
            return [item + offset]

    return Shifted


def forget_unused_classes():
    gc.collect()  # Frees the networks,
    gc.collect()  # and then the classes that only they held.


@pytest.fixture
def path(tmp_path):
    forget_unused_classes()
    return tmp_path / "net.json"


def test_attributes_come_back_from_dicts_and_slots(one_neuron, reloaded):
    swish = reloaded(one_neuron(Swish(1.5)))["y"].activation
    assert (type(swish), swish.beta) == (Swish, 1.5)
    assert reloaded(one_neuron(Leaky(0.1)))["y"].activation == Leaky(0.1)


def test_activation_inside_another_is_still_shared(one_neuron, reloaded):
    inner = ns.SigmoidFunction(3)
    net = one_neuron(Doubled(inner))
    net.add(ns.Neuron("other", inner))
    loaded = reloaded(net)
    assert loaded["y"].activation.inner is loaded["other"].activation
    assert loaded["y"].activation(0.0) == 1.0


def test_activation_that_draws_random_numbers_is_found_by_name(one_neuron, reloaded):
    class Noisy(ns.ActivationFunction):
        def __call__(self, x):
            return x + random.SystemRandom().random()

    assert type(reloaded(one_neuron(Noisy()))["y"].activation) is Noisy


def test_undefined_class_is_named_and_its_module_is_not_imported(one_neuron, path, monkeypatch):
    ns.save(one_neuron(Swish(1.0)), path)
    document = json.loads(path.read_text())
    document["activations"]["Swish"] |= {"class": "Unheard", "module": "planted"}
    path.write_text(json.dumps(document))
    (path.parent / "planted.py").write_text("")
    monkeypatch.syspath_prepend(path.parent)
    with pytest.raises(ns.FormatError, match=r"'Unheard' is not defined.*planted"):
        ns.load(path)
    assert "planted" not in sys.modules


def test_namesakes_each_load_as_themselves(one_neuron, path):
    double, triple = scaled_by(2), scaled_by(3)
    net = one_neuron(double())
    net.add(ns.Neuron("z", triple()))
    ns.save(net, path)
    loaded = ns.load(path)
    assert (type(loaded["y"].activation), type(loaded["z"].activation)) == (double, triple)


def test_other_formula_under_the_name_is_refused_unless_chosen(one_neuron, path):
    ns.save(one_neuron(scaled_by(7)()), path)
    forget_unused_classes()
    triple = scaled_by(3)
    with pytest.raises(ns.FormatError, match=r"'Scaled'.*gives -2700.0, where the saved one gave"):
        ns.load(path)
    assert type(ns.load(path, classes=[triple])["y"].activation) is triple


def test_class_defined_again_alike_loads_as_the_newest(one_neuron, path):
    net = one_neuron(scaled_by(2)())
    ns.save(net, path)
    newest = scaled_by(2)
    assert type(ns.load(path)["y"].activation) is newest


def test_own_class_and_built_in_of_one_name_stay_apart(one_neuron, reloaded):
    class TanhFunction(ns.ActivationFunction):
        def __call__(self, x):
            return math.tanh(x)

    assert type(reloaded(one_neuron(TanhFunction()))["y"].activation) is TanhFunction
    assert type(reloaded(one_neuron(ns.TanhFunction()))["y"].activation) is ns.TanhFunction


def test_class_saved_from_a_script_loads_where_it_is_defined_alike(path):
    script = (
        "import math, sys, neuralsim as ns\n"
        "class Swish(ns.ActivationFunction):\n"
        "    def __call__(self, x): return x / (math.exp(-x * self.beta) + 1)\n"
        "net, swish = ns.NeuralNetwork(), Swish()\n"
        "swish.beta = 2\n"
        "net.add(ns.Neuron('y', swish))\n"
        "ns.save(net, sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)
    assert repr(ns.load(path)["y"].activation) == "Swish(beta=2)"


def test_activation_that_holds_a_function_is_refused_by_name(one_neuron, path):
    with pytest.raises(ns.FormatError, match=r"neuron 'y'.*Doubled.*'inner'"):
        ns.save(one_neuron(Doubled(math.sin)), path)


def test_fitted_transformer_comes_back(reloaded):
    loaded = reloaded(ns.NeuralNetwork(transformer=Centred().fit([[0, 2], [2, 6]]))).transformer
    assert loaded.fitted
    assert loaded.transform([1, 1]).tolist() == [0, -3]


def test_transformer_with_its_own_state_stays_fitted(reloaded):
    class Compact(Centred):
        def state(self):
            return {"mean": self.mean.tolist()}

        @classmethod
        def from_state(cls, state):
            made = cls()
            made.mean = np.array(state["mean"])
            return made

    assert reloaded(ns.NeuralNetwork(transformer=Compact().fit([[0, 2]]))).transformer.fitted


def test_transformer_whose_state_does_not_rebuild_it_is_refused(path):
    class Renaming(Centred):
        def state(self):
            return {"middle": self.mean}

    with pytest.raises(ns.FormatError, match=r"would not load again.*Renaming"):
        ns.save(ns.NeuralNetwork(transformer=Renaming().fit([[0, 2]])), path)


def test_transformer_with_other_code_is_refused_unless_chosen(path):
    ns.save(ns.NeuralNetwork(transformer=shifted_by(1)()), path)
    forget_unused_classes()
    other = shifted_by(5)
    with pytest.raises(ns.FormatError, match=r"'Shifted'.*has changed"):
        ns.load(path)
    assert type(ns.load(path, classes=[other]).transformer) is other
