"""Two spirals, which RCE learns in a few passes. Away from them it answers UNKNOWN."""

import numpy as np

import neuralsim as ns

rng = np.random.default_rng(0)


def spirals(count):
    """`count` noisy points on each arm."""
    angles = 2.5 * 2 * np.pi * np.sqrt(rng.uniform(0.01, 1, count))
    arm = np.column_stack([angles * np.cos(angles), angles * np.sin(angles)])
    rows = np.vstack([arm, -arm]) + rng.normal(0, 0.25, (2 * count, 2))
    return rows, ["first"] * count + ["second"] * count


rows, labels = spirals(250)
net = ns.RCENetwork(["x", "y"], rate=0.8, max_radius=3)
trainer = ns.RCENetworkTrainer(net, order="alternating")
history = trainer.train(rows, labels)
print(f"{len(net.prototypes)} prototypes after {history.epochs} passes")
print(f"{len(trainer.remove_redundant())} of them were redundant\n")

print(net.report(*spirals(1000)), end="\n\n")
print(net.explain([25, 25]))
net.plot(rows, labels, "spirals.png")
