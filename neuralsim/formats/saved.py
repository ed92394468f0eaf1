"""Saving and loading networks. docs/files.md describes the format."""

import json
import os
import reprlib
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from neuralsim import checks
from neuralsim.drawing.files import checked_path, write_atomically
from neuralsim.errors import FormatError
from neuralsim.formats import fields, header, json_files, values
from neuralsim.formats.classes import ClassFinder
from neuralsim.formats.description import Description, Links, NeuronRecord, build, describe
from neuralsim.formats.objects import ObjectReader, ObjectWriter
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.neuron import checked_name

_BODY = ("neurons", "layers", "connections")
#: What may follow a connection's weight, and whether it is then frozen and delayed.
_MARKS = {
    (): (False, False),
    ("frozen",): (True, False),
    ("delayed",): (False, True),
    ("delayed", "frozen"): (True, True),
    ("frozen", "delayed"): (True, True),
}
_as_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def save(net: NeuralNetwork, path: str | os.PathLike[str]) -> None:
    """Write the whole network as JSON, gzipped if the name ends in `.gz`.

    The file is replaced whole or not at all. What would not load as it is, is refused.
    """
    checks.instance("the network", net, NeuralNetwork)
    path = checked_path(path)
    with fields.about(f"cannot save {str(path)!r}"):
        text = _text(describe(net))
        content = json_files.packed(text, compress=path.suffix.lower() == ".gz")
    write_atomically(path, content)


def load(path: str | os.PathLike[str], *, classes: Iterable[type] = ()) -> NeuralNetwork:
    """Read a network that `save` wrote. Nothing that the file names is imported or run.

    Your own activations and transformers must be defined by now. One whose code has changed
    is refused, unless it is listed in `classes`.
    """
    path, finder = checked_path(path), ClassFinder(classes)
    with fields.about(f"cannot load {str(path)!r}"):
        document = header.checked_header(json_files.read_json(path), _BODY)
        return build(_description(document, ObjectReader(document["activations"], finder)))


def _text(description: Description) -> str:
    """The document, with a line for each activation, neuron, layer and connection."""
    writer = ObjectWriter()
    names = [neuron.name for neuron in description.neurons]
    neurons = [_as_json(_neuron_entry(neuron, writer)) for neuron in description.neurons]
    head = header.write_header(description, writer)
    layers = [
        _as_json({"name": name, "neurons": [names[place] for place in members]})
        for name, members in description.layers
    ]
    activations = [f"{_as_json(key)}: {_as_json(entry)}" for key, entry in writer.table.items()]
    parts = {key: _as_json(value) for key, value in head.items() if key != "activations"}
    parts["activations"] = _block("{", activations, "}")
    parts["neurons"] = _block("[", neurons, "]")
    parts["layers"] = _block("[", layers, "]")
    parts["connections"] = _block("[", _connection_lines(description.links, names), "]")
    return "{\n" + ",\n".join(f' "{key}": {text}' for key, text in parts.items()) + "\n}\n"


def _block(opening: str, lines: list[str], closing: str) -> str:
    inside = "\n  " + ",\n  ".join(lines) + "\n " if lines else ""
    return f"{opening}{inside}{closing}"


def _neuron_entry(neuron: NeuronRecord, writer: ObjectWriter) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": neuron.name}
    for key, value in header.write_neuron(neuron, writer).items():
        if str(value) != str(header.NEURON_DEFAULTS.get(key, "")):  # As text, -0.0 is not 0.0.
            entry[key] = values.encode(value)
    return entry


def _connection_lines(links: Links, names: list[str]) -> list[str]:
    for place in np.flatnonzero(~np.isfinite(links.weights)):
        source, target = names[links.sources[place]], names[links.targets[place]]
        raise FormatError(f"the weight from {source!r} to {target!r} is {links.weights[place]}")
    quoted = [_as_json(name) for name in names]
    marks = {flags: "".join(f', "{word}"' for word in words) for words, flags in _MARKS.items()}
    return [
        f"[{quoted[source]}, {quoted[target]}, {weight!r}{marks[frozen, delayed]}]"
        for source, target, weight, frozen, delayed in links.rows()
    ]


def _description(document: dict[str, Any], reader: ObjectReader) -> Description:
    entries, layers, rows = (fields.typed(key, document[key], list) for key in _BODY)
    neurons = [_neuron(entry, number, reader) for number, entry in enumerate(entries, 1)]
    places: dict[str, int] = {}
    for place, neuron in enumerate(neurons):
        if places.setdefault(neuron.name, place) != place:
            raise FormatError(f"two neurons are named {neuron.name!r}")
    body = Description(neurons, _links(rows, places), [_layer(each, places) for each in layers])
    return header.with_header(body, document, reader)


def _neuron(entry: Any, number: int, reader: ObjectReader) -> NeuronRecord:
    fields.record(f"neuron {number}", entry, ["name"], None)
    name = fields.typed(f"the name of neuron {number}", entry["name"], str)
    with fields.at(f"neuron {name!r}"):
        return header.read_neuron(checked_name(name), entry, reader)


def _layer(entry: Any, places: dict[str, int]) -> tuple[str, list[int]]:
    name = fields.record("a layer", entry, ["name", "neurons"])["name"]
    with fields.at(f"layer {name!r}"):
        members = fields.typed("its neurons", entry["neurons"], list)
        return name, [fields.choice("the neuron", member, places) for member in members]


def _links(rows: list[Any], places: dict[str, int]) -> Links:
    checked = []
    for number, row in enumerate(rows, 1):
        try:  # A good row takes one step, and only a bad one is examined.
            flags = _MARKS[tuple(row[3:])]
            checked.append((places[row[0]], places[row[1]], fields.number("", row[2]), *flags))
        except (LookupError, TypeError, FormatError):
            with fields.at(f"connection {number:,}"):
                _refuse_connection(row, places)
    return Links.from_rows(checked)


def _refuse_connection(row: Any, places: dict[str, int]) -> NoReturn:
    if type(row) is list and len(row) >= 3:
        fields.choice("the source", row[0], places)
        fields.choice("the target", row[1], places)
        fields.number("the weight", row[2])
    raise FormatError(
        'it must be [source, target, weight], then perhaps "frozen" and "delayed", '
        f"not {reprlib.repr(row)}"
    )
