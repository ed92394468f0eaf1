"""The fields for a selected neuron or connection."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial

from neuralsim.drawing.text import readable
from neuralsim.neurons import functions
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.bases import BASES
from neuralsim.neurons.connection import Connection
from neuralsim.neurons.neuron import Neuron, Node
from neuralsim.workbench import fields
from neuralsim.workbench.editor import Editor, key_of
from neuralsim.workbench.fields import Field

# The browser sends one of these names, and never a class or a formula.
ACTIVATIONS: dict[str, Callable[[], ActivationFunction]] = {
    "Threshold": partial(functions.ThresholdFunction, 0.5),
    "Linear": functions.LinearFunction,
    "Sigmoid": functions.SigmoidFunction,
    "Tanh": functions.TanhFunction,
    "ReLU": functions.ReLUFunction,
    "Sign": functions.SignFunction,
    "PiecewiseLinear": functions.PiecewiseLinearFunction,
    "Stochastic": functions.StochasticFunction,
    "DiscreteRBF": partial(functions.DiscreteRBFFunction, 1.0),
    "DifferentialRBF": partial(functions.DifferentialRBFFunction, 1.0),
}
BASES_BY_NAME = {type(basis).__name__: basis for basis in BASES}
MOST_LISTED = 300


def inspect(editor: Editor) -> Iterator[Field]:
    yield fields.heading("Selection")
    key = editor.draft.selected
    yield _finder(editor, key if isinstance(key, str) and not editor.is_connecting else None)
    if key is None:
        yield fields.note("Click a neuron or a connection in the diagram to change it.")
    elif editor.is_connecting:
        yield fields.note(f"Click the neuron that {readable(key)} should feed.")
        yield fields.button("Cancel", "close", partial(setattr, editor, "is_connecting", False))
    elif isinstance(key, str):
        yield from _neuron(editor, editor.net[key])
    else:
        yield from _connection(editor, editor.net.connection(*key))


def _finder(editor: Editor, selected: str | None) -> Field:
    names = [neuron.name for neuron in editor.net.neurons]
    label = "Connect to" if editor.is_connecting else "Find a neuron"
    if len(names) > MOST_LISTED:
        return Field("text", label, selected or "", lambda name: editor.choose(name or None))
    return fields.choice(label, selected, names, editor.choose)


def _connection(editor: Editor, connection: Connection) -> Iterator[Field]:
    key = key_of(connection)
    yield fields.heading(" → ".join(map(readable, key)))
    yield fields.number("Weight", connection.weight, partial(editor.set, key, "weight"))
    for flag in ("delayed", "frozen"):
        apply = partial(editor.set, key, flag)
        yield Field("flag", flag.capitalize(), getattr(connection, flag), apply, half=True)
    yield fields.button("Remove", "delete", partial(editor.remove, key))


def _neuron(editor: Editor, node: Node) -> Iterator[Field]:
    name = node.name
    yield Field("text", "Name", name, partial(editor.set, name, "name"))
    if isinstance(node, Neuron):
        yield from _formula(editor, node)
    yield fields.number("Signal", node.signal, partial(editor.set, name, "signal"))
    yield fields.button("Connect", "east", partial(setattr, editor, "is_connecting", True), True)
    yield fields.button("Remove", "delete", partial(editor.remove, name), True)
    sources = [each.source.name for each in node.inputs] if isinstance(node, Neuron) else []
    if 0 < len(sources) <= MOST_LISTED:  # A dense diagram's lines are hard to tell apart.
        label = "Find the connection from"
        yield fields.choice(label, None, sources, lambda source: editor.choose((source, name)))


def _formula(editor: Editor, neuron: Neuron) -> Iterator[Field]:
    assign = partial(editor.set, neuron.name)
    kind = type(neuron.activation).__name__.removesuffix("Function")
    kinds = list(dict.fromkeys([*ACTIVATIONS, kind]))
    basis = type(neuron.basis).__name__
    yield fields.choice(
        "Combines by", basis, list(BASES_BY_NAME), lambda name: assign("basis", BASES_BY_NAME[name])
    )
    yield fields.number("Bias", neuron.bias, partial(assign, "bias"))
    yield fields.choice(
        "Activation", kind, kinds, lambda name: assign("activation", ACTIVATIONS[name]())
    )
    for setting, value in getattr(neuron.activation, "__dict__", {}).items():
        if isinstance(value, float) and not setting.startswith("_"):
            apply = partial(_set_in_activation, editor, neuron.name, setting)
            yield fields.number(setting.capitalize(), value, apply)


def _set_in_activation(editor: Editor, name: str, setting: str, value: float) -> None:
    activation = copy(editor.net[name].activation)  # A whole layer may share the original.
    setattr(activation, setting, value)
    editor.set(name, "activation", activation)
