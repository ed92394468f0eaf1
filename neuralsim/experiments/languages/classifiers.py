"""The study's networks, which read a string padded to a fixed length."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from neuralsim import checks
from neuralsim.experiments.languages.labelled import alphabet_of, checked_rows
from neuralsim.markers import COUNTEREXAMPLE
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.neurons.functions import SigmoidFunction
from neuralsim.training.backpropagation import BackPropagationTrainer
from neuralsim.training.optimizers import Adam
from neuralsim.training.rce.trainer import RCENetworkTrainer
from neuralsim.transformers.strings import StringTransformerBinary, StringTransformerNumeric
from neuralsim.transformers.transformer import Transformer

METHODS = ("backprop", "rce", "rce-one-class")
CODINGS = ("one_hot", "compact", "numeric")


def train_classifier(
    strings: Sequence[str],
    accepted: Sequence[bool],
    method: str = "rce",
    *,
    alphabet: Iterable[str] | None = None,
    max_length: int | None = None,
    coding: str = "one_hot",
    seed: int | None = None,
    hidden: int = 30,
    epochs: int = 1000,
    rate: float = 1.0,
    max_radius: float = math.inf,
    order: str = "given",
) -> NeuralNetwork:
    """A network trained on labelled strings, whose `classify` gives True or False.

    RCE may also give `ns.UNKNOWN` or `ns.AMBIGUOUS`. "rce-one-class" has spheres for members
    only, so its `ns.UNKNOWN` stands for no. `alphabet` and `max_length` default to what the
    strings hold. `hidden` and `epochs` are for "backprop", and the settings after them for RCE.
    """
    checks.one_of("method", method, METHODS)
    strings, labels = checked_rows(strings, accepted)
    longest = max(1, *map(len, strings)) if max_length is None else max_length
    transformer = padded_transformer(alphabet_of(strings, alphabet), longest, coding)
    if method == "backprop":
        sigmoid, sizes = SigmoidFunction(), [transformer.size, hidden, 1]
        net = NeuralNetwork.layered(
            sizes, sigmoid, sigmoid, seed=seed, transformer=transformer, labels=(False, True)
        )
        trainer = BackPropagationTrainer(net, Adam(0.02))
        trainer.train(strings, labels, epochs, until_loss=0.01, progress=False)
        return net
    no: Any = COUNTEREXAMPLE if method == "rce-one-class" else False
    spheres = RCENetwork(rate=rate, max_radius=max_radius, seed=seed, transformer=transformer)
    targets = [True if label else no for label in labels]
    RCENetworkTrainer(spheres, order=order).train(strings, targets)
    return spheres


def padded_transformer(alphabet: str, max_length: int, coding: str) -> Transformer:
    if checks.one_of("coding", coding, CODINGS) == "numeric":
        return StringTransformerNumeric(alphabet, max_length)
    return StringTransformerBinary(alphabet, max_length, coding)
