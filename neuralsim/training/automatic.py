"""Sizing and training a network for rows of numbers, with nothing to tune.

The one setting that no rule can give is the weight decay, which has to match the noise in the
targets. Cross-validation on the training rows chooses it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.samples import listed
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.functions import ReLUFunction, is_linear
from neuralsim.neurons.tables import Floats, Indices
from neuralsim.training.backpropagation import BackPropagationTrainer
from neuralsim.training.history import History
from neuralsim.training.preparing import fitting, row_count
from neuralsim.transformers.transformer import Transformer

DECAYS = (0.01, 0.1, 0.4, 1.5, 4.0)
FOLDS, FEWEST_ROWS_TO_FOLD, ENOUGH_ROWS_TO_JUDGE = 5, 20, 1500
FEWEST_EPOCHS, USUAL_EPOCHS, MOST_EPOCHS, FEWEST_UPDATES = 5, 80, 400, 2000
#: Connections times samples. Past this, a large table gets fewer epochs.
USUAL_WORK = 1e11
MANY_ROWS, RATE_STEPS = 3000, 25


@dataclass(frozen=True)
class Recipe:
    """How to build and train a network. What is None is chosen from the data."""

    hidden: Sequence[int] | None = None
    activation: ActivationFunction | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None
    batch_size: int | None = None
    progress: bool | None = False

    def __post_init__(self) -> None:
        for size in () if self.hidden is None else listed(self.hidden, "hidden layer sizes"):
            checks.whole("a hidden layer's size", size)
        for name in ("epochs", "batch_size"):
            if getattr(self, name) is not None:
                checks.whole(name, getattr(self, name))
        if self.learning_rate is not None:
            checks.positive("learning_rate", self.learning_rate)


class _Trial(NamedTuple):
    error: float
    untrained: NeuralNetwork
    recipe: Recipe


def new_network(
    inputs: Any,
    targets: NDArray[Any],
    labels: Sequence[Any] | None,
    recipe: Recipe,
    seed: int,
    transformer: Transformer | None = None,
) -> tuple[NeuralNetwork, History, Recipe]:
    """A trained layered network, its history, and the recipe with its choices filled in.

    `inputs` is what the fitted `transformer` gave. `targets` holds places in `labels`, or if
    there are none, numbers as `[rows, outputs]`.
    """
    if not labels:
        targets, centers, spreads = _standardised(targets)
    outputs = len(labels) if labels else targets.shape[1]

    def trial_of(hidden: Sequence[int]) -> _Trial:
        sizes = [inputs.shape[1], *hidden, outputs]
        activation = recipe.activation or ReLUFunction()
        net = NeuralNetwork.layered(sizes, activation, seed=seed, transformer=transformer)
        net.transformer = None  # The rows are transformed once, not for each fold.
        net.labels = range(outputs) if labels else None  # A fold may lack a rare class.
        _spread_bends(net)
        rate = recipe.learning_rate or float(np.clip(1.3 / max(sizes), 0.001, 0.01))
        epochs = recipe.epochs or min(MOST_EPOCHS, _epochs_for(net, len(targets), recipe))
        trial = replace(recipe, hidden=hidden, learning_rate=rate, epochs=epochs)
        return _tried(net, inputs, targets, trial)

    shapes = _shapes_for(len(targets), labels) if recipe.hidden is None else [recipe.hidden]
    _, net, recipe = min(map(trial_of, shapes), key=_error_with_handicap)
    history = train_gently(net, inputs, targets, recipe)
    if not labels:
        _restore_units(net, len(net.layers[-2]), centers, spreads)
    net.transformer, net.labels = transformer, labels
    return net, history, recipe


def train_gently(
    net: NeuralNetwork, inputs: Any, targets: Any, recipe: Recipe, seed: int | None = None
) -> History:
    """Train with Adam at a rate that falls to nearly 0, so that the last weights are settled."""
    rows = row_count(inputs)
    batch = _batch_for(rows, recipe)
    trainer = BackPropagationTrainer(net, batch_size=batch, seed=seed)
    # The trainer's own optimizer stays, because it learns targets of any size.
    optimizer = trainer.optimizer
    first_rate = optimizer.learning_rate = recipe.learning_rate or optimizer.learning_rate
    optimizer.weight_decay = recipe.weight_decay or 0.0
    epochs = recipe.epochs or _epochs_for(net, rows, recipe)

    def lower_rate(history: History) -> None:
        optimizer.learning_rate = first_rate * max(0, 1 - history.samples / (epochs * rows))

    every = math.ceil(epochs * rows / RATE_STEPS)
    return trainer.train(
        inputs, targets, epochs, callback=lower_rate, callback_every=every, progress=recipe.progress
    )


def train_on_numbers(
    net: NeuralNetwork, inputs: Any, targets: Floats, recipe: Recipe, seed: int
) -> History:
    """Decay pulls a bias towards 0, so the targets' mean is kept out of it while it learns."""
    fan_out = net._wiring.neurons.fan_out
    is_free = [
        is_linear(output.activation) and not output.bias_frozen and not fan_out[output._slot]
        for output in net.outputs
    ]
    centers = targets.mean(axis=0) * is_free
    with fitting(net, inputs):
        _shift_outputs(net, -net.forward(inputs).mean(axis=0) * is_free)
    history = train_gently(net, inputs, targets - centers, recipe, seed)
    _shift_outputs(net, centers)
    return history


