"""A network in a few lines, with the table that it was trained on."""

from collections import Counter
from collections.abc import Iterator

from neuralsim import checks
from neuralsim.drawing.text import readable
from neuralsim.experiments.tables.answers import training_record
from neuralsim.experiments.tables.scores import score_lines
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import SETTINGS, RCENetwork
from neuralsim.transformers.columns import Column, IgnoredColumn, TextColumn
from neuralsim.transformers.table import TableTransformer

MOST_LISTED = 40


def summary(net: NeuralNetwork) -> str:
    # A model may come from anyone, and a terminal would obey control characters in its names.
    return "\n".join(readable(line, 1000) for line in [*_network_lines(net), *_table_lines(net)])


def _network_lines(net: NeuralNetwork) -> Iterator[str]:
    yield repr(net).strip("<>")
    yield f"Precision: {net.dtype}"
    yield f"Seed: {net.seed}"
    if net.layers:
        sizes = (f"{layer.name} ({len(layer):,})" for layer in net.layers)
        yield f"Layers: {checks.listing(sizes, 12)}"
    neurons = (*net.hidden, *net.outputs)
    kinds = Counter(type(neuron.activation).__name__ for neuron in neurons).most_common()
    if kinds:
        yield f"Activations: {checks.listing(f'{name} ({count:,})' for name, count in kinds)}"
    links = net._wiring.connections
    for mark in ("delayed", "frozen"):
        if count := int(getattr(links, mark)[links.slots()].sum()):
            yield f"{mark.capitalize()} connections: {count:,}"
    if isinstance(net, RCENetwork):
        settings = ", ".join(f"{name} {getattr(net, name)}" for name in SETTINGS)
        yield f"Prototypes: {len(net.prototypes):,} ({settings})"
    if net.transformer is not None:
        yield f"Transformer: {type(net.transformer).__name__}"
    if not isinstance(net.transformer, TableTransformer):
        yield f"Inputs: {checks.listing((each.name for each in net.inputs), MOST_LISTED)}"
    if net.labels is None:
        yield f"Outputs: {checks.listing((each.name for each in net.outputs), MOST_LISTED)}"
    else:
        yield f"Classes: {checks.listing(net.labels, MOST_LISTED)}"


def _table_lines(net: NeuralNetwork) -> Iterator[str]:
    if isinstance(net.transformer, TableTransformer) and (columns := net.transformer.columns):
        yield "Columns:"
        yield from (f"  {column.name}: {_role(column)}" for column in columns[:MOST_LISTED])
        if len(columns) > MOST_LISTED:
            yield f"  and {len(columns) - MOST_LISTED:,} more"
    if record := training_record(net):
        rows = checks.counted(record["training_rows"], "row")
        yield f"Target: {record['target']}, learned from {rows}"
        if record["scores"]:
            yield f"On {checks.counted(record['held_out_rows'], 'held-out row')}:"
            yield from score_lines(record["scores"])


def _role(column: Column) -> str:
    if isinstance(column, IgnoredColumn):
        return f"ignored, because {column.reason}"
    if isinstance(column, TextColumn):
        return f"text ({checks.listing(category or 'empty' for category in column.categories)})"
    return column.kind + "".join(f"; {code:g} counts as empty" for code in column.missing)
