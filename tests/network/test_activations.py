import dataclasses
import math
import pickle
import sys
from math import exp

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neuralsim as ns

SUMS = np.array([-1000, -31.5, -2, -0.7, -1e-9, 0, 1e-9, 0.3, 0.5, 1, 1.9, 25, 1000])
GAIN = 2.0
TABLE = [1.0]


def alone(*activations, dtype="float64"):
    """One input, wired with weight 1 to an output for each activation."""
    net = ns.NeuralNetwork(dtype=dtype)
    net.add(ns.NeuronInput("x"))
    for number, activation in enumerate(activations):
        net.connect("x", net.add(ns.Neuron(f"y{number}", activation), output=True), 1)
    return net


def softplus(x):
    return max(x, 0) + math.log1p(exp(-abs(x)))


class Mish(ns.ActivationFunction):
    def __call__(self, x):
        return x * np.tanh(softplus(x))


@dataclasses.dataclass(frozen=True)
class Leaky(ns.ActivationFunction):
    slope: float = 0.1
    is_on: bool = True

    def __call__(self, x):
        return np.where(x > 0, x, self.slope * x) if self.is_on is True else 0


class Series(ns.ActivationFunction):
    terms = 3

    def term(self, x, k, limit=2):
        return np.clip(x, -limit, limit) ** k / (k + 1)

    def __call__(self, x):
        total = round(x) + int(x) + math.floor(x)
        for k in range(self.terms):
            total += self.term(x, k)
        return total


class Gained(ns.ActivationFunction):
    shift = 0

    def __call__(self, x):
        return GAIN * x + self.shift


TEXTBOOK = [
    (ns.LinearFunction(), lambda x: x),
    (ns.ReLUFunction(), lambda x: np.maximum(x, 0)),
    (ns.TanhFunction(), np.tanh),
    (ns.SigmoidFunction(3), lambda x: np.exp(-np.logaddexp(0, -3 * x))),
    (ns.ThresholdFunction(0.5), lambda x: x >= 0.5),
    (ns.SignFunction(), np.sign),
    (ns.PiecewiseLinearFunction(-2, 1), lambda x: np.clip((x + 2) / 3, 0, 1)),
    (ns.DiscreteRBFFunction(1), lambda x: x < 1),
    (ns.DifferentialRBFFunction(2), lambda x: np.exp(-((x / 2) ** 2))),
    (Mish(), lambda x: x * np.tanh(np.logaddexp(0, x))),
    (Leaky(), lambda x: np.maximum(x, x / 10)),
    (Series(), np.vectorize(Series())),
]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("activation", "formula"), TEXTBOOK, ids=lambda each: type(each).__name__)
def test_python_and_the_network_both_give_the_formula(activation, formula, dtype):
    net, expected = pickle.loads(pickle.dumps(alone(activation, dtype=dtype))), formula(SUMS)
    close = {"rtol": 1e-13, "atol": 1e-300} if dtype == "float64" else {"rtol": 2e-6, "atol": 1e-37}
    assert_allclose([activation(x) for x in SUMS.tolist()], expected, **close)
    assert_allclose(net.forward(SUMS).ravel(), expected, **close)
    assert_allclose([net([x])[0] for x in SUMS], expected, **close)


@pytest.mark.parametrize("activation", [each for each, _ in TEXTBOOK], ids=repr)
def test_a_derivative_agrees_with_differences(activation):
    for x in (-0.7, 0.3, 1.3):
        slope = (activation(x + 1e-5) - activation(x - 1e-5)) / 2e-5
        assert activation.derivative(x) == pytest.approx(slope, abs=1e-7)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("name", ["exp", "log", "log1p", "tanh"])
def test_substituted_functions_are_within_a_few_places_of_numpy(name, dtype):
    function = getattr(math, name)

    class Plain(ns.ActivationFunction):
        def __call__(self, x):
            return function(x)

    sizes = np.geomspace(1e-30, 80, 5001).astype(dtype)
    sums = sizes if name.startswith("log") else np.concatenate([sizes, -sizes])
    expected = getattr(np, name)(sums.astype(float))
    actual = alone(Plain(), dtype=dtype).forward(sums).ravel()
    assert_allclose(actual, expected, rtol=5 * np.finfo(dtype).eps)


def test_overriding_only_the_call_drops_the_parents_derivative_and_bounds():
    class Cubed(ns.SigmoidFunction):
        def __call__(self, x):
            return x**3

    _, gradient = ns.BackPropagationTrainer(alone(Cubed())).loss_and_gradient([[2]], [7])
    assert gradient == pytest.approx([24, 12])


def test_attributes_globals_and_class_attributes_take_effect_at_the_next_call(monkeypatch):
    first, second = Gained(), Gained()
    net = alone(first, second)
    assert net([1]).tolist() == [2, 2]
    second.shift = 10
    assert net([1]).tolist() == [2, 12]
    monkeypatch.setitem(globals(), "GAIN", 3.0)
    assert net([1]).tolist() == net.step([1]).tolist() == [3, 13]
    monkeypatch.setattr(Gained, "shift", 1)
    assert net.forward([[1]] * 40)[-1].tolist() == [4, 13]


