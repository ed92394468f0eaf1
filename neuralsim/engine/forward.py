"""One frame, forwards: from the inputs through every stage."""

from neuralsim.engine.bases import find_sums
from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.copying import are_finite, copy, fill
from neuralsim.engine.crew import FRAME, STAGE, finish_task, next_task, part_of, post, takes_over
from neuralsim.engine.holes import add_around_holes
from neuralsim.engine.lanes import bundle, single
from neuralsim.engine.layout import Block, Group
from neuralsim.engine.matrices import Matrix, add_product, add_scaled, add_vector_product
from neuralsim.engine.noise import mix, uniform
from neuralsim.engine.plan import RAISED, Plan, Work, from_frame, report
from neuralsim.engine.routines import call_routine
from neuralsim.engine.spans import Reals

FORWARDS, GRADIENTS = range(2)  # the kinds of task that a crew shares
SOURCES_IN_THE_CACHE = 64


@kernel
def compute_frame(plan: Plan, work: Work, frame: int) -> None:
    """Find the signals of `frame + 1` in `work`, given its inputs and the frame before."""
    current = from_frame(work.signals, plan, work, frame + 1)
    for number in range(len(plan.stages)):
        if number:
            for part in range(post(work.crew, FORWARDS, frame, number)):
                if takes_over(work.crew, part):
                    compute_part(plan, work, frame, number, part)
        for clamp in range(plan.clamp_starts[number], plan.clamp_starts[number + 1]):
            fill(current[plan.clamped[clamp] * work.width :], plan.clamp_values[clamp], work.width)


@kernel
def help_forwards(plan: Plan, work: Work, part: int) -> None:
    while next_task(work.crew, part):
        compute_part(plan, work, work.crew.board[FRAME], work.crew.board[STAGE], part)
        finish_task(work.crew, part)


@inline
def compute_part(plan: Plan, work: Work, frame: int, number: int, part: int) -> None:
    """signal = activation(sum), for a stage or for one thread's part of it."""
    stage, signals = plan.stages[number], from_frame(work.signals, plan, work, frame)
    first, stop = part_of(work.crew, stage, number, part)
    for index in range(stage.first_group, stage.stop_group):
        _start_sums(plan, work, signals, group_within(plan.groups[index], first, stop))
    for index in range(stage.first_block, stage.stop_block):
        _add_block(plan, work, signals, block_within(plan.blocks[index], first, stop))
    for index in range(stage.first_group, stage.stop_group):
        _activate(
            plan, work, frame, group_within(plan.groups[index], first, stop), plan.varies[index]
        )


@inline
def group_within(group: Group, first: int, stop: int) -> Group:
    first = max(first, group.first)
    return Group(first, max(first, min(stop, group.stop)), group.basis, group.kind)


@inline
def block_within(block: Block, first: int, stop: int) -> Block:
    skipped = min(max(first - block.target, 0), block.targets)
    targets = max(min(stop - block.target, block.targets) - skipped, 0)
    target, cell = block.target + skipped, block.cell + skipped
    return Block(block.source, block.sources, target, targets, cell, block.row_step)


@inline
def _start_sums(plan: Plan, work: Work, signals: Reals, group: Group) -> None:
    if work.width > 1:
        find_sums(bundle(signals), plan, work, signals, work.sums, group)
    elif plan.starts[group.first] < plan.starts[group.stop]:
        find_sums(single(signals), plan, work, signals, work.sums, group)
    else:
        copy(plan.parameters[group.first :], work.sums[group.first :], group.stop - group.first)


@inline
def _add_block(plan: Plan, work: Work, signals: Reals, block: Block) -> None:
    width, weights = work.width, plan.parameters[block.cell :]
    sums, sources = work.sums[block.target * width :], signals[block.source * width :]
    if reads_sparse_row(plan, work, block):
        rows, row = work.sparse, work.rows[0]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            source = plan.size + rows.columns[entry] - block.source
            if 0 <= source < block.sources:
                add_scaled(
                    sums, rows.values[entry], weights[source * block.row_step :], block.targets
                )
    elif plan.has_holes and not are_finite(sources, block.sources * width):
        for at in range(block.sources * width):
            row = weights[at // width * block.row_step :]
            add_around_holes(sums[at % width :], row, sources[at], block.targets, width)
    elif width > 1:
        for first in range(0, block.sources, SOURCES_IN_THE_CACHE):
            by_target = Matrix(weights[first * block.row_step :], 1, block.row_step)
            into, given = Matrix(sums, width, 1), Matrix(sources[first * width :], width, 1)
            depth = min(SOURCES_IN_THE_CACHE, block.sources - first)
            add_product(into, by_target, given, block.targets, width, depth)
    else:
        by_source = Matrix(weights, block.row_step, 1)
        add_vector_product(sums, sources, by_source, block.sources, block.targets)


@inline
def reads_sparse_row(plan: Plan, work: Work, block: Block) -> bool:
    return work.sparse.count > 0 and block.source < plan.size + plan.inputs


@inline
def _activate(plan: Plan, work: Work, frame: int, group: Group, varies: int) -> None:
    signals, width = from_frame(work.signals, plan, work, frame + 1), work.width
    slopes = from_frame(work.slopes, plan, work, frame + 1)
    # A routine takes one set of attributes for all its sums, or one for each.
    neurons = 1 if varies and width > 1 else group.stop - group.first
    neuron, count = group.first, neurons * width
    while neuron < group.stop and work.trouble[0] == 0:
        at = neuron * width
        done = call_routine(
            plan.routines[group.kind],
            work.sums[at:],
            signals[at:],
            slopes[at:],
            plan.attributes[neuron:],
            plan.size,
            count,
            varies and width == 1,
        )
        if done != count:
            done = done if 0 <= done < count else 0
            report(work, RAISED, neuron + done // width, done % width)
            work.troubled_sum[0] = work.sums[at + done]
        neuron += neurons
    if plan.is_noisy[group.kind]:
        _draw(plan, work, signals, group)


@kernel
def _draw(plan: Plan, work: Work, signals: Reals, group: Group) -> None:
    """Turn the probabilities of stochastic neurons into 0 or 1."""
    for neuron in range(group.first, group.stop):
        for lane in range(work.width):
            noise = uniform(mix(plan.noise_keys[neuron], work.steps[lane]), work.samples[lane])
            at = neuron * work.width + lane
            signals[at] = noise < signals[at]
