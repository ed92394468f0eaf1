"""Five ways to learn languages from words. Each returns its trainer, with `net` and `history`."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from neuralsim.experiments.words.lists import WordLists
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.functions import SigmoidFunction
from neuralsim.training.backpropagation import BackPropagationTrainer
from neuralsim.training.history import History
from neuralsim.training.losses import BinaryCrossEntropy
from neuralsim.training.numerical import NumericalGradientTrainer
from neuralsim.training.optimizers import SGD, Adam
from neuralsim.training.trainer import Trainer
from neuralsim.transformers.letters import LetterFrequencyTransformer
from neuralsim.transformers.ngrams import NGramTransformer

# The essay's settings.
HIDDEN, UPDATES, RATE, NUDGE, WINDOW = 10, 5000, 0.1, 1e-6, 100

BATCH = 32
PASSES, LEAST_SAMPLES, SNAPSHOTS = 4, 20_000, 32


def letter_network(lists: WordLists, seed: int | None = None) -> NeuralNetwork:
    """The essay's network: 29-10-2 on its two languages, with all parameters from N(0, 1)."""
    transformer, sigmoid = LetterFrequencyTransformer(lists.alphabet), SigmoidFunction()
    sizes = [transformer.size, HIDDEN, len(lists.languages)]
    net = NeuralNetwork.layered(
        sizes, sigmoid, sigmoid, seed=seed, transformer=transformer, labels=lists.languages
    )
    net.assign(np.random.default_rng([net.seed, 1]).standard_normal(len(net.parameters())))
    return net


def essay(
    lists: WordLists, seed: int | None = None, callback: Callable[[History], object] | None = None
) -> Trainer:
    """The essay's protocol. `callback(history)` runs each 100 words, and stops it with True."""
    net = letter_network(lists, seed)
    trainer = NumericalGradientTrainer(
        net, SGD(RATE), BinaryCrossEntropy(), batch_size=1, shuffle=False, h=NUDGE
    )
    every = None if callback is None else WINDOW
    trainer.train(*lists.draw(UPDATES, net.seed), 1, callback=callback, callback_every=every)
    return trainer


def exact_gradient(lists: WordLists, seed: int | None = None) -> Trainer:
    """The essay's start, words and updates, with the gradient from back-propagation."""
    return _back_propagated(lists, seed, batch=1, rate=RATE)


def batches(lists: WordLists, seed: int | None = None) -> Trainer:
    """As many updates, each from 32 words. Their steadier gradient allows ten times the rate."""
    return _back_propagated(lists, seed, BATCH, 10 * RATE)


def _back_propagated(lists: WordLists, seed: int | None, batch: int, rate: float) -> Trainer:
    net = letter_network(lists, seed)
    trainer = BackPropagationTrainer(net, SGD(rate), BinaryCrossEntropy(), batch, shuffle=False)
    trainer.train(*lists.draw(UPDATES * batch, net.seed), 1)
    return trainer


def long_training(lists: WordLists, seed: int | None = None) -> Trainer:
    """The same network, trained by Adam for 40 epochs on 100,000 words."""
    net = letter_network(lists, seed)
    trainer = BackPropagationTrainer(net, Adam(0.02), BinaryCrossEntropy(), batch_size=256)
    trainer.train(*lists.draw(100_000, net.seed), epochs=40)
    return trainer


def letter_order(lists: WordLists, seed: int | None = None) -> Trainer:
    """A linear network on hashed runs of 1 to 5 letters, trained by averaged SGD."""
    transformer, labels = NGramTransformer(), lists.languages
    sizes = [transformer.size, len(labels) if len(labels) > 2 else 1]
    net = NeuralNetwork.layered(
        sizes, seed=seed, dtype="float32", transformer=transformer, labels=labels
    )
    net.assign(np.zeros_like(net.parameters()))  # A run that was never seen should say nothing.
    # Plain SGD on one word touches only that word's weights. Adam would touch them all.
    trainer = BackPropagationTrainer(net, SGD(4.0), batch_size=1, balanced=True)
    examples, snapshots = lists.examples(), []
    budget = max(PASSES * len(examples.words), LEAST_SAMPLES)
    trainer.train(
        *examples,
        max_samples=budget,
        callback=lambda _: snapshots.append(net.parameters()),
        callback_every=budget // SNAPSHOTS,
    )
    # So high a rate keeps the weights jumping around the best ones. Their mean lies closer.
    net.assign(np.mean(snapshots[SNAPSHOTS // 4 :], axis=0))
    return trainer


def learn_words(
    lists: WordLists | Mapping[str, Iterable[str]] | None = None, seed: int | None = None
) -> NeuralNetwork:
    """A network whose `classify` names the language of each word, by the order of its letters."""
    return letter_order(lists if isinstance(lists, WordLists) else WordLists(lists), seed).net


METHODS: dict[str, Callable[[WordLists, int], Trainer]] = {
    "essay": essay,
    "exact gradient": exact_gradient,
    "batches": batches,
    "long training": long_training,
    "letter order": letter_order,
}
