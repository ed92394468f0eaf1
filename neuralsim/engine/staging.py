"""Sorts neurons into stages, so that each stage needs only the ones before it."""

import numpy as np
from numpy.typing import NDArray

from neuralsim.engine.compiler import kernel
from neuralsim.engine.spans import Longs
from neuralsim.engine.structs import Struct
from neuralsim.neurons import topology
from neuralsim.neurons.wiring import Wiring


class _Search(Struct):
    starts: Longs  # where each neuron's outgoing connections begin in `targets`
    targets: Longs
    waiting: Longs  # how many of each neuron's sources have no stage yet
    queue: Longs
    stages: Longs


def stage_numbers(wiring: Wiring) -> NDArray[np.int64]:
    """For each slot: 0 for an input, else one more than its latest source without a delay.

    networkx has this too, but filling its graph takes longer than the rest of a plan.
    """
    table, count = wiring.connections, wiring.neurons.used
    slots = (table.alive & ~table.delayed).nonzero()[0]
    sources, targets = table.source[slots], table.target[slots].astype(np.int64)
    starts = np.zeros(count + 1, np.int64)
    np.bincount(sources, minlength=count).cumsum(out=starts[1:])
    stages = (~wiring.neurons.is_input[:count]).astype(np.int64)
    search = _Search(
        wiring.dtype,
        starts=starts,
        targets=targets[sources.argsort()],
        waiting=np.bincount(targets, minlength=count),
        queue=np.empty(count, np.int64),
        stages=stages,
    )
    if _number_stages(search) < count:
        raise topology.unmarked_cycle_error(wiring)
    return stages


@kernel
def _number_stages(search: _Search) -> int:
    """Kahn's algorithm. Returns how many neurons it reached: all, unless there is a loop."""
    queued = done = 0
    for neuron in range(len(search.stages)):
        if search.waiting[neuron] == 0:
            search.queue[queued] = neuron
            queued += 1
    while done < queued:
        source = search.queue[done]
        done += 1
        for edge in range(search.starts[source], search.starts[source + 1]):
            target = search.targets[edge]
            search.stages[target] = max(search.stages[target], search.stages[source] + 1)
            search.waiting[target] -= 1
            if search.waiting[target] == 0:
                search.queue[queued] = target
                queued += 1
    return done
