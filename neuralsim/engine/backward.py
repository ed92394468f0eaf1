"""One stage, backwards: its deltas, the errors of its sources, and its gradients."""

from neuralsim.engine.bases import WEIGHTED_SUM
from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.copying import fill, transpose
from neuralsim.engine.crew import (
    FRAME,
    KIND,
    STAGE,
    finish_task,
    next_task,
    part_of,
    post,
    takes_over,
)
from neuralsim.engine.forward import (
    FORWARDS,
    GRADIENTS,
    block_within,
    compute_part,
    reads_sparse_row,
)
from neuralsim.engine.lanes import (
    Lanes,
    bundle,
    load,
    multiply_add,
    narrow,
    single,
    size_of,
    store,
    total,
)
from neuralsim.engine.layout import Block, Group
from neuralsim.engine.matrices import (
    Matrix,
    add_outer_product,
    add_product,
    add_row_products,
    add_scaled,
)
from neuralsim.engine.partials import add_partials
from neuralsim.engine.plan import Plan, Work, from_frame, row_width
from neuralsim.engine.spans import Reals

# Where the loss pulls in a frame. At the sums, the outputs' own slopes are already in the pull.
NOWHERE, AT_SIGNALS, AT_SUMS = range(3)


@kernel
def find_deltas(plan: Plan, work: Work, frame: int, number: int, pull: int) -> None:
    """delta = error * slope, which overwrites the error."""
    stage, width, zero = plan.stages[number], work.width, narrow(work.errors)
    errors = from_frame(work.errors, plan, work, 1)
    slopes = from_frame(work.slopes, plan, work, frame + 1)
    if pull == AT_SIGNALS:
        _add_pulls(plan, work, errors, frame, number)
    for i in range(stage.first * width, stage.stop * width, size_of(zero)):
        count = stage.stop * width - i
        store(errors, i, load(zero, errors, i, count) * load(zero, slopes, i, count), count)
    if pull == AT_SUMS:
        _add_pulls(plan, work, errors, frame, number)
    for clamp in range(plan.clamp_starts[number], plan.clamp_starts[number + 1]):
        fill(errors[plan.clamped[clamp] * width :], 0, width)


@inline
def _add_pulls(plan: Plan, work: Work, errors: Reals, frame: int, number: int) -> None:
    pulls = work.pulls[frame * len(plan.outputs) * work.width :]
    for index in range(plan.output_starts[number], plan.output_starts[number + 1]):
        output = plan.output_order[index]
        if work.width == 1:
            errors[plan.outputs[output]] += pulls[output]
        else:
            lanes = errors[plan.outputs[output] * work.width :]
            add_scaled(lanes, 1, pulls[output * work.width :], work.width)


@kernel
def send_back(plan: Plan, work: Work, frame: int, number: int) -> None:
    """error of source += weight * delta"""
    stage, width = plan.stages[number], work.width
    deltas = from_frame(work.errors, plan, work, 1)
    for index in range(stage.first_block, stage.stop_block):
        block = plan.blocks[index]
        if block.source < plan.inputs or plan.size <= block.source < plan.size + plan.inputs:
            continue
        weights = Matrix(plan.parameters[block.cell :], block.row_step, 1)
        errors, given = work.errors[block.source * width :], deltas[block.target * width :]
        if width == 1:
            add_row_products(errors, weights, given, block.sources, block.targets)
        else:
            into, lanes = Matrix(errors, width, 1), Matrix(given, width, 1)
            add_product(into, weights, lanes, block.sources, width, block.targets)
    _visit_sparse(plan, work, frame, number, False)


@kernel
def add_gradients(plan: Plan, work: Work, frame: int, number: int) -> None:
    """gradient of weight += signal of source * delta, and gradient of bias += delta"""
    for part in range(post(work.crew, GRADIENTS, frame, number)):
        if takes_over(work.crew, part):
            _add_gradients_of_part(plan, work, frame, number, part)
    _visit_sparse(plan, work, frame, number, True)


