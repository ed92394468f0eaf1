"""A first look at neuralsim: XOR wired neuron by neuron, and then English or Norwegian."""

from collections.abc import Iterator
from pathlib import Path

from neuralsim.experiments.words.lists import WordLists
from neuralsim.experiments.words.methods import letter_network
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.functions import SigmoidFunction, TanhFunction
from neuralsim.neurons.neuron import Neuron, NeuronInput
from neuralsim.training.backpropagation import BackPropagationTrainer
from neuralsim.training.optimizers import Adam

SHOWN_WORDS = ("weather", "knowledge", "squirrel", "kjærlighet", "blåbærsyltetøy", "gjennom")


def demo(folder: Path, seed: int = 0) -> Iterator[str]:
    """Train both networks and write their pictures, giving a line of text as each is ready."""
    folder.mkdir(parents=True, exist_ok=True)
    yield from _xor(folder, seed)
    yield ""
    yield from _words(folder, seed)


def _xor(folder: Path, seed: int) -> Iterator[str]:
    yield "XOR, on five neurons and two inputs that are wired one by one"
    net = NeuralNetwork(seed=seed)
    x1, x2 = net.add(NeuronInput("x1")), net.add(NeuronInput("x2"))
    hidden = [net.add(Neuron(f"h{i}", TanhFunction())) for i in range(1, 5)]
    out = net.add(Neuron("xor", SigmoidFunction()), output=True)
    net.connect([x1, x2], hidden)
    net.connect(hidden, out)

    rows, targets = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    history = BackPropagationTrainer(net).train(rows, targets, until_loss=0.001)
    yield f"  loss {history.loss[-1]:.4f} after {history.epochs:,} epochs"
    for row in rows:
        yield f"  {row[0]} xor {row[1]} = {net(row)[0]:.2f}"
    net.propagate([1, 0])
    diagram = net.draw(signals=True, weights=True, biases=True)
    yield f"  wrote {diagram.save(folder / 'xor.svg')}"


def _words(folder: Path, seed: int) -> Iterator[str]:
    yield "English or Norwegian? A 29-10-2 network reads how often each letter occurs in a word"
    training, test = WordLists().split(seed)
    net, examples = letter_network(training, seed), training.draw(50_000, seed)
    trainer = BackPropagationTrainer(net, Adam(0.02), batch_size=256)
    # The test words are only watched, for the curve: they decide nothing.
    history = trainer.train(*examples, epochs=30, validation=test)
    yield f"  trained on {len(examples.words):,} words, {history.epochs} times over"
    yield f"  {test.accuracy_of(net):.1%} right on {len(test.words):,} unseen words"
    answers = zip(net.classify(SHOWN_WORDS), net.probabilities(SHOWN_WORDS), strict=True)
    for word, (language, chances) in zip(SHOWN_WORDS, answers, strict=True):
        yield f"  {word:<16}{language:<11}{chances.max():4.0%}"
    yield f"  wrote {net.draw().save(folder / 'words.svg')}"
    history.plot(folder / "learning.png")
    yield f"  wrote {folder / 'learning.png'}"
    yield ""
    yield "The order of the letters tells much more. Next, try: neuralsim experiment words"
