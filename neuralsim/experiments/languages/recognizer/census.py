"""Counts the strings that a machine accepts, by following all its configurations at once.

A configuration is a row: a state, and then the value of each counter.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.spans import Doubles, Longs
from neuralsim.engine.structs import Struct
from neuralsim.experiments.languages.recognizer.examples import Flags
from neuralsim.experiments.languages.recognizer.machine import Machine, sign_bit
from neuralsim.experiments.languages.regular import DEAD

#: Of more configurations than this, those with the counters nearest to zero are followed.
MOST_CONFIGURATIONS = 2_000
FARTHEST = 255
EMPTY = -1


class _Census(Struct):
    table: Longs
    steps: Longs  # [counter, place]
    guards: Longs
    rows: Longs  # the configurations at this length
    shares: Doubles  # the share of the strings that is in each
    next_rows: Longs
    next_shares: Doubles
    slots: Longs  # a hash table of the next rows
    distances: Longs  # how many next rows lie how far from zero
    bits: Doubles  # by length: the logarithm of the number of strings that are not yet rejected
    accepted: Doubles  # by length: the share of them that is accepted
    width: int
    counters: int


def bits_by_length(machine: Machine, longest: int) -> tuple[NDArray[np.float64], Flags]:
    """For each length, the bits that pick one accepted string, and whether there is any."""
    counters, width = machine.counters, machine.table.shape[1]
    room = width * (MOST_CONFIGURATIONS if counters else machine.states)
    rows, next_rows = np.empty((2, room, 1 + len(counters)), np.int64)
    rows[0] = [0, *(counter.start for counter in counters)]
    bits, accepted = np.zeros((2, longest + 1))
    arrays: dict[str, Any] = {
        "table": machine.table.ravel(),
        "steps": np.array([counter.steps for counter in counters], np.int64),
        "guards": np.array([counter.guards for counter in counters], np.int64),
        "rows": rows,
        "shares": np.empty(room),
        "next_rows": next_rows,
        "next_shares": np.empty(room),
        "slots": np.empty(4 * room, np.int64),
        "distances": np.empty(FARTHEST + 1, np.int64),
        "bits": bits,
        "accepted": accepted,
    }
    _count(_Census(np.dtype(float), width=width, counters=len(counters), **arrays))
    # Where none is accepted, or too few to be followed, there is no saving to count on.
    return bits + np.log2(np.where(accepted > 0, accepted, 1)), accepted > 0


@kernel
def _count(census: _Census) -> None:
    size, census.shares[0] = 1, 1.0
    for length in range(len(census.bits) - 1):
        census.accepted[length] = _accepted(census, size)
        size, total = _keep_nearest(census, _advance(census, size)), 0.0
        if not size:
            return
        for row in range(size):
            total += census.shares[row]
        for row in range(size):
            census.shares[row] /= total
        census.bits[length + 1] = census.bits[length] + math.log2(total)
    census.accepted[len(census.bits) - 1] = _accepted(census, size)


@kernel
def _accepted(census: _Census, size: int) -> float:
    total = 0.0
    for row in range(size):
        if _is_open(census, census.rows[row * (1 + census.counters) :], census.width - 1):
            total += census.shares[row]
    return total


@kernel
def _advance(census: _Census, size: int) -> int:
    """Fill the next rows with each configuration that one more symbol leads to, once."""
    columns, found = 1 + census.counters, 0
    slots = 4 * size * census.width
    for slot in range(slots):
        census.slots[slot] = EMPTY
    for row in range(size):
        old = census.rows[row * columns :]
        for symbol in range(census.width - 1):
            if not _is_open(census, old, symbol):
                continue
            new, place = census.next_rows[found * columns :], old[0] * census.width + symbol
            new[0] = census.table[place]
            for at in range(census.counters):
                new[1 + at] = old[1 + at] + census.steps[at * len(census.table) + place]
            slot = _slot(census, new, slots)
            if census.slots[slot] == EMPTY:
                census.slots[slot], census.next_shares[found] = found, 0.0
                found += 1
            census.next_shares[census.slots[slot]] += census.shares[row]
    return found


@kernel
def _keep_nearest(census: _Census, found: int) -> int:
    """Make the next rows the present ones, as far from zero as there is room."""
    columns, size = 1 + census.counters, 0
    for distance in range(FARTHEST + 1):
        census.distances[distance] = 0
    for row in range(found):
        census.distances[_distance(census, row)] += 1
    radius, within = -1, 0
    while radius < FARTHEST and within + census.distances[radius + 1] <= MOST_CONFIGURATIONS:
        radius += 1
        within += census.distances[radius]
    for row in range(found):
        if _distance(census, row) <= radius:
            for at in range(columns):
                census.rows[size * columns + at] = census.next_rows[row * columns + at]
            census.shares[size] = census.next_shares[row]
            size += 1
    return size


@inline
def _is_open(census: _Census, row: Longs, symbol: int) -> bool:
    place = row[0] * census.width + symbol
    for at in range(census.counters):
        if not census.guards[at * len(census.table) + place] & sign_bit(row[1 + at]):
            return False
    return bool(census.table[place] != DEAD)


@inline
def _slot(census: _Census, row: Longs, slots: int) -> int:
    """The slot that holds this row, or the empty one where it belongs."""
    columns, slot = 1 + census.counters, 0
    for at in range(columns):
        slot = (slot + row[at]) * 2_654_435_761 & 0x7FFFFFFF
    slot = slot * slots >> 31
    while census.slots[slot] != EMPTY:
        other, is_same = census.next_rows[census.slots[slot] * columns :], True
        for at in range(columns):
            is_same &= other[at] == row[at]
        if is_same:
            break
        slot = (slot + 1) % slots
    return slot


@inline
def _distance(census: _Census, row: int) -> int:
    total = 0
    for at in range(census.counters):
        total += abs(census.next_rows[row * (1 + census.counters) + 1 + at])
    return min(total, FARTHEST)
