"""One frame, forwards: from the inputs through every stage."""

from neuralsim.engine.bases import find_sums
from neuralsim.engine.compiler import inline, kernel
from neuralsim.engine.copying import copy, fill
from neuralsim.engine.lanes import double, single
from neuralsim.engine.layout import Block, Group
from neuralsim.engine.matrices import Matrix, add_product, add_scaled, add_vector_product
from neuralsim.engine.noise import mix, uniform
from neuralsim.engine.plan import RAISED, Plan, Work, from_frame, report
from neuralsim.engine.routines import call_routine
from neuralsim.engine.spans import Reals


@kernel
def compute_frame(plan: Plan, work: Work, frame: int) -> None:
    """Find the signals of `frame + 1` in `work`, given its inputs and the frame before."""
    signals = from_frame(work.signals, plan, work, frame)
    current = from_frame(signals, plan, work, 1)
    slopes = from_frame(work.slopes, plan, work, frame + 1)
    for number in range(len(plan.stages)):
        stage = plan.stages[number]
        for index in range(stage.first_group, stage.stop_group):
            _start_sums(plan, work, signals, plan.groups[index])
        for index in range(stage.first_block, stage.stop_block):
            _add_block(plan, work, signals, plan.blocks[index])
        for index in range(stage.first_group, stage.stop_group):
            _activate(plan, work, current, slopes, index)
        for clamp in range(plan.clamp_starts[number], plan.clamp_starts[number + 1]):
            fill(current[plan.clamped[clamp] * work.width :], plan.clamp_values[clamp], work.width)


@inline
def _start_sums(plan: Plan, work: Work, signals: Reals, group: Group) -> None:
    if work.width > 1:
        find_sums(double(signals), plan, work, signals, work.sums, group)
    elif plan.starts[group.first] < plan.starts[group.stop]:
        find_sums(single(signals), plan, work, signals, work.sums, group)
    else:
        copy(plan.parameters[group.first :], work.sums[group.first :], group.stop - group.first)


@inline
def _add_block(plan: Plan, work: Work, signals: Reals, block: Block) -> None:
    width, weights = work.width, plan.parameters[block.cell :]
    sums, sources = work.sums[block.target * width :], signals[block.source * width :]
    if width > 1:
        by_target = Matrix(weights, 1, block.row_step)
        into, given = Matrix(sums, width, 1), Matrix(sources, width, 1)
        add_product(into, by_target, given, block.targets, width, block.sources)
    elif reads_sparse_row(plan, work, block):
        rows, row = work.sparse, work.rows[0]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            source = plan.size + rows.columns[entry] - block.source
            if 0 <= source < block.sources:
                add_scaled(
                    sums, rows.values[entry], weights[source * block.row_step :], block.targets
                )
    else:
        by_source = Matrix(weights, block.row_step, 1)
        add_vector_product(sums, sources, by_source, block.sources, block.targets)


@inline
def reads_sparse_row(plan: Plan, work: Work, block: Block) -> bool:
    return work.sparse.count > 0 and block.source < plan.size + plan.inputs


@inline
def _activate(plan: Plan, work: Work, signals: Reals, slopes: Reals, index: int) -> None:
    group, width, varies = plan.groups[index], work.width, plan.varies[index]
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
