"""Sharing the neurons of a large stage between threads, for jobs whose steps come in order.

Each neuron's arithmetic is the same whoever does it, so the results are too. The leader posts a
task on a board and does part 0. Helper `n` does part `n`, unless the leader gets there first.
"""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from neuralsim.engine.atomics import give_way, observe, publish
from neuralsim.engine.compiler import inline
from neuralsim.engine.layout import Layout, Stage
from neuralsim.engine.spans import Longs
from neuralsim.engine.structs import Struct
from neuralsim.engine.threads import assisted, thread_count

SMALLEST_SHARE = 2**20  # multiplications
COST_OF_SPARSE, COST_OF_NEURON, NEURONS_TOGETHER = 16, 32, 32
MOST_PARTS = 8

# The board has a cache line for each part. The first holds the task, and the others its progress.
LINE = 16
ROUND, DISMISSED, KIND, FRAME, STAGE = range(5)
CLAIMED, DONE = range(2)


class Crew(Struct):
    parts: int
    bounds: Longs  # [stage, parts + 1]: positions. The second is the last if it is not shared.
    board: Longs

    @classmethod
    def of(cls, layout: Layout, width: int) -> "Crew":
        dense = np.zeros(layout.size + 1, np.int64)
        np.add.at(dense, layout.blocks[:, 2], layout.blocks[:, 1])
        np.subtract.at(dense, layout.blocks[:, 2] + layout.blocks[:, 3], layout.blocks[:, 1])
        costs = np.append(0, (dense.cumsum()[:-1] + COST_OF_NEURON).cumsum())
        costs = (costs + COST_OF_SPARSE * layout.starts) * max(width, 4)
        firsts, stops = layout.stages[:, :1], layout.stages[:, 1:2]
        totals = (costs[stops] - costs[firsts]) * (firsts >= layout.inputs)
        parts = int(min(thread_count(), MOST_PARTS, totals.max() // SMALLEST_SHARE))
        # Waiting helpers keep a core busy, which is a waste unless most of the work is shared.
        is_shared = totals >= parts * SMALLEST_SHARE
        if parts < 2 or 2 * totals[is_shared].sum() < totals.sum():
            return ALONE
        cuts = costs.searchsorted(costs[firsts] + totals * np.arange(parts + 1) // parts) - firsts
        cuts = firsts + (cuts + NEURONS_TOGETHER // 2) // NEURONS_TOGETHER * NEURONS_TOGETHER
        bounds = np.where(is_shared, cuts.clip(firsts, stops), stops)
        bounds[:, :1], bounds[:, -1:] = firsts, stops
        return cls(np.dtype(float), parts=parts, bounds=bounds, board=np.zeros(LINE * parts, "i8"))

    def at_work(
        self, helper: Callable[..., Any], *arguments: Any
    ) -> contextlib.AbstractContextManager[None]:
        """Keep `helper(*arguments, part)` running for each part but the first."""
        if self.parts == 1:
            return contextlib.nullcontext()
        self.board[DISMISSED] = 0
        entry = helper.entry(*arguments, 1)  # type: ignore[attr-defined]
        helpers = [partial(entry, *arguments, part) for part in range(1, self.parts)]
        return assisted(helpers, partial(self.board.put, DISMISSED, 1))


ALONE = Crew(np.dtype(float), parts=1, bounds=np.zeros(0, np.int64), board=np.zeros(0, np.int64))


@inline
def post(crew: Crew, kind: int, frame: int, number: int) -> int:
    """Offer the parts of stage `number` to the helpers, and return how many there are."""
    at = number * (crew.parts + 1)
    if crew.parts == 1 or crew.bounds[at + 1] == crew.bounds[at + crew.parts]:
        return 1
    crew.board[KIND], crew.board[FRAME], crew.board[STAGE] = kind, frame, number
    publish(crew.board, ROUND, crew.board[ROUND] + 1)
    return crew.parts


@inline
def part_of(crew: Crew, stage: Stage, number: int, part: int) -> tuple[int, int]:
    """The first position of a part, and the one after its last."""
    if crew.parts == 1:
        return stage.first, stage.stop
    at = number * (crew.parts + 1) + part
    return crew.bounds[at], crew.bounds[at + 1]


@inline
def takes_over(crew: Crew, part: int) -> bool:
    """Whether the leader is to do this part. If not, it waits here for the helper who does."""
    if part == 0 or publish(crew.board, part * LINE + CLAIMED, crew.board[ROUND]):
        return True
    while observe(crew.board, part * LINE + DONE) < crew.board[ROUND]:
        give_way()
    return False


@inline
def next_task(crew: Crew, part: int) -> bool:
    """A helper waits here for its next part. False means that it is dismissed."""
    while not observe(crew.board, DISMISSED):
        posted = observe(crew.board, ROUND)
        is_new = posted > observe(crew.board, part * LINE + CLAIMED)
        if is_new and publish(crew.board, part * LINE + CLAIMED, posted):
            return True
        give_way()
    return False


@inline
def finish_task(crew: Crew, part: int) -> None:
    publish(crew.board, part * LINE + DONE, crew.board[ROUND])
