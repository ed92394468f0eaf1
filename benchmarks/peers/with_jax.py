"""JAX, with each epoch or run in one compiled `lax.scan`. Compiling is never timed."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.nn import sigmoid

from benchmarks.cycles import Circuit
from benchmarks.harness import Contender
from benchmarks.lessons import Lesson, Parameters, flat

# XLA turns a loop that touches few bytes into one kernel. A higher limit makes its one-sample
# training and its stepping about twice as fast. The flags are read at the first use of JAX.
FUSED_LOOPS = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000"
os.environ.setdefault("XLA_FLAGS", FUSED_LOOPS)


def train_layers(lesson: Lesson) -> Iterator[Contender]:
    return _epochs(_layers, lesson)


def train_elman(lesson: Lesson) -> Iterator[Contender]:
    return _epochs(_elman, lesson, frames_first=True)


def train_graph(lesson: Lesson, levels: list[Any]) -> Iterator[Contender]:
    return _epochs(partial(_graph, levels), lesson)


def forward_layers(parameters: Parameters, rows: Any) -> Iterator[Contender]:
    yield _compiled("JAX", _layers, (parameters, rows))


def forward_graph(parameters: Parameters, levels: list[Any], rows: Any) -> Iterator[Contender]:
    def in_blocks(parameters: Parameters, rows: Any) -> Any:
        blocks = rows.reshape(-1, 128, rows.shape[1])
        return jax.lax.map(partial(_graph, levels, parameters), blocks).reshape(len(rows), -1)

    yield _compiled("JAX", partial(_graph, levels), (parameters, rows))
    yield _compiled("JAX, blocks of 128", in_blocks, (parameters, rows))


def run_circuit(circuit: Circuit, rows: Any, outputs: int) -> Iterator[Contender]:
    """Only for equal fan-in, where the sources make a rectangle."""
    sources, weights = (
        each.reshape(len(circuit.biases), -1) for each in (circuit.sources, circuit.weights)
    )

    def run(sources: Any, weights: Any, biases: Any, rows: Any) -> Any:
        def step(state: Any, row: Any) -> tuple[Any, Any]:
            seen = jnp.concatenate([row, state]).at[sources].get(mode="promise_in_bounds")
            state = sigmoid((weights * seen).sum(1) + biases)
            return state, state[-outputs:]

        return jax.lax.scan(step, jnp.zeros_like(biases), rows)[1]

    yield _compiled("JAX", run, (sources, weights, circuit.biases, rows))


def _layers(parameters: Parameters, signals: Any) -> Any:
    for weights, biases in zip(*parameters, strict=True):
        signals = sigmoid(signals @ weights + biases)
    return signals


def _elman(parameters: Parameters, frames: Any) -> Any:
    (entering, recurrent, leaving), (hidden_biases, output_biases) = parameters

    def frame(state: Any, drive: Any) -> tuple[Any, Any]:
        state = sigmoid(drive + state @ recurrent)
        return state, state

    drives = frames @ entering + hidden_biases
    states = jax.lax.scan(frame, jnp.zeros_like(drives[0]), drives)[1]
    return sigmoid(states @ leaving + output_biases)


def _graph(levels: list[Any], parameters: Parameters, rows: Any) -> Any:
    """Signals are `[neuron, sample]`, so that a gather copies whole rows."""
    first = rows.shape[1]
    signals = jnp.pad(rows.T, [(0, sum(level.shape[1] for level in levels)), (0, 0)])
    for sources, weights, biases in zip(levels, *parameters, strict=True):
        seen = signals.at[sources].get(mode="promise_in_bounds")
        level = sigmoid((weights[..., None] * seen).sum(0) + biases[:, None])
        signals = jax.lax.dynamic_update_slice(signals, level, (first, 0))
        first += len(level)
    return level.T


def _epochs(
    model: Callable[..., Any], lesson: Lesson, frames_first: bool = False
) -> Iterator[Contender]:
    def loss(parameters: Parameters, inputs: Any, targets: Any) -> Any:
        return ((model(parameters, inputs) - targets) ** 2).sum() / (2 * lesson.batch)

    def update(parameters: Parameters, batch: tuple[Any, Any]) -> tuple[Parameters, None]:
        slopes = jax.grad(loss)(parameters, *batch)
        return jax.tree.map(
            lambda value, slope: value - lesson.rate * slope, parameters, slopes
        ), None

    def epoch(parameters: Parameters, batches: tuple[Any, Any]) -> Parameters:
        return jax.lax.scan(update, parameters, batches)[0]

    batches = tuple(each.swapaxes(1, 2) if frames_first else each for each in lesson.batches())
    yield _compiled("JAX", epoch, (lesson.parameters, batches), flat)


def _compiled(
    name: str,
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    answer: Callable[[Any], Any] = np.array,
) -> Contender:
    arguments = jax.device_put(arguments)
    compiled = jax.jit(function).lower(*arguments).compile()
    return Contender(name, lambda: jax.block_until_ready(compiled(*arguments)), answer)
