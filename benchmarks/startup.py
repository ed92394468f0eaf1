"""Row 15, the first run's compiling, and the import: each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.harness import Contender, Options, Outcome, close, duration, race

XOR = """
import random
random.seed(0)
start = [random.gauss(0, 1) for _ in range(17)]
rows, targets = [[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]]
epochs, rate = 1000, 10.0
"""
OURS = """
import neuralsim as ns
sigmoid = ns.SigmoidFunction()
net = ns.NeuralNetwork.layered([2, 4, 1], sigmoid, sigmoid, dtype="float32")
net.assign(start)
ns.BackPropagationTrainer(net, ns.SGD(rate), ns.SquaredError()).train(rows, targets, epochs)
print(net.forward(rows).tolist())
"""
# The update is written out, because torch.optim is slow to import.
TORCH = """
import torch
torch.set_num_threads(1)
flat = torch.tensor(start, requires_grad=True)
x, y = torch.tensor(rows).float(), torch.tensor(targets).float()
def net():
    w1, w2, b1, b2 = flat.split([8, 4, 4, 1])
    return ((x @ w1.view(2, 4) + b1).sigmoid() @ w2.view(4, 1) + b2).sigmoid()
for _ in range(epochs):
    flat.data -= rate * torch.autograd.grad((net() - y).square().mean() / 2, flat)[0]
print(net().tolist())
"""
HEAVY = ("numba", "matplotlib", "pandas", "sklearn")
MOST_SECONDS_COMPILING = 20


def _python(script: str, **variables: str) -> subprocess.CompletedProcess[str]:
    command, environment = [sys.executable, "-c", script], os.environ | variables
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"a benchmark's script failed:\n{done.stderr}")
    return done


def _script(name: str, script: str) -> Contender:
    return Contender(name, lambda: json.loads(_python(XOR + script).stdout))


def _torch() -> Iterator[Contender]:
    if find_spec("torch") is None:
        raise ImportError(name="torch")
    yield _script("PyTorch", TORCH)


def _warm(options: Options) -> Iterator[Outcome]:
    work, ours = "A script that trains XOR, start to exit, caches warm", _script("neuralsim", OURS)
    yield race(options, work, ours, [_torch], target=2.5, agree=close(1e-3))


def _cold(_: Options) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as empty_cache:
        start = time.perf_counter()
        notices = _python(XOR + OURS, NUMBA_CACHE_DIR=empty_cache).stderr.splitlines()
        seconds = time.perf_counter() - start
    yield Outcome(
        "That script with empty caches",
        f"{duration(seconds)}; lines of notice: {len(notices)}",
        f"{MOST_SECONDS_COMPILING} s; 1",
        seconds <= MOST_SECONDS_COMPILING and len(notices) == 1,
    )


def _import(_: Options) -> Iterator[Outcome]:
    loaded = _python("import sys, neuralsim; print(*sys.modules)").stdout.split()
    heavy = [name for name in HEAVY if name in loaded]
    work = f"Which of {', '.join(HEAVY)} `import neuralsim` loads"
    yield Outcome(work, ", ".join(heavy) or "none", "none", not heavy)


ROWS = {"15": _warm, "compile": _cold, "import": _import}
