"""Writing a laid-out scene as a Graphviz graph."""

import textwrap
from collections.abc import Sequence

import graphviz
import numpy as np

from neuralsim.drawing import palette
from neuralsim.drawing.diagram import Part
from neuralsim.drawing.glyphs import Glyph
from neuralsim.drawing.layout import LOOP_ROOM
from neuralsim.drawing.links import link_looks, link_strengths, sign_colour
from neuralsim.drawing.plans import Plan
from neuralsim.drawing.routes import Route, place_numbers, spelled
from neuralsim.drawing.scene import BUNDLE, Scene
from neuralsim.drawing.text import Text, number, readable, tooltip
from neuralsim.neurons.connection import Connection
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.neurons.wiring import Wiring

FONT = "Arial,Helvetica,sans-serif"
FRAME_MARGIN = 10
TITLE_HEIGHT = 16
HIGHLIGHTED = {"color": palette.PURPLE, "penwidth": "4.5"}


class Sheet:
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
        self, plan: Plan, links: Indices, routes: Sequence[Route], is_numbered: bool
    ) -> None:
        scene, strengths = self.scene, link_strengths(self.wiring, self.scene)
        has_hub = plan.arrangement == "ring" and scene.centre is not None
        is_aside = ~scene.is_central & has_hub
        places = place_numbers(routes) if is_numbered else []
        for index, link in enumerate(links.tolist()):
            if scene.slot[link] == BUNDLE:
                id, looks = f"ns_b{link}", link_looks(None, 0, len(links))
            else:
                connection = Connection(self.wiring, int(scene.slot[link]))
                id, weight = f"ns_c{connection._slot}", connection.weight
                looks = link_looks(weight, strengths[link], len(links), is_aside[link])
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
        """The key, and below it the notes."""
        scene, size = self.scene, 12 if len(self.names) <= 60 else 16
        has_hidden = (~scene.is_input & ~scene.is_output).any()
        entries = [
            ("□ input", palette.GREY, scene.is_input.any()),
            ("○ hidden", palette.GREY, has_hidden),
            ("◎ output", palette.GREY, scene.is_output.any()),
            ("— positive", palette.POSITIVE, len(scene.slot)),
            ("— negative", palette.NEGATIVE, len(scene.slot)),
            ("- - delayed", palette.GREY, scene.delayed.any()),
        ]
        key = [Text(words, size - 2, colour) for words, colour, is_used in entries if is_used]
        rows = ["    ".join(text.markup for text in key)] if key else []
        lines = [line for note in notes for line in textwrap.wrap(note, 100)]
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
