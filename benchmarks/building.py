"""What it costs to build networks: a very large one, many small ones, and as they grow."""

import gc
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import neuralsim as ns
from benchmarks.cycles import INPUTS, Circuit, random_circuit, wired
from benchmarks.harness import Options, Outcome, duration, seconds_of

MILLION = 1_000_000
MOST_SECONDS, MOST_BYTES, MOST_SECONDS_FOR_A_SMALL_ONE = 3, 300, 1e-3
#: Ten times the input may take this many times as long, since it fits the caches less well.
MOST_GROWTH = 20


def _stepped(circuit: Circuit) -> ns.NeuralNetwork:
    net = wired(circuit)
    net.step(np.ones(INPUTS))
    return net


def _dense(side: int) -> ns.NeuralNetwork:
    net = ns.NeuralNetwork.layered([side, side], output=ns.SigmoidFunction(), dtype="float32")
    net(np.ones(side))
    return net


def _peak_bytes(build: Callable[[], Any]) -> int:
    gc.collect()
    tracemalloc.start()
    build()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _million(_: Options) -> Iterator[Outcome]:
    _stepped(random_circuit(10, 20)), _dense(100)  # Loading the kernels is not part of the job.
    for shape, build in [
        ("at random among 100,000 neurons", partial(_stepped, random_circuit(100_000, MILLION))),
        ("between two layers", partial(_dense, 1000)),
    ]:
        seconds, each = min(seconds_of(build) for _ in range(2)), _peak_bytes(build) / MILLION
        yield Outcome(
            f"Wire and first evaluate 1,000,000 connections {shape}",
            f"{duration(seconds)}; {each:.0f} bytes each at the peak",
            f"{MOST_SECONDS} s; {MOST_BYTES}",
            seconds <= MOST_SECONDS and each <= MOST_BYTES,
        )


def _evolved(sources: list[list[int]]) -> None:
    """Four inputs, and then neuron by neuron, as evolution builds them."""
    net, sigmoid = ns.NeuralNetwork(seed=0), ns.SigmoidFunction()
    neurons: list[Any] = list(net.add_inputs(4))
    for picks in sources:
        neurons.append(net.add(ns.Neuron(activation=sigmoid), output=len(neurons) >= 28))
        net.connect([neurons[pick] for pick in picks], neurons[-1])
    net([0.1, 0.2, 0.3, 0.4])


def _small(options: Options) -> Iterator[Outcome]:
    rng, times = np.random.default_rng(0), []
    for _ in range(options.rounds + 1):
        plans = [
            [rng.choice(n, 3, replace=False).tolist() for n in range(4, 30)] for _ in range(50)
        ]
        times.append(sum(seconds_of(partial(_evolved, plan)) for plan in plans) / len(plans))
    work = "Build and first evaluate a new network of 30 neurons, with 3 sources each"
    limit = MOST_SECONDS_FOR_A_SMALL_ONE
    yield Outcome(work, duration(min(times)), duration(limit), min(times) <= limit)


def _job_times(neurons: int, folder: Path) -> dict[str, float]:
    circuit, path = random_circuit(neurons, 10 * neurons), folder / "net.json"
    net, words = _stepped(circuit), [f"word{number}" for number in range(10 * neurons)]
    jobs = {
        "wiring": lambda: _stepped(circuit),
        "saving": lambda: ns.save(net, path),
        "loading": lambda: ns.load(path),
        "drawing": lambda: net.draw().save(folder / "net.svg"),
        "transforming": lambda: ns.NGramTransformer().transform_many(words),
        "editing": lambda: [net.remove(neuron) for neuron in net.hidden[::10]],
    }
    return {name: seconds_of(job) for name, job in jobs.items()}


def _growth(_: Options) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        runs = [[_job_times(size, Path(folder)) for size in (1000, 10_000)] for _ in range(3)]
    small, large = ({job: min(run[i][job] for run in runs) for job in runs[0][0]} for i in (0, 1))
    growths = {job: large[job] / small[job] for job in small}
    worst = max(growths, key=growths.__getitem__)
    yield Outcome(
        f"Time for ten times the input, at worst, of {', '.join(growths)}",
        f"{growths[worst]:.1f} times ({worst})",
        f"{MOST_GROWTH} times",
        growths[worst] <= MOST_GROWTH,
        details=[f"{job}: {duration(small[job])} and {duration(large[job])}" for job in small],
    )


ROWS = {"million": _million, "small": _small, "growth": _growth}
