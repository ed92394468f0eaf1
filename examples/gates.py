"""Logic gates wired by hand, and a half adder made of them. Nothing is trained."""

import neuralsim as ns

net = ns.NeuralNetwork()
a, b = net.add_inputs(["a", "b"])

# A threshold neuron fires when its weighted sum reaches its threshold.
either = net.add(ns.Neuron("or", ns.ThresholdFunction(1)))
carry = net.add(ns.Neuron("carry", ns.ThresholdFunction(2)), output=True)
net.connect([a, b], [either, carry], weight=1)

# No single neuron computes XOR, but it is "or, and not both".
digit = net.add(ns.Neuron("digit", ns.ThresholdFunction(1)), output=True)
net.connect([either, carry], digit, weight=[1, -1])

for bits in [[0, 0], [0, 1], [1, 0], [1, 1]]:
    high, low = net(bits).astype(int)
    print(f"{bits[0]} + {bits[1]} = {high}{low}")

net.draw().save("half_adder.svg")
