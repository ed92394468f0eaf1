"""The prototypes behind an answer."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from neuralsim.markers import Marker
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.rce.answering import answer_codes, answers_of, row_of
from neuralsim.networks.rce.building import class_labels
from neuralsim.networks.rce.kernels import distances_to
from neuralsim.networks.rce.spheres import as_seen, spheres_of
from neuralsim.neurons.rce import NeuronRCE

NEAREST_SHOWN, MOST_LINES = 3, 10


class Match(NamedTuple):
    """How far a sample is from one prototype."""

    prototype: NeuronRCE
    label: Any
    distance: float
    radius: float

    def __str__(self) -> str:
        return (
            f"{self.prototype.name} ({self.label!r}) at distance {self.distance:.6g}, "
            f"radius {self.radius:.6g}"
        )


@dataclass(frozen=True, repr=False)
class RCEExplanation:
    answer: Any
    #: The label that `force=True` gives, or None if there are no prototypes.
    forced: Any
    #: The prototypes that fire, the nearest first.
    firing: tuple[Match, ...]
    #: A few that do not, by the distance to their edge.
    nearest: tuple[Match, ...]

    def __repr__(self) -> str:
        head = repr(self.answer)
        if isinstance(self.answer, Marker):
            head += f": {self.answer.value}"
            head += "" if self.forced is None else f"; if forced, {self.forced!r}"
        lines = [head, *(f"  fires:  {match}" for match in self.firing[:MOST_LINES])]
        if len(self.firing) > MOST_LINES:
            lines.append(f"  and {len(self.firing) - MOST_LINES:,} more")
        return "\n".join([*lines, *(f"  silent: {match}" for match in self.nearest)])


def explain(net: NeuralNetwork, sample: Any) -> RCEExplanation:
    wiring, row = net._wiring, row_of(net, sample)
    spheres, labels = spheres_of(wiring), class_labels(net)
    distances = distances_to(spheres.table, as_seen(wiring, row)[0])
    fires = (distances < spheres.radii) | spheres.is_held
    inside, outside = fires.nonzero()[0], (~fires).nonzero()[0]
    with np.errstate(invalid="ignore"):  # A distance that overflows may meet an infinite radius.
        margins = distances[outside] - spheres.radii[outside]

    def matches(places: Any) -> tuple[Match, ...]:
        return tuple(
            Match(
                wiring.neurons.handle[spheres.slots[at]],
                labels[spheres.classes[at]],
                float(distances[at]),
                float(spheres.radii[at]),
            )
            for at in places
        )

    return RCEExplanation(
        answers_of(net, answer_codes(net, row))[0],
        answers_of(net, answer_codes(net, row, force=True))[0] if len(spheres) else None,
        matches(inside[distances[inside].argsort(kind="stable")]),
        matches(outside[margins.argsort(kind="stable")[:NEAREST_SHOWN]]),
    )
