"""A set-reset latch: two NOR neurons that hold each other, and so remember one bit."""

import neuralsim as ns

net = ns.NeuralNetwork()
net.add_inputs(["reset", "set"])
q = net.add(ns.Neuron("q", ns.ThresholdFunction()), output=True)
not_q = net.add(ns.Neuron("not q", ns.ThresholdFunction()))
net.connect(["reset", not_q], q, weight=-1)
net.connect(["set", q], not_q, weight=-1)

# From rest both fire at once, and then neither does: the race of a real latch.
print("left alone, it", net.settle([0, 0]).status)

for action, inputs in [("set", [0, 1]), ("hold", [0, 0]), ("reset", [1, 0]), ("hold", [0, 0])]:
    result = net.settle(inputs)
    print(f"{action:5} -> q = {q.signal:.0f} ({result.status} at step {result.steps})")

net.draw(signals=True).save("latch.svg")
