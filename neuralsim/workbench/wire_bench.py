"""The work of the Wire view."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from neuralsim import checks
from neuralsim.drawing.text import readable
from neuralsim.experiments import circuits
from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench import charts, fields
from neuralsim.workbench.benches import Bench
from neuralsim.workbench.editor import KEPT_STEPS, STARTS, Editor, Key, key_of
from neuralsim.workbench.fields import Field
from neuralsim.workbench.inspector import inspect

MOST_INPUTS_LISTED, MOST_TRACES = 24, 8
MOST_MAGNIFICATION = 2.2

_TITLE = re.compile(r"<title>[^<]*</title>")
_LINE = re.compile(r'<path fill="none"[^>]*( d="[^"]*")/>')
_SIZE = re.compile(r'<svg width="([\d.]+)pt" height="([\d.]+)pt"')


@dataclass(frozen=True)
class WireSnapshot:
    svg: str
    #: What each id in the picture stands for.
    keys: dict[str, Key]
    starts: list[Field]
    controls: list[Field]
    selection: list[Field]
    chart: dict[str, Any]
    status: str
    can_undo: bool
    can_redo: bool
    is_connecting: bool
    zoom: float


class WireBench(Bench[WireSnapshot]):
    def __init__(self, first: Callable[[], NeuralNetwork | None]) -> None:
        super().__init__()
        self._first, self._editor = first, None  # Even the first copy is made in the background.

    _editor: Editor | None

    @property
    def editor(self) -> Editor:
        if self._editor is None:
            net = self._first()
            self._editor = Editor(circuits.xor() if net is None else net)
        return self._editor

    def advance(self) -> None:
        self.editor.step()

    def snapshot(self) -> WireSnapshot:
        editor, diagram = self.editor, self.editor.diagram()
        neurons = checks.counted(len(editor.net.neurons), "neuron")
        connections = checks.counted(len(editor.net.connections), "connection")
        return WireSnapshot(
            svg=_clickable(diagram.svg(), editor.zoom),
            keys={id: key_of(part) for id, part in diagram.parts.items()},
            starts=list(self._starts()),
            controls=list(self._controls()),
            selection=list(inspect(editor)),
            chart=self._chart(),
            status=f"Step {editor.draft.steps:,} · {neurons}, {connections}",
            can_undo=bool(editor.undos),
            can_redo=bool(editor.redos),
            is_connecting=editor.is_connecting,
            zoom=editor.zoom,
        )

    def _starts(self) -> Iterator[Field]:
        yield fields.heading("Start from")
        for name in STARTS:
            yield Field("button", name, apply=partial(self._start, name), half=name != "Empty")

    def _start(self, name: str) -> None:
        self.editor.open(STARTS[name]())

    def _controls(self) -> Iterator[Field]:
        editor, inputs = self.editor, self.editor.net.inputs
        yield fields.heading("Build")
        yield fields.button("Input", "add", editor.add_input, half=True)
        yield fields.button("Output", "add", partial(editor.add_neuron, True), half=True)
        yield fields.button("Hidden neuron", "add", partial(editor.add_neuron, False))
        yield fields.button("Random weights", "casino", editor.randomize)
        yield fields.heading("Inputs")
        for each in inputs[:MOST_INPUTS_LISTED]:
            apply = partial(editor.set, each.name, "signal")
            yield fields.number(readable(each.name), each.signal, apply, "signal")
        if not inputs:
            yield fields.note("There are none yet.")
        if len(inputs) > MOST_INPUTS_LISTED:
            yield fields.note(f"Select any of the other {len(inputs) - MOST_INPUTS_LISTED:,}.")

    def _chart(self) -> dict[str, Any]:
        """The selection comes first if there is not room for all, and then the outputs."""
        net, draft = self.editor.net, self.editor.draft
        columns = {neuron.name: column for column, neuron in enumerate(net.neurons)}
        inputs, hidden, outputs = (
            [neuron.name for neuron in each] for each in (net.inputs, net.hidden, net.outputs)
        )
        selected = [draft.selected] if isinstance(draft.selected, str) else []
        shown = list(dict.fromkeys(selected + outputs + hidden + inputs))[:MOST_TRACES]
        names = [name for name in inputs + hidden + outputs if name in shown]
        values = draft.trace[:, [columns[name] for name in names]]
        return charts.signals(values, names, draft.steps, KEPT_STEPS)


def _clickable(svg: str, zoom: float) -> str:
    """Each line gets a wide unseen twin, and the picture fills its room without growing huge."""
    svg = _LINE.sub(r'\g<0><path class="reach"\1/>', _TITLE.sub("", svg))

    def bounded(size: re.Match[str]) -> str:
        width, height = (float(side) * MOST_MAGNIFICATION * zoom for side in size.groups())
        return f'<svg style="max-width: {width:.0f}px; max-height: {height:.0f}px"'

    return _SIZE.sub(bounded, svg, count=1)
