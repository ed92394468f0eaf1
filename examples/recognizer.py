"""Learn a^n b^n c^n from short labelled strings, and then answer for very long ones."""

import neuralsim as ns
from neuralsim.experiments.languages import LANGUAGES

strings, accepted = LANGUAGES["anbncn"].sample(600, max_length=12, seed=0)
print("members seen:", *sorted({s for s, yes in zip(strings, accepted, strict=True) if yes}))

net = ns.learn_recognizer(strings, accepted, seed=0)
print(net)

for a, b, c in [(1000, 1000, 1000), (1000, 999, 1000), (999, 1000, 1001)]:
    (answer,) = net.classify(["a" * a + "b" * b + "c" * c])
    print(f"a^{a} b^{b} c^{c}: {answer}")

# The states and counters are ordinary neurons, so they can be watched frame by frame.
names = [neuron.name for layer in net.layers[1:] for neuron in layer] + ["accept"]
print("\nframe", *(f"{name:>10}" for name in names))
for frame, signals in zip(["start", *"aabbcc"], net.propagate("aabbcc", record=names), strict=True):
    print(f"{frame:5}", *(f"{signal:10g}" for signal in signals))

net.draw().save("recognizer.svg")
print("\nWrote recognizer.svg")
