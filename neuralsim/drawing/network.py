"""Drawing a network: from its wiring to a `Diagram`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from neuralsim import checks
from neuralsim.drawing.diagram import Diagram, Part
from neuralsim.drawing.glyphs import (
    Details,
    Glyph,
    boxed_alike,
    evened,
    neuron_glyph,
    summary_glyph,
)
from neuralsim.drawing.layout import lay_out
from neuralsim.drawing.links import choose_links, links_note
from neuralsim.drawing.plans import Plan, choose_plan, has_room_for_numbers, unranked
from neuralsim.drawing.routes import route_links
from neuralsim.drawing.scene import Scene, choose_scene
from neuralsim.drawing.sheet import Sheet
from neuralsim.errors import UnknownConnectionError
from neuralsim.neurons.connection import Connection
from neuralsim.neurons.neuron import Node
from neuralsim.neurons.tables import Indices
from neuralsim.neurons.wiring import NodeLike, Wiring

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
    scene, plan, links = _abridged(wiring, scene)
    is_numbered = (
        has_room_for_numbers(scene, plan) if weights is None else checks.flag("weights", weights)
    )
    glyphs = _glyphs(wiring, scene, plan, details)
    layout = lay_out(scene, plan, glyphs, is_numbered)

    sheet = Sheet(wiring, scene, selected)
    if plan.has_ranks:
        sheet.add_frames(plan, layout.centres, glyphs)
    sheet.add_vertices(layout.centres, glyphs)
    sheet.add_links(plan, links, route_links(scene, plan, layout, glyphs, links), is_numbered)
    if unseen := selected.difference(sheet.parts.values()):
        scene.notes.append(
            f"The picture leaves out {len(unseen):,} of {len(selected):,} highlights."
        )
    sheet.add_caption(scene.notes if scene.vertices else ["The network has no neurons."])
    return Diagram(sheet.graph, scene.notes, sheet.parts)


def _abridged(wiring: Wiring, scene: Scene) -> tuple[Scene, Plan, Indices]:
    """The scene with a plan, and the links that the plan has room for."""
    plan = choose_plan(scene)
    links = choose_links(wiring, scene, plan.arrangement)
    if len(links) == len(scene.slot):
        return scene, plan, links
    scene.notes.append(links_note(wiring, scene, links))
    if plan.arrangement != "springs":
        return scene, plan, links
    scene, dropped = scene.narrowed(links)
    if dropped:
        scene.notes.append(f"Left out: {checks.counted(dropped, 'neuron')} with none of those.")
    return scene, unranked("springs", len(scene.vertices)), np.arange(len(scene.slot))


def _glyphs(wiring: Wiring, scene: Scene, plan: Plan, details: Details) -> list[Glyph]:
    glyphs = [
        summary_glyph(len(vertex.slots), is_slim)
        if vertex.is_summary
        else neuron_glyph(wiring.neurons.handle[vertex.slots[0]], is_output, details, is_slim)
        for vertex, is_output, is_slim in zip(
            scene.vertices, scene.is_output.tolist(), plan.is_slim.tolist(), strict=True
        )
    ]
    groups = scene.group_of.tolist()
    if plan.arrangement == "columns":
        glyphs = boxed_alike(glyphs, groups)
    return glyphs if plan.arrangement == "springs" else evened(glyphs, groups)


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
