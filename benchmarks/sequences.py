"""Row 12: training through time."""

from collections.abc import Iterator

import neuralsim as ns
from benchmarks.harness import Options, Outcome
from benchmarks.lessons import flat, random_lesson, random_parameters, training_race
from benchmarks.peers import peer

INPUTS, HIDDEN, OUTPUTS, FRAMES = 8, 32, 4, 50


def _train(options: Options) -> Iterator[Outcome]:
    shapes = [(INPUTS, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, OUTPUTS)]
    parameters = random_parameters(shapes, [HIDDEN, OUTPUTS])
    lesson = random_lesson(parameters, (2048, FRAMES), INPUTS, OUTPUTS, batch=32)

    net, sigmoid = ns.NeuralNetwork(dtype="float32"), ns.SigmoidFunction()
    inputs, hidden = net.add_inputs(INPUTS), net.add_layer(HIDDEN, sigmoid)
    net.connect(inputs, hidden)
    net.connect(hidden, hidden)
    net.connect(hidden, net.add_layer(OUTPUTS, sigmoid, output=True))
    net.assign(flat(parameters))

    peers = [peer(library, "train_elman", lesson) for library in ("jax", "torch")]
    work = "Train Elman 8-32-4 on 50 frames with a target at each, batches of 32"
    yield training_race(options, work, net, lesson, peers, target=2)


ROWS = {"12": _train}
