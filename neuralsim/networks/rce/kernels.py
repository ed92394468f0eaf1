"""Distances from a point to many prototypes at once, with the same bits as a step gives."""

import math
from typing import Any

import numpy as np

from neuralsim.engine.bases import CHEBYSHEV, EUCLIDEAN, MANHATTAN, add_gap, finish_distance
from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.lanes import (
    WIDE_REGISTERS,
    Lanes,
    any_of,
    buffer,
    lane_count,
    load,
    padded,
    size_of,
    store,
    where,
    wide,
)
from neuralsim.engine.spans import Bytes, Doubles, Longs, Reals
from neuralsim.engine.structs import Struct
from neuralsim.neurons.tables import Flags, Floats, Indices

MIXED = -1
ROWS_A_BLOCK = 32
MARGIN = 1.001  # far more than rounding can move a square
#: A prototype's vote is exp(-SHARPNESS * (distance / radius)**2) / radius**2.
SHARPNESS = 2.5
NEGLIGIBLE_EXPONENT = 40.0
FARTHEST = 1e150  # Its square is still finite.


class SphereTable(Struct):
    """Prototypes in tiles, one to a lane. The rows past the last one are out of all reach."""

    width: int  # the number of inputs
    basis: int  # MIXED if they differ in basis, or any has a bias or lacks an input
    count: Longs
    centers: Reals  # [tile, input, lane]; NaN for an input that is not connected
    radii: Doubles
    reach: Reals  # the radii, rounded: whatever is farther away cannot fire
    classes: Longs
    bases: Reals
    biases: Reals


def tile_size(dtype: Any) -> int:
    return WIDE_REGISTERS * lane_count(dtype)


