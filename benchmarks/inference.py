"""Rows 8 and 9: evaluating a small layered network, on many rows and on one."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Contender, Options, Outcome, close, race
from benchmarks.layered import layered_network, layered_parameters
from benchmarks.peers import peer

SIZES = [29, 10, 2]


def _forward(options: Options) -> Iterator[Outcome]:
    net, parameters = layered_network(SIZES), layered_parameters(SIZES)
    rows = np.random.default_rng(1).standard_normal((20_000, SIZES[0]), np.float32)
    ours = Contender("neuralsim", lambda: net.forward(rows))
    libraries = ("onnx", "jax", "torch", "numpy")
    peers = [peer(library, "forward_layers", parameters, rows) for library in libraries]
    work = "`forward` on 29-10-2, 20,000 rows"
    yield race(options, work, ours, peers, target=1, per=(len(rows), "row"))


def _call(options: Options) -> Iterator[Outcome]:
    net = layered_network(SIZES, "float64")
    parameters = tuple([each.astype(float) for each in part] for part in layered_parameters(SIZES))
    rows = list(np.random.default_rng(1).standard_normal((2000, SIZES[0])))
    for call, function, peers in [
        (
            "net(x)",
            net,
            [peer(each, "call_layers", parameters, rows) for each in ("numpy", "onnx")],
        ),
        ("step(x)", net.step, [peer("numpy", "step_layers", parameters, rows)]),
    ]:
        ours, work = _one_by_one(function, rows), f"`{call}` from Python on 29-10-2, float64"
        per = (len(rows), "call")
        yield race(options, work, ours, peers, target=2, per=per, agree=close(1e-12))


def _one_by_one(function: Callable[[Any], Any], rows: list[Any]) -> Contender:
    return Contender("neuralsim", lambda: [function(row) for row in rows])


ROWS = {"8": _forward, "9": _call}
