"""The curve of each link, and the place for its number."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from neuralsim.drawing.glyphs import Glyph
from neuralsim.drawing.layout import Layout
from neuralsim.drawing.plans import Plan
from neuralsim.drawing.scene import Scene
from neuralsim.neurons.tables import Floats, Indices

ARROW_LENGTH = 7
CLEARANCE = 5
BENDS = (0.0, 0.1, -0.1, 0.2, -0.2, 0.35, -0.35)  # As shares of a link's length, best first.
BENDS_OF_A_PAIR = (0.12, 0.22, 0.35)  # All to one side, so that the link back takes the other.
ARCHES = tuple(way * step / 20 for step in range(1, 31) for way in (1, -1))
MOST_LINKS_TO_GO_ROUND = 160  # A line behind a neuron seems to end there, so few go round a layer.
SLOPES = (0.8, 2.0)  # From where a line begins to count as steep, to where it wholly does.
NUMBER_SIZE = np.array([36, 14])


class Route(NamedTuple):
    """Cubic Bézier pieces that share their ends, and the tip of the arrow after them."""

    controls: Floats
    tip: Floats

    def points(self, count: int) -> Floats:
        pieces = (len(self.controls) - 1) // 3
        times = np.linspace(0, pieces, count, endpoint=False)
        piece = times.astype(int)
        return _bezier(self.controls[3 * piece + np.arange(4)[:, None]], times - piece)

    @property
    def position(self) -> str:
        """As Graphviz spells it."""
        return "e," + " ".join(spelled(point) for point in (self.tip, *self.controls))


def spelled(coordinates: Floats) -> str:
    return ",".join(f"{each:.1f}" for each in coordinates)


def route_links(
    scene: Scene, plan: Plan, layout: Layout, glyphs: Sequence[Glyph], links: Indices
) -> list[Route]:
    """Straight where nothing is in the way, and otherwise curved."""
    centres = layout.centres
    reaches = np.array([glyph.reach for glyph in glyphs])
    pairs = set(zip(scene.source[links].tolist(), scene.target[links].tolist(), strict=True))
    may_go_round = plan.arrangement == "columns" and len(links) <= MOST_LINKS_TO_GO_ROUND

    def obstacles(curve: Floats, ends: list[int]) -> int:
        """The other glyphs that it comes near, with far more for those that it passes behind."""
        points = _bezier(curve[:, None], np.linspace(0, 1, 120 if may_go_round else 40))
        is_near = np.abs(points[:, None] - centres) < reaches + CLEARANCE
        near = set(np.flatnonzero(is_near.all(axis=2).any(axis=0)).tolist()) - set(ends)
        hiding = [
            at for at in near if may_go_round and glyphs[at].covers(points - centres[at]).any()
        ]
        return len(near) + 10 * len(hiding)

    def route(link: int) -> Route:
        ends = [int(scene.source[link]), int(scene.target[link])]
        is_pair = (ends[1], ends[0]) in pairs
        span = abs(plan.rank[ends[1]] - plan.rank[ends[0]])
        start, end = _anchors(centres[ends], reaches[ends], plan.has_ranks)
        if ends[0] == ends[1]:
            outwards = np.where(start < 0, -1, 1) if plan.arrangement == "ring" else 1
            curve = start + outwards * _loop(reaches[ends[0]], bool(plan.is_slim[ends[0]]))
        elif plan.has_ranks and span == 0:
            curve = _sideways(centres[ends], reaches[ends])
        elif plan.arrangement == "columns" and span == 1:
            curve = _bent(start, end, 12 * is_pair / float(np.hypot(*(end - start))))
        elif link in layout.detours:
            curve = _bent(start, end, BENDS_OF_A_PAIR[0] * is_pair)
            if obstacles(curve, ends) or (is_pair and span > 1):
                return Route(layout.detours[link][:-1], layout.detours[link][-1])
        else:
            curves = [_bent(start, end, bend) for bend in (BENDS_OF_A_PAIR if is_pair else BENDS)]
            curves += _arches(centres[ends], reaches[ends]) if may_go_round else []
            is_clear = not obstacles(curves[0], ends)
            curve = curves[0] if is_clear else min(curves, key=lambda each: obstacles(each, ends))
        return _clipped(curve, centres[ends], glyphs[ends[0]], glyphs[ends[1]])

    return [route(link) for link in links.tolist()]


def place_numbers(routes: Sequence[Route]) -> list[Floats]:
    """For each route a point on it, away from other routes and from the numbers before it."""
    if not routes:
        return []
    count = 60
    traces = np.array([route.points(count) for route in routes]) / NUMBER_SIZE
    lines, choices = KDTree(traces.reshape(-1, 2)), np.arange(count // 6, count - count // 8)
    places = np.empty((0, 2))
    for trace in traces:
        spots = trace[choices]
        near = lines.query_ball_point(spots, 0.6, p=np.inf, return_length=True)
        own = (np.abs(spots[:, None] - trace).max(axis=2) <= 0.6).sum(axis=1)
        overlap = np.maximum(1.1 - np.abs(spots[:, None] - places).max(axis=2), 0).sum(axis=1)
        cost = 100 * overlap + (near - own) + np.abs(choices / count - 0.5)
        places = np.vstack([places, spots[cost.argmin()]])
    return list(places * NUMBER_SIZE)


def _anchors(centres: Floats, reaches: Floats, is_in_columns: bool) -> Floats:
    """Between columns, a line that is steep or meets a wide glyph aims at the glyph's near end.

    That keeps it off the glyph's neighbours.
    """
    across, up = centres[1] - centres[0]
    way = np.sign(across) * is_in_columns
    steepness = np.interp(abs(up) / max(abs(across), 1), SLOPES, [0, 1])
    shares = np.where(reaches[:, 0] > 1.5 * reaches[:, 1], 1, steepness)
    shifts = shares * (reaches[:, 0] - 2) * [way, -way]
    anchors: Floats = centres + np.column_stack([shifts, [0, 0]])
    return anchors


def _bent(start: Floats, end: Floats, bend: float) -> Floats:
    step = end - start
    aside = bend * np.array([-step[1], step[0]])
    return np.array([start, start + step / 3 + aside, end - step / 3 + aside, end])


def _arches(centres: Floats, reaches: Floats) -> list[Floats]:
    """Ever higher ways over and under the columns that lie between two glyphs."""
    way = np.array([np.sign(centres[1, 0] - centres[0, 0]), 0])
    start, end = centres + (reaches[:, :1] - 2) * [way, -way]
    lift = np.outer([0, 1, 1, 0], [0, end[0] - start[0]])
    return [_bent(start, end, 0) + share * lift for share in ARCHES]


def _sideways(centres: Floats, reaches: Floats) -> Floats:
    """An arc within a column: downwards on its right, upwards on its left."""
    drop = centres[0, 1] - centres[1, 1]
    way = np.array([np.sign(drop), 0])
    start, end = centres + way * np.maximum(reaches[:, :1] - reaches[:, 1:], 0)
    aside = way * (reaches[:, 1].max() + 0.3 * abs(drop))
    return np.array([start, start + aside - [0, drop / 5], end + aside + [0, drop / 5], end])


def _loop(reach: Floats, is_slim: bool) -> Floats:
    """Above the glyph, or beside a slim one, which has neighbours close above."""
    across, up = reach
    if is_slim:
        offsets = [[across - 9, 3], [across + 34, 22], [across + 34, -22], [across - 9, -3]]
    else:
        offsets = [[-7, up - 9], [-36, up + 36], [36, up + 36], [7, up - 9]]
    return np.array(offsets)


def _clipped(curve: Floats, centres: Floats, source: Glyph, target: Glyph) -> Route:
    """The part of one Bézier piece between two outlines, less the room for the arrow."""
    length = float(np.hypot(*np.diff(curve, axis=0).T).sum())
    times = np.linspace(0, 1, min(int(length) + 8, 2000))
    points = _bezier(curve[:, None], times)
    first = int(np.argmin(source.covers(points - centres[0])))
    tip = len(times) - 1 - int(np.argmin(target.covers(points[::-1] - centres[1])))
    last = tip - int(np.argmax(np.hypot(*(points[tip::-1] - points[tip]).T) >= ARROW_LENGTH))
    thirds = _bezier(curve[:, None], np.linspace(times[first], times[last], 4))
    return Route(_CONTROLS_FROM_THIRDS @ thirds, points[tip])


def _bezier(controls: Floats, times: Floats) -> Floats:
    t, rest = times[:, None], 1 - times[:, None]
    a, b, c, d = controls
    points: Floats = rest**3 * a + 3 * rest * t * (rest * b + t * c) + t**3 * d
    return points


_CONTROLS_FROM_THIRDS = np.linalg.inv(_bezier(np.eye(4)[:, None], np.linspace(0, 1, 4)))
