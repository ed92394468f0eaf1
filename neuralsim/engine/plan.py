"""What the kernels are given: a plan of the network, rows of input, and room to work in."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.compiler import inline
from neuralsim.engine.crew import Crew
from neuralsim.engine.lanes import Lanes, size_of
from neuralsim.engine.layout import Block, Group, Stage
from neuralsim.engine.spans import Bytes, Doubles, Ints, Longs, Reals
from neuralsim.engine.structs import Struct

NO_LONGS, NO_INTS = np.zeros(0, np.int64), np.zeros(0, np.int32)

# What can stop a kernel early.
BAD_INPUT, RAISED, NOT_A_NUMBER = 1, 2, 3


class Plan(Struct):
    """A network as flat arrays. `layout.py` explains positions, sources and cells."""

    size: int
    inputs: int
    has_delays: int
    has_holes: int
    outputs: Longs
    output_starts: Longs  # by stage: where its outputs begin in `output_order`
    output_order: Longs
    stages: Annotated[Sequence[Stage], Stage]
    groups: Annotated[Sequence[Group], Group]
    blocks: Annotated[Sequence[Block], Block]
    starts: Longs  # by position: where its connections outside blocks begin in `sources`
    sources: Ints
    first_sparse_cell: int
    parameters: Reals
    routines: Longs  # by kind: an address
    is_noisy: Bytes  # by kind
    varies: Bytes  # by group: whether its neurons differ in their attributes
    attributes: Doubles  # [attribute, position]
    noise_keys: Longs  # by position
    clamp_starts: Longs  # by stage: where its clamps begin in `clamped`
    clamped: Longs
    clamp_values: Reals


class Rows(Struct):
    """Input frames: dense if `starts` is empty, else compressed sparse rows.

    Sample `i` is the rows from `offsets[i]` to `offsets[i + 1]` or, without offsets, row `i`.
    """

    count: int
    values: Reals
    starts: Longs
    columns: Ints
    offsets: Longs

    @classmethod
    def of(cls, matrix: Any, offsets: NDArray[np.int64] = NO_LONGS) -> "Rows":
        """From a C-ordered array or a SciPy CSR matrix."""
        if isinstance(matrix, np.ndarray):
            parts = {"values": matrix, "starts": NO_LONGS, "columns": NO_INTS}
        else:
            starts, columns = np.asarray(matrix.indptr, np.int64), matrix.indices
            parts = {"values": matrix.data, "starts": starts, "columns": np.asarray(columns, "i4")}
        return cls(matrix.dtype, count=matrix.shape[0], offsets=offsets, **parts)

    @property
    def samples(self) -> int:
        return len(self.offsets) - 1 if len(self.offsets) else self.count

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets) if len(self.offsets) else np.ones(self.count, np.int64)


NO_ROWS = {np.dtype(real): Rows.of(np.zeros((0, 0), real)) for real in ("float32", "float64")}


class Work(Struct):
    """Scratch for `width` samples side by side, each in its own lane of every neuron's row."""

    width: int
    signals: Reals  # [frame, position, lane]; frame 0 is the one before the first
    slopes: Reals  # likewise
    sums: Reals  # [position, lane]
    errors: Reals  # [previous and current frame, position, lane]; they become the deltas
    pulls: Reals  # [frame, output, lane]: the slope of the loss at each output
    gradient: Reals  # by cell
    spare: Reals  # an equal share for each part of the crew
    counting: Longs  # 0, 1, 2 and so on
    samples: Longs  # by lane, and then the longest of them
    rows: Longs  # by lane: the input row of this frame
    steps: Longs  # by lane: the frame's number in its sample
    is_live: Bytes  # by lane: whether it has a sample of its own, or only repeats the longest
    sparse: Rows  # if it has any rows, dense blocks read them directly, past the input signals
    crew: Crew
    trouble: Longs  # what stopped the kernel, at which position, in which sample
    troubled_sum: Doubles


@inline
def row_width(zero: Lanes, work: Work) -> int:
    """The same as `work.width`, but a constant where it is 1."""
    return 1 if size_of(zero) == 1 else work.width


@inline
def from_frame(values: Reals, plan: Plan, work: Work, frame: int) -> Reals:
    return values[frame * plan.size * work.width :]


@inline
def report(work: Work, trouble: int, position: int, lane: int) -> None:
    if work.trouble[0] == 0:
        work.trouble[0], work.trouble[1], work.trouble[2] = trouble, position, work.samples[lane]
