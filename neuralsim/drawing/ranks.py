"""Putting a scene's vertices in order, so that signals run from left to right."""

import numpy as np
from scipy.sparse import csgraph, csr_array

from neuralsim.drawing.scene import Scene
from neuralsim.neurons.tables import Flags, Indices


def rank_vertices(scene: Scene) -> Indices:
    """A layer stays in one rank if it can. A loop is cut at a delay, or after an output.

    What only such a delay feeds, like Elman's context, may stand with the inputs.
    """
    unit = _units(scene)
    order = np.lexsort((scene.source, scene.is_output[scene.source], scene.delayed))
    leads = _without_loops(len(unit), unit[scene.source[order]], unit[scene.target[order]])

    is_input = np.isin(np.arange(len(unit)), unit[scene.is_input])
    is_fed_back = np.isin(np.arange(len(unit)), unit[scene.target[scene.delayed]])
    is_context = is_fed_back & leads.any(axis=1) & ~leads.any(axis=0)
    rank = np.where(is_input | is_context, 0, 1)
    upstream_first = np.argsort(leads.sum(axis=0), kind="stable")
    for each in upstream_first:
        rank[each] = rank[leads[:, each]].max(initial=rank[each] - 1) + 1
    ends = unit[scene.is_output & ~leads[unit].any(axis=1)]
    rank[ends] = rank[np.setdiff1d(unit, ends)].max(initial=0) + 1
    for each in upstream_first[::-1]:  # What nothing feeds sits next to what it feeds.
        if leads[each].any() and not leads[:, each].any() and not is_input[each]:
            rank[each] = rank[leads[each]].min() - 1
    return np.unique(rank[unit], return_inverse=True)[1]


def walk(scene: Scene) -> Indices:
    """Inputs, hidden neurons and outputs, each in an order that follows the links."""
    size = len(scene.vertices)
    ends = np.append(scene.source, np.full(size, size)), np.append(scene.target, np.arange(size))
    links = csr_array((np.ones(len(ends[0])), ends), shape=(size + 1, size + 1))
    order: Indices = csgraph.depth_first_order(links, size, return_predecessors=False)[1:]
    return order[np.argsort(sides(scene)[order], kind="stable")]


def sides(scene: Scene) -> Indices:
    """-1 for inputs and 1 for outputs, except where the outputs are places on one loop."""
    return np.where(is_one_loop(scene), 0, scene.is_output.astype(int) - scene.is_input)


def is_one_loop(scene: Scene) -> bool:
    """Whether every vertex leads to every other, so that none is first."""
    size = len(scene.vertices)
    links = csr_array((np.ones(len(scene.slot)), (scene.source, scene.target)), shape=(size, size))
    return size > 2 and csgraph.connected_components(links, connection="strong")[0] == 1


def heads_of_pieces(scene: Scene, rank: Indices) -> Indices:
    """If links between ranks leave the scene in several pieces, the leftmost vertex of each."""
    crosses = rank[scene.source] != rank[scene.target]
    ends = scene.source[crosses], scene.target[crosses]
    links = csr_array((np.ones(crosses.sum()), ends), shape=(len(rank), len(rank)))
    count, piece = csgraph.connected_components(links, directed=False)
    order = np.argsort(rank, kind="stable")
    heads: Indices = order[np.unique(piece[order], return_index=True)[1]]
    return heads if count > 1 else heads[:0]


def _units(scene: Scene) -> Indices:
    """For each vertex, the first of the vertices that must share its rank."""
    group, unit = scene.group_of, np.arange(len(scene.vertices))
    feeds = np.zeros((len(unit), len(unit)), bool)
    feeds[scene.source, scene.target] = True
    is_one_way = ~scene.delayed & ~feeds[scene.target, scene.source]
    is_inner = group[scene.source] == group[scene.target]
    has_depth = set(group[scene.source[is_one_way & is_inner]].tolist())
    for index, each in enumerate(scene.groups):
        if not each.is_tangle and index not in has_depth:
            unit[group == index] = np.argmax(group == index)
    return unit


def _without_loops(size: int, sources: Indices, targets: Indices) -> Flags:
    """Who leads to whom, taking links in order and passing over those that close a loop."""
    leads = np.eye(size, dtype=bool)
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        if not leads[source, target] and not leads[target, source]:
            leads[leads[:, source]] |= leads[target]
    np.fill_diagonal(leads, False)
    return leads
