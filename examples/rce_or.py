"""Logical OR in three orders: the order of the samples decides which RCE network grows.

It prints each training's trace, and saves a plot and a diagram of each network.
"""

import neuralsim as ns

ORDERS = {
    "counting": [(0, 0), (0, 1), (1, 0), (1, 1)],
    "corner_first": [(1, 1), (0, 0), (0, 1), (1, 0)],
    "corner_between": [(0, 0), (0, 1), (1, 1), (1, 0)],
}

for name, rows in ORDERS.items():
    labels = [a | b for a, b in rows]
    net = ns.RCENetwork(["a", "b"])
    history = ns.RCENetworkTrainer(net).train(rows, labels)

    print(f"\nIn the order {rows}:")
    print(history.trace)
    print(f"{len(net.prototypes)} prototypes answer {net.classify(rows)}")
    net.plot(rows, labels, f"or_{name}.png", bounds=[(-1.5, 2.5), (-1.5, 2.5)])
    net.draw().save(f"or_{name}.svg")
