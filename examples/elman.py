"""An Elman network learns parity: whether it has seen an odd number of ones so far."""

import numpy as np

import neuralsim as ns

net = ns.NeuralNetwork(seed=1)
bit = net.add_inputs(["bit"])
state = net.add_layer(6, ns.TanhFunction(), name="state")
odd = net.add(ns.Neuron("odd", ns.SigmoidFunction()), output=True)
net.connect(bit, state)
net.connect(state, state)  # A layer to itself is delayed by one frame.
net.connect(state, odd)

rng = np.random.default_rng(0)
sequences = [rng.integers(2, size=(length, 1)) for length in rng.integers(2, 12, size=300)]
parities = [bits.cumsum(axis=0) % 2 for bits in sequences]  # a target at every frame

trainer = ns.BackPropagationTrainer(net, loss=ns.BinaryCrossEntropy(), clip=1.0, truncation=8)
print(trainer.train(sequences, parities, until_loss=0.001))

longer = rng.integers(2, size=(200, 1000, 1))
is_right = net.classify(longer) == longer.sum(axis=(1, 2)) % 2
print(f"right on {is_right.mean():.0%} of 200 sequences of 1,000 bits")

watched = [*bit, odd]
ns.plot_signals(net.propagate(longer[0, :40], record=watched), watched, "elman.png")
