"""A unit of your own: feedback alignment sends the error back over fixed random weights.

The forward weights come to line up with them, so the network learns all the same.
"""

import numpy as np

import neuralsim as ns

rng = np.random.default_rng(0)


class FeedbackAlignmentUnit(ns.BackPropagationUnit):
    def __init__(self, neurons, connections):
        super().__init__(neurons, connections)
        self.feedback = rng.normal(scale=0.5, size=len(connections))

    def send_back(self):
        super().send_back(self.feedback)


points = rng.uniform(-1, 1, size=(400, 2))
places = np.where(np.hypot(*points.T) < 0.8, "inside", "outside")

net = ns.NeuralNetwork.layered([2, 16, 2], seed=0)
trainer = ns.BackPropagationTrainer(net, unit=FeedbackAlignmentUnit)
last = trainer.units[-1]


def alignment():
    return np.corrcoef(last.feedback, [each.weight for each in last.connections])[0, 1]


before = alignment()
print(trainer.train(points, places, epochs=150))
print(
    f"the output weights' correlation with the feedback went from {before:.2f} to {alignment():.2f}"
)
