"""The RCE rule: shrink what fires wrongly, and add a prototype if the right class is silent."""

import math

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.lanes import size_of, wide
from neuralsim.engine.spans import Bytes, Doubles, Longs, Reals
from neuralsim.engine.structs import Struct
from neuralsim.networks.rce.kernels import SphereTable, may_fire

NO_CLASS = NO_PROTOTYPE = -1
#: The numbers of an entry in the journal: place, prototype, radius, previous radius, distance.
ENTRY = 5
# In gaps between two numbers: some 30 ms, and what Python needs to wire a prototype.
WORK_BETWEEN_INTERRUPTS, WORK_TO_WIRE, WORK_TO_CONNECT = 500_000_000, 400_000, 1_000


class RuleState(Struct):
    rate: float
    min_radius: float
    max_radius: float
    is_held: Bytes  # by prototype: clamped, so that shrinking would not silence it
    found: Reals
    entries: Longs
    journal: Doubles  # [entry, ENTRY]


class Visits(Struct):
    """The samples, and what their last visits showed."""

    points: Reals
    classes: Longs
    order: Longs
    hits: Bytes  # by place: whether the answer was right before the update
    seen: Longs  # the number of prototypes at the time
    cover: Longs  # the nearest firing prototype of the sample's own class
    cover_distance: Doubles
    is_stuck: Bytes  # whether it is inside a wrong prototype that can shrink no further


@kernel
def visit(table: SphereTable, rule: RuleState, visits: Visits, first: int, stop: int) -> int:
    """Apply the rule from place `first` of the order for a moment, and return the next place."""
    work = 0
    for place in range(first, stop):
        count = table.count[0]
        is_full = count == len(table.radii) or (rule.entries[0] + count) * ENTRY >= len(
            rule.journal
        )
        if is_full or work > WORK_BETWEEN_INTERRUPTS:
            return place
        row = visits.order[place]
        cover, start = visits.cover[row], visits.seen[row]
        if cover != NO_PROTOTYPE and visits.cover_distance[row] >= table.radii[cover]:
            visits.cover[row], start = NO_PROTOTYPE, 0
        # Radii never grow, so prototypes from before the last visit cannot have begun to fire.
        is_clear = _shrink_intruders(table, rule, visits, place, start)
        is_served = visits.cover[row] != NO_PROTOTYPE or visits.classes[row] == NO_CLASS
        if not is_served:
            _add_prototype(table, rule, visits, place)
            work += WORK_TO_WIRE + WORK_TO_CONNECT * table.width
        visits.hits[place] = is_clear and is_served
        visits.seen[row] = table.count[0]
        work += (count - start + 64) * (table.width + 8)
    return stop


@inline
def _shrink_intruders(
    table: SphereTable, rule: RuleState, visits: Visits, place: int, start: int
) -> bool:
    """Meet the prototypes from `start` on. Returns whether no other class fired."""
    row = visits.order[place]
    point, is_clear = visits.points[row * table.width :], not visits.is_stuck[row]
    lanes = size_of(wide(point))
    for first in range(
        start - start % lanes, table.count[0] if start < table.count[0] else 0, lanes
    ):
        if not may_fire(table, point, first, rule.found):
            continue
        for prototype in range(first, first + lanes):
            distance = rule.found[prototype - first]
            if distance >= table.radii[prototype]:
                continue
            if table.classes[prototype] != visits.classes[row]:
                is_clear = False
                _shrink(table, rule, place, prototype, distance)
                visits.is_stuck[row] |= distance < table.radii[prototype]
            elif visits.cover[row] == NO_PROTOTYPE or distance < visits.cover_distance[row]:
                visits.cover[row], visits.cover_distance[row] = prototype, distance
    return is_clear


@inline
def _shrink(
    table: SphereTable, rule: RuleState, place: int, prototype: int, distance: float
) -> None:
    radius = max(rule.rate * distance, rule.min_radius)
    if radius < table.radii[prototype] and not rule.is_held[prototype]:
        _set_radius(table, rule, place, prototype, radius, distance)


@inline
def _add_prototype(table: SphereTable, rule: RuleState, visits: Visits, place: int) -> None:
    row, prototype, lanes = visits.order[place], table.count[0], size_of(wide(visits.points))
    lane = prototype % lanes
    center = table.centers[(prototype - lane) * table.width + lane :]
    for each in range(table.width):
        center[each * lanes] = visits.points[row * table.width + each]
    table.count[0] += 1
    table.classes[prototype], table.radii[prototype] = visits.classes[row], math.nan
    _set_radius(table, rule, place, prototype, rule.max_radius, 0.0)
    visits.cover[row], visits.cover_distance[row] = prototype, 0.0


@inline
def _set_radius(
    table: SphereTable, rule: RuleState, place: int, prototype: int, radius: float, distance: float
) -> None:
    entry = rule.journal[rule.entries[0] * ENTRY :]
    entry[0], entry[1], entry[2] = place, prototype, radius
    entry[3], entry[4] = table.radii[prototype], distance
    rule.entries[0] += 1
    table.radii[prototype], table.reach[prototype] = radius, radius
