"""Where the vertices go, in points, with y upwards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import graphviz
import numpy as np

from neuralsim.drawing.glyphs import Glyph
from neuralsim.drawing.plans import Plan
from neuralsim.drawing.ranks import heads_of_pieces, sides, walk
from neuralsim.drawing.rendering import POINTS_AN_INCH, positions
from neuralsim.drawing.scene import Scene
from neuralsim.neurons.tables import Floats, Indices

LOOP_ROOM = 30
FRAME_ROOM = 50


@dataclass
class Layout:
    """`detours` holds dot's way around other vertices for a link: control points, then the tip."""

    centres: Floats
    detours: dict[int, Floats] = field(default_factory=dict)


def lay_out(scene: Scene, plan: Plan, glyphs: Sequence[Glyph], is_numbered: bool) -> Layout:
    sizes = np.array([2 * glyph.reach for glyph in glyphs]).reshape(-1, 2)
    if plan.arrangement == "dot":
        return _by_dot(scene, plan.rank, glyphs, is_numbered)
    if plan.arrangement == "columns":
        return Layout(_in_columns(scene, plan, sizes, is_numbered))
    if plan.arrangement == "springs":
        return Layout(_by_springs(scene, sizes, is_numbered))
    cell = sizes.max(axis=0, initial=0)
    if plan.arrangement == "ring":
        crowding = len(scene.slot) / max(len(sizes), 1)
        room = max(60, 45 * min(crowding, 5)) if is_numbered else 60 if crowding > 3 else 30
        gap = 10 if plan.is_slim.any() and scene.centre is not None else room
        return Layout(_on_a_ring(scene, cell + gap))
    return Layout(_in_rows(scene, cell + (70 if is_numbered else 34)))


def _in_columns(scene: Scene, plan: Plan, sizes: Floats, is_numbered: bool) -> Floats:
    group, centres = scene.group_of, np.zeros_like(sizes)
    columns = [(plan.rank == rank).nonzero()[0] for rank in range(plan.rank.max() + 1)]
    has_loop = np.isin(np.arange(len(sizes)), scene.source[scene.source == scene.target])
    gaps = np.where(plan.is_slim, 5, 36 if is_numbered else 16)
    for column in columns:
        above = gaps[column] + LOOP_ROOM * (has_loop & ~plan.is_slim)[column]
        above[1:] += FRAME_ROOM * (np.diff(group[column]) != 0)
        depths = np.cumsum(above + sizes[column, 1]) - sizes[column, 1] / 2
        centres[column, 1] = (depths[0] + depths[-1]) / 2 - depths

    height = float(np.ptp(centres[:, 1]))
    gap = max(120 if is_numbered else 80, height * 0.9 / np.clip(len(columns) - 1, 2.5, 4))
    widths = np.array([sizes[column, 0].max() for column in columns])
    centres[:, 0] = (np.cumsum(widths + gap) - widths / 2)[plan.rank]
    return centres


def _on_a_ring(scene: Scene, cell: Floats) -> Floats:
    """Inputs, or what feeds the centre, on the left; outputs, or what it feeds, on the right."""
    order = walk(scene)
    side = sides(scene)
    if scene.centre is not None:
        order = order[order != scene.centre]
        side = np.isin(np.arange(len(side)), scene.target[scene.source == scene.centre]).astype(int)
        side -= np.isin(np.arange(len(side)), scene.source[scene.target == scene.centre])
    left, between, right = (order[side[order] == each] for each in (-1, 0, 1))
    upper, lower = np.array_split(between, 2)
    order = np.concatenate([left[::-1], upper, right, lower])

    angles = np.linspace(np.pi, -np.pi, 721)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    # Measured in cells, so that wide glyphs get more of the arc at the top and the bottom.
    walked = np.concatenate([[0], (np.abs(np.diff(circle, axis=0)) / cell).max(axis=1).cumsum()])
    shares = (np.arange(len(order)) - max(len(left) - 1, 0) / 2) / max(len(order), 1) % 1
    radius = max(len(order) / walked[-1], cell.max() * (0.6 if scene.centre is None else 1.2))
    centres = np.zeros((len(side), 2))
    centres[order] = radius * circle[np.searchsorted(walked, shares * walked[-1])]
    return centres