def _shift_outputs(net: NeuralNetwork, shifts: Floats) -> None:
    for output, shift in zip(net.outputs, shifts.tolist(), strict=True):
        output.bias += shift


def spread_order(targets: NDArray[Any], seed: int) -> Indices:
    """The rows by target, shuffled among equals. Every fifth of them is a stratified sample."""
    shuffled = np.random.default_rng(seed).permutation(len(targets))
    return shuffled[np.argsort(targets.reshape(len(targets), -1)[shuffled, 0], kind="stable")]


def _shapes_for(rows: int, labels: Sequence[Any] | None) -> list[Sequence[int]]:
    """The hidden layers to try. One wide layer often suits a few noisy numbers better than two."""
    width = 32 if rows < 500 else 64 if rows < MANY_ROWS else 128
    deep = (max(width, min(2 * len(labels or ()), 256)),) * 2
    return [deep] if labels or rows >= MANY_ROWS else [(4 * width,), deep]


def _spread_bends(net: NeuralNetwork) -> None:
    """With biases of 0 every ReLU bends at the mean, and a curve of few inputs is hard to learn."""
    if net.hidden:
        first = net.layers[1]
        # The network's own generator has this seed too, so take another stream.
        places = np.random.default_rng([net.seed, 1]).uniform(-2, 2, len(first))
        biases = places * net.parameters()[: len(first)]
        for neuron, bias in zip(first, biases.tolist(), strict=True):
            neuron.bias = bias


def _batch_for(rows: int, recipe: Recipe) -> int:
    return recipe.batch_size or (32 if rows < MANY_ROWS else 128)


def _epochs_for(net: NeuralNetwork, rows: int, recipe: Recipe) -> int:
    batch, connections = _batch_for(rows, recipe), len(net.connections)
    affordable = max(FEWEST_EPOCHS, round(USUAL_WORK / (rows * (connections + 1000))))
    return max(min(USUAL_EPOCHS, affordable), math.ceil(FEWEST_UPDATES / math.ceil(rows / batch)))


def _error_with_handicap(trial: _Trial) -> float:
    """A deeper network varies more from run to run, so it has to win clearly."""
    return trial.error * 1.05 ** len(trial.untrained.layers)


def _tried(start: NeuralNetwork, inputs: Any, targets: NDArray[Any], recipe: Recipe) -> _Trial:
    """Choose the decay by walking along `DECAYS` for as long as the cross-validated error falls."""
    if recipe.weight_decay is not None:
        return _Trial(0, start, recipe)
    if len(targets) < FEWEST_ROWS_TO_FOLD:
        return _Trial(0, start, replace(recipe, weight_decay=DECAYS[1]))
    rows, order = len(targets), spread_order(targets, start.seed)
    wanted = min(FOLDS, math.ceil(FOLDS * ENOUGH_ROWS_TO_JUDGE / rows))
    folds = [np.isin(np.arange(rows), order[first::FOLDS]) for first in range(wanted)]
    net, weights = start.copy(), start.parameters()

    @cache
    def error_at(place: int) -> float:
        trial, error = replace(recipe, weight_decay=DECAYS[place]), 0.0
        for held in folds:
            net.assign(weights)
            train_gently(net, inputs[~held], targets[~held], trial)
            error += _error(net, inputs[held], targets[held])
        # A fold has fewer rows than the last training, so it likes decay a little too much.
        return error * 1.015 ** max(place, 1)

    best = 1
    for step in (1, -1):
        while 0 <= best + step < len(DECAYS) and error_at(best + step) < error_at(best):
            best += step
    return _Trial(error_at(best), start, replace(recipe, weight_decay=DECAYS[best]))


def _error(net: NeuralNetwork, inputs: Any, targets: NDArray[Any]) -> float:
    if targets.ndim > 1:
        return float(np.square(net.forward(inputs) - targets).sum())
    # Mistakes are what users count, and Brier's score steadies the count where rows are few.
    gaps = net.probabilities(inputs)
    mistakes = np.count_nonzero(gaps.argmax(axis=1) != targets)
    gaps[np.arange(len(targets)), targets] -= 1
    return float(mistakes + np.square(gaps).sum() / 3)


def _standardised(targets: Floats) -> tuple[Floats, Floats, Floats]:
    """Decay pulls towards 0, so the targets must be centred there."""
    sizes = np.abs(targets).max(axis=0)
    sizes[sizes == 0] = 1
    near_one = targets / sizes  # Squares of very large numbers leave the range of a float.
    centers, spreads = near_one.mean(axis=0), near_one.std(axis=0)
    scaled = (near_one - centers) / np.where(spreads > 0, spreads, 1)
    return scaled, centers * sizes, spreads * sizes


def _restore_units(net: NeuralNetwork, fan_in: int, centers: Floats, spreads: Floats) -> None:
    """Fold the targets' scale into the last layer, whose weights and biases both come last."""
    parameters, outputs, end = net.parameters(), len(centers), len(net.connections)
    parameters[end - fan_in * outputs : end] *= np.tile(spreads, fan_in)
    parameters[-outputs:] = parameters[-outputs:] * spreads + centers
    net.assign(parameters)
