"""What a diagram shows: which neurons are drawn, and which are summed up in a box.

The choice follows the wiring's structure and never its weights, so training moves nothing.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from neuralsim.checks import counted
from neuralsim.drawing.text import readable
from neuralsim.neurons.neuron import Node
from neuralsim.neurons.tables import Flags, Indices
from neuralsim.neurons.wiring import Wiring

MOST_NEURONS = 120
MOST_IN_A_GROUP = 64
MOST_IN_A_TANGLE = 400
MOST_GROUPS = 10
MOST_STAGES = 8
SAMPLE = 8  # How many neurons stand for a group that is too large.
BUNDLE = -1  # In place of a slot, for all the connections between a summary and one other vertex.


class Group(NamedTuple):
    """A layer, or neurons outside all layers that have a role or a stage in common."""

    slots: Indices
    name: str = ""
    is_tangle: bool = False  # Hidden neurons with no layer, on loops or in too many stages.


class Vertex(NamedTuple):
    """One neuron, or a summary of several."""

    slots: Indices
    group: int

    @property
    def is_summary(self) -> bool:
        return len(self.slots) > 1


@dataclass
class Scene:
    """Vertices, and the links between them as columns. A link is a connection or a bundle."""

    groups: list[Group]
    vertices: list[Vertex]
    is_input: Flags
    is_output: Flags
    centre: int | None
    source: Indices
    target: Indices
    slot: Indices
    delayed: Flags
    notes: list[str]

    @property
    def group_of(self) -> Indices:
        return np.array([vertex.group for vertex in self.vertices], np.intp)


def choose_scene(
    wiring: Wiring, layers: Mapping[str, Iterable[Node]], around: Node | None, radius: int
) -> Scene:
    table, notes = wiring.connections, []
    included, links = wiring.neurons.alive[: wiring.neurons.used], table.slots()
    if around is not None:
        total = int(included.sum())
        everything = _matrix(wiring, links)
        hops = csgraph.dijkstra(everything, directed=False, indices=around._slot, limit=radius)
        included = np.isfinite(hops)
        links = links[included[table.source[links]] & included[table.target[links]]]
        if included.sum() < total:
            notes.append(
                f"{included.sum():,} of {total:,} neurons are within "
                f"{counted(radius, 'connection')} of {readable(around.name)}; "
                "the others are left out."
            )

    centre = -1 if around is None else around._slot
    groups = _groups(wiring, layers, included, links)
    groups, vertices = _vertices(groups, centre)
    vertex_of = np.full(wiring.neurons.used, -1, np.int32)
    for index, vertex in enumerate(vertices):
        vertex_of[vertex.slots] = index

    source, target = vertex_of[table.source[links]], vertex_of[table.target[links]]
    is_summary = np.array([vertex.is_summary for vertex in vertices], bool)
    is_bundled = is_summary[source] | is_summary[target]
    pairs = source * len(vertices) + target
    bundles = np.bincount(pairs[is_bundled]).nonzero()[0]
    is_delayed = ~np.isin(bundles, pairs[is_bundled & ~table.delayed[links]])
    pairs, links = np.concatenate([pairs[~is_bundled], bundles]), links[~is_bundled]
    if is_summary.any():
        notes.append(
            f"{(~is_summary).sum():,} of {included.sum():,} neurons are shown; dotted boxes stand "
            f"for the others, and grey lines for their {counted(is_bundled.sum(), 'connection')}."
        )

    firsts = np.array([vertex.slots[0] for vertex in vertices], np.intp)
    return Scene(
        groups,
        vertices,
        is_input=wiring.neurons.is_input[firsts],
        is_output=np.isin(firsts, wiring.output_slots),
        centre=None if around is None else int(vertex_of[centre]),
        source=pairs // len(vertices),
        target=pairs % len(vertices),
        slot=np.concatenate([links, np.full(len(bundles), BUNDLE)]),
        delayed=np.concatenate([table.delayed[links], is_delayed]),
        notes=notes,
    )


def _groups(
    wiring: Wiring, layers: Mapping[str, Iterable[Node]], included: Flags, links: Indices
) -> list[Group]:
    """Each included neuron in one group: the smallest of its layers, if it has any."""
    named = [
        Group(np.array([node._slot for node in layer], np.intp), name)
        for name, layer in layers.items()
    ]
    outputs = np.array(wiring.output_slots, np.intp)
    candidates = sorted(named, key=lambda group: len(group.slots))
    candidates += [Group(np.array(wiring.input_slots, np.intp)), Group(outputs)]
    groups, free = [], included.copy()
    for group in candidates:
        groups.append(group._replace(slots=group.slots[free[group.slots]]))
        free[group.slots] = False
    groups += _stages(wiring, free, links[~wiring.connections.delayed[links]])

    role = np.where(wiring.neurons.is_input, 0, 1)
    role[outputs] = 2
    groups = [group for group in groups if len(group.slots)]
    return sorted(groups, key=lambda group: (role[group.slots[0]], group.slots[0]))


def _stages(wiring: Wiring, members: Flags, links: Indices) -> list[Group]:
    """`members` split into the layers that their wiring implies, or else as one tangle."""
    feeds = _matrix(wiring, links).T
    stages, waiting = [], members
    for _ in range(MOST_STAGES):
        is_fed = feeds @ waiting > 0
        stages.append(Group((waiting & ~is_fed).nonzero()[0]))
        waiting = waiting & is_fed
        if not waiting.any():
            return stages
    return [Group(members.nonzero()[0], is_tangle=True)]


def _vertices(groups: list[Group], centre: int) -> tuple[list[Group], list[Vertex]]:
    sizes = [len(group.slots) for group in groups if not group.is_tangle]
    is_crowded = sum(sizes) > MOST_NEURONS or max(sizes, default=0) > MOST_IN_A_GROUP
    merged = None
    if is_crowded and len(groups) > MOST_GROUPS:
        merged = Group(np.concatenate([group.slots for group in groups[3:-3]]))
        groups = [*groups[:3], merged, *groups[-3:]]

    vertices = []
    for index, group in enumerate(groups):
        slots = group.slots
        most = MOST_IN_A_TANGLE if group.is_tangle else SAMPLE + 2 if is_crowded else len(slots)
        is_shown = slots == centre
        if group is not merged:
            is_shown[: len(slots) if len(slots) <= most else SAMPLE - 1] = is_shown[-1] = True
        members = [Vertex(slot, index) for slot in slots[is_shown, None]]
        if not is_shown.all():
            members.insert(-1, Vertex(slots[~is_shown], index))
        vertices += members
    return groups, vertices


def _matrix(wiring: Wiring, links: Indices) -> csr_array:
    ends = wiring.connections.source[links], wiring.connections.target[links]
    size = wiring.neurons.used
    return csr_array((np.ones(len(links)), ends), shape=(size, size))