def test_a_class_redefined_under_the_same_name_runs_its_new_code():
    for formula, expected in [("x + 1", 4), ("x + 2", 5), ("x * 2", 6)]:
        scope = {"ns": ns}
        exec(f"class F(ns.ActivationFunction):\n def __call__(self, x): return {formula}", scope)
        assert alone(scope["F"]())([3]) == [expected]


class Listed(ns.ActivationFunction):
    def __call__(self, x):
        return TABLE[0] / (1 + math.exp(-x))


def test_one_that_reads_mutable_state_is_called_as_python_with_one_warning(monkeypatch):
    net = alone(Listed())
    with pytest.warns(ns.SlowActivationWarning, match="Listed.*'TABLE'") as caught:
        assert net.forward([[0], [-1000], [1000]]).ravel().tolist() == [0.5, 0, 1]
        TABLE[0] = 4.0
        assert net.step([0]) == [2]
        _, gradient = ns.BackPropagationTrainer(net).loss_and_gradient([[0], [-1000]], [1, 0])
    TABLE[0] = 1.0
    assert gradient == pytest.approx([0, 0.5])
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.filterwarnings("ignore::neuralsim.errors.SlowActivationWarning")
def test_ctrl_c_just_as_python_is_called_is_not_lost(monkeypatch):
    def interrupt(frame, event, _):
        if event == "call" and frame.f_code.co_name == "routine":
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "unraisablehook", lambda _: None)
    net = alone(Listed())
    net.step([0])
    sys.setprofile(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            net.step([1000])
    finally:
        sys.setprofile(None)
    assert net.outputs[0].signal == 0.5


def test_one_that_would_overflow_a_machine_integer_is_called_as_python():
    class Huge(ns.ActivationFunction):
        def __call__(self, x):
            power = 1
            for _ in range(70):
                power *= 2
            return x * power

    with pytest.warns(ns.SlowActivationWarning):
        assert alone(Huge())([1]) == [2.0**70]


class Picky(ns.ActivationFunction):
    def __call__(self, x):
        if x > 100:
            raise KeyError("too big")
        return x


class SlowPicky(ns.ActivationFunction):
    def __call__(self, x):
        return Picky()(x)


@pytest.mark.filterwarnings("ignore::neuralsim.errors.SlowActivationWarning")
@pytest.mark.parametrize("activation", [Picky(), SlowPicky()])
def test_an_exception_reaches_the_caller_and_changes_nothing(activation):
    net, rows = alone(activation), [[1]] * 50 + [[101]]
    trainer = ns.BackPropagationTrainer(net, ns.SGD(0.1), batch_size=51)
    calls = [net.forward, net.run, lambda r: net(r[-1]), lambda r: net.step(r[-1])]
    for call in [*calls, lambda rows: trainer.train(rows, [0] * 51)]:
        with pytest.raises(KeyError, match="too big"):
            call(rows)
    assert not net.signals.any()
    assert net([1]) == net.step([1]) == [1]


def test_overflow_follows_ieee():
    class Naive(ns.ActivationFunction):
        def __call__(self, x):
            return 1 / (1 + math.exp(-x))

    assert alone(Naive()).forward([[-1000], [1000]]).ravel().tolist() == [0, 1]


def test_an_output_that_turns_nan_names_the_neuron_where_it_began():
    class Root(ns.ActivationFunction):
        def __call__(self, x):
            return np.sqrt(x)

    net = alone(ns.TanhFunction())
    net.connect("x", net.add(ns.Neuron("root", Root())), 1)
    net.connect("root", net.add(ns.Neuron("relay")), 1)
    net.connect("relay", "y0", 1)
    with pytest.raises(ns.NotANumberError, match=r"row 41.*began in 'root'"):
        net.forward([[1]] * 41 + [[-1]])
    with pytest.raises(ns.NotANumberError, match="began in 'root'"):
        ns.BackPropagationTrainer(net).loss_and_gradient([[-1]], [0])
    net.step([-1])
    net.step([1])
    with pytest.raises(ns.NotANumberError, match="began in 'root'"):
        net.step()


class DoubledTanh(ns.TanhFunction):
    def __call__(self, x):
        return 2 * super().__call__(x)

    def derivative(self, x):
        return 2 * super().derivative(x)


class Squaring:
    def __call__(self, x):
        return x * x


class SquaringTanh(Squaring, ns.TanhFunction):
    pass


def test_a_derivative_is_that_of_the_subclass_own_formula():
    assert DoubledTanh().derivative(0.7) == pytest.approx(2 / math.cosh(0.7) ** 2)
    assert SquaringTanh().derivative(0.7) == pytest.approx(1.4)


def test_swapped_code_and_a_deleted_attribute_take_effect():
    class Gain(ns.ActivationFunction):
        k = 3.0

        def __call__(self, x):
            return self.k * x

    gain = Gain()
    gain.k = 5.0
    net = ns.NeuralNetwork.layered([1, 1], output=gain)
    net.assign([1, 0])
    assert net([2]) == [10]
    del gain.k
    assert net([2]) == [6]
    Gain.__call__.__code__ = (lambda self, x: -x).__code__
    assert net([2]) == [-2]
