"""The wiring of the worm C. elegans as a network: stimulate it, fit it, silence cells, draw it.

    python examples/celegans.py WIRING

WIRING is a GraphML file, or a table with the columns Source, Target and Weight, such as
herm_full_edgelist.csv in github.com/openworm/c302 (data from WormWiring and OpenWorm). A
GraphML file whose counts match Varshney et al. (2011) is in github.com/3000farad/neuroloops.
Without an argument, a small random graph stands in for the worm.

The files count synapses, and do not say which ones inhibit. So this shows what can be done with
an irregular, cyclic circuit; it is not a model of the animal.
"""

import sys
from pathlib import Path

import networkx as nx
import numpy as np

import neuralsim as ns

FRONT_TOUCH, REAR_TOUCH = ["ALML", "ALMR", "AVM"], ["PLML", "PLMR"]
BACKWARD, FORWARD = ["AVAL", "AVAR"], ["AVBL", "AVBR"]
FRAMES = 8


def read_wiring(path):
    if path.suffix.lower() == ".graphml":
        return nx.read_graphml(path)
    table = ns.read_table(path)
    graph = nx.MultiDiGraph()  # A pair of cells may have a chemical and an electrical row.
    graph.add_weighted_edges_from(
        zip(table["Source"], table["Target"], table["Weight"], strict=True)
    )
    return graph


def stand_in():
    graph = nx.gnm_random_graph(40, 260, seed=1, directed=True)
    rng = np.random.default_rng(1)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 9)) for edge in graph.edges}, "weight")
    cells = FRONT_TOUCH + REAR_TOUCH + BACKWARD + FORWARD
    return nx.relabel_nodes(graph, dict(enumerate(cells + [f"cell{i}" for i in range(31)])))


def touch(cells):
    """A sequence in which these sensory cells are pressed throughout."""
    return [[float(cell in cells) for cell in FRONT_TOUCH + REAR_TOUCH]] * FRAMES


if len(sys.argv) > 1:
    graph = read_wiring(Path(sys.argv[1]))
else:
    print("No wiring file was given, so a small random graph stands in for the worm.")
    graph = stand_in()

net = ns.from_networkx(
    graph,
    inputs=FRONT_TOUCH + REAR_TOUCH,
    outputs=BACKWARD + FORWARD,
    activation=ns.TanhFunction(),
    seed=0,
)
print(net)

# Counts of synapses would saturate every cell, so each cell's inputs get a total weight of 1.
for cell in net.hidden + net.outputs:
    synapses = [connection for connection in cell.inputs if not connection.frozen]
    total = sum(abs(connection.weight) for connection in synapses)
    for connection in synapses:
        connection.weight /= total or 1

print("\nA touch at the front spreads:")
signals = net.run(touch(FRONT_TOUCH), record=net.hidden + net.outputs)
for step, row in enumerate(signals, 1):
    print(f"  step {step}: {np.count_nonzero(np.abs(row) > 0.01):3} cells are above 0.01")
net.reset()

# A touch at the front should drive the backward cells, and one at the rear the forward cells.
touches = [touch(FRONT_TOUCH), touch(REAR_TOUCH), touch([])]
wanted = np.array([[0.8, 0.8, 0, 0], [0, 0, 0.8, 0.8], [0, 0, 0, 0]])


def error():
    return np.sqrt(np.mean((net.forward(touches) - wanted) ** 2))


before = error()
trainer = ns.BackPropagationTrainer(net, optimizer=ns.Adam(0.003), batch_size=3, seed=0)
trainer.train(touches, wanted, epochs=2000, until_loss=1e-4)
print(f"\nFitting the reflex takes its root mean square error from {before:.3f} to {error():.3f}.")

harm = {}
for cell in net.hidden:
    if cell.name not in FRONT_TOUCH + REAR_TOUCH:
        with net.clamped({cell: 0}):
            harm[cell.name] = error()
needed = sorted(harm, key=harm.get, reverse=True)[:5]
print("\nThe error with one cell silenced, for the five that matter most:")
for name in needed:
    print(f"  {name:8} {harm[name]:.3f}")

net.draw(around=needed[0], radius=1).save("celegans.svg")
print(f"\nThe neighbourhood of {needed[0]} is in celegans.svg.")
