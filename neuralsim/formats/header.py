"""What a file and a networkx graph both say about a network as a whole, and about one neuron."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from neuralsim import checks
from neuralsim.errors import FormatError
from neuralsim.formats import fields, kinds, values
from neuralsim.formats.classes import reference_to
from neuralsim.formats.description import ROLES, Description, NeuronRecord
from neuralsim.formats.objects import BASES_BY_NAME, ObjectReader, ObjectWriter
from neuralsim.networks.network import NeuralNetwork

FORMAT = "neuralsim"
VERSION = 1

NEURONS_BY_NAME = {cls.__name__: cls for cls in kinds.NEURONS}

_REQUIRED = ("format", "version", "class", "dtype", "seed", "activations")
_OPTIONAL = ("module", "attributes", "progress", "labels", "transformer")


def write_header(description: Description, writer: ObjectWriter) -> dict[str, Any]:
    """Call it after the neurons are written, so that it checks their activations too."""
    header = {"format": FORMAT, "version": VERSION, **reference_to(description.kind)}
    if description.attributes:
        header["attributes"] = writer.attributes(description.attributes)
    header["dtype"] = description.dtype
    header["seed"] = values.encode(description.seed)
    header["progress"] = values.encode(description.progress)
    with fields.at("the labels"):
        labels, transformer = description.labels, description.transformer
        header["labels"] = None if labels is None else values.encode(list(labels))
    header["transformer"] = None if transformer is None else writer.transformer(transformer)
    header["activations"] = writer.table
    with fields.at("it would not load again"):
        writer.rehearse()
        kinds.empty_network(description.kind, description.attributes)
    return header


def checked_header(data: Any, body: Collection[str]) -> dict[str, Any]:
    """`data`, if it is of this format and version, and has a header's keys and the `body`'s."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        is_neat = isinstance(data, dict) and "network_type" in data
        hint = "; for neat-python's files, call ns.from_neat" if is_neat else ""
        raise FormatError(f'it is not a saved network, as it lacks "format": "{FORMAT}"{hint}')
    if checks.whole("the version", data.get("version")) > VERSION:
        raise FormatError(
            f"it has format version {data['version']}, and this neuralsim reads up to {VERSION}; "
            "install a newer neuralsim"
        )
    return fields.record("it", data, (*_REQUIRED, *body), _OPTIONAL)


def with_header(body: Description, header: dict[str, Any], reader: ObjectReader) -> Description:
    """The neurons, connections and layers of `body`, with all the rest from the header."""
    labels, transformer, progress = map(header.get, ("labels", "transformer", "progress"))
    finder = reader.finder
    return replace(
        body,
        kind=finder.by_name(finder.candidates(NeuralNetwork, header), header),
        attributes=reader.attributes(header.get("attributes", {})),
        dtype=fields.typed("the dtype", header["dtype"], str),
        seed=fields.typed("the seed", values.decode(header["seed"]), int),
        progress=None
        if progress is None
        else fields.typed("progress", values.decode(progress), dict),
        labels=None if labels is None else values.decode(fields.typed("labels", labels, list)),
        transformer=None if transformer is None else reader.transformer(transformer),
    )


def write_neuron(neuron: NeuronRecord, writer: ObjectWriter) -> dict[str, Any]:
    """Everything but its name, as strings, numbers and truth values."""
    if neuron.role == "input":
        return {"role": neuron.role, "signal": neuron.signal}
    with fields.at(f"neuron {neuron.name!r}"):
        return {
            "role": neuron.role,
            "class": neuron.kind.__name__,
            "activation": writer.activation(neuron.activation),
            "basis": type(neuron.basis).__name__,
            "bias": checks.number("the bias", neuron.bias),
            "bias_frozen": neuron.bias_frozen,
            "signal": neuron.signal,
        }


#: What a neuron has where nothing else is said.
NEURON_DEFAULTS = {"class": "Neuron", "basis": "WeightedSum", "bias_frozen": False, "signal": 0.0}


def read_neuron(name: str, data: dict[str, Any], reader: ObjectReader) -> NeuronRecord:
    if checks.one_of("the role", data.get("role"), ROLES) == "input":
        fields.record("an input", data, ["role"], ["name", "signal"])
        return with_details(NeuronRecord(name, "input"), data)
    fields.record("it", data, ["role", "activation", "bias"], ["name", *NEURON_DEFAULTS])
    activation, bias = (
        reader.activation(data["activation"]),
        fields.number("the bias", data["bias"]),
    )
    return with_details(NeuronRecord(name, "hidden", activation, bias=bias), data)


def with_details(neuron: NeuronRecord, data: dict[str, Any]) -> NeuronRecord:
    """`neuron` with the role, class, basis, bias mark and signal in `data`."""
    data = {**NEURON_DEFAULTS, **data}
    signal = values.decode(data["signal"])
    return neuron._replace(
        role=checks.one_of("the role", data.get("role", neuron.role), ROLES),
        kind=fields.choice("the class", data["class"], NEURONS_BY_NAME),
        basis=fields.choice("the basis", data["basis"], BASES_BY_NAME),
        bias_frozen=checks.flag("bias_frozen", data["bias_frozen"]),
        signal=fields.number("the signal", signal),
    )
