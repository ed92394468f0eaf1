"""Which arrangement suits a scene.

Graphviz's `dot` gives the best picture of a small irregular circuit, but cannot be interrupted
and takes minutes on a dense one. It only gets scenes that are known to be quick. Layers go in
columns, chains in rows, small tangles on a ring, and large ones where springs pull them.
"""

from typing import Literal, NamedTuple

import numpy as np

from neuralsim.drawing.ranks import is_one_loop, rank_vertices, walk
from neuralsim.drawing.scene import BUNDLE, MOST_COLUMNS, MOST_NEURONS, Scene
from neuralsim.neurons.tables import Flags, Indices

MOST_RANKS = 12
MOST_VERTICES_FOR_DOT = 40
MOST_SPAN_FOR_DOT = 160  # Its work grows with the number of ranks that all links cross together.
MOST_LINKS_AROUND_FOR_DOT = 30
MOST_ON_A_RING = 30
MOST_AT_FULL_SIZE = 12  # In one column; twice as many fit on a ring.
MOST_NUMBERED_LINKS = 24

Arrangement = Literal["columns", "dot", "ring", "rows", "springs"]


class Plan(NamedTuple):
    """An arrangement, with each vertex's rank in it and whether it must be slim."""

    arrangement: Arrangement
    rank: Indices
    is_slim: Flags

    @property
    def has_ranks(self) -> bool:
        return self.arrangement in ("columns", "dot")


def choose_plan(scene: Scene) -> Plan:
    size = len(scene.vertices)
    is_round = scene.centre is None and sum(bool(group.name) for group in scene.groups) < 2
    if is_round and size <= MOST_ON_A_RING and BUNDLE not in scene.slot and is_one_loop(scene):
        return unranked("ring", size)
    if size <= MOST_NEURONS and (plan := _ranked(scene)):
        return plan
    if (size > MOST_RANKS or BUNDLE in scene.slot) and _is_chain(scene):
        return unranked("rows", size)
    fits_ring = size <= (MOST_ON_A_RING if scene.centre is None else MOST_NEURONS)
    return unranked("ring" if fits_ring else "springs", size)


def unranked(arrangement: Arrangement, size: int) -> Plan:
    return Plan(arrangement, np.zeros(size, np.intp), np.full(size, size > 2 * MOST_AT_FULL_SIZE))


def has_room_for_numbers(scene: Scene, plan: Plan) -> bool:
    """Arcs within a column cross the other lines at their most crowded."""
    is_arc = (plan.rank[scene.source] == plan.rank[scene.target]) & (scene.source != scene.target)
    crowd = len(scene.slot) + 2 * is_arc.sum() * plan.has_ranks
    return bool(crowd <= MOST_NUMBERED_LINKS and BUNDLE not in scene.slot)


def _ranked(scene: Scene) -> Plan | None:
    rank = rank_vertices(scene)
    heights, span = np.bincount(rank), np.abs(rank[scene.target] - rank[scene.source])
    is_deep = len(heights) > MOST_RANKS
    if not 2 <= len(heights) <= MOST_COLUMNS or (is_deep and 2 * len(heights) > len(rank)):
        return None
    is_slim, longest = heights[rank] > MOST_AT_FULL_SIZE, span.max(initial=0)
    is_quick = len(rank) <= MOST_VERTICES_FOR_DOT and np.maximum(span, 1).sum() <= MOST_SPAN_FOR_DOT
    if scene.centre is not None and longest > 2 and len(span) > MOST_LINKS_AROUND_FOR_DOT:
        return None
    if scene.centre is not None and 2 * (span == 0).sum() > len(span) > len(rank):
        return None  # Neighbours that mostly feed each other read better on a ring.
    is_layered = all(group.name and len(group.slots) > 1 for group in scene.groups[1:-1])
    is_regular = (longest <= 1 or is_layered) and _keeps_its_order(scene, heights, span)
    if is_quick and not is_deep and not is_regular:
        return Plan("dot", rank, is_slim)
    is_tangled = any(group.is_tangle for group in scene.groups) and (span != 1).any()
    return None if is_tangled else Plan("columns", rank, is_slim)


def _keeps_its_order(scene: Scene, heights: Indices, span: Indices) -> bool:
    """Whether reordering the columns could do little about crossings."""
    is_one_to_one = (np.diff(heights) == 0).all() and len(scene.groups) == len(heights)
    is_dense = 2 * (span == 1).sum() > heights[1:] @ heights[:-1]
    is_barely_wired = 2 * len(span) < heights.sum()
    return bool(is_one_to_one or is_dense or is_barely_wired)


def _is_chain(scene: Scene) -> bool:
    """Whether nearly all links join neighbours in the order of a walk, and no ring would do."""
    place = np.argsort(walk(scene))
    leaps = (np.abs(place[scene.source] - place[scene.target]) > 1).sum()
    return bool(leaps <= (len(scene.slot) // 10 if len(place) > MOST_ON_A_RING else 0))
