"""What a diagram shows: which neurons are drawn, and which are summed up in a box.

`choose_scene` follows the wiring's structure and never its weights, so training moves nothing.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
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
MOST_WITH_A_TANGLE = 400
MOST_GROUPS = 10
MOST_COLUMNS = 24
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

    @property
    def is_central(self) -> Flags:
        """For each link, whether it starts or ends at the centre."""
        return np.asarray((self.source == self.centre) | (self.target == self.centre))

    def narrowed(self, links: Indices) -> tuple["Scene", int]:
        """`links`, their ends, summaries, inputs and outputs if few; and how many neurons went."""
        real = links[self.slot[links] != BUNDLE]
        kept = np.array([vertex.is_summary for vertex in self.vertices])
        for role in (self.is_input, self.is_output):
            kept |= role & (role.sum() <= SAMPLE + 2)
        kept[self.source[real]] = kept[self.target[real]] = True
        if self.centre is not None:
            kept[self.centre] = True
        links = links[kept[self.source[links]] & kept[self.target[links]]]
        place = kept.cumsum() - 1
        scene = replace(
            self,
            vertices=[self.vertices[index] for index in kept.nonzero()[0]],
            is_input=self.is_input[kept],
            is_output=self.is_output[kept],
            centre=None if self.centre is None else int(place[self.centre]),
            source=place[self.source[links]],
            target=place[self.target[links]],
            slot=self.slot[links],
            delayed=self.delayed[links],
        )
        return scene, int((~kept).sum())


def choose_scene(
    wiring: Wiring, layers: Mapping[str, Iterable[Node]], around: Node | None, radius: int
) -> Scene:
    table, alive = wiring.connections, wiring.neurons.alive[: wiring.neurons.used]
    included = alive if around is None else _within(wiring, around, radius)
    links = table.slots()
    links = links[included[table.source[links]] & included[table.target[links]]]
    centre = None if around is None else around._slot
    scene = _linked(
        wiring, *_vertices(_groups(wiring, layers, included, links), centre), links, centre
    )

    if around is not None and included.sum() < alive.sum():
        scene.notes.append(
            f"Only neurons within {counted(radius, 'connection')} of {readable(around.name)} "
            f"are drawn: {included.sum():,} of {alive.sum():,}."
        )
    if boxed := sum(len(vertex.slots) for vertex in scene.vertices if vertex.is_summary):
        bundled = len(links) - int((scene.slot != BUNDLE).sum())
        scene.notes.append(
            f"Dotted boxes stand for {boxed:,} of {included.sum():,} neurons, "
            f"and grey lines for their {counted(bundled, 'connection')}."
        )
    return scene


def _within(wiring: Wiring, around: Node, radius: int) -> Flags:
    everything = _matrix(wiring, wiring.connections.slots())
    hops = csgraph.dijkstra(everything, directed=False, indices=around._slot, limit=radius)
    return np.asarray(np.isfinite(hops))


def _linked(
    wiring: Wiring, groups: list[Group], vertices: list[Vertex], links: Indices, centre: int | None
) -> Scene:
    """The vertices joined by the connections in `links`, which are bundled at summaries."""
    table, vertex_of = wiring.connections, np.full(wiring.neurons.used, -1, np.int32)
    for index, vertex in enumerate(vertices):
        vertex_of[vertex.slots] = index
    source, target = vertex_of[table.source[links]], vertex_of[table.target[links]]
    is_summary = np.array([vertex.is_summary for vertex in vertices], bool)
    is_bundled = is_summary[source] | is_summary[target]
    pairs = source * len(vertices) + target
    bundles = np.bincount(pairs[is_bundled]).nonzero()[0]
    if (is_inner := is_bundled & (source == target)).any():
        # A loop on a box would say that its neurons feed back, even where they form a chain.
        looped = vertex_of[_on_loops(wiring, links[is_inner])]
        start, end = np.divmod(bundles, len(vertices))
        bundles = bundles[(start != end) | np.isin(start, looped)]
    is_delayed = ~np.isin(bundles, pairs[is_bundled & ~table.delayed[links]])
    pairs, links = np.concatenate([pairs[~is_bundled], bundles]), links[~is_bundled]
    firsts = np.array([vertex.slots[0] for vertex in vertices], np.intp)
    return Scene(
        groups,
        vertices,
        is_input=wiring.neurons.is_input[firsts],
        is_output=np.isin(firsts, wiring.output_slots),
        centre=None if centre is None else int(vertex_of[centre]),
        source=pairs // len(vertices),
        target=pairs % len(vertices),
        slot=np.concatenate([links, np.full(len(bundles), BUNDLE)]),
        delayed=np.concatenate([table.delayed[links], is_delayed]),
        notes=[],
    )


def _on_loops(wiring: Wiring, links: Indices) -> Indices:
    """The source of each link that lies on a loop of these links."""
    _, piece = csgraph.connected_components(_matrix(wiring, links), connection="strong")
    source, target = wiring.connections.source[links], wiring.connections.target[links]
    return np.asarray(source[piece[source] == piece[target]], np.intp)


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


def _vertices(groups: list[Group], centre: int | None) -> tuple[list[Group], list[Vertex]]:
    sizes = [len(group.slots) for group in groups]
    is_crowded = sum(sizes) > MOST_NEURONS or max(sizes, default=0) > MOST_IN_A_GROUP
    is_crowded |= len(groups) > MOST_COLUMNS and sum(sizes) >= 2 * len(groups)
    if any(group.is_tangle and len(group.slots) > MOST_IN_A_GROUP for group in groups):
        is_crowded = sum(sizes) > MOST_WITH_A_TANGLE  # Its strongest links say more than a sample.
    merged = None
    if is_crowded and len(groups) > MOST_GROUPS:
        merged = Group(np.concatenate([group.slots for group in groups[3:-3]]))
        groups = [*groups[:3], merged, *groups[-3:]]

    vertices = []
    for index, group in enumerate(groups):
        slots = group.slots
        most = SAMPLE + 2 if is_crowded else len(slots)
        is_shown = slots == (-1 if centre is None else centre)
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
