"""Exported C compiles without a warning and computes what Python does."""

import importlib.util
import math
import shutil
import subprocess
from math import erf

import numpy as np
import pytest

import neuralsim as ns

STRICT = ["gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]
needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")

# Reads rows of numbers. For each it prints the outputs and the bytes of the label.
DRIVER = r"""
#include <stdio.h>
#include "net.c"
int main(void) {
    net_real inputs[NET_INPUTS], outputs[NET_OUTPUTS];
    START;
    for (double x;;) {
        for (int i = 0; i < NET_INPUTS; i++) {
            if (scanf("%la", &x) != 1) return 0;
            inputs[i] = (net_real)x;
        }
        CALL inputs, outputs);
        for (int i = 0; i < NET_OUTPUTS; i++) printf("%.17g ", (double)outputs[i]);
        printf("|");
        for (const char *c = net_label(net_class(outputs)); *c; c++) printf("%02x", *c & 255);
        printf("\n");
    }
}
"""


@pytest.fixture
def execute(tmp_path):
    def compile_and_run(files, text="", flags=("-O1",)):
        for name, source in files.items():
            (tmp_path / name).write_text(source, "ascii")
        units = [name for name in files if name.startswith("main")]
        command = [*STRICT, *flags, *units, "-lm"]
        compiled = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert compiled.returncode == 0, compiled.stderr
        return subprocess.check_output([tmp_path / "a.out"], input=text, text=True)

    return compile_and_run


@pytest.fixture
def in_c(execute):
    def outputs_and_labels(net, rows, **options):
        if any(connection.delayed for connection in net.connections):
            start, call = "net_state state; net_reset(&state)", "net_propagate(&state,"
        else:
            start, call = "", "net_forward("
        files = {
            "net.c": ns.to_c(net),
            "main.c": DRIVER.replace("START", start).replace("CALL", call),
        }
        printed = execute(files, " ".join(float(x).hex() for x in np.ravel(rows)), **options)
        lines = [line.split("|") for line in printed.splitlines()]
        outputs = np.array([numbers.split() for numbers, _ in lines], float)
        return outputs, [bytes.fromhex(label).decode() for _, label in lines]

    return outputs_and_labels


@needs_gcc
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("delays", [False, True])
def test_random_network_matches_python(seed, delays, random_network, in_c):
    net = random_network(seed, delays)
    rows = np.random.default_rng(seed).normal(size=(8, len(net.inputs)))
    outputs, labels = in_c(net, rows)
    tolerance = 1e-12 if net.dtype == "float64" else 1e-4
    np.testing.assert_allclose(outputs, net.propagate(rows), rtol=tolerance, atol=tolerance)
    samples = [rows[: end + 1] for end in range(len(rows))] if delays else rows
    assert labels == [str(label) for label in net.classify(samples)]


@needs_gcc
@pytest.mark.parametrize("activation", [ns.SigmoidFunction(), ns.TanhFunction(), ns.ReLUFunction()])
def test_lone_output_chooses_as_classify_does(activation, one_neuron, in_c):
    net, rows = one_neuron(activation, labels=["no", "yes"]), [[-1], [0], [0.3], [0.5], [2]]
    assert in_c(net, rows)[1] == list(net.classify(rows))


SLOPE = -0.25


def bump(x, width=2, *, height=1.0):
    """A helper with defaults."""
    return height / (1 + (x / width) ** 2)


class Gelu(ns.ActivationFunction):
    def __call__(self, x):
        return x * (1 + erf(x / math.sqrt(2))) / 2


class WholeNumbers(ns.ActivationFunction):
    def __call__(self, x):
        steps = x // 0.75 + x % -2 + int(x) + round(x) + math.floor(x)
        return steps + 1 / 2 + (x > 0) / ((x > 1) + 2) - -SLOPE * 2**-1


class WithNumpy(ns.ActivationFunction):
    def __call__(self, x):
        first = np.where(x > 0, np.log1p(np.abs(x)), np.expm1(x)) + np.clip(x, -1, 2) * np.sign(x)
        return first + np.maximum(x, np.pi) + np.arctan(x) + np.logaddexp(0, x) + np.heaviside(x, 3)


class Branching(ns.ActivationFunction):
    def __init__(self, cap=None, mode="soft"):
        self.cap, self.mode, self.knees = cap, mode, (-1, 0.5)

    def __call__(self, x):
        double: float = x
        σ, _unused = double * 2, 0
        σ, double = double, σ
        if self.cap is not None and x > self.cap:
            return self.cap
        elif self.knees[0] < x <= self.knees[-1] or not x:
            double -= max(x, 0.1, σ * x)
        else:
            double *= (x and 3) or 4
        return bump(double, height=x) if self.mode == "soft" else self.twice(min(double, 1))

    def twice(self, x):
        return 2 * x


class Raised(ns.SigmoidFunction):
    def __init__(self, inner):
        super().__init__(3)
        self.inner = inner

    def __call__(self, x):
        return super().__call__(x) + self.inner(x) + ns.SigmoidFunction.__call__(self, -x / 2)


class Polynomial(ns.ActivationFunction):
    def __init__(self, *coefficients):
        self.coefficients = np.array(coefficients)

    def __call__(self, x):
        total = 0
        for coefficient in self.coefficients:
            total = total * x + coefficient
        for power in range(1, 3):
            total += x**power / power
        return total


class Constant(ns.ActivationFunction):
    def __call__(self, x):
        return True


def shifted(offset):
    class Shifted(ns.ActivationFunction):
        def __call__(self, x):
            return x + offset

    return Shifted()


@needs_gcc
def test_translated_activations_match_their_python(in_c):
    from neuralsim.formats import neat_functions

    activations = [Gelu(), WholeNumbers(), WithNumpy(), Constant(), shifted(1), shifted(-2)]
    activations += [Branching(), Branching(2.0, "hard"), Polynomial(1, -2, 0.5), Polynomial(3)]
    activations += [Raised(ns.SigmoidFunction(7)), Raised(Raised(Gelu()))]
    activations += [cls() for name, cls in vars(neat_functions).items() if name.startswith("Neat")]
    net = ns.NeuralNetwork(seed=0)
    neurons = [net.add(ns.Neuron(activation=each), output=True) for each in activations]
    net.connect(net.add_inputs(1), neurons, weight=1)
    sums = [-30.0, -2.5, -1.0, -0.4, 0.0, 0.3, 0.5, 1.5, 2.5, 30.0]
    expected = [[float(activation(x)) for activation in activations] for x in sums]
    np.testing.assert_allclose(in_c(net, sums)[0], expected, rtol=1e-13, atol=1e-15)


class Looping(ns.ActivationFunction):
    def __call__(self, x):
        while x > 1:
            x /= 2
        return x


class Remembering(ns.ActivationFunction):
    def __call__(self, x):
        self.last = x
        return x


class Recursive(ns.ActivationFunction):
    def __call__(self, x):
        return x if x >= 0 else self(-x)


class Unfinished(ns.ActivationFunction):
    def __call__(self, x):
        if x > 0:
            return x


class Bessel(ns.ActivationFunction):
    def __call__(self, x):
        return np.i0(x)


@pytest.mark.parametrize(
    ("activation", "reason"),
    [
        (ns.StochasticFunction(), "draws random numbers"),
        (Looping(), "`while x > 1:` has no translation"),
        (Remembering(), "`self.last` cannot be assigned"),
        (Recursive(), "calls itself"),
        (Unfinished(), "may end without returning"),
        (Bessel(), r"`np.i0\(x\)` has no translation"),
    ],
)
def test_untranslatable_activation_is_refused_by_name(activation, reason, one_neuron):
    with pytest.raises(ns.FormatError, match=f"neuron 'y'.*{type(activation).__name__}.*{reason}"):
        ns.to_c(one_neuron(activation))


def test_source_edited_since_it_ran_is_not_translated(one_neuron, tmp_path):
    path = tmp_path / "edited.py"
    path.write_text(
        "import neuralsim as ns\n"
        "class Edited(ns.ActivationFunction):\n"
        "    def __call__(self, x): return x + 2\n"
    )
    spec = importlib.util.spec_from_file_location("edited", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    path.write_text(path.read_text().replace("+", "*"))
    with pytest.raises(ns.FormatError, match=r"Edited.*no source"):
        ns.to_c(one_neuron(module.Edited()))


@needs_gcc
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("distance", ["Euclidean", "Manhattan", "Chebyshev"])
def test_rce_agrees_on_the_very_edge_of_its_spheres(dtype, distance, in_c):
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 6, (500, 5)) / 10
    net = ns.RCENetwork(dtype=dtype, basis=getattr(ns, f"{distance}Distance")(), max_radius=0.45)
    ns.RCENetworkTrainer(net).train(rows[:150], rng.choice(["a", 'b"', "c"], 150))
    expected = [str(answer) for answer in net.classify(rows)]
    assert {"UNKNOWN", "AMBIGUOUS", "a"} <= set(expected)
    assert in_c(net, rows, flags=["-O2", "-march=native", "-ffp-contract=fast"])[1] == expected


@needs_gcc
@pytest.mark.parametrize("far", [5e6, 5.1e6 + 0.5])
def test_table_is_scaled_as_in_python(execute, far):
    rng = np.random.default_rng(0)
    table = {
        "kg */": [None, -200, far, *rng.normal(5e6, 1e3, 37)],
        "note": ["x"] * 40,
        "pet??/": rng.choice(["cat", 'd"og', "ørn", ""], 40).tolist(),
        "at": [f"{hour}:30" for hour in rng.integers(24, size=40)],
    }
    transformer = ns.TableTransformer({"note": "ignored"}, missing=-200, scaling="long-tails")
    assert ("kg */ compressed" in transformer.fit(table).names) == (far > 5e6)
    net = ns.NeuralNetwork.layered([transformer.size, 1], transformer=transformer)
    cases = {
        '5000100, 0, net_category(2, "d\\"og"), 3600': [5000100, "x", 'd"og', "1:00"],
        '-200, 0, net_category(2, "\\303\\270rn"), NAN': [-200, "x", "ørn", None],
        'NAN, 0, net_category(2, "yak"), 45000': [None, "x", "yak", "12:30"],
        '1, 0, net_category(2, ""), 0': [1, "x", "", "0:00"],
    }
    calls = "".join(
        f"net_transform((double[]){{{row}}}, x);"
        'for (int i = 0; i < NET_INPUTS; i++) printf("%.17g ", x[i]);'
        for row in cases
    )
    main = (
        f'#include <stdio.h>\n#include "net.c"\nint main(void) {{ double x[NET_INPUTS]; {calls} }}'
    )
    printed = execute({"net.c": ns.to_c(net), "main.c": main})
    expected = transformer.transform_many(list(cases.values()))
    np.testing.assert_allclose(np.array(printed.split(), float), expected.ravel(), atol=1e-12)


@needs_gcc
def test_networks_with_two_prefixes_share_a_program(one_neuron, execute):
    constant = ns.NeuralNetwork()
    constant.add(ns.Neuron("y", bias=7), output=True)
    main = """
        #include <stdio.h>
        #include "first.c"
        #define SECOND_DECLARATIONS_ONLY
        #include "main_second.c"
        int main(void) {
            double y[1], z[1];
            second_forward(0, y);
            first_forward(y, z);
            printf("%g %s", z[0], first_input_names[0]);
        }
    """
    first = ns.to_c(one_neuron(ns.PiecewiseLinearFunction(0, 14)), prefix="first")
    files = {"first.c": first, "main_second.c": ns.to_c(constant, "second"), "main.c": main}
    assert execute(files) == "0.5 x"


def test_file_says_when_its_inputs_are_not_raw_items(one_neuron):
    net = one_neuron(ns.TanhFunction(), transformer=ns.LetterFrequencyTransformer("a"))
    opening = ns.to_c(net).partition("*/")[0]
    assert "NOT RAW ITEMS" in opening and "LetterFrequencyTransformer" in opening


def test_what_has_no_frames_to_export_is_refused(one_neuron):
    net = one_neuron(ns.TanhFunction())
    with pytest.raises(ns.SettingError, match="prefix must be"):
        ns.to_c(net, prefix="my net")
    with net.clamped({"y": 0}), pytest.raises(ns.FormatError, match="clamped"):
        ns.to_c(net)
    net.connect("y", "y", delayed=False)
    with pytest.raises(ns.CycleError, match="'y' -> 'y'"):
        ns.to_c(net)
    with pytest.raises(ns.FormatError, match="no outputs"):
        ns.to_c(ns.NeuralNetwork())


def test_too_many_signals_are_refused(monkeypatch):
    monkeypatch.setattr("neuralsim.formats.c.export.MOST_SIGNALS", 4)
    net = ns.NeuralNetwork.layered([3, 1])
    assert "net_forward" in ns.to_c(net)
    net.connect(net.outputs[0], net.outputs[0], delayed=True)
    for large in (net, ns.NeuralNetwork.layered([4, 1])):
        with pytest.raises(ns.LimitError, match="limit is 4 neurons"):
            ns.to_c(large)
