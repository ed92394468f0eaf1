"""The wiring as constant C tables, and the loop that computes one frame from them."""

import networkx as nx
import numpy as np

from neuralsim.formats import fields
from neuralsim.formats.c import syntax
from neuralsim.formats.c.formulas import Formulas
from neuralsim.formats.description import Description, NeuronRecord
from neuralsim.neurons.bases import (
    Basis,
    ChebyshevDistance,
    EuclideanDistance,
    ManhattanDistance,
    Product,
    WeightedSum,
)

_SIGNAL = "signals[sources[i]]"
_GAP = f"const @_real gap = {_SIGNAL} - weights[i];"
#: For each basis: the total to start from, the lines for one connection, and the result.
_BASES: dict[Basis, tuple[str, list[str], str]] = {
    WeightedSum(): ("0", [f"total += weights[i] * {_SIGNAL};"], "total"),
    Product(): ("count > 0", [f"total *= weights[i] * {_SIGNAL};"], "total"),
    EuclideanDistance(): (
        "0",
        [
            _GAP,
            "/* volatile forbids a fused multiply-add, which would move the edge of a sphere. */",
            "const volatile @_real square = gap * gap;",
            "total += square;",
        ],
        "sqrt#(total)",
    ),
    ManhattanDistance(): ("0", [_GAP, "total += fabs#(gap);"], "total"),
    ChebyshevDistance(): (
        "0",
        [_GAP, "if (fabs#(gap) > total || isnan(gap)) total = fabs#(gap);"],
        "total",
    ),
}

_BASIS = """\
static @_real @_{name}(
    const @_real *signals, const @_index *sources, const @_real *weights, long count)
{{
    @_real total = {start};
    for (long i = 0; i < count; i++) {{
        {lines}
    }}
    return {result};
}}"""

_NEURON = """\
/* The neurons come in the order of evaluation, and so do their weights. Each reads `count`
   signals, which are listed in the sources from `first_source` on, and writes `signal`. */
typedef struct {{
    @_real bias;
    {offset} first_source, first_attribute;
    @_index count, signal, activation;
    uint8_t basis;
}} @_neuron;"""

_FRAME = """\
/* Computes each neuron in turn. A signal that is read over a delay has a place of its own. */
static void @_frame(@_real *signals, const @_real *inputs, @_real *outputs)
{{
    const @_real *weights = @_weights;
    for (long i = 0; i < ^_INPUTS; i++) signals[i] = inputs[i];
    for (long n = 0; n < {count}; n++) {{
        const @_neuron *neuron = &@_neurons[n];
        const @_index *sources = &@_sources[neuron->first_source];
        @_real sum = 0;
        switch (neuron->basis) {{
        {bases}
        }}
        weights += neuron->count;
        sum += neuron->bias;
        signals[neuron->signal] = (@_real)@_activate(neuron, (double)sum);
    }}
    for (long i = 0; i < ^_OUTPUTS; i++) outputs[i] = signals[@_output_signals[i]];
}}"""

_ACTIVATE = """\
static double @_activate(const @_neuron *neuron, double x)
{{
    const double *a = &@_attributes[neuron->first_attribute];
    (void)a;
    (void)x;
    switch (neuron->activation) {{
    {cases}
    }}
    return NAN;
}}"""


class CWiring:
    """Signals are numbered: the inputs, the neurons in their order, then the delayed copies."""

    def __init__(self, description: Description, style: syntax.Style) -> None:
        self.description, self.style = description, style
        links, inputs = description.links, description.places("input")
        self.order = _in_order_of_evaluation(description)
        self.signal_of = np.empty(len(description.neurons), np.intp)
        self.signal_of[inputs + self.order] = np.arange(len(description.neurons))
        self.sources = self.signal_of[links.sources]
        #: The signals that the next frame needs.
        self.remembered, copies = np.unique(self.sources[links.delayed], return_inverse=True)
        self.sources[links.delayed] = len(description.neurons) + copies
        self.signal_count = len(description.neurons) + len(self.remembered)

    def parts(self) -> list[str]:
        style, links = self.style, self.description.links
        # Sources in the order they were added: a distance must round exactly as Python's does.
        by_target = np.lexsort((links.sources, self.signal_of[links.targets]))
        counts = np.bincount(links.targets, minlength=len(self.signal_of))[self.order]
        formulas = Formulas(style.prefix)
        source_lists: dict[bytes, int] = {}  # The neurons of a layer share one list.
        sources: list[int] = []
        rows = []
        each_sources = np.split(self.sources[by_target], counts.cumsum()[:-1])
        for place, own in zip(self.order, each_sources, strict=True):
            first = source_lists.setdefault(own.tobytes(), len(sources) if len(own) else 0)
            if first == len(sources):
                sources += own.tolist()
            rows.append(self._row(place, first, len(own), formulas))

        outputs = self.signal_of[self.description.places("output")]
        offset = syntax.unsigned_type(max(len(sources), len(formulas.attributes)))
        return [
            style.fill(f"typedef {syntax.unsigned_type(self.signal_count)} @_index;"),
            style.fill(_NEURON, offset=offset),
            style.lines("static const @_neuron @_neurons", rows),
            style.array("static const @_index @_sources", map(str, sources), 16),
            style.array(
                "static const @_real @_weights", map(style.real, links.weights[by_target].tolist())
            ),
            style.array(
                "static const double @_attributes", map(syntax.number, formulas.attributes)
            ),
            style.array("static const @_index @_output_signals", map(str, outputs), 16),
            *formulas.definitions(),
            *self._code(formulas),
        ]

    def _row(self, place: int, first_source: int, count: int, formulas: Formulas) -> str:
        neuron: NeuronRecord = self.description.neurons[place]
        with fields.at(f"neuron {neuron.name!r}"):
            activation, first_attribute = formulas.add(neuron.activation)
        numbers = first_source, first_attribute, count, self.signal_of[place], activation
        values = ", ".join([self.style.real(neuron.bias), *map(str, (*numbers, neuron.basis.code))])
        return f"{{{values}}}, /* {syntax.string(neuron.name)} */"

    def _code(self, formulas: Formulas) -> list[str]:
        style, parts, bases = self.style, [], []
        used = {self.description.neurons[place].basis for place in self.order}
        for basis in filter(used.__contains__, _BASES):
            name, (start, lines, result) = type(basis).__name__, _BASES[basis]
            body = style.expand("\n        ".join(lines))
            parts.append(
                style.fill(_BASIS, name=name, start=start, lines=body, result=style.expand(result))
            )
            call = style.expand(f"@_{name}(signals, sources, weights, neuron->count)")
            bases.append(f"case {basis.code}: sum = {call}; break;")
        cases = (f"case {number}: return {call};" for call, number in formulas.calls.items())
        parts.append(style.fill(_ACTIVATE, cases="\n    ".join(cases)))
        parts.append(style.fill(_FRAME, count=len(self.order), bases="\n        ".join(bases)))
        return parts


def _in_order_of_evaluation(description: Description) -> list[int]:
    links = description.links
    graph = nx.empty_graph(len(description.neurons), nx.DiGraph)
    ends = links.sources[~links.delayed].tolist(), links.targets[~links.delayed].tolist()
    graph.add_edges_from(zip(*ends, strict=True))
    return [p for p in nx.topological_sort(graph) if description.neurons[p].role != "input"]