def new_table(
    centers: Floats, radii: Any, classes: Any, bases: Indices, biases: Any, spare: int = 0
) -> SphereTable:
    """With `spare` rows, the last of `bases` is for the prototypes to come."""
    (count, width), dtype, lanes = centers.shape, centers.dtype, tile_size(centers.dtype)
    size = padded(count + spare, lanes)

    def column(values: Any, kind: Any, rest: float) -> Any:
        filled = np.full(size, rest, kind)
        with np.errstate(over="ignore"):
            filled[:count] = values
        return filled

    tiles = buffer(size * width, dtype)[: size * width].reshape(size // lanes, width, lanes)
    tiles[np.arange(count) // lanes, :, np.arange(count) % lanes] = centers
    last = int(bases[-1]) if len(bases) else EUCLIDEAN
    is_mixed = (bases != last).any() or np.any(biases) or np.isnan(centers).any()
    return SphereTable(
        dtype,
        width=width,
        basis=MIXED if is_mixed else last,
        count=np.array([count]),
        centers=tiles,
        radii=column(radii, np.float64, -math.inf),
        reach=column(radii, dtype, -math.inf),
        classes=column(classes, np.int64, 0),
        bases=column(bases[:count], dtype, last),
        biases=column(biases, dtype, 0),
    )


@inline
def _summed_gaps(table: SphereTable, point: Reals, first: int, basis: int, skips: bool) -> Lanes:
    zero, centers = wide(point), table.centers[first * table.width :]
    so_far = zero
    for place in range(table.width):
        center = load(zero, centers, place * size_of(zero))
        gap = point[place] - center
        so_far = add_gap(basis, so_far, where(center != center, zero, gap) if skips else gap)
    return so_far


@inline
def distances(table: SphereTable, point: Reals, first: int) -> Lanes:
    """From a point to the tile of prototypes that begins at `first`."""
    if table.basis == EUCLIDEAN:  # A constant basis leaves no branch in the loop.
        return finish_distance(EUCLIDEAN, _summed_gaps(table, point, first, EUCLIDEAN, False))
    if table.basis != MIXED:
        return finish_distance(table.basis, _summed_gaps(table, point, first, table.basis, False))
    zero = found = wide(point)
    for basis in (EUCLIDEAN, MANHATTAN, CHEBYSHEV):
        is_used = load(zero, table.bases, first) == basis
        lanes = finish_distance(basis, _summed_gaps(table, point, first, basis, True))
        found = where(is_used, lanes, found)
    return found + load(zero, table.biases, first)


@inline
def may_fire(table: SphereTable, point: Reals, first: int, found: Reals) -> bool:
    """Whether any prototype of a tile is in reach. If so, their distances are left in `found`."""
    reach = load(wide(point), table.reach, first)
    if table.basis == EUCLIDEAN:  # Roots are slow, so squares rule out what is clearly too far.
        squares = _summed_gaps(table, point, first, EUCLIDEAN, False)
        if not any_of(reach * abs(reach) * MARGIN >= squares):
            return False
        lanes = finish_distance(EUCLIDEAN, squares)
    else:
        lanes = distances(table, point, first)
    store(found, 0, lanes)
    return bool(any_of(reach >= lanes))


class Query(Struct):
    count: int
    points: Reals  # [row, input]
    columns: int
    found: Reals  # room for a distance to each row of the table
    fired: Bytes  # [row, class]


class Ballot(Struct):
    peaks: Doubles  # by prototype: the logarithm of its vote at its centre
    logarithms: Doubles  # by prototype: the same at one point
    votes: Doubles  # [row, class]


@kernel
def find_firing(table: SphereTable, query: Query) -> None:
    lanes = size_of(wide(query.points))
    for block in range(0, query.count, ROWS_A_BLOCK):  # A tile stays in the cache for a block.
        for first in range(0, table.count[0], lanes):
            for row in range(block, min(block + ROWS_A_BLOCK, query.count)):
                if may_fire(table, query.points[row * table.width :], first, query.found):
                    for lane in range(lanes):
                        if query.found[lane] < table.radii[first + lane]:
                            query.fired[row * query.columns + table.classes[first + lane]] = 1


@kernel
def find_distances(table: SphereTable, query: Query, row: int) -> None:
    point = query.points[row * table.width :]
    for first in range(0, table.count[0], size_of(wide(point))):
        store(query.found, first, distances(table, point, first))


@kernel
def count_votes(table: SphereTable, query: Query, ballot: Ballot) -> None:
    """Votes are taken relative to the strongest, so they never all round to 0, however far away."""
    for row in range(query.count):
        find_distances(table, query, row)
        strongest, logarithms = -math.inf, ballot.logarithms
        for prototype in range(len(logarithms)):
            ratio = query.found[prototype] / table.radii[prototype]
            ratio = ratio if ratio < FARTHEST else FARTHEST
            logarithms[prototype] = ballot.peaks[prototype] - SHARPNESS * ratio * ratio
        for prototype in range(len(logarithms)):
            strongest = max(strongest, logarithms[prototype])
        for prototype in range(len(logarithms)):
            if strongest - logarithms[prototype] < NEGLIGIBLE_EXPONENT:
                vote = math.exp(logarithms[prototype] - strongest)
                ballot.votes[row * query.columns + table.classes[prototype]] += vote


def votes_for(table: SphereTable, points: Floats, columns: int) -> Floats:
    """[row, class], in proportion within each row."""
    peaks = -2 * np.log(np.minimum(table.radii[: table.count[0]], FARTHEST))
    votes = np.zeros((len(points), columns))
    ballot = Ballot(table.real, peaks=peaks, logarithms=np.empty_like(peaks), votes=votes)
    count_votes(table, new_query(table, points, columns), ballot)
    return votes


def firing(table: SphereTable, points: Floats, columns: int) -> Flags:
    """[row, class]: whether any prototype of the class fires."""
    query = new_query(table, points, columns)
    find_firing(table, query)
    return query.fired.view(bool)


def new_query(table: SphereTable, points: Floats, columns: int = 0) -> Query:
    return Query(
        table.real,
        count=len(points),
        points=np.ascontiguousarray(points),
        columns=columns,
        found=np.empty(len(table.radii), table.real),
        fired=np.zeros((len(points), columns), np.uint8),
    )


def distances_to(table: SphereTable, point: Floats) -> Floats:
    """From one point to every prototype, widened as for the comparison with a radius."""
    query = new_query(table, point[None])
    find_distances(table, query, 0)
    return query.found[: table.count[0]].astype(np.float64)
