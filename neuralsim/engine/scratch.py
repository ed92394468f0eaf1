"""How many samples to work on side by side, and the room to do it in."""

import numpy as np

from neuralsim.engine.crew import ALONE, COST_OF_SPARSE, SMALLEST_SHARE, Crew
from neuralsim.engine.lanes import BUNDLE_BYTES, WIDE_REGISTERS, buffer, lane_count, padded
from neuralsim.engine.plan import NO_LONGS, NO_ROWS, Rows, Work
from neuralsim.engine.program import Program
from neuralsim.neurons.bases import WeightedSum

MOST_WORK_BYTES = 2**28
CELLS_THAT_OUTGROW_THE_CACHE = 2**16


def width_for(program: Program, rows: Rows, samples: int, frames: int = 1) -> int:
    """How many lanes serve best when `samples` are at hand and `frames` are kept."""
    layout, least = program.layout, BUNDLE_BYTES // program.dtype.itemsize
    are_few = samples * program.cost <= program.bundle_cost
    if are_few or program.calls_python or program.takes_directly(rows):
        return 1
    is_dense = layout.first_sparse_cell > 8 * len(layout.sources)
    most = WIDE_REGISTERS * lane_count(program.dtype) if is_dense else least
    if layout.first_sparse_cell >= CELLS_THAT_OUTGROW_THE_CACHE:
        most = 4 * least  # so that the weights are read less often
    room = MOST_WORK_BYTES // (2 * (frames + 2) * layout.size * program.dtype.itemsize + 1)
    return int(min(padded(samples, least), most, room // least * least)) or 1


def take_work(program: Program, width: int) -> Work:
    """Scratch to evaluate in. Append it to `program.idle[width]` if all went well."""
    try:
        work: Work = program.idle[width].pop()
    except IndexError:
        return new_work(program, width)
    return work


def crew_for(program: Program, width: int) -> Crew:
    is_small = program.cost * max(width, 4) < 2 * SMALLEST_SHARE // COST_OF_SPARSE
    return ALONE if is_small or program.calls_python else Crew.of(program.layout, width)


def new_work(program: Program, width: int, frames: int = 0, crew: Crew = ALONE) -> Work:
    """Scratch to evaluate in or, given a number of frames to keep, to learn in."""
    layout, dtype = program.layout, program.dtype
    area = layout.size * width
    signals = buffer((max(frames, 1) + 1) * area, dtype)
    # To evaluate, each signal may overwrite its own sum, and the other parts are never touched.
    parts = dict.fromkeys(("signals", "slopes", "errors", "pulls", "gradient", "spare"), signals)
    parts |= {"sums": signals[area:], "counting": NO_LONGS}
    if frames:
        widest = padded(layout.blocks[:, 3].max(initial=1), lane_count(dtype))
        is_summed = program.wiring.neurons.basis[layout.slots] == WeightedSum.code
        most_factors = np.diff(layout.starts)[~is_summed].max(initial=0)
        sizes = {
            "slopes": len(signals),
            "sums": area,
            "errors": 2 * area,
            "pulls": frames * len(layout.outputs) * width,
            "spare": max(widest + lane_count(dtype), most_factors) * width * crew.parts,
        }
        parts |= {name: buffer(size, dtype) for name, size in sizes.items()}
        parts["counting"] = np.arange(widest)
    samples, row_numbers, steps, trouble = np.zeros((4, max(width + 1, 3)), np.int64)
    return Work(
        dtype,
        width=width,
        **parts,
        samples=samples,
        rows=row_numbers,
        steps=steps,
        is_live=np.zeros(width, np.uint8),
        sparse=NO_ROWS[dtype],
        crew=crew,
        trouble=trouble,
        troubled_sum=np.zeros(1),
    )


def reading(program: Program, work: Work, rows: Rows) -> Work:
    """The same scratch, set to read sparse rows directly where it can."""
    return work.replace(sparse=rows) if program.takes_directly(rows) else work