@kernel
def help_both_ways(plan: Plan, work: Work, part: int) -> None:
    board = work.crew.board
    while next_task(work.crew, part):
        if board[KIND] == FORWARDS:
            compute_part(plan, work, board[FRAME], board[STAGE], part)
        else:
            _add_gradients_of_part(plan, work, board[FRAME], board[STAGE], part)
        finish_task(work.crew, part)


@inline
def _add_gradients_of_part(plan: Plan, work: Work, frame: int, number: int, part: int) -> None:
    """Those of the dense blocks and the biases."""
    stage, zero = plan.stages[number], bundle(work.errors)
    first, stop = part_of(work.crew, stage, number, part)
    signals, deltas = (
        from_frame(work.signals, plan, work, frame),
        from_frame(work.errors, plan, work, 1),
    )
    for index in range(stage.first_block, stage.stop_block):
        block = block_within(plan.blocks[index], first, stop)
        _add_block_gradient(plan, work, signals, deltas, block, part)
    if work.width == 1:
        add_scaled(work.gradient[first:], 1, deltas[first:], stop - first)
        return
    for neuron in range(first, stop):
        lanes = zero
        for lane in range(0, work.width, size_of(zero)):
            lanes += load(zero, deltas, neuron * work.width + lane)
        work.gradient[neuron] += total(lanes)


@inline
def _add_block_gradient(
    plan: Plan, work: Work, signals: Reals, deltas: Reals, block: Block, part: int
) -> None:
    width, gradient = work.width, Matrix(work.gradient[block.cell :], block.row_step, 1)
    sources, given = signals[block.source * width :], deltas[block.target * width :]
    if width > 1:
        lanes = size_of(narrow(given))
        step = (block.targets + lanes - 1) & -lanes | lanes  # An odd multiple spreads in the cache.
        by_lane = Matrix(
            work.spare[part * (len(work.spare) // work.crew.parts & -lanes) :], step, 1
        )
        transpose(given, width, work.counting, block.targets, width, by_lane.values, step)
        add_product(
            gradient, Matrix(sources, width, 1), by_lane, block.sources, block.targets, width
        )
    elif reads_sparse_row(plan, work, block):
        rows, row = work.sparse, work.rows[0]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            source = plan.size + rows.columns[entry] - block.source
            if 0 <= source < block.sources:
                cells = gradient.values[source * block.row_step :]
                add_scaled(cells, rows.values[entry], given, block.targets)
    else:
        add_outer_product(gradient, sources, given, block.sources, block.targets)


@inline
def _visit_sparse(plan: Plan, work: Work, frame: int, number: int, to_weights: bool) -> None:
    stage = plan.stages[number]
    for index in range(stage.first_group, stage.stop_group):
        group = plan.groups[index]
        if plan.starts[group.first] == plan.starts[group.stop]:
            continue
        if work.width == 1:
            _visit_group(single(work.errors), plan, work, frame, group, to_weights)
        else:
            _visit_group(bundle(work.errors), plan, work, frame, group, to_weights)


@kernel
def _visit_group(
    zero: Lanes, plan: Plan, work: Work, frame: int, group: Group, to_weights: bool
) -> None:
    """Carry a group's deltas to the gradients of its weights, or to the errors of its sources."""
    width, sources = row_width(zero, work), plan.sources
    weights = plan.parameters[plan.first_sparse_cell :]
    gradient = work.gradient[plan.first_sparse_cell :]
    for lane in range(0, width, size_of(zero)):
        signals, errors = from_frame(work.signals, plan, work, frame)[lane:], work.errors[lane:]
        for neuron in range(group.first, group.stop):
            delta = load(zero, errors, (plan.size + neuron) * width)
            if group.basis != WEIGHTED_SUM:
                add_partials(zero, plan, work, signals, errors, group.basis, neuron, to_weights)
            elif to_weights:
                for edge in range(plan.starts[neuron], plan.starts[neuron + 1]):
                    gradient[edge] += total(delta * load(zero, signals, sources[edge] * width))
            else:
                for edge in range(plan.starts[neuron], plan.starts[neuron + 1]):
                    at = sources[edge] * width
                    store(errors, at, multiply_add(weights[edge], delta, load(zero, errors, at)))
