"""What an RCE network answers: which classes fire, and which is likeliest if it must choose."""

from collections.abc import Callable
from typing import Any

import numpy as np

from neuralsim.engine.batches import evaluate_all
from neuralsim.engine.plan import Rows
from neuralsim.engine.program import FRAMES
from neuralsim.engine.threads import share_out, thread_count
from neuralsim.errors import WiringError
from neuralsim.markers import AMBIGUOUS, UNKNOWN
from neuralsim.networks.rce.building import class_labels
from neuralsim.networks.rce.kernels import firing, tile_size, votes_for
from neuralsim.networks.rce.spheres import Spheres, as_seen, spheres_of
from neuralsim.networks.samples import many_samples, one_sample, transformed
from neuralsim.networks.stepping import SteppingNetwork
from neuralsim.neurons.tables import Flags, Floats, Indices

#: An answer's code is the place of its label, or one of these.
UNKNOWN_CODE, AMBIGUOUS_CODE = -1, -2
GAPS_A_CHUNK = 2**25  # about a millisecond
CELLS_A_CHUNK = 2**19


def rows_of(net: SteppingNetwork, samples: Any) -> Any:
    """Raw samples as a checked matrix, dense or sparse."""
    _require_vector_inputs(net)
    return many_samples(net, samples, False).checked().matrix


def row_of(net: SteppingNetwork, sample: Any) -> Any:
    _require_vector_inputs(net)
    return one_sample(net, transformed(net, sample), False).checked().matrix


def answers_of(net: SteppingNetwork, codes: Indices) -> list[Any]:
    answers: list[Any] = np.array([*class_labels(net), AMBIGUOUS, UNKNOWN], object)[codes].tolist()
    return answers


def answer_codes(net: SteppingNetwork, rows: Any, force: bool = False) -> Indices:
    spheres, codes = spheres_of(net._wiring), np.empty(rows.shape[0], np.int64)
    if force:
        _require_prototypes(spheres)

    def answer(part: slice, points: Floats) -> None:
        fired = _fired(net, spheres, points)
        codes[part] = codes_of(fired)
        if force:
            is_open = codes[part] < 0
            codes[part][is_open] = _votes(spheres, points[is_open], fired[is_open]).argmax(axis=1)

    _in_chunks(net, spheres, rows, answer)
    return codes


def vote_shares(net: SteppingNetwork, rows: Any) -> Floats:
    spheres = spheres_of(net._wiring)
    _require_prototypes(spheres)
    shares = np.zeros((rows.shape[0], len(class_labels(net))), net.dtype)

    def share(part: slice, points: Floats) -> None:
        votes = _votes(spheres, points, _fired(net, spheres, points))
        shares[part, : votes.shape[1]] = votes / votes.sum(axis=1, keepdims=True)

    _in_chunks(net, spheres, rows, share)
    return shares


def codes_of(fired: Flags) -> Indices:
    counts = np.count_nonzero(fired, axis=1)
    first = fired.argmax(axis=1) if fired.shape[1] else UNKNOWN_CODE
    return np.where(counts == 1, first, np.where(counts, AMBIGUOUS_CODE, UNKNOWN_CODE))


def _fired(net: SteppingNetwork, spheres: Spheres, points: Floats) -> Flags:
    """[row, output]: whether the output's signal is above 0."""
    if spheres.obstacle or net._wiring.clamps:
        rows = Rows.of(np.ascontiguousarray(points))
        return evaluate_all(net._engine.program(FRAMES), rows) > 0
    return firing(spheres.table, points, len(net.outputs))


def _votes(spheres: Spheres, points: Floats, fired: Flags) -> Floats:
    """The votes for each class. One that is silent gets at most half of the best that fires."""
    votes = votes_for(spheres.table, points, fired.shape[1])
    heard = np.where(fired, np.maximum(votes, np.finfo(np.float32).tiny), 0)
    limit = np.where(fired.any(axis=1), heard.max(axis=1) / 2, np.inf)
    return np.where(fired, heard, np.minimum(votes, limit[:, None]))


def _in_chunks(
    net: SteppingNetwork, spheres: Spheres, rows: Any, work: Callable[[slice, Floats], None]
) -> None:
    """Memory does not grow with the number of rows, and Ctrl-C is heard between chunks."""
    count, width = rows.shape
    gaps = (len(spheres) + tile_size(net.dtype)) * (width + 4)
    size = max(1, min(GAPS_A_CHUNK // gaps, CELLS_A_CHUNK // (width + len(net.outputs))))

    def chunk(number: int) -> None:
        part = slice(number * size, (number + 1) * size)
        work(part, as_seen(net._wiring, rows[part]))

    is_plain = not (spheres.obstacle or net._wiring.clamps)  # Otherwise the engine has threads.
    share_out(chunk, -(-count // size), thread_count() if is_plain else 1)


def _require_prototypes(spheres: Spheres) -> None:
    if not len(spheres):
        raise WiringError("the network has no prototypes to choose a class by; train it first")


def _require_vector_inputs(net: SteppingNetwork) -> None:
    if not net.inputs:
        raise WiringError("the network has no inputs yet; train it with an RCENetworkTrainer")
    if spheres_of(net._wiring).has_delays:
        raise WiringError("RCE answers are for networks without delayed connections; call forward")
