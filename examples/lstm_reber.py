"""LSTM cells wired from plain neurons learn the embedded Reber grammar.

A string is B, then T or P, then a Reber string, then the same T or P again, then E. To predict
the second-last symbol, the network has to carry the second across all that lies between.
"""

import numpy as np

import neuralsim as ns

SYMBOLS = "BTSXPVE"
REBER = {  # state: {symbol: next state}
    0: {"B": 1},
    1: {"T": 2, "P": 3},
    2: {"S": 2, "X": 4},
    3: {"T": 3, "V": 5},
    4: {"X": 3, "S": 6},
    5: {"P": 4, "V": 6},
    6: {"E": None},
}


def add_lstm(net, inputs, size):
    """cell = forget * previous cell + write * candidate; memory = read * tanh(cell)"""
    sigmoid, tanh, linear = ns.SigmoidFunction(), ns.TanhFunction(), ns.LinearFunction()
    write = net.add_layer(size, sigmoid, name="write")
    forget = net.add_layer(size, sigmoid, name="forget", bias=3)  # It starts out remembering.
    candidate = net.add_layer(size, tanh, name="candidate")
    read = net.add_layer(size, sigmoid, name="read")
    cell = net.add_layer(size, linear, name="cell")
    squashed = net.add_layer(size, tanh, name="squashed")
    written, kept, memory = (
        net.add_layer(size, linear, name=name, basis=ns.Product())
        for name in ("written", "kept", "memory")
    )

    def pass_on(sources, targets, delayed=False):
        net.connect(sources, targets, 1, delayed, frozen=True, pattern="one_to_one")
        for neuron in targets:
            neuron.bias_frozen = True

    for gate in (write, forget, candidate, read):
        net.connect(inputs, gate)
        net.connect(memory, gate, delayed=True)
    pass_on(cell, kept, delayed=True)
    for sources, targets in [
        *((write, written), (candidate, written), (forget, kept)),
        *((written, cell), (kept, cell), (cell, squashed)),
        *((squashed, memory), (read, memory)),
    ]:
        pass_on(sources, targets)
    return memory


def embedded_reber(rng):
    """A string without its last E, and the symbols that may follow each of its symbols."""
    key, state = rng.choice(["T", "P"]), 0
    string, allowed = "B" + key, ["TP"]
    while state is not None:
        allowed.append("".join(REBER[state]))
        string += rng.choice(list(REBER[state]))
        state = REBER[state][string[-1]]
    return string + key, [*allowed, key, "E"]


def coded(groups):
    return np.array([[symbol in group for symbol in SYMBOLS] for group in groups], float)


def lessons(count, rng):
    pairs = [embedded_reber(rng) for _ in range(count)]
    return [coded(string) for string, _ in pairs], [coded(allowed) for _, allowed in pairs]


if __name__ == "__main__":
    net = ns.NeuralNetwork(seed=0)
    memory = add_lstm(net, net.add_inputs(list(SYMBOLS)), size=12)
    net.connect(memory, net.add_layer(len(SYMBOLS), ns.SigmoidFunction(), "next", output=True))

    rng = np.random.default_rng(0)
    trainer = ns.BackPropagationTrainer(net, ns.Adam(0.01), ns.BinaryCrossEntropy(), clip=1.0)
    history = trainer.train(*lessons(1000, rng), until_loss=0.01, validation=lessons(1000, rng))
    print(history)
    print(f"every prediction is right in {history.validation_accuracy[-1]:.1%} of new strings")
