"""Two neurons whose weights turn their signals a little at each step, and so oscillate."""

import math

import neuralsim as ns

PERIOD, GAIN = 24, 1.1  # A gain above 1 makes the swing grow until tanh holds it.
along, across = GAIN * math.cos(2 * math.pi / PERIOD), GAIN * math.sin(2 * math.pi / PERIOD)

net = ns.NeuralNetwork()
pair = [net.add(ns.Neuron(name, ns.TanhFunction()), output=True) for name in ("leader", "follower")]
net.connect(pair, pair, weight=[[along, across], [-across, along]])

pair[0].signal = 0.02
signals = net.run(steps=120)
print(f"the swing grew from 0.02 to {signals[-PERIOD:, 0].max():.2f}")

ns.plot_signals(signals, pair, "oscillator.png")
net.draw().save("oscillator.svg")