def _in_rows(scene: Scene, cell: Floats) -> Floats:
    """To and fro, so that a chain stays unbroken."""
    order = walk(scene)
    length = math.ceil(math.sqrt(1.4 * len(order) * cell[1] / cell[0]))
    row, place = np.divmod(np.argsort(order), length)
    centres: Floats = np.column_stack([np.where(row % 2, length - 1 - place, place), -row]) * cell
    return centres


def _dot_source(scene: Scene, rank: Indices, glyphs: Sequence[Glyph], is_numbered: bool) -> str:
    """dot sees bare outlines with their ranks settled, so values cannot move anything."""
    has_loops = (scene.source == scene.target).any()
    gap = max(1 if is_numbered else 0.6, 0.55 * np.bincount(rank).max() / min(rank.max(), 2))
    spacing = {"ranksep": f"{gap:.1f}", "nodesep": "0.6" if has_loops else "0.4"}
    graph = graphviz.Digraph(graph_attr={"rankdir": "LR", "newrank": "true", **spacing})
    graph.node_attr.update(label="", fixedsize="true")
    for index, group in enumerate(scene.groups):
        with graph.subgraph(name=f"cluster{index}" if group.name else None) as members:
            members.attr(margin="24")
            for vertex in (scene.group_of == index).nonzero()[0]:
                members.node(str(vertex), **glyphs[vertex].outline_attributes())
    spans = rank[scene.target] - rank[scene.source]
    for link in spans.nonzero()[0]:
        ends, span = (str(scene.source[link]), str(scene.target[link])), spans[link]
        way = {"dir": "forward" if span > 0 else "back", "arrowsize": "0.7"}
        graph.edge(*ends[:: np.sign(span)], id=str(link), minlen=str(abs(span)), **way)
    for vertex in heads_of_pieces(scene, rank):  # Or dot would begin each piece at the left edge.
        graph.edge("margin", str(vertex), minlen=str(rank[vertex] + 1), style="invis")
    return str(graph.source)


def _by_dot(scene: Scene, rank: Indices, glyphs: Sequence[Glyph], is_numbered: bool) -> Layout:
    result = positions(_dot_source(scene, rank, glyphs, is_numbered), "dot")
    spans = rank[scene.target] - rank[scene.source]
    layout = Layout(_centres(result, len(glyphs)))
    for edge in result.get("edges", []):
        if "pos" in edge and "id" in edge:
            tip, *controls = _points(edge["pos"][2:])  # It begins "e," or, going back, "s,".
            index = int(edge["id"])
            layout.detours[index] = np.array([*controls[:: np.sign(spans[index])], tip])
    return layout


def _by_springs(scene: Scene, sizes: Floats, is_numbered: bool) -> Floats:
    graph = graphviz.Graph(strict=True, node_attr={"label": "", "shape": "box"})
    graph.attr(overlap="vpsc", sep="+10", pack="8", packmode="node", maxiter="200")
    crowding = max(1, len(scene.slot) / len(sizes))
    length = (np.median(sizes[:, 0]) + 30 + 30 * is_numbered) * crowding**0.7
    graph.edge_attr["len"] = f"{length / POINTS_AN_INCH:.2f}"
    for vertex, (width, height) in enumerate(sizes / POINTS_AN_INCH):
        graph.node(str(vertex), width=f"{width:.3f}", height=f"{height:.3f}")
    graph.edges(zip(map(str, scene.source), map(str, scene.target), strict=True))
    return _centres(positions(graph.source, "neato"), len(sizes))


def _centres(result: Any, count: int) -> Floats:
    places = {node["name"]: node["pos"] for node in result["objects"] if "pos" in node}
    return _points(" ".join(places[str(vertex)] for vertex in range(count)))


def _points(text: str) -> Floats:
    return np.array([point.split(",") for point in text.split()], float)
