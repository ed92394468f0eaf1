"""Where the vertices go, in points, with y upwards.

Graphviz's `dot` gives the best picture of a small irregular circuit, but cannot be interrupted
and takes minutes on a dense one. It only gets scenes that are known to be quick. Layers go in
columns, and whatever remains on a ring or in rows.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import graphviz
import numpy as np
from scipy.sparse import csgraph, csr_array

from neuralsim.drawing.glyphs import Glyph
from neuralsim.drawing.ranks import rank_vertices
from neuralsim.drawing.rendering import render
from neuralsim.drawing.scene import MOST_NEURONS, Scene
from neuralsim.neurons.tables import Flags, Floats, Indices

MOST_RANKS = 12
MOST_VERTICES_FOR_DOT = 40
MOST_SPAN_FOR_DOT = 160  # Its work grows with the number of ranks that all links cross together.
MOST_ON_A_RING = 30
MOST_AT_FULL_SIZE = 12  # In one column; twice as many fit on a ring.
LOOP_ROOM = 30
FRAME_ROOM = 50

Arrangement = Literal["columns", "dot", "ring", "rows"]


@dataclass
class Plan:
    """The arrangement that suits a scene, and the vertices that it needs slim."""

    arrangement: Arrangement
    rank: Indices
    is_slim: Flags


@dataclass
class Layout:
    """`detours` holds dot's way around other vertices for a link: control points, then the tip."""

    centres: Floats
    detours: dict[int, Floats] = field(default_factory=dict)


def choose_plan(scene: Scene) -> Plan:
    size = len(scene.vertices)
    rank = np.zeros(size, np.intp)
    if size <= MOST_NEURONS:
        rank = rank_vertices(scene)
        heights, span = np.bincount(rank), np.abs(rank[scene.target] - rank[scene.source])
        is_slim = heights[rank] > MOST_AT_FULL_SIZE
        is_layered = span.max(initial=0) <= 1 and _is_dense(scene, heights, span)
        is_quick = size <= MOST_VERTICES_FOR_DOT and np.maximum(span, 1).sum() <= MOST_SPAN_FOR_DOT
        is_tangled = any(group.is_tangle for group in scene.groups)
        if 2 <= len(heights) <= MOST_RANKS:
            if is_quick and not is_layered:
                return Plan("dot", rank, is_slim)
            if not is_tangled and (scene.centre is None or span.max(initial=0) <= 2):
                return Plan("columns", rank, is_slim)
    is_thin = len(scene.source) < size and size > MOST_RANKS
    fits_ring = size <= (MOST_ON_A_RING if scene.centre is None else MOST_NEURONS)
    arrangement: Arrangement = "ring" if fits_ring and not is_thin else "rows"
    return Plan(arrangement, rank, np.full(size, size > 2 * MOST_AT_FULL_SIZE))


def lay_out(scene: Scene, plan: Plan, glyphs: Sequence[Glyph], is_numbered: bool) -> Layout:
    sizes = np.array([2 * glyph.reach for glyph in glyphs]).reshape(-1, 2)
    if plan.arrangement == "dot":
        return _by_dot(scene, plan.rank, glyphs, is_numbered)
    if plan.arrangement == "columns":
        return Layout(_in_columns(scene, plan, sizes, is_numbered))
    cell = sizes.max(axis=0, initial=0)
    if plan.arrangement == "ring":
        gap = 10 if plan.is_slim.any() else 60 if is_numbered else 30
        return Layout(_on_a_ring(scene, cell + gap))
    return Layout(_in_rows(scene, cell + (70 if is_numbered else 34)))


def _is_dense(scene: Scene, heights: Indices, span: Indices) -> bool:
    """Whether reordering the columns could do little about crossings."""
    one_to_one = (np.diff(heights) == 0).all() and len(scene.groups) == len(heights)
    return bool(one_to_one or 2 * (span == 1).sum() > heights[1:] @ heights[:-1])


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
    gap = max(120 if is_numbered else 80, height * 0.9 / max(len(columns) - 1, 2.5))
    widths = np.array([sizes[column, 0].max() for column in columns])
    centres[:, 0] = (np.cumsum(widths + gap) - widths / 2)[plan.rank]
    return centres


def _on_a_ring(scene: Scene, cell: Floats) -> Floats:
    """Inputs, or what feeds the centre, on the left; outputs, or what it feeds, on the right."""
    order = _walk(scene)
    side = scene.is_output.astype(int) - scene.is_input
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
    order = _walk(scene)
    length = math.ceil(math.sqrt(1.4 * len(order) * cell[1] / cell[0]))
    row, place = np.divmod(np.argsort(order), length)
    centres: Floats = np.column_stack([np.where(row % 2, length - 1 - place, place), -row]) * cell
    return centres


def _walk(scene: Scene) -> Indices:
    """Inputs, hidden neurons and outputs, each in an order that follows the links."""
    size = len(scene.vertices)
    ends = np.append(scene.source, np.full(size, size)), np.append(scene.target, np.arange(size))
    links = csr_array((np.ones(len(ends[0])), ends), shape=(size + 1, size + 1))
    order: Indices = csgraph.depth_first_order(links, size, return_predecessors=False)[1:]
    role = scene.is_output.astype(int) - scene.is_input
    return order[np.argsort(role[order], kind="stable")]


def _by_dot(scene: Scene, rank: Indices, glyphs: Sequence[Glyph], is_numbered: bool) -> Layout:
    """dot sees bare outlines with their ranks settled, so values cannot move anything."""
    has_loops = (scene.source == scene.target).any()
    spacing = {"ranksep": "1" if is_numbered else "0.6", "nodesep": "0.6" if has_loops else "0.4"}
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

    result = _run_dot(graph.source)
    layout = Layout(np.zeros((len(glyphs), 2)))
    for node in result["objects"]:
        if "pos" in node:
            layout.centres[int(node["name"])] = _points(node["pos"])[0]
    for edge in result.get("edges", []):
        if "pos" in edge:
            tip, *controls = _points(edge["pos"][2:])  # It begins "e," or, going back, "s,".
            link = int(edge["id"])
            layout.detours[link] = np.array([*controls[:: np.sign(spans[link])], tip])
    return layout


@lru_cache(maxsize=16)  # Stepping draws the same structure again and again.
def _run_dot(source: str) -> Any:
    return json.loads(render(source, "dot", "json0"))


def _points(text: str) -> Floats:
    return np.array([point.split(",") for point in text.split()], float)
