"""Drawing a network: from its wiring to a `Diagram`."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import graphviz
import numpy as np

from neuralsim import checks
from neuralsim.drawing import palette
from neuralsim.drawing.diagram import Diagram, Part
from neuralsim.drawing.glyphs import Details, Glyph, neuron_glyph, summary_glyph
from neuralsim.drawing.layout import LOOP_ROOM, Plan, choose_plan, lay_out
from neuralsim.drawing.links import choose_links, link_looks, link_strengths, sign_colour
from neuralsim.drawing.routes import Route, place_numbers, route_links, spelled
from neuralsim.drawing.scene import BUNDLE, Scene, choose_scene
from neuralsim.drawing.text import Text, number, readable, tooltip
from neuralsim.errors import UnknownConnectionError
from neuralsim.neurons.connection import Connection
from neuralsim.neurons.neuron import Node
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.neurons.wiring import NodeLike, Wiring

FONT = "Arial,Helvetica,sans-serif"
MOST_NUMBERED_LINKS = 24
FRAME_MARGIN = 10
TITLE_HEIGHT = 16
HIGHLIGHTED = {"color": palette.PURPLE, "penwidth": "4.5"}

Selection = NodeLike | Connection


def draw(
    wiring: Wiring,
    layers: Mapping[str, Sequence[Node]],
    labels: Sequence[Any] | None,
    *,
    signals: bool = False,
    biases: bool = False,
    weights: bool | None = None,
    deltas: Mapping[Any, float] | None = None,
    around: NodeLike | None = None,
    radius: int = 1,
    highlight: Selection | Iterable[Selection] | None = None,
) -> Diagram:
    """A diagram of the network, or of the neurons within `radius` connections `around` one.

    `signals`, `biases` and `deltas` (by neuron or name) are written in the neurons. `weights` are
    written on the connections; by default, if there are few. `highlight` marks one or many
    neurons and connections. A large network is abridged, and the picture says how.
    """
    details = Details(
        checks.flag("signals", signals),
        checks.flag("biases", biases),
        _deltas_by_slot(wiring, {} if deltas is None else deltas),
        _labels_by_slot(wiring, labels),
    )
    selected = _selected(wiring, highlight)
    centre = None if around is None else wiring.find(around)
    scene = choose_scene(wiring, layers, centre, checks.whole("radius", radius, least=0))
    is_few = len(scene.slot) <= MOST_NUMBERED_LINKS
    is_numbered = is_few if weights is None else checks.flag("weights", weights)

    plan = choose_plan(scene)
    glyphs = _glyphs(wiring, scene, plan, details)
    layout = lay_out(scene, plan, glyphs, is_numbered)
    strengths = link_strengths(wiring, scene)
    links, link_notes = choose_links(wiring, scene, plan.arrangement, strengths)
    notes = scene.notes + link_notes
    if plan.arrangement == "rows" and link_notes and plan.is_slim.any():
        busy = {*scene.source[links], *scene.target[links]}
        glyphs = [glyph if index in busy else glyph.as_dot() for index, glyph in enumerate(glyphs)]
        notes.append("A dot is a neuron with none of those.")

    sheet = _Sheet(wiring, scene, selected)
    if plan.arrangement in ("columns", "dot"):
        sheet.add_frames(plan, layout.centres, glyphs)
    sheet.add_vertices(layout.centres, glyphs)
    routes = route_links(scene, plan, layout, glyphs, links)
    sheet.add_links(links, routes, strengths, is_numbered)
    sheet.add_caption(notes if scene.vertices else ["The network has no neurons."])
    return Diagram(sheet.graph, notes, sheet.parts)


class _Sheet:
    """The Graphviz graph as it is written. Ids are generated, since names may hold anything."""

    def __init__(self, wiring: Wiring, scene: Scene, selected: set[Part]) -> None:
        self.wiring, self.scene, self.selected = wiring, scene, selected
        self.parts: dict[str, Part] = {}
        self.names = [
            f"ns_{'s' if vertex.is_summary else 'n'}{vertex.slots[0]}" for vertex in scene.vertices
        ]
        self.graph = graphviz.Digraph("network")
        self.graph.graph_attr.update(id="ns_graph", rankdir="LR", fontname=FONT, pad="0.2")
        self.graph.graph_attr.update(outputorder="edgesfirst", notranslate="true")
        self.graph.node_attr.update(fontname=FONT, fixedsize="shape", margin="0", penwidth="1.1")
        self.graph.edge_attr.update(fontname=FONT, arrowsize="0.6")

    def add_frames(self, plan: Plan, centres: Floats, glyphs: Sequence[Glyph]) -> None:
        """A titled frame around each layer that has its part of the picture to itself."""
        scene, group_of = self.scene, self.scene.group_of
        reaches = np.array([glyph.reach for glyph in glyphs])
        lows, highs = centres - reaches - FRAME_MARGIN, centres + reaches + FRAME_MARGIN
        looped = np.unique(scene.source[scene.source == scene.target])
        highs[looped[~plan.is_slim[looped]], 1] += LOOP_ROOM - FRAME_MARGIN / 2
        for index, group in enumerate(scene.groups):
            members = (group_of == index).nonzero()[0]
            low, high = lows[members].min(axis=0), highs[members].max(axis=0)
            if not group.name or ((low < centres) & (centres < high)).all(1).sum() > len(members):
                continue
            title = Text(readable(group.name, 30), 11, palette.GREY, bold=True)
            spare = np.array([max(title.width + FRAME_MARGIN - (high - low)[0], 0) / 2, 0])
            with self.graph.subgraph(name=f"cluster_{index}") as frame:
                frame.attr(id=f"ns_l{index}", label=f"<{title.markup}>", style="filled,rounded")
                frame.attr(color=palette.PAPER, tooltip=tooltip(group.name))
                frame.attr(bb=spelled(np.append(low - spare, high + spare + [0, TITLE_HEIGHT])))
                frame.attr(lp=spelled(np.array([(low[0] + high[0]) / 2, high[1] + 3])))
                for member in members:
                    frame.node(self.names[member])

    def add_vertices(self, centres: Floats, glyphs: Sequence[Glyph]) -> None:
        for index, (vertex, name) in enumerate(zip(self.scene.vertices, self.names, strict=True)):
            looks = glyphs[index].attributes()
            if index == self.scene.centre:
                looks["penwidth"] = "2.5"
            if not vertex.is_summary:
                looks |= self._enter(name, self.wiring.neurons.handle[vertex.slots[0]])
            self.graph.node(name, id=name, pos=spelled(centres[index]), **looks)

    def add_links(
        self, links: Indices, routes: Sequence[Route], strengths: Floats, is_numbered: bool
    ) -> None:
        scene = self.scene
        places = place_numbers(routes) if is_numbered else []
        for index, link in enumerate(links.tolist()):
            if scene.slot[link] == BUNDLE:
                id, looks = f"ns_b{link}", link_looks(None, 0, len(links))
            else:
                connection = Connection(self.wiring, int(scene.slot[link]))
                id, weight = f"ns_c{connection._slot}", connection.weight
                looks = link_looks(weight, strengths[link], len(links))
                looks |= self._enter(id, connection)
                ends = f"{readable(connection.source.name)} → {readable(connection.target.name)}"
                looks["tooltip"] = tooltip(f"{ends}: {weight:.6g}")
                if is_numbered:
                    looks |= {"label": _number_label(weight), "lp": spelled(places[index])}
            if scene.delayed[link]:
                looks["style"] = "dashed"
            source, target = self.names[scene.source[link]], self.names[scene.target[link]]
            self.graph.edge(source, target, id=id, pos=routes[index].position, **looks)

    def add_caption(self, notes: Sequence[str]) -> None:
        """The key to the lines, and below it the notes."""
        key = [Text("— positive", 10, palette.POSITIVE), Text("— negative", 10, palette.NEGATIVE)]
        if self.scene.delayed.any():
            key.append(Text("- - delayed", 10, palette.GREY))
        rows = ["     ".join(text.markup for text in key)] if len(self.scene.slot) else []
        size = 12 if len(self.names) <= 60 else 16
        lines = [line for note in notes for line in textwrap.wrap(note, 90)]
        rows += [Text(line, size).markup for line in lines]
        cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
        if cells:
            self.graph.graph_attr["label"] = f'<<table border="0" cellpadding="3">{cells}</table>>'

    def _enter(self, id: str, part: Part) -> dict[str, str]:
        """Record what an id stands for, and return the looks of a highlight if it has one."""
        self.parts[id] = part
        return {**HIGHLIGHTED, "class": "ns_highlight"} if part in self.selected else {}


def _number_label(weight: float) -> str:
    text = Text(number(weight), 10, sign_colour(weight))
    table = '<table border="0" cellspacing="0" cellpadding="1" bgcolor="white">'
    return f"<{table}<tr><td>{text.markup}</td></tr></table>>"


def _glyphs(wiring: Wiring, scene: Scene, plan: Plan, details: Details) -> list[Glyph]:
    return [
        summary_glyph(len(vertex.slots), is_slim)
        if vertex.is_summary
        else neuron_glyph(wiring.neurons.handle[vertex.slots[0]], is_output, details, is_slim)
        for vertex, is_output, is_slim in zip(
            scene.vertices, scene.is_output.tolist(), plan.is_slim.tolist(), strict=True
        )
    ]


def _deltas_by_slot(wiring: Wiring, deltas: Mapping[Any, float]) -> dict[int, float]:
    checks.instance("deltas", deltas, Mapping)
    return {
        wiring.find(neuron)._slot: checks.number(f"the delta of {neuron!r}", delta, infinite=True)
        for neuron, delta in deltas.items()
    }


def _labels_by_slot(wiring: Wiring, labels: Sequence[Any] | None) -> dict[int, str]:
    outputs, names = wiring.output_slots, [str(label) for label in labels or ()]
    if len(outputs) == 1 and len(names) == 2:
        names = ["” / “".join(names)]
    return dict(zip(outputs, names, strict=True)) if len(names) == len(outputs) else {}


def _selected(wiring: Wiring, highlight: Selection | Iterable[Selection] | None) -> set[Part]:
    if isinstance(highlight, str) or not isinstance(highlight, Iterable):
        highlight = [] if highlight is None else [highlight]
    parts = {each if isinstance(each, Connection) else wiring.find(each) for each in highlight}
    for part in parts:
        if isinstance(part, Connection) and part._wiring is not wiring:
            raise UnknownConnectionError(f"{part!r} belongs to another network")
    return parts
