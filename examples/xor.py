"""XOR, wired neuron by neuron, trained by back-propagation and then stepped."""

import neuralsim as ns

net = ns.NeuralNetwork(seed=0)
a, b = net.add(ns.NeuronInput("a")), net.add(ns.NeuronInput("b"))
hidden = [net.add(ns.Neuron(f"h{i}", ns.TanhFunction())) for i in range(4)]
out = net.add(ns.Neuron("out", ns.SigmoidFunction()), output=True)
net.connect([a, b], hidden)
net.connect(hidden, out)

rows, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
history = ns.BackPropagationTrainer(net).train(rows, xor, until_loss=0.001)
print(history)
for row in rows:
    print(row, "->", net(row).round(2))

net.step([1, 0])  # The hidden neurons see the inputs.
net.step()  # The output sees the hidden neurons.
net.draw(signals=True).save("xor.svg")
history.plot("xor_loss.png")
